"""Mentions that the span tagger is sure of, though no concept was found for them."""

from collections.abc import Iterable, Sequence

from ..mentions import Mention
from ..text.abbreviations import find_definitions
from ..text.tokenizer import Tokens

# The span tagger's score from which a mention is reported though no concept was found for it.
MIN_UNLINKED_SCORE = 0.9


def find_unlinked(
    tokens: Tokens, spans: Sequence[Mention], mentions: Iterable[Mention]
) -> list[Mention]:
    """Those of a set's sure spans that touch none of its mentions."""
    _mark(taken := bytearray(len(tokens.text)), mentions)
    if not (free := [span for span in spans if taken.find(1, *span.fragments[0]) < 0]):
        return []
    _mark(taken, spans)
    # As in "intensive care unit (ICU)", whose long form is nothing of this set.
    others = {
        tokens.text[slice(*tokens.offsets(*short))]
        for short, long in find_definitions(tokens)
        if taken.find(1, *tokens.offsets(*long)) < 0
    }
    return [span for span in free if tokens.text[span.start : span.end] not in others]


def _mark(taken: bytearray, mentions: Iterable[Mention]) -> None:
    for mention in mentions:
        start, end = mention.start, mention.end
        taken[start:end] = b"\1" * (end - start)
