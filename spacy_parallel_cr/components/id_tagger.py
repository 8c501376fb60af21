"""Which concept is a token part of? One head for each annotation set, blind to the span tagger."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from spacy.tokens import Doc
from thinc.api import Model

from ..arrays import Array, sigmoid
from ..io.spans import get_mentions
from ..linking.evidence import IdEvidence, join_id_evidence
from ..matrices import Matrix
from ..mentions import ID_TAGGER, Mention
from ..models.heads import reset_head
from ..text.batches import join_texts
from ..text.simplify import TokenSpan
from ..text.tokenizer import Tokens, get_tokens
from .evidence import store_findings
from .tagger import Labels, Tagger, softmax, split_rows

N_BEST = 3
# In a set. Rarer ones would cost time and teach little: the harmoniser remembers their wordings.
MAX_CONCEPTS = 1200
# The tokens whose concepts are scored at once, which stay in the CPU's cache.
_BLOCK_ROWS = 128


class IdTagger(Tagger):
    """Writes runs of tokens with one concept to `doc.spans["id_tagger"]`."""

    _matrices: tuple[Any, list[Matrix]] | None = None

    def set_annotations(self, docs: Iterable[Doc], scores: Iterable[IdEvidence]) -> None:
        docs, scores = list(docs), list(scores)
        found = _decode([get_tokens(doc) for doc in docs], scores) if docs else []
        store_findings(docs, ID_TAGGER, found, scores)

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

    def _predict(
        self, vectors: Any, heads: list[int], bounds: Array, min_odds: float
    ) -> Iterator[IdEvidence]:
        to_numpy, gates = self.model.ops.to_numpy, self.model.get_ref("gates")
        logits = to_numpy(Matrix(gates.get_param("W").T).apply(vectors) + gates.get_param("b"))
        logits = logits[:, heads]
        rows, tokens = np.nonzero(np.log(min_odds) < logits.T)
        relevant = sigmoid(logits[tokens, rows])
        concepts = np.zeros((len(tokens), N_BEST), np.int32)
        probabilities = np.zeros((len(tokens), N_BEST), np.float32)
        matrices, biases = self._get_matrices(), self.model.get_ref("concepts").get_param("b")
        edges = pairwise(rows.searchsorted(np.arange(len(heads) + 1)).tolist())
        for head, (first, end) in zip(heads, edges):
            for start in range(first, end, _BLOCK_ROWS):
                own, outputs = slice(start, min(start + _BLOCK_ROWS, end)), self._ranges[head]
                scores = matrices[head].apply(vectors[tokens[own]])
                scores += biases[outputs]
                concepts[own], probabilities[own] = _find_best(to_numpy(scores))
                concepts[own] += outputs.start
        probabilities *= relevant[:, None]
        columns = 1 - relevant, concepts, probabilities
        sets = [self.labels[head] for head in heads]
        return self._split(sets, bounds, rows, tokens, *columns)

    def _split(
        self, sets: list[str], bounds: Array, heads: Array, tokens: Array, *columns: Array
    ) -> Iterator[IdEvidence]:
        """Each text's evidence lists the concepts that it has."""
        (nil, concepts, probabilities), n_concepts = columns, len(self._concepts)
        texts = bounds.searchsorted(tokens, "right")[:, None] - 1
        used, numbers = np.unique((texts * n_concepts + concepts).ravel(), return_inverse=True)
        edges = used.searchsorted(np.arange(len(bounds)) * n_concepts)
        concepts = (numbers.reshape(-1, N_BEST) - edges[texts]).astype(np.int32)
        labels = [self._concepts[number] for number in (used % n_concepts).tolist()]
        ids, names = [own for own, _ in labels], [name for _, name in labels]
        tables = split_rows(bounds, heads, tokens, nil, concepts, probabilities)
        for table, (first, end) in zip(tables, pairwise(edges.tolist())):
            yield IdEvidence._make([sets, *table, ids[first:end], names[first:end]])

    def _get_matrices(self) -> list[Matrix]:
        """Each head's weights for its concepts."""
        weights, xp = self.model.get_ref("concepts").get_param("W"), self.model.ops.xp
        if self._matrices is None or self._matrices[0] is not weights:
            columns = (xp.ascontiguousarray(weights[outputs].T) for outputs in self._ranges)
            self._matrices = weights, list(map(Matrix, columns))
        return self._matrices[1]

    def _learn(
        self, vectors: Any, spans: list[tuple[int, TokenSpan]], mask: Array
    ) -> tuple[float, Any]:
        ops: Any = self.model.ops
        self._matrices = None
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


def _decode(texts: Sequence[Tokens], by_text: Sequence[IdEvidence]) -> list[list[Mention]]:
    batch = join_texts(texts)
    evidence = join_id_evidence(batch, by_text)
    heads, starts, ends, means, rows = evidence.runs()
    places = batch.reporters[starts], batch.starts[starts], batch.ends[ends - 1]
    columns = (column.tolist() for column in (*places, heads, evidence.concepts[rows, 0], means))
    found: list[list[Mention]] = [[] for _ in texts]
    for number, start, end, head, i, score in zip(*columns):
        if not texts[number].text[start:end].isspace():
            label = evidence.sets[head], evidence.ids[i], evidence.names[i]
            found[number].append(Mention(((start, end),), *label, score, (ID_TAGGER,)))
    return found
