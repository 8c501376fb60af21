"""A stage of training is a folder, which is made again only if what it depends on has changed."""

import hashlib
import sys
from collections.abc import Callable
from pathlib import Path

from ..io.atomic import remove_partial_files, replacing

_PACKAGE = Path(__file__).parent.parent
_STAMP = "finished"


def find_code(*patterns: str) -> list[Path]:
    """Files of this package, for a result that is outdated once they change."""
    return [path for pattern in patterns for path in sorted(_PACKAGE.glob(pattern))]


def fingerprint(*inputs: object) -> str:
    """Of the contents of paths, and of other values as they print."""
    digest = hashlib.sha256()
    for item in inputs:
        if isinstance(item, Path):
            with item.open("rb") as file:
                hashlib.file_digest(file, lambda: digest)
        else:
            digest.update(repr(item).encode())
    return digest.hexdigest()


def run_stage(folder: Path, inputs: str, fill: Callable[[Path], object]) -> None:
    """Have `fill` write the folder, unless it was made from inputs with this fingerprint."""
    if (folder / _STAMP).is_file() and (folder / _STAMP).read_text() == inputs:
        report(f"{folder.name}: already trained")
        return
    report(f"{folder.name}: started")
    remove_partial_files(folder.parent, folder.name)
    with replacing(folder) as partial:
        partial.mkdir()
        fill(partial)
        (partial / _STAMP).write_text(inputs)
    report(f"{folder.name}: finished")


def report(progress: str) -> None:
    # One write, since several workers share the terminal.
    sys.stderr.write(f"{progress}\n")
    sys.stderr.flush()
