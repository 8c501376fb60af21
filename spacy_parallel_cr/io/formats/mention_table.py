"""A table with a row for each mention."""

import json
import math
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, zip_longest
from operator import itemgetter
from tempfile import TemporaryFile

from ...errors import InputError
from ...mentions import Mention
from ..document import Described, Document
from ..scratch import digest, open_scratch
from .attributes import escape_name, parse_attributes, render_cells
from .columns import simplify
from .headers import Table
from .rows import render_row, unguard
from .table_attributes import from_cells, name_columns
from .wording import OFFSET, flatten, parse_fragments

COLUMNS = ("document", "start", "end", "text", "set", "id", "name", "score", "source", "fragments")

# For each mention of a document, its cells under COLUMNS, and its attributes.
_Entries = Sequence[tuple[Sequence[object], dict[str, str]]]


def render_mentions(
    documents: Iterable[Document], separator: str, attribute_names: Sequence[str] | None = None
) -> Iterator[str]:
    """Without the names of the attributes, the rows wait on disk until the header is known."""
    described = (
        [(_describe(m, document), render_cells(m, document)) for m in document.mentions]
        for document in documents
    )
    if attribute_names is not None:
        yield from _render_table(described, name_columns(attribute_names), separator)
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
    added = [escape_name(name, key in COLUMNS) for name, key in zip(names, simplify(names))]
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


def lists_mentions(names: list[str]) -> bool:
    return {"document", "start", "end"} <= set(simplify(names))


def gather_mentions(table: Table) -> Iterator[Document | InputError]:
    """The table may be sorted by any column, so its rows wait on disk until it has ended."""
    keys = simplify(table.names)
    if twice := next((key for key in COLUMNS if keys.count(key) > 1), None):
        raise InputError(f"{table.place}: there are two {twice} columns. Rename one.")
    others = [(i, unguard(name)) for i, name in enumerate(table.names) if keys[i] not in COLUMNS]
    with open_scratch("rows (document, content)") as scratch:
        for row in table.rows:
            if isinstance(row, InputError):
                yield row
            elif simplify(row[1][:3]) != keys[:3] or simplify(row[1]) != keys:
                cells = [unguard(c.strip(" ")) for _, c in zip_longest(keys, row[1], fillvalue="")]
                values = dict(zip(keys, cells))
                name, described, fault = values["document"], None, None
                try:
                    attributes = parse_attributes((column, cells[i]) for i, column in others)
                    described = _parse_mention(values), from_cells(attributes)
                except ValueError as error:
                    fault = f"{row[0]}, document {name!r}: {error}."
                content = json.dumps([name, fault, described, values.get("text", "")])
                scratch.execute("INSERT INTO rows VALUES (?, ?)", [digest(name), content])
        ordered = scratch.execute(
            "SELECT content FROM rows ORDER BY min(rowid) OVER (PARTITION BY document), rowid"
        )
        for name, own in groupby((json.loads(row[0]) for row in ordered), itemgetter(0)):
            _, faults, entries, words = zip(*own)
            if first := next(filter(None, faults), None):
                n_more = sum(map(bool, faults)) - 1
                yield InputError(first + f" It has {n_more:,} more bad row(s)." * bool(n_more))
            else:
                yield replace(_make_document(name, entries, table), quoted=words)


def _make_document(name: str, entries: Iterable[list], table: Table) -> Document:
    described: list[Described] = [
        (Mention._make([tuple(map(tuple, fragments)), *fields, tuple(source), ()]), attributes)
        for (fragments, *fields, source, _), attributes in entries
    ]
    if len({mention.key for mention, _ in described}) < len(described):
        warnings.warn(
            f"{table.place.rpartition(', ')[0]}: a document has the same mention twice. If two "
            "documents share an ID, they are read as one.",
            stacklevel=1,
        )
    return Document(name).with_mentions(described)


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
    found = re.fullmatch(rf"({OFFSET})([.,]00?)?", cell.strip())
    if not found:
        raise ValueError(f"an offset must be a whole number without separators, found {cell!r:.40}")
    return int(found[1])
