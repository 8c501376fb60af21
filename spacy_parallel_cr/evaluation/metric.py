"""The metric of the CRAFT shared task, after Bossy et al. 2013."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass
from statistics import fmean
from typing import Any, NamedTuple, Protocol

from ..mentions import Fragments, Mention, group_by_set

WANG_WEIGHT = 0.65
MEASURES = ("precision", "recall", "f1", "ser", "exact_f1")
_PARALLEL_CLASS = re.compile(r"([A-Za-z]+)_EXT(:\d+)|(PR)_EXT(:[A-Z]\d[A-Z\d]{3}\d[A-Z\d-]*)")


class Hierarchy(Protocol):
    def parents(self, concept_id: str) -> Sequence[str]: ...


@dataclass(frozen=True)
class Counts:
    """What the scores are computed from. Counts of several documents add up."""

    matches: float = 0.0  # the summed similarity of the pairs
    pairs: int = 0
    exact: int = 0
    gold: int = 0
    predicted: int = 0

    @classmethod
    def of(cls, pairs: Sequence["Pair"]) -> "Counts":
        return cls(
            matches=sum(pair.similarity for pair in pairs),
            pairs=sum(bool(pair.gold and pair.predicted) for pair in pairs),
            exact=sum(pair.similarity == 1 for pair in pairs),
            gold=sum(pair.gold is not None for pair in pairs),
            predicted=sum(pair.predicted is not None for pair in pairs),
        )

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(*(a + b for a, b in zip(astuple(self), astuple(other))))

    @property
    def precision(self) -> float:
        return self.matches / (self.predicted or 1)

    @property
    def recall(self) -> float:
        return self.matches / (self.gold or 1)

    @property
    def f1(self) -> float:
        return 2 * self.matches / (self.gold + self.predicted or 1)

    @property
    def ser(self) -> float:
        errors = self.gold - self.matches + self.predicted - self.pairs
        # With no gold mention, the official scorer gives 1 for any number of errors.
        return errors / self.gold if self.gold else min(errors, 1.0)

    @property
    def exact_f1(self) -> float:
        return 2 * self.exact / (self.gold + self.predicted or 1)


class Pair(NamedTuple):
    """A gold mention and a prediction. One is None if the other found no partner."""

    gold: Mention | None
    predicted: Mention | None
    similarity: float = 0.0


class SetMetric:
    """The metric for one annotation set. An ID that the hierarchy lacks matches only itself."""

    def __init__(self, set_name: str, hierarchy: Hierarchy | None = None) -> None:
        self.hierarchy = hierarchy
        # GO_MF_EXT is the one extended set whose ontology holds its parallel classes.
        self._parallel_classes = set_name.endswith("_EXT") and set_name != "GO_MF_EXT"
        self._weights: dict[str, dict[str, float]] = {}

    def count(self, gold: Iterable[Mention], predicted: Iterable[Mention]) -> Counts:
        """Compare the mentions of one document."""
        return Counts.of(self.pair(gold, predicted))

    def pair(self, gold: Iterable[Mention], predicted: Iterable[Mention]) -> list[Pair]:
        """Pair mentions greedily, most similar first, each at most once."""
        gold, predicted = self._distinct(gold), self._distinct(predicted)
        ranked = sorted((-score, g, p) for g, p, score in self.overlaps(gold, predicted))
        free_gold, free_predicted = dict(enumerate(gold)), dict(enumerate(predicted))
        pairs = [
            Pair(free_gold.pop(g), free_predicted.pop(p), -cost)
            for cost, g, p in ranked
            if g in free_gold and p in free_predicted
        ]
        pairs += [Pair(mention, None) for mention in free_gold.values()]
        return pairs + [Pair(None, mention) for mention in free_predicted.values()]

    def overlaps(
        self, gold: Sequence[Mention], predicted: Sequence[Mention]
    ) -> Iterator[tuple[int, int, float]]:
        """The positions and the similarity of every two mentions that share a character."""
        gold_characters = [_characters(mention.fragments) for mention in gold]
        covering = defaultdict(list)
        for g, characters in enumerate(gold_characters):
            for character in characters:
                covering[character].append(g)
        for p, mention in enumerate(predicted):
            characters = _characters(mention.fragments)
            for g in {g for character in characters for g in covering.get(character, ())}:
                shared = len(characters & gold_characters[g])
                jaccard = shared / (len(characters) + len(gold_characters[g]) - shared)
                yield g, p, jaccard * self.concept_similarity(gold[g].id, mention.id)

    def concept_similarity(self, first: str, second: str) -> float:
        """Wang et al. 2007: the share of both concepts' ancestry that they have in common."""
        first, second = self.scored_id(first), self.scored_id(second)
        if first == second:
            return 1.0
        ours, theirs = self._ancestry(first), self._ancestry(second)
        shared = sum(weight + theirs[i] for i, weight in ours.items() if i in theirs)
        return shared / (sum(ours.values()) + sum(theirs.values()))

    def scored_id(self, concept_id: str) -> str:
        """A parallel extension class is scored as the class that it mirrors."""
        found = self._parallel_classes and _PARALLEL_CLASS.fullmatch(concept_id)
        return "".join(found.groups("")) if found else concept_id

    def _distinct(self, mentions: Iterable[Mention]) -> list[Mention]:
        distinct = {(m.fragments, self.scored_id(m.id)): m for m in mentions}
        return [distinct[key] for key in sorted(distinct)]

    def _ancestry(self, concept_id: str) -> dict[str, float]:
        if concept_id not in self._weights:
            weights: dict[str, float] = {}
            generation, weight = [concept_id], 1.0
            while generation:
                weights.update(dict.fromkeys(generation, weight))
                parents = (self.hierarchy.parents(i) if self.hierarchy else () for i in generation)
                generation = sorted({p for some in parents for p in some if p not in weights})
                weight *= WANG_WEIGHT
            self._weights[concept_id] = weights
        return self._weights[concept_id]


