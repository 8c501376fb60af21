"""Give the mentions of a table the texts that lie in the same folder."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import repeat
from pathlib import Path

from ..errors import InputError
from .document import Document
from .format_table import MENTION_READERS, READERS, TEXT_READERS, Reader
from .formats.wording import check_wording
from .inputs import Source, find_sources, read_sources
from .streams import ReadOptions

_ADVICE = (
    "A table holds no texts. Put it into a folder with the texts that were annotated, and name "
    "the folder. Or use jsonl, brat or BioC."
)


def read_with_texts(
    path: Path,
    format_name: str | None,
    warn: Callable[[str], None],
    fail: Callable[[str], None],
    options: ReadOptions,
    readers: Mapping[str, Reader] = MENTION_READERS,
    admit: Callable[[Iterable[Document]], list[Document]] = list,
) -> list[tuple[Source, list[Document]]]:
    """Each annotated file's documents. Only a folder with bare mentions is searched for texts."""
    skipped: list[str] = []
    faults: defaultdict[Path, list[str]] = defaultdict(list)
    sources = find_sources([path], format_name, readers, skipped.append, options)
    corpus = [
        (source, admit(read_sources([source], readers, faults[source.path].append)))
        for source in sources
    ]
    bare = [own for _, documents in corpus for own in documents if own.mentions and not own.text]
    if bare and path.is_dir():
        annotated, skipped = {source.path for source, documents in corpus if documents}, []
        texts = defaultdict(set)
        for source in find_sources([path], None, READERS, warn, options):
            if source.format in TEXT_READERS and source.path not in annotated:
                faults[source.path] = []
                for document in read_sources([source], TEXT_READERS, faults[source.path].append):
                    texts[document.id].add(document.text)
        _add_texts(bare, texts, path, fail)
    for message in skipped:
        warn(message)
    for message in (message for own in faults.values() for message in own):
        fail(message)
    if bare and not any(own.text for _, documents in corpus for own in documents):
        raise InputError(f"{path} has mentions without their texts. {_ADVICE}")
    if lacking := [document.id for document in bare if not document.text]:
        warn(
            f"{path}: {len(lacking):,} document(s) have mentions without their text, such as "
            f"{lacking[0]!r}, and are left out."
        )
    return corpus


def _add_texts(
    documents: Iterable[Document],
    texts: Mapping[str, set[str]],
    path: Path,
    fail: Callable[[str], None],
) -> None:
    for document in documents:
        place, own = f"{path}, document {document.id!r}", texts.get(document.id, set())
        try:
            if len(own) > 1:
                raise InputError(f"{place}: {len(own)} texts have this ID.")
            for text in own:
                for mention, words in zip(document.mentions, document.quoted or repeat("")):
                    check_wording(text, mention.fragments, words, place)
                document.text = text
        except InputError as error:
            fail(str(error))
