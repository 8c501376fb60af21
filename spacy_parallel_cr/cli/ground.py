"""`parallel-cr ground`"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Annotated

from spacy.util import minibatch
from tqdm import tqdm
from typer import Argument, Option

from ..components.concepts import Concepts
from ..components.cross_references import list_xrefs
from ..components.grounder import MAX_TOP
from ..components.loading import BUNDLED, get_matcher, load_pipeline
from ..errors import InputError
from ..grounding.engine import Match
from ..grounding.reports import RENDERERS, SUFFIXES, Report, Row
from ..io.decoding import decode
from ..io.format_table import choose_by_name
from ..io.formats.name_table import NameTable, read_name_table
from ..io.identifiers import tidy
from ..io.streams import STANDARD_STREAM, Input, ReadOptions, read_lines, strip_gzip
from .messages import reporting
from .options import (
    Block,
    Conventions,
    Encoding,
    Model,
    NotUnder,
    Ontologies,
    ReportedSets,
    Sheet,
    Synonyms,
    Under,
    Xrefs,
    parse_ontologies,
    parse_reported_sets,
    parse_xrefs,
)
from .output import check_output, write_output

_CHUNK_ROWS = 10_000
_SURE = 0.9


def ground(
    names: Annotated[
        list[str] | None, Argument(metavar="NAME", help="Names, or - for standard input's lines.")
    ] = None,
    table: Annotated[
        Path | None, Option(metavar="FILE", readable=False, help="CSV, TSV or a workbook.")
    ] = None,
    column: Annotated[
        str | None, Option("--column", metavar="NAME", help="The table's column of names.")
    ] = None,
    top: Annotated[
        int, Option(metavar="N", min=1, max=MAX_TOP, help="The most matches for a name.")
    ] = 1,
    threshold: Annotated[
        float | None, Option(metavar="P", min=0, max=1, help="Lowest score to report.")
    ] = None,
    output_format: Annotated[
        str | None,
        Option("--to", metavar="FORMAT", help=f"{', '.join(RENDERERS)}. Default: by suffix."),
    ] = None,
    output: Annotated[
        Path, Option(metavar="PATH", show_default=False, help="A file. Default: standard output.")
    ] = STANDARD_STREAM,
    model: Model = None,
    sets: ReportedSets = None,
    ontology: Ontologies = None,
    synonyms: Synonyms = None,
    block: Block = None,
    conventions: Conventions = None,
    under: Under = None,
    not_under: NotUnder = None,
    species: Annotated[
        str | None, Option(metavar="NAME_OR_ID", help="Of genes and cell lines, such as mouse.")
    ] = None,
    xrefs: Xrefs = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
) -> None:
    """Find the concept of each name, or of each cell in a table's column."""
    with reporting() as messages:
        if bool(names) == bool(table) or (column and not table):
            raise InputError("Give either names, or --table FILE with --column NAME.")
        ontologies, prefixes = parse_ontologies(ontology), parse_xrefs(xrefs)
        format_name = _choose_format(output_format, output, table)
        files = [*ontologies.values(), *(synonyms or ()), *(block or ())]
        check_output(output, [*files, *filter(None, [table])])
        options = ReadOptions(encoding, sheet=sheet)
        source = (
            read_name_table(Input(table, options), column)
            if table
            else _list_names(names or [], options)
        )
        nlp = load_pipeline(
            model or BUNDLED,
            parse_reported_sets(sets),
            ontologies,
            synonyms=synonyms,
            block=block,
            conventions=conventions,
            under=under,
            not_under=not_under,
            encoding=encoding,
            xrefs=prefixes,
        )
        look_up = partial(Concepts(nlp).ground_all, top=top, threshold=threshold, species=species)
        # So that a wrong option is refused before the header is written.
        look_up([])
        lexicons, found = get_matcher(nlp).lexicons, dict[str, list[Match]]()

        def find_xrefs(match: Match) -> list[str]:
            return list_xrefs(match.id, lexicons.get(match.set), prefixes)

        report = Report(
            source.header, source.column, bool(table), top, find_xrefs if prefixes else None
        )
        write_output(RENDERERS[format_name](report, _ground_rows(source, look_up, found)), output)
        if table:
            messages.tell(_count_matches(found))


def _choose_format(name: str | None, output: Path, table: Path | None) -> str:
    if name is not None:
        name = choose_by_name(name, RENDERERS, "--to")
        if name == "xlsx" and output == STANDARD_STREAM:
            raise InputError("A workbook needs a file. Give --output FILE.xlsx.")
        return name
    if output == STANDARD_STREAM:
        return "terminal" if table is None else "csv" if ".csv" in table.name.lower() else "tsv"
    ending = strip_gzip(output).name.lower()
    if name := next((key for key, own in SUFFIXES.items() if ending.endswith(own)), None):
        return name
    suffixes = ", ".join(SUFFIXES.values())
    raise InputError(f"{output}: which format? Give --to, or end the name with one of {suffixes}.")


def _list_names(names: list[str], options: ReadOptions) -> NameTable:
    def read(name: str) -> Iterable[str]:
        if name != str(STANDARD_STREAM):
            return [name]
        return (decode(line, place) for place, line in read_lines(Input(STANDARD_STREAM, options)))

    return NameTable(["text"], 0, ([text] for name in names for text in read(name)))


def _ground_rows(
    table: NameTable,
    look_up: Callable[[list[str]], list[list[Match]]],
    found: dict[str, list[Match]],
) -> Iterator[Row]:
    """`found` keeps the matches of each distinct name."""
    with tqdm(unit=" rows", delay=2, disable=None, leave=False) as progress:
        for rows in minibatch(table.rows, _CHUNK_ROWS):
            texts = [tidy(cells[table.column]) for cells in rows]
            new = [text for text in dict.fromkeys(texts) if text not in found]
            found.update(zip(new, look_up(new)))
            progress.update(len(rows))
            yield from (Row(cells, found[text]) for cells, text in zip(rows, texts))


def _count_matches(found: dict[str, list[Match]]) -> str:
    scores = [matches[0].score for matches in found.values() if matches]
    n_sure, n_names = sum(score >= _SURE for score in scores), len(found.keys() - {""})
    return (
        f"Of {n_names:,} distinct name(s), {n_sure:,} have a score of {_SURE} or more, "
        f"{len(scores) - n_sure:,} a lower one, and {n_names - len(scores):,} no match."
    )
