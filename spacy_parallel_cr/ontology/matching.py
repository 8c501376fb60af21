"""Find a lexicon's names in a text."""

from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..arrays import Array, expand_ranges, first_of_runs, rank_in_runs, running_total
from ..text.hashing import combine
from ..text.keys import Kind, TextKeys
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


# For one wording in one lexicon. Only symbols such as "B" have more.
MAX_CONCEPTS = 50
# For a name of the same spelling, by whether its case, and then its punctuation, is the same too.
_LEVELS = np.array([Level.SPELLING, Level.CASE, Level.PUNCTUATION, Level.EXACT])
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


class _Wordings(NamedTuple):
    """The distinct phrases that may be names, with all that decides how well they match."""

    stems: Array
    spellings: Array
    plain_checks: Array
    cased_checks: Array
    n_words: Array
    # Such as "the liver", which is a name only if a lexicon has it as it is written.
    is_loose: Array
    # The kind of a lone token, and otherwise -1.
    kinds: Array
    is_short: Array
    # One or two characters, or a part of a word.
    is_doubtful: Array


def find_hits(tokens: TokenTable, lexicons: Sequence[Lexicon]) -> list[Hits]:
    """Every name of each lexicon in the text, at any level, overlapping ones included."""
    if missing := [lexicon for lexicon in dict.fromkeys(lexicons) if lexicon not in tokens.cache]:
        starts, ends, numbers, wordings = _find_suspects(tokens, lexicons)
        probe = Probe.of(np.append(wordings.stems, wordings.spellings))
        for lexicon in missing:
            owners, *columns = _grade(wordings, lexicon, *lexicon.look_up(probe))
            bounds = running_total(np.bincount(owners, minlength=len(wordings.stems)))
            places, rows = expand_ranges(bounds[numbers], bounds[numbers + 1])
            tokens.cache[lexicon] = Hits(starts[places], ends[places], *(c[rows] for c in columns))
    return [tokens.cache[lexicon] for lexicon in lexicons]


def _find_suspects(
    tokens: TokenTable, lexicons: Sequence[Lexicon]
) -> tuple[Array, Array, Array, _Wordings]:
    """Sorted ranges of tokens, the number of each one's wording, and those wordings."""
    keys = tokens.keys
    phrases = keys.phrases(max(lexicon.max_words for lexicon in lexicons))
    rows = np.flatnonzero(sift(phrases.stems, lexicons) | sift(phrases.spellings, lexicons))
    starts, ends = take_in_brackets(keys, phrases.starts[rows], phrases.ends[rows])
    columns, is_possible = _describe(tokens, starts, ends)
    kept = np.flatnonzero(is_possible)
    kept = kept[np.argsort((starts[kept] << 32) + ends[kept], kind="stable")]
    _, firsts, numbers = np.unique(combine(*columns)[kept], return_index=True, return_inverse=True)
    return starts[kept], ends[kept], numbers, _Wordings(*(c[kept[firsts]] for c in columns))


def _describe(tokens: TokenTable, starts: Array, ends: Array) -> tuple[_Wordings, Array]:
    """With whether each range can be a name in running text."""
    keys = tokens.keys
    n_words = keys.count_words(starts, ends)
    is_possible, is_loose = _judge_form(keys, starts, ends, n_words)
    lengths = tokens.ends[ends - 1] - tokens.starts[starts]
    wordings = _Wordings(
        keys.stems(starts, ends),
        keys.spelling(starts, ends),
        keys.plain(starts, ends).astype(np.uint8),
        keys.cased(starts, ends).astype(np.uint8),
        n_words,
        is_loose,
        np.where(ends - starts == 1, keys.kinds[starts].astype(np.int8), -1),
        lengths <= 4,
        (lengths <= 2) | keys.joined[starts] | keys.joined[ends],
    )
    return wordings, is_possible


def find_whole(tokens: TokenTable, starts: Array, ends: Array, lexicon: Lexicon) -> Hits:
    """The names that are all of one of these ranges, whatever its punctuation."""
    wordings = _describe(tokens, starts, ends)[0]._replace(is_loose=np.zeros(len(starts), bool))
    probe = Probe.of(np.append(wordings.stems, wordings.spellings))
    owners, *columns = _grade(wordings, lexicon, *lexicon.look_up(probe))
    return Hits(starts[owners], ends[owners], *columns)


