"""The ways in which files write a concept's ID."""

import re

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
