"""Annotate batches on the workers of a dask.distributed scheduler."""

import logging
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager

from distributed import Client, Future, KilledWorker
from distributed.client import ClosedClientError

from ..components.annotating import Found
from ..errors import InputError
from .recipe import Assignment, Recipe
from .workers import WorkerDied, Workers

CONNECT_SECONDS = 15
RECOUNT_SECONDS = 5
_LOST = (CancelledError, ClosedClientError, OSError)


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
                warnings.warn(f"{self._address} has no worker yet. Waiting for one.", stacklevel=1)
        return max(self._size, 1)

    def submit(self, texts: list[str]) -> Future:
        assignment = Assignment(self._recipe, self._fingerprint, texts)
        with self._noticing_loss():
            return self._client.submit(Assignment.run, assignment, pure=False)

    def collect(self, future: Future) -> list[Found | str]:
        try:
            with self._noticing_loss():
                return future.result()
        except KilledWorker:
            raise WorkerDied from None

    @contextmanager
    def _noticing_loss(self) -> Iterator[None]:
        try:
            yield
        except _LOST as error:
            raise InputError(
                f"The job on the scheduler at {self._address} broke off ({type(error).__name__}). "
                "Check that it runs, and that its workers have spacy-parallel-cr installed."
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
