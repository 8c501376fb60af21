"""A line of text for each concept, compressed in blocks so that one is quick to read."""

import zlib
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from spacy.util import minibatch

from ..arrays import Array, running_total
from ..errors import naming_damage

BLOCK_SIZE = 192


def pack_lines(lines: Iterable[str]) -> tuple[Array, Array]:
    """The arguments of `Blocks`."""
    blocks = [zlib.compress("\n".join(some).encode(), 9) for some in minibatch(lines, BLOCK_SIZE)]
    offsets = running_total(np.array([len(block) for block in blocks], np.int64))
    return np.frombuffer(b"".join(blocks), np.uint8), offsets


class Blocks:
    def __init__(self, data: Array, offsets: Array, source: object) -> None:
        self._data, self._offsets, self._source = data, offsets, source
        self._unpack = lru_cache(maxsize=160)(self._unpack_block)

    def read_line(self, number: int) -> str:
        block, row = divmod(number, BLOCK_SIZE)
        return self._unpack(block).split(b"\n", row + 1)[row].decode()

    def read_block(self, block: int) -> list[str]:
        return self._unpack(block).decode().split("\n")

    def _unpack_block(self, block: int) -> bytes:
        start, end = self._offsets[block : block + 2].tolist()
        with naming_damage(self._source):
            return zlib.decompress(self._data[start:end].data)
