"""A bounded queue of requests, which worker processes serve several at a time."""

import threading
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future
from itertools import islice
from typing import Any, NamedTuple

from ..jobs.stream import BATCH_CHARACTERS
from ..processes import Pool

MAX_WAITING = 64
MAX_WAITING_CHARACTERS = 20_000_000
# Clients that were just answered tend to ask again at once. A worker waits this long for them.
_LINGER_SECONDS = 0.015

# From a worker, the options and the items to a result for each item.
Work = Callable[[Pool, Any, list[Any]], Sequence[Any]]


class Unavailable(Exception):
    """The request is fine, and may succeed later."""


class _Order(NamedTuple):
    options: Hashable
    items: Sequence[Any]
    size: int
    future: Future


class Desk:
    """Orders with equal options are served together, since a lone abstract costs twice as much."""

    def __init__(self, work: Work, n_workers: int) -> None:
        self._work = work
        self._waiting: deque[_Order] = deque()
        self._changed, self._is_closed = threading.Condition(), False
        self._n_idle = 0
        # Spawned, since a fork would copy the server's threads' locks and its connections.
        self.pools = [Pool(1) for _ in range(n_workers)]
        for pool in self.pools:
            threading.Thread(target=self._serve, args=[pool], daemon=True).start()

    def __len__(self) -> int:
        with self._changed:
            return sum(not order.future.cancelled() for order in self._waiting)

    def submit(self, options: Hashable, items: Sequence[Any], size: int) -> Future[list[Any]]:
        """An order that is cancelled while it waits is not served."""
        with self._changed:
            self._waiting = deque(own for own in self._waiting if not own.future.cancelled())
            total = size + sum(order.size for order in self._waiting)
            if self._is_closed:
                raise Unavailable("The service is stopping.")
            if len(self._waiting) >= MAX_WAITING or total > MAX_WAITING_CHARACTERS:
                raise Unavailable(
                    f"The service is busy: at most {MAX_WAITING} requests, with "
                    f"{MAX_WAITING_CHARACTERS:,} characters together, may wait. Try again shortly."
                )
            self._waiting.append(order := _Order(options, items, size, Future()))
            self._changed.notify_all()
        return order.future

    def close(self) -> None:
        """Whatever is not done fails as Unavailable."""
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
        for pool in self.pools:
            pool.close(kills=True)

    def _serve(self, pool: Pool) -> None:
        n_expected = 0
        while (orders := self._take(n_expected)) is not None:
            if not (orders := [own for own in orders if own.future.set_running_or_notify_cancel()]):
                continue
            try:
                items = [item for order in orders for item in order.items]
                results = iter(self._work(pool, orders[0].options, items))
                if self._is_closed:
                    raise Unavailable
            except Exception as error:
                cause = Unavailable("The service is stopping.") if self._is_closed else error
                for order in orders:
                    order.future.set_exception(cause)
            else:
                n_expected = len(orders) + len(self._waiting) // len(self.pools)
                for order in orders:
                    order.future.set_result(list(islice(results, len(order.items))))

    def _take(self, n_expected: int) -> list[_Order] | None:
        with self._changed:
            self._n_idle += 1
            self._changed.wait_for(lambda: len(self._waiting) >= n_expected, _LINGER_SECONDS)
            self._changed.wait_for(lambda: self._waiting or self._is_closed)
            if not self._waiting:
                return None
            # The other idle workers get their share.
            most = -(-len(self._waiting) // self._n_idle)
            self._n_idle -= 1
            taken = [first := self._waiting.popleft()]
            size, rest = first.size, deque[_Order]()
            for order in self._waiting:
                fits = len(taken) < most and size + order.size <= BATCH_CHARACTERS
                if fits and order.options == first.options:
                    taken.append(order)
                    size += order.size
                else:
                    rest.append(order)
            self._waiting = rest
            return taken
