"""A component that is faster on several Docs at once, and gives the same result on each."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from spacy.pipeline import Pipe
from spacy.tokens import Doc

from ..processes import pause_collection
from ..text.batches import group_by_size


class BatchPipe(Pipe):
    def annotate(self, docs: Sequence[Doc]) -> None:
        raise NotImplementedError

    def __call__(self, doc: Doc) -> Doc:
        self.annotate([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        return pipe_in_batches(self, self.annotate, stream, batch_size)


def pipe_in_batches(
    component: Pipe,
    annotate: Callable[[Sequence[Doc]], None],
    stream: Iterable[Doc],
    batch_size: int,
) -> Iterator[Doc]:
    for docs in group_by_size(stream, len, max_items=batch_size):
        try:
            with pause_collection():
                annotate(docs)
        except Exception:
            # One at a time, so that the error handler gets only the Doc at fault.
            done = list(Pipe.pipe(component, docs))
            if len(done) == len(docs):
                # No Doc is at fault, so the fault is in how they are read together.
                raise
            yield from done
        else:
            yield from docs
