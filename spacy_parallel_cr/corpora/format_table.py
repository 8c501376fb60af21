"""Every file format by name, with its suffixes, readers and writer.

The table is here, and not in `formats`, because DocBin is one of its rows.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from ..formats import bionlp, html, jsonl, pubtator, terminal, text
from ..formats.document import Document
from ..formats.knowtator import read_knowtator
from .docbin import read_documents

# A reader yields the error of a bad record and goes on. It raises that of a bad file.
Reader = Callable[[Path], Iterable[Document | InputError]]


@dataclass(frozen=True)
class Format:
    suffixes: tuple[str, ...] = ()
    read_texts: Reader | None = None
    read_mentions: Reader | None = None
    # A format is written either as one stream or as a folder with files for each document.
    render_stream: Callable[[Iterable[Document]], Iterable[str]] | None = None
    render_files: Callable[[Document], dict[Path, str]] | None = None
    # Given a file and the folder in which it was found, the set that its place stands for.
    name_folder_set: Callable[[Path, Path], str] | None = None


def _read_knowtator(path: Path) -> Iterator[Document]:
    document_id = re.sub(r"(?i)(\.txt)?(\.knowtator)?$", "", path.stem)
    yield Document(document_id, mentions=read_knowtator(path, ""))


FORMATS = {
    "text": Format((".txt", ".text", ".md"), read_texts=text.read_text),
    "terminal": Format(render_stream=terminal.render_terminal),
    "jsonl": Format(
        (".jsonl", ".ndjson"),
        read_texts=jsonl.read_jsonl_texts,
        read_mentions=jsonl.read_jsonl_mentions,
        render_stream=jsonl.render_jsonl,
    ),
    "bionlp": Format(
        (bionlp.SUFFIX,),
        read_mentions=bionlp.read_bionlp,
        render_files=bionlp.render_bionlp,
        name_folder_set=bionlp.name_folder_set,
    ),
    "pubtator": Format((".pubtator",), read_mentions=pubtator.read_pubtator),
    "html": Format((".html", ".htm"), render_stream=html.render_html),
    "knowtator": Format((".xml",), read_mentions=_read_knowtator),
    "docbin": Format((".spacy",), read_mentions=read_documents),
}
TEXT_READERS = {name: row.read_texts for name, row in FORMATS.items() if row.read_texts}
MENTION_READERS = {name: row.read_mentions for name, row in FORMATS.items() if row.read_mentions}
WRITABLE = [name for name, row in FORMATS.items() if row.render_stream or row.render_files]


def choose_by_suffix(path: Path, names: Iterable[str]) -> str | None:
    return next((name for name in names if path.suffix.lower() in FORMATS[name].suffixes), None)


def choose_by_name(name: str, names: Iterable[str], option: str) -> str:
    if name.lower() not in names:
        raise InputError(f"{option} {name}: choose from {', '.join(names)}.")
    return name.lower()


def list_suffixes(names: Iterable[str]) -> str:
    return ", ".join(suffix for name in names for suffix in FORMATS[name].suffixes)
