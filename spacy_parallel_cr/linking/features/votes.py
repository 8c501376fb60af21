"""Features of what the taggers make of a candidate's tokens."""

from typing import NamedTuple

import numpy as np

from ...arrays import Array, RangeSums, expand_ranges
from ...ontology.sieve import split_by_owner
from ..evidence import BEGIN, END, INSIDE, N_TAGS, ODDS_SCALE, OUTSIDE, SINGLE
from ..surfaces import Surfaces
from .encoding import Columns, feature, log_odds

# Log odds count from minus this, so that zero stands for a head that is sure of no mention.
_ODDS_FLOOR = 8
_FLOOR_OF_SUMS = 2 * ODDS_SCALE * _ODDS_FLOOR
Rows = Array | slice


class IdVotes(NamedTuple):
    """The ID tagger's mean probabilities over some ranges."""

    own_concept: Array
    any_concept: Array
    best_concept: Array


@feature
def span_probability(surfaces: Surfaces) -> Columns:
    """The span tagger's belief in just this span, in its tokens, and in a start and end there."""
    has_head = surfaces.has_head(surfaces.reading.spans)
    # The tagger has learned the first fragment.
    starts, ends = surfaces.starts, surfaces.gap_starts
    first, last = _read_tags(surfaces, starts, ends - 1)
    middle = np.where(ends - starts > 2, mean_tag(surfaces, INSIDE, starts + 1, ends - 1), 1)
    several = np.minimum(first[BEGIN], last[END]) * middle
    exact = np.where(ends - starts == 1, first[SINGLE], several)
    yield has_head
    for probability in exact, mean_tag(surfaces, OUTSIDE, starts, ends):
        yield from (probability, log_odds(probability) * has_head)
    yield from (first[BEGIN] + first[SINGLE], first[INSIDE] + first[END])
    yield from (last[END] + last[SINGLE], last[INSIDE] + last[BEGIN])


@feature
def span_surroundings(surfaces: Surfaces) -> Columns:
    """Its belief in the tokens before and after, in the second fragment and in the gap."""
    yield from (
        1 - tags[OUTSIDE] for tags in _read_tags(surfaces, surfaces.starts - 1, surfaces.ends)
    )
    yield mean_tag(surfaces, OUTSIDE, surfaces.gap_ends, surfaces.ends)
    yield mean_tag(surfaces, OUTSIDE, surfaces.gap_starts, surfaces.gap_ends)


@feature
def all_heads(surfaces: Surfaces) -> Columns:
    """What the span tagger takes the words for in every set, which says what kind they are."""
    odds = _read_odds(surfaces, surfaces.starts, surfaces.gap_starts)
    yield odds
    yield _find_highest(surfaces, odds)


@feature
def all_heads_spelt_out(surfaces: Surfaces) -> Columns:
    """The same, but a short form is taken for what its long form is."""
    odds = _read_odds(surfaces, surfaces.starts, surfaces.gap_starts)
    highest, defined = _find_highest(surfaces, odds), np.flatnonzero(surfaces.long_forms.ends)
    odds[:, defined] = _read_odds(surfaces, *surfaces.long_forms, defined)
    yield odds
    yield highest


@feature
def long_form_heads(surfaces: Surfaces) -> Columns:
    """For a short form, whether it takes the long form for this kind of thing or for another."""
    defined, highest = np.flatnonzero(surfaces.long_forms.ends), np.zeros((2, len(surfaces.sets)))
    odds = _read_odds(surfaces, *surfaces.long_forms, defined)
    highest[:, defined] = _find_highest(surfaces, odds, defined)
    yield highest


@feature
def id_probability(surfaces: Surfaces) -> Columns:
    """The ID tagger's belief in this concept, in any, and in its favourite."""
    has_head = surfaces.has_head(surfaces.reading.ids)
    votes = mean_ids(surfaces, surfaces.starts, surfaces.gap_starts)
    yield has_head
    yield from votes
    yield from (log_odds(votes.own_concept) * has_head, log_odds(votes.any_concept) * has_head)
    yield votes.own_concept / (votes.any_concept + 0.01)


