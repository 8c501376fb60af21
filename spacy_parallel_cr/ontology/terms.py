"""An ontology as plain data, whichever file it came from."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TypeVar

from ..io.identifiers import tidy, to_curie

_Node = TypeVar("_Node")


class Scope(IntEnum):
    """How a name relates to its concept, closest first."""

    NAME = 0
    EXACT = 1
    VARIANT = 2  # derived from a name by a rule, as "E. coli"
    NARROW = 3
    RELATED = 4
    BROAD = 5


SYNONYM_PROPERTIES = {
    f"has{scope.name.title()}Synonym": scope
    for scope in (Scope.EXACT, Scope.NARROW, Scope.RELATED, Scope.BROAD)
}


@dataclass(slots=True)
class Term:
    id: str
    name: str = ""
    namespace: str = ""
    comment: str = ""
    synonyms: tuple[tuple[str, Scope], ...] = ()
    parents: tuple[str, ...] = ()
    alt_ids: tuple[str, ...] = ()
    obsolete: bool = False
    replaced_by: str = ""
    # False for a term that can be reported and scored, but is not to be looked for by name.
    searched: bool = True
    # The same concept in other vocabularies, as "MESH:D001241".
    xrefs: tuple[str, ...] = ()
    # The species of a gene or cell line, as "NCBITaxon:9606".
    taxon: str = ""
    # How many articles are about it.
    citations: int = 0

    @property
    def prefix(self) -> str:
        return self.id.partition(":")[0]

    def add_synonyms(self, synonyms: Iterable[tuple[str, Scope]]) -> None:
        """A name that is given twice keeps its closest scope."""
        scopes: dict[str, Scope] = {}
        for text, scope in (*self.synonyms, *synonyms):
            if (text := tidy(text)) and text != self.name:
                scopes[text] = min(scope, scopes.get(text, scope))
        self.synonyms = tuple(scopes.items())


@dataclass
class Ontology:
    terms: dict[str, Term]
    # Where it came from: file, version, date.
    meta: dict[str, str] = field(default_factory=dict)
    # False for a plain list of concepts, all of which are meant.
    has_imports: bool = True

    def add_names(self, concept_id: str, names: Iterable[str]) -> Term:
        """A concept's first name is its own, and later ones are its synonyms."""
        concept_id = to_curie(concept_id.strip())
        term = self.terms.setdefault(concept_id, Term(concept_id))
        new = dict.fromkeys(filter(None, [term.name, *map(tidy, names)]))
        term.name, *others = new or [""]
        term.synonyms += tuple((name, Scope.EXACT) for name in others)
        return term

    def list_children(self) -> dict[str, list[str]]:
        children = defaultdict(list)
        for term in self.terms.values():
            for parent in term.parents:
                children[parent].append(term.id)
        return children

    def parents(self, concept_id: str) -> tuple[str, ...]:
        term = self.terms.get(concept_id)
        return term.parents if term else ()

    def descendants(
        self, roots: Collection[str], children: Mapping[str, list[str]] | None = None
    ) -> set[str]:
        """The roots and everything below them."""
        if not roots:
            return set()
        below = children or self.list_children()
        return find_reachable(roots, lambda parent: below.get(parent, ()))


def find_reachable(starts: Iterable[_Node], step: Callable[[_Node], Iterable[_Node]]) -> set[_Node]:
    """The starts and all that any number of steps lead to. A hierarchy may have cycles."""
    found = set(starts)
    pending = list(found)
    while pending:
        new = set(step(pending.pop())) - found
        found |= new
        pending += new
    return found
