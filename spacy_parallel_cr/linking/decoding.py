"""From the span tagger's probabilities for single tokens to whole spans."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Array, contains, find_sorted, join_sorted
from ..text.hashing import combine
from ..text.keys import TextKeys
from .evidence import BEGIN, END, INSIDE, SINGLE, SpanEvidence

MAX_TOKENS = 40
MIN_TAG_PROBABILITY = 0.02
# How much of a span's score comes from all the places of the document that have its words.
SHARED = 0.75
# This low because the tagger is too sure that a word it has not seen is no mention.
MIN_SCORE = 0.17


class ScoredSpan(NamedTuple):
    score: float
    head: int
    start: int
    end: int


def decode_spans(
    evidence: SpanEvidence, keys: TextKeys, min_score: float = MIN_SCORE
) -> list[ScoredSpan]:
    """The best spans that do not overlap within a head."""
    taken = [bytearray(len(keys.kinds)) for _ in evidence.sets]
    chosen = []
    for span in sorted(_score_spans(evidence, keys, min_score), reverse=True):
        _, head, start, end = span
        if 1 not in taken[head][start:end]:
            taken[head][start:end] = b"\1" * (end - start)
            chosen.append(span)
    return chosen


def _score_spans(evidence: SpanEvidence, keys: TextKeys, min_score: float) -> Iterator[ScoredSpan]:
    proposed = list(_propose(evidence))
    # No span scores more than the best probability of its length.
    is_hopeful = [probabilities.max(initial=0) > min_score for _, probabilities in proposed]
    if not any(is_hopeful):
        return
    codes = keys.localise(keys.word_numbers)
    # A hash of the words from each position on, one word longer in each round.
    wordings = np.zeros(len(codes), np.uint64)
    for length, (rows, probabilities) in enumerate(proposed, 1):
        wordings = combine(wordings[: len(codes) - length + 1], codes[length - 1 :])
        if is_hopeful[length - 1]:
            heads, starts = evidence.heads[rows], evidence.tokens[rows]
            scores, heads, starts = _share(wordings, heads, starts, probabilities)
            columns = scores, heads, starts, starts + length
            yield from map(ScoredSpan, *(column[scores > min_score].tolist() for column in columns))


def _propose(evidence: SpanEvidence) -> Iterator[tuple[Array, Array]]:
    """For each length in turn, the spans' first rows and their weakest tags' probabilities."""
    tags = evidence.tags
    continues = np.append((np.diff(evidence.tokens) == 1) & (np.diff(evidence.heads) == 0), False)
    rows = np.flatnonzero(tags[:, SINGLE] > MIN_TAG_PROBABILITY)
    yield rows, tags[rows, SINGLE]
    rows, weakest = np.arange(len(tags)), tags[:, BEGIN]
    for last in range(1, MAX_TOKENS):
        is_open = (weakest > MIN_TAG_PROBABILITY) & continues[rows + last - 1]
        rows, weakest = rows[is_open], weakest[is_open]
        if not len(rows):
            return
        closed = np.minimum(weakest, tags[rows + last, END])
        yield rows[closed > MIN_TAG_PROBABILITY], closed[closed > MIN_TAG_PROBABILITY]
        weakest = np.minimum(weakest, tags[rows + last, INSIDE])


def _share(
    wordings: Array, heads: Array, starts: Array, probabilities: Array
) -> tuple[Array, Array, Array]:
    """Scores, heads and starts for every place with the words of a proposed span."""
    _, firsts, groups = np.unique(
        combine(wordings[starts], heads), return_index=True, return_inverse=True
    )
    order = np.flatnonzero(contains(wordings[starts], wordings))
    order = order[wordings[order].argsort(kind="stable")]
    owners, found = join_sorted(wordings[order], wordings[starts[firsts]])
    means = np.bincount(groups, probabilities) / np.bincount(owners)
    all_heads, all_starts = heads[firsts][owners], order[found]
    cells = heads.astype(np.int64) * len(wordings) + starts
    proposed = find_sorted(cells, all_heads.astype(np.int64) * len(wordings) + all_starts)
    own = np.append(probabilities, 0)[proposed]
    return SHARED * means[owners] + (1 - SHARED) * own, all_heads, all_starts
