"""Pass a stream of documents through workers, in order and in bounded memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from ..components.annotating import find_fault
from ..io.document import Document
from ..io.format_table import TEXT_READERS, Reader
from ..io.inputs import Source, read_source
from ..mentions import Found, merge_attributes
from ..resolve.sentences import locate_mentions
from .workers import WorkerDied, Workers

# About one batch of the components'.
BATCH_CHARACTERS = 128_000
BATCH_ITEMS = 4_000
# So that a worker has the next batch at hand while an earlier one holds up the output.
BATCHES_A_WORKER = 3


class Failure(NamedTuple):
    message: str
    # None if it could not be read.
    document: Document | None = None


# None marks the end of a source.
Item = Document | Failure | None


def read_items(
    sources: Iterable[Source], readers: Mapping[str, Reader] = TEXT_READERS
) -> Iterator[Item]:
    for source in sources:
        for item in read_source(source, readers):
            yield item if isinstance(item, Document) else Failure(str(item))
        yield None


def annotate_items(items: Iterable[Item], workers: Workers, max_length: int) -> Iterator[Item]:
    """Each document comes back with its mentions or as a failure, and the rest as they are.

    The documents are changed in place, so any mentions that they had are lost.
    """
    pending: deque[tuple[list[Item], Any]] = deque()
    for batch in _make_batches(_refuse_faulty(item, max_length) for item in items):
        pending.append((batch, workers.submit(_list_texts(batch))))
        room = BATCHES_A_WORKER * workers.count()
        while pending and (len(pending) >= room or pending[0][1].done()):
            yield from _finish(workers, *pending.popleft())
    while pending:
        yield from _finish(workers, *pending.popleft())


def annotate_batch(batch: list[Item], workers: Workers) -> list[Item]:
    """For documents that have waited already, and are known to have no fault."""
    return list(_finish(workers, batch, workers.submit(_list_texts(batch))))


def add_sentences(items: Iterable[Item]) -> Iterator[Item]:
    """Here and not in the pipeline, which is given no passages."""
    for item in items:
        if isinstance(item, Document):
            located = locate_mentions(item.text, item.mentions, item.passages)
            item = replace(item, attributes=merge_attributes(item.attributes, located))
        yield item


def keep_documents(
    items: Iterable[Item], fail: Callable[[str, Document | None], None]
) -> Iterator[Document]:
    for item in items:
        if isinstance(item, Failure):
            fail(*item)
        elif item is not None:
            yield item


def _refuse_faulty(item: Item, max_length: int) -> Item:
    if isinstance(item, Document) and (fault := find_fault(item, max_length)):
        return Failure(fault, item)
    return item


def _make_batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    batch: list[Item] = []
    # The first batches are small, so that the first results come soon.
    size, limit = 0, 1
    for item in items:
        document = item.document if isinstance(item, Failure) else item
        length = len(document.text) if document else 0
        # Memory grows with the batch, so two articles are not put together.
        if size and size + length > BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
        batch.append(item)
        size += length
        if size >= limit or len(batch) >= BATCH_ITEMS:
            yield batch
            batch, size, limit = [], 0, min(4 * max(size, limit), BATCH_CHARACTERS)
    if batch:
        yield batch


def _list_texts(batch: Iterable[Item]) -> list[str]:
    return [item.text for item in batch if isinstance(item, Document) and not item.deleted]


def _finish(workers: Workers, batch: list[Item], future: Any) -> Iterator[Item]:
    try:
        results = iter(workers.collect(future))
    except WorkerDied:
        results = iter(_redo(workers, _list_texts(batch)))
    for item in batch:
        if not isinstance(item, Document) or item.deleted:
            yield item
        elif isinstance(found := next(results), Found):
            item.mentions, item.sets, item.attributes, _ = found
            yield item
        else:
            yield Failure(f"Document {item.id!r} was not annotated: {found}", item)


def _redo(workers: Workers, texts: list[str], may_split: bool = True) -> list[Found | str]:
    """The batch again, and then each text alone, to find one that kills its worker."""
    try:
        return workers.collect(workers.submit(texts))
    except WorkerDied:
        if may_split:
            return [result for text in texts for result in _redo(workers, [text], False)]
        return ["its worker died each time. It may need more memory."]
