"""PubMed XML: the titles and abstracts of articles and books, and an update file's deletions."""

from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from ...errors import InputError
from ..document import Document
from .xml_records import Element, get_name, read_xml_records
from .xml_text import find_text, get_text, join_passages, parse_year

_DELETIONS = ("DeleteCitation", "DeleteDocument")
_RECORDS = ("PubmedArticle", "PubmedBookArticle", *_DELETIONS)
_DATES = ("Journal/JournalIssue/PubDate", "Book/PubDate", "ArticleDate")


def read_pubmed(path: Path) -> Iterator[Document | InputError]:
    return read_xml_records(path, "PubmedArticleSet", _RECORDS, _parse_record)


def _parse_record(record: Element, place: str) -> list[Document]:
    if get_name(record) not in _DELETIONS:
        return [_parse_citation(record)]
    return [Document(pmid, deleted=True) for pmid in map(get_text, record.iter("PMID")) if pmid]


def _parse_citation(record: Element) -> Document:
    pmid = record.find("*/PMID")
    if pmid is None or not get_text(pmid):
        raise ValueError(f"this <{get_name(record)}> has no <PMID>")
    citation = pmid.getparent()
    article = citation if citation.tag == "BookDocument" else citation.find("Article")
    if article is None:
        raise ValueError(f"PMID {get_text(pmid)} has no <Article>")
    # MathML's annotations say the formula again, in TeX.
    etree.strip_elements(article, "{*}annotation", "{*}annotation-xml", with_tail=False)
    title = find_text(article, "ArticleTitle", "VernacularTitle", "Book/BookTitle")
    vernacular = find_text(article, "VernacularTitle")
    sections = [
        (kind, text, section.get("Label", ""))
        for kind, parent, path in [
            ("abstract", article, "Abstract/AbstractText"),
            ("other_abstract", citation, "OtherAbstract/AbstractText"),
        ]
        for section in parent.iterfind(path)
        if (text := get_text(section))
    ]
    labels = [label for _, _, label in sections]
    version = pmid.get("Version", "1")
    identifiers = {
        found.get("IdType"): get_text(found)
        for found in record.iterfind("*/ArticleIdList/ArticleId")
    }
    meta = {
        "version": int(version) if version.isdecimal() else version,
        "year": parse_year(find_text(article, *_DATES)),
        "journal": find_text(article, "Journal/Title"),
        "book": find_text(article, "Book/BookTitle"),
        "language": find_text(article, "Language"),
        "doi": identifiers.get("doi") or find_text(article, "ELocationID[@EIdType='doi']"),
        "pmcid": identifiers.get("pmc"),
        "vernacular_title": vernacular if vernacular != title else "",
        "labels": labels if any(labels) else [],
    }
    parts = [("title", title), *((kind, text) for kind, text, _ in sections)]
    return join_passages(get_text(pmid), parts, meta)
