"""Names with their matches, in each of the formats that `parallel-cr ground` writes."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, count
from typing import NamedTuple

from ..io.formats.columns import simplify
from ..io.formats.jsonl_writer import render_json
from ..io.formats.name_table import render_separated
from ..io.formats.table_attributes import SEPARATOR
from ..io.formats.terminal import render_table
from ..io.formats.workbook_writer import render_workbook
from ..io.identifiers import tidy
from ..mentions import XREFS
from .engine import Match
from .sssom import render_sssom

ADDED_COLUMNS = "concept_id", "concept_name", "concept_set", "score", "match"


class Row(NamedTuple):
    cells: list[str]
    matches: list[Match]


class Report(NamedTuple):
    header: list[str]
    # The position of the column of names.
    column: int
    is_table: bool
    top: int
    find_xrefs: Callable[[Match], list[str]] | None

    def to_jsonl(self, rows: Iterable[Row]) -> Iterator[str]:
        keys: list[str] = []
        for name in self.header:
            keys.append(
                next(k for k in chain([name], (f"{name}_{n}" for n in count(2))) if k not in keys)
            )
        for cells, matches in rows:
            records = [
                match._asdict() | ({XREFS: self.find_xrefs(match)} if self.find_xrefs else {})
                for match in matches
            ]
            own = {"row": dict(zip(keys, cells))} if self.is_table else {}
            yield render_json({"text": cells[self.column], "matches": records, **own}) + "\n"

    def to_sssom(self, rows: Iterable[Row]) -> Iterator[str]:
        return render_sssom({tidy(cells[self.column]): matches for cells, matches in rows})

    def to_terminal(self, rows: Iterable[Row]) -> Iterator[str]:
        header = ["Text", "ID", "Name", "Set", "Score", "Match", *["Xrefs"] * bool(self.find_xrefs)]
        lines = [header]
        for cells, matches in rows:
            described = list(map(self._describe, matches)) or [["-", *[""] * (len(header) - 2)]]
            lines += ([cells[self.column], *own] for own in described)
        yield render_table(lines)

    def to_cells(self, rows: Iterable[Row]) -> Iterator[list[str]]:
        """Each row comes back once, so further matches are further columns."""
        added = self._name_columns()
        yield self.header + added
        for cells, matches in rows:
            own = [cell for match in matches for cell in self._describe(match)]
            yield cells + own + [""] * (len(added) - len(own))

    def _describe(self, match: Match) -> list[str]:
        xrefs = [SEPARATOR.join(self.find_xrefs(match))] if self.find_xrefs else []
        return [match.id, match.name, match.set, f"{match.score:g}", match.kind, *xrefs]

    def _name_columns(self) -> list[str]:
        """If the table has one of these names already, they all start with that of the column."""
        fields = [*ADDED_COLUMNS, *[XREFS] * bool(self.find_xrefs)]
        ranks = ["", *(f"_{rank}" for rank in range(2, self.top + 1))]
        heading, taken = self.header[self.column], set(simplify(self.header))
        starts = chain(["", f"{heading}_"], (f"{heading}_{number}_" for number in count(2)))
        choices = ([start + field + rank for rank in ranks for field in fields] for start in starts)
        return next(names for names in choices if taken.isdisjoint(simplify(names)))


RENDERERS: dict[str, Callable[[Report, Iterable[Row]], Iterable[str | bytes]]] = {
    "terminal": Report.to_terminal,
    "jsonl": Report.to_jsonl,
    "csv": lambda report, rows: render_separated(report.to_cells(rows), ","),
    "tsv": lambda report, rows: render_separated(report.to_cells(rows), "\t"),
    "xlsx": lambda report, rows: render_workbook(report.to_cells(rows)),
    "sssom": Report.to_sssom,
}
SUFFIXES = {"sssom": ".sssom.tsv", **{name: f".{name}" for name in ("jsonl", "csv", "tsv", "xlsx")}}
