"""The branches of a set that a user keeps with `under`, or drops with `not_under`."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..io.identifiers import to_curie
from ..mentions import Mention
from .hierarchy import Hierarchy
from .lexicon import Lexicon
from .terms import find_reachable

_UNKNOWN = -1


class Branches:
    """Which of a set's concepts are wanted. Each is looked up when a text first has it."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.under: set[str] = set()
        self.not_under: set[str] = set()
        self._parents: dict[str, tuple[str, ...]] = {}
        self._answers = np.full(len(lexicon), _UNKNOWN, np.int8)

    def keeps(self, concepts: Array) -> Array:
        for number in np.unique(concepts[self._answers[concepts] == _UNKNOWN]).tolist():
            self._answers[number] = self._judge(self.lexicon.concept(number).id)
        return self._answers[concepts].astype(bool)

    def keeps_id(self, concept_id: str) -> bool:
        number = self.lexicon.find_current(concept_id)
        return self._judge(concept_id) if number < 0 else bool(self.keeps(np.array([number]))[0])

    def _judge(self, concept_id: str) -> bool:
        ancestors = find_reachable([concept_id], self._read_parents)
        is_under = not self.under or not self.under.isdisjoint(ancestors)
        return is_under and self.not_under.isdisjoint(ancestors)

    def _read_parents(self, concept_id: str) -> tuple[str, ...]:
        if concept_id not in self._parents:
            self._parents[concept_id] = self.lexicon.parents(concept_id)
        return self._parents[concept_id]


def keep_wanted(mentions: Iterable[Mention], branches: Mapping[str, Branches]) -> list[Mention]:
    """A concept that is not wanted makes way for the next of its mention's alternatives."""
    kept = []
    for mention in mentions:
        if (own := branches.get(mention.set)) is None:
            kept.append(mention)
            continue
        ranked = [(mention.id, mention.score), *mention.alternatives]
        if wanted := [pair for pair in ranked if own.keeps_id(pair[0])]:
            (concept_id, score), *others = wanted
            if concept_id != mention.id:
                mention = mention._replace(id=concept_id, name=own.lexicon.name(concept_id))
            kept.append(mention._replace(score=score, alternatives=tuple(others)))
    return kept


def choose_branches(
    under: Sequence[str],
    not_under: Sequence[str],
    lexicons: Mapping[str, Lexicon],
    added: Collection[tuple[str, str]] = (),
) -> dict[str, Branches]:
    """For the sets that have these IDs. `added` has the set and ID of a user's own concepts."""
    chosen: dict[str, Branches] = {}
    finder = _Finder(lexicons, added)
    for given in not_under:
        for name, concept_id in finder.find_owners(given, keeps=False).items():
            chosen.setdefault(name, Branches(lexicons[name])).not_under.add(concept_id)
    for given in under:
        for name, concept_id in finder.find_owners(given, keeps=True).items():
            branches = chosen.setdefault(name, Branches(lexicons[name]))
            branches.under.add(concept_id)
            if not branches.keeps_id(concept_id):
                raise InputError(
                    f"--under {given}: --not-under drops all of this branch. Leave out one of them."
                )
    return chosen


class _Finder:
    def __init__(self, lexicons: Mapping[str, Lexicon], added: Collection[tuple[str, str]]) -> None:
        self._lexicons, self._added = lexicons, added
        self._get_hierarchy = cache(Hierarchy)

    def find_owners(self, given: str, keeps: bool) -> dict[str, str]:
        """The sets that have this concept, each with the ID as its lexicon writes it."""
        hierarchies = {name: self._get_hierarchy(own) for name, own in self._lexicons.items()}
        numbers = {name: own.find_current(given) for name, own in hierarchies.items()}
        known = {s: self._lexicons[s].concept(n).id for s, n in numbers.items() if n >= 0}
        owners = {s: i for s, i in known.items() if hierarchies[s].reports_any(s, numbers[s])}
        owners |= {s: i for s, i in self._added if s in self._lexicons and i == to_curie(given)}
        if owners:
            return owners
        outside = {name: i for name, i in known.items() if self._lexicons[name].declared_branches}
        if not outside:
            raise InputError(
                f"{'--under' if keeps else '--not-under'} {given}: not a live concept of a set "
                f"that is reported ({', '.join(self._lexicons) or 'none has an ontology'}). "
                "Correct the ID, or choose a set that has it."
            )
        if keeps:
            name = next(iter(outside))
            declared = ", ".join(self._lexicons[name].declared_branches)
            raise InputError(
                f"--under {given} leaves nothing of {name}, which keeps to {declared}. For other "
                f"branches, give the ontology's file under another set name: --ontology NAME=FILE."
            )
        return outside
