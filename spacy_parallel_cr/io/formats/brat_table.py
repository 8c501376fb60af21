"""The layout of the SETH corpus: a table of texts, and a brat file named after each."""

from collections.abc import Iterator
from pathlib import Path

from ..document import Document
from ..streams import name_document
from .keyed_texts import look_up_text, read_keyed_texts
from .standoff import read_quoted_mentions


def read_brat_table(path: Path, annotations: list[Path]) -> Iterator[Document]:
    """Mentions are unchecked, with the words that they quote as their name."""
    texts = read_keyed_texts(path, r"([^\t]+)\t([^\t]+)\t*", "ID<TAB>text")
    documents = {key: Document(key, text) for key, text in texts.items()}
    for file in annotations:
        document = look_up_text(documents, name_document(file), file, path)
        document.mentions += read_quoted_mentions([file])
    yield from documents.values()
