"""Compiled lexicons and what is derived from them, kept in the user's cache folder."""

import hashlib
import json
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from ..arrays import Array
from ..errors import InputError
from ..io import arrayfile
from ..io.atomic import write_file
from .lexicon import FORMAT_VERSION, SUFFIX, Lexicon
from .packed import MAX_FILE_SIZE

CACHE_VARIABLE = "PARALLEL_CR_CACHE"
# Raise it when a file would be read otherwise than before.
_REVISION = 2


def open_cached(path: Path, settings: list[str], compile_file: Callable[[], Lexicon]) -> Lexicon:
    """The lexicon of a file. `settings` has all else that the result depends on."""
    try:
        entry = _find_folder() / f"{_make_key(path, settings)}{SUFFIX}"
    except (OSError, RuntimeError):
        # With no home folder there is no cache, and the reader names what is wrong with a file.
        return compile_file()
    with suppress(InputError):
        return Lexicon.from_disk(entry)
    lexicon = compile_file()
    with suppress(OSError):
        lexicon.to_disk(entry)
    return lexicon


def open_derived(
    inputs: list[object], suffix: str, build: Callable[[], dict[str, Array]]
) -> Mapping[str, Array]:
    """Arrays that depend on these inputs alone."""
    try:
        entry = _find_folder() / f"{_digest(inputs)}{suffix}"
    except RuntimeError:
        return build()
    with suppress(InputError):
        return arrayfile.unpack(arrayfile.open_file(entry), entry)[1]
    arrays = build()
    with suppress(OSError):
        write_file(arrayfile.render({}, arrays), entry)
    return arrays


def _find_folder() -> Path:
    if chosen := os.environ.get(CACHE_VARIABLE):
        return Path(chosen).expanduser()
    caches = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
    return Path(caches or Path.home() / ".cache") / "spacy-parallel-cr"


def _make_key(path: Path, settings: list[str]) -> str:
    if not path.is_file() or path.stat().st_size > MAX_FILE_SIZE:
        raise OSError("A pipe can be read only once, and what is too large should not be read.")
    with path.open("rb") as file:
        content = hashlib.file_digest(file, "sha256").hexdigest()
    return _digest([content, path.name, *settings])


def _digest(inputs: list[object]) -> str:
    parts = [FORMAT_VERSION, version("spacy-parallel-cr"), _REVISION, *inputs]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
