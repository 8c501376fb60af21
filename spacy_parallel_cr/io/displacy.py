"""Hand a Doc's mentions to displaCy."""

import re
from html import escape
from itertools import pairwise
from typing import Any

from spacy.tokens import Doc

from ..mentions import CONCEPTS
from .formats.html import find_entry_url
from .spans import get_mentions

# How wide a letter of a label is, in letters of the text.
_LABEL_SCALE = 0.75
_FIXED_SPACE = "\N{FIGURE SPACE}"


def to_displacy(doc: Doc, key: str = CONCEPTS) -> dict[str, Any]:
    """For `displacy.render(..., style="span", manual=True)`: the mentions, linked to concepts.

    The text is cut at each fragment's edges, so a part of a word is shown as just that.
    """
    text, mentions = doc.text, get_mentions(doc, key)
    cuts = {edge for mention in mentions for fragment in mention.fragments for edge in fragment}
    cuts |= {0, len(text), *(word.start() for word in re.finditer(r"\S+", text))}
    numbers = {offset: number for number, offset in enumerate(sorted(cuts))}
    tokens, spans = [text[start:end] for start, end in pairwise(numbers)], []
    for mention in mentions:
        # displaCy escapes the text, and nothing else.
        link = {"kb_id": escape(mention.id), "kb_url": escape(find_entry_url(mention.id) or "#")}
        for start, end in mention.fragments:
            first, after = numbers[start], numbers[end]
            spans.append(
                {"start_token": first, "end_token": after, "label": escape(mention.set), **link}
            )
            # A label that is wider than its words would cover the next one.
            lacking = round(len(mention.id) * _LABEL_SCALE) - sum(map(len, tokens[first:after]))
            tokens[after - 1] += _FIXED_SPACE * lacking
    return {"text": text, "tokens": tokens, "spans": spans}
