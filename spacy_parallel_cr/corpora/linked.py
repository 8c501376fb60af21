"""The corpora of assets/linked.yml, with our sets and IDs, split by article over all of them."""

import re
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import srsly

from ..errors import InputError
from ..io.archives import match_files, open_files
from ..io.document import Document
from ..io.formats.pubtator import read_pubtator
from ..io.identifiers import complete_id
from ..mentions import Mention
from ..resolve.variants import VARIANT
from .splits import ARTICLE
from .tmvar_ids import to_variant_id

# Keys of a document's meta: its corpus, and the sets that this marks by other guidelines.
CORPUS, DIFFERS, WEIGHT = "corpus", "differs", "weight"
_MIN_SOUND_SHARE = 0.99
_SPECIES_NOTE = re.compile(r"(?i)\(tax:\d+\)")


@dataclass(frozen=True)
class Source:
    name: str
    credit: str
    license: str
    home: str
    download: str
    labels: Mapping[str, str]
    folder: str = "linked"
    train: Sequence[str] = ()
    dev: Sequence[str] = ()
    test: Sequence[str] = ()
    kind: str = "PMID"
    article: str = ".+"
    unmarked: Mapping[str, str] = field(default_factory=dict)
    max_length: int | None = None
    differs: Sequence[str] = ()
    weight: float = 1


class Splits(NamedTuple):
    """One corpus as it was published, with a document for each article."""

    train: list[Document]
    dev: list[Document]
    test: list[Document]


class Linked:
    def __init__(self, manifest: Path, data: Path) -> None:
        content: Any = srsly.read_yaml(manifest)
        self.sources = [Source(name, **fields) for name, fields in content["corpora"].items()]
        self._data = data
        self._held_out = set(content["held_out"])
        self.leave_out: list[list[str]] = content["leave_out"]

    @cached_property
    def corpora(self) -> dict[str, Splits]:
        return {source.name: self._read_splits(source) for source in self.sources}

    def list_articles(self, *splits: str) -> set[str]:
        parts = (getattr(corpus, split) for corpus in self.corpora.values() for split in splits)
        return {document.meta[ARTICLE] for part in parts for document in part}

    def list_scored(self, split: str) -> list[Document]:
        """The documents of `dev` or `test`. An article that any corpus tests on is in no `dev`."""
        tested = self.list_articles("test") if split == "dev" else set()
        parts = (getattr(self.corpora[s.name], split) for s in self.sources if s.train)
        return [d for part in parts for d in part if d.meta[ARTICLE] not in tested]

    def merge_training(self, barred: Collection[str] = ()) -> list[Document]:
        """Each training article once, from the first corpus that has it."""
        merged: dict[str, Document] = {}
        barred = {*barred, *self._held_out, *self.list_articles("dev", "test")}
        for source in self.sources:
            for document in self.corpora[source.name].train:
                if (article := document.meta[ARTICLE]) not in barred:
                    document = _mark(_shorten(document, source.max_length), source.unmarked)
                    merged.setdefault(article, document)
        return list(merged.values())

    def _read_splits(self, source: Source) -> Splits:
        folder = self._data / source.folder
        archives = [folder / f"{source.name}.tar.gz", folder / source.download]
        archive = next((path for path in archives if path.is_file()), None)
        if archive is None:
            raise InputError(
                f"The corpus {source.name} is not in {folder}. Run `spacy project assets`, or set "
                f"PARALLEL_CR_DATA to a folder that holds {source.folder}/{archives[0].name}."
            )
        parts = source.train, source.dev, source.test
        with open_files(archive, [pattern for part in parts for pattern in part]) as files:
            for pattern in (pattern for part in parts for pattern in part):
                if not match_files(files, [pattern]):
                    raise InputError(f"{archive}: no file matches {pattern}.")
            return Splits(*(self._read_part(source, match_files(files, part)) for part in parts))

    def _read_part(self, source: Source, files: Iterable[Path]) -> list[Document]:
        passages: defaultdict[str, dict[str, Document]] = defaultdict(dict)
        # A few of the published mentions have wrong offsets, and cost themselves or their record.
        with warnings.catch_warnings(action="ignore"):
            records = [record for file in files for record in read_pubtator(file)]
        sound = [record for record in records if isinstance(record, Document)]
        if len(sound) < _MIN_SOUND_SHARE * len(records):
            raise next(record for record in records if isinstance(record, InputError))
        for record in sound:
            found = re.search(source.article, record.id)
            record.mentions = sorted(set(self._convert(record.mentions, source)))
            passages[found[0] if found else record.id].setdefault(record.text, record)
        sets = sorted(set(source.labels.values()))
        return [
            replace(
                _join(article, own.values()),
                sets=sets,
                meta={ARTICLE: f"{source.kind}:{article}", CORPUS: source.name}
                | {DIFFERS: list(source.differs), WEIGHT: source.weight},
            )
            for article, own in passages.items()
        ]

    def _convert(self, mentions: Iterable[Mention], source: Source) -> Iterator[Mention]:
        for mention in mentions:
            if name := source.labels.get(mention.set):
                concept_id = complete_id(name, _SPECIES_NOTE.sub("", mention.id))
                if name == VARIANT:
                    concept_id = to_variant_id(concept_id)
                yield Mention(mention.fragments, name, concept_id)


def _join(article: str, passages: Iterable[Document]) -> Document:
    """As one text, so that short forms keep their definitions."""
    joined = Document(article)
    for passage in passages:
        joined.text += "\n\n" * bool(joined.text)
        offset = len(joined.text)
        joined.mentions += [
            m._replace(fragments=((m.start + offset, m.end + offset),)) for m in passage.mentions
        ]
        joined.text += passage.text
    return joined


def _shorten(document: Document, max_length: int | None) -> Document:
    """Cut after the sentence that passes the limit."""
    found = max_length and re.compile(r"\.\s+(?=[A-Z(])").search(document.text, max_length)
    if not found:
        return document
    end = found.start() + 1
    mentions = [mention for mention in document.mentions if mention.end <= end]
    return replace(document, text=document.text[:end], mentions=mentions)


def _mark(document: Document, patterns: Mapping[str, str]) -> Document:
    """Add, with no ID, the mentions that this corpus leaves out by convention."""
    added = [
        Mention((found.span(),), name)
        for name, pattern in patterns.items()
        for found in re.finditer(pattern, document.text)
        if not any(m.start < found.end() and found.start() < m.end for m in document.mentions)
    ]
    return replace(document, mentions=sorted(document.mentions + added))
