"""Wordings to look up that are no plain run of words. They are the same for every set."""

from collections import Counter
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Array, expand_ranges, running_total
from ..text.abbreviations import Uses
from ..text.batches import Batch
from ..text.hashing import combine, hash_string
from ..text.keys import WORD_CACHE, Kind, TextKeys
from .table import Route, make_rows, stack

MAX_FRAGMENT_WORDS = 4
MAX_SPLIT_WORDS = 5
MAX_GAP_WORDS = 8
MAX_CUT_LENGTH = 30
_CONJUNCTIONS = [
    hash_string(word) for word in ("and", "or", "/", ",", "nor", "versus", "to", "but")
]
_PREPOSITIONS = [hash_string(word) for word in ("of", "to", "in")]


class Affixes(NamedTuple):
    """The lower-case starts and ends of words at which mentions were seen to be cut."""

    starts: frozenset[str]
    ends: frozenset[str]


def expand_short_forms(keys: TextKeys, uses: Uses) -> Array:
    """Each use of a short form, with up to two words before and three after, spelt out."""
    use, n_before, n_after = np.indices((len(uses.starts), 3, 4)).reshape(3, -1)
    starts, ends, is_run = _widen(keys, uses.starts[use], uses.ends[use], n_before, n_after)
    use, starts, ends = use[is_run], starts[is_run], ends[is_run]
    long_forms = keys.wordings(uses.long_starts, uses.long_ends).take(use)
    wordings = keys.wordings(starts, uses.starts[use]).then(long_forms)
    return make_rows(
        Route.EXPANDED, starts, ends, wordings.then(keys.wordings(uses.ends[use], ends))
    )


def _widen(
    keys: TextKeys, starts: Array, ends: Array, n_before: Array, n_after: Array
) -> tuple[Array, Array, Array]:
    """Ranges with more words, and whether each is still a run that could be a name."""
    firsts, lasts = keys.words_before(starts) - n_before, keys.words_before(ends) - 1 + n_after
    starts, ends = keys.words.take(firsts, mode="clip"), keys.words.take(lasts, mode="clip") + 1
    is_function = keys.kinds == Kind.FUNCTION
    loose = (is_function[starts] & (n_before > 0)) | (is_function[ends - 1] & (n_after > 0))
    inside = (firsts >= 0) & (lasts < len(keys.words))
    return starts, ends, inside & ~loose & is_unbroken(keys, starts, ends)


def is_unbroken(keys: TextKeys, starts: Array, ends: Array) -> Array:
    return (
        (keys.sentences[starts] == keys.sentences[ends - 1])
        & (keys.pauses[starts] == keys.pauses[ends])
        & (keys.enclosures[starts] == keys.enclosures[ends])
    )


def split_phrases(keys: TextKeys) -> Array:
    """Two runs of words, across a coordination, a bracket or a few other words."""
    gap_starts, gap_ends, clues, is_plain = _find_gaps(keys)
    words, n_words = keys.words, len(keys.words)
    is_content = keys.kinds != Kind.FUNCTION
    # For each word, whether a run of each length can end, or start, with it.
    sizes = np.arange(MAX_FRAGMENT_WORDS)[:, None]
    firsts, lasts = np.arange(n_words) - sizes, np.arange(n_words) + sizes
    starts, ends = words.take(firsts, mode="clip"), words.take(lasts, mode="clip") + 1
    can_end = (firsts >= 0) & is_content[starts] & is_unbroken(keys, starts, words + 1)
    can_start = (lasts < n_words) & is_content[ends - 1] & is_unbroken(keys, words, ends)
    can_end &= ~(keys.joined[starts] & (keys.kinds[starts] == Kind.NUMBER))
    before, after = keys.words_before(gap_starts) - 1, keys.words_before(gap_ends)
    n_split = sizes[:, None] + sizes + 2
    allowed = (
        can_end[:, None, before] & can_start[:, after] & (n_split <= MAX_SPLIT_WORDS - is_plain)
    )
    left, right, gap = np.nonzero(allowed)
    starts, ends = starts[left, before[gap]], ends[right, after[gap]]
    gap_starts, gap_ends = gap_starts[gap], gap_ends[gap]
    wordings = keys.wordings(starts, gap_starts).then(keys.wordings(gap_ends, ends))
    columns = {"gap_start": gap_starts, "gap_end": gap_ends, "clue": clues[gap]}
    return make_rows(Route.SPLIT, starts, ends, wordings, **columns)


