"""Keep the best candidates that are consistent with each other, as mentions."""

from collections import defaultdict
from collections.abc import Collection
from itertools import compress
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..mentions import HARMONISER, SOURCES, Mention
from ..ontology.matching import Level
from ..ontology.terms import Scope
from ..text.keys import Kind
from .evidence import OUTSIDE
from .features.votes import mean_ids, mean_tag
from .overlaps import find_overlaps
from .reading import Outcome, Reading
from .routes import came_by, supported_by
from .spec import Caps
from .surfaces import Surfaces
from .table import to_fragments

REPORTED = "reported"
# The last source of a candidate that was not chosen, and is given beside the mentions.
SPARE = "spare"
# The score from which a concept is listed among a mention's alternatives.
MIN_ALTERNATIVE = 0.01
# The probability from which a tagger is named among a mention's sources.
MIN_SUPPORT = 0.25


class Scored(NamedTuple):
    candidates: Array
    probabilities: Array
    credits: Array


class Choice(NamedTuple):
    """Rows of candidates."""

    chosen: list[int]
    # For each that passed, the others that have its fragments.
    alternatives: dict[int, list[int]]
    # For each that passed and was not chosen, the one that it lost to.
    winners: dict[int, int]


def make_mentions(
    reading: Reading, scored: Scored, threshold: float | None, tuned: Collection[str] = ()
) -> defaultdict[int, list[Mention]]:
    """Each text's mentions. With no threshold, those that are expected to raise F1.

    A tuned set has its spares too, and no threshold, which applies to its new scores.
    """
    caps, scores = reading.spec.caps, scored.probabilities.astype(float).round(4)
    is_tuned = np.array([name in tuned for name in reading.sets])[scored.candidates["set"]]
    aims_at_f1 = is_tuned | (threshold is None)
    lowest = np.where(aims_at_f1, caps.min_probability, threshold or 0)
    is_trusted = np.zeros(len(scores), bool)
    if caps.min_name_probability < 1:
        is_name = _is_own_name(reading, scored.candidates)
        is_trusted = aims_at_f1 & is_name & (scores >= caps.min_name_probability)
    passes = (scores >= lowest) | is_trusted
    for bar in np.unique(lowest):
        is_low = ~passes & (lowest == bar)
        reading.note(f"its score is below {bar:g}", scored.candidates, is_low, scores)
    is_strict = reading.is_strict & reading.is_free
    min_credits = np.where(is_strict, caps.min_strict_credit, caps.min_credit)
    is_risky = aims_at_f1 & passes & ~is_trusted
    is_risky &= scored.credits < min_credits[scored.candidates["set"]]
    reading.note("too unsure: it would probably lower F1", scored.candidates, is_risky, scores)
    passes &= ~is_risky
    if caps.keeps_longest and is_trusted.any():
        is_inner = passes & _lies_inside(scored.candidates, is_trusted)
        reading.note("inside a longer name", scored.candidates, is_inner, scores)
        passes &= ~is_inner
    rows = np.flatnonzero(passes | (scores >= MIN_ALTERNATIVE))
    candidates, scores = scored.candidates.take(rows), scores[rows]
    choice = _select(candidates, scores, passes[rows], caps)
    if reading.outcomes is not None:
        losers, winners = list(choice.winners), list(choice.winners.values())
        reading.outcomes += [
            Outcome("lost to", candidates[losers], scores[losers], candidates[winners]),
            Outcome(REPORTED, candidates[choice.chosen], scores[choice.chosen]),
        ]
    mentions = _to_mentions(reading, candidates, scores.tolist(), choice)
    if tuned:
        rest = Choice(np.setdiff1d(np.flatnonzero(is_tuned[rows]), choice.chosen).tolist(), {}, {})
        for number, spares in _to_mentions(reading, candidates, scores.tolist(), rest).items():
            mentions[number] += [own._replace(source=(*own.source, SPARE)) for own in spares]
    return mentions


