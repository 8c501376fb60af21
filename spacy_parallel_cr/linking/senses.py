"""Which of an ontology's words each word of a text may stand for."""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from ..arrays import (
    Array,
    contains,
    find_sorted,
    first_of_runs,
    join_numbers,
    join_sorted,
    order_rows,
    renumber,
)
from ..ontology.phrasebook import BYTE_SCALE, Phrasebook, Swaps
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
        # A word's kin are looked for once, wherever it stands.
        samples, self._word_numbers = renumber(keys.word_numbers[self.tokens])
        self._word_stems, self._is_normal_word = self.stems[samples], self.is_normal[samples]
        is_plain = keys.is_kind(Kind.LOWER, Kind.TITLE)[self.tokens]
        plain = np.flatnonzero(is_plain[samples])
        derived = usage.derive([tokens.words[i] for i in self.tokens[samples[plain]].tolist()])
        self._derived = derived._replace(words=plain[derived.words])
        self._swapped = usage.swap(self._word_stems)
        plain = np.flatnonzero(is_plain)
        first, second = self.tokens[plain[:-1]], self.tokens[plain[1:]]
        touch = (second == first + 1) | (second == first + 2) & (keys.kinds[first + 1] == Kind.DASH)
        self._pairs = plain[:-1][touch]
        self._spellings = shorten(keys.spelling(first[touch], second[touch] + 1))

    def find_senses(self, book: Phrasebook) -> Senses:
        words, numbers, *columns = self._find_kin(book)
        positions, rows = join_numbers(numbers, self._word_numbers)
        spelt = np.append(book.spelt_words, -1)[find_sorted(book.spellings, self._spellings)]
        is_joined = (spelt >= 0) & ~self.is_normal[self._pairs]
        senses = _stack(
            (words[rows], positions, *(column[rows] for column in columns)),
            (spelt[is_joined], self._pairs[is_joined], _JOINED_STRENGTH, Kinship.JOINED),
        )
        rows = order_rows(senses.words, senses.positions, -senses.strengths, senses.kinships)
        rows = rows[first_of_runs(senses.words[rows], senses.positions[rows])]
        return Senses(*(column[rows] for column in senses))

    def _find_kin(self, book: Phrasebook) -> Senses:
        """With the numbers of the distinct words as positions."""
        own = find_sorted(book.stems, self._word_stems)
        numbers, swaps = join_sorted(book.swaps.words.astype(np.int64), own)
        others, strengths = book.swaps.others[swaps].astype(np.int64), book.swaps.strengths[swaps]

        def look_up(kin: Swaps, kinship: Kinship) -> tuple[Any, ...]:
            rows = np.flatnonzero(contains(book.stems, kin.others))
            words = find_sorted(book.stems, kin.others[rows])
            return words, kin.words[rows], kin.strengths[rows], kinship

        senses = _stack(
            (own, np.arange(len(own)), 1.0, Kinship.SAME),
            look_up(self._derived, Kinship.DERIVED),
            look_up(self._swapped, Kinship.SWAPPED),
            (others, numbers, strengths / BYTE_SCALE, Kinship.SWAPPED),
        )
        # One odd synonym must not make "normal" stand for "low".
        is_kept = (senses.kinships == Kinship.SAME) | ~self._is_normal_word[senses.positions]
        is_kept &= (senses.words >= 0) & (senses.strengths >= _MIN_STRENGTH)
        return Senses(*(column[is_kept] for column in senses))


def _stack(*parts: tuple[Any, ...]) -> Senses:
    return Senses(*map(np.concatenate, zip(*(np.broadcast_arrays(*part) for part in parts))))
