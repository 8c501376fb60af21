"""Open an ontology file and hand it to the parser for its format."""

import gzip
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from ..errors import InputError
from .obo import parse_obo
from .obographs import parse_obographs
from .owl import parse_owl
from .scispacy import parse_knowledge_base
from .table import parse_table
from .terms import Ontology

Parser = Callable[[IO[bytes], Path], Ontology]

_BY_CONTENT: dict[bytes, Parser] = {
    rb"\A\s*<[?!\w]": parse_owl,
    rb'(?s)\A\s*[\[{].*"concept_id"\s*:': parse_knowledge_base,
    rb'\A\s*\{\s*"': parse_obographs,
    rb"(?i)(\A|[\r\n])\s*(\[term\]\s*[\r\n!]|format-version:)": parse_obo,
}
_BY_SUFFIX: dict[str, Parser] = {
    ".obo": parse_obo,
    ".json": parse_obographs,
    ".jsonl": parse_knowledge_base,
    **dict.fromkeys([".owl", ".rdf", ".xml"], parse_owl),
    **dict.fromkeys([".tsv", ".csv", ".tab"], parse_table),
}
_OTHER_SYNTAX = re.compile(rb"(?im)^\s*(@prefix\s|Prefix\s*[(:]|Ontology\s*[(:]\s*<)")
_HEAD_SIZE = 1 << 14


def read_ontology(path: Path) -> Ontology:
    """Read an ontology in any of the formats. Its content tells which, or else its name."""
    with open_packed(path, "ontology") as (name, file):
        head = file.read(_HEAD_SIZE).removeprefix(b"\xef\xbb\xbf")
        file.seek(0)
        found = next((parse for p, parse in _BY_CONTENT.items() if re.search(p, head)), None)
        if not found and _OTHER_SYNTAX.search(head):
            raise InputError(f"{path}: OWL is read in RDF/XML only. Save it so, or as OBO.")
        return (found or _BY_SUFFIX.get(Path(name).suffix.lower(), parse_table))(file, path)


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
        names = [name for name in files if Path(name).suffix.lower() in _BY_SUFFIX] or files
        if len(names) != 1:
            raise InputError(f"{path}: expected one {what} in the archive, found {len(names)}.")
        return names[0], archive.open(names[0])
