"""Stream the records of a JSON file: alone, in a list, in a collection or one after another."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import ijson

# The C backends lose half a surrogate pair, and crash on a very long integer.
from ijson.backends.python import basic_parse_coro

from ...errors import InputError
from ..decoding import ADVICE
from ..streams import check_record_size

_NOT_READ = "The rest of the file was not read."
_CHUNK_SIZE = 1 << 16
_STRING = rb'"(?>(?:[^"\\]++|\\.)*)"'
_TO_LAST_STRING = re.compile(rb'(?:[^"]*+%s)+' % _STRING)
_STRING_OR_CONSTANT = re.compile(rb"(%s)|NaN|-?Infinity" % _STRING)
_DEPTH_CHANGES = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}


class JsonRecords:
    """Each record with its place. ijson gets a line at a time, so `line` is that of its event."""

    def __init__(self, file: BinaryIO, name: Path, lists: Collection[str]) -> None:
        """An object with one of the keys `lists` is a collection of records."""
        self.file, self.name, self.lists = file, name, lists
        self.line, self.record_size, self.is_blank = 1, 0, True

    @property
    def place(self) -> str:
        return f"{self.name}, line {self.line}"

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        events = self._parse()
        for event, value in events:
            if event == "start_map":
                yield from self._read_object(events)
            elif event not in ("start_array", "end_array"):
                yield self.place, value
            self.record_size = 0

    def _read_object(self, events: Iterator[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
        """Each document of a collection, or the object itself if it is no collection."""
        place, members, is_collection = self.place, {}, False
        for _, key in iter(events.__next__, ("end_map", None)):
            first = next(events)
            if key not in self.lists:
                members[key] = _build_value(first, events)
            elif first[0] == "start_array":
                is_collection = True
                for first in iter(events.__next__, ("end_array", None)):
                    self.record_size = 0
                    yield self.place, _build_value(first, events)
            else:
                raise InputError(f'{self.place}: "{key}" must be a list. {_NOT_READ}')
        if not is_collection:
            yield place, members

    def _parse(self) -> Iterator[tuple[str, Any]]:
        events = ijson.sendable_list()
        parser = basic_parse_coro(events, multiple_values=True, use_float=True)
        try:
            for piece in self._cut():
                parser.send(_replace_constants(piece))
                yield from events
                events.clear()
            parser.close()
            yield from events
        except (ijson.JSONError, json.JSONDecodeError) as error:
            yield from events
            if self.is_blank:
                raise InputError(f"{self.name}: the file is empty.") from None
            reason = getattr(error, "msg", str(error))
            message = f"{self.place}: not JSON ({reason:.100}). {_NOT_READ}"
            if "'utf-8' codec" in reason:
                message = f"{self.place}: not UTF-8. {ADVICE} {_NOT_READ}"
            raise InputError(message) from None
        finally:
            # Left to the garbage collector, an unfinished parser prints a traceback.
            with suppress(ijson.JSONError):
                parser.close()

    def _cut(self) -> Iterator[bytes]:
        """Each line. A long one comes in pieces that end with a string, and so cut no value."""
        rest = b""
        # Doubling keeps the time for a long string linear.
        while chunk := self.file.readline(max(_CHUNK_SIZE, len(rest))):
            self.record_size += len(chunk)
            check_record_size(self.record_size, self.place)
            data = rest + chunk
            self.is_blank &= not data.strip()
            if data.endswith(b"\n"):
                yield data
                self.line, rest = self.line + 1, b""
            elif found := _TO_LAST_STRING.match(data):
                yield found[0]
                rest = data[found.end() :]
            else:
                rest = data
        if rest:
            yield rest


def _replace_constants(piece: bytes) -> bytes:
    """Python writes a missing number as NaN, which is not JSON."""
    if b"NaN" in piece or b"Infinity" in piece:
        return _STRING_OR_CONSTANT.sub(lambda found: found[1] or b"null", piece)
    return piece


def _build_value(first: tuple[str, Any], events: Iterator[tuple[str, Any]]) -> Any:
    builder, depth = ijson.ObjectBuilder(), 0
    for event, value in chain([first], events):
        builder.event(event, value)
        depth += _DEPTH_CHANGES.get(event, 0)
        if not depth:
            break
    return builder.value
