"""Tables of scores: in any of the output forms, and CRAFT's beside the published ones."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from statistics import fmean
from typing import Any, NamedTuple

from ..io.formats.rows import render_row
from ..io.formats.terminal import render_table

Cell = str | int | float | None


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def render_tsv(self) -> Iterator[str]:
        def render(cell: Cell) -> str:
            if isinstance(cell, str) and cell:
                # Only text is guarded against spreadsheets: a negative number stays a number.
                return render_row([cell], "\t").removesuffix("\n")
            return _format_cell(cell, ".6g")

        yield "\t".join(name.replace(" ", "_") for name in self.header) + "\n"
        yield from ("\t".join(map(render, row)) + "\n" for row in self.rows)

    def render_text(self) -> str:
        """For a terminal. Columns with nothing in them are left out."""
        columns = [c for c in zip(self.header, *self.rows) if any(v is not None for v in c[1:])]
        numeric = [n for n, c in enumerate(columns) if not any(isinstance(v, str) for v in c[1:])]
        rows = ([_format_cell(cell, ".4f") for cell in row] for row in zip(*columns))
        return render_table(rows, right_aligned=numeric)

    def render_html(self) -> str:
        """Columns with nothing in them are left out."""
        filled = [any(cell not in ("", None) for cell in column) for column in zip(*self.rows)]

        def render(cells: Sequence[Cell], tag: str) -> str:
            return "".join(
                f"<{tag}{'' if isinstance(cell, str) else ' class=number'}>"
                f"{escape(_format_cell(cell, '.3f'))}</{tag}>"
                for cell, is_filled in zip(cells, filled)
                if is_filled
            )

        lines = [render(self.header, "th"), *(render(row, "td") for row in self.rows)]
        return "<table>\n" + "".join(f"<tr>{line}</tr>\n" for line in lines) + "</table>\n"


def _format_cell(cell: Cell, float_format: str) -> str:
    return "" if cell is None else format(cell, float_format if isinstance(cell, float) else "")


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(cells: Sequence[object]) -> str:
        texts = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
        return f"| {' | '.join(texts)} |\n"

    return line(header) + line(["---"] * len(header)) + "".join(map(line, rows))


def comparison_table(
    scores: Mapping[str, Any], published: Mapping[str, Mapping[str, float]], stand_ins: set[str]
) -> str:
    """Each set's scores, and their means over the published sets with and without stand-ins."""
    columns = {"F1": "f1", "SER": "ser", "Exact F1": "exact_f1", "P": "precision", "R": "recall"}
    theirs = {
        "Paper F1": "f1",
        "Paper SER": "ser",
        "Baseline F1": "baseline_f1",
        "Best F1": "best_f1",
    }
    values = {
        name: [own[key] for key in columns.values()]
        + [published.get(name, {}).get(key, "") for key in theirs.values()]
        for name, own in scores["sets"].items()
    }
    rows = [[name + " †" * (name in stand_ins), *row] for name, row in values.items()]
    for row, own in zip(rows, scores["sets"].values()):
        row.append("{:.3f}–{:.3f}".format(*own["f1_interval"]))
    compared = [name for name in values if name in published]
    groups = {"sets": compared, "without †": [name for name in compared if name not in stand_ins]}
    for label, names in groups.items():
        means = map(fmean, zip(*(values[name] for name in names)))
        interval = "{:.3f}–{:.3f}".format(*scores["f1_interval"]) if names is compared else ""
        rows.append([f"**Mean of {len(names)} {label}**", *means, interval])
    return markdown_table(["Set", *columns, *theirs, "F1, 95% interval"], rows)


def mean_over(scores: Mapping[str, Any], sets: Iterable[str], measure: str) -> float:
    return fmean(scores["sets"][name][measure] for name in sets if name in scores["sets"])
