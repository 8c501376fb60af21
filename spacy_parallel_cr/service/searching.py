"""What the worker that grounds and searches does, in its own process."""

import warnings
from functools import cache
from typing import NamedTuple

from spacy.language import Language

from ..components.grounder import Grounder
from ..components.loading import get_matcher
from ..grounding.engine import Match
from ..jobs.recipe import Recipe
from ..ontology.name_search import NameSearch


class Search(NamedTuple):
    top: int = 1
    threshold: float | None = None
    species: str | None = None
    sets: tuple[str, ...] | None = None
    # Whether to fill up with the concepts of these sets whose names have the words.
    is_loose: bool = False


class _Searcher:
    def __init__(self, nlp: Language) -> None:
        self._grounder, lexicons = Grounder(nlp), get_matcher(nlp).lexicons
        self._get_names = cache(lambda name: NameSearch(name, lexicons[name]))

    def search(self, texts: list[str], search: Search) -> list[list[Match]]:
        top, threshold, species, sets, is_loose = search
        found = self._grounder.ground(texts, top, threshold, species, sets)
        for name in (sets or ()) if is_loose else ():
            for text, matches in zip(texts, found):
                known = {match.id for match in matches}
                labels = (
                    own for own in self._get_names(name).find(text, top) if own[0] not in known
                )
                matches += (Match(name, *label, 0, "") for label in labels)
        return [matches[:top] for matches in found]


_SEARCHERS: dict[str, _Searcher] = {}


def run_search(
    recipe: Recipe, expected: str, texts: list[str], search: Search
) -> list[list[Match]]:
    if expected not in _SEARCHERS:
        _SEARCHERS[expected] = _Searcher(recipe.reload(expected))
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return _SEARCHERS[expected].search(texts, search)
