"""The sheets of an Excel workbook, as rows of the text that the same table has in CSV."""

import datetime
import re
import warnings
from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from ...errors import InputError, naming_damage
from ..streams import check_record_size
from ..zips import open_zip

SUFFIXES = (".xlsx", ".xlsm")
OTHER_SUFFIXES = (".xls", ".xlsb", ".ods", ".numbers")
# Excel's own limit.
MAX_ROWS = 1 << 20
# A sheet is streamed, but the distinct texts of a workbook are held in memory.
MAX_TEXTS_SIZE = 512 << 20
MAX_SIZE = 4 << 30
MOST_TITLE_ROWS = 20
# How Excel writes a carriage return, for one.
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
# A place for messages, and the cells there.
Row = tuple[str, list[str]]


def refuse_other_workbook(path: Path) -> None:
    if path.suffix.lower() in OTHER_SUFFIXES:
        raise InputError(f"{path}: save this workbook as .xlsx, or its sheet as CSV.")


def read_sheet(
    file: IO[bytes], name: Path, wanted: str | None, rate: Callable[[list[Row]], int]
) -> Iterator[Row]:
    """The rows that are not empty: of the sheet `wanted`, or else of the best by its top rows."""
    _check_limits(file, name)
    with naming_damage(name):
        book, values = _open(file, False), cache(lambda: _open(file, True))
        titles = [sheet.title for sheet in book.worksheets]
        if wanted is not None:
            titles = [title for title in titles if title.lower() == wanted.lower()]
        if not titles:
            raise InputError(f"{name}: no sheet {wanted!r}. Choose from {book.sheetnames}.")
        titles.sort(key=lambda title: book[title].sheet_state != "visible")
        sheets = {title: _read_rows(book[title], values, name) for title in titles}
        heads = {title: list(islice(rows, MOST_TITLE_ROWS)) for title, rows in sheets.items()}
        filled = [title for title in titles if heads[title]]
        chosen = max(filled, key=lambda title: rate(heads[title]), default=titles[0])
        if others := [title for title in filled if title != chosen]:
            warnings.warn(
                f"{name}: the sheet {chosen!r} is read, and not {', '.join(map(repr, others))}. "
                "Choose with --sheet, or give a workbook with one sheet.",
                stacklevel=1,
            )
        yield from chain(heads[chosen], sheets[chosen])


def _check_limits(file: IO[bytes], name: Path) -> None:
    with open_zip(file, name, "workbook") as archive:
        parts = {member.filename.lower(): member.file_size for member in archive.infolist()}
        texts = sum(size for part, size in parts.items() if "sharedstrings" in part)
        if texts > MAX_TEXTS_SIZE or sum(parts.values()) > MAX_SIZE:
            raise InputError(
                f"{name}: unpacked, a workbook may have {MAX_SIZE >> 30} GiB, and "
                f"{MAX_TEXTS_SIZE >> 20} MiB of distinct texts. Save the sheet as CSV."
            )
        for part, size in parts.items():
            if part.endswith((".xml", ".rels")) and "worksheets/" not in part:
                check_record_size(0 if "sharedstrings" in part else size, f"{name}, {part}")


def _open(file: IO[bytes], values_only: bool) -> Any:
    # It is slow to import, and few jobs need it.
    from openpyxl import load_workbook

    # Its warnings are about styles and other things that are not read.
    warnings.filterwarnings("ignore", module="openpyxl")
    book = load_workbook(file, read_only=True, data_only=values_only, keep_links=False)
    for sheet in book.worksheets:
        # Some programs state a size that is too small.
        sheet.reset_dimensions()
    return book


def _read_rows(sheet: Any, open_values: Callable[[], Any], name: Path) -> Iterator[Row]:
    """A formula and its value take a pass each, so the second starts only if there is a formula."""
    value_rows = None
    for number, cells in enumerate(sheet.iter_rows(), 1):
        place = f"{name}, sheet {sheet.title!r}, row {number}"
        if number > MAX_ROWS:
            raise InputError(f"{place}: a sheet has at most {MAX_ROWS:,} rows.")
        values = [cell.value for cell in cells]
        if formulas := [i for i, cell in enumerate(cells) if cell.data_type == "f"]:
            value_rows = value_rows or enumerate(open_values()[sheet.title].iter_rows(), 1)
            results = next(row for other, row in value_rows if other == number)
            for i in formulas:
                values[i] = _read_formula(values[i], results[i], name)
        if any(map(str.strip, texts := list(map(_to_text, values)))):
            yield place, texts


def _read_formula(formula: Any, result: Any, name: Path) -> Any:
    if result.value is not None or result.data_type in ("s", "str"):
        return result.value
    warnings.warn(
        f"{name}: a formula that was saved without its value is read as it is written.",
        stacklevel=1,
    )
    return getattr(formula, "text", formula)


def _to_text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return "" if value is None else _ESCAPE.sub(lambda found: chr(int(found[1], 16)), str(value))