def sift(keys: Array, lexicons: Sequence[Lexicon]) -> Array:
    """Which keys any of the lexicons may have. They are few."""
    slots = (keys >> _SIEVE_SHIFT).view(np.int64)
    octets = _make_sieve(frozenset(lexicons))[slots >> 3]
    return (octets >> (slots.astype(np.uint8) & 7) & 1).view(bool)


@lru_cache(maxsize=4)
def _make_sieve(lexicons: frozenset[Lexicon]) -> Array:
    is_taken = np.zeros(1 << 64 - int(_SIEVE_SHIFT), bool)
    for lexicon in lexicons:
        is_taken[lexicon.keys >> _SIEVE_SHIFT] = True
    return np.packbits(is_taken, bitorder="little")


def _grade(wordings: _Wordings, lexicon: Lexicon, rows: Array, entries: Array) -> list[Array]:
    """A row for each wording and concept, in that order: the wording, and the columns of `Hits`."""
    rows = rows % max(len(wordings.stems), 1)
    own = _Wordings(*(column[rows] for column in wordings))
    same_spelling = ((lexicon.keys[entries] ^ own.spellings) & SPELLING_BITS) == 0
    same_plain = lexicon.plain_checks[entries] == own.plain_checks
    same_cased = lexicon.cased_checks[entries] == own.cased_checks
    levels = np.where(same_spelling, _LEVELS[2 * same_cased + same_plain], Level.STEMS)
    concepts, scopes, name_shapes = unpack_values(lexicon.values[entries])
    scores = _LEVEL_SCORES[levels] * _SCOPE_SCORES[scopes]
    scores *= _symbol_penalty(own, levels, name_shapes)
    fits = (own.n_words <= lexicon.max_words) & ((same_spelling & same_plain) | ~own.is_loose)
    best = np.flatnonzero(fits)
    best = best[np.lexsort([-scores[best], concepts[best], rows[best]])]
    best = best[first_of_runs(rows[best], concepts[best])]
    ranked = np.lexsort([-scores[best], rows[best]])
    best = best[np.sort(ranked[rank_in_runs(rows[best][ranked]) < MAX_CONCEPTS])]
    return [column[best] for column in (rows, concepts, levels, scopes, name_shapes, scores)]


def take_in_brackets(keys: TextKeys, starts: Array, ends: Array) -> tuple[Array, Array]:
    """Widen ranges over the bracket that they lack: the last of "poly(A)", the first of "(R)-x"."""
    unclosed = keys.depths[ends] - keys.depths[starts]
    closes = keys.kinds.take(ends, mode="clip") == Kind.CLOSE
    opens = keys.kinds.take(starts - 1, mode="clip") == Kind.OPEN
    return starts - ((unclosed < 0) & opens), ends + ((unclosed > 0) & closes)


def _judge_form(keys: TextKeys, starts: Array, ends: Array, words: Array) -> tuple[Array, Array]:
    """Which ranges can be names, and which only as they are written."""
    balanced = keys.enclosures[starts] == keys.enclosures[ends]
    pauses = keys.pauses[ends - 1] > keys.pauses[np.minimum(starts + 1, ends - 1)]
    is_function = keys.kinds == Kind.FUNCTION
    # "in a" must not be read as the symbol INA, nor "the liver" as "liver".
    loose_end = (is_function[starts] & keys.space_after[starts]) | (
        is_function[ends - 1] & keys.space_after.take(ends - 2, mode="clip")
    )
    only_function_words = keys.count((Kind.FUNCTION,), starts, ends) == words
    spaced_number = (words == 2) & loose_end & (keys.kinds[ends - 1] == Kind.NUMBER)
    return balanced & ~only_function_words & ~spaced_number, pauses | loose_end


def _symbol_penalty(wordings: _Wordings, levels: Array, name_shapes: Array) -> Array:
    """Mark down what is seldom meant: "set" for SET, a lone letter, the "Pax" of "Pax6"."""
    kinds = wordings.kinds
    recased = (kinds >= 0) & (levels > Level.PUNCTUATION)
    lost_capitals = recased & (kinds == Kind.LOWER) & (name_shapes != Kind.LOWER)
    changed_capitals = recased & ((kinds >= Kind.UPPER) != (name_shapes >= Kind.UPPER))
    doubtful = lost_capitals | wordings.is_doubtful
    return np.where(doubtful, 0.4, np.where(changed_capitals & wordings.is_short, 0.8, 1.0))
