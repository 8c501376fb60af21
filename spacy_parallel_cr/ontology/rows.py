"""The rows of a TSV or CSV file of terms, with or without a header."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import IO, NamedTuple

from ..errors import InputError
from ..io.formats.rows import unguard
from ..io.identifiers import tidy

ID_HEADINGS = r"((concept|term|class|ontology|entity) ?|\w+ )?(id|identifier)|cui|curie|code|iri"
looks_like_id = re.compile(r"[A-Za-z][\w.-]*:[^\s,;|]+").fullmatch
_SEPARATORS = "\t,;|"
_HEAD_LINES = 50
# Many TSV files quote nothing, and then a name may start with a quoted word.
_HALF_QUOTED = re.compile(r'(?<![^\t])"[^"\t]+"[^"\t\r\n][^\t\r\n]*')


class Row(NamedTuple):
    place: str
    cells: list[str]


class Table(NamedTuple):
    # What each column holds, or "" for one that is not used. Empty if there is no header.
    columns: list[str]
    rows: Iterator[Row]

    def pick(self, row: Row, column: str) -> list[str]:
        return [cell for name, cell in zip(self.columns, row.cells) if name == column and cell]


def read_table(file: IO[bytes], path: Path, headings: Mapping[str, str]) -> Table:
    """`headings` has a pattern for the heading of each kind of column."""

    def name_columns(cells: list[str]) -> list[str]:
        words = (re.sub(r"[\W_]+", " ", cell).strip().lower() for cell in cells)
        return [next((k for k, p in headings.items() if re.fullmatch(p, w)), "") for w in words]

    def rate(cells: list[str]) -> int:
        """How many kinds of column a header names. Other rows get 0."""
        n_known = len(set(name_columns(cells)) - {""})
        # In a plain list of wordings, "label" or "set" may well come first.
        is_lone = "".join(cells).lower() in ("id", "wording")
        return n_known * ((n_known > 1 or is_lone) and not any(map(looks_like_id, cells)))

    lines = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
    head = list(islice(lines, _HEAD_LINES))
    if "\0" in "".join(head):
        raise InputError(f"{path}: not UTF-8 text. Save it as TSV or CSV in UTF-8.")
    splits = {s: [_split_line(line, s) for line in head if line.strip()] for s in _SEPARATORS}
    separator = max(_SEPARATORS, key=lambda s: max(map(rate, splits[s][:10]), default=0))
    if max(map(rate, splits[separator][:10]), default=0) < 2:
        separator = _choose_separator(splits, ".csv" in map(str.lower, path.suffixes))
    rows = _read_rows(chain(head, lines), separator, path)
    first = list(islice(rows, 10))
    for number, row in enumerate(first):
        if rate(row.cells) >= (2 if number else 1):
            rest = chain(first[number + 1 :], rows)
            return Table(name_columns(row.cells), _check_widths(rest, row.cells))
        if any(map(looks_like_id, row.cells)):
            break
    return Table([], (row for row in chain(first, rows) if not row.cells[0].startswith("#")))


def _split_line(line: str, separator: str) -> list[str]:
    return [cell.strip().strip('"') for cell in line.split(separator)]


def _choose_separator(splits: Mapping[str, list[list[str]]], is_csv: bool) -> str:
    """A comma in a list of wordings is no separator, unless it sets off an ID or this is CSV."""

    def rate(separator: str) -> tuple[int, int]:
        divided = [cells for cells in splits[separator] if len(cells) > 1]
        is_usual = separator == "\t" or is_csv
        return sum(any(map(looks_like_id, cells)) for cells in divided), len(divided) * is_usual

    best = max(_SEPARATORS, key=rate)
    return "," if is_csv and rate(best) == (0, 0) else best


def _read_rows(lines: Iterator[str], separator: str, path: Path) -> Iterator[Row]:
    if separator == "\t":
        lines = (_HALF_QUOTED.sub(_quote, line) if '"' in line else line for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    start = 1
    try:
        for cells in reader:
            cells = [unguard(tidy(cell)) for cell in cells]
            # Excel can announce the separator in a line of its own.
            if any(cells) and not (start == 1 and cells[0].lower().startswith("sep=")):
                yield Row(f"{path}, line {start}", cells)
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {start}: {error}. A cell that starts with a double quote must end "
            "with one, and have those inside it doubled."
        ) from None


def _quote(cell: re.Match[str]) -> str:
    return '"' + cell[0].replace('"', '""') + '"'


def _check_widths(rows: Iterator[Row], header: list[str]) -> Iterator[Row]:
    for row in rows:
        if row.cells == header or row.cells[0].startswith("# "):
            continue
        if any(row.cells[len(header) :]):
            raise InputError(
                f"{row.place}: more cells than the header's {len(header)}. Put a cell that "
                "contains the separator in double quotes."
            )
        yield row
