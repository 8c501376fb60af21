"""What a job has finished and what has failed, kept in its output folder.

The journal's first line describes the job. Each other one is on the disk before its shard has
its name, so a shard that exists is as its last line says.
"""

import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError, check_format_version
from ..io.atomic import naming_file, write_file
from ..io.inputs import FAILURES, JOURNAL
from .identity import RESULTS_RELEASE

FORMAT_VERSION = 1


class Entry(NamedTuple):
    shard: str
    source: str
    # The size and time of the source's files, and a digest for when those have changed.
    stamp: list[list[int]]
    digest: str = ""
    n_failures: int = 0


class Journal:
    """Making one reads and checks, and nothing is touched before `open`."""

    def __init__(self, folder: Path, job: dict[str, Any], resumes: bool) -> None:
        self._folder, self._job = folder, job
        self._path, self.failures = folder / JOURNAL, folder / FAILURES
        self.entries: dict[str, Entry] = {}
        if self._path.exists() and resumes:
            self.entries = {e.shard: e for e in self._read() if (folder / e.shard).is_file()}
        elif self._path.exists():
            raise InputError(
                f"{folder} holds an earlier job. Add --resume to go on with it, or choose "
                "another --output."
            )
        elif self.failures.exists():
            raise InputError(f"{self.failures} is not this job's, and will not be overwritten.")

    def _read(self) -> Iterator[Entry]:
        try:
            header, *records = map(json.loads, _read_lines(self._path))
            check_format_version(header.get("format_version"), FORMAT_VERSION, str(self._path))
            self._check_same_job(header["job"], header.get("results_release", "0.1.0"))
            yield from (Entry(**record) for record in records)
        except InputError:
            raise
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise InputError(f"{self._path}: damaged ({error}). Choose another --output.") from None

    def _check_same_job(self, earlier: dict[str, Any], results_release: str) -> None:
        before, now = _keep_given(earlier), _keep_given(self._job)
        changed = [key for key in before | now if before.get(key) != now.get(key)]
        options = [
            f"{key} {before.get(key, 'not given')}" for key in changed if key.startswith("--")
        ]
        if results_release != RESULTS_RELEASE:
            difference = f"release {results_release}, which reports other results than this one"
        elif changed:
            difference = ", ".join(options) or "another pipeline, ontology or table"
        else:
            return
        raise InputError(
            f"{self._folder} was written with {difference}, and the two would be mixed. "
            "Resume it as it was begun, or choose another --output."
        )

    def open(self) -> None:
        header = {
            "format_version": FORMAT_VERSION,
            "results_release": RESULTS_RELEASE,
            "job": self._job,
        }
        records = [header, *(entry._asdict() for entry in self.entries.values())]
        write_file(map(_render, records), self._path, is_durable=True)
        self._drop_failures(lambda shard: shard not in self.entries)

    def begin(self, shard: str) -> None:
        if shard in self.entries:
            self._drop_failures(lambda other: other == shard)

    def add(self, entry: Entry) -> None:
        self.entries[entry.shard] = entry
        _append(self._path, entry._asdict())

    def add_failure(self, entry: Entry, message: str, document: dict[str, Any]) -> None:
        cause = {"error": message, "file": entry.source, "shard": entry.shard}
        _append(self.failures, document | {"meta": {**document.get("meta", {}), "failure": cause}})

    def _drop_failures(self, is_outdated: Callable[[str], bool]) -> None:
        if self.failures.exists():
            lines = _read_lines(self.failures)
            write_file((line for line in lines if not is_outdated(_get_shard(line))), self.failures)
            if not self.failures.stat().st_size:
                self.failures.unlink()


def _keep_given(job: dict[str, Any]) -> dict[str, Any]:
    """An option that was not given is as good as one that the release did not have yet."""
    # A threshold of 0 is given, though it equals False.
    return {key: v for key, v in job.items() if v is not False and v not in (None, "", [], {})}


def _get_shard(line: bytes) -> str:
    try:
        return json.loads(line)["meta"]["failure"]["shard"]
    except (ValueError, TypeError, KeyError):
        raise InputError(f"{FAILURES} has been edited. Move it out of the folder.") from None


def _read_lines(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        # A line that a crash cut short has no line end.
        yield from (line for line in file if line.endswith(b"\n"))


def _append(path: Path, record: dict[str, Any]) -> None:
    with naming_file(path), path.open("ab") as file:
        file.write(_render(record).encode())
        file.flush()
        os.fsync(file.fileno())


def _render(record: dict[str, Any]) -> str:
    return json.dumps(record) + "\n"
