"""Where batches are annotated: in this process, or in several on this machine."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import Any, Protocol

from spacy.language import Language

from ..components.annotating import Annotator, Found
from .recipe import Assignment, Recipe, keep_loaded, use_one_thread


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


class _Processes:
    def __init__(self, recipe: Recipe, fingerprint: str, size: int) -> None:
        self._recipe, self._fingerprint, self._size = recipe, fingerprint, size
        self.pool = self._start()

    def _start(self) -> ProcessPoolExecutor:
        # A forked worker starts at once and shares the pipeline. Only Linux forks safely.
        context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        return ProcessPoolExecutor(self._size, context, _prepare_worker)

    def count(self) -> int:
        return self._size

    def submit(self, texts: list[str]) -> Future:
        task = Assignment(self._recipe, self._fingerprint, texts).run
        try:
            return self.pool.submit(task)
        except BrokenProcessPool:
            self.pool.shutdown()
            self.pool = self._start()
            return self.pool.submit(task)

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
    others = set(multiprocessing.active_children())
    processes = _Processes(recipe, fingerprint, size)
    try:
        yield processes
    except BaseException:
        # Nobody waits for their batches any more.
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()
        raise
    finally:
        processes.pool.shutdown(cancel_futures=True)


def _prepare_worker() -> None:
    use_one_thread()
    # The parent hears Ctrl-C too, and ends the pool.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
