"""Strings as words. Unlike running text, a string on its own is read without its letter case."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..arrays import Array, expand_ranges, running_total
from ..text.content import shorten
from ..text.hashing import hash_string, scramble
from ..text.keys import WORD_CACHE, hash_stem
from ..text.normalise import fold, stem, uninflect

N_GRAMS = 38**3
_END = "\n"
_TOKEN = re.compile(r"[^\W\d_]+|\d+|[+\n]")
_GREEK = re.compile("([\u0370-\u03ff\u00b5])")
_POSSESSIVE = re.compile(r"'s\b")
_MINUS = re.compile(r"-(?<=[A-Z\d]-)(?=\s)")
DENIALS = "no not non without free negative normal absent never denies denied excluded ruled"
_SILENT = ("of", "the")
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_CARDINALS = "one two three four five six seven eight nine ten"
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii"
_FORMS = {"+": "positive"} | {
    word: str(number)
    for words in (_ORDINALS, _CARDINALS, _ROMAN)
    for number, word in enumerate(words.split(), 1)
    # These are letters more often: "X chromosome".
    if word not in ("v", "x")
}
# What the keys of lexicons leave of British spelling.
_BRITISH = re.compile(r"[ao](?=e..)|(?<=..o)u(?=r(s|al|ed|ing|ite|less)?$)")
_RESPELT = re.compile(r"(?<=..[iy])s(?=e[dr]?s?$|ing$)|(?<=leu)c(?=[oa])|(?<=^gr)e(?=y$)")
_AMERICAN = {"s": "z", "c": "k", "e": "a"}
_ALPHABET = b" abcdefghijklmnopqrstuvwxyz0123456789"
_CODES = np.array([_ALPHABET.find(byte) % 38 for byte in range(256)], np.uint16)


@lru_cache(maxsize=WORD_CACHE)
def _describe(token: str) -> tuple[str, int]:
    """The form that a word shares with its plural and its British spelling, and its stem."""
    form = _FORMS.get(token) or uninflect(token)
    if len(form) > 3:
        form = _RESPELT.sub(lambda found: _AMERICAN[found[0]], _BRITISH.sub("", form))
    return form, hash_stem(stem("", form)) >> 32


class Vocabulary(dict[str, int]):
    """Gives a token the number of its form. A line end has -1, and "of" and "the" have -2."""

    def __init__(self) -> None:
        super().__init__({_END: -1} | dict.fromkeys(_SILENT, -2))
        self.forms: dict[str, int] = {}
        self.stems: list[int] = []
        # For each form, the first token that had it.
        self.tokens: list[str] = []

    def __missing__(self, token: str) -> int:
        form, stem_hash = _describe(token)
        if form not in self.forms:
            self.forms[form] = len(self.forms)
            self.stems.append(stem_hash)
            self.tokens.append(token)
        self[token] = self.forms[form]
        return self[token]


class Strings(NamedTuple):
    """A row for each string, but for `words`, which has the forms of them all."""

    words: Array
    lengths: Array
    # Hashes of the string as it is, in lower case, and of its letters and digits alone.
    cased: Array
    plain: Array
    letters: Array
    # A hash of what `letters` would be for its abbreviation.
    initials: Array
    # Whether it has no space, and a capital after its first letter.
    is_symbol: Array

    @property
    def offsets(self) -> Array:
        return running_total(self.lengths.astype(np.int64))


def read_strings(texts: Sequence[str], vocabulary: Vocabulary) -> Strings:
    """The texts have no line ends."""
    folded = [text if text.isascii() else fold(_GREEK.sub(r" \1 ", text)) for text in texts]
    joined = _MINUS.sub(" negative", _END.join([*folded, ""]))
    tokens = _TOKEN.findall(_POSSESSIVE.sub("", joined.lower()))
    numbers = np.fromiter(map(vocabulary.__getitem__, tokens), np.int32, len(tokens))
    ends = np.flatnonzero(numbers == -1)
    # The mark keeps "1,2" apart from "12".
    marked = [f"{token}#" if token.isdecimal() else token for token in tokens]
    initials = (t if t[-1] == "#" else t[0] for t in marked if t not in _SILENT)
    return Strings(
        numbers[numbers >= 0],
        np.diff(np.append(0, np.cumsum(numbers >= 0)[ends])).astype(np.int32),
        shorten(_hash_all(texts)),
        shorten(_hash_all(map(str.casefold, texts))),
        _hash_all("".join(marked).split(_END)[:-1]),
        shorten(_hash_all("".join(initials).split(_END)[:-1])),
        np.array([" " not in text and text[1:] != text[1:].lower() for text in texts], bool),
    )


def _hash_all(texts: Iterable[str]) -> Array:
    return np.fromiter(map(hash_string, texts), np.uint64)


def hash_bags(stems: Array, offsets: Array) -> Array:
    """For each string, a hash of its words' stems in any order."""
    totals = running_total(scramble(stems.astype(np.uint64) + np.uint64(1)))
    return shorten(np.diff(totals[offsets]))


class Grams:
    """Each form's character trigrams: one around each of its letters."""

    def __init__(self, forms: Sequence[str]) -> None:
        text = " ".join(["", *forms, ""]).encode("ascii", "replace")
        codes = _CODES[np.frombuffer(text, np.uint8)]
        self._grams = (codes[:-2] * 38 + codes[1:-1]) * 38 + codes[2:]
        self.lengths = np.fromiter(map(len, forms), np.int32, len(forms))
        self.is_number = np.fromiter(map(str.isdecimal, forms), bool, len(forms))
        self._starts = running_total(self.lengths + np.int64(1))

    def list_all(self) -> tuple[Array, Array]:
        """As `of` for all forms, in less memory."""
        is_letter = np.ones(len(self._grams) + 1, bool)
        is_letter[self._starts[1:] - 1] = False
        owners = np.repeat(np.arange(len(self.lengths), dtype=np.int32), self.lengths)
        return owners, self._grams[is_letter[:-1]]

    def of(self, forms: Array) -> tuple[Array, Array]:
        """Every (position in `forms`, trigram)."""
        owners, positions = expand_ranges(self._starts[forms], self._starts[forms + 1] - 1)
        return owners, self._grams[positions]
