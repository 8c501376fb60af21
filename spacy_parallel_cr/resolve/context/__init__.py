"""Whether a mention is negated, uncertain or said of a relative."""

from .cues import Cue, CueTable, read_cues
from .finder import Context, find_contexts

__all__ = ["Context", "Cue", "CueTable", "find_contexts", "read_cues"]
