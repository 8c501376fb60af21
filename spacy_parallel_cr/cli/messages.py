"""What the commands say on standard error, and the status with which they exit."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import typer
from tqdm import tqdm

from ..errors import InputError
from ..io.formats.terminal import escape_controls

SOME_FAILED = 1
WRONG_CALL = 2


class Messages:
    def __init__(self) -> None:
        self.n_failures = 0

    def tell(self, message: str) -> None:
        _say(message)

    def warn(self, message: str) -> None:
        _say(f"Warning: {message}")

    def fail(self, message: str, document: object = None) -> None:
        """Report a document that is left out. The message names it."""
        self.n_failures += 1
        _say(f"Error: {message}")


@contextmanager
def reporting() -> Iterator[Messages]:
    """Turn what goes wrong in a command into messages and an exit status."""
    messages = Messages()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = lambda message, *_, **__: messages.warn(str(message))
            yield messages
    except BrokenPipeError:
        _abandon_output()
        _say("Error: the output was closed before all was written.")
        raise typer.Exit(SOME_FAILED) from None
    except (InputError, OSError) as error:
        _abandon_output()
        _say(f"Error: {error}")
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
