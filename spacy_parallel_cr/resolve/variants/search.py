"""Find the words that have the form of a variant."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from .forms import Clues, Form

# How far a match may reach from its clue.
_REACH = 90
_PLAIN_SIGNS = {
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-"),
    **dict.fromkeys("\u00a0\u2002\u2003\u2005\u2009\u200a\u202f\n\r\t", " "),
    **dict.fromkeys("⟶➔➝➞⇒", "→"),
    **dict.fromkeys("＞˃›", ">"),
    **dict.fromkeys("∆△▵", "Δ"),
    **dict.fromkeys("∗⁎＊", "*"),
    "＋": "+",
}
_UNSIGNED = re.compile(r"(?<![-\d])(\d{1,9}) ?[A-Z]")
# An edit or an amino acid after a hyphen is seldom in a promoter: non-35delG, FCGR2B-232Thr.
_JOINED_NUMBER = re.compile(r"(?<=\w)-(?P<number>\d{1,9})(?P<edit>[A-Za-z][a-z]{2})?")
_SIGN = re.compile(f"[{''.join(_PLAIN_SIGNS)}]")


class Hit(NamedTuple):
    form: Form
    match: re.Match[str]


def simplify_signs(text: str) -> str:
    """The text with one kind of dash, space and arrow. Offsets stay as they are."""
    return _SIGN.sub(lambda sign: _PLAIN_SIGNS[sign[0]], text)


class Excerpt:
    """The parts of a text in which clues are looked for, as one string."""

    def __init__(self, text: str, parts: Sequence[tuple[int, int]]) -> None:
        self.text = "\n".join(text[start:end] for start, end in parts)
        self._starts = [start for start, _ in parts]
        self._own_starts = list(accumulate((end - start + 1 for start, end in parts), initial=0))

    def locate(self, offset: int) -> int:
        """Where one of its characters is in the whole text."""
        part = bisect_right(self._own_starts, offset) - 1
        return self._starts[part] + offset - self._own_starts[part]


def search_forms(text: str, forms: Iterable[Form], excerpt: Excerpt) -> Iterator[Hit]:
    """Every match of the forms that has a clue in the excerpt. They may overlap."""

    @cache
    def find_clue(clue: str) -> list[int]:
        # Half of the clues are plain words, which `in` rules out several times as fast.
        if clue.isalpha() and clue not in excerpt.text:
            return []
        return [excerpt.locate(match.start()) for match in _compile(clue).finditer(excerpt.text)]

    @cache
    def find_windows(clues: Clues) -> list[list[int]]:
        windows: list[list[int]] = []
        for place in sorted(place for clue in clues for place in find_clue(clue)):
            if windows and place - _REACH <= windows[-1][1]:
                windows[-1][1] = place + _REACH
            else:
                windows.append([max(0, place - _REACH), place + _REACH])
        return windows

    @cache
    def find_unsigned() -> set[str]:
        return set(_UNSIGNED.findall(text))

    def is_hyphen(place: int) -> bool:
        """The dash of TNF-308G>A is a minus sign, unless the position also occurs without it."""
        joined = _JOINED_NUMBER.match(text, place)
        return bool(joined and (joined["edit"] or joined["number"] in find_unsigned()))

    for form in forms:
        for start, end in find_windows(form.clues):
            for found in form.regex.finditer(text, start, end):
                # Match again, since the window's end may have cut it short.
                if match := form.regex.match(text, found.start() + is_hyphen(found.start())):
                    yield Hit(form, match)


@cache
def _compile(clue: str) -> re.Pattern[str]:
    return re.compile(clue, re.ASCII)
