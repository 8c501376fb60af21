"""JATS, the XML of PubMed Central: an article's prose as typed passages."""

import re
from collections.abc import Iterator
from itertools import count

from ...errors import InputError
from ..document import Document
from ..streams import Readable, name_document
from .xml_records import Element, get_name, read_xml_records
from .xml_text import (
    collapse_space,
    find_text,
    flatten_formulae,
    get_text,
    join_passages,
    parse_year,
)


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


_LEFT_OUT = _names("ref-list journal-meta processing-meta permissions object-id alt-title")
_METADATA = _names("article-meta front-stub")
_PROSE_IN_METADATA = _names("title-group abstract trans-abstract kwd-group supplementary-material")
# Markup inside a word. An element that is in no list is set off by spaces.
_INLINE = _names(
    "italic bold sub sup sc underline overline strike monospace roman sans-serif fixed-case "
    "styled-content named-content abbrev xref ext-link uri email inline-formula tex-math "
    "alternatives inline-graphic private-char target x inline-supplementary-material math"
)
# These may stand in the middle of a sentence, so they follow their paragraph.
_FLOATS = _names("fig fig-group table-wrap table-wrap-group boxed-text supplementary-material fn")
# The type of the passages inside an element, unless one further in says otherwise.
_TYPES = {
    "title-group": "title",
    "abstract": "abstract",
    "trans-abstract": "other_abstract",
    "kwd-group": "keyword",
    "body": "paragraph",
    "back": "back",
    "fig": "caption",
    "fig-group": "caption",
    "table-wrap": "caption",
    "supplementary-material": "caption",
    "caption": "caption",
    "table": "table",
    "array": "table",
    "table-wrap-foot": "footnote",
    "fn": "footnote",
}
_BLOCKS = (_FLOATS | _TYPES.keys()) | _names(
    "p title article-title subtitle trans-title trans-subtitle kwd compound-kwd sec app ack notes "
    "td th entry list-item def-item disp-quote preformat code verse-line speech statement "
    "front floats-group floats-wrap sub-article response"
)
_TEX_BODY = re.compile(r"\\begin\{document\}(.*)\\end\{document\}", re.DOTALL)


def read_jats(path: Readable) -> Iterator[Document | InputError]:
    stem, numbers = name_document(path), count(1)

    def parse(article: Element, place: str) -> list[Document]:
        if get_name(article) == "error":
            raise ValueError(f"PMC sent an error in the place of an article: {get_text(article)}")
        number = next(numbers)
        return [_parse_article(article, stem if number == 1 else f"{stem}-{number}")]

    return read_xml_records(path, "pmc-articleset", ["article", "error"], parse)


def _parse_article(article: Element, default_id: str) -> Document:
    # PMC's OAI service puts articles in a namespace.
    for element in article.iter("{*}*"):
        element.tag = get_name(element)
    if not any(child.tag in ("front", "body") for child in article):
        raise ValueError("this <article> is not JATS: it has neither <front> nor <body>")
    identifiers = {
        found.get("pub-id-type"): get_text(found)
        for found in article.iterfind("front/article-meta/article-id")
    }
    pmcid = identifiers.get("pmcid") or identifiers.get("pmc")
    years = [parse_year(get_text(year)) for year in article.iterfind("front/*/pub-date/year")]
    meta = {
        "pmid": identifiers.get("pmid"),
        "pmcid": pmcid and f"PMC{pmcid.removeprefix('PMC')}",
        "doi": identifiers.get("doi"),
        "year": min(filter(None, years), default=None),
        "journal": find_text(article, "front/journal-meta//journal-title"),
    }
    _simplify_formulae(article)
    prose = _Prose()
    prose.add_block(article, "paragraph")
    document_id = meta["pmid"] or meta["pmcid"] or meta["doi"] or default_id
    return join_passages(str(document_id), prose.parts, meta)


def _simplify_formulae(article: Element) -> None:
    """Keep one form of each formula: MathML if there is any, or TeX without its preamble."""
    flatten_formulae(article)
    for tex in article.iter("tex-math"):
        if tex.getparent().find("math") is not None:
            tex.text = ""
        elif found := _TEX_BODY.search(tex.text or ""):
            tex.text = found[1].strip()


class _Prose:
    """Collects (type, text) for each paragraph, heading, caption and table cell."""

    def __init__(self) -> None:
        self.parts: list[tuple[str, str]] = []
        self.line: list[str] = []

    def add_block(self, element: Element, kind: str) -> None:
        if element.tag == "title" and kind in ("paragraph", "back"):
            kind = "heading"
        kind = _TYPES.get(element.tag, kind)
        floats: list[Element] = []
        self._add_content(element, kind, floats if element.tag in ("p", "title") else None)
        self._end_line(kind)
        for floating in floats:
            self.add_block(floating, kind)

    def _end_line(self, kind: str) -> None:
        self.parts.append((kind, collapse_space("".join(self.line))))
        self.line = []

    def _add_content(self, element: Element, kind: str, floats: list[Element] | None) -> None:
        self._add(element.text)
        for child in element:
            if element.tag not in _METADATA or child.tag in _PROSE_IN_METADATA:
                self._add_child(child, kind, floats)
            self._add(child.tail)

    def _add_child(self, child: Element, kind: str, floats: list[Element] | None) -> None:
        if child.tag in _LEFT_OUT:
            self._add(" ")
        elif child.tag in _FLOATS and floats is not None:
            self._add(" ")
            floats.append(child)
        elif child.tag in _BLOCKS:
            # A label, such as "Figure 1" or "2.3", shares the line of what it labels.
            if not _follows_label(child):
                self._end_line(kind)
            self.add_block(child, kind)
        elif child.tag in _INLINE:
            # A raised citation would otherwise be a part of the word before it.
            if child.tag == "xref" and self.line and self.line[-1][-1].isalnum():
                self._add(" ")
            self._add_content(child, kind, floats)
        else:
            self._add(" ")
            self._add_content(child, kind, floats)
            self._add(" ")

    def _add(self, text: str | None) -> None:
        if text:
            self.line.append(text)


def _follows_label(element: Element) -> bool:
    previous = element.getprevious()
    if previous is None:
        return element.getparent().tag == "caption"
    return previous.tag == "label" and element.tag in ("title", "caption", "p")
