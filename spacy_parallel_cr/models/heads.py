"""The taggers' networks: an encoder, and on it one linear head for each annotation set."""

from collections.abc import Callable
from functools import partial
from typing import Any

from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model, chain, list2array


@registry.architectures("spacy_parallel_cr.SpanTagger.v1")
def build_span_tagger(tok2vec: Model) -> Model[list[Doc], Any]:
    """Gives each token five logits a set: O, B, I, E and S."""
    return _build_tagger(tok2vec, tags=_linear())


@registry.architectures("spacy_parallel_cr.IdTagger.v1")
def build_id_tagger(tok2vec: Model) -> Model[list[Doc], Any]:
    """Factors P(concept) into P(not NIL) and P(concept | not NIL).

    The first is one logit a set. The second, over thousands of IDs, is computed only for
    the few tokens that can be in a mention.
    """
    return _build_tagger(tok2vec, gates=_linear(), concepts=_linear())


@registry.architectures("spacy_parallel_cr.IdTagger.v2")
def build_modest_id_tagger(tok2vec: Model, gradient_share: float) -> Model[list[Doc], Any]:
    """The encoder gets this share of its gradient, so that a small one serves the span tagger."""
    return _build_tagger(tok2vec, gradient_share, gates=_linear(), concepts=_linear())


def _build_tagger(tok2vec: Model, share: float = 1, **heads: Model) -> Model[list[Doc], Any]:
    """The model gives token vectors; the component applies the heads to the rows that it needs."""
    encoder: Model = chain(tok2vec, list2array())
    return Model(
        "tagger",
        partial(_encode, share),
        layers=[encoder, *heads.values()],
        refs={"tok2vec": tok2vec, **heads},
    )


def _encode(share: float, model: Model, docs: list[Doc], is_train: bool) -> tuple[Any, Callable]:
    vectors, backprop = model.layers[0](docs, is_train)
    return vectors, lambda gradient: backprop(gradient * share)


def _linear() -> Model:
    return Model("head", _linear_forward, params={"W": None, "b": None})


def reset_head(head: Model, n_inputs: int, biases: Any) -> None:
    head.set_param("W", head.ops.alloc2f(len(biases), n_inputs))
    head.set_param("b", head.ops.asarray1f(biases))


def _linear_forward(
    model: Model, blocks: list[tuple[Any, slice]], is_train: bool
) -> tuple[list[Any], Callable]:
    """Each block is some token vectors, and the range of outputs that is wanted for them."""
    W, b = model.get_param("W"), model.get_param("b")

    def backprop(gradients: list[Any]) -> list[Any]:
        dW, db = model.ops.xp.zeros_like(W), model.ops.xp.zeros_like(b)
        for (X, outputs), dY in zip(blocks, gradients):
            dW[outputs] += dY.T @ X
            db[outputs] += dY.sum(0)
        model.inc_grad("W", dW)
        model.inc_grad("b", db)
        return [dY @ W[outputs] for (_, outputs), dY in zip(blocks, gradients)]

    return [X @ W[outputs].T + b[outputs] for X, outputs in blocks], backprop
