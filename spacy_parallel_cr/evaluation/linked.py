"""The project's figures on the linked corpora, as JSON and Markdown."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import srsly

from ..corpora.linked import CORPUS
from ..io.atomic import write_file
from ..io.document import Document
from ..mentions import Mention
from .exact import ANY_ID, MEASURES, Scores, score_exactly
from .tables import markdown_table

_RATES = "precision", "recall", "f1"
Annotated = tuple[Document, Sequence[Mention]]


def report_linked(annotated: Iterable[Annotated], path: Path) -> None:
    """A row for each corpus and set. `path` has no suffix."""
    by_corpus = defaultdict(list)
    for document, mentions in annotated:
        by_corpus[document.meta[CORPUS]].append((document, mentions))
    scores = {corpus: score_exactly(own) for corpus, own in by_corpus.items()}
    strict, *others = *MEASURES, ANY_ID
    rows = [
        [
            name,
            corpus,
            len(by_corpus[corpus]),
            own["spans"]["gold"],
            *(own[strict][rate] if own[strict]["gold"] else "" for rate in _RATES),
            *(own[m]["f1"] if own[m]["gold"] else "" for m in others),
        ]
        for corpus, sets in scores.items()
        for name, own in sets.items()
    ]
    header = [
        "Set",
        "Corpus",
        "Articles",
        "Mentions",
        "P",
        "R",
        "F1",
        *(f"F1, {m}" for m in others),
    ]
    write_report(markdown_table(header, sorted(rows)), scores, path)


def report_systems(scores: Mapping[str, Scores], path: Path) -> None:
    """A row for each set, and their mean, with each system's scores for spans and IDs."""
    strict, names = next(iter(MEASURES)), sorted(next(iter(scores.values())))
    columns = [[own[n][strict][rate] for n in names] for own in scores.values() for rate in _RATES]
    header = ["Set", *(f"{label}, {system}" for system in scores for label in ("P", "R", "F1"))]
    rows = [*zip(names, *columns), ("Mean", *map(fmean, columns))]
    write_report(markdown_table(header, rows), scores, path)


def write_report(table: str, scores: Mapping[str, object], path: Path) -> None:
    print(table)
    write_file([table], path.with_suffix(".md"))
    write_file([srsly.json_dumps(scores, indent=2)], path.with_suffix(".json"))


def add_twin_spans(document: Document, twins: Mapping[str, str]) -> Document:
    """So that a twin can be scored by its spans, since its IDs are not the corpus's."""
    pairs = [
        (target, source) for target, source in twins.items() if source in (document.sets or ())
    ]
    spans = [
        Mention(m.fragments, t) for t, source in pairs for m in document.mentions if m.set == source
    ]
    sets = [*(document.sets or ()), *(target for target, _ in pairs)]
    return replace(document, mentions=document.mentions + spans, sets=sets)
