"""Write brat and BioNLP: a folder with several files for each document."""

import errno
import hashlib
import os
import shutil
import sys
from codecs import BOM_UTF8
from collections.abc import Callable, Collection, Iterable
from contextlib import ExitStack
from pathlib import Path

from ..errors import InputError
from .atomic import locking, naming_file, remove_partial_files
from .document import Document
from .format_table import FORMATS
from .formats.brat_settings import BratSettings
from .formats.standoff import BRAT_SUFFIX, TEXT_SUFFIX
from .renamer import renaming_together
from .scratch import open_disk_set
from .streams import STANDARD_STREAM

# The digests of the brat files that we wrote, which tell them from a curator's.
WRITTEN = ".parallel-cr-written"
_ADVICE = " Give --overwrite to replace it."
# Files are known by device and inode: links and letter case give one file several names.
Identity = tuple[int, int] | None


def identify_file(path: Path) -> Identity:
    try:
        status = os.fstat(sys.stdin.fileno()) if path == STANDARD_STREAM else path.stat()
    except OSError:
        # Whatever reads this input will say what is wrong with it.
        return None
    return status.st_dev, status.st_ino


def check_no_input(path: Path, inputs: Collection[Identity], advice: str = "") -> None:
    if path.is_file() and identify_file(path) in inputs:
        raise InputError(f"{path} is also an input, and will not be overwritten.{advice}")


def write_folder(
    documents: Iterable[Document],
    folder: Path,
    format_name: str,
    inputs: Collection[Identity],
    overwrites: bool,
    fail: Callable[[str], None],
    spare: Callable[[str], None],
) -> None:
    """`spare` is told of the documents whose files are there already, and stay."""
    with ExitStack() as stack:
        stack.enter_context(locking(folder))
        remove_partial_files(folder, "*")
        stack.callback(remove_partial_files, folder, "*")
        writer = _Writer(folder, format_name, inputs, overwrites, stack)
        for document in documents:
            try:
                writer.write(document)
            except (InputError, OSError) as error:
                if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
                    raise
                tell = spare if isinstance(error, InputError) else fail
                tell(f"Document {document.id!r} was not written: {error}")


class _Writer:
    def __init__(
        self,
        folder: Path,
        format_name: str,
        inputs: Collection[Identity],
        overwrites: bool,
        stack: ExitStack,
    ) -> None:
        self._folder, self._inputs, self._overwrites = folder, inputs, overwrites
        self._render = FORMATS[format_name].render_files or (lambda _: {})
        # The files of this run, and the digests of brat's files from any run.
        self._files, self._digests = (stack.enter_context(open_disk_set()) for _ in range(2))
        self._rename = stack.enter_context(renaming_together())
        self._settings = BratSettings(folder) if format_name == "brat" else None
        if self._settings:
            stack.callback(self._settings.save)
            self._record = stack.enter_context((folder / WRITTEN).open("a+", 1, "ascii", "replace"))
            self._record.seek(0)
            for line in self._record:
                self._digests.add(line.strip())

    def write(self, document: Document) -> None:
        files = {
            self._folder / name: _encode(text) for name, text in self._render(document).items()
        }
        # Annotations can be written beside the texts that they are made from.
        files = {path: data for path, data in files.items() if not self._is_own_text(path, data)}
        for path, data in sorted(files.items()):
            self._check_replaceable(path, data)
        # Should the machine stop, brat shows no text whose mentions are missing.
        paths = sorted(files, key=lambda path: path.suffix == TEXT_SUFFIX)
        staged = [self._folder / f".{number}.{os.getpid()}.partial" for number in range(len(paths))]
        for path, partial in zip(paths, staged):
            with naming_file(path):
                path.parent.mkdir(exist_ok=True)
                partial.write_bytes(files[path])
                if path.exists():
                    shutil.copymode(path, partial)
            if self._settings:
                if self._digests.add(digest := _digest(path, files[path])):
                    self._record.write(f"{digest}\n")
                self._settings.add(files[path].decode() if path.suffix == BRAT_SUFFIX else "")
        self._rename(zip(staged, paths))
        for path in paths:
            self._files.add(str(identify_file(path)))

    def _is_own_text(self, path: Path, data: bytes) -> bool:
        is_input = path.suffix == TEXT_SUFFIX and identify_file(path) in self._inputs
        return is_input and path.is_file() and path.read_bytes() in (data, BOM_UTF8 + data)

    def _check_replaceable(self, path: Path, data: bytes) -> None:
        # A name that is too long fails here, before any of the document's files has its name.
        if not path.exists():
            return
        if not path.is_file():
            raise InputError(f"{path} is no file, and will not be overwritten.")
        if self._files.has(str(identify_file(path))):
            raise InputError(f"{path} holds an earlier document of this ID, which stays.")
        if path.suffix != BRAT_SUFFIX:
            check_no_input(path, self._inputs)
        elif not self._overwrites:
            check_no_input(path, self._inputs, _ADVICE)
        has_annotations = path.suffix == TEXT_SUFFIX and path.with_suffix(BRAT_SUFFIX).exists()
        if (self._settings or has_annotations) and not self._overwrites:
            earlier = path.read_bytes()
            if earlier != data and not self._digests.has(_digest(path, earlier)):
                raise InputError(f"{path} was edited, or written by others, and stays.{_ADVICE}")


def _encode(text: str) -> bytes:
    # A text file with NUL bytes would be taken for UTF-16.
    data = text.replace("\0", " ").encode("utf-8", "backslashreplace")
    # Readers take a byte-order mark at the start for no part of the text.
    return BOM_UTF8 * data.startswith(BOM_UTF8) + data


def _digest(path: Path, data: bytes) -> str:
    return hashlib.sha256(os.fsencode(path.name) + b"/" + data).hexdigest()[:24]