def _characters(fragments: Fragments) -> set[int]:
    return {offset for start, end in fragments for offset in range(start, end)}


def count_documents(
    documents: Iterable[tuple[Iterable[Mention], Iterable[Mention]]],
    hierarchies: Mapping[str, Hierarchy],
    sets: Collection[str] | None = None,
) -> list[dict[str, Counts]]:
    """For each (gold, predicted) document, the counts of each set that has a mention there."""
    metrics: dict[str, SetMetric] = {}
    results = []
    for gold, predicted in documents:
        gold_sets, predicted_sets = group_by_set(gold), group_by_set(predicted)
        counts = {}
        mentioned = gold_sets.keys() | predicted_sets.keys()
        for name in mentioned if sets is None else mentioned.intersection(sets):
            if name not in metrics:
                metrics[name] = SetMetric(name, hierarchies.get(name))
            counts[name] = metrics[name].count(gold_sets[name], predicted_sets[name])
        results.append(counts)
    return results


def summarise(documents: Iterable[Mapping[str, Counts]]) -> dict[str, Any]:
    """Each measure as its mean over the sets, and under "sets" for each, with its counts."""
    totals: defaultdict[str, Counts] = defaultdict(Counts)
    for document in documents:
        for name, counts in document.items():
            totals[name] += counts
    sets = {
        name: {key: getattr(totals[name], key) for key in (*MEASURES, "gold", "predicted")}
        for name in sorted(totals)
    }
    means = {key: fmean([scores[key] for scores in sets.values()] or [0.0]) for key in MEASURES}
    return {**means, "sets": sets}


def score_mentions(
    documents: Iterable[tuple[Iterable[Mention], Iterable[Mention]]],
    hierarchies: Mapping[str, Hierarchy] | None = None,
    *,
    sets: Iterable[str] | None = None,
) -> dict[str, Any]:
    """Score documents, each given as (gold, predicted) mentions, by the official metric.

    `hierarchies` maps a set to an object with `parents(id)`, such as a matcher's lexicon.
    `sets` limits the sets that are scored; one with no mention on either side never is.
    """
    wanted = None if sets is None else set(sets)
    return summarise(count_documents(documents, hierarchies or {}, wanted))
