"""A self-contained displaCy page, on which IDs link to their ontology entries."""

import re
import zlib
from collections.abc import Iterable, Iterator
from html import escape
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import quote

from spacy.displacy.render import SpanRenderer

from ...mentions import Mention
from ..document import Document
from .attributes import render_attributes

_HEAD = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Concept mentions</title>
<style>
body { font: 16px/1.7 system-ui, sans-serif; max-width: 70em; margin: 2em auto; padding: 0 1em; }
.text { white-space: pre-wrap; overflow-wrap: anywhere; }
.spans { display: inline; line-height: inherit !important; }
.piece { display: inline-grid; grid: auto / auto; grid-auto-rows: 32px; margin-bottom: 6px; }
.piece > b { grid-row: 1; }
.band, .label { grid-column: 1; margin-bottom: 2px; }
.label { font-size: 11px; line-height: 15px; padding: 0 4px; border-left: 2px solid #555;
  max-width: 22em; white-space: nowrap; overflow: hidden; text-overflow: ellipsis; }
.label a { color: inherit; }
</style>
</head>
<body>
"""
# displaCy's own labels float and cover each other once they hold names. These are grid cells, and
# displaCy's offset of a label is the number of its row.
_OPTIONS = {
    "top_offset": 2,
    "top_offset_step": 1,
    "template": {
        "span": '<span class="piece"><b>{text}</b>{span_slices}{span_starts}</span>',
        "slice": '<span class="band" style="grid-row: {top_offset}; background: {bg}"></span>',
        "start": '<span class="label" style="grid-row: {top_offset}">{label}</span>',
    },
}
# The vocabularies that have no OBO PURLs.
_PAGES = {
    "MESH:": "https://meshb.nlm.nih.gov/record/ui?ui=",
    "NCBIGene:": "https://www.ncbi.nlm.nih.gov/gene/",
    "OMIM:": "https://omim.org/entry/",
    "CVCL_": "https://www.cellosaurus.org/CVCL_",
    "dbSNP:": "https://www.ncbi.nlm.nih.gov/snp/",
    "HGNC:": "https://www.genenames.org/data/gene-symbol-report/#!/hgnc_id/HGNC:",
    "HGVS:": None,
}
_OBO_ID = re.compile(r"([A-Za-z][A-Za-z\d]*)(?::([\w.-]+)|_EXT:(\d+))", re.ASCII)


class _Mark(NamedTuple):
    start: int
    end: int
    label: str


def render_html(documents: Iterable[Document]) -> Iterator[str]:
    yield _HEAD
    for document in documents:
        text = "".join(_render_text(document))
        yield f'<h2>{escape(document.id)}</h2>\n<div class="text">{text}</div>\n'
    yield "</body>\n</html>\n"


def find_entry_url(concept_id: str) -> str | None:
    """The concept's page. An extension class has one only if it mirrors a numbered class."""
    for prefix, page in _PAGES.items():
        if concept_id.startswith(prefix):
            return page and page + quote(concept_id.removeprefix(prefix), safe="")
    if found := _OBO_ID.fullmatch(concept_id):
        return f"http://purl.obolibrary.org/obo/{found[1]}_{found[2] or found[3]}"
    return concept_id if concept_id.startswith(("http://", "https://")) else None


def _render_text(document: Document) -> Iterator[str]:
    marks, colours = [], {}
    for mention in document.mentions:
        for number, (start, end) in enumerate(mention.fragments, 1):
            label = _render_label(mention, number, render_attributes(mention, document))
            marks.append(_Mark(start, end, label))
            colours[label] = f"hsl({zlib.crc32(mention.set.encode()) % 360} 70% 85%)"
    renderer = SpanRenderer({**_OPTIONS, "colors": colours})
    position = 0
    # displaCy compares every token with every span, so it gets one group at a time.
    for group in _group_overlapping(marks):
        cuts = sorted({offset for mark in group for offset in (mark.start, mark.end)})
        pieces = [document.text[start:end] for start, end in pairwise(cuts)]
        # It leaves white space unmarked, unless a zero-width space goes with it.
        pieces = [piece if piece.strip() else f"{piece}\u200b" for piece in pieces]
        spans = [
            {"start_token": cuts.index(start), "end_token": cuts.index(end), "label": label}
            for start, end, label in group
        ]
        yield escape(document.text[position : cuts[0]])
        yield renderer.render_spans(pieces, spans, None).strip()
        position = cuts[-1]
    yield escape(document.text[position:])


def _group_overlapping(marks: Iterable[_Mark]) -> list[list[_Mark]]:
    groups: list[list[_Mark]] = []
    end = 0
    for mark in sorted(marks):
        if mark.start >= end:
            groups.append([])
        groups[-1].append(mark)
        end = max(end, mark.end)
    return groups


def link_concept(concept_id: str) -> str:
    url = find_entry_url(concept_id)
    return f'<a href="{escape(url)}">{escape(concept_id)}</a>' if url else escape(concept_id)


def _render_label(mention: Mention, fragment_number: int, attributes: dict[str, str]) -> str:
    link = link_concept(mention.id)
    set_name = "" if mention.id.startswith(f"{mention.set}:") else f"{escape(mention.set)} "
    n_fragments = len(mention.fragments)
    part = f" ({fragment_number}/{n_fragments})" if n_fragments > 1 else ""
    summary = f"{mention.name} ({mention.set}, {mention.id}, score {mention.score:.2f})"
    title = escape("\n".join([summary, *(f"{name}: {text}" for name, text in attributes.items())]))
    return f'<span title="{title}">{set_name}{link}{part}<br>{escape(mention.name)}</span>'
