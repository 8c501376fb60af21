"""A reader for OWL in RDF/XML as the OBO Foundry publishes it, and as CRAFT ships MONDO."""

from pathlib import Path
from typing import IO

from lxml import etree

from ..errors import InputError
from .terms import Ontology, Scope, Term, to_curie

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_RDFS = "{http://www.w3.org/2000/01/rdf-schema#}"
_OWL = "{http://www.w3.org/2002/07/owl#}"
_OBO = "{http://www.geneontology.org/formats/oboInOwl#}"
_REPLACED_BY = "{http://purl.obolibrary.org/obo/}IAO_0100001"
_THING = "http://www.w3.org/2002/07/owl#Thing"
_GENUS = f"{_OWL}equivalentClass/{_OWL}Class/{_OWL}intersectionOf/*"
_SYNONYM_TAGS = {
    f"{_OBO}has{scope.name.title()}Synonym": scope
    for scope in (Scope.EXACT, Scope.NARROW, Scope.RELATED, Scope.BROAD)
}


def parse_owl(file: IO[bytes], path: Path) -> Ontology:
    meta = {"file": path.name}
    terms = {}
    try:
        for _, node in etree.iterparse(file, resolve_entities=False, no_network=True):
            parent = node.getparent()
            if parent is None or parent.getparent() is not None:
                continue
            if node.tag == f"{_OWL}Class" and node.get(f"{_RDF}about"):
                term = _read_class(node)
                terms[term.id] = term
            elif node.tag == f"{_OWL}Ontology":
                meta["version"] = next(iter(_values(node, f"{_OWL}versionIRI")), "")
            node.clear()
    except etree.XMLSyntaxError as error:
        raise InputError(f"{path}: cannot be read as OWL in RDF/XML: {error}") from None
    if not terms:
        raise InputError(f"{path}: no owl:Class found. Save the ontology as RDF/XML or as OBO.")
    return Ontology(terms, meta)


def _read_class(node: etree._Element) -> Term:
    def first(tag: str) -> str:
        return next(iter(_values(node, tag)), "")

    name, *other_labels = _values(node, f"{_RDFS}label") or [""]
    synonyms = [
        (text, scope) for tag, scope in _SYNONYM_TAGS.items() for text in _values(node, tag)
    ]
    parents = _values(node, f"{_RDFS}subClassOf") + _values(node, _GENUS)
    return Term(
        id=to_curie(node.get(f"{_RDF}about")),
        name=name,
        namespace=first(f"{_OBO}hasOBONamespace"),
        comment=first(f"{_RDFS}comment"),
        synonyms=(*synonyms, *((label, Scope.EXACT) for label in other_labels)),
        parents=tuple(dict.fromkeys(parent for parent in parents if parent != _THING)),
        alt_ids=tuple(_values(node, f"{_OBO}hasAlternativeId")),
        obsolete=first(f"{_OWL}deprecated").lower() == "true",
        replaced_by=first(_REPLACED_BY),
    )


def _values(node: etree._Element, path: str) -> list[str]:
    """The IDs or texts of some children. Anonymous classes have neither."""
    values = (
        to_curie(child.get(f"{_RDF}resource") or child.get(f"{_RDF}about") or child.text or "")
        for child in node.iterfind(path)
    )
    return [" ".join(value.split()) for value in values if value.strip()]
