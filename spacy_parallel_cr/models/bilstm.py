"""A bidirectional LSTM over hashed word features.

thinc's own LSTM would step through an article one token at a time. Here the text is cut into
stretches that advance side by side, each after a run-up through the tokens before it.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model, glorot_uniform_init

from ..arrays import Array
from ..errors import InputError
from .embedding import EMBEDDING_PARAMS, embed, extract_features, initialize_embedding

STRETCH = 64
RUN_UP = 32
# Long documents are encoded piece by piece, which bounds memory.
PIECE_LENGTH = 64 * STRETCH


@registry.architectures("spacy_parallel_cr.BiLSTM.v1")
def build_bilstm(
    width: int, embed_width: int, rows: int, word_dropout: float
) -> Model[list[Doc], list[Any]]:
    """Adds the states of two LSTMs, each of half the width, to the embedding of HashCNN."""
    if width % 2:
        raise InputError(f"The BiLSTM's width is {width}. Give an even number.")
    # For each direction, the weights of the input and of the state, and the bias.
    names = [*EMBEDDING_PARAMS, *(f"{kind}{i}" for i in range(2) for kind in "WUb")]
    return Model(
        "bilstm",
        _forward,
        init=_initialize,
        dims={"nO": width, "nM": embed_width, "nV": rows},
        params=dict.fromkeys(names),
        attrs={"word_dropout": word_dropout, "dropout_rate": 0.0},
    )


def _initialize(model: Model, X: Any = None, Y: Any = None) -> None:
    initialize_embedding(model)
    ops, width = model.ops, model.get_dim("nO")
    for i in range(2):
        model.set_param(f"W{i}", glorot_uniform_init(ops, (width, 2 * width)))
        model.set_param(f"U{i}", glorot_uniform_init(ops, (width // 2, 2 * width)))
        # The input, forget and output gates, and the new content. Start by remembering.
        biases: Any = np.repeat(np.array([0, 1, 0, 0], np.float32), width // 2)
        model.set_param(f"b{i}", ops.asarray1f(biases))


def _forward(model: Model, docs: Sequence[Doc], is_train: bool) -> tuple[list[Any], Callable]:
    features = [extract_features(doc, model.get_dim("nV")) for doc in docs]
    if not is_train:
        return [_predict(model, *pair) for pair in features], lambda gradients: []
    ops: Any = model.ops
    lengths = [len(spacing) for _, spacing in features]
    rows, spacing = (np.concatenate(column) for column in zip(*features))
    embedded, backprop_embedding = embed(model, rows, spacing, True)
    states, backprop_states = _read(model, embedded, np.repeat(np.arange(len(docs)), lengths))
    kept = ops.get_dropout_mask(states.shape, model.attrs["dropout_rate"])

    def backprop(gradients: list[Any]) -> list[Doc]:
        gradient = ops.xp.concatenate(gradients)
        backprop_embedding(gradient + backprop_states(gradient * kept))
        return []

    return ops.xp.split(embedded + states * kept, np.cumsum(lengths)[:-1].tolist()), backprop


def _predict(model: Model, rows: Array, spacing: Array) -> Any:
    output = model.ops.alloc2f(len(rows), model.get_dim("nO"))
    for start in range(0, len(rows), PIECE_LENGTH):
        piece = slice(max(start - STRETCH, 0), start + PIECE_LENGTH + STRETCH)
        embedded, _ = embed(model, rows[piece], spacing[piece], False)
        embedded += _read(model, embedded, np.zeros(len(embedded), int))[0]
        output[start : start + PIECE_LENGTH] = embedded[start - piece.start :][:PIECE_LENGTH]
    return output


def _read(model: Model, X: Any, owners: Array) -> tuple[Any, Callable]:
    """Both directions' states. `owners` numbers each token's document, which no state leaves."""
    xp = model.ops.xp
    n_tokens, padding = len(X), -len(X) % STRETCH
    X = xp.pad(X, ((0, padding), (0, 0)))
    owners = np.pad(owners, (0, padding), constant_values=-1)
    forwards, backprop_forwards = _run(model, 0, X, owners)
    backwards, backprop_backwards = _run(model, 1, X[::-1].copy(), owners[::-1])

    def backprop(d_states: Any) -> Any:
        d_forwards, d_backwards = xp.hsplit(xp.pad(d_states, ((0, padding), (0, 0))), 2)
        dX = backprop_forwards(d_forwards) + backprop_backwards(d_backwards[::-1])[::-1]
        return dX[:n_tokens]

    return xp.hstack([forwards, backwards[::-1]])[:n_tokens], backprop


def _run(model: Model, direction: int, X: Any, owners: Array) -> tuple[Any, Callable]:
    """One LSTM over a whole number of stretches. Arrays are by step, then by stretch."""
    ops: Any = model.ops
    xp = ops.xp
    W, U, b = (model.get_param(f"{kind}{direction}") for kind in "WUb")
    n = len(U)
    # The first stretch's run-up wraps round to the end, and is forgotten like another document.
    positions = np.arange(-RUN_UP, STRETCH)[:, None] + np.arange(0, len(X), STRETCH)
    continues = (positions > 0) & (owners[positions] == owners[positions - 1])
    carried = ops.asarray(continues[..., None].astype(np.float32))
    positions = ops.asarray(positions)
    gates = (X @ W + b)[positions]
    # Row t holds what step t starts from.
    hidden, cells = (ops.alloc3f(len(gates) + 1, gates.shape[1], n) for _ in range(2))
    for t, gate in enumerate(gates):
        gate += (hidden[t] * carried[t]) @ U
        # The logistic function through tanh, which cannot overflow.
        gate[:, : 3 * n] = xp.tanh(gate[:, : 3 * n] / 2) / 2 + 0.5
        gate[:, 3 * n :] = xp.tanh(gate[:, 3 * n :])
        admit, keep, emit, content = (gate[:, i * n : (i + 1) * n] for i in range(4))
        cells[t + 1] = keep * carried[t] * cells[t] + admit * content
        hidden[t + 1] = emit * xp.tanh(cells[t + 1])

    def backprop(d_states: Any) -> Any:
        admit, keep, emit, content = xp.split(gates, 4, axis=2)
        squashed = xp.tanh(cells[1:])
        through_cell = emit * (1 - squashed**2)
        # Each gate's effect on the cell, or for the output gate on the state.
        effects = (
            content * admit * (1 - admit),
            cells[:-1] * carried * keep * (1 - keep),
            squashed * emit * (1 - emit),
            admit * (1 - content**2),
        )
        d_gates = xp.concatenate(effects, axis=2)
        d_hidden, d_cell = xp.zeros_like(hidden), xp.zeros_like(cells[0])
        d_hidden[RUN_UP + 1 :] = d_states.reshape(-1, STRETCH, n).swapaxes(0, 1)
        for t in reversed(range(len(gates))):
            d_cell += d_hidden[t + 1] * through_cell[t]
            d_gates[t] *= xp.hstack([d_cell, d_cell, d_hidden[t + 1], d_cell])
            d_hidden[t] += (d_gates[t] @ U.T) * carried[t]
            d_cell *= keep[t] * carried[t]
        previous = (hidden[:-1] * carried).reshape(-1, n)
        model.inc_grad(f"U{direction}", previous.T @ d_gates.reshape(-1, 4 * n))
        d_inputs = ops.alloc2f(len(X), 4 * n)
        for steps in slice(RUN_UP), slice(RUN_UP, None):
            d_inputs[positions[steps]] += d_gates[steps]
        model.inc_grad(f"W{direction}", X.T @ d_inputs)
        model.inc_grad(f"b{direction}", d_inputs.sum(0))
        return d_inputs @ W.T

    return hidden[RUN_UP + 1 :].swapaxes(0, 1).reshape(-1, n), backprop
