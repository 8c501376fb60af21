"""Find a lexicon's concept by an ID as people write it, and what lies above and below it."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np

from ..io.identifiers import list_spellings
from .lexicon import Lexicon


class Hierarchy:
    """IDs are as the lexicon has them."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon

    def find(self, given: str) -> int | None:
        """The record of a CURIE or IRI, whose prefix may be in any letter case."""
        for spelling in list_spellings(given):
            prefix, colon, local = spelling.partition(":")
            for own in prefix, *self._prefixes.get(prefix.lower(), ()), prefix.upper():
                if (number := self.lexicon.find(own + colon + local)) is not None:
                    return number
        return None

    def find_current(self, given: str) -> int:
        """The live concept that it stands for, or -1."""
        number = self.find(given)
        return -1 if number is None else self.lexicon.find_current(self.lexicon.concept(number).id)

    def parents(self, concept_id: str) -> list[str]:
        """One that was replaced gives way to its successor."""
        return list(dict.fromkeys(map(self._update, self.lexicon.parents(concept_id))))

    def children(self, concept_id: str) -> list[str]:
        return self._children.get(concept_id, [])

    def ancestors(self, concept_id: str) -> list[str]:
        return _walk(concept_id, self.parents)

    def descendants(self, concept_id: str) -> list[str]:
        return _walk(concept_id, self.children)

    def reports_any(self, set_name: str, number: int) -> bool:
        """A set may not look for a root such as "cell", and still have all that is below it."""
        lexicon = self.lexicon
        if lexicon.in_set(set_name, np.array(number)):
            return True
        concept_id = lexicon.concept(number).id
        below = self.descendants(concept_id)
        # A set that only imports the concept is left alone.
        own = (each for each in below if each.rpartition(":")[0] == concept_id.rpartition(":")[0])
        return any(lexicon.in_set(set_name, np.array(lexicon.find(each))) for each in own)

    def _update(self, concept_id: str) -> str:
        number = self.lexicon.find_current(concept_id)
        return concept_id if number < 0 else self.lexicon.concept(number).id

    @cached_property
    def _prefixes(self) -> dict[str, list[str]]:
        renamed = (own.values() for own in self.lexicon.meta["sets"].values())
        prefixes = defaultdict(list)
        for prefix in sorted(self.lexicon.sample_prefixes().union(*renamed)):
            prefixes[prefix.lower()].append(prefix)
        return prefixes

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        children, retired = defaultdict(list), self.lexicon.list_retired()
        for concept_id, parents in self.lexicon.read_hierarchy().items():
            for parent in parents if concept_id not in retired else ():
                children[self._update(parent) if parent in retired else parent].append(concept_id)
        return children


def _walk(start: str, step: Callable[[str], Iterable[str]]) -> list[str]:
    """The nearest first, and without the start. A hierarchy may have cycles."""
    found, seen = [start], {start}
    for concept_id in found:
        new = [other for other in dict.fromkeys(step(concept_id)) if other not in seen]
        seen.update(new)
        found += new
    return found[1:]
