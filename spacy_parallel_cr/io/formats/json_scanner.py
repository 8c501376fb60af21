"""Step through a JSON file value by value, holding no more than one value in memory."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from ...errors import InputError
from ..streams import check_record_size

_STRING = rb'"(?:[^"\\]++|\\.)*+"'
_SPACE = re.compile(rb"\s*")
_SCALAR = re.compile(_STRING + rb'|[^\s",:\[\]{}]+(?=[\s,\]}])', re.DOTALL)
_TO_BRACKET = re.compile(rb'(?:[^"\[\]{}]++|%s)*+([\[\]{}])' % _STRING, re.DOTALL)
_CHUNK_SIZE = 1 << 16


class JsonScanner:
    def __init__(self, file: BinaryIO, name: Path) -> None:
        self.file, self.name = file, name
        self.buffer = file.read(_CHUNK_SIZE).removeprefix(BOM_UTF8)
        self.position = 0
        self.line = 1

    def peek(self) -> bytes:
        """The next byte that is not white space, or nothing at the end of the file."""
        while True:
            if found := _SPACE.match(self.buffer, self.position):
                self._take(len(found[0]))
            if self.position < len(self.buffer) or not self._read_more():
                return self.buffer[self.position : self.position + 1]

    def expect(self, mark: bytes) -> None:
        if self.peek() != mark:
            raise self.fail(f"expected {mark.decode()!r}")
        self._take(1)

    def step_through(self, opening: bytes, closing: bytes) -> Iterator[None]:
        """Stop before each member of an array or object, which the caller must take."""
        self.expect(opening)
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self.expect(b",")
        self.expect(closing)

    def take_value(self) -> bytes:
        """The next value, unparsed. Only its quotes and brackets need to be in order."""
        if self.peek() not in (b"[", b"{"):
            return self._take(len(self._match(_SCALAR, 0)[0]))
        depth = length = 0
        while depth or not length:
            found = self._match(_TO_BRACKET, length)
            depth += 1 if found[1] in b"[{" else -1
            length += len(found[0])
        return self._take(length)

    def fail(self, reason: str) -> InputError:
        return InputError(
            f"{self.name}, line {self.line}: not JSON in UTF-8 ({reason}). "
            "The rest of the file was not read."
        )

    def _match(self, pattern: re.Pattern[bytes], skip: int) -> re.Match[bytes]:
        while not (found := pattern.match(self.buffer, self.position + skip)):
            if not self._read_more():
                raise self.fail("the value here is missing or does not end")
        return found

    def _take(self, length: int) -> bytes:
        data = self.buffer[self.position : self.position + length]
        self.position += length
        self.line += data.count(b"\n")
        return data

    def _read_more(self) -> bool:
        rest = self.buffer[self.position :]
        check_record_size(len(rest), f"{self.name}, line {self.line}")
        # Doubling keeps the time for a long value linear.
        chunk = self.file.read(max(_CHUNK_SIZE, len(rest)))
        self.buffer, self.position = rest + chunk, 0
        return bool(chunk)
