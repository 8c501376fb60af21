"""Find the places where a clause has a name's words, or their kin, in any order."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Array, expand_ranges, first_of_runs, order_rows, rank_in_runs, running_total
from ..ontology.paraphrasing import MAX_WORDS
from ..ontology.phrasebook import Phrasebook
from ..text.hashing import combine
from .senses import Content, Senses

# How far from a name's heaviest word its others may be, and how many words may come between them.
REACH, MAX_EXTRA_WORDS = 7, 4
# The shortest names of each heaviest word are tried.
MAX_NAMES = 400
# The share of a name's weight that the text must have.
MIN_COVERAGE = 0.55
# What each word in between costs, when the names that fit a place are ranked.
EXTRA_COST = 0.08
CONCEPTS_A_PLACE = 4
# Pairs of a word and a name that are compared at once, which bounds memory.
_BLOCK_PAIRS = 200_000
# In words: a weak sense is taken only if the word itself is not this much further away.
_WEAKNESS_COST = 4
_WHOLE = 0.999
ABSENT = -1


class Alignments(NamedTuple):
    """A row for each name at each place."""

    names: Array
    # A column for each word of the name: the row of the sense that stands for it, or ABSENT.
    senses: Array
    # The first and the last content word.
    firsts: Array
    lasts: Array
    coverage: Array
    n_extra: Array

    def take(self, rows: Array) -> "Alignments":
        return Alignments(*(column[rows] for column in self))

    @property
    def fit(self) -> Array:
        return self.coverage - EXTRA_COST * self.n_extra


class Paraphrases(NamedTuple):
    """Those of one ontology in one batch, with each concept's best name at each place."""

    book: Phrasebook
    senses: Senses
    alignments: Alignments
    # How many of the concept's names fit there.
    votes: Array


def find_paraphrases(content: Content, book: Phrasebook, senses: Senses) -> Paraphrases:
    parts = (_align(content, book, senses, *pairs) for pairs in _pair_up(book, senses))
    found = Alignments(*map(np.concatenate, zip(*parts)))
    found = found.take(~_adds_to_name(book, found))
    places, concepts = combine(found.firsts, found.lasts), book.concepts[found.names]
    order = order_rows(places, concepts, -found.fit, book.scopes[found.names])
    firsts = np.flatnonzero(first_of_runs(places[order], concepts[order]))
    votes, rows = np.diff(firsts, append=len(order)), order[firsts]
    order = order_rows(places[rows], -found.fit[rows], -votes)
    order = order[rank_in_runs(places[rows[order]]) < CONCEPTS_A_PLACE]
    return Paraphrases(book, senses, found.take(rows[order]), votes[order])


def _adds_to_name(book: Phrasebook, found: Alignments) -> Array:
    """Words around a whole name are its modifiers, even if they recall a longer synonym."""
    starts = (book.concepts[found.names].astype(np.int64) << 32) + found.firsts
    ends, is_whole = starts + found.lasts - found.firsts, found.fit > _WHOLE
    order = np.flatnonzero(is_whole)[np.argsort(starts[is_whole])]
    bounds = starts[order].searchsorted(starts), starts[order].searchsorted(ends, "right")
    outer, inner = expand_ranges(*bounds)
    return (np.bincount(outer, ends[order[inner]] <= ends[outer], len(starts)) > 0) & ~is_whole


def _pair_up(book: Phrasebook, senses: Senses) -> Iterator[tuple[Array, Array]]:
    """Each sense with the names whose heaviest word it is, in blocks."""
    starts = book.name_bounds[senses.words]
    ends = np.minimum(book.name_bounds[senses.words + 1], starts + MAX_NAMES)
    blocks = running_total(ends - starts)[:-1] // _BLOCK_PAIRS
    for rows in np.split(np.arange(len(starts)), np.flatnonzero(np.diff(blocks)) + 1):
        owners, names = expand_ranges(starts[rows], ends[rows])
        yield rows[owners], names


