"""Find the words that are one keystroke away, by hashes in which a letter is quick to change."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Array, expand_ranges, join_sorted, running_total
from ..text.hashing import GOLDEN_RATIO

MAX_LETTERS = 40
# A word's hash is the sum of its letters, each times the base to the power of its place.
_BASE = np.uint64(GOLDEN_RATIO)
_INVERSE = np.uint64(pow(GOLDEN_RATIO, -1, 1 << 64))
_POWERS = np.cumprod(np.full(MAX_LETTERS + 2, _BASE))
_ALPHABET = np.arange(ord("a"), ord("z") + 1, dtype=np.uint64)
_FILTER_SHIFT = np.uint64(42)


class _Cuts(NamedTuple):
    """A row for the place before each letter of each word, and after its last."""

    words: Array
    # The letter after it, or 0, and its power of the base.
    letters: Array
    powers: Array
    # What the letters before it add to the hash, and those after it.
    before: Array
    after: Array

    @classmethod
    def of(cls, words: Sequence[str]) -> "_Cuts":
        text = "".join(f"{word[:MAX_LETTERS]}\0" for word in words).encode("ascii", "replace")
        letters = np.frombuffer(text, np.uint8)
        bounds = np.append(0, np.flatnonzero(letters == 0) + 1)
        owners, places = expand_ranges(np.zeros(len(words), np.int64), np.diff(bounds))
        powers = _POWERS[places]
        totals = running_total(letters * powers)
        before, after = (
            totals[:-1] - totals[bounds[owners]],
            totals[bounds[owners + 1]] - totals[:-1],
        )
        return cls(owners, letters, powers, before, after)


def hash_words(words: Sequence[str]) -> Array:
    cuts = _Cuts.of(words)
    return cuts.before[cuts.letters == 0]


class Speller:
    def __init__(self, hashes: Array) -> None:
        """`hashes` are those of the known words, sorted."""
        self._hashes = hashes

    def correct(self, words: Sequence[str]) -> tuple[Array, Array]:
        """Every (word, known word) with a letter dropped, added or changed, or with two swapped."""
        cuts = _Cuts.of(words)
        rest = cuts.after - cuts.letters * cuts.powers
        step = (np.roll(cuts.letters, -1).astype(np.uint64) - cuts.letters) * cuts.powers
        typed = cuts.before[:, None] + cuts.powers[:, None] * _ALPHABET
        hashes = np.column_stack(
            [
                cuts.before + rest * _INVERSE,
                cuts.before + cuts.after + step - step * _BASE,
                typed + (cuts.after * _BASE)[:, None],
                typed + rest[:, None],
            ]
        )
        rows, columns = np.nonzero(self._filter[hashes >> _FILTER_SHIFT])
        found, known = join_sorted(self._hashes, hashes[rows, columns])
        return cuts.words[rows[found]], known

    @cached_property
    def _filter(self) -> Array:
        is_taken = np.zeros(1 << 64 - int(_FILTER_SHIFT), bool)
        is_taken[self._hashes >> _FILTER_SHIFT] = True
        return is_taken
