"""The rows of a CSV or TSV file, as spreadsheets and scripts save them."""

import csv
import io
import re
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from ...errors import InputError
from ..decoding import decode
from ..streams import MAX_RECORD_SIZE, Line
from .workbook import Row

SEPARATORS = "\t,;|"
# A spreadsheet takes a cell that starts so for a formula, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*\s*[=+@-]|'*[\t\r]")
# After this many lines that are all like rows, an open quotation mark is taken for text.
_MOST_LINES_LIKE_ROWS = 1_000

# The default limit is shorter than an article.
csv.field_size_limit(MAX_RECORD_SIZE)


def render_row(
    cells: Iterable[object], separator: str, is_safe: Callable[[str], object] = lambda _: False
) -> str:
    """A cell that a spreadsheet would take for a formula is guarded, unless it is safe."""
    line, texts = io.StringIO(), ("" if cell is None else str(cell) for cell in cells)
    guarded = (f"'{text}" if _FORMULA.match(text) and not is_safe(text) else text for text in texts)
    csv.writer(line, delimiter=separator).writerow(guarded)
    return line.getvalue().removesuffix("\r\n") + "\n"


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell[1:]) else cell


def split_line(line: str, separator: str) -> list[str]:
    """Leniently, to see what kind of line it is."""
    rows = csv.reader([line.rstrip("\r\n")], delimiter=separator, skipinitialspace=True)
    return [cell.strip() for row in rows for cell in row]


class _Feed:
    """The lines for the csv module, with those that the row at hand is made of."""

    def __init__(self, lines: Iterator[Line], is_tsv: bool) -> None:
        self._lines, self._is_tsv = lines, is_tsv
        self._returned: deque[Line] = deque()
        self.taken: list[Line] = []
        self.faults: list[InputError] = []

    def __iter__(self) -> "_Feed":
        return self

    def __next__(self) -> str:
        if self._is_tsv and len(self.taken) == _MOST_LINES_LIKE_ROWS and self.has_tabs_throughout():
            raise csv.Error
        place, data = line = self._returned.popleft() if self._returned else next(self._lines)
        self.taken.append(line)
        try:
            return decode(data, place)
        except InputError as error:
            self.faults.append(error)
            return data.decode("utf-8", "replace")

    def has_tabs_throughout(self) -> bool:
        return all(b"\t" in data for _, data in self.taken if data.strip())

    def split_first_line(self) -> list[str]:
        """At its tabs, whatever its quotation marks. The other lines are read again."""
        self._returned.extendleft(reversed(self.taken[1:]))
        del self.taken[1:]
        self.faults.clear()
        place, data = self.taken[0]
        try:
            return decode(data, place).rstrip("\r\n").split("\t")
        except InputError as error:
            self.faults.append(error)
            return []


def parse_rows(
    lines: Iterator[Line], separator: str, is_spaced: bool, warns: bool = True
) -> Iterator[Row | InputError]:
    """The rows that are not empty. The lines have their line ends."""
    feed = _Feed(lines, separator == "\t")
    reader = csv.reader(feed, delimiter=separator, skipinitialspace=is_spaced, strict=True)
    while True:
        try:
            cells = next(reader)
            if (
                separator == "\t"
                and len(feed.taken) > 1
                and _are_several_rows(feed, len(cells), warns)
            ):
                cells = feed.split_first_line()
        except StopIteration:
            return
        except csv.Error as error:
            # Many TSV files quote nothing, and then a quotation mark is part of the text.
            if separator == "\t":
                cells = feed.split_first_line()
            else:
                feed.faults.append(
                    InputError(
                        f"{feed.taken[0][0]}: bad quoting up to {_name_last_line(feed)}: {error}. "
                        "A cell that starts with a double quote must end with one, and have those "
                        "inside it doubled."
                    )
                )
        if feed.faults:
            yield feed.faults[0]
        elif any(map(str.strip, cells)):
            yield feed.taken[0][0], cells
        feed.taken.clear()
        feed.faults.clear()


def _are_several_rows(feed: _Feed, width: int, warns: bool) -> bool:
    """Two stray quotation marks make one cell of the rows between them. The rows' IDs show it."""
    if not feed.has_tabs_throughout():
        return False
    rows = [data.rstrip(b"\r\n").split(b"\t") for _, data in feed.taken if data.strip()]
    are_whole = len({*map(len, rows)}) == 1 and len(rows[0]) >= width
    are_several = any(map(_are_ids, islice(zip(*rows), None if are_whole else 1)))
    reading = "as rows of their own" if are_several else "as one row"
    if warns and (are_whole or are_several):
        warnings.warn(
            f"{feed.taken[0][0]}: quotation marks enclose the lines up to {_name_last_line(feed)}, "
            f"which have tabs. They are read {reading}. If that is wrong, save the table as CSV.",
            stacklevel=1,
        )
    return are_several


def _are_ids(cells: Iterable[bytes]) -> bool:
    shapes = {re.sub(rb"[A-Za-z]+", b"a", re.sub(rb"\d+", b"0", cell)) for cell in cells}
    return len(shapes) == 1 and bool(re.fullmatch(rb'[^\s"]+', shapes.pop()))


def _name_last_line(feed: _Feed) -> str:
    return feed.taken[-1][0].rpartition(", ")[2]
