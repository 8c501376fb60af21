"""Cross-references: the IDs that other vocabularies have for a term's concept."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from .terms import Term

_USUAL = ["MESH", "OMIM", "OMIMPS", "HGNC", "MGI", "RGD", "NCBIGene", "UniProtKB", "NCBITaxon"]
_USUAL += ["NCIT", "Orphanet", "UMLS", "CAS"]
_PREFIXES = {prefix.lower(): prefix for prefix in _USUAL} | {
    "msh": "MESH",
    "mim": "OMIM",
    "geneid": "NCBIGene",
    "ncbi_gene": "NCBIGene",
    "uniprot": "UniProtKB",
    "uniprotkb/swiss-prot": "UniProtKB",
    "nci": "NCIT",
    "ordo": "Orphanet",
    "umls_cui": "UMLS",
}
# These point to something written about the concept.
_LITERATURE = {"http", "https", "url", "pmid", "pubmed", "pmcid", "doi", "isbn", "patent"}
_MONDO_EQUIVALENT = "MONDO:equivalentTo"
_CELL_LINE_SPECIES = "NCBI_TaxID:"
# Cellosaurus also refers to a line's diseases, samples and catalogue entries.
_CELL_LINE_VOCABULARIES = ("MESH:", "BTO:", "CLO:", "EFO:", "MCCL:")


class Xref(NamedTuple):
    target: str
    # What the file says about the reference itself, such as its sources.
    qualifiers: Collection[str] = ()


def normalize_xrefs(targets: Iterable[str]) -> tuple[str, ...]:
    """CURIEs with the usual spelling of their prefixes, each once."""
    return tuple(dict.fromkeys(filter(None, map(_normalize, targets))))


def _normalize(target: str) -> str:
    prefix, _, local = target.partition(":")
    if not local or prefix.lower() in _LITERATURE:
        return ""
    # NCBI writes "HGNC:HGNC:5".
    return f"{_PREFIXES.get(prefix.lower(), prefix)}:{local.removeprefix(f'{prefix}:')}"


def add_xrefs(term: Term, xrefs: Collection[Xref]) -> None:
    """Give a term those of its references that mean the same concept, and its species."""
    if term.id.startswith("MONDO:") and any(xref.qualifiers for xref in xrefs):
        xrefs = [xref for xref in xrefs if _MONDO_EQUIVALENT in xref.qualifiers]
    targets = normalize_xrefs([*term.xrefs, *(xref.target for xref in xrefs)])
    if term.id.startswith("CVCL"):
        species = [target for target in targets if target.startswith(_CELL_LINE_SPECIES)]
        # A hybrid line belongs to no one species.
        if len(species) == 1:
            term.taxon = species[0].replace(_CELL_LINE_SPECIES, "NCBITaxon:")
        targets = tuple(t for t in targets if t.startswith(_CELL_LINE_VOCABULARIES))
    term.xrefs = targets
