"""Make a document from a BioC record, given in the shape that it has in BioC JSON."""

import json
import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from itertools import accumulate
from typing import Any, NamedTuple

from ..document import Document, Passage
from .bioc_annotations import find_unread, fits, parse_annotation
from .bioc_fields import (
    Record,
    find_infon,
    get_count,
    get_infons,
    get_list,
    get_object,
    get_text,
    list_text_holders,
    to_text,
)
from .bioc_layout import lay_end_to_end
from .wording import MOST_MISPLACED

# The infon that holds, as JSON, whatever BioC has no place for.
EXTRAS = "parallel_cr"
# Tells other tools that PubMed has withdrawn the record.
DELETED = "deleted"
_OTHER_UNITS: dict[str, Callable[[str], int]] = {
    "UTF-8 bytes": lambda text: len(text.encode("utf-8", "surrogatepass")),
    "UTF-16 units": lambda text: len(text.encode("utf-16-le", "surrogatepass")) // 2,
}
_MOST_PADDING = 10_000_000


class _Stretch(NamedTuple):
    """The text of a passage or of one of its sentences."""

    offset: int
    text: str
    starts_passage: bool


def parse_record(record: Any, place: str, texts_only: bool) -> Document:
    """Raises ValueError if the record is malformed.

    With `texts_only`, annotations only show what the offsets count, and may be faulty.
    """
    document_id = to_text(get_object(record).get("id"))
    if not document_id:
        raise ValueError("this document has no id")
    try:
        return _parse_document(document_id, record, place, texts_only)
    except ValueError as error:
        raise ValueError(f"document {document_id!r}: {error}") from None


def _parse_document(document_id: str, record: Record, place: str, texts_only: bool) -> Document:
    source = re.sub(r", line \d+$", "", place)
    if "passages" not in record:
        raise ValueError('"passages" is missing')
    passages, annotations = get_list(record, "passages"), _list_annotations(record)
    try:
        document = _place_in_any_unit(document_id, passages, annotations, source)
    except ValueError as error:
        document = _repair(document_id, record, place, texts_only, error)
    if texts_only:
        document = document.with_mentions([])
    else:
        for fault in find_unread(annotations):
            warnings.warn(f"{source}: {fault}.", stacklevel=1)
    document.meta = _find_article_ids(document_id, record) | get_infons(record)
    if EXTRAS in document.meta:
        try:
            _apply_extras(document, json.loads(document.meta.pop(EXTRAS)))
        except (ValueError, TypeError, AttributeError, RecursionError):
            raise ValueError(f"the infon {EXTRAS!r} does not fit the document. Remove it") from None
    return document


def _list_annotations(record: Record) -> list[Record]:
    passages = get_list(record, "passages")
    sentences = [sentence for passage in passages for sentence in get_list(passage, "sentences")]
    holders = [*passages, *sentences, record]
    return [item for holder in holders for item in get_list(holder, "annotations")]


def _find_article_ids(document_id: str, record: Record) -> Record:
    """PubTator 3 and PMC give a full text its PMC number, and its PMID in the first passage."""
    first = next(iter(get_list(record, "passages")), {})
    pmid = to_text(record.get("pmid")) or find_infon(first, ["articleidpmid", "pmid"])
    pmcid = to_text(record.get("pmcid")) or find_infon(first, ["articleidpmc", "articleidpmcid"])
    if pmid in ("", document_id) and not pmcid:
        return {}
    ids = {"pmid": pmid, "pmcid": pmcid and f"PMC{pmcid.removeprefix('PMC')}"}
    ids["doi"] = find_infon(first, ["articleiddoi"])
    return {key: value for key, value in ids.items() if value}


def _repair(
    document_id: str, record: Record, place: str, texts_only: bool, fault: ValueError
) -> Document:
    """What can be read of a record whose offsets disagree."""
    where, n_annotations = f"{place}, document {document_id!r}", len(_list_annotations(record))
    passages, annotations = get_list(record, "passages"), _list_annotations(record)
    repaired, misplaced = record, annotations
    with suppress(ValueError):
        repaired, misplaced = lay_end_to_end(record)
    # Unless new places for the passages explain more, they stay where they are.
    with suppress(ValueError):
        text = _place(document_id, passages, [], len).text
        fitting = [annotation for annotation in annotations if fits(annotation, text)]
        if len(fitting) >= n_annotations - len(misplaced):
            repaired, misplaced = record, [item for item in annotations if not fits(item, text)]
            annotations = fitting
    if not texts_only and len(misplaced) > MOST_MISPLACED * n_annotations:
        raise fault
    if repaired is not record:
        passages, annotations = get_list(repaired, "passages"), _list_annotations(repaired)
        warnings.warn(
            f"{where}: {fault}. Its passages are laid end to end, and its annotations are moved "
            "with them.",
            stacklevel=1,
        )
    if misplaced and not texts_only:
        warnings.warn(
            f"{where}: {len(misplaced)} annotation(s) are not at their offsets, such as "
            f"{get_text(misplaced[0])!r:.80}, and are left out.",
            stacklevel=1,
        )
    return _place(document_id, passages, [] if texts_only else annotations, len)


