"""The words and signs of a text."""

import re

_WORD = re.compile(r"\w+|\S")


def split_words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.lower()))
