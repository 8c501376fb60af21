"""Write brat stand-off, with each mention's set as its type and its ID on an N line."""

from pathlib import Path

from ..document import Document
from .attributes import escape_as_word, render_attributes
from .labels import escape_field, escape_file_name, name_type
from .standoff import BRAT_SUFFIX, TEXT_SUFFIX
from .wording import flatten


def render_brat(document: Document) -> dict[Path, str]:
    spans: dict[object, int] = {}
    lines, n_links, n_attributes = [], 0, 0
    for mention in document.mentions:
        attributes = render_attributes(mention, document)
        # The IDs of one span share its T line, unless their attributes differ.
        key = mention.fragments, mention.set, bool(mention.id), frozenset(attributes.items())
        if key not in spans:
            spans[key] = len(spans) + 1
            offsets = ";".join(f"{start} {end}" for start, end in mention.fragments)
            words = " ".join(flatten(document.text[a:b]) for a, b in mention.fragments)
            lines.append(f"T{spans[key]}\t{name_type(mention)} {offsets}\t{words}\n")
            for attribute in attributes.items():
                n_attributes += 1
                name, value = map(escape_as_word, attribute)
                lines.append(f"A{n_attributes}\t{name} T{spans[key]} {value}\n")
        if mention.id:
            n_links += 1
            reference, name = escape_field(mention.id), flatten(mention.name)
            lines.append(f"N{n_links}\tReference T{spans[key]} {reference}\t{name}\n")
    stem = escape_file_name(document.id)
    return {Path(stem + TEXT_SUFFIX): document.text, Path(stem + BRAT_SUFFIX): "".join(lines)}
