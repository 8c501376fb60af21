"""The convolutional encoder in prediction, on many texts at once."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any

import numpy as np
from thinc.api import Model

from ..arrays import Array, expand_ranges, renumber, running_total
from ..matrices import Matrix
from ..text.keys import number_words
from ..text.tokenizer import Tokens
from .embedding import N_SPACINGS, code_spacing, embed_words

# The tokens whose vectors are held at once. Few articles have more.
STRETCH_TOKENS = 32_768
# The tokens that are multiplied at once, which stay in the CPU's cache.
PIECE_LENGTH = 768
_BLANK = -1


def is_long(tokens: Tokens) -> bool:
    return len(tokens) > STRETCH_TOKENS


def list_stretches(tokens: Tokens) -> list[slice]:
    starts = range(0, max(len(tokens), 1), STRETCH_TOKENS)
    return [slice(start, start + STRETCH_TOKENS) for start in starts]


def encode_texts(model: Model, texts: Sequence[Tokens]) -> list[Any]:
    """A row for each token of each text."""
    stretches = map(list, encode_stretches(model, texts))
    return [own[0] if len(own) == 1 else model.ops.xp.concatenate(own) for own in stretches]


def encode_stretches(model: Model, texts: Sequence[Tokens]) -> list[Iterable[Any]]:
    """The same, a stretch at a time. Those of a long text are made each time that they are read."""
    short = iter(_encode(model, [(own.words, own.spaces) for own in texts if not is_long(own)]))
    return [_Stretches(model, own) if is_long(own) else [next(short)] for own in texts]


@dataclass
class _Stretches:
    model: Model
    tokens: Tokens

    def __iter__(self) -> Iterator[Any]:
        # One more, for the spacing of the first that counts.
        tokens, margin = self.tokens, sum(self.model.attrs["dilations"]) + 1
        for stretch in list_stretches(tokens):
            read = slice(max(stretch.start - margin, 0), stretch.stop + margin)
            (vectors,) = _encode(self.model, [(tokens.words[read], tokens.spaces[read])])
            yield vectors[stretch.start - read.start :][:STRETCH_TOKENS]


def _encode(model: Model, texts: Sequence[tuple[list[str], Array]]) -> list[Any]:
    """Each text is its words, and whether a space follows each."""
    if not texts:
        return []
    bounds = running_total(np.array([len(words) for words, _ in texts]))
    words, numbers = number_words(list(chain.from_iterable(words for words, _ in texts)))
    spacing = code_spacing(np.concatenate([spaces for _, spaces in texts]), bounds[:-1])
    # A form is a word with the spaces around it.
    samples, forms = renumber(numbers * N_SPACINGS + spacing)
    embedded = embed_words(model, words)[numbers[samples]] + model.get_param("S")[spacing[samples]]
    # Texts are laid end to end, with blank rows that no convolution reaches across.
    gap, reach = max(model.attrs["dilations"], default=0), sum(model.attrs["dilations"])
    text_numbers, positions = expand_ranges(bounds[:-1], bounds[1:])
    laid = np.full(len(forms) + gap * len(texts) + 2 * reach, _BLANK)
    laid[reach + positions + gap * text_numbers] = forms
    vectors = _convolve(model, embedded, model.ops.xp.asarray(laid))
    edges = enumerate(pairwise(bounds.tolist()))
    return [vectors[start + gap * number : end + gap * number] for number, (start, end) in edges]


def _convolve(model: Model, embedded: Any, forms: Any) -> Any:
    """`forms` has rows of `embedded`. Those at its ends, which are blank, get no vector."""
    xp, steps = model.ops.xp, model.attrs["dilations"]
    embedded = xp.vstack([embedded, model.ops.alloc2f(1, embedded.shape[1])])
    if not steps:
        return embedded[forms]
    first, *others = (_Layer(model, number) for number in range(len(steps)))
    # The first layer's products depend on the form alone.
    products, reach = first.multiply(embedded), sum(steps)
    vectors = model.ops.alloc2f(len(forms) - 2 * reach, embedded.shape[1], zeros=False)
    for start in range(0, len(vectors), PIECE_LENGTH):
        before, own, after = first.spread(forms[start : start + PIECE_LENGTH + 2 * reach])
        terms = (table.take(rows, 0) for table, rows in zip(products, (before, own, after)))
        piece = first.finish(embedded.take(own, 0), terms, own)
        for layer in others:
            own = layer.spread(own)[1]
            terms = (layer.spread(rows)[i] for i, rows in enumerate(layer.multiply(piece)))
            piece = layer.finish(layer.spread(piece)[1], terms, own)
        vectors[start : start + PIECE_LENGTH] = piece
    return vectors


class _Layer:
    def __init__(self, model: Model, number: int) -> None:
        self._step, self._xp = model.attrs["dilations"][number], model.ops.xp
        weights: Any = model.get_param(f"W{number}")
        self._weights = Matrix(weights.reshape(3, model.get_dim("nO"), -1))
        self._biases = model.get_param(f"b{number}")

    def multiply(self, vectors: Any) -> Any:
        """What each token adds to the one after it, to itself, and to the one before it."""
        return self._weights.apply(vectors)

    def spread(self, rows: Any) -> tuple[Any, Any, Any]:
        """The rows before, at and after each that has both of its neighbours."""
        step = self._step
        return rows[: -2 * step], rows[step:-step], rows[2 * step :]

    def finish(self, vectors: Any, terms: Iterable[Any], forms: Any) -> Any:
        before, update, after = terms
        update += before
        update += after
        # The rectifier, with the biases added after it.
        self._xp.maximum(update, -self._biases, out=update)
        update += self._biases
        update += vectors
        update[forms == _BLANK] = 0
        return update
