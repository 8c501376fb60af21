"""Find a corpus's files by pattern, in a folder or in an archive."""

import shutil
import tarfile
import zipfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO

from ..errors import InputError
from .inputs import list_files
from .members import DAMAGE
from .streams import check_expansion


def match_files(files: Iterable[Path], patterns: Collection[str]) -> list[Path]:
    """Patterns match the end of a path, so that the folders above do not matter. Nor does case."""
    return [file for file in files if _matches(file, patterns)]


def _matches(path: PurePath, patterns: Collection[str]) -> bool:
    lowered = PurePath(str(path).lower())
    return any(lowered.match(pattern.lower()) for pattern in patterns)


@contextmanager
def open_files(source: Path, patterns: Collection[str]) -> Iterator[list[Path]]:
    """A folder's files, or those of an archive that lie in or below a folder with a match."""
    if source.is_dir():
        yield list_files(source)
        return
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        try:
            files = sorted(set(_unpack(source, patterns, folder)))
        except (OSError, *DAMAGE) as error:
            reason = str(error).partition("\n")[0].rstrip(":")
            raise InputError(
                f"{source} cannot be unpacked as a tar or zip archive ({reason}). "
                "Name a folder, or fetch the archive again."
            ) from None
        try:
            yield files
        except InputError as error:
            raise InputError(str(error).replace(temporary, str(source))) from None


def _unpack(archive: Path, patterns: Collection[str], folder: Path) -> Iterator[Path]:
    """Only the contents of regular files are copied: no links, devices, owners or modes."""
    if archive.suffix.lower() == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            size = sum(member.file_size for member in zipped.infolist())
            check_expansion(archive.stat().st_size, size, archive)
            names = [member.filename for member in zipped.infolist() if not member.is_dir()]
            for name in _choose(names, patterns):
                yield copy_member(zipped.open(name), folder / name)
    else:
        with tarfile.open(archive) as tar:
            members, size = {}, 0
            for member in tar:
                check_expansion(archive.stat().st_size, size := size + member.size, archive)
                if member.isfile():
                    members[member.name] = member
            for name in _choose(members, patterns):
                if contents := tar.extractfile(members[name]):
                    yield copy_member(contents, folder / name)


def _choose(names: Iterable[str], patterns: Collection[str]) -> list[str]:
    paths = {name: PurePosixPath(name) for name in names if is_plain(name)}
    folders = {path.parent for path in paths.values() if _matches(path, patterns)}
    return [name for name, path in paths.items() if not folders.isdisjoint(path.parents)]


def is_plain(name: str) -> bool:
    """Whether a name stays inside its folder on this system, and is not hidden."""
    path = PurePath(name)
    return not path.anchor and not any(part.startswith(".") for part in path.parts)


def copy_member(contents: IO[bytes], path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with contents, path.open("wb") as file:
        shutil.copyfileobj(contents, file)
    return path
