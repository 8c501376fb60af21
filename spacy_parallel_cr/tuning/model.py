"""One set's tuning: the wordings that a curator gave it, and a weight for each trait."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self

from ..linking.curation import Curation
from ..mentions import Mention
from ..ontology.rules import Rule
from ..text.tokenizer import Tokens
from .choice import choose
from .extent import extend
from .options import REVIEWED, Option, list_options
from .traits import Describer, Trait

# PGC-1 is not PGC.
_GOES_ON = re.compile(r"[-\u2010\u2011]?\d")


class Remembered(NamedTuple):
    wording: str
    id: str
    name: str


class Tuning:
    """With no wordings and no weights, it keeps the engine's mentions."""

    def __init__(
        self,
        set_name: str,
        remembered: Iterable[Remembered] = (),
        weights: Mapping[str, float] | None = None,
        nests: bool = False,
    ) -> None:
        """`nests` says that the curator marks mentions inside others."""
        self.nests = nests
        self.set, self.remembered = set_name, sorted(set(remembered))
        self.weights = dict(weights or {})
        self._names = {own.id: own.name for own in self.remembered}
        self._finder = Curation(Rule(set_name, own.id, own.wording) for own in self.remembered)

    def list_options(
        self,
        tokens: Tokens,
        draft: Iterable[Mention],
        label: Callable[[Rule], tuple[str, str] | None] | None = None,
    ) -> list[Option]:
        """`label` gives a remembered concept's present ID and name, or None if it is gone."""
        remembered = []
        for place, rule in sorted(set(self._finder.search(tokens))) if self.remembered else ():
            own = label(rule) if label and rule.id else (rule.id, self._names[rule.id])
            if own and not _GOES_ON.match(tokens.text, place[1]):
                remembered.append(Mention((place,), self.set, *own, 0.0, (REVIEWED,)))
        return list_options(tokens, draft, remembered)

    def correct(
        self,
        tokens: Tokens,
        options: Sequence[Option],
        describer: Describer,
        threshold: float | None = None,
    ) -> list[Mention]:
        words = describer.read(tokens)
        shifts = map(self._weigh, describer.describe(words, options))
        chosen = choose(options, shifts, threshold, self.nests)
        extended = {m.key: m for m in extend(words, chosen, self._weigh, self.nests)}
        return [mention for mention in extended.values() if mention.score >= (threshold or 0)]

    def _weigh(self, traits: Iterable[Trait]) -> float:
        return sum(self.weights.get(trait.name, 0) * trait.strength for trait in traits)

    def describe(self) -> dict[str, Any]:
        return {
            "remembered": list(map(list, self.remembered)),
            "weights": self.weights,
            "nests": self.nests,
        }

    @classmethod
    def restore(cls, set_name: str, saved: Mapping[str, Any]) -> Self:
        return cls(
            set_name, map(Remembered._make, saved["remembered"]), saved["weights"], saved["nests"]
        )
