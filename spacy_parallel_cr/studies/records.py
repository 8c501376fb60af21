"""The JSON files that the studies keep between runs, and the fingerprints that tell them apart."""

import json
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path
from typing import Any

from ..corpora.outputs import write_file
from ..errors import InputError, check_format_version

FORMAT_VERSION = 1


def fingerprint(*values: object) -> str:
    return sha256(json.dumps(values).encode()).hexdigest()[:32]


def write_records(records: Iterable[Any], path: Path) -> None:
    write_file([json.dumps({"version": FORMAT_VERSION, "records": list(records)}), "\n"], path)


def read_records(path: Path) -> list[Any]:
    """A file that has not been written yet has no records."""
    if not path.exists():
        return []
    try:
        content = json.loads(path.read_bytes())
        version, records = content["version"], content["records"]
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(
            f"{path} is damaged, or not from a study. Delete it or choose another --output."
        ) from error
    check_format_version(version, FORMAT_VERSION, str(path))
    return records
