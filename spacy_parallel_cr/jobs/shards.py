"""A folder as the output of a job: one shard for each input file, which a later run can skip."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from ..components.loading import MAX_LENGTH
from ..errors import InputError
from ..io.atomic import remove_partial_files, write_file
from ..io.document import Document
from ..io.format_table import FORMATS
from ..io.inputs import FAILURES, Source
from ..io.outputs import keep_writable
from ..io.streams import GZIP_SUFFIX, STANDARD_STREAM, name_source, strip_gzip
from .journal import Entry, Journal
from .stream import Item, keep_documents


class Shard(NamedTuple):
    name: str
    source: Source
    stamp: list[list[int]]

    @property
    def origin(self) -> str:
        # Not resolved: a link is a source of its own, and stays one while its target is away.
        return os.path.abspath(self.source.path)  # noqa: PTH100


class Shards:
    """Making one checks the call, and nothing is touched before `write`."""

    def __init__(
        self,
        folder: Path,
        format_name: str,
        compresses: bool,
        inputs: Sequence[Path],
        sources: Iterable[Source],
    ) -> None:
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file, and shards need a folder as --output.")
        self._folder, self._format_name = folder, format_name
        self._suffix = (FORMATS[format_name].suffixes or (".txt",))[0]
        self._packing = GZIP_SUFFIX * compresses
        self._shards: dict[str, Shard] = {}
        roots = {path for path in inputs if path.is_dir()}
        # The output may lie in an input folder, and is then no input.
        real = folder.resolve()
        around = {root for root in roots if real.is_relative_to(root.resolve())}
        if any(root.resolve() == real for root in around):
            raise InputError(f"{folder} is also an input. Choose another folder as --output.")
        for source in sources:
            root = next((parent for parent in source.path.parents if parent in roots), None)
            if root not in around or not source.path.resolve().is_relative_to(real):
                self._add(source, source.path.relative_to(root or source.path.parent))

    def _add(self, source: Source, relative: Path) -> None:
        if source.path == STANDARD_STREAM or (source.path.exists() and not source.path.is_file()):
            raise InputError(
                f"{name_source(source.path)} is no file, and a shard is made for each input file. "
                "Name a file as --output."
            )
        name = strip_gzip(relative).as_posix().removesuffix(self._suffix)
        shard = Shard(name + self._suffix + self._packing, source, _stamp(source))
        # Some file systems ignore case.
        other = self._shards.setdefault(shard.name.lower(), shard)
        if other.origin != shard.origin:
            raise InputError(
                f"{other.source.path} and {source.path} would both be written to {shard.name}. "
                "Rename one, or give a folder that holds both as the input."
            )

    def __len__(self) -> int:
        return len(self._shards)

    def plan(
        self, job: dict[str, Any], resumes: bool, retries: bool, fail: Callable[[str], None]
    ) -> list[Source]:
        """The sources that are still to be done."""
        journal = self._journal = Journal(self._folder, job, resumes)
        named = (s.source.path for s in self._shards.values() if s.source.path.name == FAILURES)
        if journal.failures.resolve() in map(Path.resolve, named):
            raise InputError(f"{journal.failures} is an input. Choose another --output.")
        # A source's shard has another name if the source was moved, or given by another folder.
        unclaimed = defaultdict(list)
        for other in journal.entries.values():
            if other.shard.lower() not in self._shards:
                unclaimed[Path(other.source).name].append(other)
        self._waiting = []
        for shard in self._shards.values():
            entry = journal.entries.get(shard.name) or _claim(shard, unclaimed)
            path = self._folder / (entry.shard if entry else shard.name)
            if entry is None:
                if path.exists():
                    raise InputError(
                        f"{path} is no shard of this job, and will not be overwritten."
                    )
                self._waiting.append(shard)
            elif not _is_readable(shard.source):
                fail(f"{shard.source.path} cannot be read, so {path} stays as it was.")
            elif _is_unchanged(shard, entry):
                journal.entries[entry.shard] = entry._replace(
                    source=shard.origin, stamp=shard.stamp
                )
                if retries and entry.n_failures:
                    self._waiting.append(shard._replace(name=entry.shard))
            elif entry.source == shard.origin:
                self._waiting.append(shard._replace(name=entry.shard))
            else:
                raise InputError(
                    f"{path} holds the results of {entry.source}, which {shard.source.path} "
                    "differs from. Delete the shard to replace it, or choose another --output."
                )
        return [shard.source for shard in self._waiting]

    def write(
        self,
        items: Iterator[Item],
        fail: Callable[[str], None],
        attribute_names: Sequence[str] | None = None,
    ) -> None:
        """`items` are those of the planned sources. `attribute_names` give tables one header."""
        self._attribute_names = attribute_names
        remove_partial_files(self._folder, ".*")
        self._journal.open()
        staged = self._folder / f".unfinished{self._packing}"
        for shard in self._waiting:
            path = self._folder / shard.name
            try:
                entry = self._stage(shard, takewhile(lambda i: i is not None, items), staged, fail)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.unlink(missing_ok=True)
                self._journal.add(entry)
                staged.replace(path)
            except OSError as error:
                is_staged = Path(error.filename or "").name == staged.name
                error.filename = str(path) if is_staged else error.filename
                raise
            finally:
                staged.unlink(missing_ok=True)
        if count := sum(entry.n_failures for entry in self._journal.entries.values()):
            fail(f"{self._journal.failures} lists {count:,} failure(s). --retry tries them again.")

    def _stage(
        self, shard: Shard, items: Iterable[Item], path: Path, fail: Callable[[str], None]
    ) -> Entry:
        entry, n_failures = Entry(shard.name, shard.origin, shard.stamp), 0

        def record(message: str, document: Document | None) -> None:
            nonlocal n_failures
            n_failures += 1
            fail(message)
            self._journal.add_failure(entry, message, _describe(document) if document else {})

        self._journal.begin(shard.name)
        documents = keep_writable(keep_documents(items, record), self._format_name, record)
        chunks = FORMATS[self._format_name].render(documents, self._attribute_names)
        write_file(chunks, path, is_durable=True)
        # A source that changed while it was read must not pass for done.
        is_steady = _is_readable(shard.source) and _stamp(shard.source) == shard.stamp
        entry = entry._replace(n_failures=n_failures)
        return (
            entry._replace(digest=_digest(shard.source)) if is_steady else entry._replace(stamp=[])
        )


def _claim(shard: Shard, unclaimed: Mapping[str, list[Entry]]) -> Entry | None:
    namesakes = unclaimed.get(shard.source.path.name, [])
    for entry in namesakes:
        is_gone = not Path(entry.source).exists() and _is_readable(shard.source)
        if entry.source == shard.origin or (is_gone and _is_unchanged(shard, entry)):
            namesakes.remove(entry)
            return entry
    return None


def _is_readable(source: Source) -> bool:
    return all(os.access(file, os.R_OK) for file in source.files)


def _is_unchanged(shard: Shard, entry: Entry) -> bool:
    if (entry.source, entry.stamp) == (shard.origin, shard.stamp):
        return True
    same_sizes = [size for size, _ in entry.stamp] == [size for size, _ in shard.stamp]
    return same_sizes and entry.digest == _digest(shard.source)


def _stamp(source: Source) -> list[list[int]]:
    found = (file.stat() for file in source.files if file.exists())
    return [[status.st_size, status.st_mtime_ns] for status in found]


def _digest(source: Source) -> str:
    digest = hashlib.sha256()
    for path in source.files:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _describe(document: Document) -> dict[str, Any]:
    """As `annotate` reads it from JSON Lines."""
    record: dict[str, Any] = {"id": document.id, "meta": document.meta}
    if len(document.text) <= MAX_LENGTH:
        record |= {"text": document.text, "passages": [p._asdict() for p in document.passages]}
    return record
