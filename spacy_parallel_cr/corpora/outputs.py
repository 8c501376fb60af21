"""Write documents as they come: to standard output, a file or a folder."""

import errno
import gzip
import os
import re
import shutil
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, cast

from ..errors import InputError
from ..formats.document import Document
from ..formats.standoff import TEXT_SUFFIX, get_suffix
from ..formats.streams import GZIP_SUFFIX, STANDARD_STREAM, decode
from .format_table import FORMATS, WRITABLE, choose_by_name, choose_by_suffix, list_suffixes

_STREAMED = [name for name in WRITABLE if FORMATS[name].render_stream]
_IS_INPUT = "is also an input"
_SURROGATE = re.compile("[\ud800-\udfff]")


class Output:
    """Where documents go. Making one checks the call, and nothing is touched before `write`."""

    def __init__(self, path: Path, format_name: str | None, inputs: Iterable[Path]) -> None:
        self.path = path
        name = self._name = _choose_format(path, format_name)
        self.format = FORMATS[name]
        # Files are known by device and inode: links and letter case give one file several names.
        self._protected = {_identify(file): _IS_INPUT for file in inputs}
        if path == STANDARD_STREAM:
            if self.format.render_files:
                raise InputError(f"{name} is a file for each document. Give --output FOLDER.")
        elif path.exists() and path.is_dir() != bool(self.format.render_files):
            needed = "a folder" if self.format.render_files else "a file"
            raise InputError(f"{path}: the --output for {name} must be {needed}.")
        else:
            self._check_unprotected(path)

    def write(self, documents: Iterable[Document], fail: Callable[[str], None]) -> None:
        """`fail` is told of each document that cannot be written."""
        documents = keep_writable(documents, self._name, lambda message, _: fail(message))
        if self.format.render_files:
            self.path.mkdir(parents=True, exist_ok=True)
            for document in documents:
                try:
                    self._write_files(self.format.render_files(document))
                except (InputError, OSError) as error:
                    if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
                        raise
                    fail(f"Document {document.id!r} was not written: {error}")
        elif self.format.render_stream:
            if self.path == STANDARD_STREAM:
                write_chunks(self.format.render_stream(documents), sys.stdout.buffer)
                return
            first = list(islice(documents, 1))
            if first or not self.path.is_file():
                write_file(self.format.render_stream(chain(first, documents)), self.path)
            else:
                warnings.warn(
                    f"There is no document to write, so {self.path} stays as it was.", stacklevel=2
                )

    def _write_files(self, contents: dict[Path, str]) -> None:
        # A text file with NUL bytes would be taken for UTF-16.
        files = {self.path / name: text.replace("\0", " ") for name, text in contents.items()}
        # Annotations can be written beside the texts that they are made from.
        files = {path: text for path, text in files.items() if not self._is_own_text(path, text)}
        for path in files:
            self._check_unprotected(path)
        for path, content in files.items():
            # Readers take a byte-order mark at the start for no part of the text.
            write_file(["\ufeff" * content.startswith("\ufeff"), content], path)
            self._protected[_identify(path)] = "holds an earlier document of this ID"

    def _is_own_text(self, path: Path, text: str) -> bool:
        is_input = path.suffix == TEXT_SUFFIX and self._protected.get(_identify(path)) == _IS_INPUT
        return is_input and path.is_file() and decode(path.read_bytes(), path) == text

    def _check_unprotected(self, path: Path) -> None:
        if path.is_file() and (reason := self._protected.get(_identify(path))):
            raise InputError(f"{path} {reason}, and will not be overwritten.")


def keep_writable(
    documents: Iterable[Document], format_name: str, fail: Callable[[str, Document], None]
) -> Iterator[Document]:
    for document in documents:
        if document.deleted and not FORMATS[format_name].has_deletions:
            warnings.warn(
                f"{format_name} cannot list deleted records. Use jsonl to keep them.", stacklevel=2
            )
        elif FORMATS[format_name].needs_text and (fault := _find_text_fault(document)):
            fail(f"Document {document.id!r} was not written as {format_name}: {fault}.", document)
        else:
            yield document


def _choose_format(path: Path, format_name: str | None) -> str:
    if format_name is not None:
        return choose_by_name(format_name, WRITABLE, "--to")
    name = "terminal" if path == STANDARD_STREAM else choose_by_suffix(path, _STREAMED)
    # Several formats are read from .xml, but only one is written.
    if name is None and get_suffix(path) == ".xml":
        return "bioc-xml"
    if name is None:
        raise InputError(
            f"{path}: which format? Give --to ({', '.join(WRITABLE)}), or end the name with one "
            f"of {list_suffixes(_STREAMED)}."
        )
    return name


def _find_text_fault(document: Document) -> str | None:
    if document.mentions and not document.text:
        return "its mentions come without their text"
    labels = "".join(mention.set + mention.id + mention.name for mention in document.mentions)
    if found := _SURROGATE.search(document.id + document.text + labels):
        return f"it has {found[0]!r}, which is no character"
    return None


def _identify(path: Path) -> tuple[int, int] | None:
    try:
        status = os.fstat(sys.stdin.fileno()) if path == STANDARD_STREAM else path.stat()
    except OSError:
        # Whatever reads this input will say what is wrong with it.
        return None
    return status.st_dev, status.st_ino


def write_file(chunks: Iterable[str | bytes], path: Path, is_durable: bool = False) -> None:
    """An earlier file stays until the new one is complete. A name with .gz is gzipped.

    A durable one is on the disk before it gets its name, and so whole after a power cut.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    is_zipped = path.suffix.lower() == GZIP_SUFFIX
    # A device or a pipe cannot be replaced.
    if path.exists() and not path.is_file():
        with naming_file(path):
            _write_directly(chunks, path, is_zipped)
        return
    path = path.resolve()
    partial = path.with_name(f".{path.name[:40]}.{os.getpid()}.partial")
    try:
        with naming_file(path):
            _write_directly(chunks, partial, is_zipped, is_durable)
        if path.exists():
            shutil.copymode(path, partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def remove_partial_files(folder: Path) -> None:
    """What `write_file` left of hidden files, in processes that were killed."""
    for path in folder.glob("..*.[0-9]*.partial"):
        path.unlink()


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
        if is_zipped:
            with gzip.GzipFile("", "wb", 6, file, mtime=0) as zipped:
                write_chunks(chunks, cast(BinaryIO, zipped))
        else:
            write_chunks(chunks, file)
        if is_durable:
            file.flush()
            os.fsync(file.fileno())


def write_chunks(chunks: Iterable[str | bytes], file: BinaryIO) -> None:
    """Write UTF-8 whatever the locale, and pass each chunk on at once."""
    for chunk in chunks:
        # An ID from a file name that is not UTF-8 has surrogates.
        file.write(chunk if isinstance(chunk, bytes) else chunk.encode("utf-8", "backslashreplace"))
        file.flush()
