"""The concepts that a mention counts for: its own, its ancestors, or chosen ones among these."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

from ..errors import InputError
from ..io.document import Document
from ..mentions import Mention, carry_attributes
from ..ontology.hierarchy import Hierarchy
from ..ontology.lexicon import Lexicon


class Lineages:
    def __init__(self, lexicons: Mapping[str, Lexicon]) -> None:
        self._hierarchies = {name: Hierarchy(lexicon) for name, lexicon in lexicons.items()}
        self.find = cache(self._find)

    def _find(self, set_name: str, concept_id: str) -> set[str]:
        """The concept and its live ancestors, as the set writes them."""
        hierarchy = self._hierarchies.get(set_name)
        if hierarchy is None or (number := hierarchy.lexicon.find_current(concept_id)) < 0:
            return {concept_id}
        lexicon = hierarchy.lexicon
        own_id = lexicon.concept(number).id
        live = (i for i in [own_id, *hierarchy.ancestors(own_id)] if lexicon.find_current(i) >= 0)
        return {concept_id, *(lexicon.rename(set_name, i) for i in live)}

    def choose(self, ancestors: Sequence[str]) -> dict[str, dict[str, str]]:
        """By set, the IDs and names of those that it has below it or as its own."""
        chosen: dict[str, dict[str, str]] = {}
        for given in ancestors:
            numbers = {name: own.find_current(given) for name, own in self._hierarchies.items()}
            if max(numbers.values(), default=-1) < 0:
                raise InputError(
                    f"--roll-up-to {given}: not a live concept of any set. Correct the ID, or give "
                    "its ontology with --ontology NAME=FILE."
                )
            for name, number in numbers.items():
                if number >= 0 and self._hierarchies[name].reports_any(name, number):
                    concept_id, label = self._hierarchies[name].lexicon.label(name, number)
                    chosen.setdefault(name, {})[concept_id] = label
        return chosen

    def lift(
        self, documents: Iterable[Document], chosen: Mapping[str, Mapping[str, str]]
    ) -> Iterator[Document]:
        """In the sets that have chosen concepts, a mention becomes one of each that is above it."""

        def convert(mention: Mention) -> list[Mention]:
            if (names := chosen.get(mention.set)) is None:
                return [mention]
            lineage = self.find(mention.set, mention.id)
            return [mention._replace(id=i, name=name) for i, name in names.items() if i in lineage]

        for document in documents:
            changes = [(old, new) for old in document.mentions for new in convert(old)]
            attributes = carry_attributes(document.attributes, changes)
            yield replace(document, mentions=[new for _, new in changes], attributes=attributes)
