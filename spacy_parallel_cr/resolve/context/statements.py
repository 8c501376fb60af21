"""Divide a text into sentences, list items and the lines of a form."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from .cues import Meaning, Position
from .grammar import ARTICLES, AUXILIARIES, JOINTS, POSSESSIVES, PREPOSITIONS, SEPARATORS
from .matching import Word

# Few texts are wrapped at fewer characters.
_WRAPPED_LINE = 45
_BULLETS = frozenset("•●○◦▪■‣·\uf0b7")
_LIST_MARK = re.compile(r"[-–—*+>•●○◦▪■‣·\uf0b7☐☑☒]|\[.?\]|\(?(?:\d{1,2}|[a-z]|[ivx]+)[.)](?=\s)")
_INLINE_NUMBER = re.compile(r"(?<=\s)\(?\d{1,2}\)\s+\w")
_LABEL = re.compile(r"[^\W\d][\w/'’()-]*(?:[ ,]+[\w/'’()&-]+){0,5}(?: ?[:=|\t]| [-–—] )")
_HEADING = re.compile(r"[\w/]+(?: [\w/]+){0,2}:")
_FIELD = re.compile(_HEADING.pattern + r" ?(?i:yes|no|none|absent|present)\b")
_ENDS_SENTENCE = re.compile(r"[^\r\n]{0,200}?[.;](?:\s|\Z)")
_ABBREVIATIONS = frozenset(["vs", "dr", "mr", "mrs", "al", "approx", "fig", "cf", "st", "incl"])
_UNFINISHED = PREPOSITIONS | ARTICLES | POSSESSIVES | AUXILIARIES | JOINTS | {"any", "(", "'s"}


class Gap(IntEnum):
    NONE = 0
    SENTENCE = 1
    LINE = 2
    PARAGRAPH = 3


class Statement(NamedTuple):
    words: list[Word]
    # What divides it from the one before.
    gap: Gap
    is_listed: bool


def split_statements(text: str, words: Sequence[Word]) -> Iterator[Statement]:
    current = Statement([], Gap.PARAGRAPH, bool(words and _LIST_MARK.match(text, words[0].start)))
    line_start = 0
    mark_end = _find_mark_end(text, words[0]) if words else 0
    depth, has_colon = 0, False
    for at, word in enumerate(words):
        gap = Gap.NONE
        if at:
            space = text[words[at - 1].end : word.start]
            if "\n" in space or "\r" in space:
                is_wrapped = _is_wrapped(text, words[line_start:at], word, current)
                is_blank = max(space.count("\n"), space.count("\r")) > 1
                gap = Gap.PARAGRAPH if is_blank else Gap.NONE if is_wrapped else Gap.LINE
                line_start = at
            elif (
                word.text in _BULLETS
                or (not depth and _is_numbered(text, words, at))
                or has_colon
                and _starts_field(text, words, at)
            ):
                gap = Gap.LINE
            elif word.start >= mark_end and current.words and _ends_sentence(text, words, at - 1):
                gap = Gap.SENTENCE
        if gap:
            if current.words:
                yield current
            mark_end = _find_mark_end(text, word) if gap >= Gap.LINE else 0
            current, depth, has_colon = Statement([], gap, bool(mark_end)), 0, False
        has_colon |= word.text == ":"
        depth = max(0, depth + (word.text == "(") - (word.text == ")"))
        if word.start >= mark_end or word.cue:
            current.words.append(word)
    if current.words:
        yield current


def _find_mark_end(text: str, word: Word) -> int:
    mark = _LIST_MARK.match(text, word.start)
    return mark.end() if mark else 0


def _is_numbered(text: str, words: Sequence[Word], at: int) -> bool:
    """Whether "2)" stands within a line. "(2)" may be a count, unless a comma leads up to it."""
    is_listed = words[at].text.isdecimal() or (words[at].text == "(" and words[at - 1].text == ",")
    return is_listed and bool(_INLINE_NUMBER.match(text, words[at].start))


def _starts_field(text: str, words: Sequence[Word], at: int) -> bool:
    """Whether a form goes on to its next name within a line: "Eyes: no ptosis Spine: straight"."""
    before, start = words[at - 1], words[at].start
    if before.text in ("yes", "no") and words[at - 2].text == ":" and _FIELD.match(text, start):
        return True
    is_open = before.text in _UNFINISHED or not before.text[0].isalnum()
    is_first_capital = text[start].isupper() and text[before.start].islower()
    return is_first_capital and not is_open and bool(_HEADING.match(text, start))


def _ends_sentence(text: str, words: Sequence[Word], at: int) -> bool:
    sign, following = words[at], words[at + 1]
    if sign.text not in (".", "!", "?") or not at:
        return False
    before, is_capital = words[at - 1], text[following.start].isupper()
    if sign.text == "?":
        return before.end == sign.start and before.text != "(" and following.text != ")"
    if sign.end == following.start:
        return is_capital and len(before.text) > 1 and len(following.text) > 1
    is_initial = len(before.text) == 1 and before.text.isalpha() and not is_capital
    return not (is_initial or before.text in _ABBREVIATIONS or (sign.is_named and before.is_named))


def _is_wrapped(text: str, line: Sequence[Word], following: Word, statement: Statement) -> bool:
    """Whether the statement goes on in the next line."""
    last, start = line[-1], following.start
    if last.text in (".", "!", "?", ":") or _LIST_MARK.match(text, start):
        return False
    width = last.end - line[0].start
    is_value = len(line) > 1 and line[-2].text in SEPARATORS
    if (last.text in _UNFINISHED and not is_value) or following.text in JOINTS:
        return True
    if _LABEL.match(text, start):
        return False
    if last.cue and last.meaning in (Meaning.NEGATED, Meaning.UNCERTAIN):
        if last.cue.position is Position.BEFORE:
            return True
        if is_value:
            return False
        if last.text == "no" and len(line) > 1 and line[-2].is_verb:
            return True
    if text[start].isupper():
        return width >= _WRAPPED_LINE and text[line[0].start : following.end].isupper()
    is_indented = statement.is_listed and text[start - 1] in " \t"
    is_prose = _ENDS_SENTENCE.match(text, start) or (
        any(word.is_verb for word in line) and not last.is_named
    )
    return width >= _WRAPPED_LINE or is_indented or bool(is_prose)
