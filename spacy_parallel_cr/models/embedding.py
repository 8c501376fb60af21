"""Hashed word features: the first layer of the encoders that need no torch."""

import re
import struct
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, reduce
from operator import iadd
from typing import Any

import numpy as np
from spacy.lang.lex_attrs import word_shape
from spacy.tokens import Doc
from thinc.api import Model, glorot_uniform_init

from ..arrays import Array
from ..matrices import Matrix
from ..text.hashing import hash_string
from ..text.keys import WORD_CACHE
from ..text.normalise import fold, uninflect
from ..text.tokenizer import get_tokens

N_IDENTITY_FEATURES = 3
N_FORM_FEATURES = 6
N_SPACINGS = 4
# Most words, whose shape spaCy is slow to tell.
_PLAIN_WORD = re.compile("[a-z]{4,99}")
_HASHES = struct.Struct(f"{N_IDENTITY_FEATURES + N_FORM_FEATURES}Q")
# The table, its projection to the encoder's width, and a vector for each kind of spacing.
EMBEDDING_PARAMS = "E", "P", "S"


def initialize_embedding(model: Model) -> None:
    ops, width, embed_width = model.ops, model.get_dim("nO"), model.get_dim("nM")
    table: Any = np.random.normal(0, 0.05, (model.get_dim("nV"), embed_width))
    model.set_param("E", ops.asarray2f(table.astype(np.float32)))
    model.set_param("P", glorot_uniform_init(ops, (2 * embed_width, width)))
    model.set_param("S", ops.alloc2f(N_SPACINGS, width))


@lru_cache(maxsize=WORD_CACHE)
def _hash_features(token: str) -> bytes:
    word = fold(token)
    lower = word.lower()
    lemma = uninflect(word)
    identity = f"0{lemma}", f"1{lemma}", f"2{word}"
    shape = "xxxx" if _PLAIN_WORD.fullmatch(word) else word_shape(word)
    starts, ends = (f"4{lower[:3]}", f"5{lower[:5]}"), (f"6{lower[-2:]}", f"7{lower[-3:]}")
    features = *identity, f"3{shape}", *starts, *ends, f"8{lower[-5:]}"
    return _HASHES.pack(*map(hash_string, features))


def extract_features(doc: Doc, n_rows: int) -> tuple[Array, Array]:
    """Each token's rows in the embedding table, and a code for the spaces around it."""
    tokens = get_tokens(doc)
    return find_rows(tokens.words, n_rows), code_spacing(tokens.spaces, [0])


def find_rows(words: Iterable[str], n_rows: int) -> Array:
    hashes = np.frombuffer(b"".join(map(_hash_features, words)), np.uint64)
    rows = (hashes >> np.uint64(32)).astype(np.uint32) % n_rows
    return rows.astype(np.int64).reshape(-1, N_IDENTITY_FEATURES + N_FORM_FEATURES)


def code_spacing(spaces: Array, firsts: Array | list[int]) -> Array:
    """A text starts at each of the positions `firsts`, as if after a space."""
    follows_space = np.append(True, spaces)
    follows_space[firsts] = True
    return spaces + 2 * follows_space[:-1]


def embed_words(model: Model, words: Sequence[str]) -> Any:
    """What `embed` gives in prediction, less the vector for the spacing."""
    ops: Any = model.ops
    table = ops.asarray(model.get_param("E"))
    rows = ops.asarray(find_rows(words, len(table)).T)
    identity, form = rows[:N_IDENTITY_FEATURES], rows[N_IDENTITY_FEATURES:]
    sums = [reduce(iadd, (table.take(row, 0) for row in own)) for own in (identity, form)]
    return Matrix(model.get_param("P")).apply(ops.xp.hstack(sums))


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
