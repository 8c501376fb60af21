"""A pipeline's concepts: find them by a string or an ID, and see how they are related."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from spacy.language import Language

from ..errors import InputError, UnknownConcept
from ..grounding.engine import Match
from ..io.identifiers import list_spellings
from ..ontology.hierarchy import Hierarchy
from ..ontology.lexicon import Concept as Record
from .grounder import Grounder
from .loading import get_matcher, list_reported_sets


class Concept(NamedTuple):
    id: str
    name: str
    set: str
    # The closest first, with a scope for each: "exact", "narrow", "related" or "broad".
    synonyms: list[str]
    scopes: list[str]
    parents: list[str]
    xrefs: list[str]
    # The species of a gene or cell line, or "".
    taxon: str
    # Only if the pipeline has no successor to give in its place. It may still name one.
    obsolete: bool
    replaced_by: str


class _Place(NamedTuple):
    set: str
    # Below 0 for a concept that the user's synonyms added.
    number: int
    id: str


class Concepts:
    """Strings are grounded in the sets that the pipeline reports. IDs may be of any that it has.

    An ID is a CURIE or an IRI. One that was replaced stands for its successor.
    """

    def __init__(self, nlp: Language) -> None:
        self._matcher = get_matcher(nlp)
        self._matcher.read_files()
        self._grounder = Grounder(nlp)
        lexicons = self._matcher.lexicons
        hierarchies = {lexicon: Hierarchy(lexicon) for lexicon in lexicons.values()}
        names = (name for name in chain(list_reported_sets(nlp), lexicons) if name in lexicons)
        self._hierarchies = {name: hierarchies[lexicons[name]] for name in names}
        self._has_concepts = cache(lambda name: lexicons[name].has_concepts(name))

    def ground(
        self, text: str, *, top: int = 5, threshold: float | None = None, species: str | None = None
    ) -> list[Match]:
        """The concepts that the whole string may mean, the likeliest first.

        top: The most matches to give.
        threshold: The lowest score to give.
        species: That of genes and cell lines, as "NCBITaxon:10090" or "mouse".
        """
        return self.ground_all([text], top=top, threshold=threshold, species=species)[0]

    def ground_all(
        self,
        texts: Iterable[str],
        *,
        top: int = 5,
        threshold: float | None = None,
        species: str | None = None,
    ) -> list[list[Match]]:
        """As `ground` for each, but much faster. None and NaN have no match."""
        if isinstance(texts, str) or getattr(texts, "ndim", 1) > 1:
            raise InputError(
                "ground_all takes a list of strings, or one column. For one string, call ground."
            )
        return self._grounder.ground(list(map(_to_text, texts)), top, threshold, species)

    def __getitem__(self, concept_id: str) -> Concept:
        name, number, own_id = place = self._find(concept_id)
        lexicon, curation = self._hierarchies[name].lexicon, self._matcher.curation
        rules = (rule for rule in curation.synonyms if rule.set == name)
        added = [
            r.wording for r in rules if r.id == own_id or lexicon.find_current(r.id) == number >= 0
        ]
        if number < 0:
            label = curation.added[name, own_id]
            added = [wording for wording in added if wording != label]
            return Concept(
                own_id, label, name, added, ["exact"] * len(added), [], [], "", False, ""
            )
        record, scopes = lexicon.concept(number), dict.fromkeys(added, "exact")
        for text, scope in sorted(lexicon.synonyms(number), key=lambda pair: pair[1]):
            scopes.setdefault(text, scope.name.lower())
        scopes.pop(record.name, None)
        return Concept(
            self._rename(name, [own_id])[0],
            record.name,
            name,
            list(scopes),
            list(scopes.values()),
            self._rename(name, self._hierarchies[name].parents(place.id)),
            lexicon.xrefs(number),
            lexicon.taxon(number),
            record.current_id != record.id,
            record.current_id if record.current_id != record.id else "",
        )

    def __contains__(self, concept_id: object) -> bool:
        return isinstance(concept_id, str) and any(self._list_places(concept_id))

    # Without this, Python would iterate by asking for the IDs 0, 1 and so on.
    __iter__ = None

    def ancestors(self, concept_id: str) -> list[str]:
        """The IDs of all concepts above it, the nearest first."""
        name, _, own_id = self._find(concept_id)
        return self._rename(name, self._hierarchies[name].ancestors(own_id))

    def descendants(self, concept_id: str) -> list[str]:
        """The IDs of all concepts below it, the nearest first."""
        name, _, own_id = self._find(concept_id)
        return self._rename(name, self._hierarchies[name].descendants(own_id))

    def is_a(self, concept_id: str, other: str) -> bool:
        """Whether the concept is the other, or lies below it."""
        name, _, own_id = self._find(concept_id)
        lineage = [own_id, *self._hierarchies[name].ancestors(own_id)]
        # An ontology may name a parent that it does not describe.
        return other in lineage or self._find(other).id in lineage

    def _find(self, concept_id: str) -> _Place:
        places = list(self._list_places(concept_id)) if isinstance(concept_id, str) else []
        if not places:
            raise UnknownConcept(
                f"No set of this pipeline has {concept_id!r:.200}. Check its prefix. If it is of "
                "another ontology, or one that the bundle leaves out, give that ontology's file."
            )
        place = max(places, key=lambda own: self._rate(own, concept_id))
        # Its successor may be another ontology's.
        successor = place.id if place.number < 0 else self._get_record(place).current_id
        others = self._list_places(successor) if successor not in ("", place.id) else ()
        live = (
            own for own in others if own.number < 0 or self._get_record(own).current_id == own.id
        )
        return max(live, key=lambda own: self._rate(own, successor), default=place)

    def _get_record(self, place: _Place) -> Record:
        return self._hierarchies[place.set].lexicon.concept(place.number)

    def _list_places(self, given: str) -> Iterator[_Place]:
        for name, hierarchy in self._hierarchies.items():
            if (number := hierarchy.find(given)) is not None:
                current = hierarchy.find_current(given)
                number = number if current < 0 else current
                yield _Place(name, number, hierarchy.lexicon.concept(number).id)
        spellings = list_spellings(given)
        yield from (_Place(s, -1, i) for s, i in self._matcher.curation.added if i in spellings)

    def _rate(self, place: _Place, given: str) -> tuple[bool, ...]:
        """An ontology also has records of what it imports, and of its concepts' ancestors."""
        is_own = place.number < 0 or bool(self._has_concepts(place.set)[place.number])
        is_reported = place.set in self._grounder.sets
        # PR_EXT writes PR's concepts with a prefix of its own.
        is_renamed = given.strip().startswith(f"{place.set}:") and self._rename(
            place.set, [place.id]
        ) != [place.id]
        return is_renamed, is_own and is_reported, place.id.startswith(f"{place.set}:"), is_own

    def _rename(self, set_name: str, ids: Sequence[str]) -> list[str]:
        lexicon = self._hierarchies[set_name].lexicon
        return [lexicon.rename(set_name, concept_id) for concept_id in ids]


def describe_concept(concepts: Concepts, concept_id: str) -> dict[str, Any]:
    """As `concept --json` and the service give it."""
    above, below = concepts.ancestors(concept_id), concepts.descendants(concept_id)
    return concepts[concept_id]._asdict() | {"ancestors": above, "descendants": below}


def _to_text(value: object) -> str:
    """A DataFrame's column has None, NaN or NA for an empty cell."""
    is_missing = value is None or (isinstance(value, float) and np.isnan(value))
    return "" if is_missing or type(value).__name__ in ("NAType", "NaTType") else str(value)
