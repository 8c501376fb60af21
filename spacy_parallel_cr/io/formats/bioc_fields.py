"""The fields of a BioC record, in the shape that it has in BioC JSON. A bad one is a ValueError."""

import json
import re
from typing import Any

from .wording import OFFSET

Record = dict[str, Any]


def simplify_key(key: str) -> str:
    return re.sub(r"[ _.-]", "", key.lower())


def find_infon(holder: Record, keys: list[str]) -> str:
    """The value of the first of these infons that has one."""
    infons = {simplify_key(key): value for key, value in get_infons(holder).items()}
    return next((text for key in keys if key in infons and (text := to_text(infons[key]))), "")


def to_text(value: Any) -> str:
    if isinstance(value, list):
        return "|".join(map(to_text, value))
    return "" if value is None else str(value)


def get_object(value: Any) -> Record:
    if not isinstance(value, dict):
        raise ValueError(f"expected an object, found {json.dumps(value):.40}")
    return value


def get_infons(holder: Record) -> Record:
    return get_object(holder.get("infons") or {})


def get_list(holder: Record, key: str) -> list[Record]:
    items = holder.get(key) or []
    if not isinstance(items, list):
        raise ValueError(f'"{key}" must be a list, found {json.dumps(items):.40}')
    return [get_object(item) for item in items]


def get_text(holder: Record) -> str:
    text = holder.get("text")
    if not isinstance(text, str | None):
        raise ValueError(f'"text" must be a string, found {json.dumps(text):.40}')
    return text or ""


def get_count(holder: Record, key: str) -> int:
    value = holder.get(key)
    # Data frames write whole numbers as 5.0.
    found = re.fullmatch(rf"\s*({OFFSET})(\.0*)?\s*", str(value))
    if not found:
        fault = "is missing" if value is None else f"must be a whole number, found {value!r:.40}"
        raise ValueError(f'"{key}" {fault}')
    return int(found[1])


def list_locations(annotation: Record) -> list[tuple[int, int]]:
    pairs = {
        (get_count(location, "offset"), get_count(location, "length"))
        for location in get_list(annotation, "locations")
    }
    return sorted((offset, offset + length) for offset, length in pairs if length)


def list_text_holders(passage: Record) -> list[Record]:
    """The passage, or its sentences if they have the text."""
    sentences = get_list(passage, "sentences")
    holders = sentences if sentences and not get_text(passage).strip() else [passage]
    return sorted(holders, key=lambda holder: get_count(holder, "offset"))
