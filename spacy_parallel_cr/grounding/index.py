"""A lexicon's names, arranged so that those which resemble a string are quick to find."""

from collections.abc import Mapping
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np

from ..arrays import Array, expand_ranges, first_of_runs
from ..ontology.phrasebook import ASSUMED_CONCEPTS
from .slips import Speller
from .words import Grams

MIN_RESEMBLING_LETTERS = 4


class Lists(NamedTuple):
    """Any number of values for each of some numbers."""

    offsets: Array
    values: Array

    def of(self, keys: Array, limits: Array | int | None = None) -> tuple[Array, Array]:
        """Every (position in `keys`, value), or the first so many of each."""
        starts, ends = self.offsets[keys], self.offsets[keys + 1]
        ends = ends if limits is None else np.minimum(ends, starts + limits)
        owners, rows = expand_ranges(starts, ends)
        return owners, self.values[rows]

    def sizes(self, keys: Array) -> Array:
        return self.offsets[keys + 1] - self.offsets[keys]

    def to_arrays(self, name: str) -> dict[str, Array]:
        return {f"{name}.{field}": own for field, own in self._asdict().items()}

    @classmethod
    def gather(cls, keys: Array, values: Array, n_keys: int, ranks: Array | int = 0) -> "Lists":
        """Each distinct pair once, with a key's values in the order of their ranks, a byte each."""
        # In place, since there are millions.
        pairs = keys.astype(np.int64)
        for width, column in (8, ranks), (32, values):
            pairs <<= width
            pairs |= column
        pairs.sort()
        pairs = pairs[first_of_runs(pairs)]
        offsets = pairs.searchsorted(np.arange(n_keys + 1) << 40)
        return cls(offsets.astype(np.int32), pairs.astype(np.int32))


class NameIndex:
    """Names, forms and stems are referred to by number. Names are in the order of concepts."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        def read(name: str) -> Lists:
            return Lists(*(arrays[f"{name}.{field}"] for field in Lists._fields))

        # For each name.
        self.concepts, self.scopes = arrays["concepts"], arrays["scopes"]
        self.cased, self.plain, self.letters = arrays["cased"], arrays["plain"], arrays["letters"]
        self.bags, self.initials = arrays["bags"], arrays["initials"]
        self.is_symbol, self.name_weights = arrays["is_symbol"], arrays["name_weights"]
        self.name_forms = read("name_forms")
        # Sorted hashes of names' letters, bags and initials, each with its name.
        self.keys, self.key_names = arrays["keys"], arrays["key_names"]
        # For each form.
        self._forms, self.form_stems = arrays["forms"], arrays["form_stems"]
        # The ways in which names write a form, if that is not as the form is.
        self._tokens, self._token_forms = arrays["tokens"], arrays["token_forms"]
        # Both kinds of word, by their sorted hashes.
        self.speller, self.spelt_stems = Speller(arrays["spellings"]), arrays["spelt_stems"]
        # For each stem. A phrasebook has the same facts.
        self.stems, self.weights = arrays["stems"], arrays["weights"]
        self.optional, self.decisive = arrays["optional"], arrays["decisive"]
        self.swaps, self.swap_strengths = read("swaps"), arrays["swap_strengths"]
        # First come the names of which the stem is the greatest part.
        self.stem_names = read("stem_names")
        # For each concept.
        self.first_names, self.concept_stems = arrays["first_names"], read("concept_stems")
        self.parents = read("parents")
        # For each trigram.
        self.gram_forms, self.gram_weights = read("gram_forms"), arrays["gram_weights"]

    @cached_property
    def forms(self) -> dict[str, int]:
        """By the form itself, and as names write it."""
        tokens = dict(zip(self._tokens.tobytes().decode().split(), self._token_forms.tolist()))
        tokens.update(zip(self._forms.tobytes().decode().split(), count()))
        return tokens

    @cached_property
    def grams(self) -> Grams:
        return Grams(self._forms.tobytes().decode().split())

    @property
    def rarest_weight(self) -> float:
        return float(np.log(len(self.first_names) + ASSUMED_CONCEPTS) + 1)
