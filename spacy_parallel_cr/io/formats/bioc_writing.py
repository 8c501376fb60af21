"""Make a BioC record from a document, in the shape that it has in BioC JSON."""

import json
import re
from bisect import bisect_left, bisect_right
from itertools import pairwise

from ...mentions import Mention
from ..document import Document, Passage
from .attributes import escape_name, render_attributes
from .bioc_annotations import is_known_infon
from .bioc_fields import Record
from .bioc_reading import DELETED, EXTRAS, drop_sole_passage, fill_gap
from .labels import split_ids

SOURCE = "spacy-parallel-cr"
# BioC JSON leaves these out too, so that it can be converted to XML.
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def build_record(document: Document) -> Record:
    text = _NOT_IN_XML.sub(" ", document.text)
    spans = _choose_passages(document, text)
    passages: list[Record] = [
        {
            "infons": {"type": kind} if kind else {},
            "offset": start,
            "text": text[start:end],
            "sentences": [],
            "annotations": [],
            "relations": [],
        }
        for kind, start, end in spans
    ]
    starts = [span.start for span in spans]
    for number, mention in enumerate(document.mentions, 1):
        passage = passages[bisect_right(starts, mention.start) - 1]
        attributes = render_attributes(mention, document)
        passage["annotations"].append(_build_annotation(str(number), mention, attributes, text))
    return {
        "id": _clean(document.id),
        "infons": _build_infons(document, text, spans),
        "passages": passages,
        "annotations": [],
        "relations": [],
    }


def _clean(value: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", value)


def _choose_passages(document: Document, text: str) -> list[Passage]:
    """Passages that do not overlap, hold all but blank text, and hold each mention whole."""
    types = {(start, end): _clean(kind) for kind, start, end in document.passages}
    cuts = sorted({0, len(text), *(min(cut, len(text)) for span in types for cut in span)})
    for mention in document.mentions:
        end = min(max(end for _, end in mention.fragments), len(text))
        del cuts[bisect_right(cuts, mention.start) : bisect_left(cuts, end)]
    marked = {cuts[bisect_right(cuts, mention.start) - 1] for mention in document.mentions}
    passages = [
        Passage(types.get((start, end), ""), start, end)
        for start, end in pairwise(cuts)
        if (start, end) in types or start in marked or text[start:end].strip()
    ]
    return passages or [Passage("", 0, len(text))]


def _build_annotation(
    number: str, mention: Mention, attributes: dict[str, str], text: str
) -> Record:
    infons = {
        "type": mention.set,
        # Without this infon, a reader would look for the ID among the attributes.
        "identifier": mention.id or ("-" if attributes else ""),
        "verbatim_identifier": mention.id if split_ids(mention.id) != [mention.id] else "",
        "name": mention.name,
        "score": str(round(float(mention.score), 4)),
        "components": ",".join(mention.source),
    }
    for name, value in attributes.items():
        infons[_clean(escape_name(name, is_known_infon(name)))] = value
    return {
        "id": number,
        "infons": {key: _clean(value) for key, value in infons.items() if value},
        "text": " ... ".join(text[start:end] for start, end in mention.fragments),
        "locations": [{"offset": start, "length": end - start} for start, end in mention.fragments],
    }


def _build_infons(document: Document, text: str, spans: list[Passage]) -> dict[str, str]:
    infons, extras = {}, dict[str, object]()
    inexact = {}
    for key, value in document.meta.items():
        if key != EXTRAS and key == _clean(key):
            infons[key] = _clean(value) if isinstance(value, str) else json.dumps(value)
        if key not in infons or infons[key] != value:
            inexact[key] = value
    if inexact:
        extras["meta"] = inexact
    if characters := _list_missing_characters(document.text, spans):
        extras["characters"] = characters
    if drop_sole_passage(spans, text[: spans[-1].end]) != document.passages:
        extras["passages"] = document.passages
    if document.sets is not None:
        extras["sets"] = document.sets
    if document.deleted:
        infons[DELETED], extras["deleted"] = "true", True
    return {**infons, EXTRAS: json.dumps(extras)} if extras else infons


def _list_missing_characters(text: str, spans: list[Passage]) -> list[tuple[int, str]]:
    """By offset, the text that a reader would not get from the passages."""
    missing, position = [], 0
    for _, start, end in spans:
        if text[position:start] != fill_gap(start - position):
            missing.append((position, text[position:start]))
        missing += [(found.start(), found[0]) for found in _NOT_IN_XML.finditer(text, start, end)]
        position = end
    return [*missing, (position, text[position:])] if position < len(text) else missing
