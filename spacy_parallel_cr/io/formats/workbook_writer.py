"""Write rows of text as an Excel workbook."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence

from ...errors import InputError
from . import workbook

# Excel keeps 15 digits, and drops zeros before and after them.
_PLAIN_NUMBER = re.compile(r"(?=.{1,15}$)(0|-?[1-9]\d*|-?(0|[1-9]\d*)\.\d*[1-9])")
_NOT_IN_WORKBOOKS = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_LONGEST_CELL = 32_767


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
