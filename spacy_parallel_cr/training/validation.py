"""Cross-validate the strategy `learned`, whole and with parts of it taken away."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits
from tqdm import tqdm

from ..linking.scorer import CandidateScorer
from ..linking.selection import make_mentions
from ..mentions import Mention
from .calibration import HeldOut
from .course import Course
from .harmoniser import train_scorer

ABLATIONS: Mapping[str, dict[str, Any]] = {
    "learned": {},
    "learned, without the span tagger": {"span_evidence": None},
    "learned, without the ID tagger": {"id_evidence": None},
    "learned, without both taggers": {"span_evidence": None, "id_evidence": None},
    "learned, without abbreviations": {"finds_abbreviations": False},
    "learned, without discontinuous mentions": {"finds_discontinuous": False},
}
THRESHOLDS = (0.2, 0.5, 0.8, 0.95)


class Validation(NamedTuple):
    final: CandidateScorer
    # For each variant, each article's mentions by a scorer that was not trained on it.
    predictions: dict[str, list[list[Mention]]]


def train_and_validate(course: Course, articles: Sequence[HeldOut], workers: int) -> Validation:
    folds: list[int | None] = [None, *sorted({article.fold for article in articles})]

    def train_without(fold: int | None) -> CandidateScorer:
        return train_scorer(course, {i for i, a in enumerate(articles) if a.fold != fold})

    with threadpool_limits(1), ThreadPoolExecutor(workers) as pool:
        trained = tqdm(pool.map(train_without, folds), "Training harmonisers", len(folds))
        scorers = dict(zip(folds, list(trained)))
    predictions: dict[str, list[list[Mention]]] = {}
    for number, article in enumerate(tqdm(articles, "Cross-validating", unit="document")):
        whole = replace(course.lessons[number].reading, memory=course.ledger.without(number))
        for name, changes in ABLATIONS.items():
            reading = replace(whole, **changes)
            scored = scorers[article.fold].score(reading)
            predictions.setdefault(name, []).append(make_mentions(reading, scored, None)[0])
            for threshold in () if changes else THRESHOLDS:
                mentions = make_mentions(reading, scored, threshold)[0]
                predictions.setdefault(f"{name}, threshold {threshold}", []).append(mentions)
        whole.tokens.forget()
    return Validation(scorers[None], predictions)
