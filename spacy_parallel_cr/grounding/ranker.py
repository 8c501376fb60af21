"""Two networks that score candidates: one each name alone, and one each concept beside rivals."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from ..arrays import Array, first_of_runs, rank_in_runs
from ..errors import check_format_version, naming_damage
from ..io import arrayfile
from ..linking.features.encoding import Columns, log_odds, scaled_log, to_matrix
from ..linking.network import Network
from .features import FEATURES, MAX_PARENTS, Comparison
from .kin import keep_best
from .kinds import Kind, find_ceilings, find_kinds
from .readings import Trim

FORMAT_VERSION = 1
PACKAGED = Path(__file__).with_name("ranker")
# The concepts of one string that the second network sees, unless more are asked for.
SHORTLIST = 8


class Candidates(NamedTuple):
    """A row for each candidate. It has all that is needed to score them, or to learn to."""

    strings: Array
    concepts: Array
    # A gene's family. Any other concept is its own.
    families: Array
    # Its first few parents, padded with -1.
    parents: Array
    kinds: Array
    # Whether the name has the string's letter case too, and the highest score that it may get.
    is_cased: Array
    ceilings: Array
    features: Array

    def take(self, rows: Array) -> "Candidates":
        return Candidates(*(column[rows] for column in self))


def describe(pairs: Comparison, features: Sequence[str]) -> Candidates:
    concepts, families = pairs.concepts, pairs.lexicon.families
    owners, listed = pairs.index.parents.of(concepts, MAX_PARENTS)
    parents = np.full((len(concepts), MAX_PARENTS), -1, np.int32)
    parents[owners, rank_in_runs(owners)] = listed
    strings, kinds = pairs.search.strings[pairs.readings], find_kinds(pairs)
    # "carcinoma (lung)" is lung carcinoma, so a match of all words rules out the other readings.
    is_whole = pairs.search.trims[pairs.readings] == Trim.NOTHING
    is_settled = np.isin(
        strings, strings[is_whole & (kinds <= Kind.VARIANT) & pairs.equalities.any(0)]
    )
    return Candidates(
        strings,
        concepts,
        concepts if families is None else families[concepts].astype(np.int64),
        parents,
        kinds,
        pairs.equalities[0],
        find_ceilings(pairs, kinds),
        to_matrix(FEATURES[name](pairs) for name in features),
    ).take(np.flatnonzero(is_whole | ~is_settled))


def shortlist(
    candidates: Candidates, first: Network, limit: int = SHORTLIST
) -> tuple[Array, Array]:
    """The row of the best name of each string's best concepts, and features for the second."""
    scores = first.predict(candidates.features).probabilities
    _, groups = np.unique(candidates.strings << 32 | candidates.concepts, return_inverse=True)
    # What is written just as a name or synonym is never left out.
    claims = scores + (candidates.kinds < Kind.VARIANT)
    rows = keep_best(groups, claims + 2 * (candidates.kinds == Kind.NAME) + candidates.is_cased, 1)
    rows = rows[keep_best(candidates.strings[rows], claims[rows], limit)]
    seconds = np.bincount(groups, scores)[groups[rows]] - scores[rows]
    added = to_matrix([_describe_rivals(candidates.take(rows), scores[rows]), iter([seconds])])
    return rows, np.hstack([candidates.features[rows], added])


def _describe_rivals(best: Candidates, scores: Array) -> Columns:
    """Only those that any shortlist has are rivals, so that its length changes no score."""
    groups, ranks = np.cumsum(first_of_runs(best.strings)) - 1, rank_in_runs(best.strings)
    table = np.full((groups[-1] + 1, SHORTLIST), -1)
    table[groups[ranks < SHORTLIST], ranks[ranks < SHORTLIST]] = np.flatnonzero(ranks < SHORTLIST)
    rivals = table[groups]
    rival_scores = scores[rivals] * ((rivals >= 0) & (rivals != np.arange(len(scores))[:, None]))
    yield from (scores, log_odds(scores), scaled_log(ranks))
    yield from (log_odds(rival_scores.max(1)), scaled_log(rival_scores.sum(1)))
    yield scores / (scores + rival_scores.sum(1) + 0.01)
    is_parent = (best.parents[:, None] == best.concepts[rivals][..., None]).any(2)
    is_child = (best.parents[rivals] == best.concepts[:, None, None]).any(2)
    is_sibling = (best.parents[rivals, 0] == best.parents[:, :1]) & (best.parents[:, :1] >= 0)
    for related in is_parent, is_child, is_sibling, best.families[rivals] == best.families[:, None]:
        yield from (
            (rival_scores * related).max(1),
            scaled_log((related & (rival_scores > 0)).sum(1)),
        )


class Ranker(NamedTuple):
    features: Sequence[str]
    first: Network
    second: Sequence[Network]

    def rank(self, candidates: Candidates, limit: int = SHORTLIST) -> tuple[Array, Array]:
        """Rows as `shortlist` gives them, each with the probability that its concept is meant."""
        rows, features = shortlist(candidates, self.first, max(limit, SHORTLIST))
        scores = np.mean([network.predict(features).probabilities for network in self.second], 0)
        return rows, np.minimum(scores, candidates.ceilings[rows])

    def to_bytes(self) -> bytes:
        networks = self.first, *self.second
        meta = {"format_version": FORMAT_VERSION, "features": self.features}
        arrays = {
            f"{number}.{depth}": layer.astype(np.float16)
            for number, network in enumerate(networks)
            for depth, layer in enumerate(network.layers)
        }
        return arrayfile.pack(meta | {"depths": [len(n.layers) for n in networks]}, arrays)

    @classmethod
    def from_disk(cls, path: Path) -> Self:
        with naming_damage(path):
            meta, arrays = arrayfile.unpack(path.read_bytes(), path)
            check_format_version(meta["format_version"], FORMAT_VERSION, str(path))
            first, *second = (
                Network([arrays[f"{number}.{layer}"] for layer in range(depth)])
                for number, depth in enumerate(meta["depths"])
            )
            return cls(meta["features"], first, second)


@cache
def read_packaged_ranker() -> Ranker:
    return Ranker.from_disk(PACKAGED)
