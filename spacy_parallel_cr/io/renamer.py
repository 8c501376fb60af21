"""Give several files their names together, even if this process is killed in between.

No system renames two files in one step. So a small process of its own does it, which gets each
group as one line, and finishes that whatever happens to its parent. It runs this file, and
imports the standard library alone.
"""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

Renaming = tuple[os.PathLike[str], os.PathLike[str]]


@contextmanager
def renaming_together() -> Iterator[Callable[[Iterable[Renaming]], None]]:
    command, pipe = [sys.executable, "-I", "-S", __file__], subprocess.PIPE
    helper: Any = subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True)

    def rename(pairs: Iterable[Renaming]) -> None:
        helper.stdin.write(json.dumps([[*map(os.fspath, pair)] for pair in pairs]).encode() + b"\n")
        helper.stdin.flush()
        if fault := json.loads(helper.stdout.readline() or b'[0, "the renaming process died"]'):
            raise OSError(*fault)

    with helper:
        yield rename


def _serve() -> None:
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, signal.SIG_IGN)
    for line in sys.stdin.buffer:
        fault = None
        try:
            # The parent died while it wrote a line that has no end.
            for old, new in json.loads(line) if line.endswith(b"\n") else ():
                os.replace(old, new)  # noqa: PTH105
        except OSError as error:
            fault = [error.errno, error.strerror, error.filename2]
        try:
            os.write(sys.stdout.fileno(), json.dumps(fault).encode() + b"\n")
        except OSError:
            return


if __name__ == "__main__":
    _serve()
