"""Plain text: one document a file, with its line ends as they are."""

import re
from collections.abc import Iterator

from ..decoding import decode
from ..document import Document
from ..streams import Readable, name_document, name_source, read_whole

_SIGNATURE = re.compile(r'\s*(<\?xml|<!doctype|<html|%pdf-|\{\\rtf|(\[\s*)?\{\s*")', re.IGNORECASE)


def read_text(path: Readable) -> Iterator[Document]:
    yield Document(name_document(path), decode(read_whole(path), name_source(path), "utf-8"))


def find_foreign_signature(text: str) -> str | None:
    """The start of the text, if that is how XML, HTML, PDF, RTF or JSON starts."""
    found = _SIGNATURE.match(text)
    return found[1] if found else None
