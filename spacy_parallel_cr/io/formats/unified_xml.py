"""The XML of the PPI, DDI and SCAI miRNA corpora: documents of sentences with entities."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ...errors import InputError
from ...mentions import Mention
from ..document import Document
from ..streams import name_document
from .sentences import Sentence, join_sentences
from .wording import parse_fragments
from .xml_records import Element, read_xml_records

_OFFSETS = re.compile(r"\s*\d+-\d+(\s*[,;]\s*\d+-\d+)*\s*")
_POSITION = re.compile(r"\.s(\d+)$")


def read_unified_xml(path: Path) -> Iterator[Document | InputError]:
    """Mentions are unchecked, with the words that they quote as their name."""
    return read_xml_records(path, "corpus", ["document"], partial(_parse_document, path))


def _parse_document(path: Path, element: Element, place: str) -> Iterator[Document]:
    # A file with a single document is named after its source.
    own_id = name_document(path) if element.getparent() is None else element.get("id")
    document_id = element.get("PMID") or element.get("origId") or own_id
    if not document_id:
        raise ValueError("a <document> needs an id")
    sentences = element.findall("sentence")
    positions = [_POSITION.search(sentence.get("origId", "")) for sentence in sentences]
    if all(positions):
        numbers = [int(found[1]) for found in positions if found]
        sentences = [sentences[i] for i in sorted(range(len(numbers)), key=numbers.__getitem__)]
    yield join_sentences(document_id, map(_parse_sentence, sentences))


def _parse_sentence(element: Element) -> Sentence:
    text = element.get("text")
    if text is None:
        raise ValueError(f"the sentence {element.get('id', '')!r} has no attribute 'text'")
    return Sentence(text, [_parse_entity(entity) for entity in element.iterfind("entity")])


def _parse_entity(element: Element) -> Mention:
    field = element.get("charOffset", "")
    if not _OFFSETS.fullmatch(field):
        raise ValueError(
            f"the entity {element.get('id', '')!r} needs a charOffset such as '0-4', "
            f"found {field!r}"
        )
    return Mention(
        parse_fragments(field), element.get("type", "").strip(), name=element.get("text", "")
    )
