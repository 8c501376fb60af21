"""Ways to put a feature on a scale that suits a network."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Array

# Each is one value a candidate, or several rows of such.
Features = Iterator[Array]


def to_matrix(features: Features) -> Array:
    return np.concatenate([np.atleast_2d(feature) for feature in features], dtype=np.float32).T


def one_hot(values: Array, n_values: int) -> Array:
    return values == np.arange(n_values)[:, None]


def scaled_log(counts: Array) -> Array:
    return np.log1p(counts.astype(np.float32)) / 2


def log_odds(probabilities: Array) -> Array:
    return np.log((probabilities + 0.005) / (1.005 - probabilities)) / 4
