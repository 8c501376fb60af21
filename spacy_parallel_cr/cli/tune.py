"""`parallel-cr train --base`"""

import warnings
from collections.abc import Callable, Collection
from pathlib import Path

from spacy.language import Language

from ..components.annotating import find_fault
from ..components.loading import (
    find_working_pipeline,
    get_matcher,
    list_reported_sets,
    select_sets,
)
from ..errors import InputError
from ..io.document import Document
from ..processes import use_one_thread
from ..training.reviewed_corpus import Reviewed, Sorter
from ..training.tuning import (
    Comparison,
    Tuner,
    get_harmoniser,
    list_folds,
    render_comparison,
    render_lessons,
)
from .messages import Messages

MAX_CHARACTERS = 5_000_000
# A smaller fall in F1 is as likely to be chance.
_NOTABLE_FALL = 0.02


def tune(
    load: Callable[[], Language],
    given: Collection[str],
    read: Callable[[Path], list[Document]],
    train_path: Path,
    dev_path: Path | None,
    is_partial: bool,
    messages: Messages,
) -> tuple[Language, str]:
    """The base with what it has learned, and a table of its scores. `given` has ontology files."""
    nlp = load()
    harmoniser, reported = get_harmoniser(nlp), list_reported_sets(nlp)
    sorter = Sorter(nlp, given, messages.warn)

    def read_sorted(path: Path, adds: bool) -> list[Reviewed]:
        return sorter.sort(_check_size(read(path), path, nlp.max_length), is_partial, adds)

    training = read_sorted(train_path, adds=True)
    marked = {m.set for own in training for m in (*own.judged.right, *own.judged.wrong)}
    if not (sets := sorted(marked)):
        raise InputError(f"{train_path}: no mention is marked, accepted or rejected.")
    training = [own for own in training if any(map(own.teaches, sets))]
    splits = [(training, read_sorted(dev_path, adds=False))] if dev_path else list_folds(training)
    for line in render_lessons(training, sets).splitlines():
        messages.tell(line)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        copy = load()
    for each in nlp, copy:
        get_matcher(each).lexicons = get_matcher(each).lexicons | sorter.lexicons
    tuner = Tuner(copy, sets)
    with use_one_thread():
        comparison = tuner.compare(splits)
        harmoniser.tunings = tuner.fit(training)
    for each in {nlp, find_working_pipeline(nlp)}:
        select_sets(each, [*reported, *sets])
    is_complete = all(name in (own.judged.complete or ()) for own in training for name in sets)
    return nlp, _report(comparison, dev_path, is_complete, messages)


def _check_size(documents: list[Document], path: Path, max_length: int) -> list[Document]:
    if (size := sum(len(document.text) for document in documents)) > MAX_CHARACTERS:
        raise InputError(
            f"{path} has {size:,} characters, and --base takes {MAX_CHARACTERS:,}. Give fewer "
            "documents. So large a corpus may do better without --base."
        )
    for document in documents:
        if fault := find_fault(document, max_length):
            raise InputError(f"{path}: {fault}")
    return documents


def _report(comparison: Comparison, dev: Path | None, is_complete: bool, messages: Messages) -> str:
    n_documents, before, after = comparison
    if not (after := {name: own for name, own in after.items() if own["gold"]}):
        cause = "no held-out document has a right mention of these sets"
        cause = cause if n_documents else "one document cannot be held out"
        messages.warn(f"There are no scores: {cause}.")
        return ""
    for name in after:
        if after[name]["f1"] < before[name]["f1"] - _NOTABLE_FALL:
            messages.warn(f"{name} scores lower than before. Review more, or keep to the base.")
    heading = f"of {dev}" if dev else "that were each held out from what was learned"
    caveat = "Where a document is not complete, only the places that were decided count.\n"
    return (
        f"For the exact words and ID, on {n_documents:,} document(s) {heading}:\n"
        + render_comparison(before, after)
        + caveat * (not is_complete and not dev)
    )
