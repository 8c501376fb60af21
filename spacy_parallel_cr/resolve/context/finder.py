"""The context of each mention of a text."""

from collections.abc import Sequence
from typing import NamedTuple

from ...mentions import Fragments
from .cues import CueTable, Meaning
from .matching import Names, read_words
from .relatives import RelativeMarker
from .scope import CODES, ScopeMarker
from .statements import split_statements


class Context(NamedTuple):
    negated: bool
    uncertain: bool
    family: bool


def find_contexts(text: str, places: Sequence[Fragments], cues: CueTable) -> list[Context]:
    """`places` has the fragments of all the mentions, since a cue in a name is no cue."""
    scopes, relatives = ScopeMarker(text), RelativeMarker(text)
    for statement in split_statements(text, read_words(text, Names(len(text), places), cues)):
        scopes.read(statement)
        relatives.read(statement)
    return [
        Context(
            negated=_touches(place, scopes.codes, CODES[Meaning.NEGATED]),
            uncertain=_touches(place, scopes.codes, CODES[Meaning.UNCERTAIN]),
            family=_touches(place, relatives.codes, 1),
        )
        for place in places
    ]


def _touches(place: Fragments, codes: bytearray, code: int) -> bool:
    return any(codes.find(code, start, end) >= 0 for start, end in place)
