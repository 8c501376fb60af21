"""Annotate batches on the workers of a dask.distributed scheduler."""

import logging
import pickle
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any

from distributed import Client, Future, KilledWorker
from distributed.client import ClosedClientError

from ..errors import InputError
from ..mentions import Found
from .recipe import Assignment, Recipe
from .workers import WorkerDied, Workers

CONNECT_SECONDS = 15
RECOUNT_SECONDS = 5
_LOST = (CancelledError, ClosedClientError, OSError)


class _Parcel:
    """Runs when it is unpickled, so that the task itself is of the standard library alone.

    The scheduler then needs no spaCy, and a worker that lacks it says so and stays alive.
    """

    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment

    def __reduce__(self) -> tuple[Any, ...]:
        return Assignment.run, (self._assignment,)


class _Cluster:
    def __init__(self, client: Client, address: str, recipe: Recipe, fingerprint: str) -> None:
        self._client, self._address = client, address
        self._recipe, self._fingerprint = recipe.anchor(), fingerprint
        self._size, self._counted = 0, float("-inf")

    def count(self) -> int:
        # Workers may join and leave.
        if time.monotonic() - self._counted > RECOUNT_SECONDS:
            with self._noticing_loss():
                self._size, self._counted = len(self._client.nthreads()), time.monotonic()
            if not self._size:
                warnings.warn(f"{self._address} has no worker. Waiting for one.", stacklevel=1)
        return max(self._size, 1)

    def submit(self, texts: list[str]) -> Future:
        parcel = pickle.dumps(_Parcel(Assignment(self._recipe, self._fingerprint, texts)))
        with self._noticing_loss():
            return self._client.submit(pickle.loads, parcel, pure=False)

    def collect(self, future: Future) -> list[Found | str]:
        with self._noticing_loss():
            while not future.done():
                self.count()
                with suppress(TimeoutError):
                    future.exception(RECOUNT_SECONDS)
            try:
                return future.result()
            except KilledWorker:
                raise WorkerDied from None
            except (InputError, *_LOST):
                raise
            except Exception as error:
                raise InputError(
                    f"A worker of {self._address} failed with {type(error).__name__}: {error}. "
                    "Each needs this release of spacy-parallel-cr."
                ) from None

    @contextmanager
    def _noticing_loss(self) -> Iterator[None]:
        try:
            yield
        except _LOST as error:
            raise InputError(
                f"The job on the scheduler at {self._address} broke off ({type(error).__name__}). "
                "Check that it runs."
            ) from None


@contextmanager
def connect(address: str, recipe: Recipe, fingerprint: str) -> Iterator[Workers]:
    # It would log with a traceback what the errors here say.
    for name in "distributed", "distributed.client":
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        if not address.strip():
            raise ValueError("the address is empty")
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"--scheduler {address}: no scheduler answers there: {error}") from None
    with client:
        yield _Cluster(client, address, recipe, fingerprint)
