"""`parallel-cr evaluate`"""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..evaluation.files import render_scores, score_files
from ..io.atomic import write_chunks
from .messages import reporting
from .options import Encoding, parse_chosen_sets, parse_ontologies


def evaluate(
    gold: Annotated[
        Path, Argument(metavar="GOLD", help="File or folder, in any annotated format.")
    ],
    predicted: Annotated[
        Path, Argument(metavar="PREDICTED", help="File or folder, in any annotated format.")
    ],
    ontology: Annotated[
        list[str] | None,
        Option(metavar="NAME=FILE", help="Use this file's hierarchy for set NAME. Repeatable."),
    ] = None,
    sets: Annotated[
        str | None, Option(metavar="A,B", help="Annotation sets. Default: those of the gold.")
    ] = None,
    input_format: Annotated[
        str | None, Option("--from", metavar="FORMAT", help="Of both. Default: by suffix.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON, not a table.")] = False,
    report: Annotated[
        Path | None, Option(metavar="FILE.html", help="Also write a page of the errors in context.")
    ] = None,
    encoding: Encoding = None,
) -> None:
    """Score predictions by the metric of the CRAFT shared task."""
    with reporting() as messages:
        scores = score_files(
            gold,
            predicted,
            sets=parse_chosen_sets(sets, ontology),
            ontologies=parse_ontologies(ontology),
            warn=messages.warn,
            report=report,
            format_name=input_format,
            encoding=encoding,
        )
        output = json.dumps(scores, indent=2) + "\n" if as_json else render_scores(scores)
        write_chunks([output], sys.stdout.buffer)
