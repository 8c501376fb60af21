"""spaCy's DocBin format in bounded memory.

A DocBin is one compressed MessagePack map, with a column for all documents' tokens, one for all
their span groups, and so on. spaCy holds it whole. Here each column waits in a temporary file.
"""

import gzip
import io
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab
from srsly.msgpack import Packer, Unpacker

from ..errors import InputError
from .decoding import ChunkReader
from .streams import check_expansion

# A part that is held in memory has about this many tokens, of which a Doc itself counts for some.
PART_TOKENS = 50_000
DOC_WEIGHT = 20
_CHUNK_SIZE = 1 << 16
_BYTE_COLUMNS = ("tokens", "spaces", "lengths")
_LIST_COLUMNS = ("cats", "flags", "span_groups", "user_data")
# MessagePack's codes for bytes, each with the size of the length that follows.
_LENGTH_SIZES = {0xC4: 1, 0xC5: 2, 0xC6: 4}
_MAX_COLUMN_SIZE = (1 << 32) - 1


class _Column:
    """It is written, and then read once."""

    def __init__(self, stack: ExitStack) -> None:
        self._file = stack.enter_context(TemporaryFile())  # noqa: SIM115
        self._writer = stack.enter_context(gzip.GzipFile("", "wb", 1, self._file))
        self.size = 0

    def write(self, data: bytes) -> None:
        self.size += self._writer.write(data)

    def open(self) -> gzip.GzipFile:
        self._writer.close()
        self._file.seek(0)
        return gzip.GzipFile("", "rb", fileobj=self._file)


def join_docbins(parts: Iterable[DocBin]) -> Iterator[bytes]:
    """What `to_bytes` gives for all the parts' Docs. Only their distinct strings are held."""
    packer = zlib.compressobj()
    yield from filter(None, map(packer.compress, _render_map(parts)))
    yield packer.flush()


def _render_map(parts: Iterable[DocBin]) -> Iterator[bytes]:
    packer, empty = Packer(use_bin_type=True), DocBin()
    strings: set[str] = set()
    n_docs = 0
    with ExitStack() as stack:
        columns = {key: _Column(stack) for key in (*_BYTE_COLUMNS, *_LIST_COLUMNS)}
        for part in parts:
            for key in "tokens", "spaces":
                for array in getattr(part, key):
                    columns[key].write(array.data if array.size else b"")
            columns["lengths"].write(np.array(list(map(len, part.tokens)), np.int32).tobytes())
            for key in _LIST_COLUMNS:
                columns[key].write(b"".join(map(packer.pack, getattr(part, key))))
            strings |= part.strings
            n_docs += len(part)
            if columns["tokens"].size > _MAX_COLUMN_SIZE:
                raise InputError(
                    f"A DocBin holds about {_MAX_COLUMN_SIZE // (8 * len(part.attrs)):,} tokens. "
                    "Split the input, and give a folder as --output."
                )
        heads = {"version": packer.pack(empty.version), "attrs": packer.pack(empty.attrs)}
        heads |= {key: _render_length(columns[key].size) for key in _BYTE_COLUMNS}
        heads["strings"] = packer.pack(sorted(strings))
        heads |= dict.fromkeys(_LIST_COLUMNS, packer.pack_array_header(n_docs))
        yield packer.pack_map_header(len(heads))
        for key, head in heads.items():
            yield packer.pack(key) + head
            if key in columns:
                yield from iter(partial(columns[key].open().read, _CHUNK_SIZE), b"")


def _render_length(length: int) -> bytes:
    code, size = next(pair for pair in _LENGTH_SIZES.items() if length < 256 ** pair[1])
    return bytes([code]) + length.to_bytes(size)


def split_docbin(file: IO[bytes], name: Path) -> Iterator[Doc]:
    """Only the distinct strings are held. Raises all sorts of errors if it is no DocBin."""
    with ExitStack() as stack:
        columns: defaultdict[str, _Column] = defaultdict(lambda: _Column(stack))
        head = _read_map(io.BufferedReader(ChunkReader(_decompress(file, name))), columns)
        tokens, spaces, lengths = (columns[key].open() for key in _BYTE_COLUMNS)
        lists = {key: _open_unpacker(columns[key].open()) for key in _LIST_COLUMNS}
        vocab, width = Vocab(strings=head["strings"]), len(head["attrs"])
        while length := lengths.read(4):
            part, n_tokens = DocBin(), int(np.frombuffer(length, np.int32)[0])
            part.attrs = head["attrs"]
            part.tokens = [_read_array(tokens, np.uint64, n_tokens, width)]
            part.spaces = [_read_array(spaces, np.bool_, n_tokens, 1)]
            # Earlier versions of spaCy wrote fewer columns.
            defaults: list[Any] = [{}, {}, b"", None]
            for key, default in zip(_LIST_COLUMNS, defaults):
                setattr(part, key, list(islice(lists[key], 1)) or [default])
            yield from part.get_docs(vocab)


def _read_array(file: gzip.GzipFile, dtype: Any, n_rows: int, width: int) -> Any:
    data = file.read(max(n_rows, 0) * width * np.dtype(dtype).itemsize)
    return np.frombuffer(data, dtype).reshape(n_rows, width)


def _read_map(file: IO[bytes], columns: defaultdict[str, _Column]) -> dict[str, Any]:
    """Fill the columns, and return the rest."""
    unpacker, packer, head = _open_unpacker(file), Packer(use_bin_type=True), {}
    for _ in range(unpacker.read_map_header()):
        key = unpacker.unpack()
        if key in _BYTE_COLUMNS:
            size = int.from_bytes(unpacker.read_bytes(_LENGTH_SIZES[unpacker.read_bytes(1)[0]]))
            for start in range(0, size, _CHUNK_SIZE):
                columns[key].write(unpacker.read_bytes(min(size - start, _CHUNK_SIZE)))
        elif key in _LIST_COLUMNS:
            for _ in range(unpacker.read_array_header()):
                columns[key].write(packer.pack(unpacker.unpack()))
        else:
            head[key] = unpacker.unpack()
    # Only at its end does zlib check what it gave.
    while file.read(_CHUNK_SIZE):
        pass
    return head


def _open_unpacker(file: Any) -> Any:
    return Unpacker(file, read_size=_CHUNK_SIZE, raw=False, max_buffer_size=(1 << 31) - 1)


def _decompress(file: IO[bytes], name: Path) -> Iterator[bytes]:
    unpacker, n_read, size = zlib.decompressobj(), 0, 0
    while not unpacker.eof:
        if not (packed := file.read(1 << 12)):
            raise EOFError
        data = unpacker.decompress(packed)
        n_read, size = n_read + len(packed), size + len(data)
        check_expansion(n_read, size, name)
        yield data
