"""Which of an ontology's words each word of a text may stand for."""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array, find_sorted, first_of_runs, join_sorted
from ..ontology.phrasebook import BYTE_SCALE, Phrasebook
from ..text.content import NORMAL, is_content, is_one_of, shorten
from ..text.keys import Kind
from ..text.tokenizer import TokenTable
from .usage import Usage

# A word that is written as two, or has another ending, is nearly as good as the word itself.
_JOINED_STRENGTH = 0.95
_MIN_STRENGTH = 0.15


class Kinship(IntEnum):
    SAME = 0
    JOINED = 1  # "post-axial" for "postaxial"
    DERIVED = 2  # "hypoplastic" for "hypoplasia"
    SWAPPED = 3  # "renal" for "kidney"


class Senses(NamedTuple):
    """Sorted by word and then by position. Positions count the text's content words."""

    words: Array
    positions: Array
    strengths: Array
    kinships: Array

    def find_lasts(self, rows: Array) -> Array:
        return self.positions[rows] + (self.kinships[rows] == Kinship.JOINED)


class Content:
    """The content words of a batch, with their kin in any ontology."""

    def __init__(self, tokens: TokenTable, usage: Usage) -> None:
        keys = self.keys = tokens.keys
        self.tokens = np.flatnonzero(is_content(keys))
        self.stems = shorten(keys.word_stems[self.tokens])
        self.sentences = keys.sentences[self.tokens]
        self.is_normal = is_one_of(keys, *NORMAL)[self.tokens]
        self._plain = np.flatnonzero(keys.is_kind(Kind.LOWER, Kind.TITLE)[self.tokens])
        self._derived = usage.derive([tokens.words[i] for i in self.tokens[self._plain].tolist()])
        self._swapped = usage.swap(self.stems)
        first, second = self.tokens[self._plain[:-1]], self.tokens[self._plain[1:]]
        touch = (second == first + 1) | (second == first + 2) & (keys.kinds[first + 1] == Kind.DASH)
        self._pairs = self._plain[:-1][touch]
        self._spellings = shorten(keys.spelling(first[touch], second[touch] + 1))

    def find_senses(self, book: Phrasebook) -> Senses:
        own = find_sorted(book.stems, self.stems)
        spelt = np.append(book.spelt_words, -1)[find_sorted(book.spellings, self._spellings)]
        derived, swapped = self._derived, self._swapped
        positions, swaps = join_sorted(book.swaps.words.astype(np.int64), own)
        parts: list[tuple[Any, ...]] = [
            (own, np.arange(len(own)), 1.0, Kinship.SAME),
            (spelt, self._pairs, _JOINED_STRENGTH, Kinship.JOINED),
            (
                find_sorted(book.stems, derived.others),
                self._plain[derived.words],
                derived.strengths,
                Kinship.DERIVED,
            ),
            (
                find_sorted(book.stems, swapped.others),
                swapped.words,
                swapped.strengths,
                Kinship.SWAPPED,
            ),
            (
                book.swaps.others[swaps].astype(np.int64),
                positions,
                book.swaps.strengths[swaps] / BYTE_SCALE,
                Kinship.SWAPPED,
            ),
        ]
        senses = Senses(*map(np.concatenate, zip(*(np.broadcast_arrays(*p) for p in parts))))
        # One odd synonym must not make "normal" stand for "low".
        is_allowed = (senses.kinships == Kinship.SAME) | ~self.is_normal[senses.positions]
        rows = np.flatnonzero(
            is_allowed & (senses.words >= 0) & (senses.strengths >= _MIN_STRENGTH)
        )
        cells = (senses.words << 32) + senses.positions
        rows = rows[np.lexsort([-senses.strengths[rows], cells[rows]])]
        return Senses(*(column[rows[first_of_runs(cells[rows])]] for column in senses))
