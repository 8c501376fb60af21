"""The formats that a manifest can name.

Their readers give each mention the words that it quotes as its name, for `offsets` to check.
"""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from ..errors import InputError
from ..io.document import Document
from ..io.format_table import FORMATS, MENTION_READERS
from ..io.formats.brat_table import read_brat_table
from ..io.formats.entity_json import read_entity_json
from ..io.formats.gene_mention import read_gene_mention
from ..io.formats.inline_xml import read_inline_xml
from ..io.formats.pubtator import read_quoted_pubtator
from ..io.formats.sentence_table import read_sentence_table
from ..io.formats.standoff import find_bundle, read_quoted_mentions, read_standoff_text
from ..io.formats.unified_xml import read_unified_xml


def _read_brat(path: Path) -> Iterator[Document]:
    for document in read_standoff_text(path):
        document.mentions = read_quoted_mentions(list(find_bundle(path).annotations))
        yield document


_QUOTING: dict[str, Callable[[Path], Iterable[Document | InputError]]] = {
    "brat": _read_brat,
    "pubtator": read_quoted_pubtator,
    "unified-xml": read_unified_xml,
    "inline-xml": read_inline_xml,
    "entity-json": read_entity_json,
}
# These take a file of texts and the files of its annotations.
PAIRED: dict[str, Callable[[Path, list[Path]], Iterable[Document]]] = {
    "brat-table": read_brat_table,
    "gene-mention": read_gene_mention,
    "sentence-table": read_sentence_table,
}
CORPUS_FORMATS = sorted(
    {*_QUOTING, *PAIRED, *(name for name in MENTION_READERS if FORMATS[name].has_texts)}
)


def read_files(format_name: str, files: list[Path], annotations: str) -> Iterator[Document]:
    """`annotations` is a pattern that starts from the folder of each file."""
    if format_name in ("brat", "bionlp"):
        # A pattern may match several files of one document.
        files = list({find_bundle(file).files[0]: file for file in files}.values())
    for file in files:
        for document in _read_file(format_name, file, annotations):
            if isinstance(document, InputError):
                raise document
            if document.mentions and not document.text:
                raise InputError(f"{file}: the mentions of {document.id!r} come without a text.")
            if not document.deleted:
                yield document


def _read_file(format_name: str, file: Path, annotations: str) -> Iterator[Document | InputError]:
    if format_name in PAIRED:
        companions = sorted(path for path in file.parent.glob(annotations) if path.is_file())
        if not companions:
            raise InputError(f"{file}: no file beside it matches {annotations!r}.")
        yield from PAIRED[format_name](file, companions)
    elif format_name in _QUOTING:
        yield from _QUOTING[format_name](file)
    else:
        for document in MENTION_READERS[format_name](file):
            if isinstance(document, Document):
                # These readers check the words themselves, and their names are those of concepts.
                document.mentions = [mention._replace(name="") for mention in document.mentions]
            yield document
