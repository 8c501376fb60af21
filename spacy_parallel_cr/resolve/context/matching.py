"""A text as a row of words, in which each cue is one word."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from ...mentions import Fragments
from .cues import Cue, CueTable, Meaning, Position, Reach
from .grammar import SEPARATORS, VERBS, is_adverb
from .words import find_words

HYPHENS = tuple("-‐‑")
_NEGATING = ("not", "never")
_VALUE_END = re.compile(r"[ \t]*(?:[\r\n,;|]|\.(?!\d)|\Z)")
_ANSWER = re.compile(r"[ \t]+(?:yes|no|none|never|denie[sd])" + _VALUE_END.pattern, re.IGNORECASE)
_NEW_LINE = re.compile(r"[ \t]*\r?\n[ \t]*(?:[\r\n]|[A-Z][a-z])")
# Nitric oxide, unless the next word is in capitals too.
_GAS = re.compile(r"NO\b(?!\s+[A-Z]{2,}\b)")
# "No. 3", "3 May 2019"
_BEFORE_NUMBER = re.compile(r"(?i:no)\. ?\d|(?i:may),? \d")


@dataclass(slots=True)
class Word:
    # In lower case. A cue's words are joined by spaces.
    text: str
    start: int
    end: int
    # Whether it lies in a mention.
    is_named: bool = False
    cue: Cue | None = None
    # The words between brackets, which the words around them take for one.
    inner: Sequence["Word"] = ()

    @property
    def meaning(self) -> Meaning | None:
        return self.cue and self.cue.meaning

    @property
    def head(self) -> str:
        return self.text.partition(" ")[0]

    @property
    def is_verb(self) -> bool:
        return self.head in VERBS


class Names:
    """Where the mentions are."""

    def __init__(self, length: int, places: Sequence[Fragments]) -> None:
        fragments = sorted({fragment for place in places for fragment in place})
        self._starts = [start for start, _ in fragments]
        self._furthest = list(accumulate((end for _, end in fragments), max))
        self._whole = {place[0] for place in places if len(place) == 1}
        self.covered = bytearray(length + 1)
        for (start, _), done, end in zip(fragments, [0, *self._furthest], self._furthest):
            self.covered[max(start, done) : end] = b"\1" * (end - max(start, done))

    def find_end(self, offset: int) -> int:
        """How far the fragments reach that start by this character."""
        count = bisect_right(self._starts, offset)
        return self._furthest[count - 1] if count else 0

    def hide(self, cue: Cue, start: int, end: int) -> bool:
        """Whether these words belong to a mention's name, and so are no cue."""
        if cue.meaning is Meaning.IGNORE:
            # "No increase" is no denial, but "no increase in tone" is, if that is a mention.
            return self.find_end(end - 1) > max(end, self.find_end(start))
        name_end = self.find_end(start)
        # Some tools make entities of cues themselves: "denies", "older brother".
        is_entity = cue.meaning is Meaning.FAMILY or (start, end) in self._whole
        return name_end > end or (name_end == end and not is_entity)


def read_words(text: str, names: Names, cues: CueTable) -> list[Word]:
    found = find_words(text)
    words = [Word(word, start, end, bool(names.covered[start])) for word, start, end in found]
    has_nitric_oxide = "nitric oxide" in text.lower()
    joined: list[Word] = []
    at = 0
    while at < len(words):
        word = words[at]
        if word.text == "?" and _ANSWER.match(text, word.end):
            word.text = ":"
        is_gas = (has_nitric_oxide or word.is_named) and _GAS.match(text, word.start)
        if word.text in cues.first_words and not is_gas:
            is_value = bool(joined) and joined[-1].text in SEPARATORS
            for wording, last in reversed(_list_wordings(text, words, at, cues)):
                cue, end = cues.by_words[wording], words[last].end
                match = Word(" ".join(wording), word.start, end, word.is_named, cue)
                if _fits(text, match, cue, is_value) and not names.hide(cue, word.start, end):
                    word, at = match, last
                    break
        joined.append(word)
        at += 1
    return joined


def _list_wordings(
    text: str, words: Sequence[Word], at: int, cues: CueTable
) -> list[tuple[tuple[str, ...], int]]:
    """The cues that start at this word, shortest first, each with the index of its last word."""
    wordings = []
    wording: tuple[str, ...] = ()
    for index in range(at, len(words)):
        word = words[index]
        # "Seizures: no" and "History of ataxia" on the next line are not "no history of".
        if wording and _NEW_LINE.match(text, words[index - 1].end):
            break
        if (*wording, word.text) in cues.beginnings:
            wording += (word.text,)
            if wording in cues.by_words:
                wordings.append((wording, index))
        # "Cannot be entirely ruled out" is "cannot be ruled out".
        elif not is_adverb(word.text) or word.text in _NEGATING or index - at >= len(wording) + 2:
            break
    return wordings


def _fits(text: str, word: Word, cue: Cue, is_value: bool) -> bool:
    if cue.position is Position.VALUE:
        return is_value and bool(_VALUE_END.match(text, word.end))
    # "No-reflow" and "parent-reported" are words of their own.
    starts_compound = (
        text.startswith(HYPHENS, word.end) and text[word.end + 1 : word.end + 2].isalpha()
    )
    if starts_compound and cue.reach is not Reach.WORD and cue.meaning is not Meaning.IGNORE:
        return False
    return not _BEFORE_NUMBER.match(text, word.start)
