"""PubMed XML: the titles and abstracts of articles and books, and an update file's deletions."""

from collections.abc import Iterator

from ...errors import InputError
from ..decoding import decode_head
from ..document import Document
from ..streams import Readable, look_ahead, open_source, to_input
from .xml_records import Element, find_root, get_name, read_xml_records
from .xml_text import find_text, flatten_formulae, get_text, join_passages, parse_year

_DELETIONS = ("DeleteCitation", "DeleteDocument")
_CITATIONS = ("MedlineCitation", "BookDocument")
_WRAPPERS = ("PubmedArticle", "PubmedBookArticle")
# Each root element, with its records.
ROOTS = {
    **dict.fromkeys(["PubmedArticleSet", "PubmedBookArticleSet", *_WRAPPERS], _WRAPPERS),
    **dict.fromkeys(["MedlineCitationSet", "BookDocumentSet", *_CITATIONS], _CITATIONS),
}
_DATES = ("Journal/JournalIssue/PubDate", "Book/PubDate", "ArticleDate")


def read_pubmed(source: Readable) -> Iterator[Document | InputError]:
    with open_source(source) as file:
        head, file = look_ahead(file)
        root = find_root(decode_head(head, None))
        root = root if root in ROOTS else "PubmedArticleSet"
        rewound = to_input(source)._replace(file=file)
        yield from read_xml_records(rewound, root, [*ROOTS[root], *_DELETIONS], _parse_record)


def _parse_record(record: Element, place: str) -> list[Document]:
    if get_name(record) not in _DELETIONS:
        return [_parse_citation(record)]
    return [Document(pmid, deleted=True) for pmid in map(get_text, record.iter("PMID")) if pmid]


def _parse_citation(record: Element) -> Document:
    pmid = record.find("PMID" if record.tag in _CITATIONS else "*/PMID")
    if pmid is None or not get_text(pmid):
        raise ValueError(f"this <{get_name(record)}> has no <PMID>")
    citation = pmid.getparent()
    article = citation if citation.tag == "BookDocument" else citation.find("Article")
    if article is None:
        raise ValueError(f"PMID {get_text(pmid)} has no <Article>")
    flatten_formulae(citation)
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
        for path in ("ArticleIdList/ArticleId", "*/ArticleIdList/ArticleId")
        for found in record.iterfind(path)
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
