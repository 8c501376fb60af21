"""Which of an index's stems each word of some strings may stand for."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from ..arrays import Array, expand_ranges, find_sorted, rank_in_runs
from ..linking.usage import Usage
from .index import MIN_RESEMBLING_LETTERS, NameIndex
from .slips import MAX_LETTERS
from .words import N_GRAMS, Grams, Vocabulary, hash_bags, read_strings

# The layers of `Kin.strengths`. Each counts all that those before it do.
SAME, MISTYPED, RESEMBLING, RELATED = range(4)
JOINED_STRENGTH, MISTYPED_STRENGTH, PART_STRENGTH = 0.95, 0.9, 0.65
MIN_PART_LETTERS = 3
MIN_MISTYPED_LETTERS = 4
# For one word: the forms that are read from each trigram's list, compared, and kept.
MAX_LISTED, MAX_COMPARED, MAX_RESEMBLING = 100, 16, 8
MIN_RESEMBLANCE = 0.35

# Words by their positions, stems, strengths, and the first layer that counts them.
_Senses = tuple[Array, Array, Any, int]


class Kin:
    """Some strings, with a cell for each stem that any word of one may stand for.

    Arrays of words have a row for each string, padded to the longest.
    """

    def __init__(self, texts: Sequence[str], index: NameIndex, usage: Usage) -> None:
        self.index, self._vocabulary = index, Vocabulary()
        self.strings = read_strings(texts, self._vocabulary)
        self.forms, self._words = list(self._vocabulary.forms), self.strings.words
        self.tokens, self.grams = self._vocabulary.tokens, Grams(self.forms)
        self.owners = np.repeat(np.arange(len(texts)), self.strings.lengths)
        self._places = rank_in_runs(self.owners)
        self.hashes = np.array(self._vocabulary.stems, np.uint32)
        self.bags = hash_bags(self.hashes[self._words], self.strings.offsets)
        # For each of the strings' forms: its number in the index and its stem's, or -1.
        self.known_forms = np.array([index.forms.get(form, -1) for form in self.forms], np.int64)
        self.stems = find_sorted(index.stems, self.hashes)
        self.habits = usage.find_habits(self.tokens)
        self.commonness = self.habits.commonness
        senses = [*map(self._spread, self._find_senses(usage)), *self._join(), *self._split()]
        self._fill_cells(senses)

    def pad(self, values: Array, filler: object = 0) -> Array:
        """A value for each form, as an array of words."""
        lengths = self.strings.lengths
        padded = np.full((len(lengths), lengths.max(initial=1)), filler, values.dtype)
        padded[self.owners, self._places] = values[self._words]
        return padded

    def read_stems(self, values: Array, unknown: float = 0) -> Array:
        """What the index says of each stem, as an array of words."""
        return self.pad(np.append(values, np.float32(unknown))[self.stems])

    @cached_property
    def weights(self) -> Array:
        return self.read_stems(self.index.weights, self.index.rarest_weight)

    def find_cells(self, strings: Array, stems: Array) -> Array:
        """Cell 0 is empty."""
        return self._cells[strings, self._columns[stems]]

    def _fill_cells(self, senses: list[_Senses]) -> None:
        table = list(map(np.concatenate, zip(*(np.broadcast_arrays(*some) for some in senses))))
        _, stems, *_ = table
        words, stems, strengths, layers = (column[stems >= 0] for column in table)
        pairs, cells = np.unique(self.owners[words] << 32 | stems, return_inverse=True)
        self.cell_strings, self.cell_stems = pairs >> 32, pairs & 0xFFFFFFFF
        # By layer, cell and word.
        self.strengths = np.zeros((RELATED + 1, len(pairs) + 1, self.weights.shape[1]), np.float32)
        np.maximum.at(self.strengths, (layers, cells + 1, self._places[words]), strengths)
        for lower, higher in pairwise(self.strengths):
            np.maximum(lower, higher, out=higher)
        # By layer and cell.
        self.best = self.strengths.max(2)
        used, columns = np.unique(self.cell_stems, return_inverse=True)
        self._columns = np.zeros(len(self.index.stems), np.int32)
        self._columns[used] = np.arange(1, len(used) + 1)
        self._cells = np.zeros((len(self.strings.lengths), len(used) + 1), np.int32)
        self._cells[self.cell_strings, columns + 1] = np.arange(1, len(pairs) + 1)

    def _spread(self, senses: _Senses) -> _Senses:
        """From forms to the words that have them."""
        forms, stems, strengths = np.broadcast_arrays(*senses[:3])
        order = np.argsort(forms, kind="stable")
        words, rows = expand_ranges(*forms[order].searchsorted([self._words, self._words + 1]))
        return words, stems[order[rows]], strengths[order[rows]], senses[3]

    def _find_senses(self, usage: Usage) -> Iterator[_Senses]:
        index, known = self.index, np.flatnonzero(self.stems >= 0)
        yield known, self.stems[known], 1.0, SAME
        yield *self._correct(), MISTYPED_STRENGTH, MISTYPED
        yield *self._find_resembling(), RESEMBLING
        owners, rows = expand_ranges(
            *index.swaps.offsets[[self.stems[known], self.stems[known] + 1]]
        )
        yield known[owners], index.swaps.values[rows], index.swap_strengths[rows], RELATED
        forms, others, strengths = usage.swap(self.hashes)
        yield forms, find_sorted(index.stems, others), strengths, RELATED
        # This is slow for a new word, and a rare one's other forms resemble it anyway.
        common = np.flatnonzero(self.commonness)
        rows, others, strengths = usage.derive([self.forms[number] for number in common.tolist()])
        yield common[rows], find_sorted(index.stems, others), strengths, RELATED

    def _correct(self) -> tuple[Array, Array]:
        """Words that may be slips, with the stems of those that are one keystroke away.

        A common word is none. Nor is one that a name has, unless it is all of its string.
        """
        is_doubtful = self.known_forms < 0
        is_doubtful[self._words[self.strings.lengths[self.owners] == 1]] = True
        # The names may have the word only in the singular.
        pairs = [
            (number, word)
            for number in np.flatnonzero(is_doubtful & (self.commonness == 0)).tolist()
            for word in dict.fromkeys([self.tokens[number], self.tokens[number].removesuffix("s")])
            if MIN_MISTYPED_LETTERS <= len(word) <= MAX_LETTERS and word.isalpha()
        ]
        rows, known = self.index.speller.correct([word for _, word in pairs])
        numbers = np.array([number for number, _ in pairs], np.int64)
        return numbers[rows], self.index.spelt_stems[known]

    def _find_resembling(self) -> tuple[Array, Array, Array]:
        """By the cosine of the words' trigrams."""
        index = self.index
        long = np.flatnonzero(self.grams.lengths >= MIN_RESEMBLING_LETTERS)
        owners, grams = self.grams.of(long)
        rows, others = index.gram_forms.of(grams.astype(np.int64), MAX_LISTED)
        pairs, counts = np.unique(owners[rows] << 32 | others, return_counts=True)
        words, others, counts = (c[counts > 1] for c in (pairs >> 32, pairs & 0xFFFFFFFF, counts))
        kept = keep_best(words, counts / np.sqrt(index.grams.lengths[others]), MAX_COMPARED)
        words, others = words[kept], others[kept]
        rows, their_grams = index.grams.of(others)
        own = np.sort(owners * N_GRAMS + grams)
        is_shared = find_sorted(own, words[rows] * N_GRAMS + their_grams) >= 0
        lengths = self.grams.lengths[long[words]] * index.grams.lengths[others]
        cosines = (np.bincount(rows, is_shared, len(words)) / np.sqrt(lengths)).clip(0, 1)
        kept = keep_best(words, cosines, MAX_RESEMBLING)
        kept = kept[cosines[kept] >= MIN_RESEMBLANCE]
        return long[words[kept]], index.form_stems[others[kept]], cosines[kept]

    def _join(self) -> Iterator[_Senses]:
        """Two words for one: "fore limb"."""
        tokens = [self.tokens[word] for word in self._words.tolist()]
        forms = [self.forms[word] for word in self._words.tolist()]
        joined = (first + second for first, second in zip(tokens, forms[1:]))
        found = np.array([self.index.forms.get(form, -1) for form in joined], np.int64)
        firsts = np.flatnonzero((found >= 0) & (np.diff(self.owners) == 0))
        for words in firsts, firsts + 1:
            yield words, self.index.form_stems[found[firsts]], JOINED_STRENGTH, MISTYPED

    def _split(self) -> Iterator[_Senses]:
        """One word for two: "forelimb"."""
        pairs, forms = [], self.index.forms
        for number in np.flatnonzero(self.grams.lengths >= 2 * MIN_PART_LETTERS).tolist():
            form = self.forms[number][:MAX_LETTERS]
            for cut in range(MIN_PART_LETTERS, len(form) - MIN_PART_LETTERS + 1):
                if form[:cut] in forms and form[cut:] in forms:
                    pairs += [(number, forms[form[:cut]]), (number, forms[form[cut:]])]
        numbers, parts = np.array(pairs, np.int64).reshape(-1, 2).T
        yield self._spread((numbers, self.index.form_stems[parts], PART_STRENGTH, RESEMBLING))


def keep_best(groups: Array, scores: Array, limit: int) -> Array:
    """The rows with the highest scores of each group, in order. Of equals the earlier wins."""
    ranks = (-scores).astype(np.float32).view(np.int32).astype(np.int64)
    ranks ^= (ranks >> 31) & 0x7FFFFFFF
    order = np.argsort((groups.astype(np.int64) << 32) + ranks, kind="stable")
    return order[rank_in_runs(groups[order]) < limit]
