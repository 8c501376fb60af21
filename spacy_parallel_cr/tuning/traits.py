"""What an option has in common with others, so that a decision on one bears on them.

A saved tuning has its weights by these names. Never change what a name means.
"""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from ..linking.curation import spell
from ..linking.usage import Usage
from ..ontology.hierarchy import Hierarchy
from ..ontology.lexicon import Lexicon
from ..text.keys import Kind
from ..text.tokenizer import Tokens
from .options import Option, Origin

# By kind: how far a trait is expected to move the log-odds, before any decision is known.
SPREADS = {
    "wording and concept": 3.6,
    "wording": 2.4,
    "concept": 1.4,
    "score": 0.3,
    "branch": 1.2,
    "species": 0.5,
    "shape": 0.5,
    "match": 0.5,
    "first word": 0.7,
    "last word": 0.7,
    "word before": 0.35,
    "word after": 0.35,
    "class before": 0.25,
    "class after": 0.25,
    # Of a word that a mention might take in.
    "reach": 1.0,
    "reached word": 1.5,
    "reached class": 1.2,
    "reaching word": 1.0,
}
# These say nothing of other words and concepts.
NARROW_KINDS = ("wording and concept", "wording", "concept")
# These say nothing of the words themselves.
CONTEXT_KINDS = ("score", "word before", "word after", "class before", "class after")
_SCORE_STEPS = [0.03, 0.08, 0.15, 0.25, 0.35, 0.5, 0.65, 0.8, 0.9]
_HABIT_STEPS = 3
_OWN_GENE = 0.3
_ADJECTIVE_ENDINGS = ("al", "ic", "ar", "ary", "ous", "ive", "ed", "ing", "ly", "s")


class Trait(NamedTuple):
    kind: str
    value: str
    strength: float = 1.0

    @property
    def name(self) -> str:
        return f"{self.kind}: {self.value}"


