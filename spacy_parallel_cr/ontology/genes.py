"""Readers for NCBI Gene's tables: gene_info, gene2pubmed and gene_history."""

import io
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import IO

from ..errors import InputError
from ..io.identifiers import tidy
from ..io.streams import look_ahead
from .packed import open_packed
from .terms import Ontology, Scope, Term
from .xrefs import normalize_xrefs

_PREFIX = "NCBIGene:"
_EXACT = [
    "description",
    "Symbol_from_nomenclature_authority",
    "Full_name_from_nomenclature_authority",
]
# The columns of gene_info in NCBI's order, as far as they are used.
_GENE_INFO = ["tax_id", "GeneID", "Symbol", "LocusTag", "Synonyms", "dbXrefs", "chromosome"]
_GENE_INFO += ["map_location", "description", "type_of_gene", *_EXACT[1:], "Nomenclature_status"]
_GENE_INFO += ["Other_designations"]
_GENE_HISTORY = ["GeneID", "Discontinued_GeneID", "Discontinued_Symbol"]
# Older headers have spaces for tabs, and remarks at both ends.
_HEADER_REMARKS = re.compile(r"#(Format:)?| \(tab is used.*")
_OTHER_TABLE = re.compile(rb"PubMed_ID|pubmed_count|Discontinued_GeneID")


def parse_gene_info(file: IO[bytes], path: Path) -> Ontology:
    header, file = _peek_line(file)
    if _OTHER_TABLE.search(header):
        raise InputError(
            f"{path}: this table holds the citations or history of genes, not their names. "
            "Give a gene_info file, such as Homo_sapiens.gene_info.gz."
        )
    terms = {}
    for number, cells in _read_rows(file, path, _GENE_INFO, needs_header=False):
        row = {key: "" if cell == "-" else tidy(cell) for key, cell in zip(_GENE_INFO, cells)}
        if not (row["GeneID"].isdecimal() and row["tax_id"].isdecimal()):
            raise InputError(f"{path}, line {number}: expected numbers as tax_id and GeneID.")
        if row["Symbol"] != "NEWENTRY":
            term = _make_term(row)
            terms[term.id] = term
    if not terms:
        raise InputError(f"{path}: no gene below the header.")
    return Ontology(terms, {"file": path.name}, has_imports=False)


def _make_term(row: dict[str, str]) -> Term:
    term = Term(
        id=_PREFIX + row["GeneID"],
        name=row["Symbol"],
        comment=sys.intern(row["type_of_gene"]),
        xrefs=normalize_xrefs(row["dbXrefs"].split("|")),
        taxon=sys.intern(f"NCBITaxon:{row['tax_id']}"),
    )
    # Designations are NARROW only to tell them from symbols. A name's last scope here holds.
    scopes = dict.fromkeys(row["Other_designations"].split("|"), Scope.NARROW)
    scopes |= dict.fromkeys([*row["Synonyms"].split("|"), row["LocusTag"]], Scope.RELATED)
    scopes |= dict.fromkeys((row[column] for column in _EXACT), Scope.EXACT)
    term.add_synonyms(scopes.items())
    return term


def add_citations(ontology: Ontology, path: Path) -> None:
    """Count the articles on each gene, from gene2pubmed or a table of gene_id and pubmed_count."""
    genes = _index_genes(ontology)
    counts: Counter[str] = Counter()
    with open_packed(path, "table of citations") as (_, packed):
        header, file = _peek_line(packed)
        has_counts = b"pubmed_count" in header
        columns = ["gene_id", "pubmed_count"] if has_counts else ["GeneID", "PubMed_ID"]
        for number, (gene, value) in _read_rows(file, path, columns):
            if gene not in genes:
                continue
            if not value.isdecimal():
                raise InputError(f"{path}, line {number}: expected a number, found {value!r}.")
            counts[gene] += int(value) if has_counts else 1
    for gene, count in counts.items():
        genes[gene].citations = count


def add_history(ontology: Ontology, path: Path) -> None:
    """Give each gene the IDs and symbols that it replaced, from gene_history."""
    genes = _index_genes(ontology)
    replaced: defaultdict[str, dict[str, str]] = defaultdict(dict)
    with open_packed(path, "gene history") as (_, file):
        for _, (gene, old, symbol) in _read_rows(file, path, _GENE_HISTORY):
            # An older gene_info still has the discontinued gene itself.
            if gene in genes and old not in genes:
                replaced[gene][_PREFIX + old] = symbol
    for gene, symbols in replaced.items():
        term = genes[gene]
        term.alt_ids = tuple(dict.fromkeys([*term.alt_ids, *symbols]))
        term.add_synonyms((symbol, Scope.RELATED) for symbol in symbols.values() if symbol != "-")


def _index_genes(ontology: Ontology) -> dict[str, Term]:
    return {i.removeprefix(_PREFIX): t for i, t in ontology.terms.items() if i.startswith(_PREFIX)}


def _peek_line(file: IO[bytes]) -> tuple[bytes, IO[bytes]]:
    head, rewound = look_ahead(file)
    return head.partition(b"\n")[0], rewound


def _read_rows(
    file: IO[bytes], path: Path, columns: Sequence[str], *, needs_header: bool = True
) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Line numbers with the cells of `columns`. NCBI quotes nothing, so a split is enough."""
    lines: Iterator[tuple[int, str]] = enumerate(io.TextIOWrapper(file, encoding="utf-8-sig"), 1)
    start, first = next(((n, line) for n, line in lines if line.strip()), (1, ""))
    if first[:1].isdecimal() and not needs_header:
        header, width = columns, max(len(columns), first.count("\t") + 1)
        lines = chain([(start, first)], lines)
    else:
        header = _HEADER_REMARKS.sub("", first).split()
        width = len(header)
    if missing := [column for column in columns if column not in header]:
        raise InputError(
            f"{path}, line {start}: the header has no column {missing[0]}. Give the file as NCBI "
            "publishes it, divided by tabs."
        )
    pick = itemgetter(*map(header.index, columns))
    for number, line in lines:
        # Files that were joined have further headers.
        if line.startswith("#") or line.isspace():
            continue
        cells = line.rstrip("\n").split("\t")
        if len(cells) != width:
            raise InputError(
                f"{path}, line {number}: expected {width} cells divided by tabs, not {len(cells)}."
            )
        yield number, pick(cells)
