"""Small numpy idioms for tables that are held as parallel arrays."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray


def expand_ranges(starts: Array, ends: Array) -> tuple[Array, Array]:
    """Every value of the ranges `starts[i]:ends[i]`, as (i, value) arrays."""
    counts = np.maximum(ends - starts, 0)
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts - starts)[owners]


def join_sorted(table: Array, keys: Array, limit: int | None = None) -> tuple[Array, Array]:
    """Every (position in `keys`, position in the sorted `table`) with equal values.

    `limit` bounds the pairs of one key.
    """
    firsts, ends = table.searchsorted(keys), table.searchsorted(keys, "right")
    return expand_ranges(firsts, ends if limit is None else np.minimum(ends, firsts + limit))


def find_sorted(table: Array, keys: Array) -> Array:
    """Each key's position in the sorted `table`, or -1."""
    if not len(table):
        return np.full(len(keys), -1)
    positions = table.searchsorted(keys)
    return np.where(table.take(positions, mode="clip") == keys, positions, -1)


def search_hashes(table: Array, keys: Array) -> Array:
    """Like `table.searchsorted(keys)`. Scattered keys are found faster once they are sorted."""
    order = keys.argsort()
    positions = np.empty(len(keys), np.int64)
    positions[order] = table.searchsorted(keys[order])
    return positions


def rank_in_runs(*columns: Array) -> Array:
    """Number the equal rows of a sorted table from zero."""
    positions = np.arange(len(columns[0]))
    return positions - np.maximum.accumulate(positions * first_of_runs(*columns))


def running_total(values: Array) -> Array:
    """Sums with a leading zero, so that `total[end] - total[start]` sums a range."""
    total = np.zeros(len(values) + 1, np.int64 if values.dtype == bool else values.dtype)
    np.cumsum(values, out=total[1:])
    return total


class RangeSums:
    """Sums of ranges of probabilities, in fixed point, so that what comes before has no effect."""

    _UNIT = 2.0**-32

    def __init__(self, values: Array) -> None:
        self._totals = running_total((values / self._UNIT).astype(np.int64))

    def between(self, starts: Array, ends: Array) -> Array:
        return (self._totals[ends] - self._totals[starts]) * self._UNIT


def first_of_runs(*columns: Array) -> Array:
    """Mark the rows of a sorted table that differ from the row before."""
    first = np.zeros(len(columns[0]), bool)
    first[:1] = True
    for column in columns:
        first[1:] |= column[1:] != column[:-1]
    return first


def sigmoid(logits: Array) -> Array:
    return 1 / (1 + np.exp(-logits.clip(-30, 30)))
