"""A curator's decisions, and the file that has them: a line of JSON for each, never rewritten."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from ..errors import InputError, check_format_version
from ..mentions import Mention
from .atomic import holding, naming_file, write_file
from .decoding import decode
from .streams import split_lines

FORMAT, SUFFIX = "review", ".decisions"
FORMAT_VERSION = 1
PENDING, ACCEPTED, REJECTED, ADDED = "pending", "accepted", "rejected", "added"


class Address(NamedTuple):
    """A document's ID, and a checksum of its text, since offsets mean nothing in another."""

    id: str
    checksum: str


class Change(NamedTuple):
    document: Address
    mention: Mention
    status: str


class Decision(NamedTuple):
    number: int
    time: str
    # What the curator did, and to which words.
    action: str
    wording: str
    changes: tuple[Change, ...] = ()
    # A document that now has all its mentions of these sets.
    finished: Address | None = None
    sets: tuple[str, ...] = ()
    # The number of the decision that this one takes back.
    undoes: int | None = None


def name_log(documents: Path) -> Path:
    """Where the decisions on a file or folder are kept, unless the user says otherwise."""
    path = Path(os.path.normpath(documents.absolute()))
    return path.parent / (path.name + SUFFIX)


def read_log(path: Path) -> tuple[Path, list[Decision]]:
    """The file or folder that was reviewed, and the decisions."""
    documents, decisions = None, []
    with path.open("rb") as file:
        for place, data in split_lines(file, path, keep_ends=True):
            try:
                if not (line := decode(data, place).strip("\ufeff \t\r\n")):
                    continue
                record = json.loads(line)
                if documents is None:
                    check_format_version(int(record["format_version"]), FORMAT_VERSION, str(path))
                    documents = path.parent / record["documents"]
                else:
                    decisions.append(_parse(record))
            except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
                if documents and _is_torn(data):
                    continue
                if isinstance(error, InputError):
                    raise
                raise InputError(
                    f"{place}: not a line that `serve --review` wrote. Restore or delete the line."
                ) from None
    if documents is None:
        raise InputError(f"{path}: empty, so it is no file of decisions.")
    return documents, decisions


def _is_torn(line: bytes) -> bool:
    """A crash can leave part of a line at the end. That decision was never shown as saved."""
    return not line.endswith((b"\n", b"\r"))


def _parse(record: dict[str, Any]) -> Decision:
    changes = []
    for document, fragments, *labels, status in record["changes"]:
        offsets = tuple((int(start), int(end)) for start, end in fragments)
        set_name, concept_id, name = map(str, labels)
        if status not in (ACCEPTED, REJECTED, ADDED) or min(b - a for a, b in offsets) < 1:
            raise ValueError(status)
        mention = Mention(offsets, set_name, concept_id, name)
        changes.append(Change(Address(*map(str, document)), mention, status))
    finished = record["finished"] and Address(*map(str, record["finished"]))
    undoes = None if record["undoes"] is None else int(record["undoes"])
    action, wording, sets = str(record["action"]), str(record["wording"]), map(str, record["sets"])
    stamp = int(record["number"]), str(record["time"])
    return Decision(*stamp, action, wording, tuple(changes), finished or None, tuple(sets), undoes)


def _render(decision: Decision) -> bytes:
    changes = [(document, *mention[:4], status) for document, mention, status in decision.changes]
    return json.dumps(decision._asdict() | {"changes": changes}).encode() + b"\n"


class Log:
    def __init__(self, path: Path, file: BinaryIO, decisions: list[Decision]) -> None:
        self.path, self._file, self.earlier = path, file, decisions

    def append(self, decision: Decision) -> None:
        """When this returns, the decision is on the disk. If it fails, none of it is."""
        with naming_file(self.path):
            if not os.path.samestat(self.path.stat(), os.fstat(self._file.fileno())):
                raise OSError(f"{self.path} was replaced by another file. Start the service again")
            size, line = self._file.seek(0, os.SEEK_END), _render(decision)
            try:
                while line:
                    line = line[self._file.write(line) :]
                os.fsync(self._file.fileno())
            except OSError:
                self._file.truncate(size)
                raise


@contextmanager
def open_log(path: Path, documents: Path) -> Iterator[Log]:
    """For one writer. The file is made if there is none."""
    path = path.resolve()
    busy = f"Another service is saving its decisions in {path}. Use its page, or stop it."
    with holding(path.with_name(f".{path.name}.lock"), busy):
        if not path.exists():
            # Relative, so that the two can be moved together.
            name = Path(os.path.relpath(documents.resolve(), path.parent)).as_posix()
            header = json.dumps({"format_version": FORMAT_VERSION, "documents": name})
            write_file([header + "\n"], path, is_durable=True)
        named, decisions = read_log(path)
        if named.resolve() != documents.resolve():
            raise InputError(
                f"{path} has the decisions on {named}, and not on {documents}. If you have renamed "
                "that file, put its new name into the first line."
            )
        with path.open("r+b", buffering=0) as file:
            _mend_end(file)
            yield Log(path, file, decisions)


def _mend_end(file: BinaryIO) -> None:
    """Drop a torn line, or end a whole one that an editor has saved with no line end."""
    data = file.read()
    last = data.splitlines(keepends=True)[-1]
    if _is_torn(last):
        try:
            json.loads(last)
            file.write(b"\n")
        except ValueError:
            file.truncate(len(data) - len(last))
