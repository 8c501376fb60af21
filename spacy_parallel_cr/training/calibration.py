"""Choose each set's strategy on the taggers' held-out predictions."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from tqdm import tqdm

from ..evaluation.metric import Counts, SetMetric, summarise
from ..linking.dictionary import Dictionary
from ..linking.strategies import BEST_FIXED, STRATEGIES, Votes, harmonise
from ..mentions import group_by_set
from .articles import Article


class Calibration(NamedTuple):
    # Each set's best strategy.
    strategies: dict[str, str]
    # The cross-validated scores of each strategy, and of that choice.
    scores: dict[str, Any]


def calibrate_strategies(articles: Sequence[Article], dictionary: Dictionary) -> Calibration:
    metrics = {name: SetMetric(name, lexicon) for name, lexicon in dictionary.lexicons.items()}
    counts = [
        dict(_count_strategies(article, dictionary, metrics))
        for article in tqdm(articles, "Comparing strategies", unit="document", disable=None)
    ]

    def choose(without_fold: int | None) -> dict[str, str]:
        used = [c for article, c in zip(articles, counts) if article.fold != without_fold]
        return {
            name: max(STRATEGIES, key=lambda s: sum((c[name][s] for c in used), Counts()).f1)  # noqa: B023
            for name in metrics
        }

    # A fold is scored with the strategies that the other folds choose.
    choices = {fold: choose(fold) for fold in {article.fold for article in articles}}
    scores = {
        strategy: summarise({name: c[name][strategy] for name in c} for c in counts)
        for strategy in STRATEGIES
    }
    scores[BEST_FIXED] = summarise(
        {name: c[name][choices[article.fold][name]] for name in c}
        for article, c in zip(articles, counts)
    )
    return Calibration(choose(None), scores)


def _count_strategies(
    article: Article, dictionary: Dictionary, metrics: dict[str, SetMetric]
) -> Iterator[tuple[str, dict[str, Counts]]]:
    (matched,) = dictionary.match([article.text.tokens], list(metrics))
    gold, matches = group_by_set(article.gold.mentions), group_by_set(sorted(matched))
    for name, metric in metrics.items():
        votes = Votes(name, article.text, matches[name])
        yield name, {s: metric.count(gold[name], harmonise(votes, s)) for s in STRATEGIES}
    article.text.tokens.forget()
