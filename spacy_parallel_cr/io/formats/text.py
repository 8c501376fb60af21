"""Plain text: one document a file, with its line ends as they are."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..document import Document
from ..streams import decode, name_document, name_source, read_whole

_SIGNATURE = re.compile(r'\s*(<\?xml|<!doctype|<html|%pdf-|\{\\rtf|(\[\s*)?\{\s*")', re.IGNORECASE)


def read_text(path: Path) -> Iterator[Document]:
    yield Document(name_document(path), decode(read_whole(path), name_source(path)))


def find_foreign_signature(text: str) -> str | None:
    """The start of the text, if that is how XML, HTML, PDF, RTF or JSON starts."""
    found = _SIGNATURE.match(text)
    return found[1] if found else None
