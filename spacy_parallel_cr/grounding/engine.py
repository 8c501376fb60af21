"""Ground strings in one set: search, describe, score and select."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Array, rank_in_runs
from ..linking.features.encoding import maximum
from ..linking.species import HUMAN
from .features import Comparison
from .kin import keep_best
from .kinds import Kind
from .ranker import Candidates, Ranker, describe
from .readings import MISSING, is_placeholder
from .search import Search
from .target import Target

MAX_LENGTH = 1_000
MIN_SCORE = 0.02
# The least score of the only concept whose own name a string is. Corpora pass over plain ones.
NAME_SCORE = 0.9
# A batch's arrays grow with its number of strings, times the square of their length.
_MAX_BATCH, _MAX_AREA = 128, 500_000


class Match(NamedTuple):
    """A concept that a string may mean. `score` is the probability that it does."""

    set: str
    id: str
    name: str
    score: float
    kind: str


def list_candidates(
    texts: Sequence[str], target: Target, features: Sequence[str], species: Sequence[int]
) -> Iterator[Candidates]:
    """In batches. Their `strings` are positions in `texts`, which have no line ends."""
    for batch in _make_batches(texts):
        search = Search([texts[n] for n in batch], target, [species[n] for n in batch])
        if len((pairs := search.propose()).names):
            found = describe(Comparison(search, pairs), features)
            yield found._replace(strings=np.array(batch)[found.strings])


def _make_batches(texts: Sequence[str]) -> Iterator[list[int]]:
    batch: list[int] = []
    for length, number in sorted((len(text), number) for number, text in enumerate(texts)):
        if len(batch) >= _MAX_BATCH or (batch and len(batch) * length**2 > _MAX_AREA):
            yield batch
            batch = []
        if 0 < length <= MAX_LENGTH:
            batch.append(number)
    if batch:
        yield batch


def ground(
    texts: Sequence[str], target: Target, ranker: Ranker, top: int, species: int
) -> list[list[Match]]:
    """Each text's best matches. One that is written just as a name or synonym is never too weak."""
    ranked = []
    for candidates in list_candidates(texts, target, ranker.features, [species] * len(texts)):
        rows, scores = ranker.rank(candidates, top)
        ranked.append(_select(candidates.take(rows), scores, texts, target, top))
    if not ranked:
        return [[] for _ in texts]
    return _make_matches(target, len(texts), *map(np.concatenate, zip(*ranked)))


def _select(
    best: Candidates, scores: Array, texts: Sequence[str], target: Target, top: int
) -> list[Array]:
    """Apply the rules that are declared, and not learned."""
    strings, groups = np.unique(best.strings, return_inverse=True)

    def holds(test: Callable[[str], object]) -> Array:
        return np.array([bool(test(texts[number])) for number in strings.tolist()])[groups]

    def highest(values: Array) -> Array:
        return maximum(groups, values, len(strings))[groups]

    is_name = best.kinds == Kind.NAME
    if target.genes is None:
        is_favoured = is_name & (best.is_cased >= highest(is_name & best.is_cased))
        floors = NAME_SCORE * (is_favoured & (np.bincount(groups, is_favoured)[groups] == 1))
    else:
        # "p53" is the name of the fly's gene, but "Trp53" is written as only the mouse's is.
        leaders, floors = keep_best(groups, scores, 1)[groups], np.zeros(len(scores))
        is_favoured = (target.genes.organisms[best.concepts] == HUMAN) & (
            best.kinds <= Kind.VARIANT
        )
        is_favoured &= best.families == best.families[leaders]
        is_favoured &= ~(holds(str.istitle) & is_name[leaders])
    is_first = is_favoured & (scores == highest(scores * is_favoured))
    scores = np.maximum(np.where(is_first, highest(scores), scores), floors)
    is_exact = best.kinds < Kind.VARIANT
    is_meant = ~holds(is_placeholder) | (is_exact & best.is_cased & ~holds(MISSING.__contains__))
    is_meant |= is_name & (target.genes is None)
    rows = np.lexsort([best.concepts, -scores.round(3), ~is_first, groups])
    rows = rows[(is_meant & (is_exact | (scores >= MIN_SCORE)))[rows]]
    rows = rows[rank_in_runs(groups[rows]) < top]
    return [column[rows] for column in (best.strings, best.concepts, scores, best.kinds)]


def _make_matches(
    target: Target, n_texts: int, strings: Array, concepts: Array, scores: Array, kinds: Array
) -> list[list[Match]]:
    # In the order of their numbers, so that each block of records is unpacked once.
    labels = {n: target.lexicon.label(target.name, n) for n in np.unique(concepts).tolist()}
    names = [kind.label for kind in Kind]
    matches: list[list[Match]] = [[] for _ in range(n_texts)]
    for string, concept, score, kind in zip(
        *(c.tolist() for c in (strings, concepts, scores, kinds))
    ):
        matches[string].append(Match(target.name, *labels[concept], round(score, 3), names[kind]))
    return matches
