"""The grid of Furrer et al. 2020, section 4.2: each option and strategy, by cross-validation."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from enum import StrEnum
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import srsly

from ..components.loading import get_matcher, load_pipeline
from ..evaluation.metric import Counts, SetMetric
from ..evaluation.strategies import predict_by_strategy
from ..evaluation.tables import markdown_table
from ..io.atomic import write_file
from ..linking.strategies import STRATEGIES
from ..mentions import group_by_set
from ..training.options import Options, write_config
from ..training.runs import Run, train_runs

COUNTS = "counts.json"
ALL_OPTIONS = [Options(*reversed(flags)) for flags in product((False, True), repeat=2)]


class Measure(StrEnum):
    SER = "ser"
    F1 = "f1"


class Cell(NamedTuple):
    set: str
    options: Options
    strategy: str
    folds: list[Counts]

    @property
    def total(self) -> Counts:
        return sum(self.folds, Counts())


def run_grid(
    base: Run, sets: Sequence[str], n_folds: int, workers: int, encoder: str = ""
) -> list[Cell]:
    """Train one model for all the sets, for each fold and combination of options."""
    runs = {}
    for options in ALL_OPTIONS:
        folder = base.output / options.name
        config = write_config(base.config, folder / "config.cfg", encoder, sets, options)
        whole = replace(base, config=config, output=folder / "all")
        runs[options] = [whole.without_fold(fold, n_folds, _count) for fold in range(n_folds)]
    train_runs([run for some in runs.values() for run in some], workers)
    cells = []
    for options, some in runs.items():
        folds: list[Any] = [srsly.read_json(run.output / COUNTS) for run in some]
        cells += [
            Cell(name, options, strategy, [Counts(**fold[strategy][name]) for fold in folds])
            for name, strategy in product(sets, STRATEGIES)
        ]
    return cells


def _count(run: Run) -> None:
    nlp, documents = load_pipeline(run.model), run.read_held_out()
    matcher = get_matcher(nlp)
    metrics = {name: SetMetric(name, matcher.lexicons[name]) for name in matcher.sets or ()}
    gold = [group_by_set(document.mentions) for document in documents]
    predictions = predict_by_strategy(nlp, (d.text for d in documents), list(STRATEGIES))
    counts: dict[str, dict[str, Any]] = {strategy: {} for strategy in predictions}
    for strategy, mentions in predictions.items():
        pairs = list(zip(gold, map(group_by_set, mentions)))
        for name, metric in metrics.items():
            total = sum((metric.count(own[name], found[name]) for own, found in pairs), Counts())
            counts[strategy][name] = asdict(total)
    srsly.write_json(run.output / COUNTS, counts)
    # Two dozen transformers would fill a disk.
    shutil.rmtree(run.model)


def write_grid(cells: Sequence[Cell], measure: Measure, folder: Path) -> str:
    """Write the ranking of all cells, and a summary, which is also returned."""
    sign = 1 if measure == Measure.SER else -1
    ranked: dict[str, list[Cell]] = {cell.set: [] for cell in cells}
    for cell in sorted(cells, key=lambda cell: sign * getattr(cell.total, measure)):
        ranked[cell.set].append(cell)
    lines = ["set\trank\toptions\tstrategy\tser\tf1\n"] + [
        f"{name}\t{rank}\t{c.options.name}\t{c.strategy}\t{c.total.ser:.4f}\t{c.total.f1:.4f}\n"
        for name, some in ranked.items()
        for rank, c in enumerate(some, 1)
    ]
    write_file(lines, folder / "grid.tsv")
    header = ["Set", *(options.name for options in ALL_OPTIONS), "Best"]
    summary = (
        f"{measure.upper()} of each combination of options, with its best strategy:\n\n"
        + markdown_table(header, _list_best(ranked, measure))
        + "\nMeans over the sets, as F1 / SER:\n\n"
        + markdown_table(["Strategy", *header[1:-1]], _list_means(cells))
    )
    write_file([summary], folder / "grid.md")
    return summary


def _list_best(ranked: Mapping[str, Sequence[Cell]], measure: str) -> Iterator[list[object]]:
    rows = []
    for name, some in ranked.items():
        best = (next(cell for cell in some if cell.options == each) for each in ALL_OPTIONS)
        rows.append([getattr(cell.total, measure) for cell in best])
        yield [name, *rows[-1], f"{some[0].options.name}, {some[0].strategy}"]
    yield ["**Mean**", *map(fmean, zip(*rows)), ""]


def _list_means(cells: Sequence[Cell]) -> Iterator[list[str]]:
    def describe(strategy: str, options: Options) -> str:
        totals = [c.total for c in cells if (c.strategy, c.options) == (strategy, options)]
        return f"{fmean(t.f1 for t in totals):.3f} / {fmean(t.ser for t in totals):.3f}"

    for strategy in STRATEGIES:
        yield [strategy, *(describe(strategy, options) for options in ALL_OPTIONS)]
