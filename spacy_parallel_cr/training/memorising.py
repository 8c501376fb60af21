"""Build the harmoniser's memory, and views of it from which one document is missing.

Features for training must be what they would be for an unseen document. So nothing that is
owed to a document may reach its own candidates: neither its wordings and counts, nor the
counts of candidates that other documents have only because of its wordings. What remains
is of second order: a document's annotations decide which of two counts another's rows go to.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from ..arrays import Array, first_of_runs
from ..io import arrayfile
from ..io.atomic import write_file
from ..io.document import Document
from ..linking.candidates import propose
from ..linking.curation import tokenize_together
from ..linking.features.counts import NEVER, SIGNATURES, count_text, word_keys
from ..linking.memory import Affixes, Counts, Memory
from ..linking.reading import Reading
from ..linking.surfaces import Surfaces
from ..linking.table import NOBODY, cells, order_by_place, place_keys, stack, to_fragments
from ..mentions import Mention
from ..text.hashing import combine
from ..text.keys import Kind, TextKeys
from ..text.tokenizer import Tokens

MIN_DOCUMENTS = 2
# Counts are saved as 16-bit floats.
MAX_COUNT = 60_000
SEEN, RIGHT, DOCUMENTS = range(3)


class Tally(NamedTuple):
    """What one document adds to the counts."""

    keys: Array
    values: Array  # SEEN, RIGHT and DOCUMENTS
    owners: Array
    is_specific: Array


def memorise(documents: Sequence[Document], sets: Iterable[str], heads: Iterable[str]) -> Memory:
    """The annotated concepts, wordings and affixes, with no counts yet."""
    ids: dict[str, set[str]] = {name: set() for name in sorted(sets)}
    texts, labels, owners = [], [], []
    for owner, document in enumerate(documents):
        for mention in document.mentions:
            if mention.id and mention.set in ids:
                ids[mention.set].add(mention.id)
                parts = (document.text[start:end] for start, end in mention.fragments)
                texts.append(" ".join(" ".join(parts).split()))
                labels.append((mention.set, mention.id))
                owners.append(owner)
    concepts = {name: sorted(some) for name, some in ids.items() if some}
    pairs = ((name, concept_id) for name, some in concepts.items() for concept_id in some)
    numbers = {pair: slot for slot, pair in enumerate(pairs)}
    slots, sources = np.array([numbers[label] for label in labels], int), np.array(owners, int)
    tokens, *ranges = tokenize_together(texts)
    keys = np.concatenate(
        [key(*ranges) for key in (tokens.keys.plain, tokens.keys.stems, tokens.keys.spelling)]
    )
    usable = keys != 0
    (keys, wording_slots), wording_owners = _find_owners(
        np.tile(sources, 3)[usable], keys[usable], np.tile(slots, 3)[usable]
    )
    return Memory(
        concepts,
        keys,
        wording_slots.astype(np.min_scalar_type(len(numbers))),
        Counts(np.zeros(0, np.uint32), np.zeros((1, 2), np.float16)),
        _find_affixes(documents),
        sorted(heads),
        wording_owners,
        np.append(_find_owners(sources, slots)[1], NOBODY),
    )


def _find_owners(sources: Array, *columns: Array) -> tuple[list[Array], Array]:
    """The distinct rows in order, each with its document if it has only one."""
    order = np.lexsort([sources, *reversed(columns)])
    firsts = np.flatnonzero(first_of_runs(*(column[order] for column in columns)))
    lowest, highest = sources[order[firsts]], sources[order[np.roll(firsts, -1) - 1]]
    return [column[order[firsts]] for column in columns], np.where(
        lowest == highest, lowest, NOBODY
    )


def _find_affixes(documents: Sequence[Document]) -> Affixes:
    found: tuple[Mapping[str, set[int]], ...] = defaultdict(set), defaultdict(set)
    for number, document in enumerate(documents):
        tokens = Tokens(document.text)
        edges = np.array([e for m in document.mentions for e in (m.start, m.end)], int)
        positions = tokens.starts.searchsorted(edges, "right") - 1
        for position, cut in zip(positions.tolist(), (edges - tokens.starts[positions]).tolist()):
            word = tokens.words[position].lower()
            if 0 < cut < len(word):
                found[0][word[:cut]].add(number)
                found[1][word[cut:]].add(number)
    return Affixes(*(frozenset(a for a in side if len(side[a]) >= MIN_DOCUMENTS) for side in found))


def tally_document(reading: Reading, number: int, mentions: Sequence[Mention]) -> Tally:
    """Count the candidates that an unseen document would get, and those of its own wordings."""
    unseen = propose(replace(reading, memory=replace(reading.memory, hidden=number)))
    own = propose(reading)
    own = own[own["owner"] == number]
    own_keys, unseen_keys = (combine(place_keys(rows), rows["concept"]) for rows in (own, unseen))
    rows = stack([unseen, own[~np.isin(own_keys, unseen_keys)]])
    order = order_by_place(rows)
    rows = rows[order]
    gold = {
        (m.set, m.fragments, reading.dictionary.lexicons[m.set].find_current(m.id))
        for m in mentions
        if m.set in reading.sets
    }
    placed = {(name, fragments) for name, fragments, _ in gold}
    names = [reading.sets[position] for position in rows["set"].tolist()]
    found = list(zip(names, to_fragments(reading.tokens, rows), rows["concept"].tolist()))
    is_right = np.array([candidate in gold for candidate in found], bool)
    is_placed = np.array([(name, fragments) in placed for name, fragments, _ in found], bool)
    return _tally(Surfaces(reading, rows), is_right, is_placed, is_own=order >= len(unseen))


def _tally(surfaces: Surfaces, is_right: Array, is_placed: Array, is_own: Array) -> Tally:
    """`is_own` marks the candidates that only the document's own annotations proposed."""
    tallies = [_tally_words(surfaces.keys)]
    named = (SIGNATURES[name] for name in surfaces.reading.spec.features if name in SIGNATURES)
    # The engine reads `count_text` even if it is no feature.
    for signature in dict.fromkeys([count_text, *named]):
        all_keys, applies, counted = signature.apply(surfaces)
        rows = applies & counted & (signature.is_specific | ~is_own)
        labels = (is_placed if signature.ignores_concept else is_right)[rows]
        owned = cells(surfaces.candidates["owner"][rows], Counts.shorten(all_keys[rows]))
        distinct, groups, sizes = np.unique(owned, return_inverse=True, return_counts=True)
        owners, keys = distinct >> 32, distinct.astype(np.uint32)
        # A document that repeats a wording counts for more, but far from in proportion.
        damping = sizes**-0.5
        right = np.bincount(groups, labels, len(keys))
        values = sizes * damping, right * damping, np.ones(len(keys))
        is_specific = np.full(len(keys), signature.is_specific)
        tallies.append(Tally(keys, np.column_stack(values).astype(np.float32), owners, is_specific))
    return Tally(*map(np.concatenate, zip(*tallies)))


