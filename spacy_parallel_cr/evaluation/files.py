"""Score a file or folder of predictions against one of gold annotations."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..components.loading import BUNDLED
from ..components.matcher import OntologyMatcher
from ..corpora.coverage import assign_sets
from ..errors import InputError, check_sets
from ..io.atomic import write_file
from ..io.document import Document
from ..io.format_table import MENTION_READERS
from ..io.formats.terminal import render_table
from ..io.formats.wording import flatten
from ..io.identifiers import PUBTATOR_PREFIXES, complete_id
from ..io.inputs import find_sources, read_source
from ..io.streams import ReadOptions
from ..mentions import MATCHER, Mention
from ..ontology.readers import read_ontology
from ..ontology.terms import Ontology
from .error_report import render_errors
from .metric import MEASURES, Hierarchy, score_mentions


def score_files(
    gold_path: Path,
    predicted_path: Path,
    *,
    sets: Sequence[str] | None,
    ontologies: Mapping[str, Path],
    warn: Callable[[str], None],
    report: Path | None,
    format_name: str | None,
    encoding: str | None = None,
) -> dict[str, Any]:
    """The result of `score_mentions`, for `sets` or else for those that the gold has.

    The errors are written to the page `report`.
    """
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{report}: the report is a web page. End its name with .html.")
    gold = read_annotations(gold_path, sets or ontologies, warn, format_name, encoding)
    predicted = read_annotations(predicted_path, sets or ontologies, warn, format_name, encoding)
    given = {name: read_ontology(path, encoding) for name, path in ontologies.items()}
    if forming := {name: o for name, o in given.items() if not has_set(gold, name, o)}:
        gold, predicted = (_form_sets(side, forming) for side in (gold, predicted))
    _complete_ids(gold.values(), predicted.values(), warn)
    hierarchies = add_bundled(given)
    gold_sets, predicted_sets = _find_sets(gold.values()), _find_sets(predicted.values())
    # Types that the ontology does not cover, and that nothing predicts, are not what was asked.
    is_formed = not gold_sets.isdisjoint(forming)
    scored = set(sets or (gold_sets & {*given, *predicted_sets} if is_formed else gold_sets))
    unlinked = settle_missing_ids(gold.values(), predicted.values(), scored, warn)
    pairs = _pair_documents(gold, predicted, warn)
    check_sets(sorted(scored), {*hierarchies, *gold_sets, *predicted_sets})
    if not scored & gold_sets:
        others = f" Its mentions are in {', '.join(sorted(gold_sets))}." if gold_sets else ""
        raise InputError(f"{gold_path}: there is no gold mention to score against.{others}")
    for names, remark in [
        (scored - gold_sets, "The gold has no mention of {}."),
        (scored - predicted_sets, "Nothing is predicted for {}."),
        (predicted_sets - {*scored, *gold_sets, *hierarchies}, "Unknown set, not scored: {}."),
        (set() if sets else gold_sets - scored, "No ontology covers {}, which is not scored."),
        (unlinked, "The gold has no concept IDs for {}: only spans are scored."),
        (
            scored - {*hierarchies, *unlinked},
            "No hierarchy for {}: only equal IDs match. Give --ontology.",
        ),
        (set(ontologies) - scored, "--ontology names {}, which is not scored."),
    ]:
        if names:
            warn(remark.format(", ".join(sorted(names))))
    if report:
        write_file(render_errors(pairs, hierarchies, scored), report)
    return score_mentions(((g.mentions, p) for g, p in pairs), hierarchies, sets=scored)


def _complete_ids(
    gold: Collection[Document], predicted: Collection[Document], warn: Callable[[str], None]
) -> None:
    for name, prefix in PUBTATOR_PREFIXES.items():
        has_prefix = [
            any(m.set == name and m.id.startswith(prefix) for d in side for m in d.mentions)
            for side in (gold, predicted)
        ]
        if has_prefix == [False, True] and name in _find_sets(gold):
            warn(f"The gold's IDs of {name} that have no prefix are read as {prefix}...")
            for document in gold:
                document.mentions = [
                    m._replace(id=complete_id(name, m.id)) if m.set == name else m
                    for m in document.mentions
                ]


def add_bundled(own: Mapping[str, Hierarchy]) -> dict[str, Hierarchy]:
    return {**OntologyMatcher().from_disk(BUNDLED / MATCHER).lexicons, **own}


def has_set(documents: Mapping[str, Document], name: str, ontology: Ontology) -> bool:
    mentions = (mention for document in documents.values() for mention in document.mentions)
    return any(mention.set == name and mention.id in ontology.terms for mention in mentions)


def _form_sets(
    documents: Mapping[str, Document], ontologies: Mapping[str, Ontology]
) -> dict[str, Document]:
    return dict(zip(documents, assign_sets(documents.values(), ontologies)[0]))


def settle_missing_ids(
    gold: Collection[Document],
    predicted: Collection[Document],
    scored: set[str],
    warn: Callable[[str], None],
) -> set[str]:
    """Drop mentions without an ID, except in the sets whose gold has none, which are returned."""
    linked = {mention.set for document in gold for mention in document.mentions if mention.id}
    unlinked = (_find_sets(gold) - linked) & scored
    for side, documents in [("gold", gold), ("predicted", predicted)]:
        n_dropped = 0
        for document in documents:
            mentions = [m for m in document.mentions if m.set in scored - unlinked]
            n_dropped += sum(not mention.id for mention in mentions)
            spans = {Mention(m.fragments, m.set, m.set) for m in document.mentions}
            document.mentions = [m for m in mentions if m.id]
            document.mentions += sorted(span for span in spans if span.set in unlinked)
        if n_dropped:
            warn(f"{n_dropped} {side} mention(s) have no concept ID, and are not scored.")
    return unlinked


def read_annotations(
    path: Path,
    named: Collection[str],
    warn: Callable[[str], None],
    format_name: str | None,
    encoding: str | None = None,
) -> dict[str, Document]:
    """The documents by ID. The sets of one document can come from several files.

    If one set is `named`, mentions that carry none belong to it.
    """
    default_set = next(iter(named)) if len(named) == 1 else ""
    documents: dict[str, Document] = {}
    origins: defaultdict[str, dict[str, Path]] = defaultdict(dict)
    for source in find_sources([path], format_name, MENTION_READERS, warn, ReadOptions(encoding)):
        file = source.files[-1]
        for part in read_source(source, MENTION_READERS):
            # A score over the readable part alone would mislead.
            if isinstance(part, InputError):
                raise part
            if part.deleted:
                continue
            part.mentions = [m._replace(set=m.set or default_set) for m in part.mentions]
            _check_complete(part, file)
            for name in sorted(_find_sets([part])):
                if name in origins[part.id]:
                    raise InputError(
                        f"{file}: document {part.id!r} already has {name} mentions from "
                        f"{origins[part.id][name]}. Give each document once."
                    )
                origins[part.id][name] = file
            documents[part.id] = _merge(documents[part.id], part) if part.id in documents else part
    if not documents:
        raise InputError(f"{path}: there is no document in it.")
    return documents


def _check_complete(document: Document, file: Path) -> None:
    if not document.id:
        raise InputError(f"{file}: a document has no ID to pair it by.")
    for mention in document.mentions:
        if not mention.set:
            raise InputError(f"{file}: its mentions carry no set. Name their one set with --sets.")


def _merge(first: Document, second: Document) -> Document:
    _check_same_text(first, second)
    sets = None if first.sets is None or second.sets is None else first.sets + second.sets
    return Document(first.id, first.text or second.text, first.mentions + second.mentions, sets)


def _check_same_text(first: Document, second: Document) -> None:
    # Neither the kind of white space nor that at the end moves an offset.
    texts = [re.sub(r"\s", " ", flatten(side.text)).rstrip() for side in (first, second)]
    if all(texts) and texts[0] != texts[1]:
        differences = (offset for offset, (a, b) in enumerate(zip(*texts)) if a != b)
        raise InputError(
            f"Document {first.id!r} has two texts, which differ from character "
            f"{next(differences, min(map(len, texts)))} on, so its offsets cannot be compared."
        )


def _pair_documents(
    gold: Mapping[str, Document], predicted: Mapping[str, Document], warn: Callable[[str], None]
) -> list[tuple[Document, list[Mention]]]:
    if gold.keys().isdisjoint(predicted):
        raise InputError(
            f"No document ID is on both sides. The gold has {_sample(gold)}, and the predictions "
            f"have {_sample(predicted)}."
        )
    if missing := gold.keys() - predicted.keys():
        warn(f"Gold documents with no prediction count as missed: {_sample(missing)}.")
    if spurious := predicted.keys() - gold.keys():
        warn(f"Predicted documents with no gold count as spurious: {_sample(spurious)}.")
    pairs = []
    for document_id in sorted({*gold, *predicted}):
        truth, guess = (side.get(document_id, Document(document_id)) for side in (gold, predicted))
        _check_same_text(truth, guess)
        # As in training, a document that is not annotated for a set says nothing about it.
        judged = [m for m in guess.mentions if truth.sets is None or m.set in truth.sets]
        pairs.append((replace(truth, text=truth.text or guess.text), judged))
    return pairs


def _find_sets(documents: Iterable[Document]) -> set[str]:
    return {mention.set for document in documents for mention in document.mentions}


def _sample(ids: Collection[str]) -> str:
    shown = ", ".join(map(repr, sorted(ids)[:3]))
    return f"{shown} and {len(ids) - 3} more" if len(ids) > 3 else shown


def render_scores(scores: Mapping[str, Any]) -> str:
    rows = [["Set", "Gold", "Predicted", "Precision", "Recall", "F1", "SER", "Exact F1"]]
    for name, row in [*scores["sets"].items(), ("Mean", scores)]:
        counts = [str(row.get(key, "")) for key in ("gold", "predicted")]
        rows.append([name, *counts, *(f"{row[measure]:.4f}" for measure in MEASURES)])
    return render_table(rows, right_aligned=range(1, len(rows[0])))
