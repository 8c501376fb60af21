"""Hand a Doc's mentions to displaCy."""

import re
from html import escape
from itertools import pairwise
from typing import Any

from spacy.tokens import Doc

from ..mentions import CONCEPTS
from .formats.html import find_entry_url
from .spans import get_mentions


def to_displacy(doc: Doc, key: str = CONCEPTS) -> dict[str, Any]:
    """For `displacy.render(..., style="span", manual=True)`: the mentions, linked to concepts.

    The text is cut at each fragment's edges, so a part of a word is shown as just that.
    """
    text, mentions = doc.text, get_mentions(doc, key)
    cuts = {edge for mention in mentions for fragment in mention.fragments for edge in fragment}
    cuts |= {0, len(text), *(word.start() for word in re.finditer(r"\S+", text))}
    numbers = {offset: number for number, offset in enumerate(sorted(cuts))}
    # displaCy escapes the text, and nothing else.
    spans = [
        {
            "start_token": numbers[start],
            "end_token": numbers[end],
            "label": escape(mention.set),
            "kb_id": escape(mention.id),
            "kb_url": escape(find_entry_url(mention.id) or "#"),
        }
        for mention in mentions
        for start, end in mention.fragments
    ]
    return {"text": text, "tokens": [text[a:b] for a, b in pairwise(numbers)], "spans": spans}
