"""The concepts that training saw a string as, or nearly so, or that it may be short for."""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..arrays import Array, expand_ranges, join_sorted
from ..text.keys import TextKeys
from ..text.tokenizer import Tokens
from .target import Target

MAX_CHANGED_WORDS = 8
MAX_SPELT_OUT = 8
_SYMBOL = re.compile("[A-Z][A-Za-z]{1,4}")


class Change(IntEnum):
    """How a string differs from the wording that training saw."""

    NONE = 0
    SPELLING = 1
    STEMS = 2
    EXCHANGED = 3
    WITHOUT_FIRST = 4
    WITHOUT_INNER = 5
    WITHOUT_LAST = 6
    # It is a symbol, and the concept's name starts with its letters or has them in order.
    CLIPPED = 7
    CONTRACTED = 8


class Recalled(NamedTuple):
    readings: Array
    concepts: Array
    changes: Array


def recall(tokens: Tokens, starts: Array, ends: Array, target: Target) -> Recalled:
    """The readings are these ranges of tokens."""
    if target.memory is None:
        return Recalled(*np.zeros((3, 0), np.int64))
    parts = (np.broadcast_arrays(*part) for part in _list_keys(tokens.keys, starts, ends, target))
    readings, hashes, changes = map(np.concatenate, zip(*parts))
    rows, slots, _ = target.memory.look_up(hashes)
    concepts = target.memory.bind(target.name, target.lexicon).numbers[slots]
    found = np.stack([readings[rows], concepts, changes[rows]])[:, concepts >= 0]
    words = (tokens.words[start] if end == start + 1 else "" for start, end in zip(starts, ends))
    spelt_out = [(n, *own) for n, word in enumerate(words) for own in _spell_out(word, target)]
    return Recalled(*np.hstack([found, np.array(spelt_out, np.int64).reshape(-1, 3).T]))


def _spell_out(word: str, target: Target) -> Iterator[tuple[int, Change]]:
    """As "HAL" is for haloperidol. Of genes, too many names would fit."""
    if target.genes is None and _SYMBOL.fullmatch(word):
        letters = word.lower()
        fits = re.compile(letters[0] + "".join(f"[^{x}]*{x}" for x in letters[1:])).match
        found = ((name, n) for name, n in target.known_names.get(letters[0], ()) if fits(name))
        for name, concept in islice(found, MAX_SPELT_OUT):
            yield concept, Change.CLIPPED if name.startswith(letters) else Change.CONTRACTED


def _list_keys(
    keys: TextKeys, starts: Array, ends: Array, target: Target
) -> Iterator[tuple[Array, Array, Array | int]]:
    readings, stems = np.arange(len(starts)), keys.stems(starts, ends)
    yield readings, keys.plain(starts, ends), Change.NONE
    yield readings, keys.spelling(starts, ends), Change.SPELLING
    yield readings, stems, Change.STEMS
    n_words = keys.count_words(starts, ends)
    owners, tokens = expand_ranges(starts, np.where(n_words <= MAX_CHANGED_WORDS, ends, starts))
    owners, tokens = (column[keys.word_stems[tokens] != 0] for column in (owners, tokens))
    rests = stems[owners] - keys.word_stems[tokens]
    is_first, is_last = tokens == starts[owners], tokens == ends[owners] - 1
    places = [Change.WITHOUT_FIRST, Change.WITHOUT_LAST]
    yield owners, rests, np.select([is_first, is_last], places, Change.WITHOUT_INNER)
    words, others = target.lexicon.substitutions
    rows, swaps = join_sorted(words, keys.word_stems[tokens])
    yield owners[rows], rests[rows] + others[swaps], Change.EXCHANGED
