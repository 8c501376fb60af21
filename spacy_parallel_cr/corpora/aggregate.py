"""Corpora from many sources, with checked offsets, common classes and splits by article."""

import json
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..io.archives import match_files, open_files
from ..io.atomic import write_file
from ..io.docbin import render_docbin
from ..io.document import Document
from ..io.formats.bioc_xml import render_bioc_xml
from ..mentions import Fragments, Mention
from .aggregate_formats import read_files
from .manifest import ANY_LABEL, Entry, Manifest, read_manifest
from .offsets import repair_offsets
from .splits import ARTICLE, draw_split, list_articles, name_articles

MANIFEST = Path(str(files("spacy_parallel_cr.assets") / "aggregate.yml"))
# The folder of the archives, within the data folder.
ARCHIVES = "corpora"
BUNDLED_CLASSES = ["Chemical", "GeneProtein", "Variant"]
# Shorter texts, such as a heading, can be the same in different articles.
MIN_UNIQUE_LENGTH = 200


@dataclass
class Report:
    """What a corpus's files hold, and what became of it."""

    documents: int = 0
    labels: Counter[str] = field(default_factory=Counter)
    repaired: list[str] = field(default_factory=list)
    unrepaired: list[str] = field(default_factory=list)
    # Mentions that repeat another's offsets and class.
    duplicates: int = 0
    # Training documents that were left out for their article, with their numbers of mentions.
    withheld: Counter[str] = field(default_factory=Counter)


@dataclass
class Corpus:
    name: str
    train: list[Document]
    test: list[Document]
    # What the corpus annotates exhaustively, and which of that the studies use it for.
    classes: list[str]
    study: list[str]
    bundle: bool = False
    credit: str = ""
    license: str = ""
    report: Report = field(default_factory=Report)


def read_aggregate(
    manifest: Path,
    data: Path,
    *,
    names: Collection[str] | None = None,
    warn: Callable[[str], None] = warnings.warn,
) -> list[Corpus]:
    """The corpora in the manifest's order. Those without a `path` are in `data`/corpora.

    A corpus's splits depend on the manifest and on its own files alone.
    """
    plan = read_manifest(manifest)
    known = [entry.name for entry in plan.entries]
    if unknown := [name for name in names or () if name not in known]:
        raise InputError(
            f"{manifest} has no corpus {unknown[0]!r}. Choose from {', '.join(known)}."
        )
    corpora = []
    for entry in plan.entries:
        is_wanted = names is None or entry.name in names
        if is_wanted and (source := _find_source(entry, plan, data, warn)):
            corpora.append(_read_corpus(entry, plan, source, warn))
    _check_sides(corpora, manifest)
    _warn_of_leaks(corpora, plan, warn)
    return corpora


def _find_source(
    entry: Entry, plan: Manifest, data: Path, warn: Callable[[str], None]
) -> Path | None:
    if entry.path:
        source = plan.path.parent / Path(entry.path).expanduser()
        if not source.exists():
            raise InputError(f"{plan.path}, corpus {entry.name}: {source} does not exist.")
        return source
    archive = f"{entry.name}.tar.gz"
    for name in filter(None, (archive, entry.download)):
        if (data / ARCHIVES / name).is_file():
            return data / ARCHIVES / name
    fetch = f"Run `spacy project assets{'' if entry.bundle else ' --extra'}`"
    message = (
        f"{entry.name} is not in {data / ARCHIVES}. {fetch if entry.url else 'Give its path'}, "
        f"or set PARALLEL_CR_DATA to a folder that holds {ARCHIVES}/{archive}."
    )
    if entry.bundle:
        raise InputError(f"The corpus {message}")
    warn(f"Skipped a corpus: {message}")
    return None


