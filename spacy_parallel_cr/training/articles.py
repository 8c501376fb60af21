"""Gold documents, each with what taggers that were not trained on it made of its text."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from typing import NamedTuple

import spacy
from spacy.vocab import Vocab

from ..components.evidence import read_tagged
from ..corpora.sources import CONVENTIONS
from ..io.docbin import read_docs, write_docs
from ..io.document import Document
from ..linking.dictionary import Dictionary
from ..linking.evidence import Tagged
from ..mentions import HARMONISER, MATCHER
from .runs import Run

HELD_OUT = "held-out.spacy"


class Article(NamedTuple):
    gold: Document
    text: Tagged
    fold: int = 0


def follow_conventions(
    dictionary: Dictionary, articles: Iterable[Article]
) -> dict[str | None, Dictionary]:
    """A copy of the dictionary for each of the conventions that the articles follow."""
    copies = {article.gold.meta.get(CONVENTIONS): copy(dictionary) for article in articles}
    for conventions, own in copies.items():
        own.follow(conventions)
    return copies


def predict_held_out(run: Run) -> None:
    nlp = spacy.load(run.model, exclude=[MATCHER, HARMONISER])
    write_docs((nlp(document.text) for document in run.read_held_out()), run.output / HELD_OUT)


def read_articles(runs: Sequence[Run], documents: Sequence[Document]) -> Iterator[Article]:
    """`runs` has the finished run of each fold, and `documents` is their corpus."""
    for run in runs:
        docs = read_docs(run.output / HELD_OUT, Vocab())
        for gold, doc in zip(run.select_held_out(documents), docs, strict=True):
            yield Article(gold, read_tagged(doc), run.fold)
