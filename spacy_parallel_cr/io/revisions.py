"""Of a PubMed record that later files revise or delete, keep only what stands at the end."""

import shutil
import sqlite3
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from tempfile import TemporaryFile

from .document import Document
from .format_table import MENTION_READERS
from .inputs import Source, read_sources
from .scratch import digest, open_disk_set, open_scratch
from .streams import is_read_once, open_source

# Shorter numbers are more often those of files or rows.
_PMID_DIGITS = 5
# For each PMID and set, the record that has its mentions.
_LATEST = "latest (pmid, name, text, version, number, PRIMARY KEY (pmid, name)) WITHOUT ROWID"
_DELETIONS = "deletions (key PRIMARY KEY, number) WITHOUT ROWID"


def read_latest(
    sources: Sequence[Source], tell: Callable[[str], None], fail: Callable[[str], None]
) -> Iterator[Document]:
    """The sources are read twice, so that no document need be held."""
    with ExitStack() as stack:
        index = stack.enter_context(open_scratch(_LATEST, _DELETIONS))
        others = stack.enter_context(open_disk_set())
        sources = [_keep_pipe(source, stack) for source in sources]
        with warnings.catch_warnings(action="ignore"):
            for number, document in enumerate(_read(sources, lambda message: None)):
                if document.deleted:
                    deletion = digest(document.id), number
                    index.execute("INSERT OR REPLACE INTO deletions VALUES (?, ?)", deletion)
                elif _is_pubmed(document):
                    _enter(index, number, document)
        n_outdated, n_repeated, example = 0, 0, ""
        for number, document in enumerate(_read(sources, fail)):
            if document.deleted:
                continue
            if _is_deleted_later(index, number, document):
                n_outdated += 1
            elif not _is_pubmed(document):
                if not others.add(document.id):
                    n_repeated, example = n_repeated + 1, example or document.id
                yield document
            elif sets := _find_standing_sets(index, number, document):
                if not document.text and not others.add(document.id):
                    n_repeated, example = n_repeated + 1, example or document.id
                yield replace(document, mentions=[m for m in document.mentions if m.set in sets])
            else:
                n_outdated += 1
    if n_outdated:
        tell(
            f"{n_outdated:,} PubMed record(s) are not counted: a later one revises or deletes them."
        )
    if n_repeated:
        warnings.warn(
            f"{n_repeated:,} record(s) repeat an ID, such as {example!r}. They are not taken for "
            "PubMed's revisions, so each is counted.",
            stacklevel=1,
        )


def _keep_pipe(source: Source, stack: ExitStack) -> Source:
    if not is_read_once(source.path):
        return source
    copy = stack.enter_context(TemporaryFile())  # noqa: SIM115
    with open_source(source.path) as pipe:
        shutil.copyfileobj(pipe, copy)
    return source._replace(file=copy)


def _read(sources: Sequence[Source], fail: Callable[[str], None]) -> Iterator[Document]:
    for source in sources:
        if source.file:
            source.file.seek(0)
    return read_sources(sources, MENTION_READERS, fail)


def _is_pubmed(document: Document) -> bool:
    """Notes under a patient's number, and sentences under a PMID, have a text and no title."""
    is_paper = not document.text or any(own.type == "title" for own in document.passages)
    is_likely = is_paper and len(document.id) >= _PMID_DIGITS
    return document.id.isdecimal() and ("version" in document.meta or is_likely)


def _is_deleted_later(index: sqlite3.Connection, number: int, document: Document) -> bool:
    query = "SELECT 1 FROM deletions WHERE key = ? AND number > ?"
    return index.execute(query, [digest(document.id), number]).fetchone() is not None


def _enter(index: sqlite3.Connection, number: int, document: Document) -> None:
    pmid, text, version = document.id, _digest_text(document), document.meta.get("version", 1)
    version = int(version) if str(version).isdecimal() and len(str(version)) < 9 else 1
    query = "SELECT name, text, version, number FROM latest WHERE pmid = ?"
    earlier = index.execute(query, [pmid]).fetchall()
    if any(
        other > version and not _is_deleted_later(index, at, document) for *_, other, at in earlier
    ):
        return
    # A record that differs in nothing but its sets is from another run, and adds to the earlier.
    names = set(map(ascii, _list_sets(document)))
    if any(other != text if text and other else name in names for name, other, *_ in earlier):
        index.execute("DELETE FROM latest WHERE pmid = ?", [pmid])
    rows = [(pmid, name, text, version, number) for name in names]
    index.executemany("INSERT OR REPLACE INTO latest VALUES (?, ?, ?, ?, ?)", rows)


def _find_standing_sets(index: sqlite3.Connection, number: int, document: Document) -> set[str]:
    query = "SELECT name FROM latest WHERE pmid = ? AND number = ?"
    standing = {name for (name,) in index.execute(query, [document.id, number])}
    return {name for name in _list_sets(document) if ascii(name) in standing}


def _list_sets(document: Document) -> set[str]:
    return {*(document.sets or ()), *(mention.set for mention in document.mentions)} or {""}


def _digest_text(document: Document) -> bytes:
    """Formats differ in their white space, and a table has no text."""
    return digest(*document.text.split()) if document.text else b""
