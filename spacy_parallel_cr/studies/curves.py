"""An experiment's counts as learning curves: one for each test corpus, and their means."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..evaluation.metric import Counts
from .experiments import Experiment
from .names import Design
from .power_law import Fit, fit_power_law

WEIGHTED = "document-weighted"
EQUAL = "equal-weighted"


class Point(NamedTuple):
    size: int
    precision: float
    recall: float
    f1: float
    # In the sequential design, the corpus that this point adds.
    added: str = ""


@dataclass
class Curve:
    """The scores on the corpus `tested_on`, or else the `mean` over the class's corpora."""

    experiment: Experiment
    points: list[Point]
    # Set in the corpus-specific design only.
    trained_on: str = ""
    tested_on: str = ""
    mean: str = ""

    @property
    def is_overall(self) -> bool:
        """Whether this is the one curve that stands for all of the class's test corpora."""
        return self.mean == WEIGHTED or len(self.experiment.weights) == 1

    @cached_property
    def fit(self) -> Fit | None:
        # A sequential curve changes the kind of data with its amount, which the law ignores.
        if self.experiment.design == Design.SEQUENTIAL:
            return None
        return fit_power_law([p.size for p in self.points], [p.f1 for p in self.points])


def make_curves(experiment: Experiment) -> Iterator[Curve]:
    design = experiment.design
    series: defaultdict[str, defaultdict[str, list[Point]]] = defaultdict(lambda: defaultdict(list))
    for corpus, size, tests in experiment.steps:
        trained_on = corpus if design == Design.SPECIFIC else ""
        added = corpus if design == Design.SEQUENTIAL else ""
        for tested_on in [corpus] if design == Design.LEAVE_OUT else tests:
            exact, gold, predicted = tests[tested_on]
            counts = Counts(matches=exact, gold=gold, predicted=predicted)
            point = Point(size, counts.precision, counts.recall, counts.f1, added)
            series[trained_on][tested_on].append(point)
    for trained_on, by_test in series.items():
        for tested_on, points in by_test.items():
            yield Curve(experiment, points, trained_on, tested_on)
        if len(by_test) > 1:
            weightings = {WEIGHTED: [experiment.weights[name] for name in by_test], EQUAL: None}
            for mean, weights in weightings.items():
                points = _average(list(by_test.values()), weights)
                yield Curve(experiment, points, trained_on, mean=mean)


def _average(series: Sequence[Sequence[Point]], weights: Sequence[int] | None) -> list[Point]:
    """Leave-corpus-out curves differ in their sizes, so points are paired from the full size."""
    means = []
    for points in zip(*map(reversed, series)):
        values = [(p.size, p.precision, p.recall, p.f1) for p in points]
        size, precision, recall, f1 = np.average(values, axis=0, weights=weights).tolist()
        means.append(Point(round(size), precision, recall, f1, points[0].added))
    return means[::-1]
