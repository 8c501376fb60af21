"""Candidates with their features and targets, in files that are mapped and never held whole."""

from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from ..arrays import Array
from ..linking.table import CANDIDATE

_TYPES: dict[str, Any] = {
    "candidates": CANDIDATE,
    "features": "f2",
    "targets": "f4",
    "weights": "f4",
}


class Examples(NamedTuple):
    candidates: Array
    features: Array
    # Whether it is exactly right, and its similarity to the closest gold mention.
    targets: Array
    weights: Array

    def append_to(self, folder: Path) -> None:
        for name, column in self._asdict().items():
            with (folder / name).open("ab") as file:
                column.astype(_TYPES[name], order="C").tofile(file)

    @classmethod
    def open(cls, folder: Path) -> Self:
        columns = {name: np.asarray(np.memmap(folder / name, _TYPES[name], "r")) for name in _TYPES}
        for name in ("features", "targets"):
            columns[name] = columns[name].reshape(len(columns["weights"]), -1)
        return cls(**columns)

    def take(self, rows: Array | slice) -> "Examples":
        return Examples(*(column[rows] for column in self))
