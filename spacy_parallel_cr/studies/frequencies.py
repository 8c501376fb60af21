"""Concepts ranked by their number of mentions: the data of Figure 2 of Furrer et al. 2020."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..evaluation.summary import count_concepts
from ..evaluation.tables import Cell, Table
from ..io.document import Document
from ..ontology.lexicon import Lexicon

ALL_SETS = "All sets"


class Frequency(NamedTuple):
    """A row of `count_concepts`."""

    set: str
    id: str
    name: str
    mentions: int
    documents: int


def rank_concepts(
    documents: Iterable[Document], lexicons: Mapping[str, Lexicon], warn: Callable[[str], None]
) -> list[Frequency]:
    _, *rows = count_concepts(documents, lexicons, roll_up=False, min_count=1, warn=warn)
    return [Frequency(*row) for row in rows]


def group_rankings(ranking: Sequence[Frequency]) -> list[tuple[str, Sequence[Frequency]]]:
    """Each set's own ranking, after the common one if there are several sets."""
    groups: defaultdict[str, list[Frequency]] = defaultdict(list)
    for concept in ranking:
        groups[concept.set].append(concept)
    own = [(name or "No set", groups[name]) for name in sorted(groups)]
    return [(ALL_SETS, ranking), *own] if len(own) > 1 else [*own]


def accumulate_shares(ranking: Sequence[Frequency]) -> list[float]:
    """For each rank, the share of the mentions that the concepts down to it have."""
    totals = np.cumsum([concept.mentions for concept in ranking])
    return (totals / totals[-1]).tolist()


def tabulate_ranking(ranking: Sequence[Frequency]) -> Table:
    ranks: defaultdict[str, int] = defaultdict(int)
    rows: list[list[Cell]] = []
    for rank, (concept, share) in enumerate(zip(ranking, accumulate_shares(ranking)), 1):
        ranks[concept.set] += 1
        rows.append([rank, ranks[concept.set], *concept, share])
    return Table(["rank", "rank in set", *Frequency._fields, "cumulative share"], rows)


def outline_ranking(ranking: Sequence[Frequency]) -> Table:
    """How few concepts make up most of each set's mentions."""
    rows: list[list[Cell]] = []
    for name, own in group_rankings(ranking):
        counts = [concept.mentions for concept in own]
        needed = np.searchsorted(accumulate_shares(own), [0.5, 0.9]) + 1
        commonest = own[0].name or own[0].id
        rows.append([name, sum(counts), len(own), *needed.tolist(), counts.count(1), commonest])
    header = ["Set", "Mentions", "Concepts", "For 50%", "For 90%", "Once only", "Commonest"]
    return Table(header, rows)
