"""Abbreviations that a document defines, after Schwartz and Hearst 2003, in time linear in it."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Array, find_sorted
from ..io.scispacy import read_abbreviations
from .normalise import FUNCTION_WORDS, fold
from .tokenizer import Tokens, TokenTable, get_host

MAX_SHORT_TOKENS = 6
MAX_LONG_LENGTH = 120
_SYMBOL = r"[^\W_][\w+/'′–-]{0,11}+"
_SHORT = rf"{_SYMBOL}(?: (?:[A-Z\d]{{1,3}}|cells?)\b)?"
_LONG = rf"[^\W_][^()\[\];:=,.\n]{{2,{MAX_LONG_LENGTH}}}+"
_SHORT_IN_BRACKETS = re.compile(rf"[(\[]({_SHORT})(?:[)\]]|[,;] )")
_LONG_IN_BRACKETS = re.compile(rf" {{1,2}}[(\[]({_LONG})[)\];,]")
# As in a caption: "RPE, retinal pigment epithelium; ONL, outer nuclear layer."
_GLOSSARY_ENTRY = re.compile(rf"[;:.(] ?({_SHORT})(?:[,:]| ?=) ?({_LONG})(?=[;.),]|$)", re.M)
_SHORT_AT_END = re.compile(rf"(?<![^\s(\[])({_SYMBOL})$")
_CLAUSE_END = re.compile(r"[;:!?\n]|\.\s+(?=[A-Z])|\s[(\[]|[)\]][\s,.]")
# A single line end, as in wrapped text, or a space of another kind.
_WRAP = re.compile(r"(?<![\r\n])\r?\n(?![\r\n])|[^\S\r\n\t ]")
_CHUNK = re.compile(r"[^\W_]+")

# What tells short forms apart: the key of their spelling in their section, and their case pattern.
_Identity = tuple[int, tuple[str | bool, int]]


class Definition(NamedTuple):
    """Two ranges of tokens."""

    short: tuple[int, int]
    long: tuple[int, int]


class Uses(NamedTuple):
    """Each place where a defined short form stands, with its long form's, as ranges of tokens."""

    starts: Array
    ends: Array
    long_starts: Array
    long_ends: Array


def find_definitions(tokens: Tokens) -> list[Definition]:
    """Ours, and those of scispaCy's detector for short forms that we see no definition of."""
    # A detector may have run since the Doc was last read.
    key = Definition, (detected := _find_detected(tokens))
    if key not in tokens.cache:
        text = _WRAP.sub(lambda found: " " * len(found[0]), tokens.text)
        pairs = {*_find_long_forms_before(text), *_find_long_forms_after(text)}
        ours = [Definition(*(tokens.covering(*form) for form in pair)) for pair in pairs]
        tokens.cache[key] = sorted([*ours, *_choose_detected(tokens, text, detected, ours)])
    return tokens.cache[key]


def _find_detected(tokens: Tokens) -> tuple[Definition, ...]:
    """The definitions that scispaCy's detector has left on the tokens' Doc."""
    doc = get_host(tokens)
    pairs = () if doc is None else read_abbreviations(doc)
    return tuple(
        Definition(tokens.covering(*short), tokens.covering(*long)) for short, long in pairs
    )


def _choose_detected(
    tokens: Tokens, text: str, detected: Sequence[Definition], ours: list[Definition]
) -> Iterator[Definition]:
    """The detector also takes "(arrows)" for a short form, and "Fig. 4H) and" for a long one."""
    if not detected:
        return
    known = set(_identify_short_forms(tokens, ours))
    for definition, identity in zip(detected, _identify_short_forms(tokens, detected)):
        short_form, long_form = (text[slice(*tokens.offsets(*form))] for form in definition)
        if (
            identity not in known
            and _is_short_form(short_form)
            # Signs are no part of a spelling, so "Apcs−/−" would define the gene's name too.
            and short_form[-1].isalnum()
            and _is_longer(long_form, short_form)
            and not _CLAUSE_END.search(long_form)
        ):
            yield definition


def _identify_short_forms(tokens: TokenTable, definitions: Sequence[Definition]) -> list[_Identity]:
    shorts = [definition.short for definition in definitions]
    starts, ends = np.array(shorts, np.int64).reshape(-1, 2).T
    spellings = tokens.keys.localise(tokens.keys.spelling(starts, ends), starts).tolist()
    return [(key, _case_pattern(tokens, *short)) for key, short in zip(spellings, shorts)]


