"""Make a phrasebook, and learn from an ontology's own synonyms how its names are paraphrased."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from ..arrays import (
    Array,
    expand_ranges,
    find_sorted,
    first_of_runs,
    join_sorted,
    rank_in_runs,
    running_total,
)
from ..text.content import is_content, shorten
from ..text.hashing import combine, scramble
from ..text.keys import Kind, TextKeys
from .phrasebook import BYTE_SCALE, PREFIX, Swaps, weigh_words
from .terms import Ontology, Scope

MAX_WORDS = 8
# The most words that are compared in one slot of one concept's names, and that are kept for a word.
MAX_ALTERNATIVES, MAX_SWAPS = 12, 16
MIN_STRENGTH = 0.15
_MAX_DEPTH = 60


class Bags(NamedTuple):
    """A row for each word of each name, in the order in which they are written."""

    names: Array
    stems: Array
    spellings: Array
    # A word of letters, and no symbol or number.
    is_plain: Array


class PhrasebookWriter:
    def __init__(self) -> None:
        self._bags: list[Bags] = []
        self._ids: list[str] = []
        self._scopes: list[int] = []

    def add_names(
        self, keys: TextKeys, starts: Array, ends: Array, ids: Array, scopes: Array
    ) -> None:
        """The names that stand at these ranges of tokens."""
        names, tokens = expand_ranges(starts, ends)
        is_wanted = is_content(keys)[tokens]
        is_wanted &= (np.bincount(names, is_wanted) <= MAX_WORDS)[names]
        names, tokens = names[is_wanted] + len(self._ids), tokens[is_wanted]
        stems, spellings = map(
            shorten, [keys.word_stems[tokens], keys.spelling(tokens, tokens + 1)]
        )
        is_plain = keys.is_kind(Kind.LOWER, Kind.TITLE)[tokens]
        self._bags.append(Bags(names, stems, spellings, is_plain))
        self._ids += ids.tolist()
        self._scopes += scopes.tolist()

    def to_arrays(self, ontology: Ontology, numbers: Mapping[str, int]) -> dict[str, Array]:
        """Those of a `Phrasebook`, or none if all names are symbols."""
        if not any(len(bags.names) for bags in self._bags):
            return {}
        bags = Bags(*map(np.concatenate, zip(*self._bags)))
        concepts = np.array([numbers[concept_id] for concept_id in self._ids])
        names = Names(bags.names, bags.stems, concepts, np.array(self._scopes))
        arrays = _arrange(bags, names, _measure_generality(ontology, numbers))
        return {PREFIX + name: values for name, values in arrays.items()}


class Names:
    """Each concept's distinct bags of words."""

    def __init__(self, names: Array, stems: Array, concepts: Array, scopes: Array) -> None:
        """`names` and `stems` have a row for each word, and the others one for each name."""
        self.stems, words = np.unique(stems, return_inverse=True)
        self.hashes = scramble(self.stems.astype(np.uint64) + np.uint64(1))
        firsts = np.flatnonzero(first_of_runs(names))
        keys = np.add.reduceat(self.hashes[words], firsts)
        concepts, scopes = concepts[names[firsts]], scopes[names[firsts]]
        kept = np.lexsort([scopes, concepts, keys])
        kept = kept[first_of_runs(keys[kept], concepts[kept])]
        # For each name, sorted by key.
        self.keys, self.concepts, self.scopes = keys[kept], concepts[kept], scopes[kept]
        self._owned = np.sort(combine(self.keys, self.concepts))
        # For each word of each name.
        self.names, rows = expand_ranges(firsts[kept], np.append(firsts[1:], len(words))[kept])
        self.words, self.owners = words[rows], self.concepts[self.names]
        # The key of the name without the word.
        self.frames = self.keys[self.names] - self.hashes[self.words]
        self.frequencies = self.count_concepts(self.words, self.owners, len(self.stems))

    def look_up(self, keys: Array, concepts: Array) -> tuple[Array, Array]:
        """Whether each key is that of a name of this concept, and whether only of others."""
        is_own = find_sorted(self._owned, combine(keys, concepts)) >= 0
        return is_own, (find_sorted(self.keys, keys) >= 0) & ~is_own

    @staticmethod
    def count_concepts(groups: Array, concepts: Array, n_groups: int) -> Array:
        return np.bincount(np.unique((groups << 32) + concepts) >> 32, minlength=n_groups)


