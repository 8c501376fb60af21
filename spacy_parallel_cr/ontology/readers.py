"""Open an ontology file and hand it to the parser for its format."""

import gzip
import zipfile
import zlib
from pathlib import Path
from typing import IO, cast

from ..errors import InputError
from .obo import parse_obo
from .owl import parse_owl
from .terms import Ontology

_PARSERS = {".obo": parse_obo, ".owl": parse_owl}


def read_ontology(path: Path) -> Ontology:
    """Read an OBO or OWL file: plain, gzipped, or the only one in a zip archive."""
    try:
        name, file = _open(path)
        with file:
            return _PARSERS.get(Path(name).suffix.lower(), parse_obo)(file, path)
    except FileNotFoundError:
        raise InputError(f"{path}: no such ontology file. Give the path of an OBO file.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text. Save it as UTF-8.") from None
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path}: cannot read the ontology: {error}") from None


def _open(path: Path) -> tuple[str, IO[bytes]]:
    suffix = path.suffix.lower()
    if suffix == ".gz":
        return path.stem, cast(IO[bytes], gzip.open(path))  # noqa: SIM115
    if suffix != ".zip":
        return path.name, path.open("rb")
    with zipfile.ZipFile(path) as archive:
        names = [
            name
            for name in archive.namelist()
            if Path(name).suffix.lower() in _PARSERS and not Path(name).name.startswith("._")
        ]
        if len(names) != 1:
            raise InputError(f"{path}: expected one ontology in the archive, found {len(names)}.")
        return names[0], archive.open(names[0])
