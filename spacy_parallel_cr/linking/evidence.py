"""The taggers' probabilities.

Both tables have a row for each set and token that may be in a mention, sorted in that order.
Tokens are numbered by our own tokenisation.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..text.batches import Batch

OUTSIDE, BEGIN, INSIDE, END, SINGLE = range(5)
# A token that is less likely than this to be in a mention gets no row.
MIN_PROBABILITY = 0.01


class SpanEvidence(NamedTuple):
    sets: list[str]
    heads: Array  # each row's position in `sets`
    tokens: Array
    tags: Array  # P(O), P(B), P(I), P(E), P(S)
    # For every token and every head, asked for or not: the log odds of a mention, in eighths.
    all_sets: Sequence[str] = ()
    odds: Array = np.zeros((0, 0), np.int8)

    def runs(self, threshold: float = 0.5) -> tuple[Array, Array, Array, Array]:
        """The tagged spans: their heads, first tokens, end tokens and mean probabilities."""
        rows = np.flatnonzero(self.tags[:, OUTSIDE] < 1 - threshold)
        tags = self.tags[rows]
        relevant = 1 - tags[:, OUTSIDE]
        closes = (tags[:, END] + tags[:, SINGLE]) / relevant
        opens = (tags[:, BEGIN] + tags[:, SINGLE]) / relevant
        heads, tokens = self.heads[rows], self.tokens[rows]
        firsts, lasts, means = _find_runs(heads, tokens, closes[:-1] + opens[1:] > 1, relevant)
        return heads[firsts], tokens[firsts], tokens[lasts] + 1, means

    def excerpt(self, start: int, end: int) -> "SpanEvidence":
        rows = (start <= self.tokens) & (self.tokens < end)
        columns = self.heads[rows], self.tokens[rows] - start, self.tags[rows]
        return SpanEvidence(self.sets, *columns, self.all_sets, self.odds[start:end])


class IdEvidence(NamedTuple):
    sets: list[str]
    heads: Array
    tokens: Array
    nil: Array  # P(NIL)
    concepts: Array  # the likeliest few, best first, as positions in `ids`
    probabilities: Array
    ids: list[str]
    names: list[str]

    def runs(self) -> tuple[Array, Array, Array, Array, Array]:
        """The runs of one concept: heads, first tokens, end tokens, mean probabilities, rows."""
        rows = np.flatnonzero(self.probabilities[:, 0] > self.nil)
        heads, tokens = self.heads[rows], self.tokens[rows]
        changes = np.diff(self.concepts[rows, 0]) != 0
        firsts, lasts, means = _find_runs(heads, tokens, changes, self.probabilities[rows, 0])
        return heads[firsts], tokens[firsts], tokens[lasts] + 1, means, rows[firsts]

    def excerpt(self, start: int, end: int) -> "IdEvidence":
        rows = (start <= self.tokens) & (self.tokens < end)
        columns = self.nil[rows], self.concepts[rows], self.probabilities[rows]
        tokens = self.tokens[rows] - start
        return IdEvidence(self.sets, self.heads[rows], tokens, *columns, self.ids, self.names)


def join_span_evidence(batch: Batch, by_text: Sequence[SpanEvidence]) -> SpanEvidence:
    parts = [by_text[section.text_number] for section in batch.sections]
    heads, tokens, rows = _join_rows(batch, parts)
    tags = np.concatenate([part.tags for part in parts])[rows]
    odds = batch.place_columns([p.odds for p in parts]) if parts[0].all_sets else parts[0].odds
    return parts[0]._replace(heads=heads, tokens=tokens, tags=tags, odds=odds)


def join_id_evidence(batch: Batch, by_text: Sequence[IdEvidence]) -> IdEvidence:
    parts = [by_text[section.text_number] for section in batch.sections]
    heads, tokens, rows = _join_rows(batch, parts)
    offsets = accumulate((len(part.ids) for part in parts), initial=0)
    return IdEvidence(
        parts[0].sets,
        heads,
        tokens,
        np.concatenate([part.nil for part in parts])[rows],
        np.concatenate([part.concepts + offset for part, offset in zip(parts, offsets)])[rows],
        np.concatenate([part.probabilities for part in parts])[rows],
        [concept_id for part in parts for concept_id in part.ids],
        [name for part in parts for name in part.names],
    )


def _join_rows(batch: Batch, parts: Sequence[SpanEvidence | IdEvidence]) -> tuple[Array, ...]:
    """The batch's heads and tokens, and their rows in all the sections' tables together."""
    heads = np.concatenate([part.heads for part in parts])
    tokens = np.concatenate([batch.locate(i, part.tokens) for i, part in enumerate(parts)])
    rows = np.flatnonzero(tokens >= 0)
    rows = rows[np.argsort(heads[rows], kind="stable")]
    return heads[rows], tokens[rows], rows


def _find_runs(heads: Array, tokens: Array, cuts: Array, values: Array) -> tuple[Array, ...]:
    if not len(tokens):
        return tokens, tokens, values
    cuts = cuts | (np.diff(heads) != 0) | (np.diff(tokens) != 1)
    firsts, lasts = np.flatnonzero(np.append(True, cuts)), np.flatnonzero(np.append(cuts, True))
    return firsts, lasts, np.add.reduceat(values, firsts) / (lasts - firsts + 1)


def tag_sequence(length: int) -> list[int]:
    return [SINGLE] if length == 1 else [BEGIN, *[INSIDE] * (length - 2), END]
