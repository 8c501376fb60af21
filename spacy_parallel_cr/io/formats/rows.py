"""The rows of a CSV or TSV file, as spreadsheets and scripts save them."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

from ...errors import InputError
from ..streams import MAX_RECORD_SIZE, Line, decode, name_source, read_lines

Row = tuple[str, list[str]]
_SEPARATORS = "\t,;|"
_MOST_TITLE_ROWS = 20
# A spreadsheet takes a cell that starts so for a formula, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*\s*[=+@-]|'*[\t\r]")

# The default limit is shorter than an article.
csv.field_size_limit(MAX_RECORD_SIZE)


def render_row(cells: Iterable[object], separator: str) -> str:
    line = io.StringIO()
    guarded = (f"'{cell}" if _FORMULA.match(str(cell)) else cell for cell in cells)
    csv.writer(line, delimiter=separator).writerow(guarded)
    return line.getvalue().removesuffix("\r\n") + "\n"


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell[1:]) else cell


def split_header(line: str, accept: Callable[[list[str]], bool]) -> tuple[str, list[str]] | None:
    """The separator and the column names, if the line is a header that `accept` takes."""
    splits = [
        (separator, [name.strip() for name in row])
        for separator in _SEPARATORS
        for row in csv.reader([line.rstrip("\r\n")], delimiter=separator, skipinitialspace=True)
    ]
    accepted = [split for split in splits if accept(split[1])]
    # A lone column is split at tabs only, so that its commas need no quotes.
    return max(accepted, key=lambda split: len(split[1]), default=None)


def read_rows(
    path: Path, accept: Callable[[list[str]], bool], advice: str
) -> Iterator[Row | InputError]:
    """The header, and then each row with its place. Rows above the header are passed over."""
    lines = read_lines(path, keep_ends=True)
    titles = []
    for place, data in islice(lines, _MOST_TITLE_ROWS):
        line = decode(data, place)
        if header := split_header(line, accept):
            separator, names = header
            yield place, names
            is_spaced = f"{separator} " in line and line.count(f"{separator} ") == len(names) - 1
            yield from _parse(lines, separator, len(names), is_spaced)
            return
        titles.append(line.strip())
    if filled := [*filter(None, titles)]:
        raise InputError(f"{name_source(path)}: no header in {filled[0][:60]!r}. {advice}")


def _parse(
    lines: Iterator[Line], separator: str, width: int, is_spaced: bool
) -> Iterator[Row | InputError]:
    # The lines that the row at hand was made of.
    taken: list[tuple[str, str]] = []
    faults: list[InputError] = []

    def feed() -> Iterator[str]:
        for place, data in lines:
            try:
                taken.append((place, decode(data, place)))
            except InputError as error:
                faults.append(error)
                taken.append((place, data.decode("utf-8", "replace")))
            yield taken[-1][1]

    reader = csv.reader(feed(), delimiter=separator, skipinitialspace=is_spaced, strict=True)
    while True:
        rows: list[Row] = []
        try:
            cells = next(reader)
            rows = [(taken[0][0], cells)]
        except StopIteration:
            return
        except csv.Error as error:
            # Many TSV files quote nothing, and then a quotation mark is part of the text.
            if separator == "\t":
                rows = [(place, line.rstrip("\r\n").split("\t")) for place, line in taken]
            else:
                last = taken[-1][0].rpartition(", ")[2]
                faults.append(InputError(f"{taken[0][0]}: bad quoting up to {last}: {error}."))
        yield from faults or (
            _fit(row, width, separator) for row in rows if any(cell.strip() for cell in row[1])
        )
        taken.clear()
        faults.clear()


def _fit(row: Row, width: int, separator: str) -> Row | InputError:
    place, cells = row
    if any(cell.strip() for cell in cells[width:]):
        return InputError(
            f"{place}: {len(cells)} cells under a header of {width}. Put quotation marks around "
            f"a cell that has {separator!r} in it."
        )
    return place, cells[:width]
