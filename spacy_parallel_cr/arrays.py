"""Small numpy idioms for tables that are held as parallel arrays."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray


def expand_ranges(starts: Array, ends: Array) -> tuple[Array, Array]:
    """Every value of the ranges `starts[i]:ends[i]`, as (i, value) arrays."""
    counts = np.maximum(ends - starts, 0)
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts - starts)[owners]


def running_total(values: Array) -> Array:
    """Sums with a leading zero, so that `total[end] - total[start]` sums a range."""
    total = np.zeros(len(values) + 1, np.int64 if values.dtype == bool else values.dtype)
    np.cumsum(values, out=total[1:])
    return total


def first_of_runs(*columns: Array) -> Array:
    """Mark the rows of a sorted table that differ from the row before."""
    first = np.zeros(len(columns[0]), bool)
    first[:1] = True
    for column in columns:
        first[1:] |= column[1:] != column[:-1]
    return first
