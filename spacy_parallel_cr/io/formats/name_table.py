"""A table with a column of names: read it, and write it again with further columns."""

import io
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
# Excel keeps 15 digits, and drops zeros before and after them.
_PLAIN_NUMBER = re.compile(r"(?=.{1,15}$)(0|-?[1-9]\d*|-?(0|[1-9]\d*)\.\d*[1-9])")
_NOT_IN_WORKBOOKS = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_LONGEST_CELL = 32_767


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
    is_number = bool(re.fullmatch(r"\d{1,6}", key))
    open_table = open_workbook if is_book else open_separated
    if (table := open_table(source, (lambda _: 0) if is_number else rate)) is None:
        raise InputError(f"{path}: the table is empty.")
    header = table.names
    if is_number and 0 < int(key) <= len(header):
        header = [f"column {number + 1}" for number in range(len(header))]
        return NameTable(header, int(key) - 1, _fill_rows(table))
    if not table.has_header:
        fault = f"no header has the column {column!r}" if column else "which column has the names?"
        raise InputError(
            f"{table.place}: {fault.removesuffix('?')}. This row has {list_names(header)}. Choose "
            "with --column NAME. In a table with no header, give the column's number."
        )
    places = [n for n, name in enumerate(header) if name == column]
    places = places or [n for n, own in enumerate(simplify(header)) if own == key]
    if len(places) > 1:
        raise InputError(f"{table.place}: there are two columns {column!r}. Rename one.")
    return NameTable(list(map(unguard, header)), places[0], _fill_rows(table))


def _fill_rows(table: Table) -> Iterator[list[str]]:
    """A bad row stops it, since a table that lacks one would be joined wrongly."""
    for row in table.rows:
        if isinstance(row, InputError):
            raise row
        yield [*map(unguard, row[1]), *[""] * (len(table.names) - len(row[1]))]


def render_separated(rows: Iterable[Sequence[str]], separator: str) -> Iterator[str]:
    """A number such as -1.5 is no formula, and stays as it is."""
    for row in rows:
        yield render_row(row, separator, is_safe=_NUMBER.fullmatch)


def render_workbook(rows: Iterable[Sequence[str]]) -> Iterator[bytes]:
    """A cell is text, unless it is a number that Excel shows just as it is written."""
    # It is slow to import, and few jobs need it.
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    sheet = (book := Workbook(write_only=True)).create_sheet()

    def make_cell(text: str) -> object:
        if not text or _PLAIN_NUMBER.fullmatch(text):
            return float(text) if text else None
        cell = WriteOnlyCell(sheet, _NOT_IN_WORKBOOKS.sub(lambda c: f"_x{ord(c[0]):04X}_", text))
        cell.data_type, cell.number_format = "s", "@"
        return cell

    try:
        for number, row in enumerate(rows, 1):
            if number > workbook.MAX_ROWS or max(map(len, row)) > _LONGEST_CELL:
                raise InputError(f"Row {number:,} does not fit into a workbook. Write CSV or TSV.")
            sheet.append(list(map(make_cell, row)))
    finally:
        sheet.close()
    book.save(data := io.BytesIO())
    yield data.getvalue()
