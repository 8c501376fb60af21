"""Hashes of any range of tokens in constant time, at four levels of normalisation.

stems     the words' stems in any order, without "of" and "the"
spelling  the uninflected letters and digits in order, however they are divided
plain     the lower-cased tokens, punctuation included
cased     the words as written, punctuation left out

Each is a difference of two running totals, so a whole text is looked up with array
operations, and the key of a discontinuous mention is the sum of its fragments' keys.
"""

import struct
from collections import defaultdict
from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import cache, cached_property, lru_cache
from itertools import count
from operator import mul
from typing import NamedTuple

import numpy as np

from ..arrays import Array, expand_ranges, find_run_ends, first_of_runs, running_total
from .hashing import GOLDEN_RATIO, combine, hash_string, scramble
from .normalise import FUNCTION_WORDS, fold, stem, uninflect

# Caches hold this many words: enough for nearly every token, and soon full, so memory stays level.
WORD_CACHE = 30_000
# Stands after each section of a batch. No token of a text is empty.
SECTION_END = ""
_MODULUS = 1 << 64
_BASE = GOLDEN_RATIO
_INVERSE_BASE = pow(_BASE, -1, _MODULUS)


class Kind(IntEnum):
    """What a token is. Those up to PLUS are the words that names are made of."""

    LOWER = 0
    TITLE = 1
    UPPER = 2
    MIXED = 3
    FUNCTION = 4
    NUMBER = 5
    PLUS = 6
    DASH = 7
    SLASH = 8
    COMMA = 9
    PERIOD = 10
    OPEN = 11
    CLOSE = 12
    BREAK = 13
    SPACE = 14
    OTHER = 15
    END = 16


_PUNCTUATION = {
    "+": Kind.PLUS,
    "-": Kind.DASH,
    "/": Kind.SLASH,
    ",": Kind.COMMA,
    ".": Kind.PERIOD,
    **dict.fromkeys("([{", Kind.OPEN),
    **dict.fromkeys(")]}", Kind.CLOSE),
    **dict.fromkeys(";?!=", Kind.BREAK),
}


def _classify(word: str) -> Kind:
    if not word.strip():
        # One line end may be a wrapped line; two, or a tab, end a passage.
        lines = len(f".{word}.".splitlines())
        return Kind.BREAK if lines > 2 or "\t" in word else Kind.SPACE
    if word.isdecimal():
        return Kind.NUMBER
    if not word.isalnum():
        return _PUNCTUATION.get(word, Kind.OTHER)
    if word.isupper():
        return Kind.UPPER
    if word.islower() or word.istitle():
        if word.lower() in FUNCTION_WORDS:
            return Kind.FUNCTION
        return Kind.LOWER if word.islower() else Kind.TITLE
    return Kind.MIXED


def hash_stem(form: str) -> int:
    return 0 if form in ("of", "the") else hash_string(form)


@lru_cache(maxsize=WORD_CACHE)
def _describe(token: str) -> bytes:
    word = fold(token)
    kind = Kind.END if token == SECTION_END else _classify(word)
    plain = 0 if kind in (Kind.SPACE, Kind.END) else hash_string(word.lower())
    if kind > Kind.PLUS:
        return struct.pack("7Q", kind, 0, plain, 0, 0, 1, 1)
    uninflected = uninflect(word)
    # The mark keeps "1,2" apart from "12".
    letters = (uninflected + "#" * (kind == Kind.NUMBER)).encode()
    powers, power, inverse = _raise_bases(len(letters))
    polynomial = sum(map(mul, letters, powers)) % _MODULUS
    return struct.pack(
        "7Q",
        kind,
        hash_stem(stem(word, uninflected)),
        plain,
        hash_string(word),
        polynomial,
        power,
        inverse,
    )


@lru_cache
def _raise_bases(exponent: int) -> tuple[Sequence[int], int, int]:
    """The base's lower powers, and this power of the base and of its inverse."""
    powers = np.append(np.uint64(1), np.full(exponent, _BASE, np.uint64).cumprod())
    return powers[:-1].data, int(powers[-1]), pow(_INVERSE_BASE, exponent, _MODULUS)


@cache
def _mark_kinds(kinds: tuple[Kind, ...]) -> Array:
    return np.isin(list(Kind), kinds)


def stem_key(token: str) -> int:
    return struct.unpack_from("Q", _describe(token), 8)[0]


