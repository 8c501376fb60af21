"""Read the documents that are under review, and those that a file of decisions has reviewed."""

import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..errors import InputError
from ..mentions import merge_attributes
from .decisions import FORMAT, SUFFIX, Decision, read_log
from .document import Document
from .format_table import MENTION_READERS
from .pairing import read_with_texts
from .review import Review
from .streams import Readable, ReadOptions, is_read_once, name_source, to_input

MAX_MENTIONS = 500_000
MAX_CHARACTERS = 50_000_000
_READERS = {name: read for name, read in MENTION_READERS.items() if name != FORMAT}


def read_documents(path: Path, options: ReadOptions) -> list[Document]:
    """A fault stops it, since a review of the readable part alone would seem whole."""

    def fail(message: str) -> None:
        raise InputError(message)

    size = n_mentions = 0

    def admit(documents: Iterable[Document]) -> list[Document]:
        nonlocal size, n_mentions
        admitted = []
        for document in documents:
            size, n_mentions = size + len(document.text), n_mentions + len(document.mentions)
            if size > MAX_CHARACTERS or n_mentions > MAX_MENTIONS:
                raise InputError(
                    f"{path}: a review takes {MAX_MENTIONS:,} mentions and {MAX_CHARACTERS:,} "
                    "characters. Review a sample."
                )
            admitted.append(document)
        return admitted

    corpus = read_with_texts(path, None, _warn, fail, options, _READERS, admit)
    merged: dict[tuple[str, str], Document] = {}
    for document in (own.name_sets() for _, some in corpus for own in some if own.text.strip()):
        # The sets of one document can come from several files.
        if (first := merged.setdefault((document.id, document.text), document)) is not document:
            first.mentions += document.mentions
            first.attributes = merge_attributes(first.attributes, document.attributes)
    return list(merged.values())


def open_review(path: Path, documents: list[Document], decisions: list[Decision]) -> Review:
    review = Review(documents, decisions)
    if strays := sorted(review.strays):
        _warn(
            f"{len(strays):,} document(s) with decisions are no longer in {path}, or have another "
            f"text, such as {strays[0].id!r}. Those decisions are kept, and not applied."
        )
    return review


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=1)


def read_reviewed(source: Readable) -> Iterator[Document]:
    """The documents that have a decision."""
    if is_read_once(source):
        raise InputError(
            f"{name_source(source)}: a {SUFFIX} file must lie on the disk with its documents."
        )
    path, options, _ = to_input(source)
    documents, decisions = read_log(path)
    if not documents.exists():
        raise InputError(
            f"{path} has the decisions on {documents}, which is gone. Put it back, or put its new "
            "name into the first line."
        )
    review = open_review(documents, read_documents(documents, options), decisions)
    return review.export(review.list_reviewed())
