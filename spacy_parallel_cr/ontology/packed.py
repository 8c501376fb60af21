"""Open a file that may be compressed."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from ..errors import InputError

# In an archive, a file with one of these is preferred to a README or licence.
_DATA_SUFFIXES = {".obo", ".json", ".jsonl", ".owl", ".rdf", ".xml", ".tsv", ".csv", ".tab"}


@contextmanager
def open_packed(path: Path, what: str) -> Iterator[tuple[str, IO[bytes]]]:
    """The name and bytes of a file that is plain, gzipped, or the only one in a zip archive."""
    try:
        name, file = _open(path, what)
        with file:
            yield name, file
    except FileNotFoundError:
        raise InputError(f"{path}: no such {what} file.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text. Save it as UTF-8.") from None
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path}: cannot read the {what}: {error}") from None


def _open(path: Path, what: str) -> tuple[str, IO[bytes]]:
    suffix = path.suffix.lower()
    if suffix in (".xlsx", ".xls", ".ods"):
        raise InputError(f"{path}: workbooks cannot be read. Save the sheet as CSV in UTF-8.")
    if suffix == ".gz":
        return path.stem, cast(IO[bytes], gzip.open(path))  # noqa: SIM115
    if suffix != ".zip":
        return path.name, path.open("rb")
    with zipfile.ZipFile(path) as archive:
        files = [entry.filename for entry in archive.infolist() if not entry.is_dir()]
        files = [name for name in files if not Path(name).name.startswith(".")]
        names = [name for name in files if Path(name).suffix.lower() in _DATA_SUFFIXES] or files
        if len(names) != 1:
            raise InputError(f"{path}: expected one {what} in the archive, found {len(names)}.")
        return names[0], archive.open(names[0])
