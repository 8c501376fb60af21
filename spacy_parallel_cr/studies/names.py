"""The choices that `parallel-cr study` offers. This module loads without the extra `studies`."""

from enum import StrEnum


class TaggerName(StrEnum):
    CRF = "crf"
    SPAN_TAGGER = "span_tagger"


class Design(StrEnum):
    SPECIFIC = "corpus-specific"
    MERGED = "merged"
    SEQUENTIAL = "sequential"
    LEAVE_OUT = "leave-corpus-out"
