"""Gold documents as DocBin files, and the reader that gives them to `spacy train`."""

import json
import re
import zlib
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from spacy.util import registry
from spacy.vocab import Vocab

from ..errors import InputError
from ..formats.document import Document, Passage
from ..formats.streams import name_document, name_source, open_source
from ..mentions import CONCEPTS, get_mentions, get_sets, set_entities, set_mentions
from ..text.tokenizer import Tokens, get_tokens

ID_KEY = "parallel_cr_id"
_META_KEY = "parallel_cr_meta"
_PASSAGES_KEY = "parallel_cr_passages"
# Where spaCy's span categoriser keeps its spans.
_SPANCAT_KEY = "sc"


def to_doc(document: Document, vocab: Vocab) -> Doc:
    doc = Tokens(document.text).to_doc(vocab)
    doc.user_data[ID_KEY] = document.id
    set_mentions(doc, document.mentions, sets=document.sets)
    return doc


def from_doc(doc: Doc) -> Document:
    return Document(
        doc.user_data.get(ID_KEY, ""), get_tokens(doc).text, get_mentions(doc), get_sets(doc)
    )


def write_docs(docs: Iterable[Doc], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.partial")
    DocBin(store_user_data=True, docs=docs).to_disk(partial)
    partial.replace(path)


def read_docs(path: Path, vocab: Vocab) -> Iterator[Doc]:
    try:
        return DocBin().from_disk(path).get_docs(vocab)
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: cannot be read as a DocBin: {error}") from None


def read_documents(path: Path) -> list[Document]:
    return [from_doc(doc) for doc in read_docs(path, Vocab())]


def render_docbin(documents: Iterable[Document]) -> Iterator[bytes]:
    """A DocBin for any spaCy pipeline: it also has the flat view of the mentions as entities."""
    docs, vocab = DocBin(store_user_data=True), Vocab()
    for document in documents:
        doc = to_doc(document, vocab)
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
        docs = list(DocBin().from_bytes(data).get_docs(Vocab()))
    except (ValueError, KeyError, TypeError, zlib.error) as error:
        raise InputError(f"{name_source(path)}: cannot be read as a DocBin: {error}") from None
    for number, doc in enumerate(docs, 1):
        document, data_of = from_doc(doc), doc.user_data.get
        document.id = str(document.id or data_of("id") or f"{name_document(path)}-{number}")
        document.meta = json.loads(data_of(_META_KEY, "{}"))
        document.passages = [Passage(*passage) for passage in data_of(_PASSAGES_KEY, ())]
        if CONCEPTS not in doc.spans and not doc.ents:
            document.mentions = get_mentions(doc, _SPANCAT_KEY)
        yield document


def split_paragraphs(document: Document) -> Iterator[Document]:
    """Cut a document at the line ends that no mention crosses."""
    covered = {i for m in document.mentions for i in range(m.start + 1, m.end)}
    cuts = [found.end() for found in re.finditer(r"\n\s*", document.text)]
    starts = [0, *(cut for cut in cuts if cut not in covered and cut < len(document.text))]
    parts = [
        Document(document.id, document.text[start:end], sets=document.sets)
        for start, end in zip(starts, [*starts[1:], None])
    ]
    for mention in document.mentions:
        i = bisect_right(starts, mention.start) - 1
        fragments = tuple((start - starts[i], end - starts[i]) for start, end in mention.fragments)
        parts[i].mentions.append(mention._replace(fragments=fragments))
    yield from parts


def in_fold(position: int, fold: int, n_folds: int) -> bool:
    return position % n_folds == fold


@registry.readers("spacy_parallel_cr.Corpus.v1")
def make_corpus_reader(
    path: Path | None,
    paragraphs: bool = False,
    fold: int = -1,
    n_folds: int = 1,
    held_out: bool = False,
    limit: int = 0,
) -> Callable[[Language], Iterable[Example]]:
    """Read a DocBin, whole or cut into paragraphs with their mentions.

    With a `fold`, give the documents outside it, or with `held_out` those inside it.
    """
    if path is None:
        raise InputError("The corpus has no path. Pass --paths.train and --paths.dev.")
    # spaCy asks for the examples again for each component and each evaluation.
    references: list[Doc] = []

    def read(nlp: Language) -> Iterator[Example]:
        if not references or references[0].vocab is not nlp.vocab:
            documents = [
                document
                for position, document in enumerate(read_documents(Path(path)))
                if fold < 0 or in_fold(position, fold, n_folds) == held_out
            ][: limit or None]
            if paragraphs:
                documents = [part for whole in documents for part in split_paragraphs(whole)]
            references[:] = [to_doc(document, nlp.vocab) for document in documents]
        for reference in references:
            yield Example(nlp.make_doc(get_tokens(reference).text), reference)

    return read
