"""Products of matrices in which no row's result depends on the other rows.

BLAS adds up a row's terms in an order that depends on the row's place, so a text's scores would
depend on its batch. Rounded numbers have exact sums in 32 bits. Others are multiplied in 64, which
takes twice as long.
"""

from typing import Any

import numpy as np

# Sums of their products are exact up to 2 ** 24 times both, which is 256.
WEIGHT_STEP, INPUT_STEP = 2.0**-9, 2.0**-7


def round_weights(weights: Any) -> Any:
    """What training ends with, so that its products are quick."""
    return np.rint(weights / WEIGHT_STEP) * WEIGHT_STEP


class Matrix:
    """Weights with a row for each input. They may be on a GPU."""

    def __init__(self, weights: Any) -> None:
        self._is_rounded = bool((round_weights(weights) == weights).all())
        self._weights = weights * INPUT_STEP if self._is_rounded else weights.astype(np.float64)

    def apply(self, inputs: Any) -> Any:
        """A row of outputs for each row of inputs."""
        return (self._prepare(inputs) @ self._weights).astype(np.float32, copy=False)

    def apply_to_columns(self, inputs: Any) -> Any:
        """A column of outputs for each column of inputs."""
        return (self._weights.T @ self._prepare(inputs)).astype(np.float32, copy=False)

    def _prepare(self, inputs: Any) -> Any:
        if not self._is_rounded:
            return inputs.astype(np.float64)
        steps = inputs * (1 / INPUT_STEP)
        return np.rint(steps, out=steps)
