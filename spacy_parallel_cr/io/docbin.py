"""Documents as DocBin files."""

import json
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.util import registry
from spacy.vocab import Vocab

from ..errors import InputError
from ..mentions import CONCEPTS
from .atomic import write_file
from .document import Document, Passage
from .spans import get_attributes, get_mentions, get_sets, set_entities, set_mentions
from .streams import check_expansion, name_document, name_source, open_source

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
    docs = DocBin(store_user_data=True)
    nlp = Language(Vocab(), create_tokenizer=registry.tokenizers.get(TOKENIZER)())
    for document in documents:
        doc = to_doc(document, nlp.tokenizer)
        set_entities(doc)
        # MessagePack cannot hold all that JSON can, such as very large integers.
        doc.user_data[_META_KEY] = json.dumps(document.meta)
        doc.user_data[_PASSAGES_KEY] = document.passages
        docs.add(doc)
    yield docs.to_bytes()


def read_docbin(path: Path) -> Iterator[Document]:
    """Our own DocBins and anyone else's, whose documents are numbered if they have no ID."""
    with open_source(path) as file:
        data = file.read()
    try:
        _check_unpacked_size(data, name_source(path))
        docs = list(DocBin().from_bytes(data).get_docs(Vocab()))
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, zlib.error) as error:
        raise InputError(f"{name_source(path)}: cannot be read as a DocBin: {error}") from None
    for number, doc in enumerate(docs, 1):
        document, data_of = from_doc(doc), doc.user_data.get
        document.id = str(document.id or data_of("id") or f"{name_document(path)}-{number}")
        document.meta = json.loads(data_of(_META_KEY, "{}"))
        document.passages = [Passage(*passage) for passage in data_of(_PASSAGES_KEY, ())]
        if CONCEPTS not in doc.spans and not doc.ents:
            document.mentions = get_mentions(doc, _SPANCAT_KEY)
            document.attributes = get_attributes(doc, _SPANCAT_KEY)
        yield document


def _check_unpacked_size(data: bytes, name: Path) -> None:
    unpacker, size, step = zlib.decompressobj(), 0, 1 << 14
    for start in range(0, len(data), step):
        size += len(unpacker.decompress(data[start : start + step]))
        check_expansion(len(data), size, name)