def _read_corpus(entry: Entry, plan: Manifest, source: Path, warn: Callable[[str], None]) -> Corpus:
    place = f"{plan.path}, corpus {entry.name}"
    try:
        train, test = _read_sides(entry, source, place, warn)
    except OSError as error:
        raise InputError(f"{error.filename}: cannot be read: {error.strerror}.") from None
    documents = [*train, *test]
    report = Report(len(documents), Counter(m.set for d in documents for m in d.mentions))
    classes = entry.classes or sorted(filter(None, report.labels))
    study = classes if entry.study is None else entry.study
    if not report.labels:
        raise InputError(f"{place}: its files have no mentions.")
    if not classes:
        raise InputError(f"{place}: no mention has a label. Give `labels: {{'*': CLASS}}`.")
    if unknown := sorted(set(study) - set(classes)):
        raise InputError(f"{place}: 'study' has {unknown[0]}, but its classes are {classes}.")
    if unused := sorted(entry.labels.keys() - report.labels.keys() - {ANY_LABEL}):
        warn(f"{place}: no mention has the label {unused[0]!r}. It has {sorted(report.labels)}.")
    listed = {label.lower() for label in entry.labels}
    if recased := [n for n in sorted(report.labels.keys() - entry.labels) if n.lower() in listed]:
        warn(f"{place}: 'labels' has {recased[0]!r} only in another case. List each spelling.")
    if entry.articles.kind and all(d.meta[ARTICLE].startswith(f"{entry.name}:") for d in documents):
        warn(f"{place}: no ID, such as {documents[0].id!r}, matches the 'pattern' of 'articles'.")
    for document in documents:
        document.text = _match_line_ends(document)
        document.mentions = _convert_mentions(document, entry, report)
        # A document may say that it is annotated for some of the labels alone.
        declared = {name for label in document.sets or () for name in _map_label(label, entry)}
        document.sets = [name for name in classes if document.sets is None or name in declared]
        document.meta["corpus"] = entry.name
    if report.unrepaired:
        warn(
            f"{entry.name}: left out {len(report.unrepaired)} mention(s) whose offsets cannot be "
            f"repaired, such as {report.unrepaired[0]}."
        )
    if entry.files:
        train, test = draw_split(train, plan.seed)
    tested = list_articles(test)
    if shared := sorted(list_articles(train) & tested):
        warn(
            f"{entry.name}: {len(shared)} article(s), such as {shared[0]}, are in both splits. "
            "They are kept for testing only."
        )
    barred = plan.held_out | tested
    for document in train:
        if document.meta[ARTICLE] in barred:
            report.withheld[document.id] += len(document.mentions)
    train = [document for document in train if document.meta[ARTICLE] not in barred]
    if not train:
        raise InputError(f"{place}: no article is left for training that is not also tested on.")
    return Corpus(
        entry.name, train, test, classes, study, entry.bundle, entry.credit, entry.license, report
    )


def _read_sides(
    entry: Entry, source: Path, place: str, warn: Callable[[str], None]
) -> tuple[list[Document], list[Document]]:
    """A corpus that has no split of its own is all on the first side."""
    sides = entry.train or entry.files, entry.test
    maps = [entry.articles.map] if entry.articles.map else []
    with open_files(source, [*sides[0], *sides[1], *maps]) as available:

        def find(patterns: list[str]) -> list[Path]:
            found = match_files(available, patterns)
            if patterns and not found:
                raise InputError(f"{place}: no file in {source} matches {' or '.join(patterns)}.")
            # A download's patterns are alternatives, for archives that are packed differently.
            for pattern in patterns if entry.path else ():
                if not match_files(found, [pattern]):
                    warn(f"{place}: no file in {source} matches {pattern}.")
            return found

        train, test = (list(read_files(entry.format, find(p), entry.annotations)) for p in sides)
        name_articles([*train, *test], entry.name, entry.articles, find(maps))
    if not train or (entry.test and not test):
        raise InputError(f"{place}: the {'test ' if train else ''}files have no documents.")
    return train, test


def _match_line_ends(document: Document) -> str:
    """The text with the line ends for which its offsets were counted."""
    if "\r\n" not in document.text:
        return document.text
    return max(
        (document.text, document.text.replace("\r\n", "\n")),
        key=lambda text: sum(text[m.start : m.end] == m.name for m in document.mentions if m.name),
    )


def _map_label(label: str, entry: Entry) -> list[str]:
    return entry.labels.get(label, entry.labels.get(ANY_LABEL, []) if entry.labels else [label])


