"""Tell a file's format by its suffix, or else by a start that no prose has."""

import json
import re
from itertools import dropwhile, pairwise
from pathlib import Path

from .decoding import decode_head
from .format_table import READERS, choose_by_suffix
from .formats.citations import MEDLINE_LINE, NARROW_RIS_LINE
from .formats.columns import ID_COLUMNS, simplify
from .formats.conll import MARKER, TAG
from .formats.mention_table import lists_mentions
from .formats.pubmed import ROOTS
from .formats.rows import SEPARATORS, parse_rows, split_line
from .formats.tables import rate_any_header
from .formats.xml_records import find_root
from .members import ARCHIVE_SUFFIXES, is_archive
from .streams import ReadOptions, strip_gzip
from .zips import ZIP_MAGIC

ARCHIVE = "archive"
STANDOFF = ("brat", "bionlp")
_XML_ROOTS = {
    "pubmed": tuple(ROOTS),
    "jats": ("article", "pmc-articleset", "OAI-PMH"),
    "bioc-xml": ("collection",),
    "knowtator": ("annotations", "knowtator-project"),
}
# Markup says itself which of these it is.
_MARKUP = ("jats", "bioc-xml", "bioc-json", "jsonl")
# People give these to files of any format.
_OPEN_SUFFIXES = (".txt", ".text")
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_BIOC_KEY = re.compile(
    r'"(PubTator3|infons)"\s*:|"documents"\s*:\s*\[\s*\]|"passages"\s*:\s*\[\s*\{[^}]*"offset"'
)
_BIOC_START = re.compile(r'"documents"\s*:\s*\[(?!\s*\{[^{\[]*"(?i:text|title|abstract)"\s*:)')
_STANDOFF_LINE = re.compile(r"T\d+\t\S+ \d+ \d+")
_PUBTATOR_LINE = re.compile(r"([^|\s]+) ?\|[ta]\|")
_ZLIB_MAGIC = b"\x78\x9c"
_N_LINES = 100
# Real files have slips, which their reader names.
_LEAST_SHARE = 0.8


def infer_format(path: Path, head: bytes, options: ReadOptions) -> str:
    """The result is empty if neither the name nor the first bytes tell."""
    by_name, name = choose_by_suffix(path, READERS), strip_gzip(path).name.lower()
    if name.endswith(ARCHIVE_SUFFIXES):
        return ARCHIVE
    text = decode_head(head, options.encoding)
    if by_name in _MARKUP:
        return _recognise_markup(text) or by_name
    # Many corpora have CoNLL's columns under this suffix.
    if by_name == "tsv" and not _find_separator(text, options) and _is_conll(_list_lines(text)):
        return "conll"
    if by_name and not name.endswith(_OPEN_SUFFIXES):
        return by_name
    otherwise = "json" if name.endswith(".json") else by_name or ""
    return _recognise_bytes(head, name) or _recognise_text(text, options) or otherwise


def _recognise_bytes(head: bytes, name: str) -> str | None:
    # Word's files and many others are zip files too.
    if is_archive(head) and (not head.startswith(ZIP_MAGIC) or "." not in name):
        return "xlsx" if head.startswith(ZIP_MAGIC) and b"xl/" in head else ARCHIVE
    return "docbin" if head.startswith(_ZLIB_MAGIC) else None


def _recognise_markup(text: str) -> str | None:
    if root := find_root(text):
        return next((name for name, roots in _XML_ROOTS.items() if root in roots), None)
    if not _JSON_START.match(text):
        return None
    first = _list_lines(text)[0]
    if (_BIOC_KEY.search(text) or _BIOC_START.search(text)) and not _is_record(first):
        return "bioc-json"
    # A list, or an object that goes on in the next line.
    is_spread = re.match(r"\s*(\[|.*[{\[,]\s*$)", first)
    return "json" if is_spread else "jsonl"


def _recognise_text(text: str, options: ReadOptions) -> str | None:
    if find_root(text) or _JSON_START.match(text):
        return _recognise_markup(text)
    if not (lines := _list_lines(text)):
        return None
    if _is_pubtator(lines):
        return "pubtator"
    if separator := _find_separator(text, options):
        return "tsv" if separator == "\t" else "csv"
    for first, second in pairwise([*lines[:6], ""]):
        if re.fullmatch(r"PMID- +\d+\s*", first) and MEDLINE_LINE.match(second):
            return "medline"
        if first.startswith("TY ") and all(map(NARROW_RIS_LINE.match, (first, second))):
            return "ris"
    if _STANDOFF_LINE.match(lines[0]):
        return "brat"
    return "conll" if _is_conll(lines) else None


