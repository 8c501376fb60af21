"""What the taggers make of each candidate's tokens."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Array, RangeSums, expand_ranges, find_sorted
from .encoding import Features, log_odds
from .evidence import BEGIN, END, INSIDE, OUTSIDE, SINGLE
from .surfaces import Surfaces
from .table import cells


def mean_tag(surfaces: Surfaces, tag: int, starts: Array, ends: Array) -> Array:
    """The mean probability of a tag over each range. For OUTSIDE, of any other tag."""
    evidence = surfaces.reading.spans
    values = evidence.tags[:, tag].astype(float)
    sums = RangeSums(1 - values if tag == OUTSIDE else values)
    known = cells(evidence.heads, evidence.tokens)
    rows = (known.searchsorted(cells(surfaces.sets, edge)) for edge in (starts, ends))
    return (sums.between(*rows) / np.maximum(ends - starts, 1)).clip(0, 1)


def mean_concept(surfaces: Surfaces, starts: Array, ends: Array) -> Array:
    """The mean probability, over each range, of the concept, of any and of the likeliest."""
    evidence, sets = surfaces.reading.ids, surfaces.sets
    known = cells(evidence.heads, evidence.tokens)
    owners, rows = expand_ranges(
        *(known.searchsorted(cells(sets, edge)) for edge in (starts, ends))
    )
    probabilities = evidence.probabilities[rows]
    same = evidence.concepts[rows] == surfaces.candidates["concept"][owners, None]
    columns = (probabilities * same).sum(1), 1 - evidence.nil[rows], probabilities[:, 0]
    sums = np.stack([np.bincount(owners, column, len(sets)) for column in columns])
    return (sums / np.maximum(ends - starts, 1)).clip(0, 1)


def span_votes(surfaces: Surfaces) -> Features:
    evidence, sets = surfaces.reading.spans, surfaces.sets
    has_head = surfaces.reading.has_head(evidence)[sets]
    known = cells(evidence.heads, evidence.tokens)
    table = np.vstack([evidence.tags, np.eye(1, 5, OUTSIDE, np.float32)])

    def tags(tokens: Array) -> Array:
        return table[find_sorted(known, cells(sets, tokens))].T

    # The tagger has learned the first fragment.
    starts, ends = surfaces.starts, surfaces.gap_starts
    first, last = tags(starts), tags(ends - 1)
    middle = np.where(ends - starts > 2, mean_tag(surfaces, INSIDE, starts + 1, ends - 1), 1)
    several = np.minimum(first[BEGIN], last[END]) * middle
    exact = np.where(ends - starts == 1, first[SINGLE], several)
    yield has_head
    for probability in exact, mean_tag(surfaces, OUTSIDE, starts, ends):
        yield np.stack([probability, log_odds(probability) * has_head])
    yield np.stack([first[BEGIN] + first[SINGLE], first[INSIDE] + first[END]])
    yield np.stack([last[END] + last[SINGLE], last[INSIDE] + last[BEGIN]])
    yield np.stack([1 - tags(starts - 1)[OUTSIDE], 1 - tags(surfaces.ends)[OUTSIDE]])
    yield mean_tag(surfaces, OUTSIDE, surfaces.gap_ends, surfaces.ends)
    yield mean_tag(surfaces, OUTSIDE, surfaces.gap_starts, surfaces.gap_ends)


def id_votes(surfaces: Surfaces) -> Features:
    has_head = surfaces.reading.has_head(surfaces.reading.ids)[surfaces.sets]
    starts, ends = surfaces.starts, surfaces.ends
    own = mean_concept(surfaces, starts, surfaces.gap_starts)
    yield has_head
    yield own
    yield log_odds(own[:2]) * has_head
    yield own[0] / (own[1] + 0.01)
    for tokens in (surfaces.gap_ends, ends), (starts - 1, starts), (ends, ends + 1):
        yield mean_concept(surfaces, *tokens)[0]


def other_heads(surfaces: Surfaces) -> Features:
    """What the span tagger takes the words for in every set, which says what kind they are."""
    yield from _read_odds(surfaces, surfaces.starts, surfaces.gap_starts)
    starts, ends = surfaces.long_forms
    _, highest = _read_odds(surfaces, starts, ends)
    yield highest * (ends > 0)


def _read_odds(surfaces: Surfaces, starts: Array, ends: Array) -> Iterator[Array]:
    """Each head's odds, and then the highest among the sets of the same ontology and of others."""
    reading, evidence = surfaces.reading, surfaces.reading.spans
    heads = reading.memory.heads
    is_present = np.array([name in evidence.all_sets for name in heads], bool)
    odds = np.zeros((len(heads), len(starts)), np.float32)
    if is_present.any():
        columns = [evidence.all_sets.index(name) for name in heads if name in evidence.all_sets]
        sums = evidence.odds[starts].astype(np.float32) + evidence.odds[ends - 1]
        odds[is_present] = np.maximum(sums.T[columns] / 128 + 1, 0)
    kin = [[name in lexicon.sets for lexicon in reading.lexicons] for name in heads]
    is_kin = np.array(kin, bool).reshape(len(heads), len(reading.sets))
    # A new ontology may well overlap a known one, so other heads are no evidence against it.
    odds *= reading.has_head(evidence)[surfaces.sets]
    yield odds
    yield np.stack(
        [(odds * some[:, surfaces.sets]).max(0, initial=0) for some in (is_kin, ~is_kin)]
    )
