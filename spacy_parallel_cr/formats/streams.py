"""The bytes and lines of a file, or of standard input."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import BinaryIO

from ..errors import InputError

STANDARD_STREAM = Path("-")


def name_source(path: Path) -> Path:
    """What messages and document IDs call a source."""
    return Path("stdin") if path == STANDARD_STREAM else path


def open_source(path: Path) -> AbstractContextManager[BinaryIO]:
    return nullcontext(sys.stdin.buffer) if path == STANDARD_STREAM else path.open("rb")


def read_lines(path: Path) -> Iterator[tuple[str, bytes]]:
    """Each line with its place, undecoded, so that a bad one need not stop the rest."""
    with open_source(path) as file:
        lines = (line for chunk in file for line in chunk.splitlines())
        for number, line in enumerate(lines, 1):
            yield f"{name_source(path)}, line {number}", line


def decode(data: bytes, place: object) -> str:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{place}: not UTF-8 at byte {error.start}. Save it as UTF-8.") from None
    # UTF-16 without a byte-order mark is often valid UTF-8.
    if "\0" in text:
        raise InputError(f"{place}: not UTF-8 text: it has NUL bytes. Save it as UTF-8.")
    return text
