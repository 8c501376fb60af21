"""A line of text for each concept, compressed in blocks so that one is quick to read."""

import lzma
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from spacy.util import minibatch

from ..arrays import Array, running_total
from ..errors import naming_damage

BLOCK_SIZE = 192


class Packing(NamedTuple):
    n_lines: int
    compress: Callable[[bytes], bytes]
    decompress: Callable[[memoryview], bytes]
    n_cached: int


# For what is read while text is annotated, and for what is seldom read.
QUICK = Packing(BLOCK_SIZE, partial(zlib.compress, level=9), zlib.decompress, 160)
TIGHT = Packing(8192, lzma.compress, lzma.decompress, 16)


def pack_lines(lines: Iterable[str], packing: Packing = QUICK) -> tuple[Array, Array]:
    """The arguments of `Blocks`."""
    groups = minibatch(lines, packing.n_lines)
    blocks = [packing.compress("\n".join(some).encode()) for some in groups]
    offsets = running_total(np.array([len(block) for block in blocks], np.int64))
    return np.frombuffer(b"".join(blocks), np.uint8), offsets


class Blocks:
    def __init__(self, data: Array, offsets: Array, source: object, packing: Packing = QUICK):
        self._data, self._offsets, self._source, self._packing = data, offsets, source, packing
        self._unpack = lru_cache(maxsize=packing.n_cached)(self._unpack_block)

    def __iter__(self) -> Iterator[str]:
        for block in range(len(self._offsets) - 1):
            yield from self._unpack_block(block).decode().split("\n")

    def read_line(self, number: int) -> str:
        block, row = divmod(number, self._packing.n_lines)
        return self._unpack(block).split(b"\n", row + 1)[row].decode()

    def read_block(self, block: int) -> list[str]:
        return self._unpack(block).decode().split("\n")

    def _unpack_block(self, block: int) -> bytes:
        start, end = self._offsets[block : block + 2].tolist()
        with naming_damage(self._source):
            return self._packing.decompress(self._data[start:end].data)