def number_words(words: Sequence[str]) -> tuple[list[str], Array]:
    """The distinct words, and each word's position among them."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    positions = np.fromiter(map(numbers.__getitem__, words), np.int64, len(words))
    return list(numbers), positions


class Phrases(NamedTuple):
    """Ranges of tokens that could be names, with their two look-up keys."""

    starts: Array
    ends: Array
    stems: Array
    spellings: Array


class Wordings(NamedTuple):
    """The look-up keys of some runs of words, in a form in which runs can be put together."""

    stems: Array
    polynomials: Array
    powers: Array

    @property
    def spellings(self) -> Array:
        return scramble(self.polynomials)

    def then(self, other: "Wordings") -> "Wordings":
        polynomials = self.polynomials + other.polynomials * self.powers
        return Wordings(self.stems + other.stems, polynomials, self.powers * other.powers)

    def take(self, rows: Array) -> "Wordings":
        return Wordings(*(column[rows] for column in self))


class TextKeys:
    """The keys of one tokenised text. Methods take arrays of token ranges."""

    def __init__(self, words: Sequence[str], spaces: Array) -> None:
        # What depends on a word alone is worked out once for each distinct one.
        self.distinct_words, self.word_numbers = number_words(words)
        table = np.frombuffer(b"".join(map(_describe, self.distinct_words)), np.uint64)
        columns = table.reshape(-1, 7).T.take(self.word_numbers, 1)
        kinds, self.word_stems, self.word_plain, cased, polynomials, powers, inverses = columns
        self.kinds = kinds.astype(np.uint8)
        self.is_word = self.kinds <= Kind.PLUS
        self.space_after = spaces.copy()
        self.space_after[:-1] |= self.is_kind(Kind.SPACE, Kind.BREAK)[1:]
        self._stems = running_total(self.word_stems)
        self._plain = running_total(self.word_plain)
        self._cased = running_total(cased)
        self._words = running_total(self.is_word)
        self._powers = np.append(np.uint64(1), np.cumprod(powers))
        self._polynomials = running_total(polynomials * self._powers[:-1])
        self._inverses = np.append(np.uint64(1), np.cumprod(inverses))
        self._counts: dict[tuple[Kind, ...], Array] = {}
        self._phrases: dict[int, Phrases] = {}

    def stems(self, starts: Array, ends: Array) -> Array:
        return self._stems[ends] - self._stems[starts]

    def spelling(self, starts: Array, ends: Array) -> Array:
        shifted = self._polynomials[ends] - self._polynomials[starts]
        return scramble(shifted * self._inverses[starts])

    def wordings(self, starts: Array, ends: Array) -> Wordings:
        inverses = self._inverses[starts]
        polynomials = (self._polynomials[ends] - self._polynomials[starts]) * inverses
        return Wordings(self.stems(starts, ends), polynomials, self._powers[ends] * inverses)

    def plain(self, starts: Array, ends: Array) -> Array:
        return self._plain[ends] - self._plain[starts]

    def cased(self, starts: Array, ends: Array) -> Array:
        return self._cased[ends] - self._cased[starts]

    def count_words(self, starts: Array, ends: Array) -> Array:
        return self._words[ends] - self._words[starts]

    def count(self, kinds: tuple[Kind, ...], starts: Array, ends: Array) -> Array:
        if kinds not in self._counts:
            self._counts[kinds] = running_total(self.is_kind(*kinds))
        return self._counts[kinds][ends] - self._counts[kinds][starts]

    def is_kind(self, *kinds: Kind) -> Array:
        return _mark_kinds(kinds).take(self.kinds)

    def test_words(self, test: Callable[[str], bool]) -> Array:
        """For each token, whether its word passes the test."""
        return np.fromiter(map(test, self.distinct_words), bool)[self.word_numbers]

    @cached_property
    def words(self) -> Array:
        """The positions of the tokens that are words."""
        return np.flatnonzero(self.is_word)

    def words_before(self, positions: Array) -> Array:
        return self._words[positions]

    @cached_property
    def joined(self) -> Array:
        """Whether the boundary before each token, and the last, lies between letters or digits."""
        alphanumeric = self.kinds < Kind.PLUS
        joined = np.zeros(len(self.kinds) + 1, bool)
        joined[1:-1] = alphanumeric[:-1] & alphanumeric[1:] & ~self.space_after[:-1]
        return joined

    @cached_property
    def sections(self) -> Array:
        """The number of each token's section in a batch."""
        return running_total(self.kinds == Kind.END)[:-1]

    def localise(self, values: Array, positions: Array | slice = slice(None)) -> Array:
        """Hashes that are equal for equal values at tokens of one section."""
        return combine(values, self.sections[positions])

    @cached_property
    def sentences(self) -> Array:
        """The number of each token's sentence or clause. No name spans two."""
        capital_next = np.roll(self.is_kind(Kind.TITLE, Kind.FUNCTION, Kind.SPACE), -1)
        full_stop = (self.kinds == Kind.PERIOD) & self.space_after & capital_next
        return np.cumsum(full_stop | self.is_kind(Kind.BREAK, Kind.END))

    @cached_property
    def pauses(self) -> Array:
        """The running total of punctuation that stands beside a space, as in a list or an aside."""
        beside_space = self.space_after | np.roll(self.space_after, 1)
        silent = self.is_kind(Kind.SPACE, Kind.DASH) | self.is_word
        # The full stop of an initial, as in "E. coli", is no pause.
        silent |= self.is_kind(Kind.PERIOD) & np.roll(self.is_kind(Kind.UPPER), 1)
        return running_total(beside_space & ~silent)

    @cached_property
    def depths(self) -> Array:
        """How many brackets are open before each token, and at the end."""
        return running_total(
            (self.kinds == Kind.OPEN).astype(np.int64) - (self.kinds == Kind.CLOSE)
        )

    @cached_property
    def enclosures(self) -> Array:
        """A number for the innermost brackets around the boundary before each token, and the last.

        A range has balanced brackets if both its ends have the same number.
        """
        order = np.argsort(self.depths, kind="stable")
        just_opened = np.append(False, self.kinds == Kind.OPEN)
        numbers = np.empty_like(order)
        numbers[order] = np.cumsum(just_opened[order] | first_of_runs(self.depths[order]))
        return numbers

    def phrases(self, max_words: int) -> Phrases:
        """Every run of up to `max_words` words within a sentence, with its keys."""
        if max_words not in self._phrases:
            self._phrases[max_words] = self.make_phrases(*self.list_runs(max_words))
        return self._phrases[max_words]

    def list_runs(self, max_words: int) -> tuple[Array, Array]:
        words, firsts = self.words, np.arange(len(self.words))
        limits = np.minimum(find_run_ends(self.sentences[words]), firsts + max_words)
        firsts, lasts = expand_ranges(firsts, limits)
        return words[firsts], words[lasts] + 1

    def make_phrases(self, starts: Array, ends: Array) -> Phrases:
        return Phrases(starts, ends, self.stems(starts, ends), self.spelling(starts, ends))
