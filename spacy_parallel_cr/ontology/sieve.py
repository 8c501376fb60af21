"""Look keys up in several lexicons at once."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Array, expand_ranges, order_rows
from .lexicon import SPELLING_BITS, Lexicon

# Lexicons beyond this many share the bits of others, which lets more keys through.
_MASK_BITS = 16
# Two runs of a key's bits, both above the check on its spelling, each choose a slot.
_MAX_SLOT_BITS = 24
_LOWEST_BIT = np.uint64(16)


class Entries(NamedTuple):
    """Pairs of a key and a lexicon's entry for it, sorted by lexicon and then by key."""

    lexicons: Sequence[Lexicon]
    # Positions among the lexicons, among the keys, and in the lexicon.
    owners: Array
    positions: Array
    entries: Array

    def take(self, rows: Array) -> "Entries":
        return Entries(self.lexicons, self.owners[rows], self.positions[rows], self.entries[rows])

    def read(self, pick: Callable[[Lexicon], Array]) -> Array:
        """Each entry's value in one of its lexicon's arrays."""
        parts = zip(self.lexicons, split_by_owner(self.owners, len(self.lexicons)))
        return np.concatenate([pick(lexicon).take(self.entries[rows]) for lexicon, rows in parts])


def split_by_owner(owners: Array, n_owners: int) -> list[slice]:
    """The rows of each, in a table that is sorted by them."""
    bounds = owners.searchsorted(np.arange(n_owners + 1)).tolist()
    return [slice(start, end) for start, end in pairwise(bounds)]


class Sieve:
    """A Bloom filter with a bit for each lexicon, which turns most keys away before the search."""

    def __init__(self, lexicons: Sequence[Lexicon]) -> None:
        self.lexicons = lexicons
        longest = max(len(lexicon.keys) for lexicon in lexicons)
        self._slot_bits = min(longest.bit_length() + 2, _MAX_SLOT_BITS)
        self._bits = (1 << np.arange(len(lexicons)) % _MASK_BITS).astype(np.uint16)
        self._masks = np.zeros(1 << self._slot_bits, np.uint16)
        for lexicon, bit in zip(lexicons, self._bits):
            for slots in self._list_slots(lexicon.keys):
                self._masks[slots] |= bit

    def sift(self, keys: Array) -> Array:
        """For each key, the bits of the lexicons that may have it."""
        first, second = map(self._masks.take, self._list_slots(keys))
        return first & second

    def look_up(self, keys: Array, owners: Array | int | None = None) -> Entries:
        """In all lexicons, or each key in that at its position in `owners`."""
        masks = self.sift(keys) & (self._bits[owners] if owners is not None else 2**_MASK_BITS - 1)
        passed = np.flatnonzero(masks)
        # Scattered keys are found faster once they are sorted.
        passed = passed[keys[passed].argsort()]
        masks, lowest, parts = masks[passed], keys[passed] & ~SPELLING_BITS, []
        for number, (lexicon, bit) in enumerate(zip(self.lexicons, self._bits)):
            rows = np.flatnonzero(masks & bit if len(lexicon.keys) else [])
            firsts = lexicon.keys.searchsorted(lowest[rows])
            is_found = (lexicon.keys.take(firsts, mode="clip") ^ lowest[rows]) <= SPELLING_BITS
            rows = rows[is_found]
            ends = lexicon.keys.searchsorted(lowest[rows] | SPELLING_BITS, "right")
            parts.append((np.full(len(rows), number), passed[rows], firsts[is_found], ends))
        numbers, positions, firsts, ends = map(np.concatenate, zip(*parts))
        order = order_rows(numbers, positions)
        if owners is not None:
            order = order[numbers[order] == np.broadcast_to(owners, len(keys))[positions[order]]]
        rows, entries = expand_ranges(firsts[order], ends[order])
        return Entries(self.lexicons, numbers[order][rows], positions[order][rows], entries)

    def _list_slots(self, keys: Array) -> Iterator[Array]:
        yield (keys >> np.uint64(64 - self._slot_bits)).view(np.int64)
        yield (keys >> _LOWEST_BIT).view(np.int64) & (len(self._masks) - 1)


def make_sieve(lexicons: Sequence[Lexicon]) -> Sieve:
    """A lexicon that several sets share is in it once."""
    return _make_sieve(tuple(dict.fromkeys(lexicons)))


# A pipeline has the matcher's, and one for each scorer.
_make_sieve = lru_cache(maxsize=4)(Sieve)
