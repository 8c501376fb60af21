"""The files in a tar or zip archive, one after another, without unpacking them to disk."""

import re
import tarfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO, Any

from ..errors import InputError
from .streams import Readable, look_ahead, name_source, open_seekable, open_source, to_input
from .zips import ZIP_DAMAGE, ZIP_MAGIC, open_zip

ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".tar.bz2", ".tar.xz")
DAMAGE = (tarfile.TarError, *ZIP_DAMAGE)
_TAR_MAGIC = re.compile(rb".{257}ustar(\x0000|  \0)", re.DOTALL)
Member = tuple[PurePosixPath, IO[bytes]]


class _Header(tarfile.TarInfo):
    """tarfile takes a header that is cut short or garbled for the end of the archive."""

    @classmethod
    def fromtarfile(cls, archive: Any) -> Any:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if type(error).__name__ == "EOFHeaderError":
                raise
            raise tarfile.ReadError(error) from None


def is_archive(head: bytes) -> bool:
    return head.startswith(ZIP_MAGIC) or bool(_TAR_MAGIC.match(head))


def read_members(source: Readable) -> Iterator[Member]:
    """The regular files that are not hidden. Each must be read before the next is asked for."""
    name, given = name_source(source), to_input(source)
    try:
        with open_source(source) as file:
            head, file = look_ahead(file)
            if not head.startswith(b"PK"):
                yield from _read_tar(file)
            else:
                is_file = given.path.is_file() and given.file is None
                yield from _read_zip(given if is_file else given._replace(file=file))
    except DAMAGE as error:
        raise describe_damage(name, error) from None


def describe_damage(name: Path, error: Exception) -> InputError:
    return InputError(
        f"{name}: the archive is damaged, cut short or encrypted ({error}). Fetch it again."
    )


def _read_tar(file: IO[bytes]) -> Iterator[Member]:
    with tarfile.open(fileobj=file, mode="r|", tarinfo=_Header) as archive:
        while member := archive.next():
            # It would keep them all.
            archive.members.clear()  # type: ignore[attr-defined]
            is_wanted = member.isfile() and _is_visible(member.name)
            if is_wanted and (contents := archive.extractfile(member)):
                yield PurePosixPath(member.name), contents
    # Only at its end does gzip check what it gave.
    while file.read(tarfile.RECORDSIZE):
        pass


def _read_zip(source: Readable) -> Iterator[Member]:
    with open_seekable(source) as file, open_zip(file, name_source(source)) as archive:
        for member in archive.infolist():
            if not member.is_dir() and _is_visible(member.filename):
                with archive.open(member) as contents:
                    yield PurePosixPath(member.filename), contents


def _is_visible(name: str) -> bool:
    return not any(part.startswith(".") and part != ".." for part in PurePosixPath(name).parts)
