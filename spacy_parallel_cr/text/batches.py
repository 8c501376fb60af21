"""Short texts laid end to end and long ones cut up, so that arrays are of a size that suits numpy.

What is found in a text does not depend on the other texts of its batch.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple, TypeVar

import numpy as np

from ..arrays import Array, expand_ranges
from .abbreviations import Definition, find_definitions
from .keys import SECTION_END
from .tokenizer import Tokens, TokenTable

BATCH_TOKENS = 16_000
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
        return cls(tokens, ((0, len(tokens)),), (0, len(tokens)), text_number)


class Batch(TokenTable):
    """Each token keeps its offsets in its own text."""

    def __init__(self, sections: Sequence[Section]) -> None:
        self.sections = sections
        self.cache = {}
        self.words = []
        # For each section, its tokens' positions in their text and here.
        self._links: list[tuple[Array, Array]] = []
        self.bounds = [0]
        for section in sections:
            for start, end in section.ranges:
                self.words += [*section.tokens.words[start:end], _GAP]
            self.words[-1] = SECTION_END
            gaps, origins = expand_ranges(*np.array(section.ranges).T)
            self._links.append((origins, self.bounds[-1] + np.arange(len(origins)) + gaps))
            self.bounds.append(len(self.words))
        self.spaces = np.zeros(len(self), bool)
        self.starts, self.ends = np.zeros((2, len(self)), np.int64)
        # The text that reports the mentions that start at each token, or -1.
        self.reporters = np.full(len(self), -1)
        for section, (origins, places) in zip(sections, self._links):
            self.spaces[places] = section.tokens.spaces[origins]
            self.starts[places] = section.tokens.starts[origins]
            self.ends[places] = section.tokens.ends[origins]
            self.reporters[places[slice(*origins.searchsorted(section.core))]] = section.text_number

    @classmethod
    def of(cls, tokens: Tokens) -> "Batch":
        """One whole text, whose tokens keep their positions."""
        return cls([Section.whole(tokens)])

    def locate(self, section_number: int, positions: Array) -> Array:
        """Where some tokens of a section's text are here, or -1 for one that it does not read."""
        origins, places = self._links[section_number]
        if len(origins) == len(self.sections[section_number].tokens):
            return positions + self.bounds[section_number]
        found = origins.searchsorted(positions).clip(max=len(origins) - 1)
        return np.where(origins[found] == positions, places[found], -1)

    def place_columns(self, columns: Sequence[Array]) -> Array:
        """Join tables that have a row for each token of a section's text."""
        joined = np.zeros((len(self), *columns[0].shape[1:]), columns[0].dtype)
        for column, (origins, places) in zip(columns, self._links):
            joined[places] = column[origins]
        return joined

    def find_definitions(self) -> list[Definition]:
        definitions = []
        for number, section in enumerate(self.sections):
            if found := find_definitions(section.tokens):
                # As first and last tokens.
                edges = self.locate(number, np.array(found) - [0, 1])
                rows = (edges[(edges >= 0).all((1, 2))] + [0, 1]).tolist()
                definitions += [Definition(tuple(short), tuple(long)) for short, long in rows]
        return definitions


def make_batches(texts: Sequence[Tokens]) -> Iterator[Batch]:
    sections = (section for number, text in enumerate(texts) for section in _cut(text, number))
    for some in group_by_size(sections, lambda section: section.core[1] - section.core[0]):
        yield _join(tuple(some))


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
