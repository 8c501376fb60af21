"""A text with its short forms written out, and the offsets between it and the original."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..mentions import Mention
from .abbreviations import find_definitions, find_uses
from .tokenizer import Tokens


class _Places(NamedTuple):
    """Where the replaced parts stand in one of the two texts."""

    starts: list[int]
    ends: list[int]

    def cuts(self, offset: int) -> bool:
        return bisect_left(self.starts, offset) > bisect_right(self.ends, offset)


class Expansion:
    """Replaces each short form that the text defines by its long form."""

    def __init__(self, tokens: Tokens) -> None:
        self._short, self._long = _Places([], []), _Places([], [])
        parts, done, shift = [], 0, 0
        uses = zip(*(column.tolist() for column in find_uses(tokens, find_definitions(tokens))))
        for first, last, *long_range in sorted(uses, key=lambda use: (use[0], -use[1])):
            start, end = tokens.offsets(first, last)
            if start < done:
                continue
            long_form = " ".join(tokens.text[slice(*tokens.offsets(*long_range))].split())
            parts += [tokens.text[done:start], long_form]
            self._short.starts.append(start)
            self._short.ends.append(end)
            self._long.starts.append(start + shift)
            shift += len(long_form) - (end - start)
            self._long.ends.append(end + shift)
            done = end
        self.text = "".join([*parts, tokens.text[done:]])

    def expand(self, mentions: Iterable[Mention]) -> list[Mention]:
        """The original's mentions, in the expanded text."""
        return list(_move(mentions, self._short, self._long))

    def restore(self, mentions: Iterable[Mention]) -> list[Mention]:
        """The expanded text's mentions, in the original."""
        return list(_move(mentions, self._long, self._short))


def _move(mentions: Iterable[Mention], source: _Places, target: _Places) -> Iterator[Mention]:
    def move(offset: int) -> int:
        last = bisect_right(source.ends, offset) - 1
        return offset if last < 0 else offset - source.ends[last] + target.ends[last]

    for mention in mentions:
        # A part of one form has no counterpart in the other: "RPE" does not mention the retina.
        if not any(source.cuts(offset) for fragment in mention.fragments for offset in fragment):
            fragments = tuple((move(start), move(end)) for start, end in mention.fragments)
            yield mention._replace(fragments=fragments)
