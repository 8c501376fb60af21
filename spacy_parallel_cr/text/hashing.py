"""The 64-bit hashes that lexicons and models are built on."""

from collections.abc import Callable

import numpy as np
import spacy.strings

from ..arrays import Array

GOLDEN_RATIO = 0x9E3779B97F4A7C15
_MULTIPLIER = np.uint64(GOLDEN_RATIO)
_SHIFTS = [np.uint64(n_bits) for n_bits in range(64)]

# spaCy's type stubs leave this function out.
hash_string: Callable[[str], int] = spacy.strings.hash_string  # type: ignore[attr-defined]


def combine(*columns: Array | int) -> Array:
    """One hash for each row of some columns of integers. The first is an array."""
    hashes = np.asarray(columns[0]).astype(np.uint64)
    for column in columns[1:]:
        hashes *= _MULTIPLIER
        hashes += np.asarray(column).astype(np.uint64, copy=False)
        hashes ^= hashes >> _SHIFTS[31]
    return scramble(hashes)


def scramble(hashes: Array) -> Array:
    """Spread every bit of 64-bit values over all the others."""
    mixed = hashes >> _SHIFTS[32]
    mixed ^= hashes
    mixed *= _MULTIPLIER
    mixed ^= mixed >> _SHIFTS[29]
    return mixed
