"""Open an ontology file and hand it to the parser for its format."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import IO

from ..errors import InputError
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

Parser = Callable[[IO[bytes], Path], Ontology]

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
    **dict.fromkeys([".tsv", ".csv", ".tab"], parse_table),
}
_OTHER_SYNTAX = re.compile(rb"(?im)^\s*(@prefix\s|Prefix\s*[(:]|Ontology\s*[(:]\s*<)")
_HEAD_SIZE = 1 << 14


def read_ontology(path: Path) -> Ontology:
    """Read an ontology in any of the formats. Its content tells which, or else its name."""
    with open_packed(path, "ontology") as (name, file):
        head = file.read(_HEAD_SIZE).removeprefix(b"\xef\xbb\xbf")
        file.seek(0)
        found = next((parse for p, parse in _BY_CONTENT.items() if re.search(p, head)), None)
        if not found and _OTHER_SYNTAX.search(head):
            raise InputError(f"{path}: OWL is read in RDF/XML only. Save it so, or as OBO.")
        return (found or _BY_SUFFIX.get(Path(name).suffix.lower(), parse_table))(file, path)