def _find_gaps(keys: TextKeys) -> tuple[Array, Array, Array, Array]:
    """Ranges of tokens that a mention may skip, with a clue to their kind and if they are plain."""
    words, plain = keys.words, keys.word_plain
    sentences, positions = keys.sentences[words], np.arange(len(words))
    limits = np.minimum(sentences.searchsorted(sentences, "right"), positions + MAX_GAP_WORDS + 2)
    before, after = expand_ranges(positions + 1, limits)
    starts, ends, size = words[before] + 1, words[after], after - before - 1
    is_conjunction = np.isin(plain, np.array(_CONJUNCTIONS, np.uint64))
    is_preposition = np.isin(plain, np.array(_PREPOSITIONS, np.uint64))
    is_function = keys.kinds == Kind.FUNCTION
    # "inter- and intracellular", "Wnt1-, Shh- or Bmp-".
    first = starts + (keys.kinds[starts] == Kind.DASH)
    is_filler = (plain == np.uint64(hash_string("the"))) | (keys.kinds == Kind.DASH)
    last = ends - 1 - (is_filler[ends - 1] & (ends - 1 > starts))
    conjunctions = running_total(is_conjunction & (keys.kinds != Kind.COMMA))
    coordinates = (conjunctions[ends] > conjunctions[starts]) | (keys.kinds[ends] == Kind.NUMBER)
    # "embryonic stem (ES) and somatic cells".
    has_aside = keys.is_kind(Kind.OPEN, Kind.CLOSE).take(starts, mode="clip")
    has_aside &= conjunctions[ends] > conjunctions[starts]
    listed = (is_conjunction.take(first, mode="clip") | is_conjunction[last] | has_aside) & (
        size > 0
    )
    listed &= coordinates & (keys.count((Kind.FUNCTION,), starts, ends) <= 2)
    closes = keys.kinds[ends - 1 - (keys.kinds[ends - 1] == Kind.DASH)] == Kind.CLOSE
    bracketed = closes & ((keys.kinds[starts] == Kind.OPEN) | (size == 0))
    is_plain = ~listed & ~bracketed
    follows_preposition = is_preposition[starts - 1]
    skips_words = (size > 0) & (size <= 2 + 2 * follows_preposition)
    skips_words &= (
        is_unbroken(keys, starts - 1, ends + 1) & ~keys.joined[starts] & ~keys.joined[ends]
    )
    skips_words &= follows_preposition | (keys.count((Kind.FUNCTION,), starts, ends) == 0)
    wanted = (~is_plain | skips_words) & ~is_function[ends] & (starts < ends)
    rows = np.flatnonzero(wanted & (~is_function[starts - 1] | follows_preposition))
    starts, ends = starts[rows], ends[rows]
    marks = np.where(is_function | ~keys.is_word, plain, 0)
    clues = combine(marks[starts - 1], marks[starts], marks[ends - 1], np.minimum(size[rows], 4))
    return starts, ends, clues, is_plain[rows]


def cut_words(tokens: Batch, affixes: Affixes) -> Array:
    """The parts of words that have a known affix or start with a symbol of the document."""
    keys, words = tokens.keys, tokens.words
    places = [
        place
        for start, end in pairwise(tokens.bounds)
        for place in _place_cuts(words[start:end], start, affixes)
    ]
    if not places:
        return stack([])
    parts = [part for i, cut, _ in places for part in (words[i][:cut], words[i][cut:])]
    part_keys, lefts = TextKeys(parts, np.ones(len(parts), bool)), np.arange(0, len(parts), 2)
    positions, offsets, has_left = np.array(places).T

    # The left part ends a run of words, as in "Bmpr1a|flox", and the right part starts one.
    cut, n_words = np.nonzero(np.repeat(has_left[:, None], 4, 1))
    starts, ends, is_run = _widen(keys, positions[cut], positions[cut] + 1, n_words, 0 * n_words)
    cut, starts, ends = cut[is_run], starts[is_run], ends[is_run]
    wordings = keys.wordings(starts, ends - 1).then(part_keys.wordings(lefts, lefts + 1).take(cut))
    trims = (tokens.ends[positions] - tokens.starts[positions] - offsets)[cut]
    clues = part_keys.word_plain[lefts + 1][cut] + np.uint64(1)
    left = make_rows(Route.PIECE, starts, ends, wordings, right_trim=trims, clue=clues)

    cut, n_words = np.indices((len(places), 3)).reshape(2, -1)
    starts, ends, is_run = _widen(keys, positions[cut], positions[cut] + 1, 0 * n_words, n_words)
    cut, starts, ends = cut[is_run], starts[is_run], ends[is_run]
    wordings = (
        part_keys.wordings(lefts + 1, lefts + 2).take(cut).then(keys.wordings(starts + 1, ends))
    )
    clues = part_keys.word_plain[lefts][cut]
    right = make_rows(Route.PIECE, starts, ends, wordings, left_trim=offsets[cut], clue=clues)
    return stack([left, right])


def _place_cuts(words: list[str], offset: int, affixes: Affixes) -> list[tuple[int, int, bool]]:
    counts = Counter(words)
    symbols = {word for word, count in counts.items() if count > 2 and not word.islower()}
    cuts = {word: found for word in counts if (found := _find_cuts(word, affixes, symbols))}
    return [(i, *cut) for i, word in enumerate(words, offset) if word in cuts for cut in cuts[word]]


def _find_cuts(word: str, affixes: Affixes, symbols: set[str]) -> list[tuple[int, bool]]:
    """Each cut, and whether what is left of it may be a mention too, and not a mere prefix."""
    if len(word) > MAX_CUT_LENGTH or not word.isalpha():
        return []
    cuts = _cut_at_affixes(word, affixes)
    if word.islower():
        return cuts
    return sorted({*cuts, *((cut, True) for cut in range(2, len(word)) if word[:cut] in symbols)})


@lru_cache(maxsize=WORD_CACHE)
def _cut_at_affixes(word: str, affixes: Affixes) -> list[tuple[int, bool]]:
    cuts = []
    for cut in range(1, len(word)):
        left, right = word[:cut].lower(), word[cut:].lower()
        if left in affixes.starts and (right in affixes.ends or (len(right) > 3 and cut > 1)):
            cuts.append((cut, False))
        elif right in affixes.ends and len(right) > 2:
            cuts.append((cut, True))
    return cuts
