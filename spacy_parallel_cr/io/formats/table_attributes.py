"""The attributes that a table holds otherwise, so that people can read them and join on them."""

from collections.abc import Iterable, Mapping
from typing import Any

from ...mentions import SENTENCE, XREFS
from .wording import flatten

SENTENCE_OFFSETS = f"{SENTENCE}_start", f"{SENTENCE}_end"
# A table has no document's text, so a mention that is read from one keeps its sentence's here.
SENTENCE_TEXT = f"{SENTENCE}_text"
SEPARATOR = "|"


def name_columns(names: Iterable[str]) -> list[str]:
    return [own for name in names for own in (name, *SENTENCE_OFFSETS * (name == SENTENCE))]


def read_sentence(attributes: Mapping[str, Any]) -> tuple[int, int] | None:
    """Its offsets. Another tool's attribute of that name may be anything."""
    own = attributes.get(SENTENCE)
    is_pair = isinstance(own, list | tuple) and [type(offset) for offset in own] == [int, int]
    return (own[0], own[1]) if own and is_pair else None


def spell_out_sentence(attributes: Mapping[str, Any], text: str) -> dict[str, Any]:
    """With the sentence's words in the place of its offsets, which follow them."""
    if not (offsets := read_sentence(attributes)):
        return dict(attributes)
    words = " ".join(text[slice(*offsets)].split()) or attributes.get(SENTENCE_TEXT, "")
    values = {**attributes, SENTENCE: flatten(str(words)), **dict(zip(SENTENCE_OFFSETS, offsets))}
    return {name: values[name] for name in name_columns(attributes) if name != SENTENCE_TEXT}


def to_cells(attributes: Mapping[str, Any], text: str) -> dict[str, Any]:
    cells = spell_out_sentence(attributes, text)
    if isinstance(xrefs := cells.get(XREFS), list) and all(map(_is_plain_id, xrefs)):
        cells[XREFS] = SEPARATOR.join(xrefs)
    return cells


def from_cells(cells: dict[str, Any]) -> dict[str, Any]:
    if offsets := read_sentence({SENTENCE: [cells.get(name) for name in SENTENCE_OFFSETS]}):
        words = {SENTENCE_TEXT: cells[SENTENCE]} if SENTENCE in cells else {}
        cells = {k: v for k, v in cells.items() if k not in SENTENCE_OFFSETS}
        cells |= {SENTENCE: list(offsets), **words}
    if isinstance(xrefs := cells.get(XREFS), str):
        cells[XREFS] = xrefs.split(SEPARATOR)
    return cells


def _is_plain_id(value: object) -> bool:
    return isinstance(value, str) and ":" in value and SEPARATOR not in value
