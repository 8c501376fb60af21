"""The inverse power law (1 - a) - b * x^c of a learning curve (Galea et al. 2018, equation 2)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from ..arrays import Array

START_B = 0.2
START_C = -0.1
MIN_C = -5.0
# One more than the law has parameters, so that the errors can be estimated.
MIN_POINTS = 4
MAX_PLATEAU_ERROR = 0.1
_NEAR_ZERO = 1e-3


class Fit(NamedTuple):
    a: float
    b: float
    c: float
    rmse: float
    # The standard error of `a`, and so of the plateau.
    plateau_error: float
    # The F-score that twice the documents of the last point would add.
    doubling_gain: float

    @property
    def plateau(self) -> float | None:
        """The limit of the F-score, or None if the points do not determine it."""
        is_at_bound = self.a < _NEAR_ZERO
        return None if is_at_bound or self.plateau_error > MAX_PLATEAU_ERROR else 1 - self.a

    def predict(self, sizes: Array) -> Array:
        return _apply_law(sizes, self.a, self.b, self.c)


def fit_power_law(sizes: Sequence[float], scores: Sequence[float]) -> Fit | None:
    """The least-squares fit, or None if too few points are above 0 or the curve does not rise."""
    x, y = np.array(sizes, float), np.array(scores, float)
    # The law falls without limit towards small sizes, where an F-score stays at 0.
    x, y = x[y > 0], y[y > 0]
    if len(set(x)) < MIN_POINTS or np.polyfit(np.log(x), y, 1)[0] < _NEAR_ZERO:
        return None
    result = least_squares(
        lambda parameters: _apply_law(x, *parameters) - y,
        [max(1 - y.max(), _NEAR_ZERO), START_B, START_C],
        bounds=([0, 0, MIN_C], [1, np.inf, 0]),
        x_scale="jac",
        max_nfev=2000,
    )
    a, b, c = result.x.tolist()
    squared_error = float(result.fun @ result.fun)
    variance = squared_error / (len(x) - len(result.x))
    return Fit(
        a,
        b,
        c,
        rmse=(squared_error / len(x)) ** 0.5,
        plateau_error=float(np.linalg.norm(np.linalg.pinv(result.jac)[0]) * variance**0.5),
        doubling_gain=float(b * x.max() ** c * (1 - 2**c)),
    )


def _apply_law(sizes: Array, a: float, b: float, c: float) -> Array:
    return (1 - a) - b * sizes**c