def _list_lines(text: str) -> list[str]:
    return [
        line for line in re.split(r"[\r\n]+", text, maxsplit=_N_LINES)[:_N_LINES] if line.strip()
    ]


def _is_record(line: str) -> bool:
    try:
        return not {"text", "concepts", "deleted"}.isdisjoint(json.loads(line))
    except (ValueError, TypeError, RecursionError):
        # A long line is cut short.
        return bool(re.match(r'\s*\{\s*"id"\s*:[^{\[]*?"text"\s*:', line))


def _is_pubtator(lines: list[str]) -> bool:
    """It starts with a PMID's title, or has two lines with one ID."""
    lines = list(dropwhile(lambda line: line.startswith("#"), lines))
    starts = [_PUBTATOR_LINE.match(line) for line in lines[:5]]
    if starts and starts[0] and (starts[0][1].isdecimal() or all(starts)):
        return True
    pairs = zip(starts, lines[1:])
    return any(one and line.startswith((f"{one[1]}|a|", f"{one[1]}\t")) for one, line in pairs)


def _find_separator(text: str, options: ReadOptions) -> str | None:
    """A header's names at tabs are a table. At other signs, the rows below must agree."""
    lines = text.splitlines(keepends=True)[:_N_LINES]
    # A spreadsheet fills a title's row up with tabs.
    lines = list(dropwhile(lambda line: _is_padded_title(line, options), lines))
    for separator in SEPARATORS if lines else ():
        names = split_line(lines[0], separator)
        rating = rate_any_header(names, options)
        has_tabs = separator == "\t" and len(names) > 1
        is_certain = rating > 1 and (has_tabs or lists_mentions(names) or options.text_columns)
        has_id = rating and not set(ID_COLUMNS).isdisjoint(simplify(names))
        is_likely = has_id or (has_tabs and options.text_columns)
        if is_certain or (is_likely and _has_rows(lines, separator, names)):
            return separator
    return None


def _is_padded_title(line: str, options: ReadOptions) -> bool:
    is_padded = line.rstrip("\r\n").endswith("\t")
    return not line.strip() or (is_padded and rate_any_header(split_line(line, "\t"), options) < 2)


def _has_rows(lines: list[str], separator: str, names: list[str]) -> bool:
    """Whether the lines below the header are as wide as it, and have no prose for an ID."""
    ids = [i for i, key in enumerate(simplify(names)) if key in ID_COLUMNS]
    encoded = (("", line.encode("utf-8", "replace")) for line in lines[1:])
    parsed = parse_rows(encoded, separator, is_spaced=True, warns=False)
    rows = [row[1] for row in parsed if isinstance(row, tuple)]
    fits = [
        len(cells) == len(names) and all(len(cells[i].split()) < 2 for i in ids) for cells in rows
    ]
    return bool(fits) and sum(fits) >= _LEAST_SHARE * len(fits)


def _is_conll(lines: list[str]) -> bool:
    """Lines such as "Hepatitis B" and "Group O" end in tags too, so it takes a further sign."""
    is_marked = bool(lines) and MARKER.fullmatch(lines[0].strip())
    rows = [line.split() for line in lines if not line.startswith(("#", "-DOCSTART-"))]
    tagged = [row for row in rows if 1 < len(row) <= 10 and TAG.fullmatch(row[-1])]
    if len(tagged) < _LEAST_SHARE * len(rows):
        return False
    if is_marked:
        return bool(rows) or not lines[0].startswith("###")
    tags = [row[-1] for row in tagged]
    has_sign = any(row[-1] == "O" and re.fullmatch(r"[.,;()]", row[0]) for row in tagged)
    has_sign |= any(a[:2] == "B-" and b == f"I{a[1:]}" for a, b in pairwise(tags))
    has_tabs = all("\t" in line for line in lines if not line.startswith("#"))
    has_sign |= (
        has_tabs and "O" in tags and any(tag[:2] in ("B-", "I-", "S-", "U-") for tag in tags)
    )
    return len(tags) >= 3 and has_sign
