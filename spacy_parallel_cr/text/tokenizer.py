"""A tokenizer that cuts wherever a concept mention can start or end."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any
from weakref import ReferenceType, WeakKeyDictionary, ref

import numpy as np
from spacy.attrs import ORTH, SPACY
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import DummyTokenizer, registry
from spacy.vocab import Vocab

from ..arrays import Array
from .keys import TextKeys

_GREEK = "\u0370-\u03ff\u00b5"
_MARKS = "\u0300-\u036f\u00ad"
_LETTER = rf"(?:[^\W\d_A-Za-z{_GREEK}]|[{_MARKS}])"
# Letters run on until a capital follows a lower-case letter ("Atrx|WT"), unless that letter
# is the first ("mRNA"). A match ends with the one space that a spaCy token can own.
_WORD = rf"(?:[A-Za-z]|{_LETTER})[A-Z]*+[a-z]*+(?:{_LETTER}[A-Z]*+[a-z]*+)*+"
_TOKEN = re.compile(rf"[a-z]++ |\s+|(?:{_WORD}|\d+|.) ?")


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
    """Our tokenisation of a text."""

    def __init__(self, text: str) -> None:
        self.text = text
        pieces = _TOKEN.findall(text)
        self.words = [piece.rstrip() or piece for piece in pieces]
        lengths = np.fromiter(map(len, self.words), np.int64, len(pieces))
        self.spaces = np.fromiter(map(len, pieces), np.int64, len(pieces)) > lengths
        self.ends = np.cumsum(lengths + self.spaces) - self.spaces
        self.starts = self.ends - lengths
        self.cache = {}

    def covering(self, start: int, end: int) -> tuple[int, int]:
        """The range of tokens that a range of characters touches."""
        return int(self.ends.searchsorted(start, "right")), int(self.starts.searchsorted(end))

    def offsets(self, start: int, end: int) -> tuple[int, int]:
        """The range of characters of a range of tokens."""
        return int(self.starts[start]), int(self.ends[end - 1])

    def to_doc(self, vocab: Vocab) -> Doc:
        doc = Doc(vocab, words=self.words, spaces=self.spaces.tolist())
        _TOKENS[doc] = self
        _HOSTS.setdefault(self, ref(doc))
        return doc


_TOKENS: WeakKeyDictionary[Doc, Tokens] = WeakKeyDictionary()
_HOSTS: WeakKeyDictionary[Tokens, ReferenceType[Doc]] = WeakKeyDictionary()
_OWN_DOCS: WeakKeyDictionary[Doc, Doc | None] = WeakKeyDictionary()


def get_tokens(doc: Doc) -> Tokens:
    """Our tokens for a Doc's text, whichever tokenizer made the Doc."""
    if doc not in _TOKENS:
        _TOKENS[doc] = Tokens(doc.text)
        _HOSTS[_TOKENS[doc]] = ref(doc)
    return _TOKENS[doc]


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
        return Tokens(text).to_doc(self.vocab)


@registry.tokenizers("spacy_parallel_cr.Tokenizer.v1")
def make_tokenizer() -> Callable[[Language], Tokenizer]:
    return lambda nlp: Tokenizer(nlp.vocab)
