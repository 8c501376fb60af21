"""Compare a document's candidates with its gold mentions."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Array, running_total
from ..evaluation.metric import SetMetric
from ..linking.reading import Reading
from ..linking.surfaces import Surfaces
from ..linking.table import place_keys, to_fragments
from ..mentions import Mention, group_by_set
from ..text.hashing import combine


class Judgement(NamedTuple):
    is_right: Array
    # Its fragments are a gold mention's, whatever the concept.
    is_placed: Array
    # The gold does not say whether it is wrong, so nothing is learned from it.
    is_open: Array
    # It is right, or is the right gene in another species.
    is_akin: Array


def judge(reading: Reading, candidates: Array, gold: Sequence[Mention]) -> Judgement:
    """A candidate is open if it touches a mention with no ID, or is a member of a marked list."""
    positions = {name: position for position, name in enumerate(reading.sets)}
    labelled = {
        (position, m.fragments, reading.lexicons[position].find_current(m.id) if m.id else -1)
        for m in gold
        if (position := positions.get(m.set)) is not None
    }
    places = Counter((position, fragments) for position, fragments, _ in labelled)
    sets, concepts = candidates["set"], candidates["concept"]
    found = list(zip(sets.tolist(), to_fragments(reading.tokens, candidates), concepts.tolist()))
    is_right = np.array([candidate in labelled for candidate in found], bool)
    is_placed = np.array([candidate[:2] in places for candidate in found], bool)
    starts = reading.tokens.starts[candidates["start"]]
    ends = reading.tokens.ends[candidates["end"] - 1]
    is_open = np.zeros(len(candidates), bool)
    for position, fragments, concept in labelled:
        if concept < 0 or places[position, fragments] > 1:
            touches = (sets == position) & (starts < fragments[-1][1]) & (ends > fragments[0][0])
            is_open |= touches & ((concepts == concept) | (concept < 0))
    families = Surfaces(reading, candidates).families
    kin = combine(place_keys(candidates), families)
    is_akin = is_right | np.isin(kin, kin[is_right]) & (families > 0)
    return Judgement(is_right, is_placed, is_open & ~is_right, is_akin)


def award_credit(
    reading: Reading, candidates: Array, gold: Sequence[Mention], metrics: Mapping[str, SetMetric]
) -> Array:
    """Each candidate's similarity to the closest gold mention."""
    tokens, by_set = reading.tokens, group_by_set(mention for mention in gold if mention.id)
    starts, ends = tokens.starts[candidates["start"]], tokens.ends[candidates["end"] - 1]
    credits = np.zeros(len(candidates), np.float32)
    for position, name in enumerate(reading.sets):
        is_covered = np.zeros(ends.max(), bool)
        for mention in by_set[name]:
            is_covered[mention.start : mention.end] = True
        covered = running_total(is_covered)
        rows = np.flatnonzero((candidates["set"] == position) & (covered[ends] > covered[starts]))
        label, touching = reading.lexicons[position].label, candidates[rows]
        proposed = [
            Mention(fragments, name, *label(name, concept))
            for fragments, concept in zip(
                to_fragments(tokens, touching), touching["concept"].tolist()
            )
        ]
        for _, row, similarity in metrics[name].overlaps(by_set[name], proposed):
            credits[rows[row]] = max(credits[rows[row]], similarity)
    return credits
