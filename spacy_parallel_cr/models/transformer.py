"""A pretrained transformer as a tok2vec model. torch is imported only when one is built."""

from collections.abc import Callable, Sequence
from importlib.metadata import requires
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model

from ..errors import check_extra
from ..text.tokenizer import get_tokens
from .windows import N_ALIGNMENTS, check_window

NAME = "windowed_transformer"


@registry.architectures("spacy_parallel_cr.Transformer.v1")
def build_transformer(
    name: str, window: int = 256, mixed_precision: bool = False, scale: float = 1.0
) -> Model[list[Doc], list[Any]]:
    """Gives each token the mean vector of its word pieces, times `scale`.

    `name` is a Hugging Face model or a folder, and is read only when training starts. The heads
    share one learning rate with the encoder, and `scale` makes them learn that much faster.
    """
    check_extra("transformers", "A transformer encoder", "spacy_transformers", "torch")
    check_window(window)
    from .shim import EncoderShim

    return Model(
        NAME,
        _forward,
        init=_initialize,
        dims={"nO": None},
        params={"A": None},
        attrs={"scale": scale, "dropout_rate": 0.0},
        shims=[EncoderShim(name, window, mixed_precision)],
    )


def declare_requirements(model: Model, nlp: Language | None) -> None:
    """Tell `spacy package` of the extra, which it cannot tell from the config."""
    if nlp is not None and any(node.name == NAME for node in model.walk()):
        lines = (line.partition(";") for line in requires("spacy-parallel-cr") or ())
        needed = {package for package, _, marker in lines if "transformers" in marker}
        nlp.meta["requirements"] = sorted({*nlp.meta.get("requirements", ()), *needed})


def _initialize(model: Model, X: Any = None, Y: Any = None) -> None:
    shim: Any = model.shims[0]
    model.set_dim("nO", shim.load_pretrained())
    # Tokens that share a piece ("CO", "2") would have one vector, and so one tag. A vector for
    # each kind of alignment tells them apart. It starts random because it learns slowly.
    table: Any = np.random.normal(0, 0.2, (N_ALIGNMENTS, model.get_dim("nO")))
    table[0] = 0
    model.set_param("A", model.ops.asarray2f(table.astype(np.float32)))


def _forward(model: Model, docs: Sequence[Doc], is_train: bool) -> tuple[list[Any], Callable]:
    if is_train:
        return _encode(model, docs, True)
    # One at a time, so that a document's vectors do not depend on its batch.
    return [_encode(model, [doc], False)[0][0] for doc in docs], lambda gradients: []


def _encode(model: Model, docs: Sequence[Doc], is_train: bool) -> tuple[list[Any], Callable]:
    ops: Any = model.ops
    shim: Any = model.shims[0]
    cutter, windows, alignments, bounds = shim.make_cutter(), [], [np.zeros(0, np.int64)], [0]
    for doc in docs:
        some, alignment = cutter.cut(get_tokens(doc), bounds[-1])
        windows += some
        alignments.append(alignment)
        bounds.append(bounds[-1] + len(alignment))
    dropout, scale = model.attrs["dropout_rate"] or 0.0, model.attrs["scale"]
    vectors, backprop_network = shim.encode(windows, bounds[-1], ops, is_train, dropout)
    kinds = ops.asarray(np.concatenate(alignments))
    for kind, offset in enumerate(model.get_param("A")[1:], 1):
        vectors[kinds == kind] += offset
    vectors *= scale

    def backprop(gradients: list[Any]) -> list[Doc]:
        gradient = ops.xp.concatenate(gradients) * scale
        d_table = ops.xp.eye(N_ALIGNMENTS, dtype="f")[kinds].T @ gradient
        d_table[0] = 0
        model.inc_grad("A", d_table)
        backprop_network(gradient)
        return []

    return [vectors[start:end] for start, end in pairwise(bounds)], backprop
