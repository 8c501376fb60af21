"""Where batches are annotated: in this process, or in several on this machine."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import partial
from typing import Any, Protocol

from spacy.language import Language

from ..components.annotating import Annotator
from ..mentions import Found
from ..processes import Pool, use_one_thread
from .recipe import Assignment, Recipe, keep_loaded


class WorkerDied(Exception):
    """It was killed, for instance for its memory, before the batch was done."""


class Workers(Protocol):
    def count(self) -> int:
        """How many batches can be annotated at a time."""

    def submit(self, texts: list[str]) -> Any:
        """A future."""

    def collect(self, future: Any) -> list[Found | str]:
        """Wait for a future's result."""


class OwnProcess:
    def __init__(self, nlp: Language) -> None:
        self._annotator = Annotator(nlp)

    def count(self) -> int:
        return 1

    def submit(self, texts: list[str]) -> Future:
        future: Future = Future()
        with use_one_thread():
            future.set_result(self._annotator.annotate(texts))
        return future

    def collect(self, future: Future) -> list[Found | str]:
        return future.result()


class Processes:
    def __init__(self, pool: Pool, assign: Callable[[list[str]], Assignment], size: int) -> None:
        self._pool, self._assign, self._size = pool, assign, size

    def count(self) -> int:
        return self._size

    def submit(self, texts: list[str]) -> Future:
        return self._pool.submit(self._assign(texts).run)

    def collect(self, future: Future) -> list[Found | str]:
        try:
            return future.result()
        except BrokenProcessPool:
            raise WorkerDied from None


@contextmanager
def start_processes(
    nlp: Language, recipe: Recipe, fingerprint: str, size: int
) -> Iterator[Workers]:
    keep_loaded(fingerprint, Annotator(nlp))
    # A forked worker starts at once and shares the pipeline. Only Linux forks safely.
    with Pool(size, "fork" if sys.platform == "linux" else "spawn") as pool:
        yield Processes(pool, partial(Assignment, recipe, fingerprint), size)
