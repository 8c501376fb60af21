"""Lexicons as a user would get them from a file: with no rule that is particular to the set."""

from collections.abc import Collection
from dataclasses import replace
from random import Random

from ..ontology.compiler import SetRules, compile_lexicon
from ..ontology.conventions import select_names
from ..ontology.extent import restrict
from ..ontology.lexicon import Lexicon
from ..ontology.readers import read_ontology
from ..ontology.terms import Ontology, Scope, Term
from .craft import Craft
from .craft_ontologies import find_craft_ontology
from .pubmed_lexicons import read_mesh
from .vocabularies import Vocabularies

LIST_LENGTH = 400


def read_raw_ontology(craft: Craft, vocabularies: Vocabularies, name: str) -> Ontology:
    """Of a file that serves several sets, such as GO or MeSH, it takes the set's own part."""
    if name in vocabularies.manifest["untrained"]:
        return vocabularies.read(vocabularies.manifest["untrained"][name]["source"])
    if name in vocabularies.manifest["sets"]:
        mesh = read_mesh(vocabularies, vocabularies.manifest["sets"][name]["trees"])
        return replace(mesh, terms={i: term for i, term in mesh.terms.items() if term.searched})
    ontology = restrict(read_ontology(find_craft_ontology(craft, name, extended=False)), name)
    others = craft.manifest["ontologies"][name]["selection"].get("skip_namespaces", ())
    ontology.terms = {i: term for i, term in ontology.terms.items() if term.namespace not in others}
    return ontology


def compile_raw_lexicon(craft: Craft, vocabularies: Vocabularies, name: str) -> Lexicon:
    ontology = read_raw_ontology(craft, vocabularies, name)
    declared = vocabularies.manifest["untrained"].get(name, {}).get("selection", {})
    selection = replace(select_names(ontology), **declared)
    return compile_lexicon(ontology, {name: SetRules()}, selection)


def compile_short_list(name: str, ontology: Ontology, annotated: Collection[str]) -> Lexicon:
    """As a user's table might be: some concepts that texts have, half of them with synonyms."""
    ids = sorted(i for i in ontology.terms.keys() & annotated if not ontology.terms[i].obsolete)
    terms = {}
    for number, concept_id in enumerate(Random(0).sample(ids, min(len(ids), LIST_LENGTH))):
        term = ontology.terms[concept_id]
        exact = [(text, scope) for text, scope in term.synonyms if scope == Scope.EXACT]
        terms[concept_id] = Term(concept_id, term.name, synonyms=tuple(exact[: number % 2 * 3]))
    listed = Ontology(terms, ontology.meta)
    return compile_lexicon(listed, {name: SetRules()}, select_names(listed))
