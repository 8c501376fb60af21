"""`parallel-cr annotate`"""

import sys
from itertools import chain
from pathlib import Path
from typing import Annotated

from tqdm import tqdm
from typer import Argument, Option

from ..components.annotating import annotate_documents
from ..components.loading import BUNDLED, load_pipeline
from ..corpora.format_table import TEXT_READERS
from ..corpora.inputs import find_sources, read_sources
from ..corpora.outputs import Output
from ..errors import InputError
from ..formats.document import Document
from ..formats.streams import STANDARD_STREAM
from .messages import reporting
from .options import OutputFormat, OutputPath, parse_ontologies, parse_sets


def annotate(
    inputs: Annotated[
        list[Path] | None,
        Argument(metavar="INPUT", readable=False, help="Files, folders, or - for standard input."),
    ] = None,
    text: Annotated[str | None, Option("--text", metavar="TEXT", help="Annotate this.")] = None,
    input_format: Annotated[
        str | None,
        Option("--from", metavar="FORMAT", help=f"{', '.join(TEXT_READERS)}. Default: by content."),
    ] = None,
    output_format: OutputFormat = None,
    output_path: OutputPath = None,
    model: Annotated[
        str | None, Option(metavar="NAME_OR_PATH", help="A pipeline to use, not the bundled one.")
    ] = None,
    sets: Annotated[
        str | None, Option(metavar="A,B|all", help="Annotation sets. Default: all without _EXT.")
    ] = None,
    classes: Annotated[
        bool, Option("--classes", help="Also report GeneProtein, Chemical and Variant, with no ID.")
    ] = False,
    ontology: Annotated[
        list[str] | None,
        Option(metavar="NAME=FILE", help="Also report this ontology as set NAME. Repeatable."),
    ] = None,
    synonyms: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="A table of further names for concepts. Repeatable."),
    ] = None,
    block: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="A table of wordings or IDs never to report. Repeatable."),
    ] = None,
    strategy: Annotated[
        str | None, Option(metavar="NAME", help="The harmoniser's strategy. Default: learned.")
    ] = None,
    threshold: Annotated[
        float | None, Option(metavar="P", help="Lowest score to report. Default: for the best F1.")
    ] = None,
) -> None:
    """Find mentions of ontology concepts in text."""
    with reporting() as messages:
        if not inputs and text is None:
            raise InputError("Nothing to annotate. Give a file, a folder, - or --text.")
        names, ontologies = parse_sets(sets), parse_ontologies(ontology)
        sources = find_sources(inputs or (), input_format, TEXT_READERS, messages.warn)
        read_files = [*(file for source in sources for file in source.files), *ontologies.values()]
        read_files += [*(synonyms or ()), *(block or ())]
        output = Output(output_path or STANDARD_STREAM, output_format, read_files)
        chosen = "all" if names == ["all"] else names
        nlp = load_pipeline(
            model or BUNDLED,
            chosen,
            ontologies,
            strategy,
            threshold,
            synonyms=synonyms,
            block=block,
            classes=classes,
        )
        typed = [] if text is None else [Document("text", text)]
        documents = chain(typed, read_sources(sources, TEXT_READERS, messages.fail))
        annotated = annotate_documents(nlp, documents, messages.fail)
        shows_results = output.path == STANDARD_STREAM and sys.stdout.isatty()
        is_quiet = shows_results or not sys.stderr.isatty()
        output.write(tqdm(annotated, unit=" documents", delay=2, disable=is_quiet), messages.fail)
