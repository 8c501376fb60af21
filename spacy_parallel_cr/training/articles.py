"""Gold documents, each with what taggers that were not trained on it made of its text."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import spacy
from spacy.vocab import Vocab

from ..components.evidence import read_tagged
from ..io.docbin import read_docs, write_docs
from ..io.document import Document
from ..linking.evidence import Tagged
from ..mentions import HARMONISER, MATCHER
from .runs import Run

HELD_OUT = "held-out.spacy"


class Article(NamedTuple):
    gold: Document
    text: Tagged
    fold: int = 0


def predict_held_out(run: Run) -> None:
    nlp = spacy.load(run.model, exclude=[MATCHER, HARMONISER])
    write_docs((nlp(document.text) for document in run.read_held_out()), run.output / HELD_OUT)


def read_articles(runs: Sequence[Run], documents: Sequence[Document]) -> Iterator[Article]:
    """`runs` has the finished run of each fold, and `documents` is their corpus."""
    for run in runs:
        docs = read_docs(run.output / HELD_OUT, Vocab())
        for gold, doc in zip(run.select_held_out(documents), docs, strict=True):
            yield Article(gold, read_tagged(doc), run.fold)
