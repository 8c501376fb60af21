"""CSV and TSV: a table with a row for each document, or one with a row for each mention."""

import json
import math
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryFile

from ...errors import InputError
from ...mentions import Mention
from ..document import Described, Document, Passage
from ..streams import name_document
from .attributes import escape_name, parse_attributes, render_attributes
from .rows import Row, read_rows, render_row, split_header, unguard
from .wording import flatten, parse_fragments

COLUMNS = ("document", "start", "end", "text", "set", "id", "name", "score", "source", "fragments")
_ID_COLUMNS = ("id", "docid", "documentid", "pmid", "pubmedid", "pmcid", "doi")
_TEXT_COLUMNS = ("title", "abstract", "text")
_SYNONYMS = {"articletitle": "title", "abstracttext": "abstract", "fulltext": "text"}
_ADVICE = "Name the columns: text, or title and abstract, and optionally id."


# For each mention of a document, its cells under COLUMNS, and its attributes.
_Entries = Sequence[tuple[Sequence[object], dict[str, str]]]


def render_mentions(
    documents: Iterable[Document], separator: str, attribute_names: Sequence[str] | None = None
) -> Iterator[str]:
    """Without the names of the attributes, the rows wait on disk until the header is known."""
    described = (
        [(_describe(m, document), render_attributes(m, document)) for m in document.mentions]
        for document in documents
    )
    if attribute_names is not None:
        yield from _render_table(described, attribute_names, separator)
        return
    with TemporaryFile("w+", encoding="ascii") as waiting:
        names: dict[str, None] = {}
        for entries in described:
            names |= {name: None for _, attributes in entries for name in attributes}
            print(json.dumps(entries), file=waiting)
        waiting.seek(0)
        yield from _render_table(map(json.loads, waiting), list(names), separator)


def _render_table(
    documents: Iterable[_Entries], names: Sequence[str], separator: str
) -> Iterator[str]:
    added = [escape_name(name, key in COLUMNS) for name, key in zip(names, _simplify(names))]
    yield render_row([*COLUMNS, *added], separator)
    for entries in documents:
        for name in sorted({name for _, own in entries for name in own}.difference(names)):
            warnings.warn(
                f"The table has no column for the attribute {name!r}. Use jsonl, or list it in "
                "the `attribute_names` of the component that gives it.",
                stacklevel=1,
            )
        rows = ([*cells, *(own.get(name, "") for name in names)] for cells, own in entries)
        yield "".join(render_row(row, separator) for row in rows)


def _describe(mention: Mention, document: Document) -> tuple[object, ...]:
    return (
        document.id,
        mention.start,
        mention.end,
        flatten(document.text[mention.start : mention.end]),
        mention.set,
        mention.id,
        mention.name,
        round(mention.score, 4),
        ",".join(map(str, mention.source)),
        # With a hyphen, a spreadsheet would read 1-12 as a date.
        ";".join(f"{start}..{end}" for start, end in mention.fragments),
    )


def _simplify(names: Iterable[str]) -> list[str]:
    keys = (re.sub(r"[\s_#-]", "", name.lower()) for name in names)
    return [_SYNONYMS.get(key, key) for key in keys]


def _lists_mentions(names: list[str]) -> bool:
    return {"document", "start", "end"} <= set(_simplify(names))


def _is_header(names: list[str]) -> bool:
    return _lists_mentions(names) or not set(_TEXT_COLUMNS).isdisjoint(_simplify(names))


def find_separator(line: str) -> str | None:
    """The separator, if the line could hardly be anything but a table's header."""

    def is_certain(names: list[str]) -> bool:
        has_id = not set(_ID_COLUMNS).isdisjoint(_simplify(names))
        return _lists_mentions(names) or (has_id and _is_header(names))

    header = split_header(line, is_certain)
    return header[0] if header else None


