"""Write BioNLP stand-off as in the CRAFT shared task: a file for each document and set."""

from pathlib import Path

from ...mentions import Mention, group_by_set
from ..document import Document
from .labels import NO_ID, escape_field, escape_file_name
from .standoff import CRAFT_SUFFIX, TEXT_SUFFIX
from .wording import flatten


def render_bionlp(document: Document) -> dict[Path, str]:
    """The document's files by relative path. A line has no set, so several get a folder each."""
    by_set = group_by_set(document.mentions)
    sets = list(dict.fromkeys([*(document.sets or ()), *by_set])) or [""]
    stem = escape_file_name(document.id)
    files = {Path(stem + TEXT_SUFFIX): document.text} if document.text else {}
    for name in sets:
        folder = escape_file_name(name) if len(sets) > 1 or document.sets is None else ""
        files[Path(folder, stem + CRAFT_SUFFIX)] = "".join(
            _render_line(number, mention, document.text)
            for number, mention in enumerate(by_set[name], 1)
        )
    return files


def _render_line(number: int, mention: Mention, text: str) -> str:
    offsets = ";".join(f"{start} {end}" for start, end in mention.fragments)
    words = " ... ".join(flatten(text[start:end]) for start, end in mention.fragments)
    return f"T{number}\t{escape_field(mention.id) or NO_ID} {offsets}\t{words}\n"
