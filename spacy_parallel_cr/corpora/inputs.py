"""Find the files that a user names, and read their documents."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..formats.document import Document
from ..formats.streams import STANDARD_STREAM, name_source
from ..formats.text import find_foreign_signature
from .format_table import (
    MENTION_READERS,
    TEXT_READERS,
    Reader,
    choose_by_name,
    choose_by_suffix,
    list_suffixes,
)


class Source(NamedTuple):
    path: Path
    format: str
    # False if the user named the format.
    is_inferred: bool = True


def find_text_sources(
    paths: Iterable[Path], format_name: str | None, warn: Callable[[str], None]
) -> list[Source]:
    """The files to annotate, in order. A named format holds for every one of them."""
    chosen = format_name and choose_by_name(format_name, TEXT_READERS, "--from")
    sources = []
    for path in paths:
        is_folder = path != STANDARD_STREAM and path.is_dir()
        if chosen:
            sources += [Source(file, chosen, is_inferred=False) for file in _list_files(path)]
        elif not path.suffix and not is_folder:
            sources += [Source(file, "text") for file in _list_files(path)]
        else:
            advice = f" If it is {' or '.join(TEXT_READERS)} all the same, say so with --from."
            sources += find_sources(path, TEXT_READERS, warn, advice)
    return sources


def find_sources(
    path: Path, formats: Collection[str], warn: Callable[[str], None], advice: str = ""
) -> list[Source]:
    """The file, or the files under the folder, that have a suffix of these formats."""
    found = {file: choose_by_suffix(file, formats) for file in _list_files(path)}
    sources = [Source(file, name) for file, name in found.items() if name]
    suffixes = list_suffixes(formats)
    if not sources:
        fault = "no file here has" if path.is_dir() else "this file does not have"
        raise InputError(f"{path}: {fault} a suffix that can be read ({suffixes}).{advice}")
    if skipped := [file for file, name in found.items() if not name]:
        warn(f"{path}: skipped {len(skipped)} file(s) other than {suffixes}, such as {skipped[0]}.")
    return sources


def _list_files(path: Path) -> list[Path]:
    if path == STANDARD_STREAM:
        return [path]
    if not path.exists():
        raise InputError(f"{path}: no such file or folder.")
    if not path.is_dir():
        return [path]
    files = sorted(_walk(path, ()))
    if not files:
        raise InputError(f"{path}: the folder has no files.")
    return files


def _walk(folder: Path, ancestors: tuple[Path, ...]) -> Iterator[Path]:
    """Unlike `rglob`, this follows links and does not pass over a folder that it cannot open."""
    real = folder.resolve()
    if real in ancestors:
        return
    with os.scandir(folder) as entries:
        visible = [entry for entry in entries if not entry.name.startswith(".")]
    for entry in visible:
        path = folder / entry.name
        yield from _walk(path, (*ancestors, real)) if entry.is_dir() else [path]


def read_texts(sources: Iterable[Source], fail: Callable[[str], None]) -> Iterator[Document]:
    """The documents that can be read. `fail` is told of each of the others."""
    for source in sources:
        may_be_foreign = source.format == "text" and source.is_inferred
        for document in read_source(source.path, TEXT_READERS[source.format]):
            if isinstance(document, InputError):
                fail(str(document))
            elif may_be_foreign and (signature := find_foreign_signature(document.text)):
                fail(
                    f"{name_source(source.path)}: starts with {signature!r}, so it seems not to "
                    f"be plain text. Name its format with --from: {' or '.join(TEXT_READERS)}."
                )
            else:
                yield document


def read_source(path: Path, read: Reader) -> Iterator[Document | InputError]:
    """A file's documents, with an error in the place of whatever cannot be read."""
    try:
        yield from read(path)
    except InputError as error:
        yield error
    except OSError as error:
        yield InputError(f"{name_source(path)}: cannot be read: {error.strerror}.")


def read_annotated(
    paths: Iterable[Path],
    format_name: str | None,
    warn: Callable[[str], None],
    fail: Callable[[str], None],
) -> Iterator[Document]:
    """Documents with their mentions, from any annotated format."""
    for path in paths:
        for file in _list_files(path):
            name = format_name or choose_by_suffix(file, MENTION_READERS) or "pubtator"
            for document in read_source(file, MENTION_READERS[name]):
                if isinstance(document, InputError):
                    fail(str(document))
                else:
                    yield document
