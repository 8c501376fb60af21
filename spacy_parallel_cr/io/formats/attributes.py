"""Attributes in formats whose fields hold only text."""

import json
import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote, unquote

from ...mentions import XREFS, Mention
from ..document import Document
from .table_attributes import to_cells

_CONTROLS = "\0-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff"
_NEEDS_QUOTES = re.compile(rf"^$|^\s|\s$|[{_CONTROLS}\ud800-\udfff]")
_NEEDS_ESCAPE = re.compile(rf"^\s|\s$|[{_CONTROLS}]|%(?=[\dA-Fa-f]{{2}})")


def render_attributes(mention: Mention, document: Document) -> dict[str, str]:
    attributes = document.attributes.get(mention.key, {})
    return {name: _render_value(value) for name, value in attributes.items()}


def render_cells(mention: Mention, document: Document) -> dict[str, str]:
    """As `render_attributes`, for a table."""
    cells = to_cells(document.attributes.get(mention.key, {}), document.text)
    return {
        name: "" if (name, own) == (XREFS, "") else _render_value(own)
        for name, own in cells.items()
    }


def _render_value(value: Any) -> str:
    """JSON, but for a string that cannot be taken for anything else."""
    is_plain = isinstance(value, str) and not _NEEDS_QUOTES.search(value)
    if is_plain and _parse_value(value) == value:
        return value
    return json.dumps(value, separators=(",", ":"))


def parse_attributes(fields: Iterable[tuple[str, str]]) -> dict[str, Any]:
    """An empty field is no attribute."""
    return {unquote(name): _parse_value(text) for name, text in fields if name and text}


def _parse_value(text: str) -> Any:
    # Spreadsheets write TRUE, and data frames True.
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    try:
        value = json.loads(text)
        spelling = json.dumps(value, allow_nan=False)
    except (ValueError, RecursionError):
        return text
    # A version such as 1.10 is no number.
    return text if isinstance(value, int | float) and spelling != text else value


def escape_name(name: str, is_taken: bool = False) -> str:
    """A name that the format has taken for a field of its own gets its first letter encoded."""
    if is_taken:
        return "".join(f"%{byte:02X}" for byte in name[0].encode()) + escape_name(name[1:])
    return _NEEDS_ESCAPE.sub(lambda found: quote(found[0]), name)


def escape_as_word(text: str) -> str:
    return re.sub(r"[\s,|]", lambda found: quote(found[0]), escape_name(text))