def _is_own_name(reading: Reading, candidates: Array) -> Array:
    """Corpora leave out ordinary words such as "food", but whoever lists them wants them found."""
    is_close = came_by(candidates, "phrase") & (candidates["level"] <= Level.SPELLING)
    # A looser synonym is seldom an accident if it has several words: "small head".
    is_long = reading.tokens.keys.count_words(candidates["start"], candidates["end"]) > 1
    is_sure = is_long | (candidates["scope"] <= Scope.EXACT)
    return is_close & is_sure & (candidates["name_shape"] <= Kind.TITLE)


def _lies_inside(candidates: Array, is_outer: Array) -> Array:
    own, other, is_inside, is_around = find_overlaps(candidates)
    return np.bincount(own, is_inside & ~is_around & is_outer[other], len(candidates)) > 0


def _select(candidates: Array, scores: Array, passes: Array, caps: Caps) -> Choice:
    own, other, is_inside, is_around = find_overlaps(candidates)
    same_tokens = is_inside & is_around
    same_concept = candidates["concept"][own] == candidates["concept"][other]
    is_listed = supported_by(candidates, "coordinated")
    conflict = same_tokens & ~(is_listed[own] & is_listed[other])
    conflict |= scores[own] + scores[other] < caps.min_joint_probability
    conflict |= (is_inside | is_around) & (same_concept | caps.keeps_longest)
    same_place = same_tokens.copy()
    for trim in "left_trim", "right_trim":
        same_place &= candidates[trim][own] == candidates[trim][other]
    rivals, alternatives = (
        _group(own[related], other[related])
        for related in (conflict & passes[own] & passes[other], same_place & passes[own])
    )
    is_chosen, winners = passes.copy(), {}
    # Most have no rival.
    contested = np.array(sorted(rivals), int)
    is_chosen[contested] = False
    for row in contested[np.argsort(-scores[contested], kind="stable")].tolist():
        if stronger := [rival for rival in rivals[row] if is_chosen[rival]]:
            winners[row] = max(stronger, key=lambda rival: scores[rival])
        else:
            is_chosen[row] = True
    return Choice(np.flatnonzero(is_chosen).tolist(), alternatives, winners)


def _group(keys: Array, values: Array) -> dict[int, list[int]]:
    groups = defaultdict(list)
    for key, value in zip(keys.tolist(), values.tolist()):
        groups[key].append(value)
    return groups


def _to_mentions(
    reading: Reading, candidates: Array, scores: list[float], choice: Choice
) -> defaultdict[int, list[Mention]]:
    mentions: defaultdict[int, list[Mention]] = defaultdict(list)
    rows = np.array(choice.chosen, int)
    rows = rows[reading.tokens.reporters[candidates["start"][rows]] >= 0]
    chosen, concepts = candidates.take(rows), candidates["concept"].tolist()
    for row, position, reporter, fragments, source in zip(
        rows.tolist(),
        chosen["set"].tolist(),
        reading.tokens.reporters[chosen["start"]].tolist(),
        to_fragments(reading.tokens, chosen),
        _find_sources(reading, chosen),
    ):
        name, label, score = reading.sets[position], reading.lexicons[position].label, scores[row]
        ranked: tuple[tuple[str, float], ...] = ()
        if row in choice.alternatives:
            others = sorted(choice.alternatives[row], key=scores.__getitem__, reverse=True)
            ranked = tuple(
                (label(name, concepts[i])[0], scores[i]) for i in others if scores[i] <= score
            )
        concept_id, concept_name = label(name, concepts[row])
        mention = Mention(fragments, name, concept_id, concept_name, score, source, ranked)
        mentions[reporter].append(mention)
    return mentions


def _find_sources(reading: Reading, candidates: Array) -> list[tuple[str, ...]]:
    surfaces = Surfaces(reading, candidates)
    first = surfaces.starts, surfaces.gap_starts
    by_spans = mean_tag(surfaces, OUTSIDE, *first) >= MIN_SUPPORT
    by_ids = mean_ids(surfaces, *first).own_concept >= MIN_SUPPORT
    votes = list(zip(candidates["in_lexicon"].tolist(), by_spans.tolist(), by_ids.tolist()))
    sources = {vote: tuple(compress(SOURCES, vote)) or (HARMONISER,) for vote in set(votes)}
    return [sources[vote] for vote in votes]
