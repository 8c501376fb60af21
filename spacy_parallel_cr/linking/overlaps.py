"""Which candidates compete for the same tokens."""

from itertools import product
from typing import NamedTuple

import numpy as np

from ..arrays import Array, expand_ranges
from .table import Ranges, cells


class Overlaps(NamedTuple):
    """Each two candidates of one set that share a token, in both orders."""

    own: Array
    other: Array
    is_inside: Array  # every token of `own` is one of `other`
    is_around: Array


def find_overlaps(candidates: Array) -> Overlaps:
    sets = candidates["set"]
    starts, ends = cells(sets, candidates["start"]), cells(sets, candidates["end"])
    first, second = expand_ranges(np.arange(len(sets)) + 1, starts.searchsorted(ends))
    fragments = [
        Ranges(candidates["start"], candidates["gap_start"]),
        Ranges(candidates["gap_end"], candidates["end"]),
    ]
    shared = np.zeros(len(first), np.int64)
    for one, another in product(fragments, fragments):
        last_start = np.maximum(one.starts[first], another.starts[second])
        shared += np.maximum(np.minimum(one.ends[first], another.ends[second]) - last_start, 0)
    # The two parts of one word do not overlap.
    apart = np.zeros(len(first), bool)
    for left, right in (first, second), (second, first):
        meet = candidates["end"][left] - 1 == candidates["start"][right]
        apart |= meet & (candidates["right_trim"][left] > 0) & (candidates["left_trim"][right] > 0)
    rows = np.flatnonzero((shared > 0) & ~apart)
    own, other = np.append(first[rows], second[rows]), np.append(second[rows], first[rows])
    shared = np.tile(shared[rows], 2)
    sizes = np.sum([fragment.ends - fragment.starts for fragment in fragments], 0)
    return Overlaps(own, other, is_inside=shared == sizes[own], is_around=shared == sizes[other])
