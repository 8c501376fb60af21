"""Wordings that are no plain run of words: two fragments, or a part of a word."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...arrays import Array, contains, expand_ranges, find_run_ends, running_total
from ...text.content import is_one_of
from ...text.hashing import combine
from ...text.keys import WORD_CACHE, Kind, TextKeys
from ..memory import Affixes
from ..table import make_rows, stack
from .search import Search, is_unbroken

# The words that may stand before the left part of a cut word, and after the right part.
MAX_WORDS_BEFORE_CUT, MAX_WORDS_AFTER_CUT = 3, 2
# A word with capitals that the document has this often may begin a longer one: "Atrx|null".
MIN_SYMBOL_COUNT = 3
_CONJUNCTIONS = ("and", "or", "/", ",", "nor", "versus", "to", "but")
_PREPOSITIONS = ("of", "to", "in")


class Gaps(NamedTuple):
    """Ranges of tokens that a mention may skip."""

    starts: Array
    ends: Array
    clues: Array
    # Neither a part of a list nor a bracket.
    is_plain: Array


class Cut(NamedTuple):
    offset: int
    # Whether what is left of it may be a mention too, and not a mere prefix.
    has_left: bool


class Widened(NamedTuple):
    # The row of the range that each was made of.
    origins: Array
    starts: Array
    ends: Array


def widen(keys: TextKeys, starts: Array, ends: Array, max_before: int, max_after: int) -> Widened:
    """Each range with each number of further words, as long as it could be a name."""
    origins, n_before, n_after = np.indices((len(starts), max_before + 1, max_after + 1)).reshape(
        3, -1
    )
    firsts = keys.words_before(starts[origins]) - n_before
    lasts = keys.words_before(ends[origins]) - 1 + n_after
    starts, ends = keys.words.take(firsts, mode="clip"), keys.words.take(lasts, mode="clip") + 1
    is_function = keys.kinds == Kind.FUNCTION
    loose = (is_function[starts] & (n_before > 0)) | (is_function[ends - 1] & (n_after > 0))
    wanted = (firsts >= 0) & (lasts < len(keys.words)) & ~loose & is_unbroken(keys, starts, ends)
    return Widened(origins[wanted], starts[wanted], ends[wanted])


def split_phrases(search: Search) -> Array:
    """Two runs of words, across a coordination, a bracket or a few other words."""
    keys, caps = search.keys, search.caps
    gaps = _find_gaps(keys, np.any(search.may_split, axis=0), caps.gap_words)
    words, is_content = keys.words, keys.kinds != Kind.FUNCTION
    # For each gap, whether a run of each length can end before it, or start after it.
    sizes = np.arange(caps.fragment_words)[:, None]
    firsts, lasts = keys.words_before(gaps.starts) - 1 - sizes, keys.words_before(gaps.ends) + sizes
    starts, ends = words.take(firsts, mode="clip"), words.take(lasts, mode="clip") + 1
    can_end = (firsts >= 0) & is_content[starts] & is_unbroken(keys, starts, gaps.starts)
    can_start = (lasts < len(words)) & is_content[ends - 1] & is_unbroken(keys, gaps.ends, ends)
    can_end &= ~(keys.joined[starts] & (keys.kinds[starts] == Kind.NUMBER))
    is_short = sizes[:, None] + sizes + 2 <= caps.split_words - gaps.is_plain
    left, right, gap = np.nonzero(can_end[:, None] & can_start & is_short)
    starts, ends = starts[left, gap], ends[right, gap]
    gap_starts, gap_ends, clues = gaps.starts[gap], gaps.ends[gap], gaps.clues[gap]
    wordings = keys.wordings(starts, gap_starts).then(keys.wordings(gap_ends, ends))
    return make_rows(starts, ends, wordings, gap_start=gap_starts, gap_end=gap_ends, clue=clues)


def _find_gaps(keys: TextKeys, may_precede: Array, max_words: int) -> Gaps:
    words = keys.words
    positions = np.flatnonzero(may_precede[words])
    limits = np.minimum(find_run_ends(keys.sentences[words])[positions], positions + max_words + 2)
    rows, after = expand_ranges(positions + 1, limits)
    before = positions[rows]
    starts, ends, n_words = words[before] + 1, words[after], after - before - 1
    is_function = keys.kinds == Kind.FUNCTION
    closes = keys.kinds[ends - 1 - (keys.kinds[ends - 1] == Kind.DASH)] == Kind.CLOSE
    is_bracket = closes & ((keys.kinds[starts] == Kind.OPEN) | (n_words == 0))
    is_plain = ~(is_part_of_list(keys, starts, ends) & (n_words > 0)) & ~is_bracket
    # "development of the early retina" may skip more than "neural tube closure".
    follows_preposition = is_one_of(keys, *_PREPOSITIONS)[starts - 1]
    skips_words = (n_words > 0) & (n_words <= 2 + 2 * follows_preposition)
    skips_words &= is_unbroken(keys, starts - 1, ends + 1)
    skips_words &= ~keys.joined[starts] & ~keys.joined[ends]
    skips_words &= follows_preposition | (keys.count((Kind.FUNCTION,), starts, ends) == 0)
    wanted = (~is_plain | skips_words) & ~is_function[ends] & (starts < ends)
    rows = np.flatnonzero(wanted & (~is_function[starts - 1] | follows_preposition))
    starts, ends, size = starts[rows], ends[rows], np.minimum(n_words[rows], 4)
    marks = np.where(is_function | ~keys.is_word, keys.word_plain, 0)
    clues = combine(marks[starts - 1], marks[starts], marks[ends - 1], size)
    return Gaps(starts, ends, clues, is_plain[rows])


def is_part_of_list(keys: TextKeys, starts: Array, ends: Array) -> Array:
    is_conjunction, is_dash = is_one_of(keys, *_CONJUNCTIONS), keys.kinds == Kind.DASH
    # "inter- and intracellular", "Wnt1-, Shh- or Bmp-".
    first = starts + is_dash[starts]
    last = ends - 1 - ((is_one_of(keys, "the") | is_dash)[ends - 1] & (ends - 1 > starts))
    conjunctions = running_total(is_conjunction & (keys.kinds != Kind.COMMA))
    has_conjunction = conjunctions[ends] > conjunctions[starts]
    # "embryonic stem (ES) and somatic cells".
    has_aside = keys.is_kind(Kind.OPEN, Kind.CLOSE).take(starts, mode="clip") & has_conjunction
    return (
        (is_conjunction.take(first, mode="clip") | is_conjunction[last] | has_aside)
        & (has_conjunction | (keys.kinds[ends] == Kind.NUMBER))
        & (keys.count((Kind.FUNCTION,), starts, ends) <= 2)
    )


def cut_words(search: Search) -> Array:
    """The parts of words that have a known affix or start with a symbol of the document."""
    tokens, keys, words = search.reading.tokens, search.keys, search.reading.tokens.words
    places = list(_find_cuts(search)) if search.may_cut.any() else []
    if not places:
        return stack([])
    parts = [part for i, offset, _ in places for part in (words[i][:offset], words[i][offset:])]
    part_keys, lefts = TextKeys(parts, np.ones(len(parts), bool)), np.arange(0, len(parts), 2)
    positions, offsets, has_left = np.array(places).T

    # The left part ends a run of words, as in "Bmpr1a|flox", and the right part starts one.
    cut, starts, ends = widen(keys, positions, positions + 1, MAX_WORDS_BEFORE_CUT, 0)
    wordings = keys.wordings(starts, ends - 1).then(part_keys.wordings(lefts, lefts + 1).take(cut))
    trims = (tokens.ends[positions] - tokens.starts[positions] - offsets)[cut]
    clues = part_keys.word_plain[lefts + 1][cut] + np.uint64(1)
    left = make_rows(starts, ends, wordings, right_trim=trims, clue=clues)[has_left[cut] == 1]

    cut, starts, ends = widen(keys, positions, positions + 1, 0, MAX_WORDS_AFTER_CUT)
    pieces = part_keys.wordings(lefts + 1, lefts + 2).take(cut)
    wordings = pieces.then(keys.wordings(starts + 1, ends))
    clues = part_keys.word_plain[lefts][cut]
    return stack([left, make_rows(starts, ends, wordings, left_trim=offsets[cut], clue=clues)])


def _find_cuts(search: Search) -> Iterator[tuple[int, int, bool]]:
    """Each token that can be cut, with each of its cuts."""
    keys, affixes, longest = search.keys, search.reading.memory.affixes, search.caps.cut_length
    words, is_alpha = keys.distinct_words, keys.test_words(str.isalpha)
    symbols = _list_symbols(keys, is_alpha & ~keys.test_words(str.islower))
    tokens = np.flatnonzero(search.may_cut.any(0) & is_alpha)
    openings = {symbol[:2] for symbol in symbols}
    # For each word with any cut: those at affixes, and the offsets at which a symbol may end.
    found: dict[int, tuple[list[Cut], list[int]]] = {}
    for number in np.flatnonzero(np.bincount(keys.word_numbers[tokens])).tolist():
        if len(word := words[number]) <= longest:
            offsets = range(2, len(word)) if word[:2] in openings and not word.islower() else ()
            cuts, ends = _cut_at_affixes(word, affixes), [i for i in offsets if word[:i] in symbols]
            if cuts or ends:
                found[number] = cuts, ends
    tokens = tokens[contains(np.fromiter(found, int), keys.word_numbers[tokens])]
    columns = tokens, keys.word_numbers[tokens], keys.sections[tokens]
    for token, number, section in zip(*(column.tolist() for column in columns)):
        cuts, ends = found[number]
        if ends := [end for end in ends if section in symbols[words[number][:end]]]:
            cuts = sorted({*cuts, *(Cut(end, has_left=True) for end in ends)})
        yield from ((token, *cut) for cut in cuts)


def _list_symbols(keys: TextKeys, has_capitals: Array) -> dict[str, set[int]]:
    """The words with capitals that a section repeats, each with those sections."""
    n_words, symbols = len(keys.distinct_words), defaultdict(set)
    places, counts = np.unique(
        (keys.sections * n_words + keys.word_numbers)[has_capitals], return_counts=True
    )
    for place in places[counts >= MIN_SYMBOL_COUNT].tolist():
        symbols[keys.distinct_words[place % n_words]].add(place // n_words)
    return symbols


@lru_cache(maxsize=WORD_CACHE)
def _cut_at_affixes(word: str, affixes: Affixes) -> list[Cut]:
    cuts = []
    for offset in range(1, len(word)):
        left, right = word[:offset].lower(), word[offset:].lower()
        if left in affixes.starts and (right in affixes.ends or (len(right) > 3 and offset > 1)):
            cuts.append(Cut(offset, has_left=False))
        elif right in affixes.ends and len(right) > 2:
            cuts.append(Cut(offset, has_left=True))
    return cuts
