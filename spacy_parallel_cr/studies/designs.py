"""Which documents each point of a learning curve trains on (Galea et al. 2018, section 2.4)."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..corpora.aggregate import Corpus
from ..io.document import Document
from .names import Design
from .sampling import draw_rank

# At this ratio between sizes, a whole curve costs 1.7 trainings at full size.
SIZE_RATIO = 2.5
MAX_SIZE_RANGE = 100


class Step(NamedTuple):
    """One training. `corpus` is the one that the design trains on, has just added or leaves out."""

    corpus: str
    documents: list[Document]


def plan_steps(design: Design, corpora: Sequence[Corpus], n_points: int, seed: int) -> list[Step]:
    """Steps with the same documents have them in the same order, so designs can share a model."""
    # With one corpus, the other designs repeat this one or have nothing to train on.
    if len(corpora) == 1 and design != Design.MERGED:
        return []

    def grow(name: str, sources: Sequence[Corpus]) -> Iterator[Step]:
        documents = _shuffle(sources, seed)
        return (Step(name, documents[:size]) for size in choose_sizes(len(documents), n_points))

    if design == Design.MERGED:
        return list(grow("", corpora))
    if design == Design.SEQUENTIAL:
        # Small corpora come first: their effect still shows, and the steps cost least.
        ordered = sorted(corpora, key=lambda corpus: sum(len(d.text) for d in corpus.train))
        steps = [Step(c.name, _shuffle(ordered[:n], seed)) for n, c in enumerate(ordered, 1)]
        return steps if n_points > 1 else steps[-1:]
    if design == Design.SPECIFIC:
        return [step for corpus in corpora for step in grow(corpus.name, [corpus])]
    return [
        step
        for corpus in corpora
        for step in grow(corpus.name, [other for other in corpora if other is not corpus])
    ]


def choose_tests(
    design: Design, step: Step, corpora: Sequence[Corpus]
) -> dict[str, list[Document]]:
    # With two corpora, leaving one out is training on the other, whose model can then be shared.
    tests_one = design == Design.LEAVE_OUT and len(corpora) > 2
    return {c.name: c.test for c in corpora if not tests_one or c.name == step.corpus}


def choose_sizes(n_documents: int, n_points: int) -> list[int]:
    """Rising sizes in a geometric series that ends with all the documents."""
    size_range = min(MAX_SIZE_RANGE, n_documents)
    ratio = min(SIZE_RATIO, size_range ** (1 / max(n_points - 1, 1)))
    return sorted({round(n_documents / ratio**power) for power in range(n_points)})


def _shuffle(corpora: Sequence[Corpus], seed: int) -> list[Document]:
    ranked = [
        (draw_rank(seed, c.name, document), document) for c in corpora for document in c.train
    ]
    return [document for _, document in sorted(ranked, key=lambda pair: pair[0])]
