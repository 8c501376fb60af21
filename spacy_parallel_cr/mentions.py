"""The mention record, and the names of the components and their span groups."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

CONCEPTS = "concepts"
ENCODER = "concept_encoder"
SPAN_TAGGER = "span_tagger"
ID_TAGGER = "id_tagger"
MATCHER = "ontology_matcher"
HARMONISER = "harmoniser"
# The three components that read the text in parallel.
SOURCES = MATCHER, SPAN_TAGGER, ID_TAGGER

Fragments = tuple[tuple[int, int], ...]


class Mention(NamedTuple):
    """One mention of a concept. `fragments` are its character offsets, in text order."""

    fragments: Fragments
    set: str
    id: str = ""
    name: str = ""
    score: float = 1.0
    source: tuple[str, ...] = ()
    alternatives: tuple[tuple[str, float], ...] = ()

    @property
    def start(self) -> int:
        return self.fragments[0][0]

    @property
    def end(self) -> int:
        return self.fragments[-1][1]

    @property
    def length(self) -> int:
        return sum(end - start for start, end in self.fragments)


class Found(NamedTuple):
    """A document's mentions, and the sets that were looked for, if that is known."""

    mentions: list[Mention]
    sets: list[str] | None


def group_by_set(mentions: Iterable[Mention]) -> defaultdict[str, list[Mention]]:
    groups = defaultdict(list)
    for mention in mentions:
        groups[mention.set].append(mention)
    return groups
