"""An ontology as plain data, whichever file it came from."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum

_OBO_IRI = re.compile(r"https?://purl\.obolibrary\.org/obo/(\w+?)_([^_/]+)")


def to_curie(iri: str) -> str:
    """Shorten an OBO Foundry IRI to its ID. Anything else stays as it is."""
    found = _OBO_IRI.fullmatch(iri)
    return ":".join(found.groups()) if found else iri


class Scope(IntEnum):
    """How a name relates to its concept, closest first."""

    NAME = 0
    EXACT = 1
    VARIANT = 2  # derived from a name by a rule, as "E. coli"
    NARROW = 3
    RELATED = 4
    BROAD = 5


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

    @property
    def prefix(self) -> str:
        return self.id.partition(":")[0]


@dataclass
class Ontology:
    terms: dict[str, Term]
    # Where it came from: file, version, date.
    meta: dict[str, str] = field(default_factory=dict)

    def parents(self, concept_id: str) -> tuple[str, ...]:
        term = self.terms.get(concept_id)
        return term.parents if term else ()

    def descendants(self, roots: Iterable[str]) -> set[str]:
        """The roots and everything below them."""
        found = set(roots)
        if not found:
            return found
        children = defaultdict(list)
        for term in self.terms.values():
            for parent in term.parents:
                children[parent].append(term.id)
        pending = list(found)
        while pending:
            new = set(children.get(pending.pop(), ())) - found
            found |= new
            pending += new
        return found
