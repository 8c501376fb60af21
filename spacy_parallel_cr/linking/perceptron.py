"""Small feed-forward networks that turn rows of features into probabilities."""

from itertools import pairwise
from typing import Any

import numpy as np
from thinc.api import Adam

from ..arrays import Array, sigmoid

BATCH_SIZE = 512
LEARN_RATE = 0.004
WARM_UP = 50
WEIGHT_DECAY = 0.3
INPUT_DROPOUT = 0.2
HIDDEN_DROPOUT = 0.3
_N_MASKS = 16 * BATCH_SIZE


class Perceptron:
    """Each layer is one matrix, whose last row is the bias."""

    def __init__(self, layers: list[Array]) -> None:
        self.layers = [np.array(layer, np.float32) for layer in layers]

    @classmethod
    def create(cls, widths: list[int], random: np.random.Generator) -> "Perceptron":
        return cls([random.normal(0, n**-0.5, (n + 1, m)) for n, m in pairwise(widths)])

    def predict(self, X: Array) -> tuple[Array, Array]:
        """The outputs, and the last hidden layer."""
        for layer in self.layers[:-1]:
            X = _rectify(_apply(layer, X))
        return sigmoid(_apply(self.layers[-1], X)), X

    def allocate_results(self, n_rows: int) -> tuple[Array, Array]:
        """Room for what `predict` gives."""
        n_inputs, n_outputs = self.layers[-1].shape
        return np.empty((n_rows, n_outputs), "f"), np.empty((n_rows, n_inputs - 1), "f")

    def fit(
        self, X: Array, Y: Array, weights: Array, n_updates: int, random: np.random.Generator
    ) -> None:
        """Minimise the cross-entropy on batches that are drawn in proportion to `weights`."""
        optimizer: Any = Adam(LEARN_RATE, L2=WEIGHT_DECAY, grad_clip=0.0, use_averages=False)
        counts = random.multinomial(n_updates * BATCH_SIZE, weights / weights.sum())
        batches = random.permutation(np.repeat(np.arange(len(X)), counts)).reshape(n_updates, -1)
        # Drawing fresh dropout masks would take longer than the update itself.
        rates = [INPUT_DROPOUT] + [HIDDEN_DROPOUT] * len(self.layers)
        masks = [
            ((random.random((_N_MASKS, len(layer) - 1)) >= rate) / (1 - rate)).astype(np.float32)
            for layer, rate in zip(self.layers, rates)
        ]
        for step, rows in enumerate(batches):
            optimizer.learn_rate = LEARN_RATE * min((step + 1) / WARM_UP, 1 - step / n_updates)
            first = random.integers(_N_MASKS - BATCH_SIZE)
            chosen = [mask[first : first + BATCH_SIZE] for mask in masks]
            self._update(X[rows].astype(np.float32), Y[rows], chosen, optimizer)

    def _update(self, X: Array, Y: Array, masks: list[Array], optimizer: Any) -> None:
        inputs = [X * masks[0]]
        for layer, mask in zip(self.layers, masks[1:]):
            inputs.append(_rectify(_apply(layer, inputs[-1])) * mask)
        d_output = (sigmoid(_apply(self.layers[-1], inputs[-1])) - Y) / len(Y)
        for i in reversed(range(len(self.layers))):
            gradient = np.vstack([inputs[i].T @ d_output, d_output.sum(0)])
            if i:
                d_output = (d_output @ self.layers[i][:-1].T) * (inputs[i] > 0) * masks[i]
            self.layers[i], _ = optimizer((i, "W"), self.layers[i], gradient)


def _apply(layer: Array, X: Array) -> Array:
    output = X @ layer[:-1]
    output += layer[-1]
    return output


def _rectify(X: Array) -> Array:
    return np.maximum(X, 0, out=X)
