"""Choose each set's strategy on the taggers' held-out predictions."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from tqdm import tqdm

from ..corpora.sources import CONVENTIONS, IS_STRICT
from ..evaluation.metric import Counts, SetMetric, summarise
from ..linking.dictionary import Dictionary
from ..linking.strategies import BEST_FIXED, STRATEGIES, Votes, harmonise
from ..mentions import group_by_set
from .articles import Article, follow_conventions


class Calibration(NamedTuple):
    # Each set's best strategy.
    strategies: dict[str, str]
    # The cross-validated scores of each strategy, and of that choice, where near misses count.
    scores: dict[str, Any]


def calibrate_strategies(articles: Sequence[Article], dictionary: Dictionary) -> Calibration:
    metrics = {name: SetMetric(name, lexicon) for name, lexicon in dictionary.lexicons.items()}
    dictionaries = follow_conventions(dictionary, articles)
    counts = [
        dict(_count_strategies(article, dictionaries[article.gold.meta.get(CONVENTIONS)], metrics))
        for article in tqdm(articles, "Comparing strategies", unit="document", disable=None)
    ]

    def choose(without_fold: int | None) -> dict[str, str]:
        used = [c for article, c in zip(articles, counts) if article.fold != without_fold]
        return {name: _choose([c[name] for c in used if name in c]) for name in metrics}

    # A fold is scored with the strategies that the other folds choose.
    choices = {fold: choose(fold) for fold in {article.fold for article in articles}}
    lenient = [(a.fold, c) for a, c in zip(articles, counts) if not a.gold.meta.get(IS_STRICT)]
    scores = {
        strategy: summarise({name: c[name][strategy] for name in c} for _, c in lenient)
        for strategy in STRATEGIES
    }
    scores[BEST_FIXED] = summarise(
        {name: c[name][choices[fold][name]] for name in c} for fold, c in lenient
    )
    return Calibration(choose(None), scores)


def _choose(counts: Sequence[dict[str, Counts]]) -> str:
    return max(STRATEGIES, key=lambda strategy: sum((c[strategy] for c in counts), Counts()).f1)


def _count_strategies(
    article: Article, dictionary: Dictionary, metrics: dict[str, SetMetric]
) -> Iterator[tuple[str, dict[str, Counts]]]:
    sets = [name for name in metrics if article.gold.sets is None or name in article.gold.sets]
    (matched,) = dictionary.match([article.text.tokens], sets)
    gold, matches = group_by_set(article.gold.mentions), group_by_set(sorted(matched))
    for name in sets:
        metric, votes = metrics[name], Votes(name, article.text, matches[name])
        yield name, {s: metric.count(gold[name], harmonise(votes, s)) for s in STRATEGIES}
    article.text.tokens.forget()
