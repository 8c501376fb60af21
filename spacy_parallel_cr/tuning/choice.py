"""From options with their probabilities to a set's mentions."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

from ..linking.nesting import lies_inside
from ..linking.selection import MIN_ALTERNATIVE
from ..mentions import Fragments, Mention
from .options import Option, Origin

# A mention raises F1 from about this probability.
_BAR = 0.35
# Before any decision the engine's mentions are well above the bar, whatever their score, and all
# that is new is below it.
_REPORTED_ODDS, _REPORTED_SLOPE, _MAX_REPORTED_PRIOR = 2.0, 0.5, 0.97
_MAX_SPARE_PRIOR, _REMEMBERED_PRIOR, _DOUBTFUL_PRIOR = 0.2, 0.3, 0.05
_CONTESTED_PRIOR, _SHORT = 0.03, 2
# A mention gives way to a longer one that has at least this share of its strength.
_LONGER_SHARE = 0.6


def to_odds(probability: float) -> float:
    """The log-odds."""
    probability = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(probability / (1 - probability))


def to_probability(odds: float) -> float:
    return (1 + math.tanh(odds / 2)) / 2


def find_prior(option: Option) -> float:
    """The log-odds from which an option starts."""
    if option.origin == Origin.REPORTED:
        odds = _REPORTED_ODDS + _REPORTED_SLOPE * to_odds(
            max(option.mention.score, _DOUBTFUL_PRIOR)
        )
        return min(odds, to_odds(_MAX_REPORTED_PRIOR))
    if option.origin == Origin.SPARE:
        highest = _DOUBTFUL_PRIOR if option.is_inner else _MAX_SPARE_PRIOR
        return to_odds(min(option.mention.score, highest))
    if option.is_contested:
        return to_odds(min(max(option.mention.score, _CONTESTED_PRIOR), _REMEMBERED_PRIOR))
    # A symbol is likelier than a word to mean something else in another text.
    is_doubtful = option.is_inner or option.long_form or option.mention.length <= _SHORT
    return to_odds(_DOUBTFUL_PRIOR if is_doubtful else _REMEMBERED_PRIOR)


def _rate(option: Option, shift: float) -> Option:
    """With its new score, and the strength by which it is chosen."""
    odds = shown = (prior := find_prior(option)) + shift
    # The head start keeps a mention reported. Only decisions may make it look surer.
    if option.origin == Origin.REPORTED:
        own = to_odds(option.mention.score)
        shown = min(odds, own + 2 * max(shift, 0)) if own < prior else own + shift
    mention = option.mention._replace(score=round(to_probability(shown), 4))
    return option._replace(mention=mention, strength=to_probability(odds))


def choose(
    options: Sequence[Option], shifts: Iterable[float], threshold: float | None, nests: bool
) -> list[Mention]:
    """With `nests`, a mention may lie inside one of another concept."""

    def may_overlap(one: Option, other: Option) -> bool:
        short, long = sorted((one.mention, other.mention), key=lambda mention: mention.length)
        is_nested = nests and short.id != long.id and lies_inside(short, long)
        return is_nested or one.origin == other.origin == Origin.REPORTED

    def outgrows(outer: Option, inner: Option) -> bool:
        is_likely = outer.strength >= _LONGER_SHARE * inner.strength
        is_around = lies_inside(inner.mention, outer.mention)
        return is_likely and is_around and not may_overlap(outer, inner)

    rivals: defaultdict[Fragments, list[tuple[str, float]]] = defaultdict(list)
    passed, chosen = _Layers(), _Layers()
    for option in sorted(map(_rate, options, shifts), key=lambda own: -own.strength):
        mention = option.mention
        if mention.score >= MIN_ALTERNATIVE:
            rivals[mention.fragments].append((mention.id, mention.score))
        if option.strength >= _BAR if threshold is None else mention.score >= threshold:
            passed.add(option)
    for option in passed.options:
        is_outgrown = any(outgrows(other, option) for other in passed.find(option))
        if not is_outgrown and all(may_overlap(other, option) for other in chosen.find(option)):
            chosen.add(option)
    return sorted(
        mention._replace(
            alternatives=tuple(r for r in rivals[mention.fragments] if r[0] != mention.id)
        )
        for mention, *_ in chosen.options
    )


class _Layers:
    """Options in the order in which they came, and by the characters that they have."""

    def __init__(self) -> None:
        self.options: list[Option] = []
        self._numbers: defaultdict[int, list[int]] = defaultdict(list)

    def add(self, option: Option) -> None:
        for character in _list_characters(option.mention):
            self._numbers[character].append(len(self.options))
        self.options.append(option)

    def find(self, option: Option) -> list[Option]:
        """Those that overlap it."""
        characters = _list_characters(option.mention)
        return [self.options[n] for n in {n for i in characters for n in self._numbers.get(i, ())}]


def _list_characters(mention: Mention) -> list[int]:
    return [i for start, end in mention.fragments for i in range(start, end)]
