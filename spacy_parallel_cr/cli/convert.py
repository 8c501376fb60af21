"""`parallel-cr convert`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..io.format_table import READERS
from ..io.inputs import find_sources
from ..io.outputs import Output
from ..io.streams import STANDARD_STREAM, ReadOptions
from ..jobs.stream import keep_documents, read_items
from .messages import reporting
from .options import Encoding, IdColumn, OutputFormat, OutputPath, Overwrite, Sheet, TextColumns


def convert(
    inputs: Annotated[
        list[Path],
        Argument(metavar="INPUT", readable=False, help="Files, folders, or - for standard input."),
    ],
    input_format: Annotated[
        str | None,
        Option("--from", metavar="FORMAT", help=f"{', '.join(READERS)}. Default: by suffix."),
    ] = None,
    output_format: OutputFormat = None,
    output_path: OutputPath = None,
    default_set: Annotated[
        str, Option("--set", metavar="NAME", help="The set of mentions that carry none.")
    ] = "",
    encoding: Encoding = None,
    text_columns: TextColumns = None,
    id_column: IdColumn = None,
    sheet: Sheet = None,
    overwrite: Overwrite = False,
) -> None:
    """Write documents and their mentions in another format."""
    with reporting() as messages:
        options = ReadOptions(encoding, tuple(text_columns or ()), id_column, sheet)
        sources = find_sources(inputs, input_format, READERS, messages.warn, options)
        read_files = [file for source in sources for file in source.files]
        output = Output(output_path or STANDARD_STREAM, output_format, read_files, overwrite)
        items = messages.stop_if_hopeless(read_items(sources, READERS))
        documents = keep_documents(items, messages.fail)
        named = (document.name_sets(default_set) for document in documents)
        output.write(named, messages.fail, spare=messages.spare)
