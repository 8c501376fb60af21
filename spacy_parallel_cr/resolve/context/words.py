"""The words and signs of a text, whatever tokenizer the pipeline has."""

import re
from collections.abc import Iterator
from unicodedata import normalize

_WORD = re.compile(
    r"""
    \d+(?:\.\d+)+
    | (?:do|does|did|is|was|were|are|has|have|had|could|would|ca)(?=n['’]t) | n['’]t | can(?=not\b)
    | [^\W_]+(?:[\u0300-\u036f]+[^\W_]*)* | ['’]s\b | \.{2,} | --+
    # A hyphen within a compound is left out, so "ruled-out" is "ruled out".
    | (?<!\w)[-‐‑] | [-‐‑](?!\w|\r?\n\w) | [^\s\-‐‑]
    """,
    re.VERBOSE | re.IGNORECASE,
)
_SPELLINGS = {"n't": "not", "n’t": "not", "’s": "'s", "&": "and", "–": "-", "—": "-", "−": "-"}


def find_words(text: str) -> Iterator[tuple[str, int, int]]:
    """Each in lower case and in one spelling, with its offsets."""
    for found in _WORD.finditer(text):
        word = normalize("NFC", found[0].lower())
        if word[0] in ".-…" and word != ".":
            word = "-"
        elif word == "ca" and text.startswith("n", found.end()):
            word = "can"
        yield _SPELLINGS.get(word, word), *found.span()


def split_words(text: str) -> tuple[str, ...]:
    return tuple(word for word, _, _ in find_words(text))
