"""How a document says what a curator has made of it, in any format that has a place for that."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..errors import InputError
from ..mentions import Mention, merge_attributes
from .decisions import PENDING, REJECTED
from .document import Document

# The attribute of a mention in an unfinished set, and the key in a document's meta.
REVIEW = "review"
# The last source of a mention that the curator accepted or added.
CURATOR = "curator"


class Judged(NamedTuple):
    """What is known to be true of a document."""

    right: list[Mention]
    wrong: list[Mention]
    # The sets of which `right` has every mention. None is all those of the corpus.
    complete: Collection[str] | None


def mark_reviewed(
    document: Document, mentions: Sequence[tuple[Mention, str]], finished: Sequence[str]
) -> Document:
    """Rejected mentions leave the document for its meta, where no reader takes them for true."""
    kept, rejected, statuses = [], [], {}
    for mention, status in mentions:
        if status == REJECTED:
            rejected.append(dict(zip(("fragments", "set", "id"), mention.key)))
            continue
        sources = [own for own in mention.source if own != CURATOR] + [CURATOR] * (
            status != PENDING
        )
        kept.append(mention._replace(source=tuple(sources)))
        if mention.set not in finished:
            statuses[mention.key] = {REVIEW: status}
    # The input may be an earlier review's export.
    earlier = {
        key: {name: value for name, value in own.items() if name != REVIEW}
        for key, own in document.attributes.items()
    }
    merged = merge_attributes(earlier, statuses)
    attributes = {m.key: merged[m.key] for m in kept if merged.get(m.key)}
    meta = document.meta | {REVIEW: {"finished": list(finished), "rejected": rejected}}
    return replace(document, mentions=kept, attributes=attributes, meta=meta)


def is_unfinished(document: Document) -> bool:
    return any(REVIEW in attributes for attributes in document.attributes.values())


def has_record(document: Document) -> bool:
    record = document.meta.get(REVIEW)
    return isinstance(record, dict) and "finished" in record


def has_review(document: Document) -> bool:
    return has_record(document) or is_unfinished(document)


def read_judged(document: Document) -> Judged:
    """A document with no sign of a review is complete, as a corpus's is."""
    statuses = {key: own[REVIEW] for key, own in document.attributes.items() if REVIEW in own}
    right = [m for m in document.mentions if statuses.get(m.key) not in (PENDING, REJECTED)]
    wrong = [m for m in document.mentions if statuses.get(m.key) == REJECTED]
    if not has_record(document):
        return Judged(right, wrong, () if statuses else document.sets)
    record = document.meta[REVIEW]
    try:
        for own in record["rejected"]:
            fragments = tuple((int(start), int(end)) for start, end in own["fragments"])
            wrong.append(Mention(fragments, str(own["set"]), str(own["id"])))
        return Judged(right, wrong, [str(name) for name in record["finished"]])
    except (KeyError, TypeError, ValueError, OverflowError):
        raise InputError(
            f'Document {document.id!r}: the "{REVIEW}" in its meta is not as a review writes it.'
        ) from None
