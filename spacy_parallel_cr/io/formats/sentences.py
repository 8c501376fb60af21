"""Join annotated sentences into one document."""

from collections.abc import Iterable
from typing import NamedTuple

from ...mentions import Mention
from ..document import Document, Passage


class Sentence(NamedTuple):
    text: str
    # Their offsets count from the start of the sentence.
    mentions: list[Mention]
    type: str = "sentence"


def join_sentences(document_id: str, sentences: Iterable[Sentence]) -> Document:
    """A document with a line and a passage for each sentence."""
    document, texts, start = Document(document_id), [], 0
    for text, mentions, kind in sentences:
        for mention in mentions:
            fragments = tuple((start + left, start + right) for left, right in mention.fragments)
            document.mentions.append(mention._replace(fragments=fragments))
        if text:
            document.passages.append(Passage(kind, start, start + len(text)))
            texts.append(text)
            start += len(text) + 1
    document.text = "\n".join(texts)
    return document
