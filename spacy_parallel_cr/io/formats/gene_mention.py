"""BioCreative II Gene Mention: a file of sentences, and a file of spans."""

from collections.abc import Iterator
from pathlib import Path

from ...errors import InputError
from ...mentions import Mention
from ..document import Document
from .keyed_texts import look_up_text, match_lines, read_keyed_texts

_SPAN = r"([^|\s]+)\|(\d+) +(\d+)\s*(?:\|(.*))?"


def read_gene_mention(path: Path, annotations: list[Path]) -> Iterator[Document]:
    """A document for each sentence. Mentions have the words that they quote as their name."""
    texts = read_keyed_texts(path, r"(\S+)[ \t](.*)", "ID sentence")
    documents = {key: Document(key, text) for key, text in texts.items()}
    for file in annotations:
        for place, found in match_lines(file, _SPAN, "ID|first last|words"):
            document = look_up_text(documents, found[1], place, path)
            # The format counts no white space, and gives the last character in place of the end.
            offsets = [i for i, character in enumerate(document.text) if not character.isspace()]
            first, last = int(found[2]), int(found[3])
            if not first <= last < len(offsets):
                raise InputError(
                    f"{place}: {first} {last} is no span of a sentence that has {len(offsets)} "
                    "characters besides white space."
                )
            fragments = ((offsets[first], offsets[last] + 1),)
            document.mentions.append(Mention(fragments, "gene", name=found[4] or ""))
    yield from documents.values()
