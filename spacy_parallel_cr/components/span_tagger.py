"""Where is a mention? One IOBES head for each annotation set."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.tokens import Doc

from ..arrays import Array
from ..linking.decoding import MIN_SCORE, decode_spans
from ..linking.evidence import (
    N_TAGS,
    ODDS_SCALE,
    OUTSIDE,
    SpanEvidence,
    Tagged,
    join_span_evidence,
    tag_sequence,
)
from ..matrices import Matrix
from ..mentions import SPAN_TAGGER, Mention
from ..models.encoding import PIECE_LENGTH
from ..models.heads import reset_head
from ..text.batches import join_texts
from ..text.simplify import TokenSpan
from ..text.tokenizer import TokenTable, get_tokens
from .evidence import store_findings
from .tagger import Labels, Tagger, softmax, split_rows

_SOURCE = (SPAN_TAGGER,)


class SpanTagger(Tagger):
    """Writes spans with a set and no ID to `doc.spans["span_tagger"]`."""

    def set_annotations(self, docs: Iterable[Doc], scores: Iterable[SpanEvidence]) -> None:
        docs, scores = list(docs), list(scores)
        found = list_spans([Tagged(get_tokens(doc), own) for doc, own in zip(docs, scores)])
        store_findings(docs, SPAN_TAGGER, found, scores)

    def _set_labels(self, labels: Labels) -> None:
        self.cfg["labels"] = {name: {} for name in labels}

    def _reset_heads(self, width: int) -> None:
        # Nearly every token is outside, so start there.
        biases = np.tile(np.array([5, 0, 0, 0, 0], np.float32), len(self.labels))
        reset_head(self.model.get_ref("tags"), width, biases)

    def _predict(
        self, vectors: Any, heads: list[int], bounds: Array, min_odds: float
    ) -> Iterator[SpanEvidence]:
        all_sets, wanted = list(self.labels), np.array(heads, int)
        odds, parts = np.empty((len(vectors), len(all_sets)), np.int8), []
        for start, logits in self._compare_tags(vectors):
            margins = logits.max(0)
            is_likely = margins[wanted] > np.float32(np.log(min_odds))
            rows, tokens = np.divmod(np.flatnonzero(is_likely), len(margins.T))
            parts.append((rows, tokens + start, logits[:, wanted[rows], tokens]))
            margins *= ODDS_SCALE
            odds[start : start + PIECE_LENGTH] = margins.clip(-127, 127).astype(np.int8).T
        rows, tokens, logits = (np.concatenate(column, -1) for column in zip(*parts))
        tags = softmax(np.insert(logits, OUTSIDE, 0, 0), axis=0).T
        sets = [all_sets[head] for head in heads]
        tables = split_rows(bounds, rows, tokens, tags)
        for (rows, tokens, tags), (start, end) in zip(tables, pairwise(bounds.tolist())):
            yield SpanEvidence(sets, rows, tokens, tags, all_sets, odds[start:end])

    def _compare_tags(self, vectors: Any) -> Iterator[tuple[int, Array]]:
        """Each piece's start, and its logits less that of O, by the other tags, head and token."""
        head: Any = self.model.get_ref("tags")
        shape = N_TAGS - 1, len(self.labels)
        weights, biases = (
            head.get_param(name).reshape(len(self.labels), N_TAGS, -1).swapaxes(0, 1)
            for name in "Wb"
        )
        matrix = Matrix((weights[1:] - weights[OUTSIDE]).reshape(-1, vectors.shape[1]).T)
        for start in range(0, max(len(vectors), 1), PIECE_LENGTH):
            logits = matrix.apply_to_columns(vectors[start : start + PIECE_LENGTH].T)
            logits = logits.reshape(*shape, logits.shape[1])
            logits += biases[1:] - biases[OUTSIDE]
            yield start, self.model.ops.to_numpy(logits)

    def _learn(
        self, vectors: Any, spans: list[tuple[int, TokenSpan]], mask: Array
    ) -> tuple[float, Any]:
        ops = self.model.ops
        (logits,), backprop = self.model.get_ref("tags").begin_update([(vectors, slice(None))])
        gold = np.full(mask.shape, OUTSIDE)
        for head, span in spans:
            gold[span.start : span.end, head] = tag_sequence(span.end - span.start)
        # With the tags as the first axis, each sum over them is a few whole-array additions.
        scores = np.ascontiguousarray(ops.to_numpy(logits).reshape(-1, N_TAGS).T)
        scores = np.exp(scores - scores.max(0))
        scores /= scores.sum(0)
        correct = gold.ravel(), np.arange(gold.size)
        loss = -float(np.log(scores[correct] + 1e-9) @ mask.ravel())
        scores[correct] -= 1
        gradient = (scores * mask.ravel()).T.reshape(len(vectors), -1)
        return loss, backprop([ops.asarray(gradient)])[0]


def list_spans(
    texts: Sequence[Tagged], sets: Collection[str] | None = None, min_score: float = MIN_SCORE
) -> list[list[Mention]]:
    """Each text's spans, in these sets or in all."""
    found: list[list[Mention]] = [[] for _ in texts]
    if tables := [text.spans for text in texts if text.spans]:
        batch = join_texts([text.tokens for text in texts])
        evidence = join_span_evidence(batch, tables)
        wanted = evidence if sets is None else evidence.keep_sets(sets)
        for start, mention in _decode(batch, wanted, min_score) if len(wanted.tokens) else ():
            found[batch.reporters[start]].append(mention)
    return found


def _decode(
    tokens: TokenTable, evidence: SpanEvidence, min_score: float
) -> Iterator[tuple[int, Mention]]:
    """Each with its first token."""
    words, enclosures = tokens.words, tokens.keys.enclosures.data
    starts, ends = tokens.starts.data, tokens.ends.data
    for score, head, start, end in decode_spans(evidence, tokens.keys, min_score):
        is_trimmed = not (words[start].isspace() or words[end - 1].isspace())
        if is_trimmed and enclosures[start] == enclosures[end]:
            fragments = ((starts[start], ends[end - 1]),)
            yield start, Mention(fragments, evidence.sets[head], "", "", score, _SOURCE)
