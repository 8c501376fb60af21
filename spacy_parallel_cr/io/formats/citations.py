"""RIS and MEDLINE text, as reference managers and PubMed export them: titles and abstracts."""

import re
import warnings
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

from rispy import RisParser

from ...errors import InputError
from ..decoding import decode
from ..document import Document
from ..streams import Line, Readable, name_document, name_source, read_lines
from .xml_text import join_passages, parse_year

# A tag is padded to four characters. A line that goes on with "IL - 6 rose" has none.
RIS_LINE = re.compile(r"([A-Z][A-Z\d])\s\s-(?:\s(.*)|$)")
# Some programs write one space too few, in every line.
NARROW_RIS_LINE = re.compile(r"([A-Z][A-Z\d])\s{1,2}-(?:\s(.*)|$)")
MEDLINE_LINE = re.compile(r"(?=.{4}-)([A-Z][A-Z\d]{1,3})\s*-(?:\s(.*)|$)")
_RIS_TAGS = "TY TI T1 CT BT AB N2 ID AN DB DP DO PY Y1 JF JO T2 LA"
_MEDLINE_TAGS = "PMID TI BTI TT AB OAB DP JT LA AID LID PMC"
_END = "ER"
Fields = dict[str, list[str]]


class _Parser(RisParser):
    """Each tag gives a list of its lines, so that none is lost if the tag is repeated."""

    def __init__(self, line: re.Pattern[str], tags: str) -> None:
        names = tags.split()
        super().__init__(mapping=dict(zip(names, names)), list_tags=names, skip_unknown_tags=True)
        self.line, self.START_TAG = line, names[0]

    def parse_line(self, line: str) -> tuple[str, str] | tuple[None, str]:
        found = self.line.match(line)
        return (found[1], (found[2] or "").strip()) if found else (None, line.strip())

    def read_tag(self, data: bytes) -> str | None:
        return self.parse_line(data[:20].decode("utf-8-sig", "replace"))[0]

    def read_record(self, lines: list[Line]) -> Fields:
        texts = (decode(data, place) for place, data in lines)
        (record,) = self.parse_lines(chain(texts, [f"{_END}  -"]))  # type: ignore[arg-type]
        return {tag: [own] if isinstance(own, str) else own for tag, own in record.items()}


def read_ris(source: Readable) -> Iterator[Document | InputError]:
    parser, stem = _Parser(RIS_LINE, _RIS_TAGS), name_document(source)
    for number, lines in enumerate(_split_records(source, parser), 1):
        try:
            if parser.read_tag(lines[-1][1]) != _END:
                raise InputError(f"{lines[0][0]}: this record has no ER line. Is it cut short?")
            yield _parse_ris(parser.read_record(lines), f"{stem}-{number}")
        except InputError as error:
            yield error


def read_medline(source: Readable) -> Iterator[Document | InputError]:
    parser = _Parser(MEDLINE_LINE, _MEDLINE_TAGS)
    for lines in _split_records(source, parser):
        try:
            yield _parse_medline(parser.read_record(lines), lines[0][0])
        except InputError as error:
            yield error


def _split_records(source: Readable, parser: _Parser) -> Iterator[list[Line]]:
    record: list[Line] = []
    n_records, n_outside, first_outside = 0, 0, ""
    is_after_gap = False
    for place, data in read_lines(source):
        if parser.line is RIS_LINE and not n_records and data.startswith(b"TY -"):
            parser.line = NARROW_RIS_LINE
        tag = parser.read_tag(data)
        # In MEDLINE, an empty line before a tag ends a record. Its title must not join the last.
        is_stray = is_after_gap and tag == "TI" and _has_tag(record, "TI", parser)
        if record and (tag == parser.START_TAG or is_stray):
            yield record
            record = []
        if record or tag == parser.START_TAG:
            n_records += not record
            record.append((place, data))
        elif data.strip():
            n_outside, first_outside = n_outside + 1, first_outside or place
        if record and tag == _END:
            yield record
            record = []
        is_after_gap = not data.strip()
    if record:
        yield record
    if n_outside and not n_records:
        raise InputError(f"{name_source(source)}: no record starts with {parser.START_TAG}.")
    if n_outside:
        warnings.warn(
            f"{first_outside}: {n_outside:,} line(s) lie outside the records, and are not read.",
            stacklevel=1,
        )


def _has_tag(lines: Iterable[Line], tag: str, parser: _Parser) -> bool:
    return any(parser.read_tag(data) == tag for _, data in lines)


def _find(fields: Fields, *tags: str) -> str:
    """The text of the first of these tags that has one."""
    texts = (" ".join(filter(None, fields.get(tag, ()))) for tag in tags)
    return next(filter(None, texts), "")


def _parse_ris(fields: Fields, default_id: str) -> Document:
    find = partial(_find, fields)
    fields |= {tag: fields[tag][:1] for tag in ("DO", "ID", "AN", "DB") if tag in fields}
    is_from_pubmed = re.search(r"(?i)pubmed|medline|\bnlm\b", find("DB", "DP"))
    meta = {
        "pmid": find("AN") if is_from_pubmed and find("AN").isdecimal() else "",
        "doi": find("DO"),
        "year": parse_year(find("PY", "Y1")),
        "journal": find("JF", "JO", "T2"),
        "language": find("LA"),
    }
    abstracts = dict.fromkeys(filter(None, [find("AB"), find("N2")]))
    parts = [
        ("title", find("TI", "T1", "CT", "BT")),
        *zip(["abstract", "other_abstract"], abstracts),
    ]
    return join_passages(str(meta["pmid"] or find("DO", "ID", "AN") or default_id), parts, meta)


def _parse_medline(fields: Fields, place: str) -> Document:
    find = partial(_find, fields)
    if not (pmid := fields["PMID"][0]).isdecimal():
        raise InputError(f"{place}: expected a number as the PMID, found {pmid[:40]!r}.")
    doi = re.search(r"(\S+) \[doi\]", f"{find('AID')} {find('LID')}")
    meta = {
        "version": 1,
        "year": parse_year(find("DP")),
        "journal": find("JT"),
        "book": find("BTI"),
        "language": next(iter(fields.get("LA", ())), ""),
        "doi": doi and doi[1],
        "pmcid": find("PMC"),
    }
    parts = [("title", find("TI", "TT", "BTI")), ("abstract", find("AB"))]
    return join_passages(pmid, [*parts, ("other_abstract", find("OAB"))], meta)
