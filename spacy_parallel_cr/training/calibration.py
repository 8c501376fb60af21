"""Choose each set's strategy on the taggers' held-out predictions."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from spacy.tokens import Doc
from spacy.vocab import Vocab
from tqdm import tqdm

from ..components.evidence import read_id_evidence, read_span_evidence
from ..components.matcher import OntologyMatcher
from ..evaluation.metric import Counts, SetMetric, summarise
from ..io.docbin import ID_KEY, read_docs, read_documents
from ..io.document import Document
from ..io.spans import get_mentions
from ..linking.strategies import STRATEGIES, Votes, harmonise
from ..mentions import MATCHER, group_by_set
from ..text.tokenizer import get_tokens
from .runs import fold_folder
from .taggers import HELD_OUT


class HeldOut(NamedTuple):
    """A gold document, and what taggers that were not trained on it made of its text."""

    gold: Document
    doc: Doc
    fold: int


def read_held_out(corpus: Path, training: Path, n_folds: int) -> list[HeldOut]:
    gold = {document.id: document for document in read_documents(corpus)}
    return [
        HeldOut(gold[doc.user_data[ID_KEY]], doc, fold)
        for fold in range(n_folds)
        for doc in read_docs(fold_folder(training, fold) / HELD_OUT, Vocab())
    ]


def calibrate_strategies(
    articles: Sequence[HeldOut], matcher: OntologyMatcher
) -> tuple[dict[str, str], dict[str, Any]]:
    """Each set's best strategy, and the cross-validated scores of that choice and of each."""
    metrics = {name: SetMetric(name, lexicon) for name, lexicon in matcher.lexicons.items()}
    counts = [
        dict(_count_strategies(article, matcher, metrics))
        for article in tqdm(articles, "Comparing strategies", unit="article")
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
    scores["best-fixed"] = summarise(
        {name: c[name][choices[article.fold][name]] for name in c}
        for article, c in zip(articles, counts)
    )
    return choose(None), scores


def _count_strategies(
    article: HeldOut, matcher: OntologyMatcher, metrics: dict[str, SetMetric]
) -> Iterator[tuple[str, dict[str, Counts]]]:
    doc = matcher(article.doc)
    spans, ids = read_span_evidence(doc), read_id_evidence(doc)
    gold, matches = group_by_set(article.gold.mentions), group_by_set(get_mentions(doc, MATCHER))
    del doc.spans[MATCHER]
    for name, metric in metrics.items():
        votes = Votes(name, get_tokens(doc), matches[name], spans, ids)
        yield name, {s: metric.count(gold[name], harmonise(votes, s)) for s in STRATEGIES}
    get_tokens(doc).forget()
