"""Hashed word features: the first layer of the encoders that need no torch."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from spacy.lang.lex_attrs import word_shape
from spacy.tokens import Doc
from thinc.api import Model, glorot_uniform_init

from ..arrays import Array
from ..text.hashing import hash_string
from ..text.keys import WORD_CACHE
from ..text.normalise import fold, uninflect
from ..text.tokenizer import get_tokens

N_IDENTITY_FEATURES = 3
N_FORM_FEATURES = 6
# The table, its projection to the encoder's width, and a vector for each kind of spacing.
EMBEDDING_PARAMS = "E", "P", "S"


def initialize_embedding(model: Model) -> None:
    ops, width, embed_width = model.ops, model.get_dim("nO"), model.get_dim("nM")
    table: Any = np.random.normal(0, 0.05, (model.get_dim("nV"), embed_width))
    model.set_param("E", ops.asarray2f(table.astype(np.float32)))
    model.set_param("P", glorot_uniform_init(ops, (2 * embed_width, width)))
    model.set_param("S", ops.alloc2f(4, width))


@lru_cache(maxsize=WORD_CACHE)
def _hash_features(token: str) -> bytes:
    word = fold(token)
    lower = word.lower()
    lemma = uninflect(word)
    identity = lemma, lemma, word
    form = word_shape(word), lower[:3], lower[:5], lower[-2:], lower[-3:], lower[-5:]
    hashes = [hash_string(f"{i}{feature}") >> 32 for i, feature in enumerate(identity + form)]
    return np.array(hashes, np.uint32).tobytes()


def extract_features(doc: Doc, n_rows: int, part: slice = slice(0, None)) -> tuple[Array, Array]:
    """Each token's rows in the embedding table, and a code for the spaces around it."""
    tokens = get_tokens(doc)
    hashes = np.frombuffer(b"".join(map(_hash_features, tokens.words[part])), np.uint32)
    spaces, follows_space = tokens.spaces[part], not part.start or tokens.spaces[part.start - 1]
    spacing = spaces + 2 * np.append(follows_space, spaces)[:-1]
    return (hashes % n_rows).reshape(-1, N_IDENTITY_FEATURES + N_FORM_FEATURES), spacing


def embed(model: Model, rows: Any, spacing: Any, is_train: bool) -> tuple[Any, Callable]:
    ops: Any = model.ops
    table, projection, spaces = (ops.xp.asarray(model.get_param(name)) for name in "EPS")
    rows, spacing = ops.asarray(rows.T.astype(np.int32)), ops.asarray(spacing.astype(np.int32))
    identity = table.take(rows[:N_IDENTITY_FEATURES], 0).sum(0)
    if is_train:
        shown = ops.asarray(np.random.random((len(spacing), 1)) >= model.attrs["word_dropout"])
        identity *= shown
    summed = ops.xp.hstack([identity, table.take(rows[N_IDENTITY_FEATURES:], 0).sum(0)])

    def backprop(d_output: Any) -> None:
        model.inc_grad("P", summed.T @ d_output)
        model.inc_grad("S", ops.xp.eye(len(spaces), dtype="f")[spacing].T @ d_output)
        d_identity, d_form = ops.xp.hsplit(d_output @ projection.T, 2)
        d_identity, d_form = d_identity * shown, ops.as_contig(d_form)
        d_table = ops.alloc2f(*table.shape)
        for i, column in enumerate(rows):
            d_feature = d_identity if i < N_IDENTITY_FEATURES else d_form
            ops.scatter_add(d_table, ops.as_contig(column), d_feature)
        model.inc_grad("E", d_table)

    return summed @ projection + spaces[spacing], backprop
