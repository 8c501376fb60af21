"""Find a lexicon's names in a text."""

from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..arrays import Array, first_of_runs
from ..text.keys import Kind, Phrases, TextKeys
from ..text.tokenizer import TokenTable
from .lexicon import SPELLING_BITS, Lexicon, Probe, unpack_values


class Level(IntEnum):
    """How closely a text follows a name, closest first."""

    EXACT = 0
    PUNCTUATION = 1  # differs in punctuation or spacing
    CASE = 2  # differs in case
    SPELLING = 3  # differs in inflection, or in several of these
    STEMS = 4  # differs in word order or derivation


class Hits(NamedTuple):
    """One row for each range of tokens and concept, with the concept's closest name."""

    starts: Array
    ends: Array
    concepts: Array
    levels: Array
    scopes: Array
    name_shapes: Array
    scores: Array

    def take(self, rows: Array) -> "Hits":
        return Hits(*(column[rows] for column in self))


# The sieve has a bit for each value of a key's highest 24 bits.
_SIEVE_SHIFT = np.uint64(40)
# Ranks, not probabilities: indexed by Level and by Scope.
_LEVEL_SCORES = np.array([1.0, 0.97, 0.95, 0.92, 0.5], np.float32)
_SCOPE_SCORES = np.array([1.0, 0.95, 0.9, 0.7, 0.7, 0.6], np.float32)


def shapes(keys: TextKeys, starts: Array, ends: Array) -> Array:
    """The letter case of each range as a whole: Kind.LOWER, TITLE, UPPER or MIXED."""
    lower = keys.count((Kind.LOWER, Kind.FUNCTION), starts, ends)
    title = keys.count((Kind.TITLE,), starts, ends)
    upper = keys.count((Kind.UPPER,), starts, ends)
    mixed = keys.count((Kind.MIXED,), starts, ends)
    return np.select(
        [title + upper + mixed == 0, upper + mixed == 0, lower + title + mixed == 0],
        [Kind.LOWER, Kind.TITLE, Kind.UPPER],
        Kind.MIXED,
    )


def find_hits(tokens: TokenTable, lexicons: Sequence[Lexicon]) -> list[Hits]:
    """Every name of each lexicon in the text, at any level, overlapping ones included."""
    if missing := [lexicon for lexicon in dict.fromkeys(lexicons) if lexicon not in tokens.cache]:
        phrases = tokens.keys.phrases(max(lexicon.max_words for lexicon in missing))
        keys = np.concatenate([phrases.stems, phrases.spellings])
        passed = sift(keys, lexicons)
        probe = Probe.of(keys[passed])
        phrases = Phrases(*(column[passed % max(len(column), 1)] for column in phrases))
        for lexicon in missing:
            tokens.cache[lexicon] = _grade_hits(tokens, lexicon, phrases, *lexicon.look_up(probe))
    return [tokens.cache[lexicon] for lexicon in lexicons]


def sift(keys: Array, lexicons: Sequence[Lexicon]) -> Array:
    """The positions of the keys that any of the lexicons may have, which are few."""
    slots = (keys >> _SIEVE_SHIFT).view(np.int64)
    octets = _make_sieve(frozenset(lexicons))[slots >> 3]
    return np.flatnonzero((octets >> (slots.astype(np.uint8) & 7) & 1).view(bool))


@lru_cache(maxsize=4)
def _make_sieve(lexicons: frozenset[Lexicon]) -> Array:
    is_taken = np.zeros(1 << 64 - int(_SIEVE_SHIFT), bool)
    for lexicon in lexicons:
        is_taken[lexicon.keys >> _SIEVE_SHIFT] = True
    return np.packbits(is_taken, bitorder="little")