def fill_gap(length: int, before_passage: bool = True) -> str:
    """What stands for the text between passages or sentences, which BioC does not hold."""
    return "\n".rjust(length) if length and before_passage else " " * length


def _place_in_any_unit(
    document_id: str, passages: list[Record], annotations: list[Record], source: str
) -> Document:
    try:
        return _place(document_id, passages, annotations, len)
    except ValueError:
        for unit, measure in _OTHER_UNITS.items():
            with suppress(ValueError):
                document = _place(document_id, passages, annotations, measure)
                warnings.warn(f"{source}: offsets count {unit}, and were converted.", stacklevel=1)
                return document
        raise


def _place(
    document_id: str,
    passages: list[Record],
    annotations: list[Record],
    measure: Callable[[str], int],
) -> Document:
    """The text, passages and mentions, if the offsets count what `measure` counts."""
    by_passage = sorted(
        (
            (_list_stretches(passage), find_infon(passage, ["type", "sectiontype"]))
            for passage in passages
        ),
        key=lambda pair: (pair[0][0].offset, bool(pair[0][0].text)),
    )
    has_text = any(stretch.text for stretches, _ in by_passage for stretch in stretches)
    pieces, spans = [], []
    offset = length = padding = 0
    for stretches, kind in by_passage if has_text else []:
        for stretch in stretches:
            gap = stretch.offset - offset
            if gap < 0 and stretch.text:
                raise ValueError(
                    f"the text at offset {stretch.offset} overlaps the one before it, which ends "
                    f"at {offset}"
                )
            gap = max(gap, 0)
            if (padding := padding + gap) > _MOST_PADDING:
                raise ValueError(f"the offset {stretch.offset} is far beyond the text before it")
            if stretch.starts_passage:
                start = length + gap
            pieces += [fill_gap(gap, stretch.starts_passage), stretch.text]
            offset += gap + measure(stretch.text)
            length += gap + len(stretch.text)
        spans.append(Passage(kind, start, length))
    text = "".join(pieces)
    index = None
    if measure is not len:
        index = {at: i for i, at in enumerate(accumulate(map(measure, text), initial=0))}
    described = [pair for item in annotations for pair in parse_annotation(item, text, index)]
    document = Document(document_id, text, passages=drop_sole_passage(spans, text))
    return document.with_mentions(described)


def drop_sole_passage(passages: list[Passage], text: str) -> list[Passage]:
    """BioC needs a passage even for a text that has no structure."""
    return [] if passages == [("", 0, len(text))] else passages


def _list_stretches(passage: Record) -> list[_Stretch]:
    found = sorted((get_count(one, "offset"), get_text(one)) for one in list_text_holders(passage))
    return [_Stretch(offset, text, i == 0) for i, (offset, text) in enumerate(found)]


def _apply_extras(document: Document, extras: Record) -> None:
    text = document.text
    pieces, position = [], 0
    for start, original in extras.get("characters", []):
        if not position <= start <= len(text) or text[start : start + len(original)].strip():
            raise ValueError
        pieces += [text[position:start], original]
        position = start + len(original)
    document.text = text = "".join([*pieces, text[position:]])
    if "passages" in extras:
        document.passages = [Passage(*passage) for passage in extras["passages"]]
    for kind, start, end in document.passages:
        is_typed = (type(kind), type(start), type(end)) == (str, int, int)
        if not (is_typed and 0 <= start <= end <= (len(text) or end)):
            raise ValueError
    document.meta.update(extras.get("meta", {}))
    document.sets = list(map(str, extras["sets"])) if "sets" in extras else None
    if extras.get("deleted"):
        document.deleted = True
        document.meta.pop(DELETED, None)
