"""Features of how often candidates like this one were right in training.

A signature says which candidates are alike. The memory has two counts for each of its groups.
"""

from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

import numpy as np

from ...arrays import Array
from ...ontology.matching import Level
from ...text.hashing import combine
from ...text.keys import Kind, TextKeys
from ..routes import came_by, supported_by
from ..surfaces import Surfaces
from .encoding import FEATURES, Columns, feature, scaled_log

# Counts are damped and stored roughly, so one this low stands for none.
NEVER = 0.01
HOPELESS = "common in training, and never a mention there"
_WORD_CODE = -1


class Groups(NamedTuple):
    # Equal for candidates that are alike.
    keys: Array
    # The candidates that belong to a group, and of those the ones that training counts.
    applies: Array
    counted: Array | bool = True


class Right(Enum):
    """What a candidate must have in common with a gold mention, beside its fragments."""

    CONCEPT = auto()
    FAMILY = auto()
    PLACE = auto()


class Signature(NamedTuple):
    group: Callable[[Surfaces], Groups]
    # It is hashed into the saved keys, so no other signature may ever have it.
    code: int
    # It names a wording or a concept, so that one right candidate is worth remembering.
    is_specific: bool
    right: Right

    def apply(self, surfaces: Surfaces) -> Groups:
        groups = self.group(surfaces)
        return groups._replace(keys=combine(groups.keys, self.code))


SIGNATURES: dict[str, Signature] = {}


def signature(*, code: int, is_specific: bool = False, right: Right = Right.CONCEPT) -> Callable:
    """Register a way to group candidates, and under the same name the feature of its counts."""

    def register(group: Callable[[Surfaces], Groups]) -> Signature:
        made = SIGNATURES[group.__name__] = Signature(group, code, is_specific, right)
        FEATURES[group.__name__] = partial(_read_counts, made)
        return made

    return register


def _read_counts(signature: Signature, surfaces: Surfaces) -> Columns:
    """The right ones and the wrong ones, and two smoothed measures of their balance."""
    keys, applies, _ = signature.apply(surfaces)
    counts = surfaces.reading.memory.counts.get(keys)
    seen, right = (column * applies for column in counts.T)
    wrong = np.maximum(seen - right, 0)
    yield scaled_log(right)
    yield scaled_log(wrong)
    yield (2 * right - seen) / (seen + 0.5)
    yield np.log((right + 0.2) / (wrong + 0.2)) / 3


@signature(code=0, is_specific=True, right=Right.PLACE)
def count_text(surfaces: Surfaces) -> Groups:
    """This very text, as a mention of the set."""
    return _group_in_set(surfaces, surfaces.exact, counted=surfaces.new_place)


@signature(code=1, is_specific=True)
def count_text_and_concept(surfaces: Surfaces) -> Groups:
    """This very text, as this concept."""
    return Groups(combine(surfaces.exact, surfaces.slots, surfaces.is_nested), surfaces.slots >= 0)


@signature(code=2, is_specific=True)
def count_spelling_and_concept(surfaces: Surfaces) -> Groups:
    """The same, in any case and number."""
    return Groups(surfaces.spelt_concepts, surfaces.slots >= 0)


@signature(code=3, is_specific=True)
def count_stems_and_concept(surfaces: Surfaces) -> Groups:
    """The same, in any word order and derived form."""
    rows, slots = surfaces.candidates, surfaces.slots
    counted = came_by(rows, "phrase") & ~surfaces.is_nested
    return Groups(combine(rows["stems"], slots), slots >= 0, counted)


@signature(code=4, is_specific=True)
def count_concept_and_route(surfaces: Surfaces) -> Groups:
    """This concept, found by this route."""
    keys = combine(surfaces.slots, surfaces.candidates["route"], surfaces.is_nested)
    return Groups(keys, surfaces.slots >= 0)


@signature(code=5, is_specific=True)
def count_concept(surfaces: Surfaces) -> Groups:
    """This concept, however it was found."""
    return Groups(combine(surfaces.slots), surfaces.slots >= 0, ~surfaces.is_nested)


@signature(code=6, is_specific=True, right=Right.PLACE)
def count_text_and_nesting(surfaces: Surfaces) -> Groups:
    """This very text, inside a longer name or not."""
    return _group_in_set(surfaces, surfaces.exact, surfaces.is_nested, counted=surfaces.new_place)


@signature(code=7)
def count_after_word(surfaces: Surfaces) -> Groups:
    """This spelling and concept, after this word."""
    return Groups(combine(surfaces.spelt_concepts, surfaces.left_forms), surfaces.slots >= 0)


@signature(code=8)
def count_before_word(surfaces: Surfaces) -> Groups:
    """This spelling and concept, before this word."""
    return Groups(combine(surfaces.spelt_concepts, surfaces.right_forms), surfaces.slots >= 0)


@signature(code=9)
def count_left_word(surfaces: Surfaces) -> Groups:
    """Any candidate of the set after this word."""
    return _group_by_neighbour(surfaces, surfaces.left_forms)


@signature(code=10)
def count_right_word(surfaces: Surfaces) -> Groups:
    """Any candidate of the set before this word."""
    return _group_by_neighbour(surfaces, surfaces.right_forms)


@signature(code=11)
def count_first_word(surfaces: Surfaces) -> Groups:
    """Any candidate of the set and route that starts with this word."""
    return _group_by_own_word(surfaces, surfaces.starts)


