"""An ontology's names as bags of words, so that a text may reorder, exchange or omit some."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Array, running_total
from ..text.content import NEGATIONS, shorten
from ..text.keys import hash_stem
from ..text.normalise import stem

PREFIX = "phrasebook."
# Strengths and shares are saved as bytes.
BYTE_SCALE = 255
# Words are weighed as if every ontology had this many more concepts, so that a short list has
# rare words as a large one does.
ASSUMED_CONCEPTS = 2_000
MIN_LAST_SHARE = 0.001


class Swaps(NamedTuple):
    """Words that can stand for each other, sorted by the first."""

    words: Array
    others: Array
    strengths: Array


class Phrasebook:
    """Words are stems, and are referred to by their position in `stems`.

    A name's words are listed from the heaviest to the lightest. Names are sorted by the heaviest.
    """

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        def read(name: str) -> Array:
            return arrays[PREFIX + name]

        # For each word: its hash, and how many concepts have it.
        self.stems, self.frequencies = read("stems"), read("frequencies")
        # How often a name without the word names the same concept, and how often another.
        self.optional = read("optional") / np.float32(BYTE_SCALE)
        self.decisive = read("decisive") / np.float32(BYTE_SCALE)
        self.swaps = Swaps(read("swap_words"), read("swap_others"), read("swap_strengths"))
        # Sorted keys of words' spellings, for a text that writes one word as two.
        self.spellings, self.spelt_words = read("spellings"), read("spelt_words")
        # For each name.
        self.lengths, self.concepts, self.scopes = read("lengths"), read("concepts"), read("scopes")
        # For each word of each name, with its place in the name as that is written.
        self.words, self.places = read("words"), read("places")
        # For each concept, the binary logarithm of the number of concepts below it.
        self.generality = read("generality")

    @cached_property
    def offsets(self) -> Array:
        return running_total(self.lengths.astype(np.int64))

    @cached_property
    def name_bounds(self) -> Array:
        """For each word, the range of the names in which it is the heaviest."""
        return running_total(np.bincount(self.words[self.offsets[:-1]], minlength=len(self.stems)))

    @cached_property
    def names_by_word(self) -> tuple[Array, Array]:
        """Where each word's names start in a list, and that list. Short names come first."""
        names = np.repeat(np.arange(len(self.lengths)), self.lengths)
        return self._list_names(self.words, names, len(self.stems))

    @cached_property
    def names_by_concept(self) -> tuple[Array, Array]:
        return self._list_names(self.concepts, np.arange(len(self.lengths)), len(self.generality))

    def _list_names(self, groups: Array, names: Array, n_groups: int) -> tuple[Array, Array]:
        firsts = running_total(np.bincount(groups, minlength=n_groups))
        return firsts, names[np.lexsort([self.lengths[names], groups])]

    @cached_property
    def last_words(self) -> Array:
        """The words that are a name, or that many names end in."""
        lasts = self.words[self.places == np.repeat(self.lengths, self.lengths) - 1]
        is_common = np.bincount(lasts)[lasts] >= MIN_LAST_SHARE * len(lasts)
        return np.unique(lasts[is_common | (self.lengths == 1)])

    @cached_property
    def negates(self) -> Array:
        """For each word, whether a name means the opposite without it: "sugar-free gum"."""
        stems = [hash_stem(stem(word, word)) for word in (*NEGATIONS, "non", "free")]
        return np.isin(self.stems, shorten(np.array(stems, np.uint64)))

    @cached_property
    def weights(self) -> Array:
        return weigh_words(self.frequencies, self.optional, len(self.generality))

    @cached_property
    def name_weights(self) -> Array:
        return np.add.reduceat(self.weights[self.words], self.offsets[:-1])


def weigh_words(frequencies: Array, optional: Array, n_concepts: int) -> Array:
    """A word weighs more if few concepts have it, and less if synonyms do without it."""
    rarity = np.log((n_concepts + ASSUMED_CONCEPTS) / np.maximum(frequencies, 1))
    return ((rarity + 1) * (1 - optional)).astype(np.float32)
