"""A reader for HGNC's complete set, and for its custom downloads."""

import re
from pathlib import Path
from typing import IO

from ..errors import InputError
from .rows import Row, Table, read_table
from .terms import Ontology, Scope, Term
from .xrefs import normalize_xrefs

_SUPPLIED = r"( (mapped data )?supplied by \w+)?"
_XREF_HEADINGS = {
    "NCBIGene": rf"(entrez|entrez gene|ncbi gene) id{_SUPPLIED}",
    "MGI": rf"(mgd|mouse genome database) id{_SUPPLIED}",
    "RGD": rf"(rgd|rat genome database) id{_SUPPLIED}",
    "UniProtKB": rf"uniprot ids?{_SUPPLIED}",
    "OMIM": rf"omim id{_SUPPLIED}",
}
_HEADINGS = {
    "id": "hgnc id",
    "symbol": "(approved )?symbol",
    "name": "(approved )?name",
    "status": "status",
    "other symbols": "(alias|prev|previous) symbols?|synonyms",
    "other names": "(alias|prev|previous) names?|name synonyms",
    **_XREF_HEADINGS,
}
# The complete set divides values with "|". The other files use commas, and quote names.
_SEPARATOR = re.compile(r"\||, ")
_NAME_SEPARATOR = re.compile(r'\||", ?"')


def parse_hgnc(file: IO[bytes], path: Path, encoding: str | None) -> Ontology:
    table = read_table(file, path, _HEADINGS, encoding)
    terms = {term.id: term for term in (_make_term(table, row) for row in table.rows)}
    if not terms:
        raise InputError(f"{path}: no gene below the header.")
    return Ontology(terms, {"file": path.name}, has_imports=False)


def _make_term(table: Table, row: Row) -> Term:
    def read(column: str) -> str:
        return "|".join(table.pick(row, column))

    number, symbol, name = read("id").removeprefix("HGNC:"), read("symbol"), read("name")
    if not number.isdecimal() or not symbol:
        raise InputError(f"{row.place}: expected an HGNC ID and a symbol, found {row.cells[:2]}.")
    term = Term(f"HGNC:{number}", symbol.removesuffix("~withdrawn"), taxon="NCBITaxon:9606")
    term.obsolete = "withdrawn" in f"{read('status')} {symbol} {name}".lower()
    others = _SEPARATOR.split(read("other symbols")) + _NAME_SEPARATOR.split(read("other names"))
    if not term.obsolete:
        term.add_synonyms([(name, Scope.EXACT), *((t.strip('"'), Scope.RELATED) for t in others)])
    term.xrefs = normalize_xrefs(
        f"{prefix}:{value}" for prefix in _XREF_HEADINGS for value in _SEPARATOR.split(read(prefix))
    )
    return term