@signature(code=12)
def count_last_word(surfaces: Surfaces) -> Groups:
    """Any candidate of the set and route that ends with this word."""
    return _group_by_own_word(surfaces, surfaces.ends - 1)


@signature(code=13)
def count_clue_in_set(surfaces: Surfaces) -> Groups:
    """This route with this affix, gap or changed word, in the set."""
    return _group_in_set(surfaces, surfaces.candidates["clue"], surfaces.candidates["route"])


@signature(code=14)
def count_clue(surfaces: Surfaces) -> Groups:
    """The same, in any set."""
    rows = surfaces.candidates
    return Groups(combine(rows["clue"], rows["route"]), surfaces.memory_sets >= 0)


@signature(code=15, right=Right.PLACE)
def count_long_form_end(surfaces: Surfaces) -> Groups:
    """Any short form whose long form ends with this word, as a mention of the set."""
    ends, sets = surfaces.long_forms.ends, surfaces.memory_sets
    keys = combine(surfaces.forms[ends - 1], sets)
    return Groups(keys, (sets >= 0) & (ends > 0), surfaces.new_place)


@signature(code=16)
def count_branch(surfaces: Surfaces) -> Groups:
    """Any name of a concept in this branch of the set's ontology."""
    branches, rows = surfaces.read_facts(lambda lexicon: lexicon.branches), surfaces.candidates
    counted = came_by(rows, "phrase") & (rows["level"] <= Level.SPELLING) & ~surfaces.is_nested
    return _group_in_set(surfaces, branches, surfaces.slots >= 0, counted=counted)


@signature(code=17, is_specific=True, right=Right.FAMILY)
def count_spelling_and_family(surfaces: Surfaces) -> Groups:
    """This spelling, as this gene in any species."""
    keys = combine(surfaces.spelling, surfaces.families, surfaces.is_nested)
    return Groups(keys, (surfaces.families > 0) & (surfaces.memory_sets >= 0))


@signature(code=18, is_specific=True, right=Right.PLACE)
def count_spelling_by_guidelines(surfaces: Surfaces) -> Groups:
    """This spelling, as a mention of the set, in the corpora that have these guidelines."""
    keys = surfaces.spelling, surfaces.is_nested
    return _group_by_guidelines(surfaces, *keys, counted=surfaces.new_place)


@signature(code=19, right=Right.PLACE)
def count_right_word_by_guidelines(surfaces: Surfaces) -> Groups:
    """Any annotated wording of the set before this word, in those corpora: "NMDA receptor"."""
    counted = surfaces.new_place & surfaces.candidates["in_memory"] & ~surfaces.is_nested
    return _group_by_guidelines(surfaces, surfaces.right_forms, counted=counted)


@signature(code=20, right=Right.PLACE)
def count_name_before_word(surfaces: Surfaces) -> Groups:
    """Any name of the set before this word, with a number or without: "T47D cells"."""
    rows = surfaces.candidates
    has_number = surfaces.keys.count((Kind.NUMBER,), surfaces.starts, surfaces.ends) > 0
    is_name = came_by(rows, "phrase") & (rows["level"] <= Level.CASE) & ~surfaces.is_nested
    keys, applies, _ = _group_in_set(surfaces, surfaces.right_forms, has_number)
    return Groups(keys, applies & is_name, surfaces.new_place)


def _group_by_guidelines(surfaces: Surfaces, *columns: Array, counted: Array) -> Groups:
    reading, sets = surfaces.reading, surfaces.sets
    guidelines = reading.follows_twin[sets], reading.differs[sets]
    keys, applies, _ = _group_in_set(surfaces, *columns, *guidelines)
    return Groups(keys, applies & reading.is_strict[sets], counted)


def _group_in_set(
    surfaces: Surfaces, first: Array, *others: Array, counted: Array | bool = True
) -> Groups:
    return Groups(combine(first, surfaces.memory_sets, *others), surfaces.memory_sets >= 0, counted)


def _group_by_neighbour(surfaces: Surfaces, forms: Array) -> Groups:
    counted = came_by(surfaces.candidates, "phrase", "defined") & ~surfaces.is_nested
    return _group_in_set(surfaces, forms, surfaces.slots >= 0, counted=counted)


def _group_by_own_word(surfaces: Surfaces, tokens: Array) -> Groups:
    size, routes = np.minimum(surfaces.n_words, 2), surfaces.candidates["route"]
    return _group_in_set(surfaces, surfaces.forms[tokens], size, routes, surfaces.is_nested)


@feature
def common_words(surfaces: Surfaces) -> Columns:
    """How many training documents have its first word, and its last, in lower case."""
    for positions in surfaces.starts, surfaces.ends - 1:
        seen, _ = surfaces.reading.memory.counts.get(word_keys(surfaces.keys, positions)).T
        yield scaled_log(seen)


def word_keys(keys: TextKeys, positions: Array) -> Array:
    return combine(keys.word_plain[positions], _WORD_CODE)


def is_hopeless(surfaces: Surfaces) -> Array:
    """Wordings that many training documents had, and none annotated: "can", "Fig"."""
    keys, applies, _ = count_text.apply(surfaces)
    seen, right = surfaces.reading.memory.counts.get(keys).T
    is_common = applies & (seen >= surfaces.reading.spec.caps.hopeless_count)
    return is_common & (right < NEVER) & ~supported_by(surfaces.candidates, "defined", "expanded")