def _grade_hits(
    tokens: TokenTable, lexicon: Lexicon, phrases: Phrases, rows: Array, entries: Array
) -> Hits:
    keys = tokens.keys
    fits = keys.count_words(phrases.starts[rows], phrases.ends[rows]) <= lexicon.max_words
    rows, entries = rows[fits], entries[fits]
    starts, ends = take_in_brackets(keys, phrases.starts[rows], phrases.ends[rows])
    same_spelling = ((lexicon.keys[entries] ^ phrases.spellings[rows]) & SPELLING_BITS) == 0
    same_plain = lexicon.plain_checks[entries] == keys.plain(starts, ends).astype(np.uint8)
    same_cased = lexicon.cased_checks[entries] == keys.cased(starts, ends).astype(np.uint8)
    levels = np.select(
        [~same_spelling, same_plain & same_cased, same_cased, same_plain],
        [Level.STEMS, Level.EXACT, Level.PUNCTUATION, Level.CASE],
        Level.SPELLING,
    )
    concepts, scopes, name_shapes = unpack_values(lexicon.values[entries])
    scores = _LEVEL_SCORES[levels] * _SCOPE_SCORES[scopes]
    scores *= _symbol_penalty(tokens, starts, ends, levels, name_shapes)
    hits = Hits(starts, ends, concepts, levels, scopes, name_shapes, scores)
    hits = hits.take(_is_well_formed(keys, starts, ends, levels))
    hits = hits.take(np.lexsort([-hits.scores, hits.concepts, hits.ends, hits.starts]))
    return hits.take(first_of_runs(hits.starts, hits.ends, hits.concepts))


def take_in_brackets(keys: TextKeys, starts: Array, ends: Array) -> tuple[Array, Array]:
    """Widen ranges over the bracket that they lack: the last of "poly(A)", the first of "(R)-x"."""
    unclosed = keys.depths[ends] - keys.depths[starts]
    closes = keys.kinds.take(ends, mode="clip") == Kind.CLOSE
    opens = keys.kinds.take(starts - 1, mode="clip") == Kind.OPEN
    return starts - ((unclosed < 0) & opens), ends + ((unclosed > 0) & closes)


def _is_well_formed(keys: TextKeys, starts: Array, ends: Array, levels: Array) -> Array:
    as_written = (levels == Level.EXACT) | (levels == Level.CASE)
    balanced = keys.enclosures[starts] == keys.enclosures[ends]
    pauses = keys.pauses[ends - 1] > keys.pauses[np.minimum(starts + 1, ends - 1)]
    is_function = keys.kinds == Kind.FUNCTION
    words = keys.count_words(starts, ends)
    # "in a" must not be read as the symbol INA, nor "the liver" as "liver".
    loose_end = (is_function[starts] & keys.space_after[starts]) | (
        is_function[ends - 1] & keys.space_after.take(ends - 2, mode="clip")
    )
    only_function_words = keys.count((Kind.FUNCTION,), starts, ends) == words
    spaced_number = (words == 2) & loose_end & (keys.kinds[ends - 1] == Kind.NUMBER)
    return balanced & ~only_function_words & ~spaced_number & (as_written | ~(pauses | loose_end))


def _symbol_penalty(
    tokens: TokenTable, starts: Array, ends: Array, levels: Array, name_shapes: Array
) -> Array:
    """Mark down what is seldom meant: "set" for SET, a lone letter, the "Pax" of "Pax6"."""
    keys = tokens.keys
    one_word = ends - starts == 1
    recased = one_word & (levels > Level.PUNCTUATION)
    kinds = keys.kinds[starts]
    length = tokens.ends[ends - 1] - tokens.starts[starts]
    lost_capitals = recased & (kinds == Kind.LOWER) & (name_shapes != Kind.LOWER)
    changed_capitals = (
        recased & (length <= 4) & ((kinds >= Kind.UPPER) != (name_shapes >= Kind.UPPER))
    )
    doubtful = lost_capitals | (length <= 2) | keys.joined[starts] | keys.joined[ends]
    return np.where(doubtful, 0.4, np.where(changed_capitals, 0.8, 1.0))
