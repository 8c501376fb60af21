"""The ways in which files write a concept's ID."""

import re

PUBTATOR_PREFIXES = {
    "Gene": "NCBIGene:",
    "Disease": "MESH:",
    "Chemical": "MESH:",
    "Species": "NCBITaxon:",
    "CellLine": "CVCL_",
}
_BARE_ID = re.compile(r"(?:CVCL[:_])?(\w+)")
_OBO_IRI = re.compile(r"https?://purl\.obolibrary\.org/obo/(\w+?)_([^_/]+)")
_NUMBERED_IRI = re.compile(r"https?://\S+[/#]([A-Za-z]+)_(\d+)")

OBO = "http://purl.obolibrary.org/obo/"
# The vocabularies whose IRIs are not the OBO Foundry's, by prefix.
NAMESPACES = {
    "MESH": "http://id.nlm.nih.gov/mesh/",
    "NCBIGene": "https://www.ncbi.nlm.nih.gov/gene/",
    "OMIM": "https://omim.org/entry/",
    "CVCL": "https://www.cellosaurus.org/CVCL_",
    "dbSNP": "https://www.ncbi.nlm.nih.gov/snp/",
    "HGNC": "https://identifiers.org/hgnc:",
    "HGVS": "https://identifiers.org/hgvs:",
    "EFO": "http://www.ebi.ac.uk/efo/EFO_",
    "Orphanet": "http://www.orpha.net/ORDO/Orphanet_",
}
_RESOLVER = re.compile(
    r"(?:identifiers\.org|bioregistry\.io|purl\.bioontology\.org/ontology)/(\w+)[:/](?:\1:)?(.+)"
)


def list_spellings(given: str) -> list[str]:
    """The IDs that a user may mean by a CURIE, an IRI, or a form such as MONDO_0005148."""
    given = given.strip().removeprefix("<").removesuffix(">").removeprefix("RRID:")
    spellings, address = [to_curie(given)], given.partition("://")[2].rstrip("/")
    for prefix, namespace in NAMESPACES.items():
        if address.startswith(start := namespace.partition("://")[2]):
            spellings.append(f"{prefix}:{address.removeprefix(start)}")
    if found := _RESOLVER.fullmatch(address):
        spellings.append(":".join(found.groups()).replace("MSH:", "MESH:"))
    if re.fullmatch(r"[CD]\d{6}(\d{3})?", given):
        spellings.append(f"MESH:{given}")
    if ":" not in given:
        spellings.append(":".join(given.rsplit("_", 1)))
    # Cellosaurus's IDs have no colon.
    spellings += [
        re.sub(r"(?i)^(cellosaurus:)?(cvcl[:_])?(?<=.)", "CVCL_", own) for own in spellings
    ]
    return list(dict.fromkeys(spellings))


def to_curie(iri: str) -> str:
    """Shorten an IRI of the OBO Foundry, or one that ends like EFO_0000400. Others stay."""
    found = _OBO_IRI.fullmatch(iri) or _NUMBERED_IRI.fullmatch(iri)
    return ":".join(found.groups()) if found else tidy(iri)


def local_name(iri: str) -> str:
    """What follows the namespace of an IRI, a prefixed name or an lxml tag."""
    return iri[max(map(iri.rfind, "}#/:")) + 1 :]


def tidy(text: str) -> str:
    """A lexicon's records are divided by tabs and line ends."""
    return " ".join(text.split())


def complete_id(set_name: str, concept_id: str) -> str:
    """PubTator's files write "673" and "CVCL:0132" for our NCBIGene:673 and CVCL_0132."""
    found = set_name in PUBTATOR_PREFIXES and _BARE_ID.fullmatch(concept_id)
    return PUBTATOR_PREFIXES[set_name] + found[1] if found else concept_id
