"""Build the harmoniser's memory, and views of it from which one document is missing.

Features for training must be what they would be for an unseen document. So nothing that is
owed to a document may reach its own candidates: neither its wordings and counts, nor the
counts of candidates that other documents have only because of its wordings. What remains
is of second order: a document's annotations decide which of two counts another's rows go to.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Array, first_of_runs, running_total
from ..io.document import Document
from ..linking.memory import Counts, Memory
from ..linking.queries import Affixes
from ..linking.signatures import make_signatures, word_signatures
from ..linking.surfaces import Surfaces
from ..linking.table import NOBODY, cells
from ..text.keys import Kind, TextKeys
from ..text.tokenizer import Tokens

MIN_DOCUMENTS = 2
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
    numbers = {pair: place for place, pair in enumerate(pairs)}
    places, sources = np.array([numbers[label] for label in labels], int), np.array(owners, int)
    tokens = Tokens("\t".join(texts))
    offsets = running_total(np.array([len(text) + 1 for text in texts], int))
    ranges = tokens.starts.searchsorted(offsets[:-1]), tokens.starts.searchsorted(offsets[1:] - 1)
    keys = np.concatenate(
        [key(*ranges) for key in (tokens.keys.plain, tokens.keys.stems, tokens.keys.spelling)]
    )
    usable = keys != 0
    (keys, wording_places), wording_owners = _find_owners(
        np.tile(sources, 3)[usable], keys[usable], np.tile(places, 3)[usable]
    )
    return Memory(
        concepts,
        keys,
        wording_places.astype(np.min_scalar_type(len(numbers))),
        Counts(np.zeros(0, np.uint32), np.zeros((1, 2), np.float16)),
        _find_affixes(documents),
        sorted(heads),
        wording_owners,
        np.append(_find_owners(sources, places)[1], NOBODY),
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


def tally_candidates(surfaces: Surfaces, is_right: Array, is_placed: Array, is_own: Array) -> Tally:
    """`is_own` marks the candidates that only the document's own annotations proposed."""
    tallies = [_tally_words(surfaces.reading.tokens.keys)]
    for signature in make_signatures(surfaces):
        rows = signature.applies & signature.counted & (signature.is_specific | ~is_own)
        labels = (is_placed if signature.ignores_concept else is_right)[rows]
        owned = cells(surfaces.candidates["owner"][rows], Counts.shorten(signature.keys[rows]))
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
    words = np.unique(Counts.shorten(word_signatures(keys, lower)))
    values = np.tile(np.array([1, 0, 1], np.float32), (len(words), 1))
    return Tally(words, values, np.full(len(words), NOBODY), np.zeros(len(words), bool))


class Ledger:
    """The tallies of all training documents, in their order."""

    def __init__(self, memory: Memory, tallies: Sequence[Tally]) -> None:
        self._memory = memory
        self._rows = Tally(*map(np.concatenate, zip(*tallies)))
        self._documents = np.repeat(np.arange(len(tallies)), [len(t.keys) for t in tallies])
        self._keys, self._groups = np.unique(self._rows.keys, return_inverse=True)
        self._totals = np.zeros((len(self._keys), 3), np.float32)
        np.add.at(self._totals, self._groups, self._rows.values)
        self._is_specific = np.bincount(self._groups, self._rows.is_specific) > 0

    def without(self, document: int) -> Memory:
        owed = (self._documents == document) | (self._rows.owners == document)
        totals = self._totals.copy()
        np.subtract.at(totals, self._groups[owed], self._rows.values[owed])
        return replace(self._memory, counts=self._prune(totals), hidden=document)

    def whole(self) -> Memory:
        counts = self._prune(self._totals)
        return replace(self._memory, counts=counts, wording_owners=None, concept_owners=None)

    def _prune(self, totals: Array) -> Counts:
        enough = totals[:, DOCUMENTS] + (totals[:, RIGHT] > 0.01) > MIN_DOCUMENTS
        kept = enough | (self._is_specific & (totals[:, RIGHT] > 0.01))
        values = np.vstack([totals[kept][:, [SEEN, RIGHT]].clip(0, 60_000), [0, 0]])
        return Counts(self._keys[kept], values.astype(np.float16))
