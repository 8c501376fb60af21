"""The 31 orthographic features of a word, after Galea et al. 2018, section 2.5."""

import re
from collections.abc import Callable

_GREEK_NAMES = "alpha|beta|gamma|delta|epsilon|zeta|theta|kappa|lambda|sigma|omega"


def _has(pattern: str) -> Callable[[str], object]:
    return re.compile(pattern).search


def _count_capitals(word: str) -> int:
    return sum(map(str.isupper, word))


def _count_digits(word: str) -> int:
    return sum(map(str.isdecimal, word))


_TESTS: dict[str, Callable[[str], object]] = {
    "InitCap": lambda word: word[0].isupper(),
    "EndCap": lambda word: word[-1].isupper(),
    "AllCaps": lambda word: word.isalpha() and word.isupper(),
    "Lowercase": lambda word: word.isalpha() and word.islower(),
    "MixedCase": lambda word: _count_capitals(word[1:]) and any(map(str.islower, word)),
    "OneCap": lambda word: _count_capitals(word) == 1,
    "TwoCap": lambda word: _count_capitals(word) == 2,
    "ThreeCap": lambda word: _count_capitals(word) == 3,
    "MoreCap": lambda word: _count_capitals(word) > 3,
    "OneDigit": lambda word: _count_digits(word) == 1,
    "TwoDigit": lambda word: _count_digits(word) == 2,
    "ThreeDigit": lambda word: _count_digits(word) == 3,
    "MoreDigit": lambda word: _count_digits(word) > 3,
    "Length1": lambda word: len(word) == 1,
    "Length2": lambda word: len(word) == 2,
    "Length3-5": lambda word: 3 <= len(word) <= 5,
    "Length6+": lambda word: len(word) > 5,
    "Greek": _has(f"(?i)[\u0370-\u03ff\u00b5]|{_GREEK_NAMES}"),
    "Hyphen": _has("[-\u2010-\u2015\u2212]"),
    "Slash": _has(r"[/\\]"),
    "Parenthesis": _has("[()]"),
    "Bracket": _has(r"[\[\]{}]"),
    "Dot": _has(r"\."),
    "Comma": _has(","),
    "Colon": _has(":"),
    "Semicolon": _has(";"),
    "Quote": _has("['\"`\u2018-\u201f\u2032\u2033]"),
    "Percent": _has("%"),
    "Star": _has(r"\*"),
    "Plus": _has(r"\+"),
    "Comparison": _has("[<=>\u2192]"),
}
FEATURES = tuple(_TESTS)


def find_features(word: str) -> list[str]:
    """The names of the features that the word has."""
    return [name for name, test in _TESTS.items() if test(word)]
