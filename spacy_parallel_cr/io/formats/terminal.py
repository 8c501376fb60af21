"""A table of each document's mentions, for people to read."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from rich.cells import cell_len

from ...mentions import Fragments, Mention
from ..document import Document
from .attributes import render_cells

# Control characters, line separators, and the marks that reorder text.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_HEADER = ("Offsets", "Text", "Set", "ID", "Name", "Score")


def escape_controls(text: str) -> str:
    """Spell out the characters that a terminal would act on."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def render_table(rows: Iterable[Sequence[str]], right_aligned: Collection[int] = ()) -> str:
    columns = []
    for number, column in enumerate(zip(*rows)):
        cells = [escape_controls(cell) for cell in column]
        width = max(map(cell_len, cells))
        pad = str.rjust if number in right_aligned else str.ljust
        columns.append([pad(cell, width + len(cell) - cell_len(cell)) for cell in cells])
    return "".join("  ".join(row).rstrip() + "\n" for row in zip(*columns))


def render_terminal(documents: Iterable[Document]) -> Iterator[str]:
    for position, document in enumerate(documents):
        attributes = [render_cells(mention, document) for mention in document.mentions]
        names = list(dict.fromkeys(name for own in attributes for name in own))
        rows = [
            (*_describe(mention, document.text), *(own.get(name, "") for name in names))
            for mention, own in zip(document.mentions, attributes)
        ]
        count = f"{len(rows)} mention{'' if len(rows) == 1 else 's'}"
        gap = "\n" if position else ""
        table = render_table([(*_HEADER, *names), *rows]) if rows else ""
        yield f"{gap}{escape_controls(document.id)}: {count}\n{table}"


def _describe(mention: Mention, text: str) -> tuple[str, ...]:
    place = describe_place(mention.fragments, text)
    return *place, mention.set, mention.id, mention.name, f"{mention.score:.2f}"


def describe_place(fragments: Fragments, text: str) -> tuple[str, str]:
    """The offsets, and the words."""
    offsets = ",".join(f"{start}-{end}" for start, end in fragments)
    return offsets, " ... ".join(text[start:end] for start, end in fragments)
