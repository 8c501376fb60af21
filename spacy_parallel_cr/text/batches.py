"""Short texts laid end to end and long ones cut up, so that arrays are of a size that suits numpy.

What is found in a text does not depend on the other texts of its batch.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, count, islice
from typing import NamedTuple, TypeVar

import numpy as np

from ..arrays import Array, expand_ranges, find_sorted
from .abbreviations import Definition, find_definitions
from .keys import SECTION_END
from .tokenizer import Tokens, TokenTable

BATCH_TOKENS = 32_000
# More than a long article has.
SECTION_TOKENS = 30_000
# A section reads this far into its neighbours, so that no name is cut in two.
MARGIN = 100
MAX_GLOSSARY = 1_000
_GAP = "\n\n"

Item = TypeVar("Item")


class Section(NamedTuple):
    """A text, or a part of a long one, which counts as a document of its own."""

    tokens: Tokens
    # The sorted ranges of tokens that are read, and the one in which its mentions start.
    ranges: tuple[tuple[int, int], ...]
    core: tuple[int, int]
    # Which of the texts it belongs to.
    text_number: int = 0

    @classmethod
    def whole(cls, tokens: Tokens, text_number: int = 0) -> "Section":
        every_token = 0, len(tokens.words)
        return cls(tokens, (every_token,), every_token, text_number)

    @property
    def is_whole(self) -> bool:
        return self.ranges[0] == (0, len(self.tokens.words))


class Batch(TokenTable):
    """Each token keeps its offsets in its own text."""

    def __init__(self, sections: Sequence[Section]) -> None:
        self.sections = sections
        self.cache = {}
        self.words = []
        self.bounds = [0]
        for tokens, ranges, _, _ in sections:
            for start, end in ranges:
                self.words += tokens.words[start:end]
                self.words.append(_GAP)
            self.words[-1] = SECTION_END
            self.bounds.append(len(self.words))
        self.is_whole = all(section.is_whole for section in sections)
        self.spaces = self.place_columns([section.tokens.spaces for section in sections])
        self.starts = self.place_columns([section.tokens.starts for section in sections])
        self.ends = self.place_columns([section.tokens.ends for section in sections])
        # The text that reports the mentions that start at each token, or -1.
        self.reporters = np.full(len(self), -1)
        firsts, ends = map(np.array, zip(*[section.core for section in sections]))
        places = self.locate(np.arange(len(sections)), firsts)
        numbers, places = expand_ranges(places, places + ends - firsts)
        self.reporters[places] = np.array([own.text_number for own in sections])[numbers]

    @classmethod
    def of(cls, tokens: Tokens) -> "Batch":
        """One whole text, whose tokens keep their positions."""
        return cls([Section.whole(tokens)])

    def locate(self, sections: Array, positions: Array) -> Array:
        """Where tokens of the sections' texts are here, or -1 for one that is not read."""
        places = positions + np.array(self.bounds)[sections]
        for number, section in enumerate(() if self.is_whole else self.sections):
            if not section.is_whole:
                own, (gaps, read) = sections == number, expand_ranges(*np.array(section.ranges).T)
                found = find_sorted(read, positions[own])
                places[own] = np.where(found < 0, -1, self.bounds[number] + found + gaps[found])
        return places

    def place_columns(self, columns: Sequence[Array]) -> Array:
        """Join tables that have a row for each token of a section's text."""
        if not self.is_whole:
            pairs = zip(columns, self.sections)
            columns = [rows[slice(*part)] for rows, own in pairs for part in own.ranges]
        parts = [np.zeros((1, *columns[0].shape[1:]), columns[0].dtype)] * (2 * len(columns))
        parts[::2] = columns
        return np.concatenate(parts)

    def find_definitions(self) -> list[Definition]:
        found = [find_definitions(section.tokens) for section in self.sections]
        sections = np.repeat(np.arange(len(found)), list(map(len, found)))
        # As first and last tokens.
        edges = np.array([*chain(*found)], np.int64).reshape(-1, 2, 2) - [0, 1]
        edges = self.locate(sections.repeat(4), edges.ravel()).reshape(edges.shape)
        rows = (edges[(edges >= 0).all((1, 2))] + [0, 1]).tolist()
        return [Definition(tuple(short), tuple(long)) for short, long in rows]


def make_batches(texts: Sequence[Tokens]) -> Iterator[Batch]:
    sections = chain.from_iterable(map(_cut, texts, count()))
    for some in group_by_size(sections, lambda section: section.core[1] - section.core[0]):
        yield _join(tuple(some))


def join_texts(texts: Sequence[Tokens]) -> Batch:
    """One batch, in which no text is cut."""
    return _join(tuple(Section.whole(text, number) for number, text in enumerate(texts)))


def group_by_size(
    items: Iterable[Item], measure: Callable[[Item], int], limit: int = 0, max_items: int = 0
) -> Iterator[list[Item]]:
    """A group ends with the item that takes it to the limit, so nothing is read ahead."""
    group, size = [], 0
    for item in items:
        group.append(item)
        size += measure(item) + 1
        if size >= (limit or BATCH_TOKENS) or len(group) == max_items:
            yield group
            group, size = [], 0
    if group:
        yield group


# The matcher and the harmoniser read the same batch in turn, and share what is derived from it.
_join = lru_cache(maxsize=1)(Batch)


def _cut(tokens: Tokens, text_number: int) -> Iterator[Section]:
    if len(tokens) <= SECTION_TOKENS:
        yield Section.whole(tokens, text_number)
        return
    meanings = defaultdict(list)
    for definition in find_definitions(tokens):
        meanings[tuple(map(_strip_plural, tokens.words[slice(*definition.short)]))].append(
            definition
        )
    length = -(-len(tokens) // -(-len(tokens) // SECTION_TOKENS))
    for start in range(0, len(tokens), length):
        core = start, min(start + length, len(tokens))
        read = max(start - MARGIN, 0), min(core[1] + MARGIN, len(tokens))
        # It also reads what the rest of the text says its short forms stand for.
        words = set(map(_strip_plural, set(tokens.words[slice(*read)])))
        used = (known for short_form, known in meanings.items() if words.issuperset(short_form))
        glossary = (_find_latest(known, read[0]) for known in islice(used, MAX_GLOSSARY))
        ranges = [read, *((min(*short, *long), max(*short, *long)) for short, long in glossary)]
        yield Section(tokens, _merge(ranges), core, text_number)


def _strip_plural(word: str) -> str:
    return word.removesuffix("s").lower()


def _find_latest(definitions: Sequence[Definition], position: int) -> Definition:
    before = bisect_left(definitions, position, key=lambda definition: definition.short[0])
    return definitions[max(before - 1, 0)]


def _merge(ranges: Iterable[tuple[int, int]]) -> tuple[tuple[int, int], ...]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(ranges):
        if merged and start <= merged[-1][1]:
            start, end = merged[-1][0], max(merged.pop()[1], end)
        merged.append((start, end))
    return tuple(merged)
