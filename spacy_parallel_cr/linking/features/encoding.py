"""Register features by name, and put them on a scale that suits a network.

Saved harmonisers depend on what a feature's name gives. To change one, add it under a new name.
"""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from ...arrays import Array
from ..surfaces import Surfaces

# Each item is one value a candidate, or several rows of such.
Columns = Iterator[Array]
Feature = Callable[[Surfaces], Columns]
FEATURES: dict[str, Feature] = {}
# These keep a logarithm, and a share of nothing, finite.
_ODDS_MARGIN = 0.005
_SHARE_MARGIN = 0.1


def feature(function: Feature) -> Feature:
    FEATURES[function.__name__] = function
    return function


def to_matrix(features: Iterable[Iterable[Array]]) -> Array:
    """A row for each candidate."""
    blocks = [np.atleast_2d(block) for columns in features for block in columns]
    return np.concatenate(blocks, dtype=np.float32).T


def one_hot(values: Array, n_values: int) -> Array:
    return values == np.arange(n_values)[:, None]


def scaled_log(counts: Array) -> Array:
    return np.log(np.add(counts, 1, dtype=np.float32)) / 2


def log_odds(probabilities: Array) -> Array:
    return np.log((probabilities + _ODDS_MARGIN) / (1 + _ODDS_MARGIN - probabilities)) / 4


def share(parts: Array, wholes: Array) -> Array:
    return parts / (wholes + _SHARE_MARGIN)


def maximum(groups: Array, values: Array, n_groups: int) -> Array:
    best = np.zeros(n_groups, np.float32)
    np.maximum.at(best, groups, values.astype(np.float32))
    return best
