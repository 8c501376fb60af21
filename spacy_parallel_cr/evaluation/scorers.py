"""The metric as the scorers that `spacy train` and `spacy evaluate` call."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from spacy.training import Example
from spacy.util import registry

from ..io.spans import get_mentions, get_sets
from ..mentions import CONCEPTS, SPAN_TAGGER, Mention
from .metric import MEASURES, Hierarchy, score_mentions


@registry.scorers("spacy_parallel_cr.concept_scorer.v1")
def make_concept_scorer(spans_key: str = CONCEPTS) -> Callable[..., dict[str, Any]]:
    """The official metric for one span group, as `<spans_key>_f1`, `<spans_key>_ser` and so on."""
    return partial(_score, spans_key=spans_key, with_ids=True)


@registry.scorers("spacy_parallel_cr.span_scorer.v1")
def make_span_scorer(spans_key: str = SPAN_TAGGER) -> Callable[..., dict[str, Any]]:
    """The same for spans alone: all IDs count as equal."""
    return partial(_score, spans_key=spans_key, with_ids=False)


def _score(
    examples: Iterable[Example],
    *,
    spans_key: str,
    with_ids: bool,
    hierarchies: Mapping[str, Hierarchy] | None = None,
    **options: Any,
) -> dict[str, Any]:
    def select(mentions: list[Mention], sets: list[str] | None) -> list[Mention]:
        kept = [mention for mention in mentions if sets is None or mention.set in sets]
        return kept if with_ids else [mention._replace(id="") for mention in kept]

    # A set counts in a document only if it was both annotated there and looked for.
    documents = [
        (
            select(get_mentions(eg.reference), get_sets(eg.predicted, spans_key)),
            select(get_mentions(eg.predicted, spans_key), get_sets(eg.reference)),
        )
        for eg in examples
    ]
    scores = score_mentions(documents, hierarchies)
    results = {f"{spans_key}_{measure}": scores[measure] for measure in MEASURES}
    # The same under spaCy's names, which `spacy evaluate` prints.
    results |= {f"spans_{spans_key}_{name}": value for name, value in _to_prf(scores).items()}
    by_type = {name: _to_prf(own) for name, own in scores["sets"].items()}
    return results | {
        f"{spans_key}_per_set": scores["sets"],
        f"spans_{spans_key}_per_type": by_type,
    }


def _to_prf(scores: Mapping[str, float]) -> dict[str, float]:
    return {"p": scores["precision"], "r": scores["recall"], "f": scores["f1"]}
