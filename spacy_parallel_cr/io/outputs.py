"""Write documents as they come: to standard output, a file or a folder."""

import errno
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from ..errors import InputError
from .atomic import write_chunks, write_file
from .document import Document
from .format_table import FORMATS, WRITABLE, choose_by_name, choose_by_suffix, list_suffixes
from .formats.standoff import TEXT_SUFFIX, get_suffix
from .streams import STANDARD_STREAM, decode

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

    def write(
        self,
        documents: Iterable[Document],
        fail: Callable[[str], None],
        attribute_names: Sequence[str] | None = None,
    ) -> None:
        """`fail` is told of each document that cannot be written.

        With `attribute_names`, a table has these columns and need not wait for the last document.
        """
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
        else:
            if self.path == STANDARD_STREAM:
                write_chunks(self.format.render(documents, attribute_names), sys.stdout.buffer)
                return
            first = list(islice(documents, 1))
            if first or not self.path.is_file():
                write_file(self.format.render(chain(first, documents), attribute_names), self.path)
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
