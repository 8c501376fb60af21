"""Checksums for a saved component's files, and for spaCy's own in the folder above."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import srsly
from spacy import util
from spacy.vocab import Vocab

from ..errors import InputError, naming_damage
from ..io.checksums import (
    CHECKSUMS,
    describe_change,
    find_changed,
    sum_files,
    verify,
    write_checksums,
)

CONFIG, META, VOCAB = "config.cfg", "meta.json", "vocab"
_SPACY_READERS: dict[str, Callable[[Path], Any]] = {
    META: util.load_meta,
    CONFIG: lambda path: util.load_config(path, interpolate=False),
    f"{VOCAB}/strings.json": srsly.read_json,
    f"{VOCAB}/vectors.cfg": srsly.read_json,
    f"{VOCAB}/key2row": srsly.read_msgpack,
    f"{VOCAB}/lookups.bin": srsly.read_msgpack,
    f"{VOCAB}/vectors": np.load,
}


def seal(folder: Path, name: str, vocab: Vocab | None) -> None:
    """After the component `name` has written its folder."""
    files = (file for file in folder.iterdir() if file.is_file() and file.name != CHECKSUMS)
    write_checksums(folder, sum_files(folder, (f for f in files if not f.name.startswith("."))))
    if _is_in_pipeline(folder, name):
        _seal_pipeline(folder.parent, vocab)


def _seal_pipeline(folder: Path, vocab: Vocab | None) -> None:
    """spaCy writes the vocabulary after the components, so it is written aside to be summed."""
    sums = sum_files(folder, filter(Path.is_file, [folder / CONFIG, folder / META]))
    if vocab is None:
        sums |= sum_files(folder, folder.glob(f"{VOCAB}/*"))
    # Word vectors may take gigabytes, and none of our components reads them.
    elif not vocab.vectors.size:
        with TemporaryDirectory() as aside:
            vocab.to_disk(Path(aside, VOCAB))
            sums |= sum_files(Path(aside), Path(aside, VOCAB).iterdir())
    write_checksums(folder, sums)


def check_seal(folder: Path, name: str) -> None:
    """Before the component `name` reads its folder."""
    verify(folder)
    if _is_in_pipeline(folder, name):
        _check_pipeline(folder.parent)


def read_parts(
    folder: Path, name: str, readers: Mapping[str, Callable[[Path], Any]], exclude: Iterable[str]
) -> None:
    """As `spacy.util.from_disk`, but a part that is damaged is named."""
    check_seal(folder, name)
    for part, read in readers.items():
        if part not in exclude:
            with naming_damage(folder / part):
                read(folder / part)


def _is_in_pipeline(folder: Path, name: str) -> bool:
    return folder.name == name and (folder.parent / CONFIG).is_file()


def _check_pipeline(folder: Path) -> None:
    for file in find_changed(folder):
        if file.name == CONFIG:
            raise describe_change(file, folder)
        # `spacy package` writes the meta anew.
        is_packaged = file.name == META and (folder.parent / META).is_file()
        if file.exists() and not is_packaged:
            warnings.warn(
                f"{file} is not as it was saved. The results do not depend on it.", stacklevel=1
            )


@contextmanager
def opening_pipeline(folder: Path) -> Iterator[None]:
    """spaCy reads its own files before any component can check them, and names none."""
    try:
        yield
    except Exception as error:
        if not (folder / CONFIG).is_file() or isinstance(error, MemoryError):
            raise
        is_named = isinstance(error, InputError)
        changed = (file for file in find_changed(folder) if file.exists())
        if file := next((f for f in changed if f.name == CONFIG or not is_named), None):
            raise describe_change(file, folder) from None
        if is_named:
            raise
        for name, read in _SPACY_READERS.items():
            if (folder / name).exists():
                with naming_damage(folder / name):
                    read(folder / name)
        reason = " ".join(str(error).split())
        raise InputError(
            f"{folder / CONFIG}: its pipeline cannot be loaded: {reason:.500}"
        ) from error
