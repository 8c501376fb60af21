"""The best score that one label a token allows: Table 1 of Furrer et al. 2020."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import product
from typing import NamedTuple, get_args

import numpy as np

from ..evaluation.metric import Counts, Hierarchy, SetMetric
from ..evaluation.tables import Cell, Table
from ..io.document import Document
from ..mentions import group_by_set
from ..text.simplify import Unification, Unnesting, simplify
from ..text.tokenizer import Tokens
from .published import read_published

SIMPLIFICATIONS = list(product(get_args(Unification), get_args(Unnesting)))


class _AlphanumericTokens(Tokens):
    """Runs of ASCII letters and digits, as the paper's converter cuts a text. Offsets only."""

    def __init__(self, text: str) -> None:
        spans = [found.span() for found in re.finditer(r"[0-9A-Za-z]+|\S", text)]
        self.starts, self.ends = np.array(spans, np.int64).reshape(-1, 2).T.copy()


TOKENISATIONS: dict[str, type[Tokens]] = {"ours": Tokens, "alphanumeric": _AlphanumericTokens}


class Case(NamedTuple):
    set: str
    tokens: str
    unification: Unification
    unnesting: Unnesting


def measure_bounds(
    documents: Iterable[Document], hierarchies: Mapping[str, Hierarchy]
) -> dict[Case, Counts]:
    """Score the simplified mentions against those that they were made from."""
    totals: defaultdict[Case, Counts] = defaultdict(Counts)
    metrics: dict[str, SetMetric] = {}
    for document in documents:
        tokenised = {label: cut(document.text) for label, cut in TOKENISATIONS.items()}
        for name, gold in group_by_set(document.mentions).items():
            metric = metrics.setdefault(name, SetMetric(name, hierarchies.get(name)))
            # Most simplifications of a document come out the same, and scoring is the slow part.
            scored: dict[object, Counts] = {}
            for (label, tokens), rules in product(tokenised.items(), SIMPLIFICATIONS):
                outcome = tuple(
                    span.mention._replace(fragments=(tokens.offsets(span.start, span.end),))
                    for span in simplify(gold, tokens, *rules)
                )
                if outcome not in scored:
                    scored[outcome] = metric.count(gold, outcome)
                totals[Case(name, label, *rules)] += scored[outcome]
    return dict(sorted(totals.items(), key=lambda entry: entry[0].set))


def tabulate_bounds(bounds: Mapping[Case, Counts]) -> Table:
    measures = ["gold", "predicted", "precision", "recall", "f1", "ser"]
    return Table(
        [*Case._fields, "gold", "kept", *measures[2:], "paper f1"],
        [
            [*case, *(getattr(counts, key) for key in measures), _find_published(case)]
            for case, counts in bounds.items()
        ],
    )


def outline_bounds(bounds: Mapping[Case, Counts]) -> Table:
    """F1 alone, with a column for each simplification and the paper's row under each set's."""
    rows: list[list[Cell]] = []
    for name in dict.fromkeys(case.set for case in bounds):
        for label in TOKENISATIONS:
            cases = [Case(name, label, *rules) for rules in SIMPLIFICATIONS]
            rows.append([name, label, *(bounds[case].f1 for case in cases)])
        if any(published := [_find_published(case) for case in cases]):
            rows.append([name, "(paper)", *published])
    labels = ["/".join(rules).replace("-span/keep-", "/") for rules in SIMPLIFICATIONS]
    return Table(["Set", "Tokens", *labels], rows)


def _find_published(case: Case) -> float | None:
    column = read_published()["simplification"].get(f"{case.unification} {case.unnesting}", {})
    return column.get(case.set)
