"""Write documents as they come: to standard output, a file or a folder."""

import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from ..errors import InputError
from .atomic import write_chunks, write_file
from .document import Document
from .folders import check_no_input, identify_file, write_folder
from .format_table import FORMATS, WRITABLE, choose_by_name, choose_by_suffix, list_suffixes
from .formats.standoff import get_suffix
from .reviewed import is_unfinished
from .scratch import open_disk_set
from .streams import STANDARD_STREAM

_STREAMED = [name for name in WRITABLE if FORMATS[name].render_stream]
_SURROGATE = re.compile("[\ud800-\udfff]")


class Output:
    """Where documents go. Making one checks the call, and nothing is touched before `write`."""

    def __init__(
        self, path: Path, format_name: str | None, inputs: Iterable[Path], overwrites: bool = False
    ) -> None:
        self.path, self._overwrites = path, overwrites
        name = self._name = _choose_format(path, format_name)
        self.format = FORMATS[name]
        self._inputs = set(map(identify_file, inputs))
        if path == STANDARD_STREAM:
            if self.format.render_files:
                raise InputError(f"{name} is a file for each document. Give --output FOLDER.")
        elif path.exists() and path.is_dir() != bool(self.format.render_files):
            needed = "a folder" if self.format.render_files else "a file"
            raise InputError(f"{path}: the --output for {name} must be {needed}.")
        else:
            check_no_input(path, self._inputs)

    def write(
        self,
        documents: Iterable[Document],
        fail: Callable[[str], None],
        attribute_names: Sequence[str] | None = None,
        spare: Callable[[str], None] | None = None,
    ) -> None:
        """`fail` is told of each document that is not written, or `spare` if a file is in its way.

        With `attribute_names`, a table has these columns and need not wait for the last document.
        """
        documents = keep_writable(documents, self._name, lambda message, _: fail(message))
        if self.format.render_files:
            rules = self._inputs, self._overwrites
            write_folder(documents, self.path, self._name, *rules, fail, spare or fail)
        elif self.path == STANDARD_STREAM:
            write_chunks(self.format.render(documents, attribute_names), sys.stdout.buffer)
        else:
            first = list(islice(documents, 1))
            if first or not self.path.is_file():
                write_file(self.format.render(chain(first, documents), attribute_names), self.path)
            else:
                warnings.warn(
                    f"There is no document to write, so {self.path} stays as it was.", stacklevel=2
                )


def keep_writable(
    documents: Iterable[Document], format_name: str, fail: Callable[[str, Document], None]
) -> Iterator[Document]:
    is_told = False
    if FORMATS[format_name].is_keyed:
        documents = _note_repeated_ids(documents, format_name)
    for document in documents:
        if document.deleted and not FORMATS[format_name].has_deletions:
            warnings.warn(
                f"{format_name} cannot list deleted records. Use jsonl or BioC to keep them.",
                stacklevel=2,
            )
        elif FORMATS[format_name].needs_text and (fault := _find_text_fault(document)):
            fail(f"Document {document.id!r} was not written as {format_name}: {fault}.", document)
        else:
            if not (FORMATS[format_name].has_attributes or is_told) and is_unfinished(document):
                is_told = True
                warnings.warn(
                    f"{format_name} cannot say which mentions are undecided, so they will pass for "
                    "right. Finish the documents' review, or use jsonl or BioC.",
                    stacklevel=2,
                )
            yield document


def _note_repeated_ids(documents: Iterable[Document], format_name: str) -> Iterator[Document]:
    n_repeated = 0
    with open_disk_set() as ids:
        for document in documents:
            if not document.deleted and not ids.add(document.id):
                if not n_repeated:
                    warnings.warn(
                        f"Two documents have the ID {document.id!r}. Both are written, but whoever "
                        f"reads the {format_name} may take them for one. Rename one, or write a "
                        "shard for each input with annotate --output FOLDER/.",
                        stacklevel=1,
                    )
                n_repeated += 1
            yield document
    if n_repeated > 1:
        warnings.warn(f"{n_repeated:,} documents repeat an earlier one's ID.", stacklevel=1)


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