def _convert_mentions(document: Document, entry: Entry, report: Report) -> list[Mention]:
    mentions, text = [], document.text
    for mention in document.mentions:
        given = tuple((start, end + entry.inclusive_ends) for start, end in mention.fragments)
        fragments = repair_offsets(text, given, mention.name)
        if fragments != given:
            fault = f"{document.id}: {mention.set or 'mention'} {mention.name!r} at "
            fault += _describe(text, given)
            if fragments is None:
                report.unrepaired.append(fault)
                continue
            report.repaired.append(f"{fault} is now at {_describe(text, fragments)}")
        mentions += [Mention(fragments, name) for name in _map_label(mention.set, entry) if name]
    unique = sorted(set(mentions))
    report.duplicates += len(mentions) - len(unique)
    return unique


def _describe(text: str, fragments: Fragments) -> str:
    return "; ".join(f"{start}-{end} ({text[start:end]!r})" for start, end in fragments)


def _check_sides(corpora: list[Corpus], manifest: Path) -> None:
    tested = {article: corpus for corpus in corpora for article in list_articles(corpus.test)}
    for corpus in corpora:
        if shared := sorted(list_articles(corpus.train) & tested.keys()):
            raise InputError(
                f"{manifest}: {corpus.name} trains on articles that another corpus, such as "
                f"{tested[shared[0]].name}, tests on. List them under 'held_out': "
                f"{', '.join(shared)}."
            )


def _warn_of_leaks(corpora: list[Corpus], plan: Manifest, warn: Callable[[str], None]) -> None:
    """What comparing articles cannot find, because the manifest does not say what IDs are."""
    kinds = {kind for entry in plan.entries for kind in (entry.name, entry.articles.kind)}
    articles = (d.meta[ARTICLE] for corpus in corpora for d in (*corpus.train, *corpus.test))
    kinds |= {article.partition(":")[0] for article in articles}
    for kind in sorted({article.partition(":")[0] for article in plan.held_out} - kinds):
        warn(
            f"{plan.path}: 'held_out' lists {kind}, but no corpus has such articles. Give those "
            f"that have `articles: {{kind: {kind}}}`."
        )
    tested = {d.text: c.name for c in corpora for d in c.test if len(d.text) >= MIN_UNIQUE_LENGTH}
    for corpus in corpora:
        if copies := [document for document in corpus.train if document.text in tested]:
            warn(
                f"{corpus.name} trains on {len(copies)} text(s), such as {copies[0].id!r}, that "
                f"{tested[copies[0].text]} tests on. Name the kind of their IDs under 'articles', "
                "and list them under 'held_out'."
            )


def write_bundled(corpora: Iterable[Corpus], path: Path, barred: Collection[str] = ()) -> None:
    """The training documents that the bundled pipeline learns from, with its classes alone."""
    documents = [
        replace(
            document,
            mentions=[mention for mention in document.mentions if mention.set in BUNDLED_CLASSES],
            sets=[name for name in corpus.classes if name in BUNDLED_CLASSES],
        )
        for corpus in corpora
        if corpus.bundle
        for document in corpus.train
        if document.meta[ARTICLE] not in barred
    ]
    write_file(render_docbin(documents), path)


def write_aggregate(corpora: Iterable[Corpus], folder: Path) -> None:
    """Write NAME/{train,test}.{spacy,bioc.xml} for each corpus, and report.json."""
    reports: dict[str, dict[str, Any]] = {}
    for corpus in corpora:
        reports[corpus.name] = {"license": corpus.license, "credit": corpus.credit}
        for split, documents in (("train", corpus.train), ("test", corpus.test)):
            write_file(render_docbin(documents), folder / corpus.name / f"{split}.spacy")
            write_file(render_bioc_xml(documents), folder / corpus.name / f"{split}.bioc.xml")
            reports[corpus.name][split] = {
                "documents": len(documents),
                "articles": len(list_articles(documents)),
                "mentions": Counter(m.set for document in documents for m in document.mentions),
            }
        reports[corpus.name]["source"] = vars(corpus.report)
    write_file([json.dumps(reports, indent=2, ensure_ascii=False), "\n"], folder / "report.json")
