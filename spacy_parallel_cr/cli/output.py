"""The one file, or standard output, that a command writes."""

import sys
from collections.abc import Iterable
from pathlib import Path

from ..errors import InputError
from ..io.atomic import write_chunks, write_file
from ..io.streams import STANDARD_STREAM


def check_output(output: Path, inputs: list[Path]) -> None:
    if output == STANDARD_STREAM:
        return
    if output.is_dir():
        raise InputError(f"{output}: the --output must be a file.")
    for path in filter(Path.exists, inputs) if output.exists() else ():
        if output.samefile(path) or output.resolve().is_relative_to(path.resolve()):
            raise InputError(f"{output} is also an input, and will not be overwritten.")


def write_output(chunks: Iterable[str | bytes], output: Path) -> None:
    if output == STANDARD_STREAM:
        write_chunks(chunks, sys.stdout.buffer)
    else:
        write_file(chunks, output)