def rate_words(names: Names) -> Iterator[Array]:
    """How often a name without each word names the same concept, and then how often another."""
    for rows in names.look_up(names.frames, names.owners):
        counts = names.count_concepts(names.words[rows], names.owners[rows], len(names.stems))
        yield _to_bytes(counts / (names.frequencies + 3))


def _arrange(bags: Bags, names: Names, generality: Array) -> dict[str, Array]:
    n_words = len(names.stems)
    optional, decisive = rate_words(names)
    weights = weigh_words(names.frequencies, optional / BYTE_SCALE, len(generality))
    by_weight = np.lexsort([-weights[names.words], names.names])
    lengths = np.bincount(names.names)
    offsets = running_total(lengths)
    order = np.lexsort([names.concepts, lengths, names.words[by_weight[offsets[:-1]]]])
    rows = by_weight[expand_ranges(offsets[order], offsets[order + 1])[1]]
    spellings, spelt = np.unique(bags.spellings[bags.is_plain], return_index=True)
    swaps, word_type = find_swaps(names), np.min_scalar_type(n_words)
    return {
        "stems": names.stems,
        "frequencies": names.frequencies.astype(np.uint32),
        "optional": optional,
        "decisive": decisive,
        "swap_words": swaps.words.astype(word_type),
        "swap_others": swaps.others.astype(word_type),
        "swap_strengths": swaps.strengths,
        "spellings": spellings,
        "spelt_words": names.stems.searchsorted(bags.stems[bags.is_plain][spelt]).astype(word_type),
        "lengths": lengths[order].astype(np.uint8),
        "concepts": names.concepts[order].astype(np.min_scalar_type(len(generality))),
        "scopes": names.scopes[order].astype(np.uint8),
        "words": names.words[rows].astype(word_type),
        "places": rank_in_runs(names.names)[rows].astype(np.uint8),
        "generality": generality,
    }


def find_swaps(names: Names) -> Swaps:
    """Two names of a concept that differ in one word show that these words mean the same.

    Two names of different concepts show that they do not: "upper limb" and "lower limb".
    """
    slots = combine(names.frames, names.owners)
    order = np.lexsort([names.scopes[names.names], slots])
    first, second = (order[r] for r in join_sorted(slots[order], slots[order], MAX_ALTERNATIVES))
    differ = names.words[first] != names.words[second]
    first, second = first[differ], second[differ]
    pairs, groups = np.unique((names.words[first] << 32) + names.words[second], return_inverse=True)
    # A wider or narrower synonym is half the evidence.
    is_exact = names.scopes[names.names] <= Scope.EXACT
    exact = is_exact[first] & is_exact[second]
    n_alike = names.count_concepts(groups, names.owners[first], len(pairs)) / 2
    n_alike += names.count_concepts(groups[exact], names.owners[first[exact]], len(pairs)) / 2
    words, others = np.divmod(pairs, 1 << 32)
    kept = np.lexsort([-n_alike, words])
    kept = kept[rank_in_runs(words[kept]) < MAX_SWAPS]
    words, others, n_alike = words[kept], others[kept], n_alike[kept]
    rows, swaps = join_sorted(words, names.words)
    _, is_unlike = names.look_up(
        names.frames[rows] + names.hashes[others[swaps]], names.owners[rows]
    )
    n_unlike = names.count_concepts(swaps[is_unlike], names.owners[rows[is_unlike]], len(words))
    spread = n_alike / np.sqrt(names.frequencies[words] * names.frequencies[others])
    strengths = n_alike / (n_alike + n_unlike + 1) * spread**0.2
    kept = strengths >= MIN_STRENGTH
    return Swaps(words[kept], others[kept], _to_bytes(strengths[kept]))


def _measure_generality(ontology: Ontology, numbers: Mapping[str, int]) -> Array:
    """Concepts are counted under their first parent alone, which keeps this quick."""
    firsts = (next(iter(ontology.parents(concept_id)), "") for concept_id in numbers)
    parents = np.array([numbers.get(parent, -1) for parent in firsts], np.int64)
    counts, above = np.ones(len(numbers)), parents
    for _ in range(_MAX_DEPTH):
        above = above[above >= 0]
        counts += np.bincount(above, minlength=len(numbers))
        above = parents[above]
    return np.log2(counts).round().astype(np.uint8)


def _to_bytes(shares: Array) -> Array:
    return (shares * BYTE_SCALE).round().astype(np.uint8)
