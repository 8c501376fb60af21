"""How the candidates of one batch are written, and where they stand."""

from functools import cached_property
from itertools import pairwise

import numpy as np

from ..arrays import Array, find_sorted, first_of_runs
from ..ontology.matching import Level
from ..text.hashing import combine
from .reading import Reading
from .table import IN_MEMORY, Route, cells, place_keys


class Surfaces:
    """The candidates must be in the order in which `propose` gives them."""

    def __init__(self, reading: Reading, candidates: Array) -> None:
        self.reading = reading
        self.candidates = candidates
        names = "set", "start", "gap_start", "gap_end", "end"
        self.sets, self.starts, self.gap_starts, self.gap_ends, self.ends = (
            candidates[name].astype(np.int64) for name in names
        )
        self.is_split = self.gap_starts < self.ends
        self.new_place = first_of_runs(place_keys(candidates))
        keys = reading.tokens.keys
        self.sections = keys.sections[self.starts]
        first, second = (self.starts, self.gap_starts), (self.gap_ends, self.ends)
        trims = candidates["left_trim"].astype(np.int64) * 256 + candidates["right_trim"]
        self.n_words = keys.count_words(*first) + keys.count_words(*second)
        plain = keys.plain(*first) + keys.plain(*second)
        self.exact = combine(plain, keys.cased(*first), keys.cased(*second), trims)
        spelling = np.where(self.n_words > 0, keys.spelling(*first), plain)
        self.spelling = combine(spelling, keys.spelling(*second), trims)

    @cached_property
    def is_nested(self) -> Array:
        """Whether a longer run of words that is a name or was annotated covers it."""
        rows = self.candidates
        is_solid = (rows["route"] == Route.PHRASE) & (
            (rows["level"] <= Level.SPELLING) | (rows["support"] & IN_MEMORY != 0)
        )
        # Rows are sorted by start, and then longest first.
        ends = cells(self.sets, self.ends)
        reach = np.maximum.accumulate(np.append(-1, np.where(is_solid, ends, -1)))
        new_range = first_of_runs(self.sets, self.starts, self.ends)
        return reach[np.maximum.accumulate(np.arange(len(rows)) * new_range)] >= ends

    @cached_property
    def local_sets(self) -> Array:
        """Equal for candidates of one set in one section."""
        return cells(self.sets, self.sections)

    @cached_property
    def set_rows(self) -> list[slice]:
        bounds = self.sets.searchsorted(np.arange(len(self.reading.sets) + 1)).tolist()
        return [slice(start, end) for start, end in pairwise(bounds)]

    @cached_property
    def long_forms(self) -> tuple[Array, Array]:
        """For a defined short form, the range of its long form. For others, an empty one."""
        uses = self.reading.uses
        ranges = cells(uses.starts, uses.ends)
        order = np.argsort(ranges)
        use = np.append(order, -1)[find_sorted(ranges[order], cells(self.starts, self.ends))]
        return np.append(uses.long_starts, 0)[use], np.append(uses.long_ends, 0)[use]

    @cached_property
    def places(self) -> Array:
        """Each concept's place in the memory, or -1."""
        reading, places = self.reading, np.full(len(self.sets), -1)
        for i in np.flatnonzero(reading.remembered_sets >= 0).tolist():
            rows = self.set_rows[i]
            numbers = self.candidates["concept"][rows]
            places[rows] = reading.memory.find_places(reading.sets[i], reading.lexicons[i], numbers)
        return places

    def neighbour(self, values: Array, step: int) -> Array:
        """The value of the token `step` before the start, if negative, or else after the end."""
        positions = self.starts + step if step < 0 else self.ends - 1 + step
        bounds = np.array(self.reading.tokens.bounds)
        inside = (positions >= bounds[self.sections]) & (positions < bounds[self.sections + 1] - 1)
        return np.where(inside, values.take(positions, mode="clip"), 0).astype(values.dtype)
