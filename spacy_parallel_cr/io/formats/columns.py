"""Which columns of a table, or keys of a JSON record, hold a document's text and its ID."""

import re
import warnings
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from ...errors import Note
from ..document import Document, Passage
from ..streams import ReadOptions

ID_COLUMNS = ("id", "docid", "documentid", "pmid", "pubmedid", "pmcid", "doi")
PLAIN_COLUMNS = ("title", "abstract", "text")
_SYNONYMS = {"articletitle": "title", "abstracttext": "abstract", "fulltext": "text"}
# The passages in their order, each with its columns. Only the first that a table has is read.
_PASSAGES = {
    "title": ("title", "documenttitle", "primarytitle", "ti"),
    "abstract": ("abstract", "abstractnote", "ab"),
    "text": ("text",),
    "body": ("body", "bodytext"),
}
# These are read where there is no more than a title.
_FURTHER_TEXTS = (
    *("content", "contents", "description", "summary", "sentence", "paragraph", "narrative"),
    *("report", "reporttext", "note", "notetext", "clinicalnote"),
)
_TEXT_COLUMNS = {*_FURTHER_TEXTS, *(key for keys in _PASSAGES.values() for key in keys)}
_WORDS = re.compile(r"[^\W\d_]{2}\W* +\W*\w|[\u2e80-\ud7ff]{4}")
_MOST_LISTED = 12


class Columns(NamedTuple):
    """By position."""

    id: int | None
    # Each with the type of its passage.
    texts: tuple[tuple[int, str], ...]


def simplify(names: Iterable[str]) -> list[str]:
    keys = (re.sub(r"[\s_#-]", "", name.lower()) for name in names)
    return [_SYNONYMS.get(key, key) for key in keys]


def rate_header(names: list[str], options: ReadOptions) -> int:
    """How many of its columns are known, if they are enough to read a table by."""
    keys = set(simplify(names))
    chosen = {*options.text_columns, *filter(None, [options.id_column])}
    if named := set(simplify(name for name in chosen if not name.isdecimal())):
        return len(named) + 1 if named <= keys else 0
    return len(keys & _TEXT_COLUMNS) and len(keys & {*_TEXT_COLUMNS, *ID_COLUMNS})


@lru_cache
def choose_columns(names: tuple[str, ...], options: ReadOptions) -> Columns:
    """Raises ValueError if a column is there twice. One that is absent is left out."""
    keys = simplify(names)

    def find(*wanted: str) -> int | None:
        key = next((key for key in wanted if key in keys), None)
        if key is not None and keys.count(key) > 1 and key not in ID_COLUMNS[1:]:
            raise ValueError(
                f"there are two {key} columns. Rename one, or choose by number with --text-column "
                "and --id-column"
            )
        return None if key is None else keys.index(key)

    def find_chosen(name: str) -> int | None:
        if names.count(name) == 1:
            return names.index(name)
        if name.isdecimal() and len(name) < 9:
            return int(name) - 1 if 0 < int(name) <= len(names) else None
        return find(*simplify([name]))

    if options.text_columns:
        places = dict.fromkeys(map(find_chosen, options.text_columns))
        texts = [(i, _name_passage(names[i], keys[i])) for i in places if i is not None]
    else:
        found = ((find(*own), kind) for kind, own in _PASSAGES.items())
        texts = [(i, kind) for i, kind in found if i is not None]
        if all(kind == "title" for _, kind in texts):
            texts += [(i, key) for i, key in enumerate(keys) if key in _FURTHER_TEXTS]
    # In Web of Science's exports, "ID" has keywords.
    ids = ["ut"] if {"ti", "ut"} <= set(keys) else ID_COLUMNS
    id_column = find_chosen(options.id_column) if options.id_column else find(*ids)
    return Columns(id_column, tuple(texts))


def _name_passage(name: str, key: str) -> str:
    return next((kind for kind, keys in _PASSAGES.items() if key in keys), name)


def make_document(
    columns: Columns, names: Sequence[str], cells: Sequence[Any], default_id: str
) -> Document:
    """The cells of `columns` are strings. The others go to the meta."""
    name = "" if columns.id is None else cells[columns.id].strip()
    # Data frames write the numbers of a column with gaps as 11532192.0.
    document = Document(re.sub(r"^(\d{5,})\.0$", r"\1", name) or default_id)
    filled = [(cells[i], kind) for i, kind in columns.texts if cells[i].strip()]
    for text, kind in filled:
        document.text += "\n" if document.text else ""
        start = len(document.text)
        document.text += text
        if (kind, len(filled)) != ("text", 1):
            document.passages.append(Passage(kind, start, len(document.text)))
    used = {columns.id, *dict(columns.texts)}
    others = (pair for i, pair in enumerate(zip(names, cells)) if i not in used)
    document.meta = {name: cell for name, cell in others if name and cell not in ("", None)}
    return document


class Teller:
    """Says once for a file which columns are read, unless no text could have been missed."""

    def __init__(self, source: object, options: ReadOptions) -> None:
        self._source, self._has_told = source, bool(options.text_columns)

    def tell(self, columns: Columns, names: Sequence[str], cells: Sequence[Any]) -> None:
        if self._has_told:
            return
        read = [names[i] for i, _ in columns.texts]
        others = [i for i in range(len(names)) if i not in (columns.id, *dict(columns.texts))]
        if {*simplify(read)} <= {*PLAIN_COLUMNS} and not any(
            _WORDS.search(str(cells[i])[:200]) for i in others
        ):
            return
        self._has_told = True
        message = f"{self._source}: the text is read from {list_names(read)}"
        if columns.id is not None:
            message += f", and the ID from {names[columns.id]!r}"
        others.sort(key=lambda i: -len(str(cells[i])))
        if others:
            message += f". Not read as text: {list_names([names[i] for i in others])}"
        warnings.warn(f"{message}. Choose with --text-column and --id-column.", Note, stacklevel=1)


def list_names(names: Sequence[str]) -> str:
    n_more = len(names) - _MOST_LISTED
    listed = ", ".join(repr(name[:40]) for name in names[:_MOST_LISTED])
    return listed + (f" and {n_more} more" if n_more > 0 else "")
