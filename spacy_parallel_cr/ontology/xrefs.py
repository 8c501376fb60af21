"""Cross-references: the IDs that other vocabularies have for a term's concept."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from ..io.identifiers import local_name, to_curie
from .terms import Term

MONDO_EQUIVALENT = "MONDO:equivalentTo"
EXACT_MATCH = "exactMatch"
TREAT_XREFS = "treat-xrefs-as-"
MATCHES = {EXACT_MATCH, "broadMatch", "narrowMatch", "relatedMatch", "closeMatch"}
# By local name. Other ontologies copy Mondo's qualifiers with its references.
_INEXACT = MATCHES - {EXACT_MATCH} | {"relatedTo", "subClassOf", "superClassOf", "directSiblingOf"}
_INEXACT |= {"mondoIsNarrowerThanSource", "mondoIsBroaderThanSource", "otherHierarchy"}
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
    "orpha": "Orphanet",
    "umls_cui": "UMLS",
}
# These name something written about the concept, or a taxon's genetic code.
_NO_CONCEPTS = {"http", "https", "url", "pmid", "pubmed", "pmcid", "doi", "isbn", "patent", "gc_id"}
_NO_CONCEPTS |= {"wikipedia"}
_CELL_LINE_SPECIES = "NCBI_TaxID:"
# Cellosaurus also refers to a line's diseases, samples and catalogue entries.
_CELL_LINE_VOCABULARIES = ("MESH:", "BTO:", "CLO:", "EFO:", "MCCL:")


def normalize_xrefs(targets: Iterable[str]) -> tuple[str, ...]:
    """CURIEs with the usual spelling of their prefixes, each once."""
    return tuple(dict.fromkeys(filter(None, map(_normalize, targets))))


def normalize_prefix(prefix: str) -> str:
    return _PREFIXES.get(prefix.lower(), prefix)


def _normalize(target: str) -> str:
    prefix, _, local = target.strip().partition(":")
    if not local or prefix.lower() in _NO_CONCEPTS:
        return ""
    # NCBI writes "HGNC:HGNC:5", and Cellosaurus "CLO:CLO_0003684".
    if local.startswith((f"{prefix}:", f"{prefix}_")):
        local = local[len(prefix) + 1 :]
    return f"{normalize_prefix(prefix)}:{local}"


class XrefCollector:
    """Gathers a file's references. Only the whole file shows which are equivalences."""

    def __init__(self) -> None:
        self._targets: defaultdict[str, list[str]] = defaultdict(list)
        self._equivalent: set[tuple[str, str]] = set()
        self._inexact: set[tuple[str, str]] = set()
        self._inexact_prefixes: set[str] = set()

    def add(self, concept_id: str, target: str, sources: Collection[str] = ()) -> None:
        """`sources` qualify the reference. It may be added again with further ones."""
        if not (target := _normalize(target)):
            return
        self._targets[concept_id].append(target)
        if MONDO_EQUIVALENT in sources:
            self._equivalent.add((concept_id, target))
        elif not _INEXACT.isdisjoint(map(local_name, sources)):
            self._inexact.add((concept_id, target))

    def add_match(self, concept_id: str, relation: str, target: str) -> None:
        """A statement of SKOS, such as closeMatch. Other relations are ignored."""
        if local_name(relation) in MATCHES:
            self.add(concept_id, to_curie(target), [relation])

    def declare(self, tag: str, value: str) -> None:
        """A file's header may say what its references with one prefix mean."""
        if tag.startswith(TREAT_XREFS) and tag != f"{TREAT_XREFS}equivalent" and value.split():
            self._inexact_prefixes.add(normalize_prefix(value.split()[0]))

    def assign(self, terms: Mapping[str, Term]) -> None:
        """Give each term its equivalents, and a cell line its species."""
        for concept_id, targets in self._targets.items():
            if not (term := terms.get(concept_id)):
                continue
            kept = [t for t in sorted(set(targets)) if (concept_id, t) not in self._inexact]
            if self._inexact_prefixes:
                kept = [t for t in kept if t.partition(":")[0] not in self._inexact_prefixes]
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
