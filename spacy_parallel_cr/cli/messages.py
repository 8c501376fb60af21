"""What the commands say on standard error, and the status with which they exit."""

import os
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import typer
from tqdm import tqdm

from ..errors import InputError, Note
from ..io.formats.terminal import escape_controls

SOME_FAILED = 1
WRONG_CALL = 2
HOPELESS_AFTER = 100
Item = TypeVar("Item")


class Messages:
    def __init__(self) -> None:
        self.n_failures, self._first_failure = 0, ""
        self._n_spared = 0

    def tell(self, message: str) -> None:
        _say(message)

    def warn(self, message: str) -> None:
        _say(f"Warning: {message}")

    def show(self, message: object, *_: object, **__: object) -> None:
        (self.tell if isinstance(message, Note) else self.warn)(str(message))

    def fail(self, message: str, document: object = None) -> None:
        """Report a document that is left out. The message names it."""
        self.n_failures += 1
        self._first_failure = self._first_failure or message
        _say(f"Error: {message}")

    def spare(self, message: str) -> None:
        """Report a document whose earlier files stay. That says nothing of the job's prospects."""
        self.n_failures += 1
        self._n_spared += 1
        _say(f"Error: {message}")

    def stop_if_hopeless(self, items: Iterable[Item]) -> Iterator[Item]:
        """Whoever takes an item has written it, or reported its failure, before taking the next."""
        n_taken, n_earlier = 0, self.n_failures
        for item in items:
            yield item
            # None ends a source.
            n_taken += item is not None
            if n_taken == HOPELESS_AFTER <= self.n_failures - self._n_spared - n_earlier:
                raise InputError(
                    f"The first {HOPELESS_AFTER} documents all failed, so the job stops. The first "
                    f"failure was: {self._first_failure}"
                )


@contextmanager
def reporting() -> Iterator[Messages]:
    """Turn what goes wrong in a command into messages and an exit status."""
    messages = Messages()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = messages.show
            yield messages
    except BrokenPipeError:
        _abandon_output()
        _say("Error: the output was closed before all was written.")
        raise typer.Exit(SOME_FAILED) from None
    except (InputError, OSError) as error:
        _abandon_output()
        _say(f"Error: {error}")
        raise typer.Exit(WRONG_CALL) from None
    except MemoryError:
        _say("Error: there is not enough memory. Give smaller files, or use fewer workers.")
        raise typer.Exit(WRONG_CALL) from None
    if messages.n_failures:
        raise typer.Exit(SOME_FAILED)


def _abandon_output() -> None:
    """Python would try again at exit to write what it could not, and print a traceback."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _say(message: str) -> None:
    # tqdm keeps the line clear of a progress bar.
    tqdm.write(escape_controls(message), file=sys.stderr)
