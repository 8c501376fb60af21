"""Abbreviations that a document defines, after Schwartz and Hearst 2003, in time linear in it."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..arrays import Array, contains, running_total
from ..io.scispacy import read_abbreviations
from .normalise import FUNCTION_WORDS, SOFT_HYPHEN, fold
from .tokenizer import Tokens, TokenTable, get_host

MAX_SHORT_TOKENS = 6
MAX_LONG_LENGTH = 120
_SYMBOL = rf"(?:\d,){{0,3}}[^\W_][\w+/'′–{SOFT_HYPHEN}-]{{0,11}}+"
_SECOND_SYMBOL = r"(?:[A-Z\d]{1,4}|cells?|alpha|beta|gamma|[α-ω])\b"
_SHORT = rf"(?:(?:[A-Z]\.){{2,6}}|{_SYMBOL}(?: {_SECOND_SYMBOL})?)"
# Commas and brackets are inside a name only as in "2-methyl-6-(phenylethynyl)-1,4-pyridine".
_IN_NAME = r"(?<=[\dN'′]),(?=[\dN])|(?<! )\([\w+,'′-]{1,30}+\)"
_PLAIN = rf"[^()\[\];:=,.\n]{{0,{MAX_LONG_LENGTH}}}+"
# Python before 3.11.5 gets a possessive repeat of a group wrong, and an atomic group right.
_LONG = rf"[^\W_]{_PLAIN}(?>(?:(?:{_IN_NAME}){_PLAIN}){{0,8}})"
_SHORT_IN_BRACKETS = re.compile(rf"[(\[]({_SHORT})(?:[)\]]|[,;] )")
_LONG_IN_BRACKETS = re.compile(rf"[(\[](?<= .)({_LONG})[)\];,]")
_BOTH_IN_BRACKETS = re.compile(rf"\((?=[a-z])({_LONG})[,;] ({_SYMBOL})\)")
# As in a caption: "RPE, retinal pigment epithelium; ONL, outer nuclear layer."
_GLOSSARY_ENTRY = re.compile(rf"[;:.(] ?({_SHORT})(?:[,:]| ?=) ?({_LONG})(?=[;.),]|$)", re.M)
_SIGN = re.compile(r"[(\[,:=]")
_SHORT_AT_END = re.compile(rf"(?<![^\s(\[])({_SYMBOL}) {{1,2}}$")
_CLAUSE_END = re.compile(r"[;:!?\n]|\.\s+(?=[A-Z_])|\s[(\[]|[)\]][\s,.]")
# Brackets that a name runs on after: "growth hormone (GH) receptor", "Na(+) channel".
_ASIDE = re.compile(
    rf"[(\[][\w+,'′/-]{{1,30}}+[)\]](?![,.]| (?:{'|'.join(sorted(FUNCTION_WORDS))})\b)"
)
# What leads a chemical's name and gives no letter: "2,4-", "12-O-", "alpha-", "N(G)-", "c-".
_LOCANT = r"(?:\d{1,2}[A-Z]?|[^\W\d_]|alpha|beta|gamma|delta|cis|trans)['′’]?"
_LOCANTS = re.compile(
    rf"(?<![^\s(\[/])(?:(?:{_LOCANT}|\w?\((?:{_LOCANT}|[+-])\))[,-]){{0,8}}[(\[]?$"
)
# A single line end, as in wrapped text, or a space of another kind.
_WRAP = re.compile(r"[^\S\t ](?:(?<![\r\n])|(?<![\r\n][\r\n])(?:(?<=\n)|(?<=\r)\n)(?![\r\n]))")
_LABEL_OR_WORD = re.compile(r"[ivx]+|I+|\d[^D]?|.|[a-z]{4,}|[a-z]-[a-z]|.–.")
_CHUNK = re.compile(rf"[^\W_]+(?:{SOFT_HYPHEN}+[^\W_]+)*")
_NUMERALS = {
    **dict(zip(["i", "ii", "iii", "iv", "v"], "12345")),
    **dict(zip(["one", "two", "three", "four", "five"], "12345")),
}
# Other function words may start a long form: "in situ hybridization", "very late antigen".
_NEVER_FIRST = FUNCTION_WORDS - {"after", "all", "in", "most", "no", "not", "out", "up", "very"}

# What tells short forms apart: the key of their spelling in their section, their case and spaces.
_Identity = tuple[int, str | bool, int]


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
    # Each form of a definition has one of these, and most short texts have none.
    if not _SIGN.search(tokens.text):
        return []
    # A detector may have run since the Doc was last read.
    key = Definition, (detected := _find_detected(tokens))
    if key not in tokens.cache:
        text = _WRAP.sub(lambda found: " " * len(found[0]), tokens.mended)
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
    return _identify(tokens, starts, ends)


def _identify(tokens: TokenTable, starts: Array, ends: Array) -> list[_Identity]:
    keys, n_spaces = tokens.keys, running_total(tokens.spaces)
    written = ("".join(tokens.words[a:b]) for a, b in zip(starts.tolist(), ends.tolist()))
    spellings = keys.localise(keys.spelling(starts, ends), starts)
    inner_spaces = n_spaces[ends - 1] - n_spaces[starts]
    return list(zip(spellings.tolist(), map(_read_case, written), inner_spaces.tolist()))


@lru_cache(maxsize=1_000)
def _read_case(written: str) -> str | bool:
    """Keeps "as" and "As" apart from AS. Shh and SHH are one."""
    letters = re.sub(r"(?<=[A-Z])s$(?<=...)", "", written.replace(SOFT_HYPHEN, ""))
    return letters if len(letters) <= 2 else letters.lower() != letters


def find_uses(tokens: TokenTable, definitions: list[Definition]) -> Uses:
    """A short form, in singular or plural, stands for its latest definition, or else its first."""
    meanings, uses = defaultdict(list), []
    for identity, definition in zip(_identify_short_forms(tokens, definitions), definitions):
        meanings[identity].append(definition)
    if meanings:
        starts, ends = tokens.keys.list_runs(MAX_SHORT_TOKENS)
        spellings = tokens.keys.localise(tokens.keys.spelling(starts, ends), starts)
        rows = contains(np.array([spelling for spelling, *_ in meanings], np.uint64), spellings)
        starts, ends = starts[rows], ends[rows]
        for start, end, key in zip(starts.tolist(), ends.tolist(), _identify(tokens, starts, ends)):
            if known := meanings.get(key):
                latest = bisect_right(known, start, key=lambda definition: definition.short[0]) - 1
                uses.append((start, end, *known[max(latest, 0)].long))
    return Uses(*np.array(uses, np.int64).reshape(-1, 4).T)


def _find_long_forms_before(text: str) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    for found in _SHORT_IN_BRACKETS.finditer(text):
        if not _is_short_form(found[1]):
            continue
        first = max(found.start() - MAX_LONG_LENGTH, 0)
        window = text[first : found.start()].rstrip(" +'′\"”")
        masked = _ASIDE.sub(lambda aside: "_" * len(aside[0]), window)
        clause = max((end.end() for end in _CLAUSE_END.finditer(masked)), default=0)
        chunks = list(_CHUNK.finditer(window, clause))
        if not chunks or chunks[-1].end() < len(window):
            continue
        # It starts in no aside, unless that is a locant: "(R)-methylhistamine (RMH)".
        firsts = [chunk for chunk in chunks if masked[chunk.start()] != "_" or len(chunk[0]) == 1]
        if (start := _align(found[1], chunks, firsts)) is None:
            continue
        # The number in "14-kilobase (kb)" is none.
        if window.endswith(("-", "(", "["), clause, start) and not found[1].islower():
            locants = _LOCANTS.search(window, clause, start)
            start = locants.start() if locants else start
        long_form = window[start:]
        if _is_longer(long_form, found[1]) and long_form.count("(") == long_form.count(")"):
            yield found.span(1), (first + start, first + len(window))


def _find_long_forms_after(text: str) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    pairs = [(found.span(1), found.span(2)) for found in _GLOSSARY_ENTRY.finditer(text)]
    pairs += [(found.span(2), found.span(1)) for found in _BOTH_IN_BRACKETS.finditer(text)]
    for found in _LONG_IN_BRACKETS.finditer(text):
        if symbol := _SHORT_AT_END.search(text, max(found.start() - 20, 0), found.start()):
            pairs.append((symbol.span(1), found.span(1)))
    for short, long in pairs:
        short_form, long_form = text[slice(*short)], text[slice(*long)]
        if not _is_short_form(short_form) or not _is_longer(long_form, short_form):
            continue
        chunks = list(_CHUNK.finditer(long_form))
        # Words that give no letter may end the long form, but only locants may start it.
        firsts = [chunk for chunk in chunks[:9] if _LOCANTS.match(long_form, 0, chunk.start())]
        if _align(short_form, chunks, firsts) is not None:
            length = max(chunks[-1].end(), long_form.rfind(")") + 1)
            yield short, (long[0], long[0] + length)


@lru_cache(maxsize=5_000)
def _is_short_form(text: str) -> bool:
    is_label_or_word = _LABEL_OR_WORD.fullmatch(text)
    return not is_label_or_word and text not in FUNCTION_WORDS and any(map(str.isalpha, text))


def _is_longer(long_form: str, short_form: str) -> bool:
    # "p53 (p53WT)" names an allele, and defines nothing. "Doxorubicin (Dox)" does.
    _, repeated, rest = long_form.partition(short_form)
    is_clipped = short_form.isalpha() and rest[:3].isalpha() and rest[:3].islower()
    return len(long_form.strip()) > len(short_form) + 1 and (not repeated or is_clipped)


def _align(short_form: str, chunks: list[re.Match[str]], firsts: list[re.Match[str]]) -> int | None:
    """The offset of that chunk among `firsts` from which the short form is spelt best."""
    singular = re.sub(r"(?<=[A-Z\d])s$", "", short_form)
    letters = "".join(filter(str.isalnum, fold(singular).lower()))
    words: list[str] = []
    longest = min(len(letters) + 5, 2 * len(letters) + 1)
    limit = 2.1 + 0.5 * len(letters)
    best, best_cost = None, np.inf
    for chunk in reversed(chunks):
        words.insert(0, word := _read_word(chunk[0], letters))
        # Locants do not count as words.
        longest -= len(word) > 1
        if longest < 0:
            break
        if word[:1] not in letters or word in _NEVER_FIRST or chunk not in firsts:
            continue
        cost = _spelling_cost(letters, *words) if word[:1] == letters[0] else np.inf
        if word in FUNCTION_WORDS and cost > 0.5:
            continue
        initials = (word[:1] for word in words if word not in FUNCTION_WORDS)
        if sorted(initials) == sorted(letters):
            # In another order, as a last resort: "myotonic dystrophy (DM)".
            cost = min(cost, limit - 0.1)
        # "tissue-type plasminogen activator (tPA)" does not start at "type".
        penalty = 1.1 * chunk.string.endswith("-", 0, chunk.start())
        if cost < limit and cost + penalty < best_cost:
            best, best_cost = chunk.start(), cost + penalty
        if not best_cost:
            break
    return best


def _read_word(chunk: str, letters: str) -> str:
    """The word as a short form of these letters would spell it: "3D", "IGF-1", "6-OHDA"."""
    word = fold(chunk).lower()
    if word in _NUMERALS and _NUMERALS[word] in letters:
        return _NUMERALS[word]
    return word.replace("hydroxy", "ohydroxy") if "oh" in letters else word


@lru_cache(maxsize=5_000)
def _spelling_cost(letters: str, *words: str) -> float:
    """A letter from inside a word costs 0.5, and a word that gives no initial up to 1."""
    costs = [0.0] + [np.inf] * len(letters)  # by the number of letters found so far
    for word in words:
        skipped = 0.1 if word in FUNCTION_WORDS else 0.3 if word.isdigit() else 1.0
        for position, character in enumerate(word):
            if position and character not in letters:
                continue
            before = costs
            costs = [cost + skipped for cost in before] if position == 0 else before.copy()
            for found, letter in enumerate(letters):
                if letter == character and (found or not position):
                    costs[found + 1] = min(costs[found + 1], before[found] + 0.5 * bool(position))
    return costs[-1]
