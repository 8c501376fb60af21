"""Gold documents, each with what taggers that were not trained on it made of its text."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import spacy
from spacy.vocab import Vocab

from ..components.evidence import read_id_evidence, read_span_evidence
from ..io.docbin import read_docs, write_docs
from ..io.document import Document
from ..linking.evidence import IdEvidence, SpanEvidence
from ..mentions import HARMONISER, MATCHER
from ..text.tokenizer import Tokens
from .runs import Run

HELD_OUT = "held-out.spacy"


class Article(NamedTuple):
    gold: Document
    tokens: Tokens
    spans: SpanEvidence | None = None
    ids: IdEvidence | None = None
    fold: int = 0


def predict_held_out(run: Run) -> None:
    nlp = spacy.load(run.model, exclude=[MATCHER, HARMONISER])
    write_docs((nlp(document.text) for document in run.read_held_out()), run.output / HELD_OUT)


def read_articles(runs: Sequence[Run], documents: Sequence[Document]) -> Iterator[Article]:
    """`runs` has the finished run of each fold, and `documents` is their corpus."""
    for run in runs:
        docs = read_docs(run.output / HELD_OUT, Vocab())
        for gold, doc in zip(run.select_held_out(documents), docs, strict=True):
            evidence = read_span_evidence(doc), read_id_evidence(doc)
            yield Article(gold, Tokens(gold.text), *evidence, run.fold)
