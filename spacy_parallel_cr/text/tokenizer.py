"""A tokenizer that cuts wherever a concept mention can start or end."""

import re
from collections.abc import Callable
from copy import copy
from functools import cached_property
from itertools import chain, pairwise
from typing import Any
from weakref import ReferenceType, WeakKeyDictionary, ref

import numpy as np
from spacy.attrs import ORTH, SPACY
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import DummyTokenizer, registry
from spacy.vocab import Vocab

from ..arrays import Array
from .capitals import lower_capitals
from .doses import find_missing_spaces
from .keys import TextKeys
from .line_ends import mend_words
from .normalise import SOFT_HYPHEN

_GREEK = "\u0370-\u03ff\u00b5"
_MARKS = "\u0300-\u036f\u00ad"
_LETTER = rf"(?:[^\W\d_A-Za-z{_GREEK}]|[{_MARKS}])"
# Letters run on until a capital follows a lower-case letter ("Atrx|WT"), unless that letter
# is the first ("mRNA"). A match ends with the one space that a spaCy token can own.
_WORD = rf"(?:[A-Za-z]|{_LETTER})[A-Z]*+[a-z]*+(?:{_LETTER}[A-Z]*+[a-z]*+)*+"
_TOKEN = re.compile(rf"[a-z]++ |\s+|(?:{_WORD}|\d+|.) ?")
_MENDED_TOKEN = re.compile(rf"[-\u2010]{SOFT_HYPHEN}++|{_TOKEN.pattern}")
_FEW_TOKENS = 500


class TokenTable:
    """Tokens, and what the components derive from them."""

    words: list[str]
    spaces: Array
    starts: Array
    ends: Array
    cache: dict[Any, Any]

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def keys(self) -> TextKeys:
        return TextKeys(self.words, self.spaces)

    def forget(self) -> None:
        """Free what was derived from the tokens."""
        self.cache.clear()
        vars(self).pop("keys", None)


class Tokens(TokenTable):
    """Our tokenisation of a text as it is written, which is how names are read."""

    def __init__(self, text: str) -> None:
        self.text = self.mended = text
        self._set_pieces(_TOKEN.findall(text))

    def _set_pieces(self, pieces: list[str]) -> None:
        if len(pieces) < _FEW_TOKENS:
            self.words = [piece.rstrip() or piece for piece in pieces]
        else:
            # A long text holds each word once.
            words = {piece: piece.rstrip() or piece for piece in set(pieces)}
            self.words = list(map(words.__getitem__, pieces))
        lengths = np.fromiter(map(len, self.words), np.int64, len(pieces))
        extents = np.fromiter(map(len, pieces), np.int64, len(pieces))
        self.spaces = extents > lengths
        self.starts = np.add.accumulate(extents) - extents
        self.ends = self.starts + lengths
        self.cache = {}

    def excerpt(self, start: int, end: int) -> "Tokens":
        """A range of tokens as a text of its own, read as it is here."""
        part, (first, last) = copy(self), self.offsets(start, end)
        part.cache = {}
        part.forget()
        part.text, part.mended = self.text[first:last], self.mended[first:last]
        part.words, part.spaces = (
            self.words[start:end],
            np.append(self.spaces[start : end - 1], False),
        )
        part.starts, part.ends = self.starts[start:end] - first, self.ends[start:end] - first
        return part

    def covering(self, start: int, end: int) -> tuple[int, int]:
        """The range of tokens that a range of characters touches."""
        return int(self.ends.searchsorted(start, "right")), int(self.starts.searchsorted(end))

    def offsets(self, start: int, end: int) -> tuple[int, int]:
        """The range of characters of a range of tokens."""
        return int(self.starts[start]), int(self.ends[end - 1])

    def to_doc(self, vocab: Vocab) -> Doc:
        return self.attach(Doc(vocab, words=self.words, spaces=self.spaces.tolist()))

    def attach(self, doc: Doc) -> Doc:
        """Make these the tokens that `get_tokens` gives for a Doc of their text."""
        _TOKENS[doc] = self
        _HOSTS.setdefault(self, ref(doc))
        return doc


