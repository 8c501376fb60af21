"""What a harmoniser needs to keep to the branches that its user chose."""

import warnings
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from ..linking.evidence import Tagged
from ..ontology.branches import Branches, choose_branches
from ..ontology.survey import describe_survey
from .matcher import OntologyMatcher

Ids = str | Iterable[str] | None


def to_list(names: Ids) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


class Narrowing:
    """Holds on to the branches and what they have looked up, until a setting or lexicon changes."""

    def __init__(self) -> None:
        self._inputs: object = None
        self._branches: dict[str, Branches] = {}

    def choose(
        self, under: Ids, not_under: Ids, matcher: OntologyMatcher, sets: Sequence[str]
    ) -> Mapping[str, Branches]:
        matcher.read_files()
        lexicons = {name: matcher.lexicons[name] for name in sets if name in matcher.lexicons}
        inputs = to_list(under), to_list(not_under), lexicons, matcher.curation.added
        if inputs != self._inputs:
            self._branches, self._inputs = choose_branches(*inputs), inputs
        return self._branches


def announce_files(matcher: OntologyMatcher | None, branches: Mapping[str, Branches]) -> None:
    """Warn of imports and other branches, once for each file that the matcher was given."""
    while matcher and matcher.unannounced:
        name = matcher.unannounced.pop(0)
        own = branches.get(name)
        given = (bool(own.under), bool(own.not_under)) if own else (False, False)
        if message := describe_survey(name, matcher.lexicons[name], *given):
            warnings.warn(message, stacklevel=2)


def narrow_ids(tagged: Tagged, branches: Mapping[str, Branches]) -> Tagged:
    """Without the ID tagger's unwanted concepts. A token whose best is one of them gets none."""
    if (evidence := tagged.ids) is None or not branches:
        return tagged
    is_kept = np.ones(evidence.concepts.shape, bool)
    for head, name in enumerate(evidence.sets):
        if name in branches:
            own = evidence.concepts[evidence.heads == head]
            kept = [c for c in np.unique(own).tolist() if branches[name].keeps_id(evidence.ids[c])]
            is_kept[evidence.heads == head] = np.isin(own, kept)
    rows = is_kept[:, 0]
    narrowed = evidence._replace(
        heads=evidence.heads[rows],
        tokens=evidence.tokens[rows],
        nil=evidence.nil[rows],
        concepts=evidence.concepts[rows],
        probabilities=(evidence.probabilities * is_kept)[rows],
    )
    return tagged._replace(ids=narrowed)
