"""The taggers' probabilities.

Both tables have a row for each set and token that may be in a mention, sorted in that order.
Tokens are numbered by our own tokenisation.
"""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array, order_rows, running_total
from ..text.batches import Batch
from ..text.tokenizer import Tokens

N_TAGS = 5
OUTSIDE, BEGIN, INSIDE, END, SINGLE = range(N_TAGS)
# A token that is less likely than this to be in a mention gets no row.
MIN_PROBABILITY = 0.01
# Log odds are kept as bytes, in eighths.
ODDS_SCALE = 8


class Runs(NamedTuple):
    """Runs of tokens that a tagger takes for mentions."""

    heads: Array
    starts: Array
    ends: Array
    mean_probabilities: Array
    first_rows: Array


class SpanEvidence(NamedTuple):
    sets: list[str]
    heads: Array  # each row's position in `sets`
    tokens: Array
    tags: Array  # P(O), P(B), P(I), P(E), P(S)
    # For every token and every head, asked for or not: the log odds of a mention, times ODDS_SCALE.
    all_sets: Sequence[str] = ()
    odds: Array = np.zeros((0, 0), np.int8)

    def runs(self, threshold: float = 0.5) -> Runs:
        """The tagged spans."""
        rows = np.flatnonzero(self.tags[:, OUTSIDE] < 1 - threshold)
        tags = self.tags[rows]
        relevant = 1 - tags[:, OUTSIDE]
        closes = (tags[:, END] + tags[:, SINGLE]) / relevant
        opens = (tags[:, BEGIN] + tags[:, SINGLE]) / relevant
        return _find_runs(self, rows, closes[:-1] + opens[1:] > 1, relevant)

    def keep_sets(self, names: Collection[str]) -> "SpanEvidence":
        rows = np.array([name in names for name in self.sets], bool)[self.heads]
        return self._replace(heads=self.heads[rows], tokens=self.tokens[rows], tags=self.tags[rows])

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

    def runs(self) -> Runs:
        """The runs of one concept."""
        rows = np.flatnonzero(self.probabilities[:, 0] > self.nil)
        changes = np.diff(self.concepts[rows, 0]) != 0
        return _find_runs(self, rows, changes, self.probabilities[rows, 0])

    def excerpt(self, start: int, end: int) -> "IdEvidence":
        rows = (start <= self.tokens) & (self.tokens < end)
        columns = self.nil[rows], self.concepts[rows], self.probabilities[rows]
        tokens = self.tokens[rows] - start
        return IdEvidence(self.sets, self.heads[rows], tokens, *columns, self.ids, self.names)


class Tagged(NamedTuple):
    """A text, with what each tagger made of it if the pipeline has that tagger."""

    tokens: Tokens
    spans: SpanEvidence | None = None
    ids: IdEvidence | None = None


class RowFinder:
    """Finds a set's token in a table of evidence. Both may be one past the end, and a token -1."""

    def __init__(self, evidence: SpanEvidence | IdEvidence, n_sets: int, n_tokens: int) -> None:
        self._width, n_rows = n_tokens + 2, len(evidence.tokens)
        cells = self._number(evidence.heads.astype(np.int64), evidence.tokens)
        lengths = np.diff(cells, prepend=-1, append=(n_sets + 1) * self._width)
        self._rows_before = np.arange(n_rows + 1, dtype=np.int32).repeat(lengths)

    def count_before(self, sets: Array, tokens: Array) -> Array:
        return self._rows_before.take(self._number(sets, tokens)).astype(np.int64)

    def find(self, sets: Array, tokens: Array) -> Array:
        """Each one's row, or -1."""
        rows = self.count_before(sets, tokens)
        return np.where(self.count_before(sets, tokens + 1) > rows, rows, -1)

    def _number(self, sets: Array, tokens: Array) -> Array:
        return sets * self._width + tokens + 1


_NO_ROWS, _NO_CELLS = np.zeros(0, np.int32), np.zeros((0, 1), np.int32)
NO_SPANS = SpanEvidence([], _NO_ROWS, _NO_ROWS, np.zeros((0, N_TAGS), np.float32))
NO_IDS = IdEvidence([], _NO_ROWS, _NO_ROWS, _NO_ROWS, _NO_CELLS, _NO_CELLS, [], [])


