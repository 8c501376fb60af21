"""From options with their probabilities to a set's mentions."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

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
# A mention gives way to a longer one that has at least this share of its score.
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


def _rate(option: Option, shift: float) -> tuple[float, bool]:
    """Its new score, and whether it passes the bar."""
    odds = find_prior(option) + shift
    passes = odds >= to_odds(_BAR)
    # The head start keeps a mention reported. Only decisions may make it look surer.
    if option.origin == Origin.REPORTED:
        own = to_odds(option.mention.score)
        odds = min(odds, own + 2 * max(shift, 0)) if own < find_prior(option) else own + shift
    return round(to_probability(odds), 4), passes


def choose(
    options: Sequence[Option], shifts: Iterable[float], threshold: float | None
) -> list[Mention]:
    """Two may overlap only if the engine reported both."""
    rivals: defaultdict[Fragments, list[tuple[str, float]]] = defaultdict(list)
    passed = []
    rated = zip(options, map(_rate, options, shifts))
    for option, (score, passes) in sorted(rated, key=lambda pair: -pair[1][0]):
        if score >= MIN_ALTERNATIVE:
            rivals[option.mention.fragments].append((option.mention.id, score))
        if passes if threshold is None else score >= threshold:
            passed.append(option._replace(mention=option.mention._replace(score=score)))
    # For each character, whether a mention that has it is the engine's own.
    taken: dict[int, bool] = {}
    chosen = []
    for mention, origin, *_ in _drop_outgrown(passed):
        is_reported, characters = origin == Origin.REPORTED, _list_characters(mention)
        if all(taken[i] and is_reported for i in characters if i in taken):
            taken |= dict.fromkeys(characters, is_reported)
            others = (own for own in rivals[mention.fragments] if own[0] != mention.id)
            chosen.append(mention._replace(alternatives=tuple(others)))
    return sorted(chosen)


def _drop_outgrown(options: Sequence[Option]) -> Iterable[Option]:
    covering: defaultdict[int, list[Option]] = defaultdict(list)
    for option in options:
        for character in _list_characters(option.mention):
            covering[character].append(option)

    def outgrows(outer: Option, inner: Option) -> bool:
        long, short = outer.mention, inner.mention
        is_around = long.end >= short.end and long.length > short.length
        may_nest = outer.origin == inner.origin == Origin.REPORTED
        return is_around and not may_nest and long.score >= _LONGER_SHARE * short.score

    return (
        own for own in options if not any(outgrows(o, own) for o in covering[own.mention.start])
    )


def _list_characters(mention: Mention) -> list[int]:
    return [i for start, end in mention.fragments for i in range(start, end)]
