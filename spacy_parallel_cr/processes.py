"""The pool of worker processes that jobs, training and the studies share."""

import atexit
import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from typing import Any, Self, TypeVar

from threadpoolctl import ThreadpoolController

from .errors import InputError

Task = TypeVar("Task")
Result = TypeVar("Result")

# Just under the 32 MiB up to which glibc adapts.
_LARGE_BLOCK_BYTES = 30 * 2**20


class Pool:
    """Each worker uses one core. None outlives the `with` block, or a parent that is killed."""

    def __init__(self, size: int, start_method: str = "spawn", **options: Any) -> None:
        context = multiprocessing.get_context(start_method)
        self._start = lambda: ProcessPoolExecutor(size, context, _prepare_worker, **options)
        self._strangers = set(multiprocessing.active_children())
        self._executor = self._start()
        self._is_closed = False

    def submit(self, function: Callable[..., Result], *arguments: Any) -> Future[Result]:
        """If a worker has died, earlier futures raise BrokenProcessPool, and new workers start."""
        try:
            return self._executor.submit(function, *arguments)
        except BrokenProcessPool:
            if self._is_closed:
                raise
            self._executor.shutdown()
            self._executor = self._start()
            return self._executor.submit(function, *arguments)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type | None, *_: object) -> None:
        self.close(kills=error_type is not None)

    def close(self, kills: bool) -> None:
        self._is_closed = True
        if kills:
            # Nobody waits for their work any more.
            for worker in set(multiprocessing.active_children()) - self._strangers:
                worker.kill()
        self._executor.shutdown(cancel_futures=True)


def run_tasks(
    function: Callable[[Task], Result], tasks: Iterable[Task], n_workers: int, **options: Any
) -> Iterator[Result]:
    """The results, in the order in which they are finished."""
    try:
        with Pool(n_workers, **options) as pool:
            for future in as_completed([pool.submit(function, task) for task in tasks]):
                yield future.result()
    except BrokenProcessPool:
        raise InputError(
            "A worker has died, perhaps for lack of memory. Run the command again with fewer "
            "workers."
        ) from None


def use_one_thread() -> AbstractContextManager:
    """More threads gain nothing on matrices this small, and would change their rounding."""
    return _find_libraries().limit(limits=1, user_api="blas")


# The search takes milliseconds, and numpy's is among the first to be loaded.
_find_libraries = cache(ThreadpoolController)


def collect_rarely() -> None:
    """For our own processes: the collector would keep looking at mentions, which have no cycles."""
    gc.set_threshold(50_000)
    # Its last rounds would take half a second, to free memory that is about to be given back.
    atexit.register(gc.freeze)


@contextmanager
def pause_collection() -> Iterator[None]:
    """For work that makes many objects and no cycles. A user's process keeps its own settings."""
    # Another thread may have paused it, and will be the one to resume it.
    if was_enabled := gc.isenabled():
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def reuse_freed_memory() -> None:
    """Once it has freed a large block, glibc stops fetching fresh pages for each smaller array."""
    bytes(_LARGE_BLOCK_BYTES)


def _prepare_worker() -> None:
    collect_rarely()
    use_one_thread()
    # The parent hears Ctrl-C too, and ends the pool.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