def join_span_evidence(batch: Batch, by_text: Sequence[SpanEvidence]) -> SpanEvidence:
    parts = [by_text[section.text_number] for section in batch.sections]
    heads, tokens, rows = _join_rows(batch, parts)
    tags = np.concatenate([part.tags for part in parts]).take(rows, 0)
    odds = batch.place_columns([p.odds for p in parts]) if parts[0].all_sets else parts[0].odds
    return parts[0]._replace(heads=heads, tokens=tokens, tags=tags, odds=odds)


def join_id_evidence(batch: Batch, by_text: Sequence[IdEvidence]) -> IdEvidence:
    parts = [by_text[section.text_number] for section in batch.sections]
    heads, tokens, rows = _join_rows(batch, parts)
    offsets = running_total(np.array([len(part.ids) for part in parts]))[:-1]
    offsets = offsets.repeat([len(part.tokens) for part in parts])[:, None]
    return IdEvidence(
        parts[0].sets,
        heads,
        tokens,
        np.concatenate([part.nil for part in parts])[rows],
        (np.concatenate([part.concepts for part in parts]) + offsets)[rows],
        np.concatenate([part.probabilities for part in parts])[rows],
        [concept_id for part in parts for concept_id in part.ids],
        [name for part in parts for name in part.names],
    )


def join_stretches(parts: Sequence[Any], length: int) -> SpanEvidence | IdEvidence:
    """One text's evidence, from that of its stretches of `length` tokens."""
    if len(parts) == 1:
        return parts[0]
    order = np.argsort(np.concatenate([part.heads for part in parts]), kind="stable")

    def join(columns: Iterable[Array]) -> Array:
        return np.concatenate(list(columns))[order]

    first = parts[0]._replace(
        heads=join(part.heads for part in parts),
        tokens=join(part.tokens + number * length for number, part in enumerate(parts)),
    )
    if isinstance(first, SpanEvidence):
        odds = np.concatenate([part.odds for part in parts])
        return first._replace(tags=join(part.tags for part in parts), odds=odds)
    # A concept has one number, so that a run of tokens goes on into the next stretch.
    pairs = [list(zip(part.ids, part.names)) for part in parts]
    numbers = {pair: number for number, pair in enumerate(dict.fromkeys(chain(*pairs)))}
    renumbered = (np.array([numbers[pair] for pair in own], np.int32) for own in pairs)
    return first._replace(
        nil=join(part.nil for part in parts),
        concepts=join(new[part.concepts] for new, part in zip(renumbered, parts)),
        probabilities=join(part.probabilities for part in parts),
        ids=[concept_id for concept_id, _ in numbers],
        names=[name for _, name in numbers],
    )


def _join_rows(batch: Batch, parts: Sequence[SpanEvidence | IdEvidence]) -> tuple[Array, ...]:
    """The batch's heads and tokens, and their rows in all the sections' tables together."""
    heads = np.concatenate([part.heads for part in parts])
    sections = np.repeat(np.arange(len(parts)), [len(part.tokens) for part in parts])
    tokens = batch.locate(sections, np.concatenate([part.tokens for part in parts]))
    rows = np.flatnonzero(tokens >= 0)
    rows = rows[order_rows(heads[rows])]
    return heads[rows], tokens[rows], rows


def _find_runs(table: SpanEvidence | IdEvidence, rows: Array, cuts: Array, values: Array) -> Runs:
    """`cuts` says whether a run ends between each two of the rows."""
    heads, tokens = table.heads[rows], table.tokens[rows]
    if not len(rows):
        return Runs(heads, tokens, tokens, values, rows)
    cuts = cuts | (np.diff(heads) != 0) | (np.diff(tokens) != 1)
    firsts, lasts = np.flatnonzero(np.append(True, cuts)), np.flatnonzero(np.append(cuts, True))
    means = np.add.reduceat(values, firsts) / (lasts - firsts + 1)
    return Runs(heads[firsts], tokens[firsts], tokens[lasts] + 1, means, rows[firsts])


def tag_sequence(length: int) -> list[int]:
    return [SINGLE] if length == 1 else [BEGIN, *[INSIDE] * (length - 2), END]
