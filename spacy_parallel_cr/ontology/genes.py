"""Readers for NCBI Gene's tables and HGNC's complete set."""

import io
from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter
from pathlib import Path
from typing import IO

from ..errors import InputError
from ..io.identifiers import tidy
from .packed import open_packed
from .terms import Ontology, Scope, Term
from .xrefs import normalize_xrefs

_GENE_INFO = [
    "tax_id",
    "GeneID",
    "Symbol",
    "type_of_gene",
    "description",
    "Symbol_from_nomenclature_authority",
    "Full_name_from_nomenclature_authority",
    "Other_designations",
    "Synonyms",
    "LocusTag",
    "dbXrefs",
]
_HGNC_SYNONYMS = ["alias_symbol", "alias_name", "prev_symbol", "prev_name"]
_HGNC_XREFS = {
    "entrez_id": "NCBIGene:",
    "mgd_id": "",
    "rgd_id": "",
    "uniprot_ids": "UniProtKB:",
    "omim_id": "OMIM:",
}


def parse_gene_info(file: IO[bytes], path: Path) -> Ontology:
    terms = {}
    for _, cells in _read_rows(file, path, _GENE_INFO):
        taxon, gene, symbol, kind, *exact, others, aliases, locus, xrefs = (
            "" if c == "-" else c for c in cells
        )
        if symbol == "NEWENTRY":
            continue
        term = Term(f"NCBIGene:{gene}", tidy(symbol), comment=kind, taxon=f"NCBITaxon:{taxon}")
        term.add_synonyms(
            [
                *_scope(exact, Scope.EXACT),
                *_scope([*aliases.split("|"), locus], Scope.RELATED),
                *_scope(others.split("|"), Scope.NARROW),
            ]
        )
        term.xrefs = normalize_xrefs(xrefs.split("|"))
        terms[term.id] = term
    return Ontology(terms, {"file": path.name}, has_imports=False)


def parse_hgnc(file: IO[bytes], path: Path) -> Ontology:
    terms = {}
    columns = ["hgnc_id", "symbol", "name", "status", *_HGNC_SYNONYMS, *_HGNC_XREFS]
    for _, cells in _read_rows(file, path, columns):
        row = {column: cell.strip('"') for column, cell in zip(columns, cells)}
        term = Term(row["hgnc_id"], row["symbol"], taxon="NCBITaxon:9606")
        term.obsolete = "withdrawn" in row["status"].lower()
        aliases = [text for column in _HGNC_SYNONYMS for text in row[column].split("|")]
        term.add_synonyms([(row["name"], Scope.EXACT), *_scope(aliases, Scope.RELATED)])
        term.xrefs = normalize_xrefs(
            prefix + i for column, prefix in _HGNC_XREFS.items() for i in row[column].split("|")
        )
        terms[term.id] = term
    return Ontology(terms, {"file": path.name}, has_imports=False)


def add_citations(ontology: Ontology, path: Path) -> None:
    """Count the articles on each gene, from gene2pubmed or a table of counts."""
    with open_packed(path, "table of citations") as (_, file):
        has_counts = b"pubmed_count" in file.readline()
        file.seek(0)
        columns = ["gene_id", "pubmed_count"] if has_counts else ["GeneID", "PubMed_ID"]
        for _, (gene, value) in _read_rows(file, path, columns):
            if term := ontology.terms.get(f"NCBIGene:{gene}"):
                term.citations += int(value) if has_counts else 1


def add_history(ontology: Ontology, path: Path) -> None:
    """Give each gene the IDs and symbols that it replaced, from gene_history."""
    columns = ["GeneID", "Discontinued_GeneID", "Discontinued_Symbol"]
    with open_packed(path, "gene history") as (_, file):
        for _, (gene, old_gene, old_symbol) in _read_rows(file, path, columns):
            if term := ontology.terms.get(f"NCBIGene:{gene}"):
                term.alt_ids += (f"NCBIGene:{old_gene}",)
                term.add_synonyms([(old_symbol, Scope.RELATED)])


def _scope(names: Iterable[str], scope: Scope) -> list[tuple[str, Scope]]:
    return [(name, scope) for name in names]


def _read_rows(
    file: IO[bytes], path: Path, columns: Sequence[str]
) -> Iterator[tuple[int, tuple[str, ...]]]:
    lines = io.TextIOWrapper(file, encoding="utf-8-sig")
    header = next(lines, "").lstrip("#").rstrip("\n").split("\t")
    if missing := [column for column in columns if column not in header]:
        raise InputError(f"{path}, line 1: the header lacks the column {missing[0]}.")
    pick = itemgetter(*map(header.index, columns))
    for number, line in enumerate(lines, 2):
        cells = line.rstrip("\n").split("\t")
        if len(cells) == len(header):
            yield number, pick(cells)
        elif line.strip():
            raise InputError(
                f"{path}, line {number}: expected {len(header)} cells, found {len(cells)}."
            )
