"""Write a file or a folder so that it is either whole or as it was before."""

import gzip
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, cast

from ..errors import InputError
from .streams import GZIP_SUFFIX

LOCK = ".parallel-cr-lock"
# The workers of a run that was killed share its lock, and take a moment to end.
_LOCK_SECONDS = 0.5


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A hidden name to write to, which takes the place of `path` if the block ends well.

    Whoever has the earlier file open, or mapped into memory, goes on reading that one.
    """
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name[:40]}.{os.getpid()}.partial")
    _remove(partial)
    try:
        yield partial
        if path.exists():
            shutil.copymode(path, partial)
        # A folder cannot take the name of one that has files.
        if partial.is_dir() and path.exists():
            _remove(earlier := partial.with_suffix(".earlier.partial"))
            path.rename(earlier)
            partial.rename(path)
            _remove(earlier)
        else:
            partial.replace(path)
    finally:
        _remove(partial)


@contextmanager
def locking(folder: Path) -> Iterator[None]:
    """Keep other runs out of a folder. If it was made for a run that fails, it is removed."""
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with holding(
            folder / LOCK, f"Another run is using {folder}. Wait for it, or name another."
        ):
            yield
    except BaseException:
        if is_new:
            with suppress(OSError):
                folder.rmdir()
        raise


@contextmanager
def holding(lock: Path, refusal: str) -> Iterator[None]:
    """The system frees the lock of a run that has died."""
    # It is slow to import, and every pipeline imports this module.
    from filelock import FileLock, Timeout

    try:
        held = FileLock(lock).acquire(timeout=_LOCK_SECONDS)
    except Timeout:
        raise InputError(refusal) from None
    with held:
        try:
            yield
        finally:
            # Windows keeps a file that is open, and filelock removes it there.
            with suppress(OSError):
                lock.unlink()


def remove_partial_files(folder: Path, name: str) -> None:
    """What processes that were killed left of the files whose names match the pattern."""
    for path in folder.glob(f".{name}.[0-9]*.partial"):
        _remove(path)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def write_file(chunks: Iterable[str | bytes], path: Path, is_durable: bool = False) -> None:
    """A name with .gz is gzipped. A durable file is on the disk before it gets its name."""
    is_zipped = path.suffix.lower() == GZIP_SUFFIX
    with naming_file(path):
        # A device or a pipe cannot be replaced.
        if path.exists() and not path.is_file():
            _write_directly(chunks, path, is_zipped)
        else:
            with replacing(path) as partial:
                _write_directly(chunks, partial, is_zipped, is_durable)


@contextmanager
def naming_file(path: Path) -> Iterator[None]:
    """The error of a full disk names no file by itself."""
    try:
        yield
    except OSError as error:
        error.filename = error.filename or str(path)
        raise


def _write_directly(
    chunks: Iterable[str | bytes], path: Path, is_zipped: bool, is_durable: bool = False
) -> None:
    with path.open("wb") as file:
        # Nobody reads a file before it has its name.
        is_awaited = not path.is_file()
        if is_zipped:
            with gzip.GzipFile("", "wb", 6, file, mtime=0) as zipped:
                write_chunks(chunks, cast(BinaryIO, zipped), is_awaited)
        else:
            write_chunks(chunks, file, is_awaited)
        if is_durable:
            file.flush()
            os.fsync(file.fileno())


def write_chunks(chunks: Iterable[str | bytes], file: BinaryIO, is_awaited: bool = True) -> None:
    """Write UTF-8 whatever the locale. If a reader waits, each chunk is passed on at once."""
    for chunk in chunks:
        # An ID from a file name that is not UTF-8 has surrogates.
        file.write(chunk if isinstance(chunk, bytes) else chunk.encode("utf-8", "backslashreplace"))
        if is_awaited:
            file.flush()
