"""What a job must remember of every document is kept on disk, so that memory does not grow."""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager


@contextmanager
def open_scratch(*tables: str) -> Iterator[sqlite3.Connection]:
    """A temporary database, which is gone with its process."""
    try:
        with closing(sqlite3.connect("")) as database:
            database.execute("PRAGMA journal_mode = OFF")
            for table in tables:
                database.execute(f"CREATE TABLE {table}")
            yield database
    except sqlite3.OperationalError as error:
        raise OSError(f"A temporary file cannot be written ({error}). Set TMPDIR.") from None


def digest(*parts: str) -> bytes:
    """A short key for any strings, even those that SQLite cannot hold."""
    return hashlib.blake2b(ascii(parts).encode(), digest_size=16).digest()


class DiskSet:
    """A set of tuples of strings."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def add(self, *parts: str) -> bool:
        """Whether they are new."""
        added = self._database.execute("INSERT OR IGNORE INTO seen VALUES (?)", [digest(*parts)])
        return bool(added.rowcount)

    def has(self, *parts: str) -> bool:
        found = self._database.execute("SELECT 1 FROM seen WHERE key = ?", [digest(*parts)])
        return found.fetchone() is not None


@contextmanager
def open_disk_set() -> Iterator[DiskSet]:
    with open_scratch("seen (key PRIMARY KEY) WITHOUT ROWID") as database:
        yield DiskSet(database)