def _align(
    content: Content, book: Phrasebook, senses: Senses, anchors: Array, names: Array
) -> Alignments:
    """Look for each name's other words around its heaviest. One of them may be absent."""
    allowance = book.name_weights[names] * (1 - MIN_COVERAGE)
    allowance -= book.weights[senses.words[anchors]] * (1 - _soften(senses.strengths[anchors]))
    chosen, n_absent = anchors[:, None], np.zeros(len(names), np.int8)
    cells, done = (senses.words << 32) + senses.positions, []
    for slot in range(1, MAX_WORDS + 1):
        is_open, is_whole = (allowance >= 0) & (n_absent <= 1), book.lengths[names] == slot
        padding = [(0, 0), (0, MAX_WORDS - slot)]
        rows = is_open & is_whole
        done.append((names[rows], np.pad(chosen[rows], padding, constant_values=ABSENT)))
        rows = is_open & ~is_whole
        names, chosen, allowance, n_absent = (c[rows] for c in (names, chosen, allowance, n_absent))
        words = book.words[book.offsets[names] + slot].astype(np.int64)
        nearest = _find_nearest(content, senses, cells, words, senses.positions[chosen[:, 0]])
        strengths = np.where(nearest == ABSENT, 0, _soften(senses.strengths[nearest]))
        allowance -= book.weights[words] * (1 - strengths)
        allowance[(nearest == ABSENT) & book.negates[words]] = -1
        chosen, n_absent = np.column_stack([chosen, nearest]), n_absent + (nearest == ABSENT)
    names, chosen = map(np.concatenate, zip(*done))
    found = _measure(book, senses, names, chosen)
    trimmed = _measure(book, senses, *_leave_out_farthest(book, senses, found))
    found = Alignments(*map(np.concatenate, zip(found, trimmed)))
    return found.take((found.coverage >= MIN_COVERAGE) & (found.n_extra <= MAX_EXTRA_WORDS))


def _soften(strengths: Array) -> Array:
    """The share of a word's weight that a sense of this strength covers."""
    return 0.5 + 0.5 * strengths


def _find_nearest(
    content: Content, senses: Senses, cells: Array, words: Array, positions: Array
) -> Array:
    """The best sense of each word, of the last one before the position and the first one after."""
    wanted = (words << 32) + positions
    before = cells.searchsorted(wanted) - 1
    after = before + 1 + (cells.take(before + 1, mode="clip") == wanted)
    best, lowest = np.full(len(words), ABSENT), np.full(len(words), np.inf)
    for rows in after, before:
        distances = np.abs(cells.take(rows, mode="clip") - wanted)
        near = np.flatnonzero((distances <= REACH) & (distances > 0))
        own = rows[near].clip(0, len(cells) - 1)
        costs = distances[near] + _WEAKNESS_COST * (1 - senses.strengths[own])
        in_clause = content.sentences[senses.positions[own]] == content.sentences[positions[near]]
        is_better = in_clause & (costs < lowest[near])
        best[near[is_better]], lowest[near[is_better]] = own[is_better], costs[is_better]
    return best


def _leave_out_farthest(book: Phrasebook, senses: Senses, found: Alignments) -> tuple[Array, Array]:
    """A word that stands apart may be there by chance, while the name lacks it."""
    is_present = found.senses != ABSENT
    rows = (found.n_extra > 0) & (is_present.sum(1) == book.lengths[found.names])
    chosen = found.senses[rows]
    distances = np.abs(senses.positions[chosen] - senses.positions[chosen[:, :1]])
    farthest = np.arange(len(chosen)), (distances * is_present[rows]).argmax(1)
    is_spare = ~book.negates[senses.words[chosen[farthest]]]
    chosen[farthest] = ABSENT
    return found.names[rows][is_spare], chosen[is_spare]


def _measure(book: Phrasebook, senses: Senses, names: Array, chosen: Array) -> Alignments:
    is_present = chosen != ABSENT
    present = np.where(is_present, chosen, chosen[:, :1])
    positions, lasts = senses.positions[present], senses.find_lasts(present)
    covered = book.weights[senses.words[present]] * _soften(senses.strengths[present]) * is_present
    used = np.sort(np.hstack([positions, lasts]), 1)
    n_extra = np.maximum(np.diff(used) - 1, 0).sum(1)
    coverage = covered.sum(1) / book.name_weights[names]
    return Alignments(names, chosen, used[:, 0], used[:, -1], coverage, n_extra)
