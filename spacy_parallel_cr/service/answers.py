"""Documents as an HTTP answer, written by the same code that writes them to a file."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from starlette.responses import Response

from ..errors import InputError
from ..io.document import Document
from ..io.format_table import FORMATS, WRITABLE, choose_by_name
from ..io.formats.jsonl_writer import render_json
from ..io.outputs import Output

DOWNLOADS = [name for name in WRITABLE if FORMATS[name].suffixes]


def choose_download(name: str) -> str:
    return choose_by_name(name, DOWNLOADS, '"to" is')


def to_json(value: Any, status: int = 200) -> Response:
    return from_json(render_json(value), status)


def from_lines(lines: Iterable[str]) -> Response:
    """JSON Lines, in whatever pieces, as a list."""
    return from_json("[" + "".join(lines).rstrip("\n").replace("\n", ",") + "]")


def from_json(text: str, status: int = 200) -> Response:
    # A lone surrogate comes out as JSON's escape for it.
    return Response(text.encode("utf-8", "backslashreplace"), status, media_type="application/json")


def to_download(documents: Iterable[Document], format_name: str, stem: str) -> Response:
    """A format that has files for each document comes as a zip file."""

    def fail(message: str) -> None:
        raise InputError(f"{message} Choose another format.")

    with TemporaryDirectory(prefix="parallel-cr-") as folder:
        is_folder = FORMATS[format_name].render_files is not None
        path = Path(folder, stem + ("" if is_folder else FORMATS[format_name].suffixes[0]))
        Output(path, format_name, ()).write(documents, fail)
        if is_folder:
            path.mkdir(exist_ok=True)
            path = Path(shutil.make_archive(str(path), "zip", path))
        headers = {"content-disposition": f'attachment; filename="{path.name}"'}
        return Response(path.read_bytes(), headers=headers, media_type="application/octet-stream")
