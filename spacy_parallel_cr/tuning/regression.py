"""A logistic regression in which each weight stays near its start until examples move it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ..arrays import Array, sigmoid
from .traits import SPREADS, Trait

_MIN_WEIGHT = 0.01
_NEWTON_STEPS, _GRADIENT_STEPS, _TOLERANCE = 30, 40, 1e-3


class Example(NamedTuple):
    # The log-odds with no weights.
    prior: float
    traits: list[Trait]
    target: float
    weight: float = 1.0


def regress(examples: Sequence[Example], start: Mapping[str, float]) -> dict[str, float]:
    """The likeliest weights, by Newton's method. Each is measured in its kind's spread."""
    columns: dict[tuple[str, str], int] = {}
    cells = [
        (row, columns.setdefault(trait[:2], len(columns)), trait.strength)
        for row, example in enumerate(examples)
        for trait in example.traits
    ]
    if not cells:
        return {}
    names = [Trait(*key).name for key in columns]
    spreads = np.array([SPREADS[kind] for kind, _ in columns])
    rows, own_columns, strengths = map(np.array, zip(*cells))
    values = strengths * spreads[own_columns]
    priors, targets, weights = np.array([(e.prior, e.target, e.weight) for e in examples]).T

    def forward(shifts: Array) -> Array:
        return np.bincount(rows, values * shifts[own_columns], len(examples))

    def backward(errors: Array) -> Array:
        return np.bincount(own_columns, values * errors[rows], len(columns))

    def multiply(curvature: Array, direction: Array) -> Array:
        return backward(curvature * forward(direction)) + direction

    def measure_loss(shifts: Array) -> float:
        odds = priors + forward(shifts)
        return weights @ (np.logaddexp(0, odds) - targets * odds) + shifts @ shifts / 2

    earlier = np.array([start.get(name, 0.0) for name in names])
    priors += forward(earlier / spreads)
    shifts = np.zeros(len(columns))
    for _ in range(_NEWTON_STEPS):
        likely = sigmoid(priors + forward(shifts))
        gradient = backward(weights * (likely - targets)) + shifts
        if np.abs(gradient).max() < _TOLERANCE:
            break
        curvature = weights * likely * (1 - likely)
        diagonal = np.bincount(own_columns, values**2 * curvature[rows], len(columns)) + 1
        step = _solve(partial(multiply, curvature), gradient, diagonal)
        loss = measure_loss(shifts)
        while measure_loss(shifts - step) > loss:
            step /= 2
        shifts -= step
    found = (earlier + shifts * spreads).round(3).tolist()
    return {
        name: own for name, own in zip(names, found) if abs(own) >= _MIN_WEIGHT or name in start
    }


def _solve(multiply: Callable[[Array], Array], wanted: Array, diagonal: Array) -> Array:
    """Conjugate gradients for a matrix that is known by its product and its diagonal."""
    solution, residual = np.zeros(len(wanted)), wanted.copy()
    direction = residual / diagonal
    size = first_size = residual @ direction
    for _ in range(_GRADIENT_STEPS):
        product = multiply(direction)
        length = size / (direction @ product)
        solution += length * direction
        residual -= length * product
        previous, size = size, residual @ (residual / diagonal)
        if size < _TOLERANCE * first_size:
            break
        direction = residual / diagonal + size / previous * direction
    return solution
