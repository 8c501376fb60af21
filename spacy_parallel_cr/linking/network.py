"""A small feed-forward network that turns rows of features into scores."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array, sigmoid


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

    def allocate(self, n_rows: int) -> Prediction:
        """Room for what `predict` gives."""
        n_hidden = len(self.layers[-1]) - 1
        return Prediction(
            np.empty(n_rows, "f"), np.empty(n_rows, "f"), np.empty((n_rows, n_hidden), "f")
        )

    def predict(self, features: Array) -> Prediction:
        hidden = features
        for layer in self.layers[:-1]:
            hidden = _apply(layer, hidden)
            np.maximum(hidden, 0, out=hidden)
        probabilities, credits = sigmoid(_apply(self.layers[-1], hidden)).T
        return Prediction(probabilities, credits, hidden)


def _apply(layer: Array, inputs: Array) -> Array:
    outputs = inputs @ layer[:-1]
    outputs += layer[-1]
    return outputs
