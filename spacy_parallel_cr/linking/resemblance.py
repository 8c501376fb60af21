"""How much a given span resembles a name, however many words only one of them has."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array, RangeSums, expand_ranges, find_sorted
from ..ontology.phrasebook import Phrasebook
from ..text.content import is_one_of
from ..text.keys import Kind
from .senses import Content, Senses

# The weight of a span's word that no name has.
_UNKNOWN_WEIGHT = 4


class Resemblance(NamedTuple):
    # The shares of the name's weight, and of the span's, that the other has.
    of_name: Array
    of_span: Array
    # How surely the name has the span's head: "cheese" in "soft cheese from goats".
    has_head: Array
    # How surely the span has the name's last word.
    has_last: Array

    @property
    def overall(self) -> Array:
        return self.of_name * (1 + self.of_span + self.has_head / 2)


def find_heads(content: Content, starts: Array, ends: Array) -> Array:
    """For ranges of tokens, the position of the last content word before a preposition or aside."""
    keys = content.keys
    is_stop = keys.is_kind(Kind.FUNCTION, Kind.OPEN) & ~is_one_of(keys, "and", "or", "a", "the")
    stops = np.append(np.flatnonzero(is_stop & np.roll(keys.space_after, 1)), len(is_stop))
    limits = np.minimum(stops[stops.searchsorted(starts + 1)], ends)
    return content.tokens.searchsorted(limits) - 1


def compare(
    content: Content, book: Phrasebook, senses: Senses, starts: Array, ends: Array, names: Array
) -> Resemblance:
    """Each range of tokens with one name."""
    firsts, limits = content.tokens.searchsorted([starts, ends])
    pairs, entries = expand_ranges(book.offsets[names], book.offsets[names + 1])
    words, cells = book.words[entries].astype(np.int64), (senses.words << 32) + senses.positions
    owners, rows = expand_ranges(
        *(cells.searchsorted((words << 32) + p[pairs]) for p in (firsts, limits))
    )
    strengths, positions = np.zeros(len(entries)), senses.positions[rows]
    np.maximum.at(strengths, owners, senses.strengths[rows])
    own = find_sorted(book.stems, content.stems)
    weights = np.where(own >= 0, book.weights[own], _UNKNOWN_WEIGHT).astype(float)
    shared = np.bincount(pairs[owners], weights[positions] * senses.strengths[rows], len(names))
    is_head = positions == find_heads(content, starts, ends)[pairs[owners]]
    is_last = book.places[entries] == book.lengths[names][pairs] - 1
    return Resemblance(
        np.bincount(pairs, book.weights[words] * strengths, len(names)) / book.name_weights[names],
        np.minimum(shared / np.maximum(RangeSums(weights).between(firsts, limits), 1), 1),
        np.minimum(np.bincount(pairs[owners], is_head * senses.strengths[rows], len(names)), 1),
        np.bincount(pairs, is_last * strengths, len(names)),
    )
