"""Tell a file's format by how it starts."""

import json
import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE

from .conll import MARKER, TAG
from .pubtator import TEXT_LINE
from .tables import find_separator

_XML_ROOTS = {
    "pubmed": (
        *("PubmedArticleSet", "PubmedArticle", "PubmedBookArticleSet", "PubmedBookArticle"),
        *("MedlineCitationSet", "MedlineCitation"),
    ),
    "jats": ("article", "pmc-articleset", "OAI-PMH"),
    "bioc-xml": ("collection",),
    "knowtator": ("annotations", "knowtator-project"),
}
_XML_START = re.compile(
    r"(?>\s+|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\]\s*)?>)*<(?:[\w.-]+:)?([\w.-]+)[\s/>]",
    re.DOTALL,
)
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_BIOC_KEY = re.compile(r'"(documents|PubTator3)"\s*:\s*\[|"(infons|offset)"\s*:')
_STANDOFF_LINE = re.compile(r"T\d+\t\S+ \d+ \d+")
_ZLIB_MAGIC = b"\x78\x9c"


def recognise(head: bytes) -> str | None:
    """The name of the format, if the first bytes of a file give it away."""
    if head.startswith(_ZLIB_MAGIC):
        return "docbin"
    # Every sign of a format is ASCII. XML may be UTF-16, and the other readers name the encoding.
    for mark in (BOM_UTF8, BOM_UTF16_LE, BOM_UTF16_BE):
        head = head.removeprefix(mark)
    text = head.replace(b"\0", b"").decode("ascii", "replace")
    if root := _XML_START.match(text):
        return next((name for name, roots in _XML_ROOTS.items() if root[1] in roots), None)
    lines = [line for line in re.split(r"[\r\n]+", text, maxsplit=100)[:100] if line.strip()]
    if _JSON_START.match(text):
        return "bioc-json" if _BIOC_KEY.search(text) and not _is_record(lines[0]) else "jsonl"
    if lines and not TEXT_LINE.match(lines[0]) and (separator := find_separator(lines[0])):
        return "tsv" if separator == "\t" else "csv"
    if any(TEXT_LINE.match(line) for line in lines[:5]):
        return "pubtator"
    if lines and _STANDOFF_LINE.match(lines[0]):
        return "brat"
    return "conll" if _is_conll(lines) else None


def _is_record(line: str) -> bool:
    try:
        return not {"text", "concepts", "deleted"}.isdisjoint(json.loads(line))
    except (ValueError, RecursionError):
        # A long line is cut short.
        return bool(re.match(r'\s*\{\s*"id"\s*:[^{\[]*?"text"\s*:', line))


def _is_conll(lines: list[str]) -> bool:
    if lines and MARKER.fullmatch(lines[0].strip()):
        return True
    rows = [line.split() for line in lines if not line.startswith("#")]
    tags = [row[-1] for row in rows if 1 < len(row) <= 10 and TAG.fullmatch(row[-1])]
    return len(tags) >= max(3, 0.8 * len(rows)) and any(t == "O" or "-" in t for t in tags)
