"""The JSON files that the studies keep between runs, and the fingerprints that tell them apart."""

import json
from collections.abc import Callable, Iterable
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar

from ..errors import InputError, check_format_version
from ..io.atomic import write_file

FORMAT_VERSION = 1
_Record = TypeVar("_Record")


def fingerprint(*values: object) -> str:
    return sha256(json.dumps(values).encode()).hexdigest()[:32]


def write_records(records: Iterable[Any], path: Path) -> None:
    """Write dataclasses as JSON."""
    content = {"version": FORMAT_VERSION, "records": [asdict(record) for record in records]}
    write_file([json.dumps(content), "\n"], path)


def read_records(path: Path, record_type: Callable[..., _Record]) -> list[_Record]:
    """A file that has not been written yet has no records."""
    if not path.exists():
        return []
    try:
        content = json.loads(path.read_bytes())
        check_format_version(content["version"], FORMAT_VERSION, str(path))
        return [record_type(**record) for record in content["records"]]
    except (json.JSONDecodeError, UnicodeError, LookupError, TypeError) as error:
        raise InputError(
            f"{path} is damaged, or not from a study. Delete it or choose another --output."
        ) from error
