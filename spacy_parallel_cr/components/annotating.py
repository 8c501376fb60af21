"""Run a pipeline over a stream of plain documents."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from spacy.language import Language
from spacy.tokens import Doc

from ..errors import InputError
from ..formats.document import Document
from ..mentions import CONCEPTS, get_mentions, get_sets

BATCH_CHARACTERS = 50_000
_SURROGATE = re.compile("[\ud800-\udfff]")


def annotate_documents(
    nlp: Language, documents: Iterable[Document], fail: Callable[[str], None]
) -> Iterator[Document]:
    """Each document with its mentions, in order. `fail` is told of each that is left out."""
    for batch in _make_batches(keep_usable(documents, nlp.max_length, fail)):
        # Outside a memory zone the vocabulary would grow with every new word.
        with nlp.memory_zone():
            docs = nlp.pipe(document.text for document in batch)
            annotated = [_add_mentions(document, doc) for doc, document in zip(docs, batch)]
        yield from annotated


def _add_mentions(document: Document, doc: Doc) -> Document:
    if document.deleted:
        return document
    if CONCEPTS not in doc.spans:
        raise InputError("This pipeline reports no concepts. Add a 'harmoniser' to it.")
    return replace(document, mentions=get_mentions(doc), sets=get_sets(doc))


def keep_usable(
    documents: Iterable[Document], max_length: int, fail: Callable[[str], None]
) -> Iterator[Document]:
    for document in documents:
        if len(document.text) > max_length:
            fail(
                f"Document {document.id!r} has {len(document.text):,} characters, and the "
                f"pipeline takes {max_length:,}. Split it."
            )
        elif found := _SURROGATE.search(document.text):
            fail(f"Document {document.id!r} has {found[0]!r}, no character, at {found.start()}.")
        else:
            yield document


def _make_batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        size += len(document.text) + 1
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
