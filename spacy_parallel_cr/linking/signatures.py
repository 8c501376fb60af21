"""The ways in which candidates are grouped to count how often such ones were right."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..text.hashing import combine
from ..text.keys import Kind, TextKeys
from .surfaces import Surfaces
from .table import Route

MIN_HOPELESS_COUNT = 15


class Signature(NamedTuple):
    keys: Array
    # The candidates that it applies to, and those that are counted in training.
    applies: Array
    counted: Array
    # It names a wording or a concept, so that one right candidate is worth remembering.
    is_specific: bool = False
    # A candidate counts as right if its fragments are, whatever its concept.
    ignores_concept: bool = False


def make_signatures(surfaces: Surfaces) -> list[Signature]:
    keys, rows = surfaces.reading.tokens.keys, surfaces.candidates
    sets = surfaces.reading.remembered_sets[surfaces.sets]
    places, routes, nested = surfaces.places, rows["route"], surfaces.is_nested
    every, known_set, known = np.ones(len(rows), bool), sets >= 0, places >= 0
    is_phrase = routes == Route.PHRASE
    free = ~nested & (is_phrase | (routes == Route.DEFINED))
    forms = np.where(keys.is_kind(Kind.NUMBER), 1, np.where(keys.is_word, keys.word_stems, 0))
    forms = np.where(forms == 0, keys.word_plain, forms)
    left, right = surfaces.neighbour(forms, -1), surfaces.neighbour(forms, 1)
    # Punctuation says more together with what follows it: "Cre-mediated".
    left = np.where(
        surfaces.neighbour(keys.is_word, -1), left, left + surfaces.neighbour(forms, -2)
    )
    right = np.where(
        surfaces.neighbour(keys.is_word, 1), right, right + surfaces.neighbour(forms, 2)
    )
    wording = combine(surfaces.spelling, places, nested)
    size = np.minimum(surfaces.n_words, 2)
    first, last = forms[surfaces.starts], forms[surfaces.ends - 1]
    long_ends = surfaces.long_forms[1]
    signatures = [
        # `is_hopeless` reads the first.
        Signature(_wording_keys(surfaces), known_set, surfaces.new_place, True, True),
        Signature(combine(surfaces.exact, places, nested), known, every, is_specific=True),
        Signature(wording, known, every, is_specific=True),
        Signature(combine(rows["stems"], places), known, is_phrase & ~nested, is_specific=True),
        Signature(combine(places, routes, nested), known, every, is_specific=True),
        Signature(combine(places), known, ~nested, is_specific=True),
        Signature(combine(surfaces.exact, sets, nested), known_set, surfaces.new_place, True, True),
        Signature(combine(wording, left), known, every),
        Signature(combine(wording, right), known, every),
        Signature(combine(left, sets, known), known_set, free),
        Signature(combine(right, sets, known), known_set, free),
        Signature(combine(first, sets, size, routes, nested), known_set, every),
        Signature(combine(last, sets, size, routes, nested), known_set, every),
        Signature(combine(rows["clue"], sets, routes), known_set, every),
        Signature(combine(rows["clue"], routes), known_set, every),
        Signature(
            combine(forms[long_ends - 1], sets),
            known_set & (long_ends > 0),
            surfaces.new_place,
            False,
            True,
        ),
    ]
    return [s._replace(keys=combine(s.keys, number)) for number, s in enumerate(signatures)]


def _wording_keys(surfaces: Surfaces) -> Array:
    return combine(surfaces.exact, surfaces.reading.remembered_sets[surfaces.sets])


def is_hopeless(surfaces: Surfaces) -> Array:
    """Wordings that many training documents had, and none annotated: "can", "Fig"."""
    sets = surfaces.reading.remembered_sets[surfaces.sets]
    seen, right = surfaces.reading.memory.counts.get(combine(_wording_keys(surfaces), 0)).T
    is_defined = surfaces.candidates["support"] & (1 << Route.DEFINED | 1 << Route.EXPANDED) != 0
    return (sets >= 0) & (seen >= MIN_HOPELESS_COUNT) & (right < 0.01) & ~is_defined


def word_signatures(keys: TextKeys, positions: Array) -> Array:
    """These count the documents that have a word in lower case, and so know common English."""
    return combine(keys.word_plain[positions], -1)
