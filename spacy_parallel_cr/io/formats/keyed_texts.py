"""A file with one text a line, after its key, and annotations kept in other files."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TypeVar

from ...errors import InputError
from ..decoding import decode
from ..streams import read_lines

_Text = TypeVar("_Text")


def match_lines(path: Path, line: str, expected: str) -> Iterator[tuple[str, re.Match[str]]]:
    """The place and the match of each line that is not blank."""
    pattern = re.compile(line, re.DOTALL)
    for place, data in read_lines(path):
        text = decode(data, place)
        if found := pattern.fullmatch(text):
            yield place, found
        elif text.strip():
            raise InputError(f"{place}: expected '{expected}', found {text[:60]!r}.")


def read_keyed_texts(path: Path, line: str, expected: str) -> dict[str, str]:
    """`line` has a group for the key and one for the text."""
    texts: dict[str, str] = {}
    for place, found in match_lines(path, line, expected):
        if texts.setdefault(found[1], found[2]) != found[2]:
            raise InputError(f"{place}: an earlier line has another text for {found[1]!r}.")
    return texts


def look_up_text(texts: Mapping[str, _Text], key: str, place: object, path: Path) -> _Text:
    if key not in texts:
        raise InputError(f"{place}: {path.name} has no text for {key!r}.")
    return texts[key]
