"""A reader for OWL and SKOS in RDF/XML.

RDF lets a class be described in several places, nested or not, so statements are collected first.
"""

from collections import defaultdict
from pathlib import Path
from typing import IO
from urllib.parse import urljoin

from lxml import etree

from ..errors import InputError
from ..io.identifiers import local_name, tidy, to_curie
from .terms import SYNONYM_PROPERTIES, Ontology, Scope, Term
from .xrefs import MATCHES, TREAT_XREFS, XrefCollector

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_OWL = "{http://www.w3.org/2002/07/owl#}"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_BASE = "{http://www.w3.org/XML/1998/namespace}base"
THING = "http://www.w3.org/2002/07/owl#Thing"
_GENUS = f"{_OWL}Class/{_OWL}intersectionOf/*"
_CLASSES = {"Class", "Concept"}
# Properties go by their local names. IAO_0000118 is "alternative label", and P90 NCIt's synonym.
_SYNONYMS = SYNONYM_PROPERTIES | dict.fromkeys(
    ["altLabel", "alternative_term", "IAO_0000118", "P90"], Scope.EXACT
)
_REPLACED_BY = "IAO_0100001"
_TEXTS = {"prefLabel", "label", "comment", *_SYNONYMS}
_VALUES = {"type", "subClassOf", "broader", "hasOBONamespace", "hasAlternativeId", "deprecated"}
_VALUES |= {_REPLACED_BY, "versionIRI", "versionInfo", "date", "hasDbXref", *MATCHES}

Statements = list[tuple[str, str]]


def parse_owl(file: IO[bytes], path: Path) -> Ontology:
    subjects: defaultdict[str, Statements] = defaultdict(list)
    xrefs = XrefCollector()
    try:
        for _, node in etree.iterparse(file, resolve_entities=False, no_network=True):
            parent = node.getparent()
            if parent is not None and parent.getparent() is None:
                _collect(node, subjects)
                if node.tag == f"{_OWL}Axiom":
                    _read_qualified_xref(node, xrefs)
                node.clear()
                while node.getprevious() is not None:
                    del parent[0]
    except etree.XMLSyntaxError as error:
        raise InputError(f"{path}: cannot be read as OWL in RDF/XML: {error}") from None
    ontology = Ontology({}, {"file": path.name})
    for iri, statements in subjects.items():
        values = defaultdict(list)
        for name, value in dict.fromkeys(statements):
            values[name].append(value)
        types = set(map(local_name, values["type"]))
        if "Ontology" in types:
            versions = values["versionIRI"] + values["versionInfo"]
            for key, found in {"version": versions, "date": values["date"]}.items():
                if found:
                    ontology.meta.setdefault(key, found[0])
            for statement in statements:
                xrefs.declare(*statement)
        elif iri != THING and (types & _CLASSES or values["subClassOf"]):
            term = _make_term(iri, values)
            ontology.terms[term.id] = term
            for target in values["hasDbXref"]:
                xrefs.add(term.id, target)
            for relation in MATCHES:
                for target in values[relation]:
                    xrefs.add_match(term.id, relation, target)
    if not ontology.terms:
        raise InputError(f"{path}: no owl:Class found. Save the ontology as RDF/XML or as OBO.")
    xrefs.assign(ontology.terms)
    return ontology


def _collect(node: etree._Element, subjects: defaultdict[str, Statements]) -> None:
    iri = _identify(node)
    if iri is None:
        return
    statements = subjects[iri]
    statements.append(("type", local_name(node.tag)))
    statements += [(local_name(key), tidy(value)) for key, value in node.items() if _RDF not in key]
    for child in node.iterchildren(etree.Element):
        name = local_name(child.tag)
        if name == "equivalentClass":
            genera = map(_identify, child.iterfind(_GENUS))
            statements += [("subClassOf", genus) for genus in genera if genus]
        elif name in _TEXTS and child.text and not child.text.isspace():
            is_english = child.get(_LANGUAGE, "en").lower().partition("-")[0] in ("en", "")
            statements.append((name if is_english else f"foreign {name}", tidy(child.text)))
        elif name in _VALUES or name.startswith(TREAT_XREFS):
            objects = map(_identify, [child, *child.iterchildren(etree.Element)])
            if value := next(filter(None, objects), tidy(child.text or "")):
                statements.append((name, value))
        for nested in child.iterchildren(etree.Element):
            _collect(nested, subjects)


def _read_qualified_xref(axiom: etree._Element, xrefs: XrefCollector) -> None:
    """OWL says what qualifies a statement in an axiom that repeats it."""
    subject, predicate = (
        next(map(_identify, axiom.iterchildren(f"{_OWL}annotated{part}")), None)
        for part in ("Source", "Property")
    )
    if subject and predicate and local_name(predicate) == "hasDbXref":
        sources = [tidy(node.text or "") for node in axiom.iterchildren("{*}source")]
        xrefs.add(to_curie(subject), tidy(axiom.findtext(f"{_OWL}annotatedTarget", "")), sources)


def _identify(node: etree._Element) -> str | None:
    """The IRI that an element names or points to. Anonymous classes have none."""
    iri = node.get(f"{_RDF}about", node.get(f"{_RDF}resource"))
    if fragment := node.get(f"{_RDF}ID"):
        iri = f"#{fragment}"
    if iri is None or ":" in iri:
        return iri
    # Without xml:base, lxml gives the file's own path, which is no part of an ID.
    return urljoin(node.getroottree().getroot().get(_BASE, ""), iri)


def _make_term(iri: str, values: defaultdict[str, list[str]]) -> Term:
    def first(name: str) -> str:
        return next(iter(values[name]), "")

    labels = list(dict.fromkeys(values["prefLabel"] + values["label"]))
    name, *others = labels or values["foreign prefLabel"] + values["foreign label"] or [""]
    synonyms = [(text, scope) for key, scope in _SYNONYMS.items() for text in values[key]]
    parents = (to_curie(p) for p in values["subClassOf"] + values["broader"] if p != THING)
    return Term(
        id=to_curie(iri),
        name=name,
        namespace=first("hasOBONamespace"),
        comment=first("comment"),
        synonyms=(*synonyms, *((label, Scope.EXACT) for label in others)),
        parents=tuple(dict.fromkeys(parents)),
        alt_ids=tuple(map(to_curie, values["hasAlternativeId"])),
        obsolete=first("deprecated").lower() in ("true", "1"),
        replaced_by=to_curie(first(_REPLACED_BY)),
    )
