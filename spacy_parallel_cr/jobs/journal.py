"""What a job has finished, kept in its output folder.

The first line describes the job. Each other one is added once its shard is in place.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..corpora.inputs import FAILURES, JOURNAL
from ..corpora.outputs import naming_file, write_file
from ..errors import InputError, check_format_version

FORMAT_VERSION = 1


class Entry(NamedTuple):
    shard: str
    source: str
    # The size and time of the source's files.
    stamp: list[list[int]]
    # Lines of the file of failures.
    failures: list[dict[str, Any]]


class Journal:
    """Making one reads and checks, and nothing is touched before `open`."""

    def __init__(self, folder: Path, job: dict[str, Any], resumes: bool) -> None:
        self._folder, self._job = folder, job
        self._path = folder / JOURNAL
        self.is_new = not self._path.exists()
        if not self.is_new and not resumes:
            raise InputError(
                f"{folder} holds an earlier job. Add --resume to go on with it, or choose "
                "another --output."
            )
        self.entries = {} if self.is_new else {entry.shard: entry for entry in self._read()}

    def _read(self) -> Iterator[Entry]:
        # A line that a crash cut short has no line end.
        *lines, _ = self._path.read_bytes().split(b"\n")
        try:
            header, *records = map(json.loads, lines)
            check_format_version(header.get("format_version"), FORMAT_VERSION, str(self._path))
            self._check_same_job(header["job"])
            yield from (Entry(**record) for record in records)
        except InputError:
            raise
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise InputError(f"{self._path}: damaged ({error}). Choose another --output.") from None

    def _check_same_job(self, earlier: dict[str, Any]) -> None:
        if changed := [key for key, value in self._job.items() if earlier.get(key) != value]:
            options = [f"{key} {earlier.get(key) or 'not given'}" for key in changed if "-" in key]
            difference = ", ".join(options) or "another pipeline, ontology, table or release"
            raise InputError(
                f"{self._folder} was written with {difference}, and the two would be mixed. "
                "Resume it as it was begun, or choose another --output."
            )

    def open(self) -> None:
        header = {"format_version": FORMAT_VERSION, "job": self._job}
        records = [header, *(entry._asdict() for entry in self.entries.values())]
        write_file(map(_render, records), self._path, is_durable=True)
        self._list_failures()

    def add(self, entry: Entry) -> None:
        earlier = self.entries.get(entry.shard)
        self.entries[entry.shard] = entry
        _append(self._path, [entry._asdict()])
        if earlier and earlier.failures:
            self._list_failures()
        elif entry.failures:
            _append(self._folder / FAILURES, entry.failures)

    def count_failures(self) -> int:
        return sum(len(entry.failures) for entry in self.entries.values())

    def _list_failures(self) -> None:
        if failures := [line for entry in self.entries.values() for line in entry.failures]:
            write_file(map(_render, failures), self._folder / FAILURES)
        else:
            (self._folder / FAILURES).unlink(missing_ok=True)


def _append(path: Path, records: list[dict[str, Any]]) -> None:
    with naming_file(path), path.open("ab") as file:
        file.write("".join(map(_render, records)).encode())


def _render(record: dict[str, Any]) -> str:
    return json.dumps(record) + "\n"
