"""The two tables of MetaboliteNER: sentences by article, and spans by sentence."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ...mentions import Mention
from ..document import Document
from .keyed_texts import look_up_text, match_lines, read_keyed_texts
from .sentences import Sentence, join_sentences

_KEY = r"([^\t]+\t[^\t]+)"
_SPAN = rf"{_KEY}\t(\d+)\t(\d+)\t([^\t]*)\s*"
# A sentence's ID starts with its section: abstract, methods, results or discussion.
_SECTIONS = "AMRD"


def read_sentence_table(path: Path, annotations: list[Path]) -> Iterator[Document]:
    """A document for each article. Mentions are unchecked, with their quoted words as name."""
    texts = read_keyed_texts(path, rf"{_KEY}\t([^\t]+)\t*", "article<TAB>sentence<TAB>text")
    sentences = {key: Sentence(text, []) for key, text in texts.items()}
    for file in annotations:
        expected = "article<TAB>sentence<TAB>start<TAB>end<TAB>words"
        for place, found in match_lines(file, _SPAN, expected):
            mention = Mention(((int(found[2]), int(found[3])),), "", name=found[4])
            look_up_text(sentences, found[1], place, path).mentions.append(mention)
    articles = defaultdict(list)
    for key in sentences:
        articles[key.partition("\t")[0]].append(key)
    for article, keys in articles.items():
        yield join_sentences(article, (sentences[key] for key in sorted(keys, key=_rank_section)))


def _rank_section(key: str) -> int:
    return _SECTIONS.find(key.partition("\t")[2][0])