class Describer:
    """Lists the traits of one set's options."""

    def __init__(self, lexicon: Lexicon | None, usage: Usage) -> None:
        self._hierarchy, self._usage = None if lexicon is None else Hierarchy(lexicon), usage
        self._list_branches = lru_cache(maxsize=10_000)(self._read_branches)
        self._find_kin = lru_cache(maxsize=10_000)(self._read_kin)

    def read(self, tokens: Tokens) -> "Words":
        return Words(tokens, self._usage)

    def describe(self, words: "Words", options: Sequence[Option]) -> Iterator[list[Trait]]:
        if not options:
            return
        tokens, mentions = words.tokens, [option.mention for option in options]
        wordings = [" ".join(tokens.text[a:b] for a, b in own.fragments) for own in mentions]
        names = [mention.name for mention in mentions]
        meanings = [tokens.text[slice(*own.long_form)] if own.long_form else "" for own in options]
        distinct = [text for text in {*wordings, *names, *meanings} if text.strip()]
        keys = dict(zip(distinct, spell(distinct)))
        firsts = tokens.ends.searchsorted([mention.start for mention in mentions], "right")
        ends = tokens.starts.searchsorted([mention.end for mention in mentions])
        for option, wording, meaning, first, end in zip(
            options, wordings, meanings, firsts.tolist(), ends.tolist()
        ):
            mention, origin, is_inner, *_ = option
            shape, group = _shape(wording), f"{origin} {is_inner:d}"
            (kin, taxon), traits = self._find_kin(mention.id), list[Trait]()
            # A short form is mostly what its long form is.
            for text, strength in [(meaning, 1), (wording, 0.5)] if meaning else [(wording, 1)]:
                # WAS is not "was", and "cell" in "stem cell" is not "cell".
                own = f"{keys.get(text, 0):x} {_shape(text) == 'symbol':d} {is_inner:d}"
                traits += (Trait("wording and concept", f"{own} {i}", strength * s) for i, s in kin)
                traits.append(Trait("wording", own, strength))
            traits += [
                *_grade_score(group, mention.score),
                Trait("word before", f"{group} {words.read(first - 1)}"),
                Trait("word after", f"{group} {words.read(end)}"),
                Trait("class before", f"{group} {words.classify(first - 1)}"),
                Trait("class after", f"{group} {words.classify(end)}"),
            ]
            is_name = keys.get(wording) == keys.get(mention.name)
            traits += [
                Trait("shape", f"{group} {shape} {min(len(wording.split()), 3)}"),
                Trait("match", f"{group} {is_name:d} {len(mention.fragments)}"),
                Trait("first word", f"{is_inner:d} {words.read(first)}"),
                Trait("last word", f"{is_inner:d} {words.read(end - 1)}"),
            ]
            if not is_inner and mention.id:
                traits += (Trait("concept", f"{origin == Origin.SPARE:d} {i}", s) for i, s in kin)
                traits += [Trait("species", f"{origin} {taxon}")] * bool(taxon)
                traits += self._list_branches(mention.id) if origin == Origin.REPORTED else ()
            yield traits

    def _read_kin(self, concept_id: str) -> tuple[list[tuple[str, float]], str]:
        """What the concept counts as, with strengths, and its species.

        The text decides a gene's species, so most of what is learned holds for its orthologues.
        """
        lexicon = self._hierarchy.lexicon if self._hierarchy else None
        number = lexicon.find_current(concept_id) if lexicon and concept_id else -1
        if lexicon is None or lexicon.families is None or number < 0:
            return [(concept_id, 1.0)], ""
        family = f"family {lexicon.families[number]}"
        return [(concept_id, _OWN_GENE), (family, 1.0)], lexicon.taxon(number)

    def _read_branches(self, concept_id: str) -> list[Trait]:
        """Together they weigh as much for a deep concept as for a shallow one."""
        if self._hierarchy is None:
            return []
        lineage = [concept_id, *self._hierarchy.ancestors(concept_id)]
        return [Trait("branch", own, 1 / math.sqrt(len(lineage))) for own in lineage]


def get_wording(traits: Iterable[Trait]) -> str:
    """What options with the same wording and concept have in common."""
    return next((trait.value for trait in traits if trait.kind == "wording and concept"), "")


def _shape(wording: str) -> str:
    if " " not in wording and any(map(str.isupper, wording[1:])):
        return "symbol"
    return "short" if len(wording) <= 3 else "plain"


@lru_cache(maxsize=10_000)
def _grade_score(group: str, score: float) -> list[Trait]:
    """The step that the score is on, and with less strength those beside it."""
    step = bisect_right(_SCORE_STEPS, score)
    return [Trait("score", f"{group} {step + i}", 0.7 ** abs(i)) for i in range(-2, 3)]


class Words:
    """The tokens of a text, as neighbours of a span. A position may lie outside the text."""

    def __init__(self, tokens: Tokens, usage: Usage) -> None:
        self.tokens, self._words, self.kinds = tokens, tokens.words, tokens.keys.kinds.tolist()
        self._habits = usage.read_habits(tokens.keys)
        self.classify = cache(self._classify)

    def read(self, position: int) -> str:
        word = self._words[position].strip() if 0 <= position < len(self._words) else ""
        return "0" if word.isdecimal() else word.lower().removesuffix("s")

    def _classify(self, position: int) -> str:
        """A rough part of speech."""
        if not 0 <= position < len(self._words):
            return "edge"
        if (kind := Kind(self.kinds[position])) > Kind.TITLE:
            return kind.name
        word = self._words[position].lower()
        ending = next((own for own in _ADJECTIVE_ENDINGS if word.endswith(own)), "")
        is_common, habit = self._habits.commonness[position] > 0, self._habits.ends_phrase[position]
        return f"-{ending}" if ending else f"word {is_common:d} {int(habit * _HABIT_STEPS)}"
