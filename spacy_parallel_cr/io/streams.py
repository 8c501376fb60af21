"""The bytes and lines of a file, of standard input or of an archive's member, plain or packed."""

import bz2
import gzip
import io
import lzma
import re
import shutil
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, BinaryIO, NamedTuple, cast

from ..errors import InputError
from .decoding import transcode

STANDARD_STREAM = Path("-")
GZIP_SUFFIX = ".gz"
# The most bytes that are held at once: a line, a text file, an XML record or a JSON value.
MAX_RECORD_SIZE = 128 << 20
# Text unpacks to about 5 times its size. What is larger than a record may not exceed this.
MAX_EXPANSION = 200
_UNPACKERS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh[1-9]1AY&SY": bz2.open,
    b"\xfd7zXZ\0": lzma.open,
}
_MAGIC_SIZE = 10
_HEAD_SIZE = 1 << 16
# A place for messages, and the bytes there.
Line = tuple[str, bytes]


class ReadOptions(NamedTuple):
    """What a user has said about their files."""

    encoding: str | None = None
    text_columns: tuple[str, ...] = ()
    id_column: str | None = None
    sheet: str | None = None


NO_OPTIONS = ReadOptions()


class Input(NamedTuple):
    path: Path
    options: ReadOptions = NO_OPTIONS
    # An archive's member is open already, and its path only names it.
    file: IO[bytes] | None = None


Readable = Path | Input


def to_input(source: Readable) -> Input:
    return source if isinstance(source, Input) else Input(source)


class _Rewound(io.RawIOBase):
    """A pipe with the bytes that were taken from it put back."""

    def __init__(self, head: bytes, rest: Any) -> None:
        self._head, self._rest = io.BytesIO(head), rest
        self.n_read = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._head.readinto(buffer) or self._read_on(buffer)
        self.n_read += size
        return size

    def _read_on(self, buffer: Any) -> int:
        return self._rest.readinto1(buffer)


class _Unpacked(_Rewound):
    def __init__(self, packed: _Rewound, unpack: Callable[[Any], Any], name: Path) -> None:
        super().__init__(b"", unpack(io.BufferedReader(packed, _HEAD_SIZE)))
        self._packed, self._name = packed, name
        self._damage: InputError | None = None

    def _read_on(self, buffer: Any) -> int:
        check_expansion(self._packed.n_read, self.n_read, self._name)
        if self._damage is None:
            try:
                return super()._read_on(buffer)
            except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
                packing = "gzip" if isinstance(self._rest, gzip.GzipFile) else "packing"
                self._damage = InputError(
                    f"{self._name}: damaged or incomplete {packing}: {error}."
                )
        raise self._damage


def check_expansion(packed_size: int, size: int, name: Path) -> None:
    if size > max(MAX_RECORD_SIZE, MAX_EXPANSION * packed_size):
        raise InputError(
            f"{name}: unpacks to more than {MAX_EXPANSION} times its size, which no text does. "
            "The rest was not read."
        )


def check_record_size(size: int, place: object) -> None:
    if size > MAX_RECORD_SIZE:
        raise InputError(
            f"{place}: a record of more than {MAX_RECORD_SIZE >> 20} MiB. Split it. The rest of "
            "the file was not read."
        )


# A pipe cannot be opened twice, so one that was looked into waits here for its reader.
_WAITING: dict[Path, tuple[BinaryIO, ExitStack]] = {}


def name_source(source: Readable) -> Path:
    """What messages and document IDs call a source."""
    path = to_input(source).path
    return Path("stdin") if path == STANDARD_STREAM else path


def strip_gzip(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == GZIP_SUFFIX else path


def name_document(source: Readable) -> str:
    return strip_gzip(name_source(source)).stem


def is_read_once(source: Readable) -> bool:
    """Whether it is a pipe, or an archive's member."""
    path, _, file = to_input(source)
    return file is not None or path == STANDARD_STREAM or (path.exists() and not path.is_file())


def unpack(file: IO[bytes], name: Path) -> BinaryIO:
    magic = file.read(_MAGIC_SIZE)
    raw = _Rewound(magic, file)
    unpacker = next((u for pattern, u in _UNPACKERS.items() if re.match(pattern, magic)), None)
    return io.BufferedReader(_Unpacked(raw, unpacker, name) if unpacker else raw, _HEAD_SIZE)


def _open(source: Readable) -> tuple[BinaryIO, ExitStack]:
    path, _, file = to_input(source)
    if file is None and path in _WAITING:
        return _WAITING.pop(path)
    with ExitStack() as stack:
        if file is None:
            is_standard = path == STANDARD_STREAM
            file = sys.stdin.buffer if is_standard else stack.enter_context(path.open("rb"))
        return unpack(file, name_source(path)), stack.pop_all()


@contextmanager
def open_source(source: Readable) -> Iterator[BinaryIO]:
    file, stack = _open(source)
    with stack:
        yield file


@contextmanager
def open_text(source: Readable) -> Iterator[BinaryIO]:
    """In UTF-8, whatever the file is in."""
    with open_source(source) as file:
        yield transcode(file, to_input(source).options.encoding, name_source(source))


@contextmanager
def open_seekable(source: Readable) -> Iterator[IO[bytes]]:
    """For formats whose index is at their end. A pipe is copied to a temporary file."""
    path = to_input(source).path
    if not is_read_once(source) and strip_gzip(path) == path:
        with path.open("rb") as file:
            yield file
        return
    with open_source(source) as pipe, TemporaryFile() as copy:
        shutil.copyfileobj(pipe, copy)
        copy.seek(0)
        yield copy


def look_ahead(file: IO[bytes]) -> tuple[bytes, BinaryIO]:
    """The first bytes, and a stream that gives them again."""
    head = b""
    try:
        while len(head) < _HEAD_SIZE and (chunk := cast(Any, file).read1(_HEAD_SIZE)):
            head += chunk
    except InputError:
        # The reader gets what a truncated download has, and then meets this error itself.
        if not head:
            raise
    return head, io.BufferedReader(_Rewound(head, file), _HEAD_SIZE)


def peek_source(path: Path) -> bytes:
    """The first bytes, unpacked. `open_source` gives them again."""
    _WAITING.pop(path, None)
    file, stack = _open(path)
    with stack:
        try:
            head, file = look_ahead(file)
        finally:
            # Even after a fault, or the reader would take the pipe for empty.
            if is_read_once(path):
                _WAITING[path] = file, stack.pop_all()
        return head


def read_lines(source: Readable, keep_ends: bool = False) -> Iterator[Line]:
    """Each line with its place, undecoded, so that a bad one need not stop the rest."""
    with open_text(source) as file:
        yield from split_lines(file, name_source(source), keep_ends)


def split_lines(file: IO[bytes], path: Path, keep_ends: bool = False) -> Iterator[Line]:
    name, number = str(path), 1
    for chunk in iter(partial(file.readline, MAX_RECORD_SIZE + 1), b""):
        check_record_size(len(chunk), f"{name}, line {number}")
        for line in chunk.splitlines(keep_ends):
            yield f"{name}, line {number}", line
            number += 1


def read_whole(source: Readable) -> bytes:
    data = bytearray()
    with open_text(source) as file:
        # One call of `read` would set aside room for all that is allowed.
        while chunk := file.read(_HEAD_SIZE):
            data += chunk
            check_record_size(len(data), name_source(source))
    return bytes(data)
