"""Write brat stand-off, with each mention's set as its type and its ID on an N line."""

import re
from collections.abc import Iterator
from pathlib import Path

from ...mentions import Fragments, Mention
from ..document import Document
from .attributes import escape_as_word, render_attributes
from .labels import escape_field, escape_file_name, name_type
from .standoff import BRAT_SUFFIX, NO_DATABASE, TEXT_SUFFIX, UNBROKEN
from .wording import break_lines, flatten


def render_brat(document: Document) -> dict[Path, str]:
    spans: dict[object, int] = {}
    lines: list[str] = []
    n_links, n_attributes = 0, 0
    for mention in document.mentions:
        attributes = render_attributes(mention, document)
        # The IDs of one span share its T line, unless their attributes differ.
        key = mention.fragments, mention.set, bool(mention.id), frozenset(attributes.items())
        if key not in spans:
            spans[key] = len(spans) + 1
            lines += _render_span(spans[key], mention, document.text)
            for attribute in attributes.items():
                n_attributes += 1
                name, value = map(escape_as_word, attribute)
                lines.append(f"A{n_attributes}\t{name} T{spans[key]} {value}\n")
        if mention.id:
            n_links += 1
            reference, name = _render_reference(mention.id), flatten(mention.name)
            lines.append(f"N{n_links}\tReference T{spans[key]} {reference}\t{name}\n")
    stem = escape_file_name(document.id)
    return {Path(stem + TEXT_SUFFIX): document.text, Path(stem + BRAT_SUFFIX): "".join(lines)}


def _render_span(number: int, mention: Mention, text: str) -> Iterator[str]:
    fragments = break_lines(text, mention.fragments)
    words = " ".join(flatten(text[start:end]) for start, end in fragments)
    yield f"T{number}\t{name_type(mention)} {_render_offsets(fragments)}\t{words}\n"
    if fragments != mention.fragments:
        note = UNBROKEN + _render_offsets(mention.fragments)
        yield f"#{number}\tAnnotatorNotes T{number}\t{note}\n"


def _render_offsets(fragments: Fragments) -> str:
    return ";".join(f"{start} {end}" for start, end in fragments)


def _render_reference(concept_id: str) -> str:
    has_database = re.fullmatch("[^:]+:.+", concept_id) and not concept_id.startswith(NO_DATABASE)
    return NO_DATABASE * (not has_database) + escape_field(concept_id)
