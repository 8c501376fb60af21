"""Features of what the taggers make of a candidate's tokens."""

from typing import NamedTuple

import numpy as np

from ...arrays import Array, RangeSums, expand_ranges, find_sorted
from ..evidence import BEGIN, END, INSIDE, N_TAGS, ODDS_SCALE, OUTSIDE, SINGLE
from ..surfaces import Surfaces
from ..table import cells
from .encoding import Columns, feature, log_odds

# Log odds count from minus this, so that zero stands for a head that is sure of no mention.
_ODDS_FLOOR = 8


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
    highest, (starts, ends) = _find_highest(surfaces, odds), surfaces.long_forms
    yield np.where(ends > 0, _read_odds(surfaces, starts, ends), odds) if ends.any() else odds
    yield highest


@feature
def long_form_heads(surfaces: Surfaces) -> Columns:
    """For a short form, whether it takes the long form for this kind of thing or for another."""
    starts, ends = surfaces.long_forms
    yield _find_highest(surfaces, _read_odds(surfaces, starts, ends)) * (ends > 0)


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
    evidence = surfaces.reading.spans
    values = evidence.tags[:, tag].astype(float)
    sums = RangeSums(1 - values if tag == OUTSIDE else values)
    known = cells(evidence.heads, evidence.tokens)
    rows = (known.searchsorted(cells(surfaces.heads, edge)) for edge in (starts, ends))
    return (sums.between(*rows) / np.maximum(ends - starts, 1)).clip(0, 1)


def mean_ids(surfaces: Surfaces, starts: Array, ends: Array) -> IdVotes:
    evidence, sets = surfaces.reading.ids, surfaces.heads
    known = cells(evidence.heads, evidence.tokens)
    bounds = (known.searchsorted(cells(sets, edge)) for edge in (starts, ends))
    owners, rows = expand_ranges(*bounds)
    probabilities = evidence.probabilities[rows]
    same = evidence.concepts[rows] == surfaces.candidates["concept"][owners, None]
    columns = (probabilities * same).sum(1), 1 - evidence.nil[rows], probabilities[:, 0]
    sums = np.stack([np.bincount(owners, column, len(sets)) for column in columns])
    return IdVotes(*(sums / np.maximum(ends - starts, 1)).clip(0, 1))


def _read_tags(surfaces: Surfaces, *positions: Array) -> list[Array]:
    """For each array of tokens, a row for each tag. A token that has no evidence is outside."""
    evidence = surfaces.reading.spans
    known = cells(evidence.heads, evidence.tokens)
    table = np.vstack([evidence.tags, np.eye(1, N_TAGS, OUTSIDE, np.float32)])
    return [table[find_sorted(known, cells(surfaces.heads, tokens))].T for tokens in positions]


def _read_odds(surfaces: Surfaces, starts: Array, ends: Array) -> Array:
    """For each head that training knew, the mean log odds of the first and the last token."""
    evidence, heads = surfaces.reading.spans, surfaces.reading.memory.heads
    is_present = np.array([name in evidence.all_sets for name in heads], bool)
    odds = np.zeros((len(heads), len(starts)), np.float32)
    if is_present.any():
        columns = [evidence.all_sets.index(name) for name in heads if name in evidence.all_sets]
        sums = evidence.odds[starts].astype(np.float32) + evidence.odds[ends - 1]
        odds[is_present] = np.maximum(sums.T[columns] / (2 * ODDS_SCALE * _ODDS_FLOOR) + 1, 0)
    # A new ontology may well overlap a known one, so other heads are no evidence against it.
    odds *= surfaces.has_head(evidence)
    return odds


def _find_highest(surfaces: Surfaces, odds: Array) -> Array:
    """The highest among the heads of the candidate's ontology, and among the others."""
    heads, lexicons = surfaces.reading.memory.heads, surfaces.reading.lexicons
    kin = [[name in lexicon.sets for lexicon in lexicons] for name in heads]
    is_kin = np.array(kin, bool).reshape(len(heads), len(lexicons))[:, surfaces.sets]
    return np.stack([(odds * some).max(0, initial=0) for some in (is_kin, ~is_kin)])