class TidyTokens(Tokens):
    """How a document is read: with broken words whole, titles in lower case and doses set apart.

    `words` and `spaces` are the tidy ones. Offsets are into `text`, which is the original.
    """

    def __init__(self, text: str) -> None:
        # Neither step changes the length.
        self.text, self.mended = text, mend_words(text)
        tidied, cuts = lower_capitals(self.mended), find_missing_spaces(self.mended)
        pattern = _TOKEN if self.mended == text else _MENDED_TOKEN
        if cuts:
            parts = (pattern.findall(tidied, *part) for part in pairwise([0, *cuts, len(text)]))
            self._set_pieces(list(chain.from_iterable(parts)))
            self.spaces[self.ends.searchsorted(cuts)] = True
        else:
            self._set_pieces(pattern.findall(tidied))
        self._is_as_written = tidied == text and not cuts

    def to_doc(self, vocab: Vocab) -> Doc:
        if self._is_as_written:
            return super().to_doc(vocab)
        words = [self.text[a:b] for a, b in zip(self.starts.tolist(), self.ends.tolist())]
        spaces = np.append(self.starts[1:], len(self.text)) > self.ends
        return self.attach(Doc(vocab, words=words, spaces=spaces.tolist()))


_TOKENS: WeakKeyDictionary[Doc, Tokens] = WeakKeyDictionary()
_HOSTS: WeakKeyDictionary[Tokens, ReferenceType[Doc]] = WeakKeyDictionary()
_OWN_DOCS: WeakKeyDictionary[Doc, Doc | None] = WeakKeyDictionary()


def get_tokens(doc: Doc) -> Tokens:
    """Our tokens for a Doc's text, whichever tokenizer made the Doc."""
    if (tokens := _TOKENS.get(doc)) is None:
        (tokens := TidyTokens(doc.text)).attach(doc)
    return tokens


def get_host(tokens: Tokens) -> Doc | None:
    """The first Doc of these tokens, while it lives: the one that other components annotate."""
    return _HOSTS[tokens]() if tokens in _HOSTS else None


def share_tokens(doc: Doc, source: Doc) -> None:
    """Spare `doc` its tokenisation if it has the words of `source`, as a training copy does."""
    if np.array_equal(doc.to_array([ORTH, SPACY]), source.to_array([ORTH, SPACY])):
        _TOKENS.setdefault(doc, get_tokens(source))


def get_own_doc(doc: Doc) -> Doc:
    """The Doc itself if it has our tokens and nobody's vectors, or else a twin with ours."""
    tokens = get_tokens(doc)
    # None stands for the Doc itself, which as a value would keep its own key alive.
    twin = _OWN_DOCS.get(doc)
    if twin is not None:
        return twin
    if len(doc) == len(tokens) and (
        doc in _OWN_DOCS
        or (not doc.tensor.size and np.array_equal(doc.to_array("IDX"), tokens.starts))
    ):
        _OWN_DOCS[doc] = None
        return doc
    twin = _OWN_DOCS[doc] = tokens.to_doc(doc.vocab)
    return twin


class Tokenizer(DummyTokenizer):
    """Splits text into runs of letters, runs of digits and single other characters."""

    # scispaCy's `combined_rule_tokenizer` reads this from the tokenizer that it replaces.
    token_match = None

    def __init__(self, vocab: Vocab) -> None:
        self.vocab = vocab

    def __call__(self, text: str) -> Doc:
        tokens = TidyTokens(text)
        if tokens.mended == text:
            return tokens.to_doc(self.vocab)
        # A mended word has white space in it, which a Doc's token should not.
        return tokens.attach(Tokens(text).to_doc(self.vocab))


@registry.tokenizers("spacy_parallel_cr.Tokenizer.v1")
def make_tokenizer() -> Callable[[Language], Tokenizer]:
    return lambda nlp: Tokenizer(nlp.vocab)
