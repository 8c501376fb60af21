"""The XML of OSIRIS: articles whose title and abstract have a tag around each mention."""

from collections.abc import Iterator
from pathlib import Path

from ...errors import InputError
from ...mentions import Mention
from ..document import Document
from .sentences import Sentence, join_sentences
from .xml_records import Element, get_name, read_xml_records
from .xml_text import find_text


def read_inline_xml(path: Path) -> Iterator[Document | InputError]:
    return read_xml_records(path, "Articles", ["Article"], _parse_article)


def _parse_article(element: Element, place: str) -> Iterator[Document]:
    pmid = find_text(element, "Pmid")
    parts = []
    for part in element.iterchildren("Title", "Abstract"):
        mentions: list[Mention] = []
        parts.append(Sentence(_unmark(part, 0, mentions), mentions, part.tag.lower()))
    if not (pmid and parts):
        raise ValueError("an <Article> needs a <Pmid>, and a <Title> or an <Abstract>")
    yield join_sentences(pmid, parts)


def _unmark(element: Element, offset: int, mentions: list[Mention]) -> str:
    """The text of an element that starts at `offset`. Its tags are added to `mentions`."""
    text = element.text or ""
    for child in element:
        start = offset + len(text)
        words = _unmark(child, start, mentions)
        mentions.append(Mention(((start, start + len(words)),), get_name(child)))
        text += words + (child.tail or "")
    return text
