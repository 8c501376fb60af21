"""A list of a folder's files with their checksums, so that damage is named when it is loaded.

CRC-32 finds any changed byte, and is quick enough to run at each start. It does not stop anyone
who changes a file on purpose.
"""

import json
import zlib
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

from ..errors import RESTORE, InputError, check_format_version, naming_damage
from .atomic import write_file

CHECKSUMS = "checksums.json"
FORMAT_VERSION = 1
_CHUNK_SIZE = 1 << 18


def sum_files(folder: Path, files: Iterable[Path]) -> dict[str, str]:
    return {file.relative_to(folder).as_posix(): _sum_file(file) for file in sorted(files)}


def write_checksums(folder: Path, sums: Mapping[str, str]) -> None:
    listed = {"format_version": FORMAT_VERSION, "files": sums, "own": _sum_list(sums)}
    write_file([json.dumps(listed, indent=1), "\n"], folder / CHECKSUMS)


def find_changed(folder: Path) -> list[Path]:
    """The listed files that are changed or missing. A folder of the first release lists none."""
    if not (path := folder / CHECKSUMS).exists():
        return []
    with naming_damage(path):
        listed = json.loads(path.read_bytes())
        check_format_version(listed["format_version"], FORMAT_VERSION, str(path))
        if listed["own"] != _sum_list(listed["files"]):
            raise ValueError("it does not match its own checksum")
        files = {folder / name: own for name, own in listed["files"].items()}
    return [file for file, own in files.items() if not file.is_file() or _sum_file(file) != own]


def verify(folder: Path) -> None:
    for file in find_changed(folder):
        raise describe_change(file, folder)


def describe_change(file: Path, folder: Path) -> InputError:
    if not file.exists():
        return InputError(f"{file} is missing. {RESTORE}")
    return InputError(
        f"{file} is damaged: it does not match its checksum. {RESTORE} If you have edited it, "
        f"delete {folder / CHECKSUMS}."
    )


def _sum_file(path: Path) -> str:
    size = checksum = 0
    with path.open("rb") as file:
        for chunk in iter(partial(file.read, _CHUNK_SIZE), b""):
            size, checksum = size + len(chunk), zlib.crc32(chunk, checksum)
    return f"{size} bytes, crc32 {checksum:08x}"


def _sum_list(sums: Mapping[str, str]) -> str:
    return f"{zlib.crc32(json.dumps(sums).encode()):08x}"
