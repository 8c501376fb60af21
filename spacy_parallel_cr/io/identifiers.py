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
