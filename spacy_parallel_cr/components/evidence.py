"""The taggers' probabilities, as they leave them on a Doc for the harmoniser.

Both tables have a row for each set and token that may be in a mention, sorted in that order.
Tokens are numbered by our own tokenisation.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from ..arrays import Array
from ..mentions import ID_TAGGER, SPAN_TAGGER, get_mentions, get_sets
from ..text.batches import Batch
from ..text.simplify import TokenSpan, simplify
from ..text.tokenizer import get_tokens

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


def describe_layout(doc: Doc, key: str) -> object:
    """Equal for Docs whose evidence can be joined."""
    stored = doc.spans[key].attrs.get("evidence")
    return stored and list(stored.get("all_sets", [key]))


def _find_runs(heads: Array, tokens: Array, cuts: Array, values: Array) -> tuple[Array, ...]:
    if not len(tokens):
        return tokens, tokens, values
    cuts = cuts | (np.diff(heads) != 0) | (np.diff(tokens) != 1)
    firsts, lasts = np.flatnonzero(np.append(True, cuts)), np.flatnonzero(np.append(cuts, True))
    return firsts, lasts, np.add.reduceat(values, firsts) / (lasts - firsts + 1)


def tag_sequence(length: int) -> list[int]:
    return [SINGLE] if length == 1 else [BEGIN, *[INSIDE] * (length - 2), END]


def store_evidence(doc: Doc, key: str, evidence: SpanEvidence | IdEvidence) -> None:
    doc.spans[key].attrs["evidence"] = evidence._asdict()


def read_span_evidence(doc: Doc) -> SpanEvidence | None:
    if SPAN_TAGGER not in doc.spans:
        return None
    if stored := doc.spans[SPAN_TAGGER].attrs.get("evidence"):
        return SpanEvidence(**stored)
    sets, heads, tokens, spans = _read_plain_group(doc, SPAN_TAGGER)
    tags = np.zeros((len(tokens), 5), np.float32)
    chosen = [tag for span in spans for tag in tag_sequence(span.end - span.start)]
    tags[np.arange(len(tokens)), chosen] = scores = _token_scores(spans)
    tags[:, OUTSIDE] = 1 - scores
    return SpanEvidence(sets, heads, tokens, tags)


def read_id_evidence(doc: Doc) -> IdEvidence | None:
    if ID_TAGGER not in doc.spans:
        return None
    if stored := doc.spans[ID_TAGGER].attrs.get("evidence"):
        return IdEvidence(**stored)
    sets, heads, tokens, spans = _read_plain_group(doc, ID_TAGGER)
    concepts = np.repeat(np.arange(len(spans)), [span.end - span.start for span in spans])
    scores = _token_scores(spans)
    ids, names = [span.mention.id for span in spans], [span.mention.name for span in spans]
    return IdEvidence(
        sets, heads, tokens, 1 - scores, concepts[:, None], scores[:, None], ids, names
    )


def _read_plain_group(doc: Doc, key: str) -> tuple[list[str], Array, Array, list[TokenSpan]]:
    """A group that another component wrote has spans but no table."""
    spans = simplify(get_mentions(doc, key), get_tokens(doc), "first-span", "keep-longer")
    sets = get_sets(doc, key) or sorted({span.mention.set for span in spans})
    spans.sort(key=lambda span: sets.index(span.mention.set))
    cells = [(sets.index(s.mention.set), token) for s in spans for token in range(s.start, s.end)]
    heads, tokens = np.array(cells, np.int32).reshape(-1, 2).T
    return sets, heads, tokens, spans


def _token_scores(spans: list[TokenSpan]) -> Array:
    return np.array([s.mention.score for s in spans for _ in range(s.start, s.end)], np.float32)
