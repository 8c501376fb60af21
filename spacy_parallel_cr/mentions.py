"""The mention record, and the names of the components and their span groups."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

CONCEPTS = "concepts"
ENCODER = "concept_encoder"
SPAN_TAGGER = "span_tagger"
ID_TAGGER = "id_tagger"
MATCHER = "ontology_matcher"
HARMONISER = "harmoniser"
# The three components that read the text in parallel.
SOURCES = MATCHER, SPAN_TAGGER, ID_TAGGER
# The last source of a name that is reported because it lies inside a mention of its set.
NESTED = "nested"
# Attributes that tables and summaries read.
XREFS, SENTENCE, SECTION, TAXON = "xrefs", "sentence", "section", "taxon"

Fragments = tuple[tuple[int, int], ...]
MentionKey = tuple[Fragments, str, str]
# What else is known of mentions, such as a gene's taxon. Values are whatever JSON can hold.
Attributes = Mapping[MentionKey, Mapping[str, Any]]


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
    def key(self) -> MentionKey:
        return self.fragments, self.set, self.id

    @property
    def start(self) -> int:
        return self.fragments[0][0]

    @property
    def end(self) -> int:
        return self.fragments[-1][1]

    @property
    def length(self) -> int:
        return sum([end - start for start, end in self.fragments])


class Found(NamedTuple):
    """A document's mentions, the sets that were looked for if that is known, and attributes."""

    mentions: list[Mention]
    sets: list[str] | None
    attributes: Attributes = {}
    # The sets that give way to the others in `doc.ents`.
    yielding: Sequence[str] = ()


def carry_attributes(
    attributes: Attributes, changes: Iterable[tuple[Mention, Mention]]
) -> Attributes:
    """The attributes under their new keys. A change is a mention as it was, and as it is."""
    return {new.key: attributes[old.key] for old, new in changes if old.key in attributes}


def merge_attributes(*parts: Attributes) -> Attributes:
    merged: dict[MentionKey, Mapping[str, Any]] = {}
    for part in filter(None, parts):
        merged |= {key: {**merged.get(key, {}), **own} for key, own in part.items()}
    return merged


def group_by_set(mentions: Iterable[Mention]) -> defaultdict[str, list[Mention]]:
    groups = defaultdict(list)
    for mention in mentions:
        groups[mention.set].append(mention)
    return groups
