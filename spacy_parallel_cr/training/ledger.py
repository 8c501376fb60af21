"""The memory's counts by document, so that any one document can be left out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from ..arrays import Array, HashIndex, find_sorted
from ..io import arrayfile
from ..io.atomic import write_file
from ..linking.features.counts import NEVER
from ..linking.memory import Counts, Memory
from ..linking.table import NOBODY

MIN_DOCUMENTS = 2
# Counts are saved as 16-bit floats.
MAX_COUNT = 60_000
SEEN, RIGHT, DOCUMENTS = range(3)


class Tally(NamedTuple):
    """What one document adds to the counts."""

    keys: Array
    values: Array  # SEEN, RIGHT and DOCUMENTS
    owners: Array
    is_specific: Array


@dataclass
class _CountsWithout(Counts):
    """All totals, less what is owed to one document. It is worked out for the keys asked for."""

    is_specific: Array
    # Sorted rows of the totals, and what to take from them, with a last row of zeros.
    owed_rows: Array
    owed: Array
    # The views of one ledger share it.
    index: HashIndex

    def find(self, signatures: Array) -> Array:
        return self.index.find(self.shorten(signatures))

    def get(self, signatures: Array) -> Array:
        rows = self.find(signatures)
        totals = self.values[rows] - self.owed[find_sorted(self.owed_rows, rows)]
        is_kept = _is_worth_keeping(totals, self.is_specific[rows]) & (rows >= 0)
        return (_round(totals) * is_kept[:, None]).astype(np.float32)


class Ledger:
    def __init__(self, memory: Memory, arrays: Mapping[str, Array]) -> None:
        self._memory = memory
        # A row for each tally's row and each document that it is owed to, sorted by that.
        self._debtors, self._groups = arrays["debtors"], arrays["groups"]
        self._values = arrays["values"]
        # For each distinct key.
        self._keys, self._totals = arrays["keys"], arrays["totals"]
        self._is_specific = arrays["is_specific"]
        self._index = HashIndex(self._keys)

    @staticmethod
    def write(tallies: Iterable[Tally], path: Path) -> None:
        """The tallies are those of all training documents, in their order."""
        parts = list(tallies)
        documents = np.repeat(np.arange(len(parts), dtype="i4"), [len(p.keys) for p in parts])
        rows = Tally(*map(np.concatenate, zip(*parts)))
        keys, groups = np.unique(rows.keys, return_inverse=True)
        totals = np.column_stack([np.bincount(groups, column) for column in rows.values.T])
        borrowed = np.flatnonzero((rows.owners != NOBODY) & (rows.owners != documents))
        debtors = np.append(documents, rows.owners[borrowed].astype("i4"))
        order = np.argsort(debtors, kind="stable")
        owed = np.append(np.arange(len(documents)), borrowed)[order]
        arrays = {
            "debtors": debtors[order],
            "groups": groups[owed].astype("i4"),
            "values": rows.values[owed],
            "keys": keys,
            "totals": totals.astype(np.float32),
            "is_specific": np.bincount(groups, rows.is_specific) > 0,
        }
        write_file([arrayfile.pack({}, arrays)], path)

    @classmethod
    def from_disk(cls, memory: Memory, path: Path) -> Self:
        return cls(memory, arrayfile.unpack(arrayfile.map_file(path), path)[1])

    def without(self, document: int) -> Memory:
        own = slice(*self._debtors.searchsorted(np.array([document, document + 1], "i4")))
        rows, groups = np.unique(self._groups[own], return_inverse=True)
        owed = np.zeros((len(rows) + 1, 3), np.float32)
        np.add.at(owed, groups, self._values[own])
        counts = _CountsWithout(
            self._keys, self._totals, self._is_specific, rows, owed, self._index
        )
        return replace(self._memory, counts=counts, hidden=document)

    def whole(self) -> Memory:
        kept = _is_worth_keeping(self._totals, self._is_specific)
        values = np.vstack([_round(self._totals[kept]), np.zeros(2, np.float16)])
        counts = Counts(self._keys[kept], values)
        return replace(self._memory, counts=counts, wording_owners=None, concept_owners=None)


def _is_worth_keeping(totals: Array, is_specific: Array) -> Array:
    was_right = totals[:, RIGHT] > NEVER
    return (totals[:, DOCUMENTS] + was_right > MIN_DOCUMENTS) | (is_specific & was_right)


def _round(totals: Array) -> Array:
    return totals[:, [SEEN, RIGHT]].clip(0, MAX_COUNT).astype(np.float16)
