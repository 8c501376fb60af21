"""The reader that gives gold documents to `spacy train`."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from spacy.language import Language
from spacy.training import Example
from spacy.util import registry

from ..errors import InputError
from ..io.docbin import read_documents, to_doc
from ..io.document import Document
from ..io.spans import get_sets
from ..text.expansion import Expansion
from ..text.tokenizer import TidyTokens, Tokenizer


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


def _expand(document: Document) -> Document:
    expansion = Expansion(TidyTokens(document.text))
    return Document(document.id, expansion.text, expansion.expand(document.mentions), document.sets)


def in_fold(position: int, fold: int, n_folds: int) -> bool:
    return position % n_folds == fold


def make_examples(nlp: Language, documents: Iterable[Document], paragraphs: bool) -> list[Example]:
    if paragraphs:
        documents = (part for whole in documents for part in split_paragraphs(whole))
    return [
        Example(nlp.make_doc(document.text), to_doc(document, Tokenizer(nlp.vocab)))
        for document in documents
    ]


def count_tokens(examples: Iterable[Example]) -> int:
    return sum(len(example.reference) for example in examples)


def balance_sets(examples: Sequence[Example]) -> list[Example]:
    """Repeat the examples of a set that has little text, by the root of how much less it has."""
    sizes: Counter[str] = Counter()
    for example in examples:
        sizes.update(dict.fromkeys(get_sets(example.reference) or (), len(example.reference)))
    repeats = {name: round((max(sizes.values()) / size) ** 0.5) for name, size in (+sizes).items()}
    return [
        example
        for example in examples
        for _ in range(max(repeats.get(name, 1) for name in get_sets(example.reference) or [""]))
    ]


@registry.readers("spacy_parallel_cr.Corpus.v1")
def make_corpus_reader(
    path: Path | None,
    paragraphs: bool = False,
    fold: int = -1,
    n_folds: int = 1,
    held_out: bool = False,
    limit: int = 0,
    extra: Path | None = None,
    extra_share: float = 0.3,
    expand_abbreviations: bool = False,
) -> Callable[[Language], Iterable[Example]]:
    """Read a DocBin, whole or cut into paragraphs with their mentions.

    With a `fold`, give the documents outside it, or with `held_out` those inside it.
    `extra` is a DocBin with other sets. The first is repeated until that is about `extra_share`
    of the tokens. `expand_abbreviations` gives the texts as `abbreviation_expander` does.
    """
    if path is None:
        raise InputError("The corpus has no path. Pass --paths.train and --paths.dev.")
    if not 0 < extra_share < 1:
        raise InputError(f"extra_share is {extra_share}. Give a number between 0 and 1.")
    # spaCy asks for the examples again for each component and each evaluation.
    examples: list[Example] = []

    def read(nlp: Language) -> list[Example]:
        documents = [
            document
            for position, document in enumerate(read_documents(Path(path)))
            if fold < 0 or in_fold(position, fold, n_folds) == held_out
        ][: limit or None]
        if expand_abbreviations:
            documents = list(map(_expand, documents))
        own = make_examples(nlp, documents, paragraphs)
        if extra is None:
            return own
        others = balance_sets(make_examples(nlp, read_documents(Path(extra)), paragraphs))
        wanted = count_tokens(others) * (1 - extra_share) / extra_share
        return own * max(round(wanted / max(count_tokens(own), 1)), 1) + others

    def get_examples(nlp: Language) -> Iterator[Example]:
        if not examples or examples[0].reference.vocab is not nlp.vocab:
            examples[:] = read(nlp)
        return iter(examples)

    return get_examples
