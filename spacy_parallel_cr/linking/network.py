"""A small feed-forward network that turns rows of features into scores."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array, sigmoid
from ..matrices import Matrix

# The candidates that are read at once, which bounds memory and stays in the CPU's cache.
_BLOCK_ROWS = 512


class Prediction(NamedTuple):
    # That fragments and concept are exactly right.
    probabilities: Array
    # The similarity that the metric is expected to award.
    credits: Array
    # The last hidden layer.
    hidden: Array

    def take(self, rows: Array) -> "Prediction":
        return Prediction(*(column[rows] for column in self))


class Network:
    """Each layer is one matrix, whose last row is the bias."""

    def __init__(self, layers: list[Array]) -> None:
        self.layers = [np.array(layer, np.float32) for layer in layers]
        self._matrices = [Matrix(layer[:-1]) for layer in self.layers]

    def predict(self, features: Array) -> Prediction:
        starts = range(0, max(len(features), 1), _BLOCK_ROWS)
        blocks = [self._predict(features[start : start + _BLOCK_ROWS].T) for start in starts]
        logits, hidden = (np.hstack(columns) for columns in zip(*blocks))
        probabilities, credits = sigmoid(logits)
        return Prediction(probabilities, credits, hidden.T)

    def _predict(self, outputs: Array) -> tuple[Array, Array]:
        """The logits and the last hidden layer. Here a candidate is a column."""
        for number, (matrix, layer) in enumerate(zip(self._matrices, self.layers)):
            hidden = outputs.clip(0, None, out=outputs) if number else outputs
            outputs = matrix.apply_to_columns(hidden)
            outputs += layer[-1][:, None]
        return outputs, hidden
