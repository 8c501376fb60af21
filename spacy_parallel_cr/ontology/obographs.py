"""A reader for OBO Graphs JSON."""

import json
import re
from pathlib import Path
from typing import IO, Any

from ..errors import InputError
from ..io.identifiers import local_name, tidy, to_curie
from .terms import SYNONYM_PROPERTIES, Ontology, Scope, Term
from .xrefs import EXACT_MATCH, MONDO_EQUIVALENT, XrefCollector

_IS_A = {"is_a", "subClassOf"}
# What stands before the code in an IRI. OMIM puts "PS" before that of a phenotypic series.
_BEFORE_CODE = re.compile(r"\A.*[/#_:](PS)?")


def parse_obographs(file: IO[bytes], path: Path) -> Ontology:
    try:
        document = json.loads(file.read().decode("utf-8-sig"))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not valid JSON: {error.msg}.") from None
    except UnicodeDecodeError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {error}.") from None
    ontology = Ontology({}, {"file": path.name})
    graphs = document.get("graphs", [document]) if isinstance(document, dict) else []
    xrefs = XrefCollector()
    try:
        for graph in graphs:
            _read_graph(graph, ontology, xrefs)
    except KeyError as error:
        raise InputError(f"{path}: not OBO Graphs JSON: a node or edge lacks {error}.") from None
    except (TypeError, AttributeError) as error:
        raise InputError(f"{path}: not OBO Graphs JSON: {error}.") from None
    if not ontology.terms:
        raise InputError(
            f'{path}: no class found under "graphs" and "nodes". Give OBO Graphs JSON, or JSON '
            'Lines with a "concept_id" on each line.'
        )
    xrefs.assign(ontology.terms)
    return ontology


def _read_graph(graph: dict[str, Any], ontology: Ontology, xrefs: XrefCollector) -> None:
    meta, terms = graph.get("meta") or {}, ontology.terms
    properties = _read_properties(meta)
    version = [meta["version"]] if meta.get("version") else properties.get("versionInfo")
    for key, values in {"version": version, "date": properties.get("date")}.items():
        if values:
            ontology.meta.setdefault(key, tidy(values[0]))
    for tag, declared in properties.items():
        for value in declared:
            xrefs.declare(tag, value)
    for node in graph.get("nodes") or ():
        if node.get("type", "CLASS") == "CLASS":
            term = _read_node(node)
            _read_xrefs(term.id, node.get("meta") or {}, xrefs)
            # A graph that only refers to another's class has no label for it.
            if term.id not in terms or not terms[term.id].name:
                terms[term.id] = term
    edges = [(e["sub"], e["obj"]) for e in graph.get("edges") or () if _is_subclass(e["pred"])]
    for axiom in graph.get("logicalDefinitionAxioms") or ():
        edges += [(axiom["definedClassId"], genus) for genus in axiom.get("genusIds") or ()]
    for child, parent in edges:
        if (found := terms.get(to_curie(child))) and to_curie(parent) not in found.parents:
            found.parents += (to_curie(parent),)


def _is_subclass(predicate: str) -> bool:
    return local_name(predicate) in _IS_A


def _read_node(node: dict[str, Any]) -> Term:
    meta = node.get("meta") or {}
    properties = _read_properties(meta)
    return Term(
        id=to_curie(node["id"]),
        name=tidy(node.get("lbl") or ""),
        namespace=properties.get("hasOBONamespace", [""])[0],
        comment=" ".join(meta.get("comments") or ()),
        synonyms=tuple(
            (tidy(s["val"]), SYNONYM_PROPERTIES.get(local_name(s.get("pred", "")), Scope.RELATED))
            for s in meta.get("synonyms") or ()
            if s.get("val")
        ),
        alt_ids=tuple(map(to_curie, properties.get("hasAlternativeId", ()))),
        obsolete=meta.get("deprecated") in (True, "true"),
        replaced_by=to_curie(properties.get("IAO_0100001", [""])[0]),
    )


def _read_xrefs(concept_id: str, meta: dict[str, Any], xrefs: XrefCollector) -> None:
    properties = _read_properties(meta)
    for relation, targets in properties.items():
        for target in targets:
            xrefs.add_match(concept_id, relation, target)
    # Mondo's JSON may lack the qualifiers, but it repeats each equivalent as an exact match.
    matches = properties.get(EXACT_MATCH, ())
    codes = {_BEFORE_CODE.sub("", iri) for iri in matches if concept_id.startswith("MONDO:")}
    for xref in meta.get("xrefs") or ():
        target = tidy(xref.get("val") or "")
        sources = _read_properties(xref.get("meta") or {}).get("source", [])
        if not sources and _BEFORE_CODE.sub("", target) in codes:
            sources = [MONDO_EQUIVALENT]
        xrefs.add(concept_id, target, sources)


def _read_properties(meta: dict[str, Any]) -> dict[str, list[str]]:
    properties: dict[str, list[str]] = {}
    for entry in meta.get("basicPropertyValues") or ():
        if entry.get("val"):
            properties.setdefault(local_name(entry["pred"]), []).append(entry["val"])
    return properties
