"""What the base scorer knows of words, whatever the ontology: their kin, and how they are used."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Self

import numpy as np

from ..arrays import Array, find_sorted, join_sorted
from ..ontology.phrasebook import BYTE_SCALE, Swaps
from ..text.content import shorten
from ..text.hashing import hash_string
from ..text.keys import WORD_CACHE, TextKeys, hash_stem
from ..text.normalise import fold, stem, uninflect

MIN_ROOT_LETTERS, MAX_ENDING_LETTERS = 4, 5
_PREFIX = "usage."
_KIN = np.dtype([("stem", "u4"), ("strength", "f4")])


class Habits(NamedTuple):
    """How words are used in biomedical text. Each value is from 0 to 1, and 0 for a rare word."""

    # The logarithm of the number of texts that have it.
    commonness: Array
    # How often a function word or a sign follows it, as one does a noun, and how often precedes it.
    ends_phrase: Array
    starts_phrase: Array
    # How often it is in lower case.
    is_lower: Array


class Usage:
    def __init__(
        self, swaps: Swaps, endings: Sequence[Sequence[Any]], words: Array, habits: Array
    ) -> None:
        """`endings` has pairs of a stem's endings that keep its meaning, each with a strength.

        `words` has sorted hashes, and `habits` a row of bytes for each, and one for any other word.
        """
        self.swaps, self.endings, self._words, self._habits = swaps, endings, words, habits
        self._other_endings = defaultdict(list)
        for ending, other, strength in endings:
            self._other_endings[ending].append((other, strength))
        self._derive = lru_cache(maxsize=WORD_CACHE)(self._change_ending)

    def read_habits(self, keys: TextKeys) -> Habits:
        """Of each token."""
        return self._look_up(keys.word_plain)

    def find_habits(self, words: Sequence[str]) -> Habits:
        """Of words in lower case."""
        return self._look_up(np.fromiter(map(hash_string, words), np.uint64, len(words)))

    def _look_up(self, hashes: Array) -> Habits:
        rows = find_sorted(self._words, shorten(hashes))
        return Habits(*self._habits[rows].T / np.float32(BYTE_SCALE))

    def derive(self, words: Sequence[str]) -> Swaps:
        """Other forms of each word, by its position: "tracheal" for "trachea"."""
        packed = list(map(self._derive, words))
        kin = np.frombuffer(b"".join(packed), _KIN)
        owners = np.repeat(np.arange(len(words)), [len(some) // _KIN.itemsize for some in packed])
        return Swaps(owners, kin["stem"], kin["strength"])

    def swap(self, stems: Array) -> Swaps:
        """The words that many ontologies have in the place of each, by its position."""
        owners, rows = join_sorted(self.swaps.words, stems)
        return Swaps(owners, self.swaps.others[rows], self.swaps.strengths[rows] / BYTE_SCALE)

    def _change_ending(self, token: str) -> bytes:
        form = stem_word(token)
        cuts = range(max(len(form) - MAX_ENDING_LETTERS, MIN_ROOT_LETTERS), len(form) + 1)
        kin = [
            (hash_stem(form[:cut] + other) >> 32, strength)
            for cut in cuts
            for other, strength in self._other_endings.get(form[cut:], ())
        ]
        return np.array(kin, _KIN).tobytes()

    def describe(self) -> tuple[dict[str, Any], dict[str, Array]]:
        arrays = {"known": self._words, "habits": self._habits, **self.swaps._asdict()}
        return {"endings": self.endings}, {_PREFIX + name: own for name, own in arrays.items()}

    @classmethod
    def restore(cls, meta: Mapping[str, Any], arrays: Mapping[str, Array]) -> Self:
        swaps = Swaps(*(arrays[_PREFIX + name] for name in Swaps._fields))
        return cls(swaps, meta["endings"], arrays[f"{_PREFIX}known"], arrays[f"{_PREFIX}habits"])


_NO_WORDS = np.zeros(0, np.uint32)
NO_USAGE = Usage(Swaps(*[_NO_WORDS] * 3), (), _NO_WORDS, np.zeros((1, len(Habits._fields)), "u1"))


def stem_word(token: str) -> str:
    word = fold(token)
    return stem(word, uninflect(word))
