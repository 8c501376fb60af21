"""The words that a stand-off line quotes, which show whether its offsets are right."""

import re

from ...errors import InputError
from ...mentions import Fragments

# A longer number is no offset, and Python refuses to read one of thousands of digits.
OFFSET = r"\d{1,18}"
is_offset = re.compile(OFFSET).fullmatch
# Published corpora have slips. Above this share of a record's mentions, its text is in doubt.
MOST_MISPLACED = 0.25
_BREAKS = "\t-\r\x1c-\x1e\x85\u2028\u2029"
_UNBROKEN = re.compile(f"[^{_BREAKS}]+")


def break_lines(text: str, fragments: Fragments) -> Fragments:
    """The fragments, cut at line ends and tabs."""
    pieces = (
        found.span() for start, end in fragments for found in _UNBROKEN.finditer(text, start, end)
    )
    return tuple(pieces) or fragments


def flatten(text: str) -> str:
    """The text on one line and in one column, with every offset kept."""
    return re.sub(f"[\0{_BREAKS}]", " ", text)


def parse_fragments(field: str) -> Fragments:
    """The numbers of a field such as "0 4;9 12", in pairs and in text order."""
    pairs = re.findall(r"(\d+)\D+(\d+)", field)
    if not all(is_offset(number) for pair in pairs for number in pair):
        raise ValueError(f"an offset is too large in {field!r:.40}")
    return tuple(sorted((int(start), int(end)) for start, end in pairs))


def check_wording(text: str, fragments: Fragments, quoted: str, place: str) -> None:
    span = ";".join(f"{start}-{end}" for start, end in fragments)
    if max(end for _, end in fragments) > len(text):
        raise InputError(f"{place}: {span} ends after the text, which has {len(text)} characters.")
    found = " ".join(text[start:end] for start, end in fragments)
    covering = text[fragments[0][0] : fragments[-1][1]]
    if quoted.strip() and reduce_words(quoted) not in (reduce_words(found), reduce_words(covering)):
        raise InputError(
            f"{place}: the mention says {quoted!r}, but the text at {span} is {found!r}. Offsets "
            "must count the characters of the text as it is saved, line ends included."
        )


def reduce_words(words: str) -> str:
    # Corpora differ in how they join fragments and spell quotation marks.
    return re.sub(r"\W", "", words).casefold()
