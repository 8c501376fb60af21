"""Every file format by name, with its suffixes, readers and writer."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..errors import InputError
from . import decisions
from .docbin import read_docbin, render_docbin
from .document import Document
from .formats import (
    bioc_json,
    bioc_xml,
    bionlp,
    brat,
    citations,
    conll,
    conll_writer,
    html,
    jats,
    jsonl,
    jsonl_writer,
    mention_table,
    pubmed,
    pubtator,
    standoff,
    tables,
    terminal,
    text,
    workbook,
)
from .formats.headers import open_workbook
from .formats.knowtator import read_knowtator
from .streams import Readable, name_document, strip_gzip

# A reader yields the error of a bad record and goes on. It raises that of a bad file.
Reader = Callable[[Readable], Iterable[Document | InputError]]


@dataclass(frozen=True)
class Format:
    suffixes: tuple[str, ...] = ()
    read: Reader | None = None
    # These take the place of `read` where only texts are wanted, or where mentions are required.
    read_texts: Reader | None = None
    read_mentions: Reader | None = None
    has_texts: bool = True
    has_mentions: bool = True
    # A format is written either as one stream or as a folder with files for each document.
    render_stream: Callable[..., Iterable[str | bytes]] | None = None
    render_files: Callable[[Document], dict[Path, str]] | None = None
    # Whether mentions can be written only with their document's text.
    needs_text: bool = True
    has_deletions: bool = False
    has_header: bool = False
    has_attributes: bool = True
    # Whether whoever reads it takes two documents with one ID for one.
    is_keyed: bool = False

    def render(
        self, documents: Iterable[Document], attribute_names: Sequence[str] | None
    ) -> Iterable[str | bytes]:
        """The stream. A header comes first, so it helps to know what attributes will follow."""
        options = {"attribute_names": attribute_names} if self.has_header else {}
        return self.render_stream(documents, **options) if self.render_stream else ()


def _read_knowtator(path: Readable) -> Iterator[Document]:
    document_id = re.sub(r"(?i)(\.txt)?(\.knowtator)?$", "", name_document(path))
    yield Document(document_id, mentions=read_knowtator(path, ""))


def _read_review(source: Readable) -> Iterator[Document]:
    # The documents under review are in one of the other formats, which need this table.
    from .review_files import read_reviewed

    return read_reviewed(source)


def _make_table_format(suffixes: tuple[str, ...], separator: str) -> Format:
    return Format(
        suffixes,
        tables.read_table,
        read_texts=partial(tables.read_table, wants_mentions=False),
        read_mentions=partial(tables.read_table, wants_mentions=True),
        render_stream=partial(mention_table.render_mentions, separator=separator),
        has_header=True,
        is_keyed=True,
        needs_text=False,
    )


_read_workbook = partial(tables.read_table, open_table=open_workbook)
FORMATS = {
    "text": Format((".txt", ".text", ".md"), text.read_text, has_mentions=False),
    "terminal": Format(render_stream=terminal.render_terminal, needs_text=False),
    "jsonl": Format(
        (".jsonl", ".ndjson"),
        jsonl.read_jsonl,
        read_texts=jsonl.read_jsonl_texts,
        read_mentions=jsonl.read_jsonl_mentions,
        render_stream=jsonl_writer.render_jsonl,
        needs_text=False,
        has_deletions=True,
    ),
    "csv": _make_table_format((".csv",), ","),
    "tsv": _make_table_format((".tsv", ".tab"), "\t"),
    "xlsx": Format(
        workbook.SUFFIXES,
        _read_workbook,
        read_texts=partial(_read_workbook, wants_mentions=False),
        read_mentions=partial(_read_workbook, wants_mentions=True),
    ),
    "json": Format(
        (),
        jsonl.read_json,
        read_texts=partial(jsonl.read_json, wants_mentions=False),
        read_mentions=partial(jsonl.read_json, wants_mentions=True),
    ),
    "medline": Format((".nbib", ".medline"), citations.read_medline, has_mentions=False),
    "ris": Format((".ris",), citations.read_ris, has_mentions=False),
    "pubmed": Format((), pubmed.read_pubmed, has_mentions=False),
    "jats": Format((".nxml",), jats.read_jats, has_mentions=False),
    "bioc-xml": Format(
        (".bioc.xml", ".bioc"),
        bioc_xml.read_bioc_xml,
        read_texts=partial(bioc_xml.read_bioc_xml, texts_only=True),
        render_stream=bioc_xml.render_bioc_xml,
        has_deletions=True,
        is_keyed=True,
    ),
    "bioc-json": Format(
        (".bioc.json",),
        bioc_json.read_bioc_json,
        read_texts=partial(bioc_json.read_bioc_json, texts_only=True),
        render_stream=bioc_json.render_bioc_json,
        has_deletions=True,
        is_keyed=True,
    ),
    "pubtator": Format(
        (".pubtator",),
        pubtator.read_pubtator,
        read_texts=partial(pubtator.read_pubtator, check_words=False),
        render_stream=pubtator.render_pubtator,
        has_attributes=False,
        is_keyed=True,
    ),
    "brat": Format(
        (standoff.BRAT_SUFFIX,),
        standoff.read_standoff,
        read_texts=standoff.read_standoff_text,
        render_files=brat.render_brat,
    ),
    "bionlp": Format(
        standoff.BIONLP_SUFFIXES,
        standoff.read_standoff,
        read_texts=standoff.read_standoff_text,
        render_files=bionlp.render_bionlp,
        has_attributes=False,
        needs_text=False,
    ),
    "conll": Format(
        (".conll", ".iob", ".iob2", ".bio"),
        conll.read_conll,
        render_stream=conll_writer.render_conll,
        has_attributes=False,
        is_keyed=True,
    ),
    "docbin": Format((".spacy",), read_docbin, render_stream=render_docbin),
    "knowtator": Format(read=_read_knowtator, has_texts=False),
    decisions.FORMAT: Format((decisions.SUFFIX,), _read_review, has_texts=False),
    "html": Format((".html", ".htm"), render_stream=html.render_html),
}
_ALIASES = {"bioc": "bioc-xml", "txt": "text", "spacy": "docbin", "nbib": "medline"}

READERS = {name: row.read for name, row in FORMATS.items() if row.read}
TEXT_READERS = {
    name: FORMATS[name].read_texts or read
    for name, read in READERS.items()
    if FORMATS[name].has_texts
}
MENTION_READERS = {
    name: FORMATS[name].read_mentions or read
    for name, read in READERS.items()
    if FORMATS[name].has_mentions
}
WRITABLE = [name for name, row in FORMATS.items() if row.render_stream or row.render_files]


def choose_by_suffix(path: Path, names: Iterable[str]) -> str | None:
    ending = strip_gzip(path).name.lower()
    return next((name for name in names if ending.endswith(FORMATS[name].suffixes)), None)


def choose_by_name(name: str, names: Collection[str], option: str) -> str:
    key = name.strip().lower().replace("_", "-")
    key = _ALIASES.get(key, key)
    if key not in names:
        raise InputError(f"{option} {name}: choose from {', '.join(names)}.")
    return key


def list_suffixes(names: Iterable[str]) -> str:
    return ", ".join(suffix for name in names for suffix in FORMATS[name].suffixes)
