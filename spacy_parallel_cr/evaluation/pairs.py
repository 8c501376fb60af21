"""Which concepts share a sentence?"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from ..io.document import Document
from ..io.formats.table_attributes import read_sentence, spell_out_sentence
from ..mentions import SECTION, SENTENCE, Mention, merge_attributes
from ..ontology.lexicon import Lexicon
from ..resolve.sentences import locate_mentions
from .summary import Row, find_name

# More concepts of one set than this are a list or a table, and no statement.
MAX_CONCEPTS = 100
_CONCEPT_COLUMNS = [f"{field}_{side}" for side in "ab" for field in ("set", "id", "name")]


class Pairing(NamedTuple):
    first: Mention
    second: Mention
    # The document's position in the input, and its ID.
    number: int
    document: str
    section: str
    sentence: str

    @property
    def concepts(self) -> Row:
        return [*self.first[1:4], *self.second[1:4]]


def find_pairings(
    documents: Iterable[Document],
    sets: tuple[str, str],
    lexicons: Mapping[str, Lexicon],
    warn: Callable[[str], None],
    fail: Callable[[str], None],
) -> Iterator[Pairing]:
    """Each pair of a concept of the one set and one of the other, once for each sentence."""
    for number, document in enumerate(documents):
        mentions = [m for m in document.mentions if m.id and m.set in sets]
        mentions = [m._replace(name=m.name or find_name(lexicons, m.set, m.id)) for m in mentions]
        attributes = document.attributes
        if unplaced := [m for m in mentions if not read_sentence(attributes.get(m.key, {}))]:
            if not document.text:
                fail(
                    f"Document {document.id!r} comes with neither its text nor its sentences. "
                    "Annotate with --sentences, or write JSON Lines."
                )
                continue
            located = locate_mentions(document.text, unplaced, document.passages)
            attributes = merge_attributes(attributes, located)
        by_sentence = defaultdict(list)
        for mention in sorted(mentions):
            by_sentence[read_sentence(attributes[mention.key])].append(mention)
        for own in by_sentence.values():
            if max(len({m.id for m in own if m.set == name}) for name in sets) > MAX_CONCEPTS:
                warn(
                    f"Document {document.id!r}: a list of over {MAX_CONCEPTS} concepts is left out."
                )
            elif pairs := list(_pair(own, sets)):
                cells = spell_out_sentence(attributes[own[0].key], document.text)
                place = number, document.id, cells.get(SECTION, ""), cells[SENTENCE]
                yield from (Pairing(first, second, *place) for first, second in pairs)


def _pair(mentions: list[Mention], sets: tuple[str, str]) -> Iterator[tuple[Mention, Mention]]:
    """Two readings of the same words are no pair: "BRCA1" in "BRCA1 deficiency"."""
    by_set: dict[str, dict[str, list[Mention]]] = {name: defaultdict(list) for name in sets}
    for mention in mentions:
        by_set[mention.set][mention.id].append(mention)
    for firsts, seconds in product(*(by_set[name].values() for name in sets)):
        if sets[0] != sets[1] or firsts[0].id < seconds[0].id:
            pairs = product(firsts, seconds)
            if any(one.end <= other.start or other.end <= one.start for one, other in pairs):
                yield firsts[0], seconds[0]


def list_pairings(pairings: Iterable[Pairing]) -> Iterator[Row]:
    """A header and a row for each, as they come."""
    yield [*_CONCEPT_COLUMNS, "document", SECTION, SENTENCE]
    for own in pairings:
        yield [*own.concepts, own.document, own.section, own.sentence]


@dataclass(slots=True)
class _Tally:
    example: Row
    sentences: int = 0
    documents: int = 0
    last_document: int = -1


def count_pairings(pairings: Iterable[Pairing], min_count: int) -> Iterator[Row]:
    """A header and a row for each pair, with its first sentence. The most documents come first."""
    tallies: dict[tuple[str, str], _Tally] = {}
    for own in pairings:
        if (key := (own.first.id, own.second.id)) not in tallies:
            tallies[key] = _Tally([*own.concepts, own.document, own.sentence])
        tally = tallies[key]
        tally.sentences += 1
        tally.documents += own.number != tally.last_document
        tally.last_document = own.number
    yield [*_CONCEPT_COLUMNS, "sentences", "documents", "example_document", "example"]
    for key in sorted(tallies, key=lambda k: (-tallies[k].documents, -tallies[k].sentences, k)):
        if (tally := tallies[key]).sentences >= min_count:
            *concepts, document, sentence = tally.example
            yield [*concepts, tally.sentences, tally.documents, document, sentence]
