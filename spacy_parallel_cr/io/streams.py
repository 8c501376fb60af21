"""The bytes and lines of a file or of standard input, plain or gzipped."""

import gzip
import io
import sys
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, cast

from ..errors import InputError

STANDARD_STREAM = Path("-")
GZIP_SUFFIX = ".gz"
# The most bytes that are held at once: a line, a text file, an XML record or a JSON value.
MAX_RECORD_SIZE = 128 << 20
# Text unpacks to about 5 times its size. What is larger than a record may not exceed this.
MAX_EXPANSION = 200
_GZIP_MAGIC = b"\x1f\x8b"
_HEAD_SIZE = 1 << 16
# A place for messages, and the bytes there.
Line = tuple[str, bytes]


class _Rewound(io.RawIOBase):
    """A pipe with the bytes that were taken from it put back."""

    def __init__(self, head: bytes, rest: Any) -> None:
        self._head, self._rest = io.BytesIO(head), rest
        self.n_read = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._head.readinto(buffer) or self._rest.readinto1(buffer)
        self.n_read += size
        return size


class _Unzipped(_Rewound):
    def __init__(self, packed: _Rewound, name: Path) -> None:
        super().__init__(b"", gzip.GzipFile(fileobj=io.BufferedReader(packed, _HEAD_SIZE)))
        self._packed, self._name = packed, name

    def readinto(self, buffer: Any) -> int:
        check_expansion(self._packed.n_read, self.n_read, self._name)
        return super().readinto(buffer)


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


def name_source(path: Path) -> Path:
    """What messages and document IDs call a source."""
    return Path("stdin") if path == STANDARD_STREAM else path


def strip_gzip(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == GZIP_SUFFIX else path


def name_document(path: Path) -> str:
    return strip_gzip(name_source(path)).stem


def _open(path: Path, stack: ExitStack) -> BinaryIO:
    file: Any = (
        sys.stdin.buffer if path == STANDARD_STREAM else stack.enter_context(path.open("rb"))
    )
    magic = file.read(len(_GZIP_MAGIC))
    raw = _Rewound(magic, file)
    unzipped = _Unzipped(raw, name_source(path)) if magic == _GZIP_MAGIC else raw
    return io.BufferedReader(unzipped, _HEAD_SIZE)


@contextmanager
def _naming_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{name_source(path)}: damaged or incomplete gzip: {error}.") from None


@contextmanager
def open_source(path: Path) -> Iterator[BinaryIO]:
    file, stack = _WAITING.pop(path, (None, ExitStack()))
    with stack, _naming_damage(path):
        yield file or _open(path, stack)


def peek_source(path: Path) -> bytes:
    """The first bytes, unzipped. `open_source` gives them again."""
    with ExitStack() as stack, _naming_damage(path):
        file, head = _open(path, stack), b""
        try:
            while len(head) < _HEAD_SIZE and (chunk := cast(Any, file).read1(_HEAD_SIZE)):
                head += chunk
        except EOFError:
            # The reader gets what a truncated download has, and then meets this error itself.
            pass
        if path == STANDARD_STREAM or not path.is_file():
            _WAITING[path] = io.BufferedReader(_Rewound(head, file)), stack.pop_all()
        return head


def read_lines(path: Path, keep_ends: bool = False) -> Iterator[Line]:
    """Each line with its place, undecoded, so that a bad one need not stop the rest."""
    name = str(name_source(path))
    with open_source(path) as file:
        number = 1
        for chunk in iter(partial(file.readline, MAX_RECORD_SIZE + 1), b""):
            check_record_size(len(chunk), f"{name}, line {number}")
            for line in chunk.splitlines(keep_ends):
                yield f"{name}, line {number}", line.removeprefix(BOM_UTF8) if number == 1 else line
                number += 1


def read_whole(path: Path) -> bytes:
    with open_source(path) as file:
        data = file.read(MAX_RECORD_SIZE + 1)
    check_record_size(len(data), name_source(path))
    return data


def decode(data: bytes, place: object) -> str:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{place}: not UTF-8 at byte {error.start}. Save it as UTF-8.") from None
    # UTF-16 without a byte-order mark is often valid UTF-8.
    if "\0" in text:
        raise InputError(f"{place}: not UTF-8 text: it has NUL bytes. Save it as UTF-8.")
    return text
