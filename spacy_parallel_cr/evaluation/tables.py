"""CRAFT scores as Markdown, beside the published ones."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any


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