def read_table(path: Path, lists_mentions: bool | None = None) -> Iterator[Document | InputError]:
    """The documents of either kind of table, or of the kind that `lists_mentions` asks for."""
    advice = f"Name the columns: {', '.join(COLUMNS[:6])}." if lists_mentions else _ADVICE
    rows = read_rows(path, _is_header, advice)
    header = next(rows, None)
    if not isinstance(header, tuple):
        return
    place, names = header
    is_mentions, keys = _lists_mentions(names), _simplify(names)
    if lists_mentions is not None and is_mentions != lists_mentions:
        fault = "mentions without their texts" if is_mentions else "documents without mentions"
        raise InputError(f"{place}: this table has {fault}. {advice}")
    for key in COLUMNS if is_mentions else ("id", *_TEXT_COLUMNS):
        if keys.count(key) > 1:
            raise InputError(f"{place}: there are two {key} columns. Rename one.")
    if is_mentions:
        yield from _gather_mentions(rows, names, keys)
        return
    stem = name_document(path)
    for number, row in enumerate(rows, 1):
        if isinstance(row, InputError):
            yield row
        elif set(_TEXT_COLUMNS).isdisjoint(keys[: len(row[1])]):
            yield InputError(
                f"{row[0]}: the row ends before its text. A cell with a line break needs quotes."
            )
        elif row[1] != names:
            yield _parse_document(row[1], names, keys, f"{stem}-{number}")


def _parse_document(cells: list[str], names: list[str], keys: list[str], name: str) -> Document:
    values = dict(zip_longest(keys, cells, fillvalue=""))
    id_key = next((key for key in _ID_COLUMNS if key in values), "id")
    document = Document(_tidy_id(values.get(id_key, "")) or name)
    filled = [key for key in _TEXT_COLUMNS if values.get(key, "").strip()]
    for key in filled:
        document.text += "\n" if document.text else ""
        start = len(document.text)
        document.text += values[key]
        if filled != ["text"]:
            document.passages.append(Passage(key, start, len(document.text)))
    document.meta = {
        column: cell
        for column, key, cell in zip(names, keys, cells)
        if column and cell and key not in (id_key, *_TEXT_COLUMNS)
    }
    return document


def _tidy_id(cell: str) -> str:
    # Data frames write the numbers of a column with gaps as 11532192.0.
    return re.sub(r"^(\d{5,})\.0$", r"\1", cell.strip())


def _gather_mentions(
    rows: Iterable[Row | InputError], names: list[str], keys: list[str]
) -> Iterator[Document | InputError]:
    """The table may have been sorted by any column, so no document is whole before its end."""
    documents: defaultdict[str, list[Described]] = defaultdict(list)
    others = [(i, unguard(name)) for i, name in enumerate(names) if keys[i] not in COLUMNS]
    broken = set()
    for row in rows:
        if isinstance(row, InputError):
            yield row
        elif _simplify(row[1]) != keys:
            cells = [
                unguard(cell.strip(" ")) for _, cell in zip_longest(keys, row[1], fillvalue="")
            ]
            values = dict(zip(keys, cells))
            name = values["document"]
            try:
                mention = _parse_mention(values)
                attributes = parse_attributes((column, cells[i]) for i, column in others)
                documents[name].append((mention, attributes))
            except ValueError as error:
                broken.add(name)
                yield InputError(f"{row[0]}, document {name!r}: {error}.")
    for name, described in documents.items():
        if name not in broken:
            yield Document(name).with_mentions(described)


def _parse_mention(values: dict[str, str]) -> Mention:
    if not values["document"]:
        raise ValueError("the row names no document")
    span = _parse_offset(values["start"]), _parse_offset(values["end"])
    fragments = parse_fragments(values.get("fragments", "")) or (span,)
    if any(start >= end for start, end in fragments):
        raise ValueError(f"a span needs a start and a later end, found {fragments}")
    if (fragments[0][0], fragments[-1][1]) != span:
        raise ValueError("the fragments disagree with the start and the end")
    try:
        score = float(values.get("score", "").strip().replace(",", ".") or 1)
    except ValueError:
        score = math.nan
    if not math.isfinite(score):
        raise ValueError(f"the score {values['score']!r} is not a number")
    labels = values.get("set", "").strip(), values.get("id", "").strip(), values.get("name", "")
    source = tuple(re.findall(r"[^,\s]+", values.get("source", "")))
    return Mention(fragments, *labels, score, source)


def _parse_offset(cell: str) -> int:
    found = re.fullmatch(r"(\d+)([.,]00?)?", cell.strip())
    if not found:
        raise ValueError(f"an offset must be a whole number without separators, found {cell!r}")
    return int(found[1])
