"""Write documents as they come: to standard output, a file or a folder."""

import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import BinaryIO

from ..errors import InputError
from ..formats.document import Document
from ..formats.streams import STANDARD_STREAM
from .format_table import FORMATS, WRITABLE, choose_by_name, choose_by_suffix, list_suffixes

_STREAMED = [name for name in WRITABLE if FORMATS[name].render_stream]


class Output:
    """Where documents go. Making one checks the call, and nothing is touched before `write`."""

    def __init__(self, path: Path, format_name: str | None, inputs: Iterable[Path]) -> None:
        self.path = path
        name = _choose_format(path, format_name)
        self.format = FORMATS[name]
        # Files are known by device and inode: links and letter case give one file several names.
        self._protected = {_identify(file): "is also an input" for file in inputs}
        if path == STANDARD_STREAM:
            if self.format.render_files:
                raise InputError(f"{name} is a file for each document. Give --output FOLDER.")
        elif path.exists() and path.is_dir() != bool(self.format.render_files):
            needed = "a folder" if self.format.render_files else "a file"
            raise InputError(f"{path}: the --output for {name} must be {needed}.")
        else:
            self._check_unprotected(path)

    def write(self, documents: Iterable[Document], fail: Callable[[str], None]) -> None:
        """`fail` is told of each document that cannot have a file of its own."""
        if self.format.render_files:
            self.path.mkdir(parents=True, exist_ok=True)
            for document in documents:
                try:
                    self._write_files(self.format.render_files(document))
                except (InputError, OSError) as error:
                    fail(f"Document {document.id!r} was not written: {error}")
        elif self.format.render_stream:
            chunks = self.format.render_stream(documents)
            if self.path == STANDARD_STREAM:
                write_chunks(chunks, sys.stdout.buffer)
            else:
                write_file(chunks, self.path)

    def _write_files(self, contents: dict[Path, str]) -> None:
        for name in contents:
            self._check_unprotected(self.path / name)
        for name, content in contents.items():
            write_file([content], self.path / name)
            self._protected[_identify(self.path / name)] = "holds an earlier document of this ID"

    def _check_unprotected(self, path: Path) -> None:
        if path.is_file() and (reason := self._protected.get(_identify(path))):
            raise InputError(f"{path} {reason}, and will not be overwritten.")


def _choose_format(path: Path, format_name: str | None) -> str:
    if format_name is not None:
        return choose_by_name(format_name, WRITABLE, "--to")
    name = "terminal" if path == STANDARD_STREAM else choose_by_suffix(path, _STREAMED)
    if name is None:
        raise InputError(
            f"{path}: which format? Give --to ({', '.join(WRITABLE)}), or end the name with one "
            f"of {list_suffixes(_STREAMED)}."
        )
    return name


def _identify(path: Path) -> tuple[int, int] | None:
    try:
        status = os.fstat(sys.stdin.fileno()) if path == STANDARD_STREAM else path.stat()
    except OSError:
        # Whatever reads this input will say what is wrong with it.
        return None
    return status.st_dev, status.st_ino


def write_file(chunks: Iterable[str], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        write_chunks(chunks, file)


def write_chunks(chunks: Iterable[str], file: BinaryIO) -> None:
    """Write UTF-8 whatever the locale, and pass each chunk on at once."""
    for chunk in chunks:
        # An ID from a file name that is not UTF-8 has surrogates.
        file.write(chunk.encode("utf-8", "backslashreplace"))
        file.flush()
