"""What the harmoniser remembers of its training documents, all of it as hashes and counts."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import Array, HashIndex, expand_ranges, find_sorted, number_distinct
from ..ontology.lexicon import Lexicon
from .table import NOBODY

_FILTER_SIZE = 1 << 21


class Affixes(NamedTuple):
    """The lower-case starts and ends of words at which mentions were seen to be cut."""

    starts: frozenset[str]
    ends: frozenset[str]


class Recalled(NamedTuple):
    """A row for each key that was looked up and each concept that it was annotated with."""

    positions: Array
    slots: Array
    owners: Array


@dataclass
class Counts:
    """For each signature, how often its candidates occurred, and how often they were right."""

    keys: Array
    values: Array  # one more row, of zeros, for the unknown

    def get(self, signatures: Array) -> Array:
        return self._wide_values.take(self.find(signatures), 0)

    def find(self, signatures: Array) -> Array:
        """Each one's row, or -1."""
        return self._index.find(self.shorten(signatures))

    @cached_property
    def _index(self) -> HashIndex:
        return HashIndex(self.keys)

    @cached_property
    def _wide_values(self) -> Array:
        return self.values.astype(np.float32)

    @staticmethod
    def shorten(signatures: Array) -> Array:
        return (signatures >> np.uint64(32)).astype(np.uint32)


class Binding(NamedTuple):
    """One set's remembered concepts in a lexicon. -1 stands for one that the other side lacks."""

    numbers: Array  # by slot in the memory
    sorted_numbers: Array
    slots: Array  # by position in `sorted_numbers`


@dataclass
class Memory:
    # Each set's annotated concepts. A concept's slot is its position in all lists together.
    concepts: dict[str, list[str]]
    # The sorted keys of annotated wordings, each with a concept's slot.
    keys: Array
    slots: Array
    counts: Counts
    affixes: Affixes
    # The span tagger's heads.
    heads: list[str]
    # The sets that also learned from a twin's corpora, and those that mark a list as one span.
    twinned_sets: Sequence[str] = ()
    joining_sets: Sequence[str] = ()
    # The sets of the corpora that are scored with no credit for near misses.
    strict_sets: Sequence[str] = ()
    # In training: the one document that each wording and concept comes from, and one to forget.
    wording_owners: Array | None = None
    concept_owners: Array | None = None
    hidden: int | None = None
    _bindings: WeakKeyDictionary[Lexicon, dict[str, Binding]] = field(
        default_factory=WeakKeyDictionary
    )

    def look_up(self, keys: Array) -> Recalled:
        passed = np.flatnonzero(self._filter.take(keys.view(np.int64) & (_FILTER_SIZE - 1)))
        samples, numbers = number_distinct(keys[passed])
        distinct = keys[passed[samples]]
        firsts, ends = (self.keys.searchsorted(distinct, side) for side in ("left", "right"))
        rows, entries = expand_ranges(firsts[numbers], ends[numbers])
        if self.wording_owners is None:
            return Recalled(passed[rows], self.slots[entries], np.full(len(rows), NOBODY))
        known = self.wording_owners[entries] != self.hidden
        rows, entries = rows[known], entries[known]
        return Recalled(passed[rows], self.slots[entries], self.wording_owners[entries])

    def bind(self, set_name: str, lexicon: Lexicon) -> Binding:
        bindings = self._bindings.setdefault(lexicon, {})
        if set_name not in bindings:
            parts = (
                [*map(lexicon.find_current, ids)] if name == set_name else [-1] * len(ids)
                for name, ids in self.concepts.items()
            )
            numbers = np.fromiter(chain.from_iterable(parts), np.int64)
            slots = np.flatnonzero(numbers >= 0)
            slots = slots[np.argsort(numbers[slots], kind="stable")]
            bindings[set_name] = Binding(numbers, numbers[slots], np.append(slots, -1))
        return bindings[set_name]

    def find_slots(self, set_name: str, lexicon: Lexicon, numbers: Array) -> Array:
        """The slot of each of a lexicon's concepts, or -1 if it was not annotated."""
        binding = self.bind(set_name, lexicon)
        slots = binding.slots[find_sorted(binding.sorted_numbers, numbers)]
        if self.concept_owners is None:
            return slots
        return np.where(self.concept_owners[slots] == self.hidden, -1, slots)

    @cached_property
    def _filter(self) -> Array:
        present = np.zeros(_FILTER_SIZE, bool)
        present[self.keys.astype(np.int64) & (_FILTER_SIZE - 1)] = True
        return present

    def describe(self) -> tuple[dict[str, Any], dict[str, Array]]:
        meta = {
            "concepts": self.concepts,
            "heads": self.heads,
            "twinned_sets": self.twinned_sets,
            "joining_sets": self.joining_sets,
            "strict_sets": self.strict_sets,
            "affixes": [*map(sorted, self.affixes)],
        }
        arrays = {"wordings": self.keys, "places": self.slots}
        return meta, arrays | {"signatures": self.counts.keys, "counts": self.counts.values}

    @classmethod
    def restore(cls, meta: dict[str, Any], arrays: dict[str, Array]) -> "Memory":
        counts = Counts(arrays["signatures"], arrays["counts"])
        affixes = Affixes(*map(frozenset, meta["affixes"]))
        kinds = "twinned_sets", "joining_sets", "strict_sets"
        sets = meta["heads"], *(meta.get(kind, ()) for kind in kinds)
        return cls(meta["concepts"], arrays["wordings"], arrays["places"], counts, affixes, *sets)
