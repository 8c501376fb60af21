"""The JSON of the mutationCorpora collection: documents with a text and entities."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...errors import InputError
from ...mentions import Mention
from ..document import Document
from .text import read_text


def read_entity_json(path: Path) -> Iterator[Document]:
    """Mentions are unchecked, with the words that they quote as their name."""
    try:
        data = json.loads(next(read_text(path)).text)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not JSON ({error.msg}).") from None
    for number, record in enumerate(_get(data, "documents", list, path), 1):
        place = f"{path}, document {number}"
        fields = _get(record, "document", dict, place)
        mentions = [
            _parse_entity(entity, place) for entity in _get(fields, "entities", list, place)
        ]
        yield Document(_get(fields, "ID", str, place), _get(fields, "text", str, place), mentions)


def _parse_entity(entity: Any, place: str) -> Mention:
    span = _get(entity, "begin", int, place), _get(entity, "end", int, place)
    label, words = _get(entity, "type", str, place), _get(entity, "text", str, place)
    return Mention((span,), label.strip(), name=words)


def _get(record: Any, key: str, kind: type, place: object) -> Any:
    value = record.get(key) if isinstance(record, dict) else None
    if type(value) is not kind:
        raise InputError(f"{place}: expected {key!r} of type {kind.__name__}, found {value!r:.60}.")
    return value
