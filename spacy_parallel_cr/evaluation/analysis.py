"""Figures beside the metric: how sure its scores are, and how good the probabilities."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np

from ..io.document import Document
from ..mentions import Mention, group_by_set
from .metric import Counts, SetMetric

N_RESAMPLES = 1000
N_BINS = 10
Compared = tuple[Sequence[Mention], Sequence[Mention]]  # one document's gold and predictions


def bootstrap_f1(
    documents: Sequence[Mapping[str, Counts]], sets: Collection[str]
) -> tuple[float, float]:
    """The 95% interval of the mean F1 of these sets, from resampling the documents."""
    counts = [[document.get(name, Counts()) for name in sets] for document in documents]
    matches = np.array([[c.matches for c in row] for row in counts])
    sizes = np.array([[c.gold + c.predicted for c in row] for row in counts])
    random, means = np.random.default_rng(0), []
    for _ in range(N_RESAMPLES):
        draws = np.bincount(random.integers(len(counts), size=len(counts)), minlength=len(counts))
        totals = draws @ sizes
        # A set that a resample lacks has no score in it.
        if totals.any():
            means.append(np.mean(2 * (draws @ matches)[totals > 0] / totals[totals > 0]))
    low, high = np.quantile(means or [0.0], [0.025, 0.975]).tolist()
    return low, high


def calibration_error(documents: Iterable[Compared], metrics: Mapping[str, SetMetric]) -> float:
    """The mean distance between score and share of exactly right predictions, in equal bins."""
    outcomes = []
    for gold, predicted in documents:
        gold_sets, predicted_sets = group_by_set(gold), group_by_set(predicted)
        for name, metric in metrics.items():
            pairs = metric.pair(gold_sets[name], predicted_sets[name])
            outcomes += [(p.predicted.score, p.similarity == 1) for p in pairs if p.predicted]
    scores, right = np.array(outcomes, float).reshape(-1, 2).T
    bins = np.minimum(scores * N_BINS, N_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, scores - right)).sum() / max(len(scores), 1))


def list_concepts(documents: Iterable[Document]) -> set[tuple[str, str]]:
    return {(mention.set, mention.id) for document in documents for mention in document.mentions}


def count_by_novelty(
    documents: Iterable[Compared],
    trained_on: Iterable[Collection[tuple[str, str]]],
    metrics: Mapping[str, SetMetric],
) -> dict[str, Counts]:
    """Pooled counts for "seen" and "unseen" concepts, as in Furrer et al., section 5.2.

    `trained_on` has, for each document, the (set, ID) pairs that its training data had.
    """
    totals = {"seen": Counts(), "unseen": Counts()}
    for sides, known in zip(documents, trained_on):
        for label in totals:
            gold, predicted = (
                group_by_set(m for m in side if ((m.set, m.id) in known) == (label == "seen"))
                for side in sides
            )
            for name, metric in metrics.items():
                totals[label] += metric.count(gold[name], predicted[name])
    return totals