def _tally_words(keys: TextKeys) -> Tally:
    lower = np.flatnonzero(keys.is_kind(Kind.LOWER, Kind.FUNCTION))
    words = np.unique(Counts.shorten(word_keys(keys, lower)))
    values = np.tile(np.array([1, 0, 1], np.float32), (len(words), 1))
    return Tally(words, values, np.full(len(words), NOBODY), np.zeros(len(words), bool))


class Ledger:
    """The tallies of all training documents, in their order."""

    def __init__(self, memory: Memory, arrays: Mapping[str, Array]) -> None:
        self._memory = memory
        # For each row of the tallies.
        self._documents, self._owners = arrays["documents"], arrays["owners"]
        self._groups, self._values = arrays["groups"], arrays["values"]
        # For each distinct key.
        self._keys, self._totals = arrays["keys"], arrays["totals"]
        self._is_specific = arrays["is_specific"]

    @staticmethod
    def write(tallies: Iterable[Tally], path: Path) -> None:
        parts = list(tallies)
        rows = Tally(*map(np.concatenate, zip(*parts)))
        keys, groups = np.unique(rows.keys, return_inverse=True)
        totals = np.zeros((len(keys), 3), np.float32)
        np.add.at(totals, groups, rows.values)
        arrays = {
            "documents": np.repeat(np.arange(len(parts), dtype="i4"), [len(p.keys) for p in parts]),
            "owners": rows.owners.astype("i4"),
            "groups": groups.astype("i4"),
            "values": rows.values,
            "keys": keys,
            "totals": totals,
            "is_specific": np.bincount(groups, rows.is_specific) > 0,
        }
        write_file([arrayfile.pack({}, arrays)], path)

    @classmethod
    def from_disk(cls, memory: Memory, path: Path) -> Self:
        return cls(memory, arrayfile.unpack(arrayfile.map_file(path), path)[1])

    def without(self, document: int) -> Memory:
        owed = (self._documents == document) | (self._owners == document)
        totals = self._totals.copy()
        np.subtract.at(totals, self._groups[owed], self._values[owed])
        return replace(self._memory, counts=self._prune(totals), hidden=document)

    def whole(self) -> Memory:
        counts = self._prune(self._totals)
        return replace(self._memory, counts=counts, wording_owners=None, concept_owners=None)

    def _prune(self, totals: Array) -> Counts:
        enough = totals[:, DOCUMENTS] + (totals[:, RIGHT] > NEVER) > MIN_DOCUMENTS
        kept = enough | (self._is_specific & (totals[:, RIGHT] > NEVER))
        values = np.vstack([totals[kept][:, [SEEN, RIGHT]].clip(0, MAX_COUNT), [0, 0]])
        return Counts(self._keys[kept], values.astype(np.float16))
