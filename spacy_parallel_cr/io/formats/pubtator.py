"""PubTator: a title line, an abstract line, and a line for each mention."""

import re
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from ...errors import InputError
from ...mentions import Mention
from ..decoding import decode
from ..document import Document, Passage
from ..streams import Line, Readable, read_lines
from .labels import escape_field, name_type, render_id, split_ids
from .wording import MOST_MISPLACED, check_wording, flatten, is_offset

TEXT_LINE = re.compile(r"([^|\t]+)\|([ta])\|(.*)", re.DOTALL)
_START = re.compile(rb"([^|\t]+)\|([ta])\|")
_PASSAGE_TYPES = {"t": "title", "a": "abstract"}


class _Quoted(NamedTuple):
    """A mention's line. The mention's name is the words that the line quotes."""

    mention: Mention
    ids: list[str]
    place: str


def read_pubtator(path: Readable, check_words: bool = True) -> Iterator[Document | InputError]:
    for lines in _split_records(read_lines(path)):
        try:
            yield _read_record(lines, check_words)
        except InputError as error:
            yield error


def read_quoted_pubtator(path: Path) -> Iterator[Document]:
    """Each mention once and unchecked, with the words that it quotes as its name."""
    for lines in _split_records(read_lines(path)):
        document, quoted = _parse_record(lines)
        document.mentions = [line.mention for line in quoted]
        yield document


def _split_records(lines: Iterable[Line]) -> Iterator[list[Line]]:
    """An empty line ends a record, unless the next one goes on with the same ID."""
    record: list[Line] = []
    current, is_after_gap = b"", False
    for place, data in lines:
        if not data.strip():
            is_after_gap = True
            continue
        if data.startswith(b"#") and not _START.match(data):
            continue
        start = _START.match(data)
        key = re.split(rb"[|\t]", data, maxsplit=1)[0].strip()
        is_new = key != current and (is_after_gap or start)
        if record and (is_new or (start and start[2] == b"t")):
            yield record
            record = []
        if not record:
            current = key
        record.append((place, data))
        is_after_gap = False
    if record:
        yield record


def _read_record(lines: list[Line], check_words: bool) -> Document:
    document, quoted = _parse_record(lines)
    faults = _add_mentions(document, quoted, check_words)
    if faults:
        # Spaces after a title count, unless the quoted words show that they came later.
        trimmed, _ = _parse_record([(place, data.rstrip()) for place, data in lines])
        if not _add_mentions(trimmed, quoted, check_words=True):
            return trimmed
    if len(faults) > MOST_MISPLACED * len(quoted):
        raise faults[0]
    for fault in faults:
        warnings.warn(f"{fault} This mention is left out.", stacklevel=1)
    return document


def _add_mentions(document: Document, quoted: list[_Quoted], check_words: bool) -> list[InputError]:
    """Add the mentions whose offsets fit the text, and return what is wrong with the others."""
    faults = []
    for mention, ids, place in quoted:
        words = mention.name if check_words else ""
        try:
            check_wording(document.text, mention.fragments, words, place)
        except InputError as error:
            faults.append(error)
        else:
            document.mentions += [Mention(mention.fragments, mention.set, one) for one in ids]
    return faults


def _parse_record(lines: list[Line]) -> tuple[Document, list[_Quoted]]:
    document, quoted = Document(""), []
    parts: dict[str, str] = {}
    for place, data in lines:
        line = decode(data, place)
        if found := TEXT_LINE.fullmatch(line):
            if found[2] in parts or (found[2] == "a" and not parts):
                raise InputError(f"{place}: this abstract follows no 'ID|t|title' line of its own.")
            document.id, parts[found[2]] = unquote(found[1].strip()), found[3]
            start = len(parts["t"]) + 1 if found[2] == "a" else 0
            if found[3]:
                document.text = " ".join(parts.values())
                document.passages.append(
                    Passage(_PASSAGE_TYPES[found[2]], start, len(document.text))
                )
        elif not parts:
            raise InputError(f"{place}: expected 'ID|t|title', found {line[:60]!r}.")
        elif annotation := _parse_annotation(line, document, place):
            quoted.append(annotation)
    return document, quoted


def _parse_annotation(line: str, document: Document, place: str) -> _Quoted | None:
    """None for a relation."""
    fields = [field.strip() for field in line.rstrip().split("\t")]
    where = f"{place}, document {document.id!r}"
    is_ours = unquote(fields[0]) == document.id
    # A relation has its type, two concept IDs, and in BioRED whether it is novel.
    is_relation = len(fields) in (4, 5) and fields[1][:1].isalpha()
    if is_ours and is_relation and not _quotes_text(fields, document.text):
        return None
    if len(fields) < 5 or not all(map(is_offset, fields[1:3])):
        raise InputError(
            f"{where}: expected 'ID<TAB>start<TAB>end<TAB>text<TAB>type<TAB>concept', "
            f"found {line[:60]!r}."
        )
    if not is_ours:
        raise InputError(f"{where}: this line belongs to another document, {fields[0]!r}.")
    start, end = int(fields[1]), int(fields[2])
    if start >= end:
        raise InputError(f"{where}: a span needs a start and a later end, found {start}-{end}.")
    mention = Mention(((start, end),), unquote(fields[4]), name=fields[3])
    return _Quoted(mention, split_ids(fields[5] if len(fields) > 5 else ""), where)


def _quotes_text(fields: list[str], text: str) -> bool:
    """Whether a line that looks like a relation is a mention with a broken start."""
    end, words = fields[2:4]
    return len(fields) == 5 and bool(is_offset(end)) and text.endswith(words, 0, int(end))


def render_pubtator(documents: Iterable[Document]) -> Iterator[str]:
    for document in documents:
        name, text, cut = escape_field(document.id), flatten(document.text), _end_title(document)
        lines = [f"{name}|t|{text[:cut]}", f"{name}|a|{text[cut + 1 :]}"]
        for mention in document.mentions:
            if len(mention.fragments) > 1:
                warnings.warn(
                    "PubTator gives a discontinuous mention as its covering span.", stacklevel=2
                )
            words = text[mention.start : mention.end]
            concept_id = render_id(mention.id)
            fields = name, mention.start, mention.end, words, name_type(mention), concept_id
            lines.append("\t".join(map(str, fields)))
        yield "\n".join(lines) + "\n\n"


def _end_title(document: Document) -> int:
    """The white space that becomes the one character between the title and the abstract."""
    text = document.text
    ends = [*(passage.end for passage in document.passages[:1]), text.find("\n")]
    cuts = (end for end in ends if 0 <= end < len(text) - 1 and text[end].isspace())
    # Other readers refuse a mention that is in both.
    free = (cut for cut in cuts if not any(m.start <= cut < m.end for m in document.mentions))
    return next(free, len(text))
