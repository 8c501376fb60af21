"""A review that is being served: its state, and the file that its decisions go to."""

import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ..components.loading import ALL, describe_sets, list_reported_sets
from ..errors import InputError
from ..io.decisions import SUFFIX, Decision, Log, name_log, open_log, read_log
from ..io.review import Review, sum_text
from ..io.review_files import open_review, read_documents
from ..io.streams import ReadOptions, is_read_once
from ..jobs.recipe import Recipe


class Session:
    def __init__(self, name: str, review: Review, log: Log) -> None:
        self.name, self.review, self.log = name, review, log
        # A page that was left open must not decide on the next review at this address.
        self.checksum = sum_text(repr([log.path, review.addresses]))
        # Held by whoever reads or changes the review, from whichever tab.
        self.lock = threading.Lock()

    def save(self, decision: Decision) -> None:
        self.log.append(decision)
        self.review.apply(decision)


@contextmanager
def open_session(path: Path, log_path: Path | None, encoding: str | None) -> Iterator[Session]:
    """`path` has the documents, or is the file of an earlier review's decisions."""
    if path.suffix.lower() == SUFFIX and path.is_file() and not log_path:
        log_path, path = path, read_log(path)[0]
    if is_read_once(path) and not path.is_dir():
        raise InputError(
            "A review needs its documents again after a restart. Give a file or folder."
        )
    log_path = log_path or name_log(path)
    if log_path.suffix.lower() != SUFFIX or log_path.resolve().is_relative_to(path.resolve()):
        raise InputError(f"--decisions {log_path}: name a {SUFFIX} file that is not within {path}.")
    documents = read_documents(path, ReadOptions(encoding))
    if not any(document.mentions for document in documents):
        raise InputError(
            f"{path} has no mention to review. Make some with: parallel-cr annotate {path} "
            "--output annotated.jsonl"
        )
    with open_log(log_path, path) as log:
        yield Session(path.name, open_review(path, documents, log.earlier), log)


def choose_sets(review: Review, recipe: Recipe, warn: Callable[[str], None]) -> list[str]:
    """The sets to load: those that were asked for, and those of the documents."""
    # The pipeline is loaded again with them, and says then what it has to.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        nlp = replace(recipe, sets=None, under=[], not_under=[]).load()
    known = describe_sets(nlp)
    asked = list(known) if recipe.sets == ALL else list(recipe.sets or recipe.ontologies)
    if absent := [name for name in review.totals if name not in known]:
        warn(
            f"The pipeline has no set {', '.join(absent)}, so its concepts cannot be searched. "
            f"Give --ontology {absent[0]}=FILE, or the --model that annotated the documents."
        )
    sets = [*asked, *(name for name in sorted(review.totals) if name in known)]
    return list(dict.fromkeys(sets)) or list_reported_sets(nlp)
