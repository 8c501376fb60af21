"""Find the files that a user names, and read their documents."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, NamedTuple

from ..errors import InputError
from .decoding import find_encoding
from .document import Document
from .format_table import MENTION_READERS, READERS, Reader, choose_by_name, choose_by_suffix
from .formats.standoff import BRAT_SUFFIX, Bundle, find_bundle, gather_bundles, read_bundle
from .formats.text import find_foreign_signature
from .formats.workbook import refuse_other_workbook
from .packages import read_archive
from .recognition import ARCHIVE, STANDOFF, infer_format
from .streams import (
    NO_OPTIONS,
    STANDARD_STREAM,
    Input,
    ReadOptions,
    is_read_once,
    name_source,
    peek_source,
    strip_gzip,
)

# What a job keeps beside its shards.
JOURNAL = ".parallel-cr-job"
FAILURES = "failures.ndjson"
_BRAT_SETTINGS = ("annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf")


class Source(NamedTuple):
    path: Path
    format: str
    # The format that the user named.
    chosen: str | None = None
    # A stand-off document is several files.
    bundle: Bundle | None = None
    options: ReadOptions = NO_OPTIONS
    # What to read in the place of `path`.
    file: IO[bytes] | None = None

    @property
    def files(self) -> list[Path]:
        return self.bundle.files if self.bundle else [self.path]


def find_sources(
    paths: Iterable[Path],
    format_name: str | None,
    readers: Mapping[str, Reader],
    warn: Callable[[str], None],
    options: ReadOptions = NO_OPTIONS,
) -> list[Source]:
    """The files that these readers can read, in order. A named format holds for every file."""
    chosen = format_name and choose_by_name(format_name, readers, "--from")
    find_encoding(options.encoding)
    sources, seen, known = [], set(), {*readers, ARCHIVE}
    for path in paths:
        is_folder = path != STANDARD_STREAM and path.is_dir()
        files = list_files(path)
        if is_folder:
            found = _sort_folder(files, path, chosen, options)
        else:
            found = [_sort_file(path, chosen, options)]
        usable = [source._replace(options=options) for source in found if source.format in known]
        if not usable:
            refuse_other_workbook(path)
            fault = "no file here is" if is_folder else "this file is not"
            raise InputError(
                f"{name_source(path)}: {fault} in a format that can be read here "
                f"({', '.join(readers)}). If it is all the same, say which with --from."
            )
        if skipped := [source.path for source in found if source.format not in known]:
            warn(f"{path}: skipped {len(skipped)} file(s) of other formats, such as {skipped[0]}.")
        for source in usable:
            # A pattern such as corpus/* names each file of a stand-off document.
            if not (source.bundle and frozenset(source.files) in seen):
                sources.append(source)
            if source.bundle:
                seen.add(frozenset(source.files))
    return sources


def _sort_folder(
    files: list[Path], folder: Path, chosen: str | None, options: ReadOptions
) -> list[Source]:
    if chosen and chosen not in STANDOFF:
        return [Source(file, _infer_format(file, chosen, options), chosen) for file in files]
    bundles = gather_bundles(files, folder)
    bundled = {file for bundle in bundles for file in bundle.files}
    bundled |= {file for file in files if bundles and file.name in _BRAT_SETTINGS}
    others = [
        Source(file, "" if chosen else _infer_format(file, None, options))
        for file in files
        if file not in bundled
    ]
    return sorted([*map(_make_source, bundles), *others], key=lambda source: source.path)


def _sort_file(path: Path, chosen: str | None, options: ReadOptions) -> Source:
    has_suffix = bool(strip_gzip(path).suffix)
    name = _infer_format(path, chosen, options) or ("" if has_suffix else "text")
    if name in STANDOFF or (name == "text" and not chosen and has_suffix):
        bundle = find_bundle(path)
        if name != "text" or (bundle.text == path and bundle.annotations):
            return _make_source(bundle)
    return Source(path, name, chosen)


def _make_source(bundle: Bundle) -> Source:
    is_brat = any(BRAT_SUFFIX in file.suffixes for file in bundle.annotations)
    return Source(bundle.files[0], "brat" if is_brat else "bionlp", bundle=bundle)


def _infer_format(path: Path, chosen: str | None, options: ReadOptions) -> str:
    """The result is empty if nothing tells. A chosen format gives way only to an archive."""
    by_name = choose_by_suffix(path, READERS)
    if by_name in STANDOFF or (chosen and by_name):
        return chosen or by_name
    # Looking ahead would hold up a pipe that is fed a line at a time.
    if chosen and chosen != "jats" and is_read_once(path):
        return chosen
    try:
        name = infer_format(path, peek_source(path), options)
    except (InputError, OSError):
        # Reading it will meet the same fault, and report it in its turn.
        name = infer_format(path, b"", options) or "text"
    return chosen if chosen and (name != ARCHIVE or chosen == "xlsx") else name


def list_files(path: Path) -> list[Path]:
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
        if entry.name == FAILURES and (folder / JOURNAL).exists():
            continue
        yield from _walk(path, (*ancestors, real)) if entry.is_dir() else [path]


def read_annotated(
    paths: Iterable[Path],
    format_name: str | None,
    warn: Callable[[str], None],
    fail: Callable[[str], None],
) -> Iterator[Document]:
    """Documents with their mentions, from any annotated format. Deleted records are left out."""
    sources = find_sources(paths, format_name, MENTION_READERS, warn)
    documents = read_sources(sources, MENTION_READERS, fail)
    return (document for document in documents if not document.deleted)


def read_sources(
    sources: Iterable[Source], readers: Mapping[str, Reader], fail: Callable[[str], None]
) -> Iterator[Document]:
    """The documents that can be read. `fail` is told of each of the others."""
    for source in sources:
        for document in read_source(source, readers):
            if isinstance(document, InputError):
                fail(str(document))
            else:
                yield document


def read_source(source: Source, readers: Mapping[str, Reader]) -> Iterator[Document | InputError]:
    """A source's documents, with an error in the place of whatever cannot be read."""
    name = name_source(source.path)
    try:
        for document in _open_documents(source, readers):
            if source.format == "text" and not source.chosen and isinstance(document, Document):
                _check_plain(document, name, source.options)
            yield document
    except InputError as error:
        yield error
    except OSError as error:
        yield InputError(f"{error.filename or name}: cannot be read: {error.strerror or error}.")


def _open_documents(
    source: Source, readers: Mapping[str, Reader]
) -> Iterable[Document | InputError]:
    def read_member(member: Input, name: str) -> Iterator[Document | InputError]:
        return read_source(
            source._replace(path=member.path, format=name, file=member.file), readers
        )

    given = Input(source.path, source.options, source.file)
    if source.format == ARCHIVE:
        return read_archive(given, source.chosen, readers, read_member)
    # A stand-off reader for texts alone looks for no other file.
    if source.bundle and readers[source.format] is READERS["brat"]:
        return read_bundle(source.bundle, source.options)
    return readers[source.format](given)


def _check_plain(document: Document, name: Path, options: ReadOptions) -> None:
    if options.text_columns:
        warnings.warn(
            f"{name} is read as plain text, with no columns. If it is a table, give --from csv.",
            stacklevel=1,
        )
    if signature := find_foreign_signature(document.text):
        raise InputError(
            f"{name}: starts with {signature!r}, so it seems not to be plain text. Name its "
            "format with --from."
        )
