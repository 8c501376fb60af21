"""A table with a column of names: read it, and write it again with further columns."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...errors import InputError
from ..streams import Input, name_source, strip_gzip
from . import workbook
from .columns import list_names, simplify
from .headers import Table, open_separated, open_workbook
from .rows import render_row, unguard

_NUMBER = re.compile(r"\s*[+-]?(\d+([.,]\d*)?|[.,]\d+)?([eE][+-]?\d+)?%?\s*")


class NameTable(NamedTuple):
    header: list[str]
    # The position of the column of names.
    column: int
    rows: Iterator[list[str]]


def read_name_table(source: Input, column: str | None) -> NameTable:
    """A column is chosen by its heading, or in a table with no header by its number."""
    key = simplify([column or ""])[0]

    def rate(cells: list[str]) -> int:
        # A title above the header may be that one word too.
        return min(sum(map(bool, cells)), 2) if key and key in simplify(cells) else 0

    path = name_source(source)
    is_book = strip_gzip(path).suffix.lower() in (*workbook.SUFFIXES, *workbook.OTHER_SUFFIXES)
    open_table = open_workbook if is_book else open_separated
    # A larger number is a heading, such as a year.
    number = int(key) if re.fullmatch(r"[1-9]\d?", key) else 0
    if (table := open_table(source, (lambda _: 0) if number else rate)) is None:
        raise InputError(f"{path}: the table is empty.")
    header = table.names
    if 0 < number <= len(header):
        if key in simplify(header[: number - 1] + header[number:]):
            raise InputError(
                f"{table.place}: {key} may be a heading or a column's number. Rename it."
            )
        header = [f"column {position + 1}" for position in range(len(header))]
        return NameTable(header, number - 1, _fill_rows(table, may_be_list=number == 1))
    if not table.has_header:
        fault = f"no header has the column {column!r}" if column else "no column is chosen"
        raise InputError(
            f"{table.place}: {fault}. This row has {list_names(header)}. Choose with --column "
            "NAME. In a table with no header, give the column's number."
        )
    places = [n for n, name in enumerate(header) if name == column]
    places = places or [n for n, own in enumerate(simplify(header)) if own == key]
    if len(places) > 1:
        raise InputError(f"{table.place}: there are two columns {column!r}. Rename one.")
    return NameTable(list(map(unguard, header)), places[0], _fill_rows(table))


def _fill_rows(table: Table, may_be_list: bool = False) -> Iterator[list[str]]:
    """A bad row stops it, since a table that lacks one would be joined wrongly."""
    width, expected = len(table.names), _read_number(table.place) + 1 if table.has_header else 0
    for row in table.rows:
        if isinstance(row, InputError):
            raise row
        place, cells = row
        if may_be_list and len(cells) == 1 < width:
            raise InputError(
                f"{place}: one cell, where other rows have {width}. If each line is one name, give "
                "the file a header, or run: parallel-cr ground - < FILE"
            )
        # In a lone column, an empty row is a missing value.
        if width == 1 and expected:
            yield from ([""] for _ in range(expected, _read_number(place)))
        expected = _read_number(place) + (len(cells[0].splitlines()) if ", line " in place else 1)
        yield [*map(unguard, cells), *[""] * (width - len(cells))]


def _read_number(place: str) -> int:
    return int(place.rpartition(" ")[2])


def render_separated(rows: Iterable[Sequence[str]], separator: str) -> Iterator[str]:
    """A number such as -1.5 is no formula, and stays as it is."""
    for row in rows:
        yield render_row(row, separator, is_safe=_NUMBER.fullmatch)
