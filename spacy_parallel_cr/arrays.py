"""Small numpy idioms for tables that are held as parallel arrays."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray
_PACKED_BITS = 63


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


def join_numbers(table: Array, keys: Array) -> tuple[Array, Array]:
    """The same for small numbers, in a table that may have any order."""
    bounds = running_total(np.bincount(table, minlength=keys.max(initial=0) + 1))
    positions, rows = expand_ranges(bounds[keys], bounds[keys + 1])
    return positions, order_rows(table)[rows]


def find_sorted(table: Array, keys: Array) -> Array:
    """Each key's position in the sorted `table`, or -1."""
    if not len(table):
        return np.full(len(keys), -1)
    positions = table.searchsorted(keys)
    return np.where(table.take(positions, mode="clip") == keys, positions, -1)


def contains(table: Array, keys: Array) -> Array:
    """As `np.isin`, which is slow on hashes. Their lowest bits turn most of them away."""
    is_taken = np.zeros(1 << 16, bool)
    is_taken[table.astype(np.uint16)] = True
    found = is_taken.take(keys.astype(np.uint16))
    found[found] = find_sorted(np.sort(table), keys[found]) >= 0
    return found


class HashIndex:
    """Finds hashes of 32 bits in a sorted table of distinct ones, by their highest bits."""

    def __init__(self, table: Array) -> None:
        n_bits = len(table).bit_length()
        self._shift, self._size = np.uint32(32 - n_bits), len(table)
        sizes = np.bincount(table >> self._shift, minlength=1 << n_bits)
        self._firsts = (np.cumsum(sizes) - sizes).astype(np.int32)
        self._table = np.append(table, np.uint32(2**32 - 1))

    def find(self, keys: Array) -> Array:
        """Each key's position, or -1."""
        positions = self._firsts.take(keys >> self._shift).astype(np.int64)
        found = self._table.take(positions)
        behind = np.flatnonzero(found < keys)
        while len(behind):
            positions[behind] = moved = positions[behind] + 1
            found[behind] = next_keys = self._table.take(moved)
            behind = behind[next_keys < keys[behind]]
        return np.where((found == keys) & (positions < self._size), positions, -1)


def number_distinct(hashes: Array) -> tuple[Array, Array]:
    """A position of each distinct value, in the values' order, and each row's number among them."""
    order = hashes.argsort()
    is_first = first_of_runs(hashes[order])
    numbers = np.empty(len(hashes), np.int64)
    numbers[order] = np.cumsum(is_first) - 1
    return order[is_first], numbers


def renumber(numbers: Array) -> tuple[Array, Array]:
    """The same for small numbers, which need no sorting."""
    positions = np.full(numbers.max(initial=0) + 1, -1)
    positions[numbers] = np.arange(len(numbers))
    return positions[positions >= 0], (np.cumsum(positions >= 0) - 1)[numbers]


def order_rows(*columns: Array) -> Array:
    """The stable order of a table's rows, by the first column first.

    It packs the columns into one, and so is several times as quick as `np.lexsort`.
    """
    n_rows = len(columns[0])
    row_bits = n_rows.bit_length()
    packed = pack_columns(*columns)
    return np.sort((packed << row_bits) + np.arange(n_rows)) & ((1 << row_bits) - 1)


def pack_columns(*columns: Array) -> Array:
    """Numbers that sort as a table's rows do, and leave room for a row's position below them."""
    n_rows = len(columns[0])
    row_bits = n_rows.bit_length()
    packed, n_bits = np.zeros(n_rows, np.int64), 0
    for column in columns if n_rows else ():
        values, width = _narrow(column, _PACKED_BITS - row_bits)
        if n_bits + width > _PACKED_BITS:
            packed, n_bits = number_distinct(packed)[1], row_bits
        packed <<= width
        packed += values
        n_bits += width
    return packed if n_bits + row_bits <= _PACKED_BITS else number_distinct(packed)[1]


def _narrow(column: Array, max_bits: int) -> tuple[Array, int]:
    """Numbers from zero that have the order of the values, and how many bits they take."""
    if np.can_cast(column.dtype, np.int64):
        values = column.astype(np.int64)
        lowest = int(values.min())
        if (width := (int(values.max()) - lowest).bit_length()) <= max_bits:
            return values - lowest, width
    samples, ranks = number_distinct(column)
    return ranks, len(samples).bit_length()


def rank_in_runs(*columns: Array) -> Array:
    """Number the equal rows of a sorted table from zero."""
    positions = np.arange(len(columns[0]))
    return positions - np.maximum.accumulate(positions * first_of_runs(*columns))


def find_run_ends(numbers: Array) -> Array:
    """For each of some sorted small numbers, the position after the last that equals it."""
    return np.bincount(numbers).cumsum()[numbers]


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
