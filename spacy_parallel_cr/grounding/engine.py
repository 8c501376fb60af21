"""Ground strings in one set: search, describe, score and select."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Array, first_of_runs, rank_in_runs
from ..linking.features.encoding import maximum
from ..linking.species import HUMAN
from .features import Comparison
from .kin import keep_best
from .kinds import Kind
from .ranker import Candidates, Ranker, describe
from .readings import is_placeholder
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
    is_empty = np.array([bool(is_placeholder(text)) for text in texts], bool)
    is_title = np.array([text.istitle() and " " not in text for text in texts], bool)
    for candidates in list_candidates(texts, target, ranker.features, [species] * len(texts)):
        rows, scores = ranker.rank(candidates, top)
        best = candidates.take(rows)
        groups = np.cumsum(first_of_runs(best.strings)) - 1
        is_due = _find_due(best, scores, groups, target, is_title[best.strings])
        is_first = is_due & (scores == maximum(groups, scores * is_due, len(groups))[groups])
        scores = np.where(is_first, maximum(groups, scores, len(groups))[groups], scores)
        if target.genes is None:
            is_only = is_first & (np.bincount(groups, is_due)[groups] == 1)
            scores = np.maximum(scores, is_only * NAME_SCORE)
        is_kept = (best.kinds < Kind.VARIANT) | (scores >= MIN_SCORE)
        is_kept &= (best.kinds == Kind.NAME) | ~is_empty[best.strings]
        rows = np.lexsort([best.concepts, -scores.round(3), ~is_first, groups])
        rows = rows[is_kept[rows]]
        rows = rows[rank_in_runs(groups[rows]) < top]
        ranked.append([own[rows] for own in (best.strings, best.concepts, scores, best.kinds)])
    if not ranked:
        return [[] for _ in texts]
    return _make_matches(target, len(texts), *map(np.concatenate, zip(*ranked)))


def _find_due(
    best: Candidates, scores: Array, groups: Array, target: Target, is_title: Array
) -> Array:
    """Which candidates come first whatever their score. This is declared, and not learned.

    Those whose own name the string is do. Of a gene the human orthologue does, since "p53" is the
    name of the fly's, unless the string is a symbol in the style of the mouse's: "Trp53".
    """
    is_name = best.kinds == Kind.NAME
    if target.genes is None:
        return is_name
    leaders = keep_best(groups, scores, 1)[groups]
    is_human = (target.genes.organisms[best.concepts] == HUMAN) & (best.kinds <= Kind.VARIANT)
    return is_human & (best.families == best.families[leaders]) & ~(is_title & is_name[leaders])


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
