"""The 64-bit hashes that lexicons and models are built on."""

from collections.abc import Callable

import numpy as np
import spacy.strings

from ..arrays import Array

GOLDEN_RATIO = 0x9E3779B97F4A7C15

# spaCy's type stubs leave this function out.
hash_string: Callable[[str], int] = spacy.strings.hash_string  # type: ignore[attr-defined]


def combine(*columns: Array | int) -> Array:
    """One hash for each row of some columns of integers. The first is an array."""
    hashes = np.asarray(columns[0]).astype(np.uint64)
    for column in columns[1:]:
        hashes = hashes * np.uint64(GOLDEN_RATIO) + np.asarray(column).astype(np.uint64)
        hashes ^= hashes >> np.uint64(31)
    return scramble(hashes)


def scramble(hashes: Array) -> Array:
    """Spread every bit of 64-bit values over all the others."""
    hashes = (hashes ^ (hashes >> np.uint64(32))) * np.uint64(GOLDEN_RATIO)
    return hashes ^ (hashes >> np.uint64(29))
