"""Candidates for symbols that are written otherwise than the vocabulary has them."""

import re
from collections.abc import Callable
from functools import cache, lru_cache, partial

import numpy as np

from ...arrays import Array
from ...text.hashing import hash_string
from ...text.ions import ELEMENTS, ION
from ...text.normalise import fold
from ..curation import tokenize_together
from ..species import find_cues, list_gene_sets
from ..table import make_rows, stack
from .look_up import look_up_in_own_set
from .search import Search
from .wordings import widen

# The words that may follow the first of a symbol, as in "hIL-2R".
_MAX_WORDS_AFTER = 3
_GREEK = {"a": "alpha", "b": "beta", "g": "gamma", "d": "delta", "e": "epsilon", "k": "kappa"}
_ROMAN = {"I": "1", "II": "2", "III": "3", "IV": "4", "V": "5", "VI": "6", "VII": "7", "VIII": "8"}
_ARABIC = {number: numeral for numeral, number in _ROMAN.items()}
_RESPELLINGS: dict[str, tuple[str, Callable[[re.Match[str]], str] | str]] = {
    "letter": (r"(?<=[A-Z\d -])[abgdek](?![a-z])|^[abg](?=[\d -])", lambda m: f" {_GREEK[m[0]]} "),
    "greek": ("|".join(_GREEK.values()), lambda m: f" {m[0][0].upper()} "),
    "no greek": (r"\W?(alpha|a)$", ""),
    "roman": (rf"(?<![IV])({'|'.join(reversed(_ROMAN))})(?![A-Za-z]{{2}})", lambda m: _ROMAN[m[0]]),
    "arabic": (r"(?<!\d)[1-8]$", lambda m: f" {_ARABIC[m[0]]}"),
    "first": (r"(?<=[A-Za-z])$", "1"),
    "not first": (r"(?<=\D)\W?1$", ""),
    "receptor": (r"\W?receptors?\b", "R"),
    "aside": (r" ?\([^()]+\) ?", " "),
    "charge": (r"\(?\d?\s?[+-]\)?$|-[35]p$", ""),
    "ion": (ION.pattern, lambda m: ELEMENTS[m[1]]),
    "marked": (r"^(c|p|s|phospho|pro|pre|anti|[DdLl]{1,2})(-|(?=[A-Z]))", ""),
}


def strip_prefixes(search: Search) -> Array:
    """A gene's symbol after the prefix of a species: "hTERT"."""
    tokens, keys, tables = search.reading.tokens, search.keys, []
    for position, genes in list_gene_sets(search.reading):
        lengths = find_cues(tokens, genes).prefix_lengths
        firsts = np.flatnonzero(lengths)
        origins, starts, ends = widen(keys, firsts, firsts + 1, 0, _MAX_WORDS_AFTER)
        rests, *ranges = tokenize_together([tokens.words[i][lengths[i] :] or "-" for i in firsts])
        wordings = rests.keys.wordings(*ranges).take(origins).then(keys.wordings(starts + 1, ends))
        rows = make_rows(starts, ends, wordings, set=position)[~keys.joined[ends]]
        tables.append(look_up_in_own_set(search.reading, rows, by_spelling=True))
    return stack(tables)


def respell(search: Search) -> Array:
    """Tagged spans with a Greek letter, a numeral or an affix written another way: "TNF-a"."""
    reading, spans = search.reading, search.unexplained_spans
    words, spaces = reading.tokens.words, reading.tokens.spaces.tolist()
    rows, texts, clues = [], [], []
    for row, (start, end) in enumerate(spans[["start", "end"]].tolist()):
        written = "".join(words[i] + " " * spaces[i] for i in range(start, end))
        for clue, text in _list_respellings(written.strip()):
            rows.append(row)
            texts.append(text)
            clues.append(clue)
    tokens, *ranges = tokenize_together(texts)
    wordings, found = tokens.keys.wordings(*ranges), spans[rows]
    found["stems"], found["spelling"], found["clue"] = wordings.stems, wordings.spellings, clues
    return look_up_in_own_set(reading, found, by_spelling=True)


@cache
def _compile_rules() -> list[tuple[str, Callable[[str], str]]]:
    return [(name, partial(re.compile(old).sub, new)) for name, (old, new) in _RESPELLINGS.items()]


@lru_cache(maxsize=5_000)
def _list_respellings(written: str) -> list[tuple[int, str]]:
    if written.islower() and written.replace(" ", "").isalpha():
        return []
    text = fold(written)
    changed = ((name, substitute(text).strip()) for name, substitute in _compile_rules())
    return [(hash_string(name), other) for name, other in changed if other != text and other[2:]]
