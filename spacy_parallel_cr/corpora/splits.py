"""Say which article a document is from, and keep each article on one side of a split."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

from ..errors import InputError
from ..io.decoding import decode
from ..io.document import Document
from ..io.streams import read_lines
from .manifest import Articles

ARTICLE = "article"
_TEST_SHARE = 0.2


def name_articles(
    documents: Iterable[Document], corpus: str, articles: Articles, map_files: Iterable[Path]
) -> None:
    """Set `meta["article"]`. Only an article with a public ID can be another corpus's too."""
    lines = (decode(data, place) for file in map_files for place, data in read_lines(file))
    matches = (re.search(articles.map_line, line) for line in lines)
    renamed = {found["id"]: found["article"] for found in matches if found}
    if articles.map and not renamed:
        raise InputError(f"Corpus {corpus}: no line of {articles.map} matches 'map_line'.")
    for document in documents:
        name, kind = str(document.meta.get(ARTICLE) or document.id), corpus
        # What `write_aggregate` wrote has its full name already.
        if document.meta.get(ARTICLE) and ":" in name:
            continue
        if found := re.search(articles.pattern, name):
            name, kind = found[found.lastindex or 0], articles.kind or corpus
        document.meta[ARTICLE] = f"{kind}:{renamed.get(name, name)}"


def list_articles(documents: Iterable[Document]) -> set[str]:
    return {document.meta[ARTICLE] for document in documents}


def draw_split(documents: list[Document], seed: int) -> tuple[list[Document], list[Document]]:
    """Training and test documents. A fifth of the articles are tested on, in whatever order."""
    ranked = sorted(
        list_articles(documents),
        key=lambda article: hashlib.sha256(f"{seed} {article}".encode()).digest(),
    )
    chosen = set(ranked[: max(1, round(_TEST_SHARE * len(ranked)))])
    train = [document for document in documents if document.meta[ARTICLE] not in chosen]
    return train, [document for document in documents if document.meta[ARTICLE] in chosen]
