"""Open an ontology file and hand it to the parser for its format."""

import re
from collections.abc import Callable
from pathlib import Path

from ..errors import InputError
from ..io.decoding import decode_head, transcode
from ..io.streams import look_ahead
from .cellosaurus import parse_cellosaurus
from .genes import parse_gene_info
from .hgnc import parse_hgnc
from .mesh import parse_mesh
from .obo import parse_obo
from .obographs import parse_obographs
from .owl import parse_owl
from .packed import open_packed
from .scispacy import parse_knowledge_base
from .table import parse_table
from .terms import Ontology

Parser = Callable[..., Ontology]

_BY_CONTENT: dict[bytes, Parser] = {
    rb"(?s)\A\s*(<.*)?<(Descriptor|Supplemental|Qualifier)RecordSet\b": parse_mesh,
    rb"\A\s*<[?!\w]": parse_owl,
    rb'(?s)\A\s*[\[{].*"concept_id"\s*:': parse_knowledge_base,
    rb'\A\s*\{\s*"': parse_obographs,
    rb"(?i)(\A|[\r\n])\s*(\[term\]\s*[\r\n!]|format-version:)": parse_obo,
    rb"(?m)^AC   CVCL_|^ +Description: Cellosaurus": parse_cellosaurus,
    rb'(?m)^[#" ]*(Format: )?tax_id\W+(GeneID|gene_id\W+pubmed_count)\b': parse_gene_info,
    rb"(?im)^(?=.*\btax.?id\b)(?=.*\bgene.?id\b).*\btype.of.gene\b": parse_gene_info,
    # Rows of gene_info without the header, as grep leaves them. The 15th cell is a date.
    rb"\A\d+\t\d+\t([^\t\n]*\t){12}(\d{8}|-)\s": parse_gene_info,
    rb'(?im)^[#" ]*hgnc.id\b.*\b((approved|alias|prev).symbol|locus.group)\b': parse_hgnc,
}
_BY_SUFFIX: dict[str, Parser] = {
    ".obo": parse_obo,
    ".json": parse_obographs,
    ".jsonl": parse_knowledge_base,
    **dict.fromkeys([".owl", ".rdf", ".xml"], parse_owl),
}
_TABLE_SUFFIXES = (".tsv", ".csv", ".tab")
_ROW = re.compile(rb'\s*(?!<[?!]|\[?\s*\{\s*")[^\r\n]*[\t,;|]')
_OTHER_SYNTAX = re.compile(rb"(?im)^\s*(@prefix\s|Prefix\s*[(:]|Ontology\s*[(:]\s*<)")
_HEAD_SIZE = 1 << 14
_TABLES = (parse_table, parse_hgnc)
# Some of ChEBI's systematic names have thousands of characters.
MAX_NAME_LENGTH = 100_000


def read_ontology(path: Path, encoding: str | None = None) -> Ontology:
    """Read an ontology in any format. `encoding` is for a table: the others have their own."""
    with open_packed(path, "ontology") as (name, file):
        start, file = look_ahead(file)
        parse = _choose_parser(name, decode_head(start[:_HEAD_SIZE], None).encode(), path)
        if parse in _TABLES:
            ontology = parse(file, path, encoding)
        elif parse in (parse_owl, parse_mesh):
            ontology = parse(file, path)
        else:
            ontology = parse(transcode(file, None, path), path)
    for term in ontology.terms.values():
        names = (term.id, term.name, *(text for text, _ in term.synonyms))
        if max(map(len, names)) > MAX_NAME_LENGTH:
            raise InputError(
                f"{path}: {term.id[:40]} has a name of more than {MAX_NAME_LENGTH:,} characters."
            )
    return ontology


def _choose_parser(name: str, head: bytes, path: Path) -> Parser:
    suffix = Path(name).suffix.lower()
    found = [parse for pattern, parse in _BY_CONTENT.items() if re.search(pattern, head)]
    # A table's cells may look like anything. Its header tells only which kind of table it is.
    if suffix in _TABLE_SUFFIXES and _ROW.match(head):
        return next((one for one in found if one in (parse_gene_info, parse_hgnc)), parse_table)
    if not found and _OTHER_SYNTAX.search(head):
        raise InputError(f"{path}: OWL is read in RDF/XML only. Save it so, or as OBO.")
    return next(iter(found), _BY_SUFFIX.get(suffix, parse_table))
