"""The counterparts of Figures 1 to 3 of Galea et al. 2018, as PNG images."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter

from .curves import EQUAL, WEIGHTED, Curve
from .drawing import COLOURS, as_png
from .names import Design
from .orthography import Profile
from .word_features import FEATURES

N_COLUMNS = 4
PANEL_SIZE = (2.7, 2.3)
_MARKERS = "osD^vPX<>*"
_MEAN_STYLES: dict[str, dict[str, Any]] = {
    WEIGHTED: {"color": "black", "linewidth": 2},
    EQUAL: {"color": "black", "linewidth": 1.2, "linestyle": "--"},
}
_FIT_STYLE: dict[str, Any] = {"color": "#999999", "linewidth": 4, "alpha": 0.45, "zorder": 1}
_TITLES = {
    Design.MERGED: "merged and shuffled",
    Design.SEQUENTIAL: "corpus by corpus",
    Design.LEAVE_OUT: "test corpus left out",
}


@as_png
def plot_specific(curves: Sequence[Curve]) -> Figure:
    """Figure 1, for one tagger and class: a panel for each training corpus."""
    corpora = list(curves[0].experiment.weights)
    figure, panels = _make_panels(len(corpora))
    for panel, corpus in zip(panels, corpora):
        own = [curve for curve in curves if curve.trained_on == corpus and not curve.mean]
        _draw_curves(panel, own, f"Trained on {corpus}")
    handles = [Line2D([], [], **_style_corpus(corpus, corpora)) for corpus in corpora]
    figure.legend(handles, corpora, loc="outside right center", title="Tested on")
    figure.suptitle(f"{curves[0].experiment.class_name}, {curves[0].experiment.tagger}")
    return figure


@as_png
def plot_merged(curves: Sequence[Curve]) -> Figure:
    """Figure 2, for one tagger: a row for each class with several corpora, then the others."""
    by_class: dict[str, list[Curve]] = {}
    for curve in curves:
        by_class.setdefault(curve.experiment.class_name, []).append(curve)
    several = {name: own for name, own in by_class.items() if len(own[0].experiment.weights) > 1}
    single = {name: own for name, own in by_class.items() if name not in several}
    figure, panels = _make_panels(N_COLUMNS * len(several) + len(single))
    free = iter(panels)
    for name, own in several.items():
        for (design, title), panel in zip(_TITLES.items(), free):
            drawn = [curve for curve in own if curve.experiment.design == design]
            if drawn:
                _draw_curves(panel, drawn, f"{name}: {title}")
            else:
                panel.set_axis_off()
        _draw_legend(next(free), list(own[0].experiment.weights))
    for (name, own), panel in zip(single.items(), free):
        _draw_curves(panel, own, f"{name}: {own[0].tested_on}")
    figure.suptitle(curves[0].experiment.tagger)
    return figure


@as_png
def plot_profiles(profiles: Sequence[Profile]) -> Figure:
    """Figure 3: the characteristic features of each class in each corpus."""
    classes = {name: list(own) for name, own in groupby(profiles, lambda p: p.class_name)}
    figure = Figure((2.6 + 0.24 * len(profiles) + 0.1 * len(classes), 6.6))
    widths = [len(own) for own in classes.values()]
    panels = figure.subplots(1, len(classes), sharey=True, squeeze=False, width_ratios=widths)[0]
    for panel, (name, own) in zip(panels, classes.items()):
        cells = np.transpose(
            [np.where(p.is_characteristic, 100 * p.differences, np.nan) for p in own]
        )
        # A root scale keeps rare but telling features, such as "+", apart from white.
        mesh = panel.pcolormesh(
            cells,
            cmap="viridis_r",
            norm=PowerNorm(0.5, 0, 100),
            edgecolors="#e4e4e4",
            linewidth=0.4,
        )
        panel.set_xticks(np.arange(len(own)) + 0.5, [p.corpus for p in own], rotation=90)
        panel.set_title(name, rotation=0 if len(name) <= 3 * len(own) else 90)
        panel.tick_params(length=0)
        panel.spines[:].set(visible=True, color="#999999")
    panels[0].set_yticks(np.arange(len(FEATURES)) + 0.5, FEATURES)
    panels[0].invert_yaxis()
    label = "Excess among the class's words, in percentage points"
    figure.colorbar(mesh, ax=panels, label=label, shrink=0.7, aspect=35, pad=0.02)
    return figure


def _make_panels(n_panels: int) -> tuple[Figure, list[Axes]]:
    n_rows, n_columns = -(-n_panels // N_COLUMNS), min(n_panels, N_COLUMNS)
    figure = Figure((PANEL_SIZE[0] * n_columns + 0.5, PANEL_SIZE[1] * n_rows + 0.4))
    figure.supxlabel("Training documents", fontsize=9)
    figure.supylabel("F-score", fontsize=9)
    return figure, [figure.add_subplot(n_rows, n_columns, n + 1) for n in range(n_panels)]


def _style_corpus(name: str, corpora: Sequence[str]) -> dict[str, Any]:
    number = corpora.index(name)
    colour, marker = COLOURS[number % len(COLOURS)], _MARKERS[number % len(_MARKERS)]
    return {"color": colour, "marker": marker, "markersize": 3, "linewidth": 1}


def _draw_curves(panel: Axes, curves: Sequence[Curve], title: str) -> None:
    corpora = list(curves[0].experiment.weights)
    for curve in curves:
        style = _MEAN_STYLES.get(curve.mean) or _style_corpus(curve.tested_on, corpora)
        if curve.trained_on and curve.trained_on == curve.tested_on:
            style = {**style, "linewidth": 2.4, "markersize": 4.5}
        sizes = [point.size for point in curve.points]
        panel.plot(sizes, [point.f1 for point in curve.points], clip_on=False, **style)
        if curve.is_overall and curve.fit:
            extended = np.geomspace(sizes[0], 2 * sizes[-1])
            panel.plot(extended, curve.fit.predict(extended), **_FIT_STYLE)
    panel.set(title=title, ylim=(0, 1), xscale="log")
    panel.grid(color="#eeeeee")
    panel.xaxis.set_minor_formatter(NullFormatter())
    if curves[0].experiment.design == Design.SEQUENTIAL:
        _mark_added_corpora(panel, curves[0])
    else:
        panel.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        panel.xaxis.set_major_formatter("{x:g}")


def _mark_added_corpora(panel: Axes, curve: Curve) -> None:
    """Space the steps evenly: corpora that are small beside the total would hide each other."""
    for line in panel.lines:
        line.set_xdata(range(len(curve.points)))
    labels = [f"+ {point.added}: {point.size}" for point in curve.points]
    panel.set(xscale="linear", xlim=(-0.3, len(labels) - 0.7))
    panel.set_xticks(range(len(labels)), labels, rotation=35, ha="right", rotation_mode="anchor")
    panel.tick_params("x", labelsize=7)


def _draw_legend(panel: Axes, corpora: list[str]) -> None:
    styles = [*(_style_corpus(name, corpora) for name in corpora), *_MEAN_STYLES.values()]
    labels = [*corpora, *(f"{mean} mean" for mean in _MEAN_STYLES), "fit, to twice the data"]
    handles = [Line2D([], [], **style) for style in [*styles, _FIT_STYLE]]
    panel.legend(handles, labels, loc="upper left", title="Tested on", alignment="left")
    panel.set_axis_off()
