"""`parallel-cr info`"""

import json
import sys
from typing import Annotated, Any

from typer import Option

from ..components.loading import BUNDLED, describe_sets, load_pipeline
from ..io.atomic import write_chunks
from ..io.formats.terminal import escape_controls
from .messages import reporting
from .options import Encoding, parse_ontologies

_COLUMNS = ("concepts", "synonyms", "blocked", "file", "date", "version")


def info(
    model: Annotated[
        str | None, Option(metavar="NAME_OR_PATH", help="A pipeline to show, not the bundled one.")
    ] = None,
    ontology: Annotated[
        list[str] | None,
        Option(metavar="NAME=FILE", help="Show this ontology as set NAME too. Repeatable."),
    ] = None,
    as_json: Annotated[
        bool, Option("--json", help="Print JSON, with credits and licences.")
    ] = False,
    encoding: Encoding = None,
) -> None:
    """Show a pipeline's sets, with each ontology's source, date and size."""
    with reporting():
        nlp = load_pipeline(model or BUNDLED, None, parse_ontologies(ontology), encoding=encoding)
        about = {key: nlp.meta[key] for key in ("name", "version")} | {"sets": describe_sets(nlp)}
        output = json.dumps(about, indent=2) + "\n" if as_json else _render(about)
        write_chunks([output], sys.stdout.buffer)


def _render(about: dict[str, Any]) -> str:
    sets = about["sets"]
    columns = [column for column in _COLUMNS if any(entry.get(column) for entry in sets.values())]
    rows = [["Set", *map(str.title, columns)]]
    for name, entry in sets.items():
        values = (entry.get(column, "-") for column in columns)
        cells = [f"{value:,}" if isinstance(value, int) else value for value in values]
        rows.append([name + "*" * entry["reported"], *cells])
    widths = [max(map(len, column)) for column in zip(*rows)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    lines = [f"{about['name']} {about['version']}", "", *lines, "", "* Reported by default."]
    if classes := [name for name, entry in sets.items() if entry["class"]]:
        lines.append(f"annotate --classes finds these without IDs: {', '.join(classes)}.")
    return "".join(f"{escape_controls(line)}\n" for line in lines)
