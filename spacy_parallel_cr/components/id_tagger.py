"""Which concept is a token part of? One head for each annotation set, blind to the span tagger."""

from collections import Counter
from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from spacy.tokens import Doc
from thinc.api import Model

from ..arrays import Array, sigmoid
from ..io.spans import get_mentions, set_mentions
from ..linking.evidence import MIN_PROBABILITY, IdEvidence
from ..mentions import ID_TAGGER, Mention
from ..models.heads import reset_head
from ..text.simplify import TokenSpan
from ..text.tokenizer import Tokens, get_tokens
from .evidence import store_evidence
from .tagger import Labels, Tagger, softmax

N_BEST = 3
# In a set. Rarer ones would cost time and teach little: the harmoniser remembers their wordings.
MAX_CONCEPTS = 1200


class IdTagger(Tagger):
    """Writes runs of tokens with one concept to `doc.spans["id_tagger"]`."""

    # Concepts are worked out for the tokens that have these odds of being in a mention.
    min_odds = MIN_PROBABILITY
    _transposed: tuple[Any, Any] | None = None

    def set_annotations(self, docs: Iterable[Doc], scores: Iterable[IdEvidence]) -> None:
        for doc, evidence in zip(docs, scores):
            mentions = _decode(get_tokens(doc), evidence) if self.lists_spans else []
            set_mentions(doc, mentions, ID_TAGGER, sets=evidence.sets)
            store_evidence(doc, ID_TAGGER, evidence)

    def _collect_labels(self, examples: Iterable[Any]) -> Labels:
        examples = list(examples)
        counts = Counter(
            pair for eg in examples for pair in {(m.set, m.id) for m in get_mentions(eg.reference)}
        )
        labels = {}
        for name, concepts in super()._collect_labels(examples).items():
            common = sorted(concepts, key=lambda concept_id: -counts[name, concept_id])
            if common:
                labels[name] = {i: concepts[i] for i in sorted(common[:MAX_CONCEPTS])}
        return labels

    def _set_labels(self, labels: Labels) -> None:
        self.cfg["labels"] = labels
        # All sets' concepts are the outputs of one layer, each set's in a range of its own.
        self._concepts = [pair for concepts in labels.values() for pair in concepts.items()]
        bounds = accumulate(map(len, labels.values()), initial=0)
        self._ranges = [slice(start, end) for start, end in pairwise(bounds)]
        self._numbers = [{id_: i for i, id_ in enumerate(ids)} for ids in labels.values()]

    def _reset_heads(self, width: int) -> None:
        reset_gates(self.model, width, len(self.labels))
        reset_head(self.model.get_ref("concepts"), width, np.zeros(len(self._concepts), np.float32))

    def _predict(self, vectors: Any, heads: list[int]) -> IdEvidence:
        to_numpy = self.model.ops.to_numpy
        (logits,) = self.model.get_ref("gates").predict([(vectors, slice(None))])
        logits = to_numpy(logits)[:, heads]
        rows, tokens = np.nonzero(np.log(self.min_odds) < logits.T)
        relevant = sigmoid(logits[tokens, rows])
        concepts = np.zeros((len(tokens), N_BEST), np.int32)
        probabilities = np.zeros((len(tokens), N_BEST), np.float32)
        bounds = pairwise(rows.searchsorted(np.arange(len(heads) + 1)).tolist())
        busy = [(slice(a, b), self._ranges[head]) for head, (a, b) in zip(heads, bounds) if a < b]
        columns, biases = self._get_columns(), self.model.get_ref("concepts").get_param("b")
        for own, outputs in busy:
            scores = vectors[tokens[own]] @ columns[:, outputs] + biases[outputs]
            concepts[own], probabilities[own] = _find_best(to_numpy(scores))
            concepts[own] += outputs.start
        probabilities *= relevant[:, None]
        used, positions = np.unique(concepts.ravel(), return_inverse=True)
        return IdEvidence(
            sets=[self.labels[head] for head in heads],
            heads=rows.astype(np.int32),
            tokens=tokens.astype(np.int32),
            nil=1 - relevant,
            concepts=positions.astype(np.int32).reshape(-1, N_BEST),
            probabilities=probabilities,
            ids=[self._concepts[i][0] for i in used.tolist()],
            names=[self._concepts[i][1] for i in used.tolist()],
        )

    def _get_columns(self) -> Any:
        """The concepts' weights, transposed. A product with a few rows is a third quicker so."""
        weights = self.model.get_ref("concepts").get_param("W")
        if self._transposed is None or self._transposed[0] is not weights:
            self._transposed = weights, self.model.ops.xp.ascontiguousarray(weights.T)
        return self._transposed[1]

    def _learn(
        self, vectors: Any, spans: list[tuple[int, TokenSpan]], mask: Array
    ) -> tuple[float, Any]:
        ops: Any = self.model.ops
        self._transposed = None
        relevant = np.zeros_like(mask)
        gold = np.full(mask.shape, -1)
        for head, span in spans:
            relevant[span.start : span.end, head] = 1
            gold[span.start : span.end, head] = self._numbers[head].get(span.mention.id, -1)
        (logits,), backprop = self.model.get_ref("gates").begin_update([(vectors, slice(None))])
        errors = (sigmoid(ops.to_numpy(logits)) - relevant) * mask
        loss = -float(np.log(1 - np.abs(errors) + 1e-9).sum())
        (d_vectors,) = backprop([ops.asarray(errors)])

        rows = [np.flatnonzero(column >= 0) for column in gold.T]
        blocks = [(vectors[some], outputs) for some, outputs in zip(rows, self._ranges)]
        all_logits, backprop = self.model.get_ref("concepts").begin_update(blocks)
        gradients = []
        for some, column, logits in zip(rows, gold.T, all_logits):
            scores = softmax(ops.to_numpy(logits))
            correct = np.arange(len(some)), column[some]
            loss -= float(np.log(scores[correct] + 1e-9).sum())
            scores[correct] -= 1
            gradients.append(ops.asarray(scores))
        for some, gradient in zip(rows, backprop(gradients)):
            d_vectors[some] += gradient
        return loss, d_vectors


def reset_gates(model: Model, width: int, n_sets: int) -> None:
    # Nearly every token is NIL, so start there.
    reset_head(model.get_ref("gates"), width, np.full(n_sets, -4, np.float32))


def _find_best(logits: Array) -> tuple[Array, Array]:
    """The likeliest columns of each row, and their probabilities. The logits are overwritten."""
    rows = np.arange(len(logits))
    columns, values = np.empty((N_BEST, len(rows)), np.int64), np.empty((N_BEST, len(rows)), "f")
    logits -= logits.max(1, keepdims=True)
    totals = np.exp(logits, out=logits).sum(1)
    for best, value in zip(columns, values):
        logits.argmax(1, out=best)
        value[:] = logits[rows, best]
        logits[rows, best] = 0
    return columns.T, (values / totals).T


def _decode(tokens: Tokens, evidence: IdEvidence) -> list[Mention]:
    heads, starts, ends, means, rows = evidence.runs()
    offsets = zip(tokens.starts[starts].tolist(), tokens.ends[ends - 1].tolist())
    columns = offsets, heads.tolist(), evidence.concepts[rows, 0].tolist(), means.tolist()
    ids, names = evidence.ids, evidence.names
    return [
        Mention((fragment,), evidence.sets[head], ids[i], names[i], score, (ID_TAGGER,))
        for fragment, head, i, score in zip(*columns)
        if not tokens.text[fragment[0] : fragment[1]].isspace()
    ]
