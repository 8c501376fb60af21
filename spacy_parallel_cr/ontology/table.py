"""A reader for a TSV or CSV file of IDs and names."""

import re
from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import IO

from ..errors import InputError
from ..io.identifiers import to_curie
from .owl import THING
from .rows import ID_HEADINGS, Row, Table, looks_like_id, read_table
from .terms import Ontology
from .xrefs import normalize_xrefs

_HEADINGS = {
    "parents": r"(parent|superclass)(e?s| ?ids?)?|is ?a|sub ?class ?of|broader",
    "alt_ids": r"alt(ernative)? ?\w* ?ids?",
    "xrefs": r"(db ?)?x ?refs?|cross ?references?",
    "id": ID_HEADINGS,
    "name": r"((concept|term|class|pref|preferred|canonical) ?)?(name|label|term)|text|wording",
    "synonyms": r"((exact|mesh|ctd ?curated|external) ?)?"
    r"(synonyms?|alias(es)?|alt ?labels?)( ?\d+)?",
    "obsolete": r"(is ?)?obsolete|deprecated",
}
# A bare semicolon belongs to names such as "t(9;22)".
_NAME_SEPARATOR = re.compile(r"\||; ")
_TRUE = ("true", "yes", "y", "1", "1.0")
_ADVICE = (
    "Give the file a header with the columns id and name, and optionally synonyms and parents."
)


def parse_table(file: IO[bytes], path: Path, encoding: str | None) -> Ontology:
    table = read_table(file, path, _HEADINGS, encoding)
    if not table.columns:
        table = _assume_columns(table, path)
    if "id" not in table.columns or not {"name", "synonyms"} & set(table.columns):
        raise InputError(f"{path}: the header lacks a column of IDs or of names. {_ADVICE}")
    if table.columns.count("id") > 1:
        # Further IDs are cross-references.
        first = table.columns.index("id") + 1
        table.columns[first:] = ["" if name == "id" else name for name in table.columns[first:]]
    ontology = Ontology({}, {"file": path.name}, has_imports=False)
    for row in table.rows:
        ids, names = table.pick(row, "id"), table.pick(row, "name")
        names += _NAME_SEPARATOR.split("|".join(table.pick(row, "synonyms")))
        if not ids or not (any(names) or looks_like_id(ids[0])):
            raise InputError(f"{row.place}: expected an ID and a name, found {row.cells[:4]}.")
        term = ontology.add_names(ids[0], names)
        term.parents = _add_ids(term.parents, table.pick(row, "parents"))
        term.alt_ids = _add_ids(term.alt_ids, table.pick(row, "alt_ids"))
        term.xrefs = normalize_xrefs(_add_ids(term.xrefs, table.pick(row, "xrefs")))
        term.obsolete |= any(cell.lower() in _TRUE for cell in table.pick(row, "obsolete"))
    if not ontology.terms:
        raise InputError(f"{path}: no row with an ID and a name.")
    return ontology


def _add_ids(ids: tuple[str, ...], cells: list[str]) -> tuple[str, ...]:
    found = re.findall(r"[^\s|,;]+", " ".join(cells))
    return tuple(dict.fromkeys([*ids, *(to_curie(one) for one in found if one != THING)]))


def _assume_columns(table: Table, path: Path) -> Table:
    """ID, name, synonyms and parents, unless the IDs show another order."""
    rows = dropwhile(lambda row: sum(map(bool, row.cells)) < 2, table.rows)
    head = list(islice(rows, 50))
    if not head:
        raise InputError(f"{path}: no row with an ID and a name, divided by a tab or a comma.")
    if len(head) > 1 and not _has_id(head[0]) and all(map(_has_id, head[1:])):
        raise InputError(f"{head[0].place}: {head[0].cells[:4]} is no known header. {_ADVICE}")
    columns = ["id", "name", "synonyms", "parents"]
    for position in 1, 2:
        cells = [cell for row in head for cell in row.cells[position : position + 1] if cell]
        if cells and all(looks_like_id(re.split("[|,; ]", cell)[0]) for cell in cells):
            other = 0 if position == 1 else 3
            columns[position], columns[other] = columns[other], columns[position]
    return Table(columns, chain(head, rows))


def _has_id(row: Row) -> bool:
    return any(map(looks_like_id, row.cells))
