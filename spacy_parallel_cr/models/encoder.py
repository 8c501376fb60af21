"""A small convolutional encoder over hashed word features.

Products go through the array library and not `ops.gemm`: numpy's BLAS is two to three times
as fast as thinc's default, and this leaves the host program's ops as they are.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model, glorot_uniform_init

from ..text.tokenizer import get_tokens
from .embedding import EMBEDDING_PARAMS, embed, extract_features, initialize_embedding
from .encoding import encode_texts

HASH_CNN = "spacy_parallel_cr.HashCNN.v1"
DEFAULTS: dict[str, Any] = {
    "width": 128,
    "embed_width": 64,
    "rows": 20000,
    "dilations": [1, 2, 1],
    "word_dropout": 0.15,
}
LISTENER_OR_HASH_CNN = "spacy_parallel_cr.ListenerOrHashCNN.v1"


@registry.architectures(HASH_CNN)
def build_hash_cnn(
    width: int = DEFAULTS["width"],
    embed_width: int = DEFAULTS["embed_width"],
    rows: int = DEFAULTS["rows"],
    dilations: list[int] = DEFAULTS["dilations"],
    word_dropout: float = DEFAULTS["word_dropout"],
) -> Model[list[Doc], list[Any]]:
    """Residual convolutions of three tokens each, spread by the given dilations.

    `word_dropout` hides that share of the words in training and leaves their affixes and
    shape, so that the network learns to tag words that it has not seen.
    """
    names = [*EMBEDDING_PARAMS, *(f"{kind}{i}" for i in range(len(dilations)) for kind in "Wb")]
    return Model(
        "hash_cnn",
        _forward,
        init=_initialize,
        dims={"nO": width, "nM": embed_width, "nV": rows},
        params=dict.fromkeys(names),
        attrs={"dilations": list(dilations), "word_dropout": word_dropout, "dropout_rate": 0.0},
    )


@registry.architectures(LISTENER_OR_HASH_CNN)
def build_listener_or_hash_cnn(
    width: int, embed_width: int, rows: int, dilations: list[int], word_dropout: float
) -> Model[list[Doc], list[Any]]:
    """A tagger's own encoder, which gives way to the pipeline's `concept_encoder` if it has one."""
    model = build_hash_cnn(width, embed_width, rows, dilations, word_dropout)
    # Whoever has changed a setting wants this encoder.
    if [width, embed_width, rows, list(dilations), word_dropout] == list(DEFAULTS.values()):
        model.name = LISTENER_OR_HASH_CNN
    return model


def _initialize(model: Model, X: Any = None, Y: Any = None) -> None:
    initialize_embedding(model)
    ops, width = model.ops, model.get_dim("nO")
    for i in range(len(model.attrs["dilations"])):
        model.set_param(f"W{i}", glorot_uniform_init(ops, (3 * width, width)))
        model.set_param(f"b{i}", ops.alloc1f(width))


def _forward(model: Model, docs: Sequence[Doc], is_train: bool) -> tuple[list[Any], Callable]:
    if not is_train:
        return encode_texts(model, [get_tokens(doc) for doc in docs]), lambda _: []
    features = [extract_features(doc, model.get_dim("nV")) for doc in docs]
    # Documents are laid end to end, with blank rows that no convolution reaches across.
    lengths = [len(spacing) for _, spacing in features]
    gaps = np.repeat(np.arange(len(docs)), lengths) * max(model.attrs["dilations"])
    positions = np.arange(sum(lengths)) + gaps
    rows, spacing = (np.concatenate(column) for column in zip(*features))
    embedded, backprop_embedding = embed(model, rows, spacing, True)
    padded = model.ops.alloc2f(int(positions.max(initial=0)) + 1, model.get_dim("nO"))
    padded[positions] = embedded
    mask = model.ops.alloc2f(len(padded), 1)
    mask[positions] = 1
    encoded, backprop_convolutions = _convolve(model, padded, mask)

    def backprop(gradients: list[Any]) -> list[Doc]:
        d_padded = model.ops.alloc2f(*padded.shape)
        d_padded[positions] = model.ops.xp.concatenate(gradients)
        backprop_embedding(backprop_convolutions(d_padded)[positions])
        return []

    return model.ops.xp.split(encoded[positions], np.cumsum(lengths)[:-1].tolist()), backprop


def is_hash_cnn(model: Model) -> bool:
    return model.name in ("hash_cnn", LISTENER_OR_HASH_CNN)


def _convolve(model: Model, X: Any, mask: Any) -> tuple[Any, Callable]:
    """In training. `mask` marks the rows that hold a token."""
    xp = model.ops.xp
    dropout = model.attrs["dropout_rate"] or 0.0
    layers = []
    for i, step in enumerate(model.attrs["dilations"]):
        before, own, after = xp.reshape(model.get_param(f"W{i}"), (3, X.shape[1], -1))
        update = X @ own
        update[step:] += X[:-step] @ before
        update[:-step] += X[step:] @ after
        update += model.get_param(f"b{i}")
        noise = xp.frombuffer(np.random.bytes(update.size), np.uint8).reshape(update.shape)
        gate = ((update > 0) & (noise >= int(256 * dropout))) * (mask / (1 - dropout))
        layers.append((i, step, X, gate))
        X = X + update * gate

    def backprop(dX: Any) -> Any:
        for i, step, X, gate in reversed(layers):
            before, own, after = xp.split(model.get_param(f"W{i}"), 3)
            dY = dX * gate
            parts = [X[:-step].T @ dY[step:], X.T @ dY, X[step:].T @ dY[:-step]]
            model.inc_grad(f"W{i}", xp.concatenate(parts))
            model.inc_grad(f"b{i}", dY.sum(0))
            dX += dY @ own.T
            dX[:-step] += dY[step:] @ before.T
            dX[step:] += dY[:-step] @ after.T
        return dX

    return X, backprop
