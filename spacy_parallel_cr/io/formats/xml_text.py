"""Turn marked-up prose into a document's text and passages."""

import re
from collections.abc import Iterable
from typing import Any

from lxml import etree

from ..document import Document
from .sentences import Sentence, join_sentences
from .xml_records import Element

_XML_SPACE = re.compile(r"[\t\r\n][ \t\r\n]*| [ \t\r\n]+")
_KEPT_SPACE = "\ufdd0"


def collapse_space(text: str) -> str:
    """Line ends and indentation in XML are layout. Other spaces, such as U+00A0, are text."""
    return _XML_SPACE.sub(" ", text).strip(" ")


def flatten_formulae(record: Element) -> None:
    """Leave each MathML formula as its characters. Between its elements, white space is layout."""
    # Annotations say the formula again, in TeX.
    etree.strip_elements(record, "{*}annotation", "{*}annotation-xml", with_tail=False)
    for math in list(record.iter("{*}math")):
        # These spaces are meant, so they are hidden from what strips the others.
        for words in math.iter("{*}mtext", "{*}mspace"):
            text = words.text or " " * words.tag.endswith("mspace")
            words.text = (text.strip() if "\n" in text else text).replace(" ", _KEPT_SPACE)
        math.text = "".join(text.strip() for text in math.itertext()).replace(_KEPT_SPACE, " ")
        del math[:]
    for wrapper in record.iter("{*}inline-formula", "{*}alternatives"):
        wrapper.text = _drop_indentation(wrapper.text)
        for child in wrapper:
            child.tail = _drop_indentation(child.tail)


def _drop_indentation(text: str | None) -> str | None:
    return None if text and text.isspace() and "\n" in text else text


def get_text(element: Element | None) -> str:
    return "" if element is None else collapse_space("".join(element.itertext()))


def find_text(element: Element, *paths: str) -> str:
    """The first text that one of these paths leads to."""
    texts = (get_text(found) for path in paths for found in element.iterfind(path))
    return next(filter(None, texts), "")


def parse_year(date: str) -> int | None:
    found = re.search(r"\d{4}", date)
    return int(found[0]) if found else None


def join_passages(
    document_id: str, parts: Iterable[tuple[str, str]], meta: dict[str, Any]
) -> Document:
    """A document with one line for each (type, text). Empty parts and metadata are left out."""
    document = join_sentences(document_id, (Sentence(text, [], kind) for kind, text in parts))
    document.meta = {key: value for key, value in meta.items() if value}
    return document
