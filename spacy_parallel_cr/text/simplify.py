"""Reduce stand-off mentions to what one label a token can express (Furrer et al., section 3.2)."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from ..mentions import Mention
from .tokenizer import Tokens

Unification = Literal["first-span", "full-span", "last-span"]
Unnesting = Literal["keep-longer", "keep-shorter"]


class TokenSpan(NamedTuple):
    start: int
    end: int
    mention: Mention


def simplify(
    mentions: Iterable[Mention], tokens: Tokens, unification: Unification, unnesting: Unnesting
) -> list[TokenSpan]:
    """Make each mention one run of whole tokens, then drop those that overlap within a set."""
    spans = []
    for mention in mentions:
        characters = {
            "first-span": mention.fragments[0],
            "full-span": (mention.start, mention.end),
            "last-span": mention.fragments[-1],
        }[unification]
        start, end = tokens.covering(*characters)
        if start < end:
            spans.append(TokenSpan(start, end, mention))
    sign = -1 if unnesting == "keep-longer" else 1
    spans.sort(key=lambda span: (sign * (span.end - span.start), len(span.mention.fragments), span))
    taken: set[tuple[str, int]] = set()
    kept = []
    for span in spans:
        cells = [(span.mention.set, token) for token in range(span.start, span.end)]
        if taken.isdisjoint(cells):
            taken.update(cells)
            kept.append(span)
    return sorted(kept)
