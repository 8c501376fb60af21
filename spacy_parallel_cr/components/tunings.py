"""A harmoniser's tunings, by set: how they are applied and saved."""

from collections.abc import Collection, Iterable, Mapping
from functools import partial
from typing import Any, Self

from ..linking.usage import Usage
from ..mentions import Mention, group_by_set
from ..ontology.branches import Branches, keep_wanted
from ..ontology.lexicon import Lexicon
from ..text.tokenizer import Tokens
from ..tuning.model import Tuning
from ..tuning.traits import Describer
from .matcher import OntologyMatcher


class Tunings(dict[str, Tuning]):
    def __init__(self, tunings: Iterable[Tuning] = ()) -> None:
        super().__init__((tuning.set, tuning) for tuning in tunings)
        self._describers: dict[Lexicon | None, Describer] = {}

    def get_describer(self, lexicon: Lexicon | None, usage: Usage) -> Describer:
        if lexicon not in self._describers:
            self._describers[lexicon] = Describer(lexicon, usage)
        return self._describers[lexicon]

    def correct(
        self,
        tokens: Tokens,
        draft: Iterable[Mention],
        sets: Collection[str],
        matcher: OntologyMatcher,
        usage: Usage,
        branches: Mapping[str, Branches],
        threshold: float | None,
    ) -> list[Mention]:
        """The mentions of these sets, from the engine's mentions and spares."""
        by_set, mentions = group_by_set(draft), []
        for name in sets:
            lexicon = matcher.lexicons.get(name)
            # The set's ontology may have been replaced since the review.
            label = None if lexicon is None else partial(matcher.curation.label, lexicon=lexicon)
            options = self[name].list_options(tokens, by_set[name], label)
            if name in branches:
                wanted = set(keep_wanted([option.mention for option in options], branches))
                options = [option for option in options if option.mention in wanted]
            describer = self.get_describer(lexicon, usage)
            mentions += self[name].correct(tokens, options, describer, threshold)
        return mentions

    def describe(self) -> dict[str, Any]:
        return {name: tuning.describe() for name, tuning in self.items()}

    @classmethod
    def restore(cls, saved: Mapping[str, Any]) -> Self:
        return cls(Tuning.restore(name, own) for name, own in saved.items())
