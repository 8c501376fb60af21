"""A folder as the output of a job: one shard for each input file, which a later run can skip."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from ..components.loading import MAX_LENGTH
from ..corpora.format_table import FORMATS
from ..corpora.inputs import FAILURES, Source
from ..corpora.outputs import keep_writable, remove_partial_files, write_file
from ..errors import InputError
from ..formats.document import Document
from ..formats.streams import GZIP_SUFFIX, STANDARD_STREAM, name_source, strip_gzip
from .journal import Entry, Journal
from .stream import Failure, Item


class Shard(NamedTuple):
    name: str
    source: Source
    stamp: list[list[int]]

    @property
    def origin(self) -> str:
        return str(self.source.path.resolve())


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

    def plan(self, job: dict[str, Any], resumes: bool, retries: bool) -> list[Source]:
        """The sources that are still to be done."""
        self._journal = Journal(self._folder, job, resumes)
        entries = self._journal.entries
        by_origin = {entry.source: entry for entry in entries.values()}
        origins = {shard.origin for shard in self._shards.values()}
        self._waiting = []
        for shard in self._shards.values():
            entry = by_origin.get(shard.origin) or entries.get(shard.name)
            path = self._folder / (entry or Entry(shard.name, "", [], [])).shard
            if str(path.resolve()) in origins or (self._journal.is_new and path.exists()):
                raise InputError(f"{path} is no shard of this job, and will not be overwritten.")
            if entry is None:
                self._waiting.append(shard)
            elif entry.stamp != shard.stamp and entry.source != shard.origin:
                raise InputError(
                    f"{path} holds the results of {entry.source}, and not of {shard.source.path}. "
                    "Rename that input, or choose another --output."
                )
            elif entry.stamp != shard.stamp or not path.is_file() or (retries and entry.failures):
                self._waiting.append(shard._replace(name=entry.shard))
        return [shard.source for shard in self._waiting]

    def __len__(self) -> int:
        return len(self._shards)

    def write(self, items: Iterator[Item], fail: Callable[[str], None]) -> None:
        """`items` are those of the planned sources."""
        remove_partial_files({(self._folder / s.name).parent for s in self._waiting})
        self._journal.open()
        for shard in self._waiting:
            own = takewhile(lambda item: item is not None, items)
            failures = self._write_shard(shard, own, fail)
            self._journal.add(Entry(shard.name, shard.origin, shard.stamp, failures))
        if count := self._journal.count_failures():
            fail(f"{self._folder / FAILURES} lists {count:,} failure(s). --retry tries them again.")

    def _write_shard(
        self, shard: Shard, items: Iterable[Item], fail: Callable[[str], None]
    ) -> list[dict[str, Any]]:
        failures = []

        def record(message: str, document: Document | None = None) -> None:
            fail(message)
            failures.append(_describe(Failure(message, document), shard.origin))

        def keep_documents() -> Iterator[Document]:
            for item in items:
                if isinstance(item, Document):
                    yield item
                elif item:
                    record(*item)

        render: Any = FORMATS[self._format_name].render_stream
        documents = keep_writable(keep_documents(), self._format_name, record)
        write_file(render(documents), self._folder / shard.name, is_durable=True)
        return failures


def _stamp(source: Source) -> list[list[int]]:
    found = (file.stat() for file in source.files if file.exists())
    return [[status.st_size, status.st_mtime_ns] for status in found]


def _describe(failure: Failure, origin: str) -> dict[str, Any]:
    """A document as `annotate` reads it from JSON Lines, as far as it could be read."""
    cause, document = {"error": failure.message, "file": origin}, failure.document
    if document is None:
        return {"meta": cause}
    record: dict[str, Any] = {"id": document.id, "meta": document.meta | cause}
    if len(document.text) <= MAX_LENGTH:
        record |= {"text": document.text, "passages": [p._asdict() for p in document.passages]}
    return record
