"""The look that all plots share, and their way into a PNG image."""

import io
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec

import matplotlib.style
from matplotlib.figure import Figure
from PIL import Image

_STYLE = {
    "font.size": 8,
    "axes.axisbelow": True,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.use": True,
    "legend.frameon": False,
    "savefig.dpi": 110,
    # A corpus may have dollar signs in its name.
    "text.parse_math": False,
}
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#8c6d31", "#6a3d9a")
_Arguments = ParamSpec("_Arguments")


def as_png(draw: Callable[_Arguments, Figure]) -> Callable[_Arguments, bytes]:
    @wraps(draw)
    def render(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> bytes:
        image, compact = io.BytesIO(), io.BytesIO()
        with matplotlib.style.context(["default", _STYLE]):
            draw(*args, **kwargs).savefig(image, format="png")
        # A palette makes the file a third of the size.
        Image.open(image).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(
            compact, "png"
        )
        return compact.getvalue()

    return render
