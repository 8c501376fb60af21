"""The counterparts of Figures 2 and 5 of Furrer et al. 2020, as PNG images."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MultipleLocator, NullFormatter, PercentFormatter

from ..io.formats.terminal import escape_controls
from ..linking.strategies import LEARNED
from .drawing import COLOURS, as_png
from .frequencies import Frequency, accumulate_shares, group_rankings
from .harmonisation import Scores
from .published import read_published

SETS_IN_A_ROW = 7
MAX_LABEL_LENGTH = 24
MAX_SER = 1.5
# From trust in the span tagger to trust in the ID tagger, as in the paper, and then the others.
_BARS = {
    "spans-only": "#0072b2",
    "spans-first": "#56b4e9",
    "ids-first": "#e69f00",
    "ids-only": "#d55e00",
    "mutual": "#cccccc",
    "override": "#999999",
    LEARNED: "#009e73",
}
_BAR_WIDTH = 0.84 / len(_BARS)
_HATCH = "/////"
_PAPER_STYLE: dict[str, Any] = {"color": "black", "linewidth": 1.2, "linestyle": (0, (3, 1.5))}
_AXIS_LABEL: dict[str, Any] = {
    "xycoords": ("axes fraction", "data"),
    "textcoords": "offset points",
    "rotation": 90,
    "verticalalignment": "center",
}
_DASHES = ("-", "--", ":", "-.")


@as_png
def plot_frequencies(ranking: Sequence[Frequency]) -> Figure:
    """Figure 2, and beside it the share of the mentions that the commonest concepts have."""
    figure = Figure((9, 3.9))
    counts, shares = figure.subplots(1, 2, sharex=True)
    groups = group_rankings(ranking)
    styles: list[dict[str, Any]] = [{"color": "black", "linewidth": 2.2, "zorder": 3}]
    for number in range(len(groups) - 1):
        turn, colour = divmod(number, len(COLOURS))
        dashes = _DASHES[turn % len(_DASHES)]
        styles.append({"color": COLOURS[colour], "linestyle": dashes, "linewidth": 1.2})
    for (_, own), style in zip(groups, styles):
        ranks = np.arange(1, len(own) + 1)
        # The dot shows a set that has one concept, and so no line.
        dot: dict[str, Any] = {"marker": "o", "markersize": 3, "markevery": [0], "clip_on": False}
        counts.plot(ranks, [concept.mentions for concept in own], **style, **dot)
        shares.plot(ranks, accumulate_shares(own), **style, **dot)
    counts.set(xscale="log", yscale="log", xlim=(0.9, max(10, 1.2 * len(ranking))))
    counts.set(ylim=(0.8, max(10, 1.5 * ranking[0].mentions)))
    counts.set(title="Mentions of a concept", ylabel="Mentions")
    shares.set(title="Mentions of all concepts down to a rank", ylabel="Share of the mentions")
    shares.set_ylim(0, 1)
    shares.yaxis.set_major_formatter(PercentFormatter(1))
    for axis in (counts.xaxis, counts.yaxis):
        axis.set_major_formatter("{x:,.0f}")
        axis.set_minor_formatter(NullFormatter())
    for panel in (counts, shares):
        panel.set_xlabel("Rank of the concept")
        panel.grid(color="#eeeeee")
    handles = [Line2D([], [], **style) for style in styles]
    labels = [_fit_label(name) for name, _ in groups]
    figure.legend(handles, labels, loc="outside right center", ncols=1 + len(groups) // 24)
    return figure


@as_png
def plot_strategies(
    scores: Scores, calibration: Mapping[str, str], stand_ins: Collection[str]
) -> Figure:
    """Figure 5: a group of bars for each set, with F1 above the axis and SER below it."""
    sets, published = list(scores[LEARNED]["sets"]), read_published()["scores"]
    n_rows, n_columns = -(-len(sets) // SETS_IN_A_ROW), min(len(sets), SETS_IN_A_ROW)
    figure = Figure((2.9 + 1.05 * n_columns, 0.3 + 2.7 * n_rows))
    panels = figure.subplots(n_rows, squeeze=False, gridspec_kw={"hspace": 0.1})[:, 0]
    worst = max(scores[strategy]["sets"][name]["ser"] for strategy in _BARS for name in sets)
    # Many spurious mentions make a SER so large that it would flatten all other bars.
    depth = min(max(1.05 * worst, 0.4), MAX_SER)
    for row, panel in enumerate(panels):
        names = sets[row * SETS_IN_A_ROW : (row + 1) * SETS_IN_A_ROW]
        for position, name in enumerate(names):
            for number, (strategy, colour) in enumerate(_BARS.items()):
                own = scores[strategy]["sets"][name]
                centre = position + (number - (len(_BARS) - 1) / 2) * _BAR_WIDTH
                hatch = _HATCH if calibration.get(name) == strategy else None
                heights = [own["f1"], -own["ser"]]
                panel.bar(centre, heights, _BAR_WIDTH, color=colour, hatch=hatch)
            if paper := published.get(name):
                levels = [paper["f1"], -paper["ser"]]
                panel.hlines(levels, position - 0.46, position + 0.46, **_PAPER_STYLE)
        labels = [_fit_label(name) + " †" * (name in stand_ins) for name in names]
        is_crowded = max(map(len, labels)) > 16
        panel.set_xticks(range(len(names)), labels, rotation=15 * is_crowded)
        panel.set(xlim=(-0.55, n_columns - 0.45), ylim=(-depth, 1.02))
        for measure, middle in [("F1", 0.5), ("SER", -depth / 2)]:
            panel.annotate(measure, (0, middle), (-32, 0), **_AXIS_LABEL)
        panel.yaxis.set_major_locator(MultipleLocator(0.2))
        panel.yaxis.set_major_formatter(lambda value, _: f"{abs(value):.1f}")
        panel.axhline(0, color="black", linewidth=0.8)
        panel.grid(axis="y", color="#e4e4e4")
        panel.tick_params("x", length=0, labeltop=True, labelbottom=False, labelsize=9)
        panel.spines["bottom"].set_visible(False)
    legend: dict[str, Artist] = {name: Patch(facecolor=colour) for name, colour in _BARS.items()}
    if not calibration.keys().isdisjoint(sets):
        legend["chosen in\ncross-validation"] = Patch(facecolor="white", hatch=_HATCH)
    if not published.keys().isdisjoint(sets):
        legend["the paper, on\nCRAFT's test articles"] = Line2D([], [], **_PAPER_STYLE)
    if stand_ins:
        legend["† stand-in ontology"] = Line2D([], [], linestyle="")
    figure.legend(legend.values(), legend.keys(), loc="outside right upper")
    return figure


def _fit_label(name: str) -> str:
    # A font has nothing to draw for a control character or half of a surrogate pair.
    label = escape_controls(name).encode(errors="replace").decode()
    return label if len(label) <= MAX_LABEL_LENGTH else f"{label[: MAX_LABEL_LENGTH - 1]}…"
