"""Open a table in CSV, TSV or a workbook, and find its header."""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, dropwhile, islice
from typing import Any, NamedTuple, TypeVar

from ...errors import InputError
from ..decoding import decode
from ..streams import Line, Readable, name_source, open_seekable, read_lines, to_input
from .rows import SEPARATORS, parse_rows, split_line
from .workbook import MOST_TITLE_ROWS, Row, read_sheet, refuse_other_workbook

# This much of a line is enough to tell what it is.
_LONGEST_HEADER = 1 << 16
_KEY = re.compile(r"\S*\d\S*")
Item = TypeVar("Item")
# How many columns a header names, or 0 for another row.
Rate = Callable[[list[str]], int]


class Table(NamedTuple):
    place: str
    # Without a header, the first row's cells.
    names: list[str]
    has_header: bool
    rows: Iterator[Row | InputError]
    # Without a header, whether its rows start with IDs.
    is_keyed: bool = False


def open_separated(source: Readable, rate: Rate) -> Table | None:
    """None if it is empty."""
    lines = read_lines(source, keep_ends=True)
    head, lines = _take_head(dropwhile(lambda line: not line[1].strip(), lines))
    texts = [(place, data[:_LONGEST_HEADER].decode("utf-8", "replace")) for place, data in head]
    by_separator = {s: [(place, split_line(t, s)) for place, t in texts] for s in SEPARATORS}
    separator = max(SEPARATORS, key=lambda s: _rank_named(by_separator[s], rate))
    rows = by_separator[separator]
    if (start := _find_header(rows, rate)) is None:
        usual = "," * (".csv" in name_source(source).suffixes)
        separator = max(usual + SEPARATORS, key=lambda s: _rank_unnamed(head, s))
        return _open_unnamed(parse_rows(chain(head, lines), separator, is_spaced=False))
    line = decode(head[start][1], head[start][0])
    is_spaced = line.count(f"{separator} ") == len(rows[start][1]) - 1 > 0
    rest = parse_rows(chain(head[start + 1 :], lines), separator, is_spaced)
    return _open_named(rows[: start + 1], rest, separator)


def open_workbook(source: Readable, rate: Rate) -> Table | None:
    def rate_sheet(top: list[Row]) -> int:
        start = _find_header(top, rate)
        return 0 if start is None else min(rate(top[start][1]), 2)

    def read() -> Iterator[Row]:
        name, sheet = name_source(source), to_input(source).options.sheet
        refuse_other_workbook(name)
        with open_seekable(source) as file:
            yield from read_sheet(file, name, sheet, rate_sheet)

    head, rows = _take_head(read())
    width = max((len(cells) for _, cells in head), default=0)
    # Unlike CSV, a workbook leaves out a row's last cells if they are empty.
    rest = ((place, cells + [""] * (width - len(cells))) for place, cells in chain(head, rows))
    if (start := _find_header(head, rate)) is None:
        return _open_unnamed(rest)
    return _open_named(list(islice(rest, start + 1)), rest, None)


def _take_head(items: Iterator[Item]) -> tuple[list[Item], Iterator[Item]]:
    """The first items and the rest. A fault that ends the file waits for its turn."""
    head: list[Item] = []
    try:
        head.extend(islice(items, MOST_TITLE_ROWS))
    except InputError as error:
        if len(head) < 2:
            raise
        return head, _fail(error)
    return head, items


def _fail(error: InputError) -> Iterator[Any]:
    yield from ()
    raise error


def is_keyed_list(rows: Iterable[list[str]]) -> bool:
    """Whether each row starts with an ID such as 12 or PMC34, so that none is a header."""
    filled = [cells for cells in rows if any(cells)]
    return bool(filled) and all(len(cells) > 1 and _KEY.fullmatch(cells[0]) for cells in filled)


def _find_header(rows: list[Row], rate: Rate) -> int | None:
    ratings = [rate(cells) for _, cells in rows]
    if not any(ratings) or (ratings[0] < 2 and is_keyed_list(cells for _, cells in rows)):
        return None
    first = next(i for i, rating in enumerate(ratings) if rating)
    if ratings[first] > 1:
        return first
    # A title may have a word such as "Summary", but so may a row below the header.
    widths = list(map(_count_filled, rows))
    plainer = (i for i, rating in enumerate(ratings) if rating > 1)
    return next((i for i in plainer if widths[i] > widths[first] or widths[i] == ratings[i]), first)


def _rank_named(rows: list[Row], rate: Rate) -> tuple[int, ...]:
    if (start := _find_header(rows, rate)) is None:
        return ()
    width = len(rows[start][1])
    # A lone column is split at a sign that it lacks, so that its commas need no quotes.
    is_whole = all(len(cells) <= width for _, cells in rows[start:])
    return rate(rows[start][1]) > 1, -start, width, is_whole


def _rank_unnamed(head: list[Line], separator: str) -> tuple[bool, int]:
    parsed = parse_rows(iter(head), separator, is_spaced=False, warns=False)
    rows = [row[1] for row in parsed if not isinstance(row, InputError)]
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    return is_keyed_list(rows), max(widths.values(), default=0)


def _count_filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row[1])


def _open_named(top: list[Row], rows: Iterable[Row | InputError], separator: str | None) -> Table:
    *above, (place, names) = top
    if any(_count_filled(row) >= _count_filled(top[-1]) for row in above):
        warnings.warn(f"{place} is taken for the header. What is above is not read.", stacklevel=1)
    names = [name.strip() for name in names]
    return Table(place, names, True, (_fit(row, len(names), separator) for row in rows))


def _open_unnamed(rows: Iterator[Row | InputError]) -> Table | None:
    head, rows = _take_head(rows)
    if not (whole := [row for row in head if not isinstance(row, InputError)]):
        if head:
            raise head[0]  # type: ignore[misc]
        return None
    below = list(dropwhile(lambda row: _count_filled(row) == 1, whole))
    is_keyed = is_keyed_list(cells for _, cells in below)
    if is_keyed and not is_keyed_list(cells for _, cells in whole):
        warnings.warn(f"{below[0][0]} starts the table. What is above is not read.", stacklevel=1)
        head = head[head.index(below[0]) :]
    place, cells = below[0] if is_keyed else max(whole, key=_count_filled)
    # Some programs end each row with a separator.
    width = max(
        i for _, own in whole for i, cell in enumerate(own[: len(cells)], 1) if cell.strip()
    )
    fitted = (_fit(row, width, None) for row in chain(head, rows))
    return Table(place, cells[:width], False, fitted, is_keyed)


def _fit(row: Row | InputError, width: int, separator: str | None) -> Row | InputError:
    if isinstance(row, InputError):
        return row
    place, cells = row
    if any(cell.strip() for cell in cells[width:]):
        held = repr(separator) if separator else "the separator"
        return InputError(
            f"{place}: {len(cells)} cells in a table of {width} columns. Name each column, and "
            f"put quotation marks around a cell that has {held} in it."
        )
    return place, cells[:width]
