"""Open a file of terms that may be compressed or a workbook, once it is known to be in bounds."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from ..errors import InputError
from ..io.decoding import decode_head, transcode
from ..io.formats import workbook
from ..io.formats.rows import render_row
from ..io.identifiers import tidy
from ..io.streams import look_ahead, strip_gzip, unpack
from ..io.zips import ZIP_DAMAGE, open_zip

# NCBI's gene_info for all species has about 10 GiB, and 1.5 GiB gzipped.
MAX_FILE_SIZE = 32 << 30
# In XML and JSON, which may be all on one line, it holds between two tags or quotation marks.
MAX_LINE_SIZE = 16 << 20
# JSON is held in memory.
MAX_JSON_SIZE = 2 << 30
# In an archive, a file with one of these is preferred to a README or licence.
_DATA_SUFFIXES = {".obo", ".json", ".jsonl", ".owl", ".rdf", ".xml", ".tsv", ".csv", ".tab"}
_MARKUP = re.compile(r'\s*(<|(\[\s*)?\{\s*")')
_CHUNK_SIZE = 1 << 20


@contextmanager
def open_packed(path: Path, what: str) -> Iterator[tuple[str, IO[bytes]]]:
    """The name and bytes of a file that is plain, gzipped, or the only one in a zip archive."""
    workbook.refuse_other_workbook(path)
    try:
        with ExitStack() as stack:
            name, reopen = _open(path, what, stack)
            try:
                yield name, reopen()
            except UnicodeDecodeError:
                line = _find_bad_line(transcode(reopen(), None, path))
                raise InputError(
                    f"{path}, line {line}: not UTF-8 text. Save it as UTF-8."
                ) from None
    except FileNotFoundError:
        raise InputError(f"{path}: no such {what} file.") from None
    except MemoryError:
        raise InputError(f"{path}: this {what} needs more memory. Give a part of it.") from None
    except (OSError, *ZIP_DAMAGE) as error:
        raise InputError(f"{path}: cannot read the {what}: {error}") from None


def _open(path: Path, what: str, stack: ExitStack) -> tuple[str, Callable[[], IO[bytes]]]:
    """The name, and a function that gives the bytes from their start."""
    file: IO[bytes] = stack.enter_context(path.open("rb"))
    name, suffix = strip_gzip(path).name, path.suffix.lower()
    if not file.seekable() or not path.is_file():
        pipe, file = file, stack.enter_context(TemporaryFile())  # noqa: SIM115
        file.writelines(_read_in_bounds(unpack(pipe, path), path))
    _check_size(file.seek(0, io.SEEK_END), MAX_FILE_SIZE, path)
    if suffix in workbook.SUFFIXES:
        book, file = file, stack.enter_context(TemporaryFile())  # noqa: SIM115
        file.writelines(line.encode("utf-8", "replace") for line in _render_sheet(book, path))
        name += ".tsv"
    elif suffix == ".zip":
        archive = stack.enter_context(open_zip(file, path))
        name = _choose_member(archive.namelist(), path, what)
        _check_size(archive.getinfo(name).file_size, MAX_FILE_SIZE, path)
        file = stack.enter_context(archive.open(name))

    def reopen() -> IO[bytes]:
        file.seek(0)
        return unpack(file, path)

    # Its terms would fill the memory long before their reader came to the limit.
    for _ in _read_in_bounds(reopen(), path):
        pass
    return name, reopen


def _choose_member(members: list[str], path: Path, what: str) -> str:
    files = [name for name in members if name[-1:] != "/" and not Path(name).name.startswith(".")]
    names = [name for name in files if Path(name).suffix.lower() in _DATA_SUFFIXES] or files
    if len(names) != 1:
        raise InputError(f"{path}: expected one {what} in the archive, found {len(names)}.")
    return names[0]


def _read_in_bounds(file: IO[bytes], path: Path) -> Iterator[bytes]:
    head, file = look_ahead(file)
    markup = _MARKUP.match(decode_head(head, None))
    is_json = markup and markup[1] != "<" and b'"concept_id"' not in head
    ends = b'\r\n<"' if markup else b"\r\n"
    size, line, line_size = 0, 1, 0
    for chunk in iter(partial(file.read, _CHUNK_SIZE), b""):
        _check_size(size := size + len(chunk), MAX_JSON_SIZE if is_json else MAX_FILE_SIZE, path)
        last_end = max(map(chunk.rfind, ends))
        line_size = len(chunk) - last_end - 1 + line_size * (last_end < 0)
        line += chunk.count(b"\n")
        if line_size > MAX_LINE_SIZE:
            raise InputError(
                f"{path}, line {line}: a line or value of more than {MAX_LINE_SIZE >> 20} MiB, "
                "which no file of terms has."
            )
        yield chunk


def _check_size(size: int, limit: int, path: Path) -> None:
    if size > limit:
        raise InputError(f"{path}: it has more than {limit >> 30} GiB. Give a part of it.")


def _render_sheet(file: IO[bytes], path: Path) -> Iterator[str]:
    """As TSV with a line for each row, so that messages have the rows' numbers."""

    def has_ids(rows: list[workbook.Row]) -> bool:
        return any(re.fullmatch(r"\w+:\S+", cell) for _, cells in rows for cell in cells)

    yield "\ufeff"
    previous = 0
    for place, cells in workbook.read_sheet(file, path, None, has_ids):
        number = int(place.rpartition(" ")[2])
        yield "\n" * (number - previous - 1) + render_row(map(tidy, cells), "\t", is_safe=bool)
        previous = number


def _find_bad_line(file: IO[bytes]) -> int:
    # This is how `transcode` leaves a bad byte.
    return next((n for n, line in enumerate(file, 1) if re.search(b"\xed[\xb2\xb3]", line)), 1)
