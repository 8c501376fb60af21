"""The context of each mention of a text."""

from collections.abc import Sequence
from typing import NamedTuple

from ...mentions import Fragments
from .cues import CueTable
from .words import split_words


class Context(NamedTuple):
    negated: bool
    uncertain: bool
    family: bool


def find_contexts(text: str, places: Sequence[Fragments], cues: CueTable) -> list[Context]:
    contexts = []
    for place in places:
        words = split_words(text[max(place[0][0] - 80, 0) : place[0][0]].rpartition(".")[2])
        meanings = {cue.meaning for word in words if (cue := cues.by_words.get((word,)))}
        contexts.append(Context(*(name in meanings for name in Context._fields)))
    return contexts
