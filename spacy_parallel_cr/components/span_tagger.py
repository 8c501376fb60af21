"""Where is a mention? One IOBES head for each annotation set."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
from spacy.tokens import Doc

from ..arrays import Array
from ..io.spans import set_mentions
from ..linking.decoding import MIN_SCORE, decode_spans
from ..linking.evidence import (
    MIN_PROBABILITY,
    N_TAGS,
    ODDS_SCALE,
    OUTSIDE,
    SpanEvidence,
    tag_sequence,
)
from ..mentions import SPAN_TAGGER, Mention
from ..models.heads import reset_head
from ..text.simplify import TokenSpan
from ..text.tokenizer import Tokens, get_tokens
from .evidence import store_evidence
from .tagger import Labels, Tagger, softmax

_SOURCE = (SPAN_TAGGER,)


class SpanTagger(Tagger):
    """Writes spans with a set and no ID to `doc.spans["span_tagger"]`."""

    # Their spans are listed even without `lists_spans`.
    needed_sets: Collection[str] = ()

    def set_annotations(self, docs: Iterable[Doc], scores: Iterable[SpanEvidence]) -> None:
        for doc, evidence in zip(docs, scores):
            listed = evidence if self.lists_spans else evidence.keep_sets(self.needed_sets)
            mentions = list_spans(get_tokens(doc), listed)
            set_mentions(doc, mentions, SPAN_TAGGER, sets=evidence.sets)
            store_evidence(doc, SPAN_TAGGER, evidence)

    def _set_labels(self, labels: Labels) -> None:
        self.cfg["labels"] = {name: {} for name in labels}

    def _reset_heads(self, width: int) -> None:
        # Nearly every token is outside, so start there.
        biases = np.tile(np.array([5, 0, 0, 0, 0], np.float32), len(self.labels))
        reset_head(self.model.get_ref("tags"), width, biases)

    def _predict(self, vectors: Any, heads: list[int]) -> SpanEvidence:
        (logits,) = self.model.get_ref("tags").predict([(vectors, slice(None))])
        logits = self.model.ops.to_numpy(logits).reshape(len(vectors), len(self.labels), N_TAGS)
        best = np.maximum(
            np.maximum(logits[..., 1], logits[..., 2]), np.maximum(logits[..., 3], logits[..., 4])
        )
        margins = best - logits[..., OUTSIDE]
        rows, tokens = np.nonzero(np.log(MIN_PROBABILITY) < margins[:, heads].T)
        tags = softmax(logits[tokens, np.array(heads, int)[rows]])
        sets = [self.labels[head] for head in heads]
        odds = (margins * ODDS_SCALE).clip(-127, 127).astype(np.int8)
        rows, tokens = rows.astype(np.int32), tokens.astype(np.int32)
        return SpanEvidence(sets, rows, tokens, tags, list(self.labels), odds)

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
    tokens: Tokens, evidence: SpanEvidence, min_score: float = MIN_SCORE
) -> list[Mention]:
    if not (evidence.tags[:, OUTSIDE] < 1 - min_score).any():
        return []
    enclosures = tokens.keys.enclosures
    return [
        Mention((tokens.offsets(start, end),), evidence.sets[head], "", "", score, _SOURCE)
        for score, head, start, end in decode_spans(evidence, tokens.words, min_score)
        if not (tokens.words[start].isspace() or tokens.words[end - 1].isspace())
        and enclosures[start] == enclosures[end]
    ]
