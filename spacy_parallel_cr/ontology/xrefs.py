"""Cross-references: the IDs that other vocabularies have for a term's concept."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from .terms import Term

MONDO_EQUIVALENT = "MONDO:equivalentTo"
_INEXACT = {"skos:broadMatch", "skos:narrowMatch", "skos:relatedMatch", "skos:closeMatch"}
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
# These name something written about the concept, or a taxon's genetic code.
_NO_CONCEPTS = {"http", "https", "url", "pmid", "pubmed", "pmcid", "doi", "isbn", "patent", "gc_id"}
_CELL_LINE_SPECIES = "NCBI_TaxID:"
# Cellosaurus also refers to a line's diseases, samples and catalogue entries.
_CELL_LINE_VOCABULARIES = ("MESH:", "BTO:", "CLO:", "EFO:", "MCCL:")


def normalize_xrefs(targets: Iterable[str]) -> tuple[str, ...]:
    """CURIEs with the usual spelling of their prefixes, each once."""
    return tuple(dict.fromkeys(filter(None, map(_normalize, targets))))


def _normalize(target: str) -> str:
    prefix, _, local = target.strip().partition(":")
    key = prefix.lower()
    if not local or key in _NO_CONCEPTS:
        return ""
    # NCBI writes "HGNC:HGNC:5", and Cellosaurus "CLO:CLO_0003684".
    if local.startswith((f"{prefix}:", f"{prefix}_")):
        local = local[len(prefix) + 1 :]
    return f"{_PREFIXES.get(key, prefix)}:{local}"


class XrefCollector:
    """Gathers a file's references. Only the whole file shows which are equivalences."""

    def __init__(self) -> None:
        self._targets: defaultdict[str, list[str]] = defaultdict(list)
        self._equivalent: set[tuple[str, str]] = set()
        self._inexact: set[tuple[str, str]] = set()

    def add(self, concept_id: str, target: str, sources: Collection[str] = ()) -> None:
        """`sources` qualify the reference. It may be added again with further ones."""
        if not (target := _normalize(target)):
            return
        self._targets[concept_id].append(target)
        if MONDO_EQUIVALENT in sources:
            self._equivalent.add((concept_id, target))
        elif not _INEXACT.isdisjoint(sources):
            self._inexact.add((concept_id, target))

    def assign(self, terms: Mapping[str, Term]) -> None:
        """Give each term its equivalents, and a cell line its species."""
        for concept_id, targets in self._targets.items():
            if not (term := terms.get(concept_id)):
                continue
            kept = [t for t in sorted(set(targets)) if (concept_id, t) not in self._inexact]
            if self._equivalent and concept_id.startswith("MONDO:"):
                kept = [t for t in kept if (concept_id, t) in self._equivalent]
            elif concept_id.startswith("CVCL"):
                term.taxon = _find_species(kept)
                kept = [t for t in kept if t.startswith(_CELL_LINE_VOCABULARIES)]
            term.xrefs = tuple(kept)


def _find_species(targets: list[str]) -> str:
    species = [target for target in targets if target.startswith(_CELL_LINE_SPECIES)]
    # A hybrid line belongs to no one species.
    return species[0].replace(_CELL_LINE_SPECIES, "NCBITaxon:") if len(species) == 1 else ""
