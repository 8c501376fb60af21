"""Integers saved byte by byte, so that the bytes which say little can be compressed alone."""

import zlib
from collections.abc import Mapping

import numpy as np

from ..arrays import Array

# A plane that shrinks less is not worth the time that it takes to unpack.
_MAX_SHARE = 0.8


def split_planes(name: str, values: Array) -> dict[str, Array]:
    """An array for each byte of the values, lowest first."""
    octets = values.astype(values.dtype.newbyteorder("<")).view(np.uint8)
    planes = {}
    for number in range(values.itemsize):
        plane = np.ascontiguousarray(octets[number :: values.itemsize])
        packed = np.frombuffer(zlib.compress(plane.data, 9), np.uint8)
        planes[f"{name}.{number}"] = packed if len(packed) < _MAX_SHARE * len(plane) else plane
    return planes


def join_planes(name: str, arrays: Mapping[str, Array], dtype: str, length: int) -> Array:
    octets = np.empty((length, np.dtype(dtype).itemsize), np.uint8)
    for number in range(octets.shape[1]):
        plane = arrays[f"{name}.{number}"]
        if len(plane) != length:
            plane = np.frombuffer(zlib.decompress(plane.data, bufsize=length), np.uint8)
        octets[:, number] = plane
    return octets.view(dtype).ravel()
