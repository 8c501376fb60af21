"""A file of named arrays behind a JSON header, which can be mapped into memory."""

import json
import mmap
import struct
import zlib
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Array
from ..errors import InputError

_MAGIC = b"parallel-cr\0"
_PREAMBLE = struct.Struct(f"<{len(_MAGIC)}sI")
# It ends a file whose header says so. Those of the first release have none.
_CHECKSUM = struct.Struct("<I")
_PACKAGE = Path(__file__).parent.parent

Buffer = bytes | mmap.mmap


class _Arrays(dict[str, Array]):
    def __init__(self, source: object) -> None:
        self.source = source

    def __missing__(self, name: str) -> Array:
        raise InputError(f"{self.source}: damaged: it lacks the array {name!r}.")


def pack(meta: dict[str, Any], arrays: dict[str, Array]) -> bytes:
    return b"".join(render(meta, arrays))


def render(meta: dict[str, Any], arrays: dict[str, Array]) -> Iterator[bytes]:
    """In pieces, so that a large file need not be held twice."""
    layout = {name: [array.dtype.str, array.shape] for name, array in arrays.items()}
    header = json.dumps({"meta": meta, "arrays": layout, "checksum": True}).encode()
    start, checksum = _PREAMBLE.pack(_MAGIC, len(header)) + header, 0
    for part in chain([start], (array.tobytes() for array in arrays.values())):
        yield (padded := part.ljust(_aligned(len(part)), b"\0"))
        checksum = zlib.crc32(padded, checksum)
    yield _CHECKSUM.pack(checksum)


def unpack(data: Buffer, source: object) -> tuple[dict[str, Any], dict[str, Array]]:
    """The header and read-only views of the arrays. `source` names the data in errors."""
    try:
        magic, size = _PREAMBLE.unpack_from(data)
        if magic != _MAGIC:
            raise ValueError("it has another format")
        header = json.loads(data[_PREAMBLE.size : _PREAMBLE.size + size])
        offset = _aligned(_PREAMBLE.size + size)
        arrays = _Arrays(source)
        for name, (dtype, shape) in header["arrays"].items():
            arrays[name] = np.frombuffer(data, dtype, int(np.prod(shape)), offset).reshape(shape)
            offset += _aligned(arrays[name].nbytes)
        if header.get("checksum") and isinstance(data, bytes):
            _check_sum(data, offset)
        return header["meta"], arrays
    except (ValueError, TypeError, KeyError, AttributeError, SyntaxError, struct.error) as error:
        raise InputError(f"{source}: damaged, or not saved by this package: {error}") from None


def _check_sum(data: bytes, size: int) -> None:
    if data[size:] != _CHECKSUM.pack(zlib.crc32(memoryview(data)[:size])):
        raise ValueError("it does not match its checksum")


def open_file(path: Path) -> Buffer:
    """Only the package's own files are mapped, as Windows cannot save over one that is."""
    if path.absolute().is_relative_to(_PACKAGE):
        return map_file(path)
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be opened: {error}") from None


def map_file(path: Path) -> Buffer:
    try:
        with path.open("rb") as file:
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: cannot be opened: {error}") from None


def _aligned(size: int) -> int:
    return -(-size // 8) * 8