def find_uses(tokens: TokenTable, definitions: list[Definition]) -> Uses:
    """A short form, in singular or plural, stands for its latest definition, or else its first."""
    meanings = defaultdict(list)
    for identity, definition in zip(_identify_short_forms(tokens, definitions), definitions):
        meanings[identity].append(definition)
    phrases = tokens.keys.phrases(MAX_SHORT_TOKENS)
    spellings = tokens.keys.localise(phrases.spellings, phrases.starts)
    defined = np.array(sorted(spelling for spelling, _ in meanings), spellings.dtype)
    rows = np.flatnonzero(find_sorted(defined, spellings) >= 0)
    uses = []
    for start, end, spelling in zip(
        *(column[rows].tolist() for column in (phrases.starts, phrases.ends, spellings))
    ):
        if known := meanings.get((spelling, _case_pattern(tokens, start, end))):
            latest = bisect_right(known, start, key=lambda definition: definition.short[0]) - 1
            uses.append((start, end, *known[max(latest, 0)].long))
    return Uses(*np.array(uses, np.int64).reshape(-1, 4).T)


def _case_pattern(tokens: TokenTable, start: int, end: int) -> tuple[str | bool, int]:
    """Keeps "as" and "As" apart from AS, and "a s" from all. Shh and SHH are one."""
    letters = re.sub(r"(?<=[A-Z])s$(?<=...)", "", "".join(tokens.words[start:end]))
    case = letters if len(letters) <= 2 else letters.lower() != letters
    return case, int(tokens.spaces[start : end - 1].sum())


def _find_long_forms_before(text: str) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    for found in _SHORT_IN_BRACKETS.finditer(text):
        if not _is_short_form(found[1]):
            continue
        first = max(found.start() - MAX_LONG_LENGTH, 0)
        window = text[first : found.start()].rstrip(" ")
        first += max((end.end() for end in _CLAUSE_END.finditer(window)), default=0)
        chunks = list(_CHUNK.finditer(text, first, found.start()))
        if not chunks or text[chunks[-1].end() : found.start()].strip(" +'′\"”"):
            continue
        start = _align(found[1], [chunk[0] for chunk in chunks])
        if start is not None and _is_longer(text[chunks[start].start() : found.start()], found[1]):
            yield found.span(1), (chunks[start].start(), chunks[-1].end())


def _find_long_forms_after(text: str) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    pairs = [(found.span(1), found.span(2)) for found in _GLOSSARY_ENTRY.finditer(text)]
    for found in _LONG_IN_BRACKETS.finditer(text):
        if short := _SHORT_AT_END.search(text, max(found.start() - 20, 0), found.start()):
            pairs.append((short.span(1), found.span(1)))
    for (short_start, short_end), long in pairs:
        short_form, chunks = text[short_start:short_end], list(_CHUNK.finditer(text, *long))
        if not _is_short_form(short_form) or not _is_longer(text[slice(*long)], short_form):
            continue
        # Words that give no letter may end the long form, but not start it.
        if _align(short_form, [chunk[0] for chunk in chunks], from_first=True) is not None:
            yield (short_start, short_end), (long[0], chunks[-1].end())


def _is_short_form(text: str) -> bool:
    is_number_or_word = re.fullmatch(r"[ivx]+|\d.?|.|[a-z]{4,}", text)
    return not is_number_or_word and text not in FUNCTION_WORDS and any(map(str.isalpha, text))


def _is_longer(long_form: str, short_form: str) -> bool:
    # "p53 (p53WT)" names an allele, and defines nothing.
    return len(long_form.strip()) > len(short_form) + 1 and short_form not in long_form


def _align(short_form: str, chunks: list[str], from_first: bool = False) -> int | None:
    """The chunk at which the long form starts: the one from which most letters are initials."""
    singular = re.sub(r"(?<=[A-Z\d])s$", "", short_form)
    letters = [c for c in fold(singular).lower() if c.isalnum()]
    words = [fold(chunk).lower() for chunk in chunks]
    longest = min(len(letters) + 5, 2 * len(letters) + 1)
    best, best_cost = None, 2.0 + len(letters)
    for start in range(len(words) - 1, max(len(words) - longest, 0) - 1, -1):
        if (
            words[start][:1] != letters[0]
            or words[start] in FUNCTION_WORDS
            or (from_first and start)
        ):
            continue
        cost = _spelling_cost(letters, words[start:])
        if cost < best_cost:
            best, best_cost = start, cost
    return best


def _spelling_cost(letters: list[str], words: list[str]) -> float:
    """A letter from inside a word costs 0.5, and a word that gives no initial 1."""
    costs = [0.0] + [np.inf] * len(letters)  # by the number of letters found so far
    for word in words:
        skipped = 0.1 if word in FUNCTION_WORDS else 1.0
        for position, character in enumerate(word):
            before = costs
            costs = [cost + skipped for cost in before] if position == 0 else before.copy()
            for found, letter in enumerate(letters):
                if letter == character and (found or not position):
                    costs[found + 1] = min(costs[found + 1], before[found] + 0.5 * bool(position))
    return costs[-1]
