"""Seeded choices of documents."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from ..corpora.aggregate import Corpus
from ..io.document import Document
from .records import fingerprint

QUICK_TRAIN_CHARACTERS = 12_000
QUICK_TEST_CHARACTERS = 5_000


def draw_rank(seed: int, corpus: str, document: Document) -> str:
    """A document's place in a shuffle, whichever other documents take part."""
    return fingerprint(seed, corpus, document.id)


def take_quick_sample(corpus: Corpus, seed: int) -> Corpus:
    def take(documents: Sequence[Document], n_characters: int) -> list[Document]:
        shuffled = sorted(documents, key=lambda document: draw_rank(seed, corpus.name, document))
        starts = accumulate((len(document.text) for document in shuffled), initial=0)
        return [
            _cut(document, n_characters - start)
            for document, start in zip(shuffled, starts)
            if start < n_characters
        ]

    return replace(
        corpus,
        train=take(corpus.train, QUICK_TRAIN_CHARACTERS),
        test=take(corpus.test, QUICK_TEST_CHARACTERS),
    )


def _cut(document: Document, length: int) -> Document:
    """The document up to the first line end after `length`. A full text would fill the sample."""
    end = document.text.find("\n", length)
    if end < 0:
        return document
    mentions = [mention for mention in document.mentions if mention.end <= end]
    return replace(document, text=document.text[:end], mentions=mentions, passages=[])