@feature
def id_surroundings(surfaces: Surfaces) -> Columns:
    """Its belief in this concept in the second fragment, and in the tokens before and after."""
    starts, ends = surfaces.starts, surfaces.ends
    for tokens in (surfaces.gap_ends, ends), (starts - 1, starts), (ends, ends + 1):
        yield mean_ids(surfaces, *tokens).own_concept


def mean_tag(surfaces: Surfaces, tag: int, starts: Array, ends: Array) -> Array:
    """The mean probability of a tag over each range. For OUTSIDE, of any other tag."""
    reading = surfaces.reading
    values = reading.spans.tags[:, tag].astype(float)
    sums = RangeSums(1 - values if tag == OUTSIDE else values)
    rows = (reading.span_rows.count_before(surfaces.heads, edge) for edge in (starts, ends))
    return (sums.between(*rows) / np.maximum(ends - starts, 1)).clip(0, 1)


def mean_ids(surfaces: Surfaces, starts: Array, ends: Array) -> IdVotes:
    evidence, sets = surfaces.reading.ids, surfaces.heads
    if not len(evidence.tokens):
        return IdVotes(*np.zeros((len(IdVotes._fields), len(sets))))
    bounds = (surfaces.reading.id_rows.count_before(sets, edge) for edge in (starts, ends))
    owners, rows = expand_ranges(*bounds)
    probabilities = evidence.probabilities[rows]
    same = evidence.concepts[rows] == surfaces.candidates["concept"][owners, None]
    columns = (probabilities * same).sum(1), 1 - evidence.nil[rows], probabilities[:, 0]
    sums = np.stack([np.bincount(owners, column, len(sets)) for column in columns])
    return IdVotes(*(sums / np.maximum(ends - starts, 1)).clip(0, 1))


def _read_tags(surfaces: Surfaces, *positions: Array) -> list[Array]:
    """For each array of tokens, a row for each tag. A token that has no evidence is outside."""
    reading = surfaces.reading
    table = np.hstack([reading.spans.tags.T, np.eye(N_TAGS, 1, -OUTSIDE, np.float32)])
    return [table.take(reading.span_rows.find(surfaces.heads, own), 1) for own in positions]


def _read_odds(surfaces: Surfaces, starts: Array, ends: Array, rows: Rows = slice(None)) -> Array:
    """For each head that training knew, the mean log odds of the first and the last token."""
    evidence, heads = surfaces.reading.spans, surfaces.reading.memory.heads
    starts, ends = starts[rows], ends[rows]
    is_present = np.array([name in evidence.all_sets for name in heads], bool)
    odds = np.zeros((len(heads), len(starts)), np.float32)
    if is_present.any():
        columns = [evidence.all_sets.index(name) for name in heads if name in evidence.all_sets]
        sums = evidence.odds.take(starts, 0).astype(np.int16) + evidence.odds.take(ends - 1, 0)
        odds[is_present] = (sums.T[columns] + _FLOOR_OF_SUMS).clip(0, None)
    # A new ontology may well overlap a known one, so other heads are no evidence against it.
    odds *= surfaces.has_head(evidence)[rows] / np.float32(_FLOOR_OF_SUMS)
    return odds


def _find_highest(surfaces: Surfaces, odds: Array, rows: Rows = slice(None)) -> Array:
    """The highest among the heads of the candidate's ontology, and among the others."""
    heads, lexicons = surfaces.reading.memory.heads, surfaces.reading.lexicons
    highest, parts = (
        np.zeros((2, odds.shape[1]), "f"),
        split_by_owner(surfaces.sets[rows], len(lexicons)),
    )
    for lexicon, part in zip(lexicons, parts):
        is_kin = np.array([name in lexicon.sets for name in heads], bool)
        highest[:, part] = [odds[some, part].max(0, initial=0) for some in (is_kin, ~is_kin)]
    return highest
