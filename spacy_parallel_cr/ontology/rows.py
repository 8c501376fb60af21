"""The rows of a TSV or CSV file of terms, with or without a header."""

import re
import warnings
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import IO, NamedTuple

from ..errors import InputError, Note
from ..io.decoding import decode, transcode
from ..io.formats.rows import SEPARATORS, parse_rows, unguard
from ..io.formats.workbook import MOST_TITLE_ROWS
from ..io.identifiers import tidy
from ..io.streams import Line, split_lines

ID_HEADINGS = r"((concept|term|class|ontology|entity) ?|\w+ )?(id|identifier)|cui|curie|code|iri"
looks_like_id = re.compile(r"[A-Za-z][\w.-]*:[^\s,;|]+").fullmatch
_HEAD_LINES = 50
_MOST_COLUMNS = 200


class Row(NamedTuple):
    place: str
    cells: list[str]


class Table(NamedTuple):
    # What each column holds, or "" for one that is not used. Empty if there is no header.
    columns: list[str]
    rows: Iterator[Row]

    def pick(self, row: Row, column: str) -> list[str]:
        return [cell for name, cell in zip(self.columns, row.cells) if name == column and cell]


def read_table(
    file: IO[bytes], path: Path, headings: Mapping[str, str], encoding: str | None = None
) -> Table:
    """`headings` has a pattern for the heading of each kind of column."""
    header = _Header(headings)
    lines = header.skip_comments(split_lines(transcode(file, encoding, path), path, keep_ends=True))
    head = list(islice(lines, _HEAD_LINES))
    texts = [text for place, data in head if (text := decode(data, place)).strip()]
    splits = {s: [_split_line(line, s) for line in texts] for s in SEPARATORS}
    best = {s: max(map(header.rate, splits[s][:MOST_TITLE_ROWS]), default=0) for s in SEPARATORS}
    separator = max(SEPARATORS, key=best.__getitem__)
    if best[separator] < 2:
        separator = _choose_separator(splits, ".csv" in map(str.lower, path.suffixes))
    rows = _read_rows(chain(head, lines), separator)
    if encoding:
        rows = _show_decoding(rows)
    first = list(islice(rows, MOST_TITLE_ROWS))
    for number, row in enumerate(first):
        if header.rate(row.cells) >= (2 if number else 1):
            rest = chain(first[number + 1 :], rows)
            return Table(header.name_columns(row.cells), _check_widths(rest, row.cells))
        if any(map(looks_like_id, row.cells)):
            break
    return Table([], (row for row in chain(first, rows) if not row.cells[0].startswith("#")))


class _Header:
    def __init__(self, headings: Mapping[str, str]) -> None:
        self._headings = headings

    def name_columns(self, cells: list[str]) -> list[str]:
        headings = [re.sub(r"[\W_]+", " ", cell[:100]).strip().lower() for cell in cells]
        columns = list(map(self._find, headings))
        if "name" in self._headings and not {"id", "name"} <= set(columns):
            # CTD names both after the kind of thing, as in "DiseaseName" and "DiseaseID".
            keys = [heading.replace(" ", "") for heading in headings]
            for position, key in enumerate(keys):
                names = [key.removesuffix("id") + ending for ending in ("name", "symbol", "label")]
                if key.endswith("id") and columns[position] in ("", "id") and {*names} & {*keys}:
                    columns = ["name" if k in names else kind for k, kind in zip(keys, columns)]
                    columns[position] = "id"
                    break
        return columns

    def _find(self, heading: str) -> str:
        return next(
            (kind for kind, own in self._headings.items() if re.fullmatch(own, heading)), ""
        )

    def rate(self, cells: list[str]) -> int:
        """How many kinds of column a header names. Other rows get 0."""
        columns = self.name_columns(cells)
        n_known = len(set(columns) - {""})
        # In a plain list of wordings, "label" or "set" may well come first.
        is_lone = "".join(cells).lower() in ("id", "wording")
        # BioPortal names its later columns by IRIs.
        has_ids = any(map(looks_like_id, cells)) and n_known < 3 and not all(columns[:2])
        return n_known * ((n_known > 1 or is_lone) and not has_ids)

    def skip_comments(self, lines: Iterator[Line]) -> Iterator[Line]:
        """Of the comments at the top, only one that is a header stays."""
        header: list[Line] = []
        for place, data in lines:
            if data.strip() and not data.startswith((b"#", b'"# ')):
                return chain(header, [(place, data)], lines)
            text = data.decode("utf-8", "replace")
            if any(self.rate(_split_line(text, separator)) for separator in SEPARATORS):
                header = [(place, data)]
        return iter(header)


def _split_line(line: str, separator: str) -> list[str]:
    return [cell.strip().strip('"') for cell in line.split(separator, _MOST_COLUMNS)]


def _choose_separator(splits: Mapping[str, list[list[str]]], is_csv: bool) -> str:
    """A comma in a list of wordings is no separator, unless it sets off an ID or this is CSV."""

    def rate(separator: str) -> tuple[int, int]:
        divided = [cells for cells in splits[separator] if len(cells) > 1]
        is_usual = separator == "\t" or is_csv
        return sum(any(map(looks_like_id, cells)) for cells in divided), len(divided) * is_usual

    best = max(SEPARATORS, key=rate)
    return "," if is_csv and rate(best) == (0, 0) else best


def _read_rows(lines: Iterator[Line], separator: str) -> Iterator[Row]:
    for number, row in enumerate(parse_rows(lines, separator, is_spaced=True)):
        if isinstance(row, InputError):
            raise row
        cells = [unguard(tidy(cell)) for cell in row[1]]
        # Excel can announce the separator in a line of its own.
        if number or not cells[0].lower().startswith("sep="):
            yield Row(row[0], cells)


def _show_decoding(rows: Iterator[Row]) -> Iterator[Row]:
    """The user may have meant the encoding for their texts alone."""
    for row in rows:
        yield row
        if cell := next((cell for cell in row.cells if not cell.isascii()), None):
            warnings.warn(
                f"{row.place} is read as {cell!r:.60}. If that is garbled, --encoding does not "
                'suit this file: save it as "CSV UTF-8", which has a byte-order mark.',
                Note,
                stacklevel=1,
            )
            break
    yield from rows


def _check_widths(rows: Iterator[Row], header: list[str]) -> Iterator[Row]:
    for row in rows:
        if row.cells == header or row.cells[0].partition(" ")[0] == "#":
            continue
        if any(row.cells[len(header) :]):
            raise InputError(
                f"{row.place}: more cells than the header's {len(header)}. Put a cell that "
                "contains the separator in double quotes."
            )
        yield row
