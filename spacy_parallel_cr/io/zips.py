"""Open a zip file, which a workbook is too, within limits."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from lzma import LZMAError
from pathlib import Path
from typing import IO, Any, cast

from ..errors import InputError
from .streams import check_expansion

ZIP_MAGIC = b"PK\x03\x04"
# The list of a zip's files is held in memory. This is room for about 400,000.
MAX_INDEX_SIZE = 32 << 20
# An encrypted zip file raises RuntimeError.
ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, LZMAError, EOFError, RuntimeError, UnicodeError)


class _Bounded:
    """zipfile takes the whole index with one `read`, and the members in small pieces."""

    def __init__(self, file: IO[bytes], name: Path) -> None:
        self._file, self._name = file, name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(self._file, attribute)

    def read(self, size: int = -1) -> bytes:
        if size > MAX_INDEX_SIZE:
            raise InputError(
                f"{self._name}: its list of files has more than {MAX_INDEX_SIZE >> 20} MiB. Split "
                "it, or pack it as .tar.gz."
            )
        return self._file.read(size)


@contextmanager
def open_zip(file: IO[bytes], name: Path, what: str = "zip archive") -> Iterator[zipfile.ZipFile]:
    try:
        archive = zipfile.ZipFile(cast(Any, _Bounded(file, name)))
    except InputError:
        raise
    except (*ZIP_DAMAGE, ValueError, OSError) as error:
        raise InputError(f"{name}: damaged, cut short or no {what} ({error}).") from None
    with archive:
        # zipfile gives no more than the index says.
        size = sum(member.file_size for member in archive.infolist())
        check_expansion(file.seek(0, io.SEEK_END), size, name)
        yield archive
