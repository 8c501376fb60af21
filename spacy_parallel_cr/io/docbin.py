"""Documents as DocBin files."""

import json
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.util import registry
from spacy.vocab import Vocab

from ..errors import InputError
from ..mentions import CONCEPTS
from .atomic import write_file
from .docbin_stream import DOC_WEIGHT, PART_TOKENS, join_docbins, split_docbin
from .document import Document, Passage
from .spans import get_attributes, get_mentions, get_sets, set_entities, set_mentions
from .streams import Readable, name_document, name_source, open_source

TOKENIZER = "spacy_parallel_cr.Tokenizer.v1"
ID_KEY = "parallel_cr_id"
_META_KEY = "parallel_cr_meta"
_PASSAGES_KEY = "parallel_cr_passages"
# Where spaCy's span categoriser keeps its spans.
_SPANCAT_KEY = "sc"


def to_doc(document: Document, tokenizer: Callable[[str], Doc]) -> Doc:
    doc = tokenizer(document.text)
    doc.user_data[ID_KEY] = document.id
    set_mentions(doc, document.mentions, sets=document.sets, attributes=document.attributes)
    return doc


def from_doc(doc: Doc) -> Document:
    name, attributes = doc.user_data.get(ID_KEY, ""), get_attributes(doc)
    return Document(name, doc.text, get_mentions(doc), get_sets(doc), attributes=attributes)


def write_docs(docs: Iterable[Doc], path: Path) -> None:
    write_file([DocBin(store_user_data=True, docs=docs).to_bytes()], path)


def read_docs(path: Path, vocab: Vocab) -> Iterator[Doc]:
    try:
        return DocBin().from_disk(path).get_docs(vocab)
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: cannot be read as a DocBin: {error}") from None


def read_documents(path: Path) -> list[Document]:
    return [from_doc(doc) for doc in read_docs(path, Vocab())]


def render_docbin(documents: Iterable[Document]) -> Iterator[bytes]:
    """A DocBin for any spaCy pipeline: it also has the flat view of the mentions as entities."""
    return join_docbins(_pack_parts(iter(documents)))


def _pack_parts(documents: Iterator[Document]) -> Iterator[DocBin]:
    for first in documents:
        # A vocabulary of its own, since one for all would grow.
        nlp = Language(Vocab(), create_tokenizer=registry.tokenizers.get(TOKENIZER)())
        part, n_tokens = DocBin(store_user_data=True), 0
        for document in chain([first], documents):
            doc = to_doc(document, nlp.tokenizer)
            set_entities(doc)
            # MessagePack cannot hold all that JSON can, such as very large integers.
            doc.user_data[_META_KEY] = json.dumps(document.meta)
            doc.user_data[_PASSAGES_KEY] = document.passages
            part.add(doc)
            if (n_tokens := n_tokens + len(doc) + DOC_WEIGHT) > PART_TOKENS:
                break
        yield part


def read_docbin(source: Readable) -> Iterator[Document]:
    """Our own DocBins and anyone else's, whose documents are numbered if they have no ID."""
    name, stem = name_source(source), name_document(source)
    with open_source(source) as file:
        try:
            for number, doc in enumerate(split_docbin(file, name), 1):
                yield _read_doc(doc, f"{stem}-{number}")
        except (InputError, MemoryError, OSError):
            raise
        except Exception as error:
            # What is garbled fails anywhere in spaCy and MessagePack.
            reason = str(error)[:200] or "it is cut short"
            raise InputError(f"{name}: cannot be read as a DocBin: {reason}") from None


def _read_doc(doc: Doc, default_id: str) -> Document:
    document, data_of = from_doc(doc), doc.user_data.get
    document.id = str(document.id or data_of("id") or default_id)
    document.meta = json.loads(data_of(_META_KEY, "{}"))
    document.passages = [Passage(*passage) for passage in data_of(_PASSAGES_KEY, ())]
    if CONCEPTS not in doc.spans and not doc.ents:
        document.mentions = get_mentions(doc, _SPANCAT_KEY)
        document.attributes = get_attributes(doc, _SPANCAT_KEY)
    return document
