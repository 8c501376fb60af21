"""Weights are shipped as 16-bit floats, which halves their size, and computed with as 32-bit."""

from typing import Any

from thinc.api import Model

from ..matrices import round_weights


def cast_weights(model: Model, dtype: Any) -> None:
    for node in model.walk():
        for name in filter(node.has_param, node.param_names):
            weights: Any = node.get_param(name)
            node.set_param(name, weights.astype(dtype, copy=False))
        for shim in node.shims:
            if hasattr(shim, "cast_weights"):
                shim.cast_weights(dtype)


def round_model(model: Model) -> None:
    """So that its products are quick. The table of words is in none, and keeps its precision."""
    for node in model.walk():
        for name in filter(node.has_param, set(node.param_names) - {"E"}):
            node.set_param(name, round_weights(node.get_param(name)))
