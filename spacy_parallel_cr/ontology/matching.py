"""Find a lexicon's names in a text."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ..arrays import (
    Array,
    first_of_runs,
    join_numbers,
    number_distinct,
    order_rows,
    rank_in_runs,
)
from ..text.hashing import combine
from ..text.keys import Kind, Phrases, TextKeys
from ..text.tokenizer import TokenTable
from .lexicon import SPELLING_BITS, Lexicon, unpack_values
from .sieve import Sieve, make_sieve, split_by_owner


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

    def take(self, rows: Array | slice) -> "Hits":
        return Hits(*(column[rows] for column in self))


# For one wording in one lexicon. Only symbols such as "B" have more.
MAX_CONCEPTS = 50
# For a name of the same spelling, by whether its case, and then its punctuation, is the same too.
_LEVELS = np.array([Level.SPELLING, Level.CASE, Level.PUNCTUATION, Level.EXACT])
# Ranks, not probabilities: indexed by Level and by Scope.
_LEVEL_SCORES = np.array([1.0, 0.97, 0.95, 0.92, 0.5], np.float32)
_SCOPE_SCORES = np.array([1.0, 0.95, 0.9, 0.7, 0.7, 0.6], np.float32)


def shapes(keys: TextKeys, starts: Array, ends: Array) -> Array:
    """The letter case of each range as a whole: Kind.LOWER, TITLE, UPPER or MIXED."""
    lower = keys.count((Kind.LOWER, Kind.FUNCTION), starts, ends)
    title = keys.count((Kind.TITLE,), starts, ends)
    upper = keys.count((Kind.UPPER,), starts, ends)
    mixed = keys.count((Kind.MIXED,), starts, ends)
    has_capitals = upper + mixed > 0
    is_mixed = has_capitals & (lower + title + mixed > 0)
    return np.where(has_capitals, Kind.UPPER + is_mixed, Kind.LOWER + (title > 0))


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


class Matches(NamedTuple):
    """The names of some lexicons in a text. Each distinct wording is looked up once."""

    # Sorted ranges of tokens, each with the number of its wording.
    starts: Array
    ends: Array
    numbers: Array
    # A row for each wording and concept. Its range is just one of the wording's.
    by_lexicon: dict[Lexicon, tuple[Array, Hits]]

    def spread(self, numbers: Array, hits: Hits) -> tuple[Array, Hits]:
        """Hits of these wordings at all of their ranges, in text order, each with its first row."""
        places, rows = join_numbers(numbers, self.numbers)
        return rows, Hits(self.starts[places], self.ends[places], *(c[rows] for c in hits[2:]))


def find_matches(tokens: TokenTable, phrases: Phrases, lexicons: Sequence[Lexicon]) -> Matches:
    """The names among these phrases, at any level, overlapping ones included."""
    keys, sieve = tokens.keys, make_sieve(lexicons)
    rows = np.flatnonzero(sieve.sift(phrases.stems) | sieve.sift(phrases.spellings))
    starts, ends = take_in_brackets(keys, phrases.starts[rows], phrases.ends[rows])
    columns, is_possible = _describe(tokens, starts, ends)
    kept = np.flatnonzero(is_possible)
    kept = kept[order_rows(starts[kept], ends[kept])]
    samples, numbers = number_distinct(_identify(tokens, starts, ends, columns)[kept])
    samples = kept[samples]
    wordings = _Wordings(*(column[samples] for column in columns))
    by_lexicon = dict(_grade(wordings, starts[samples], ends[samples], sieve))
    return Matches(starts[kept], ends[kept], numbers, by_lexicon)


def _identify(tokens: TokenTable, starts: Array, ends: Array, wordings: _Wordings) -> Array:
    """Equal for ranges that are written alike, and stand alike between their neighbours."""
    keys, lengths = tokens.keys, tokens.ends[ends - 1] - tokens.starts[starts]
    form = lengths * (len(Kind) + 1) + wordings.kinds
    for column in wordings.is_loose, wordings.is_doubtful:
        form = 2 * form + column
    return combine(wordings.spellings, keys.plain(starts, ends), keys.cased(starts, ends), form)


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
    ((_, (_, hits)),) = _grade(wordings, starts, ends, make_sieve([lexicon]))
    return hits


def _grade(
    wordings: _Wordings, starts: Array, ends: Array, sieve: Sieve
) -> Iterator[tuple[Lexicon, tuple[Array, Hits]]]:
    """For each lexicon, a row for each wording and concept in that order, with the wording."""
    found = sieve.look_up(np.append(wordings.stems, wordings.spellings))
    rows = found.positions % max(len(wordings.stems), 1)
    own = _Wordings(*(column[rows] for column in wordings))
    same_spelling = ((found.read(lambda x: x.keys) ^ own.spellings) & SPELLING_BITS) == 0
    same_plain = found.read(lambda lexicon: lexicon.plain_checks) == own.plain_checks
    same_cased = found.read(lambda lexicon: lexicon.cased_checks) == own.cased_checks
    levels = np.where(same_spelling, _LEVELS[2 * same_cased + same_plain], Level.STEMS)
    concepts, scopes, name_shapes = unpack_values(found.read(lambda lexicon: lexicon.values))
    scores = _LEVEL_SCORES[levels] * _SCOPE_SCORES[scopes]
    scores *= _symbol_penalty(own, levels, name_shapes)
    max_words = np.array([lexicon.max_words for lexicon in sieve.lexicons])[found.owners]
    fits = (own.n_words <= max_words) & ((same_spelling & same_plain) | ~own.is_loose)
    groups, best = found.owners * len(starts) + rows, np.flatnonzero(fits)
    best = best[order_rows(groups[best], concepts[best], -scores[best])]
    best = best[first_of_runs(groups[best], concepts[best])]
    ranked = order_rows(groups[best], -scores[best])
    best = best[np.sort(ranked[rank_in_runs(groups[best][ranked]) < MAX_CONCEPTS])]
    hits = Hits(starts[rows], ends[rows], concepts, levels, scopes, name_shapes, scores).take(best)
    parts = split_by_owner(found.owners[best], len(sieve.lexicons))
    return ((x, (rows[best[part]], hits.take(part))) for x, part in zip(sieve.lexicons, parts))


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
