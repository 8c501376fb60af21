"""Keep the best candidates that are consistent with each other, as mentions."""

from collections import defaultdict

import numpy as np

from ..arrays import Array
from ..mentions import HARMONISER, ID_TAGGER, MATCHER, SPAN_TAGGER, Mention
from .context import find_overlaps
from .evidence import OUTSIDE
from .reading import Reading
from .scorer import Scored
from .surfaces import Surfaces
from .table import IN_LEXICON, to_fragments
from .votes import mean_concept, mean_tag

# A mention raises F1 if its expected credit is about half of F1 or more.
MIN_CREDIT = 0.47
# The metric rewards a related concept, which is of no use to a reader if it is surely wrong.
MIN_PROBABILITY = 0.15
# Two mentions may overlap if their probabilities are too high for only one to be right.
MIN_JOINT_PROBABILITY = 1.2
MIN_ALTERNATIVE = 0.01
MIN_SUPPORT = 0.25
_SOURCES = [
    tuple(name for bit, name in enumerate([MATCHER, SPAN_TAGGER, ID_TAGGER]) if bits >> bit & 1)
    or (HARMONISER,)
    for bits in range(8)
]


def make_mentions(
    reading: Reading, scored: Scored, threshold: float | None
) -> defaultdict[int, list[Mention]]:
    """Each text's mentions. With no threshold, those that are expected to raise F1."""
    scores = scored.probabilities.astype(float).round(4)
    if threshold is None:
        passes = (scored.credits >= MIN_CREDIT) & (scores >= MIN_PROBABILITY)
    else:
        passes = scores >= threshold
    rows = np.flatnonzero(passes | (scores >= MIN_ALTERNATIVE))
    candidates, scores = scored.candidates[rows], scores[rows]
    chosen, alternatives = _select(candidates, scores, passes[rows])
    reporters = reading.tokens.reporters[candidates["start"]].tolist()
    chosen = [row for row in chosen if reporters[row] >= 0]
    mentions: defaultdict[int, list[Mention]] = defaultdict(list)
    if not chosen:
        return mentions
    picked, all_scores, concepts = (
        candidates[chosen],
        scores.tolist(),
        candidates["concept"].tolist(),
    )
    columns = (
        to_fragments(reading.tokens, picked),
        picked["set"].tolist(),
        _find_sources(reading, picked),
    )
    for row, fragments, position, source in zip(chosen, *columns):
        name, label = reading.sets[position], reading.lexicons[position].label
        score = all_scores[row]
        others = [(label(name, concepts[i])[0], all_scores[i]) for i in alternatives.get(row, ())]
        ranked = tuple(sorted((o for o in others if o[1] <= score), key=lambda other: -other[1]))
        concept_id, concept_name = label(name, concepts[row])
        mention = Mention(fragments, name, concept_id, concept_name, score, source, ranked)
        mentions[reporters[row]].append(mention)
    return mentions


def _select(
    candidates: Array, scores: Array, passes: Array
) -> tuple[list[int], dict[int, list[int]]]:
    """The chosen rows, and for each the others that have its fragments."""
    own, other, is_inside, is_around = find_overlaps(candidates)
    same_tokens = is_inside & is_around
    conflict = same_tokens | (scores[own] + scores[other] < MIN_JOINT_PROBABILITY)
    conflict |= (is_inside | is_around) & (
        candidates["concept"][own] == candidates["concept"][other]
    )
    same_place = same_tokens.copy()
    for trim in "left_trim", "right_trim":
        same_place &= candidates[trim][own] == candidates[trim][other]
    rivals, alternatives = (
        _group(own[related], other[related])
        for related in (conflict & passes[own] & passes[other], same_place & passes[own])
    )
    chosen: set[int] = set()
    for row in np.flatnonzero(passes)[np.argsort(-scores[passes], kind="stable")].tolist():
        if row not in rivals or chosen.isdisjoint(rivals[row]):
            chosen.add(row)
    return sorted(chosen), alternatives


def _group(keys: Array, values: Array) -> dict[int, list[int]]:
    groups = defaultdict(list)
    for key, value in zip(keys.tolist(), values.tolist()):
        groups[key].append(value)
    return groups


def _find_sources(reading: Reading, candidates: Array) -> list[tuple[str, ...]]:
    surfaces = Surfaces(reading, candidates)
    first = surfaces.starts, surfaces.gap_starts
    bits = 1 * (candidates["support"] & IN_LEXICON != 0)
    bits += 2 * (mean_tag(surfaces, OUTSIDE, *first) >= MIN_SUPPORT)
    bits += 4 * (mean_concept(surfaces, *first)[0] >= MIN_SUPPORT)
    return [_SOURCES[some] for some in bits.tolist()]
