"""Run the designs for each tagger and class, and add the results to those in the output folder."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path

from ..corpora.aggregate import Corpus
from ..errors import InputError
from ..io.document import Document
from .designs import choose_tests, plan_steps
from .jobs import Job, fingerprint_documents, read_counts, run_jobs
from .names import Design
from .records import fingerprint, read_records, write_records
from .taggers import TAGGERS

EXPERIMENTS_FILE = "curves.json"
JOBS_FOLDER = "jobs"


@dataclass
class Experiment:
    """One design, run for one tagger and class."""

    tagger: str
    class_name: str
    design: str
    n_points: int
    seed: int
    is_quick: bool
    tagger_version: str
    data_version: str
    # The number of documents in each corpus, which is its weight in a mean.
    weights: dict[str, int]
    # Each step's corpus, its number of training documents, and its counts on each test corpus.
    steps: list[tuple[str, int, dict[str, list[int]]]] = field(default_factory=list)

    @property
    def name(self) -> tuple[str, str, str]:
        return self.tagger, self.class_name, self.design


def read_experiments(output: Path) -> list[Experiment]:
    return read_records(output / EXPERIMENTS_FILE, Experiment)


def run_experiments(
    corpora: Sequence[Corpus],
    output: Path,
    *,
    taggers: Sequence[str],
    classes: Sequence[str] | None,
    designs: Sequence[Design],
    n_points: int,
    seed: int,
    is_quick: bool,
    workers: int,
    warn: Callable[[str], None],
) -> None:
    studied = _group_by_class(corpora)
    classes = list(dict.fromkeys(classes or studied))
    for class_name in classes:
        _check_class(class_name, studied, warn)
    data_versions = {name: _fingerprint_data(group, seed) for name, group in studied.items()}
    tagger_versions = {name: TAGGERS[name].fingerprint() for name in taggers}
    planned = []
    for (tagger, version), name, design in product(tagger_versions.items(), classes, designs):
        jobs = []
        for step in plan_steps(design, studied[name], n_points, seed):
            tests = choose_tests(design, step, studied[name])
            jobs.append((step.corpus, Job(tagger, version, name, seed, step.documents, tests)))
        if jobs:
            weights = {c.name: len(c.train) + len(c.test) for c in studied[name]}
            settings = n_points, seed, is_quick, version, data_versions[name]
            planned.append((Experiment(tagger, name, design, *settings, weights), jobs))
    if not planned:
        raise InputError(f"--design {designs[0]} needs a class with several corpora.")
    # A folder that cannot be used should be found out before the training.
    folder = output / JOBS_FOLDER
    folder.mkdir(parents=True, exist_ok=True)
    read_experiments(output)
    run_jobs((job for _, jobs in planned for _, job in jobs), folder, workers)
    experiments = _keep_current(read_experiments(output), data_versions, tagger_versions, warn)
    for experiment, jobs in planned:
        experiment.steps = [(name, len(job.train), read_counts(job, folder)) for name, job in jobs]
        experiments[experiment.name] = experiment
    write_records(experiments.values(), output / EXPERIMENTS_FILE)


def _group_by_class(corpora: Sequence[Corpus]) -> dict[str, list[Corpus]]:
    """For each class, its corpora with the mentions of that class alone."""

    def restrict(documents: Sequence[Document], name: str) -> list[Document]:
        return [
            Document(d.id, d.text, [m for m in d.mentions if m.set == name], [name])
            for d in documents
            if d.sets is None or name in d.sets
        ]

    studied: dict[str, list[Corpus]] = {}
    for corpus in corpora:
        for name in corpus.study:
            train, test = restrict(corpus.train, name), restrict(corpus.test, name)
            studied.setdefault(name, []).append(replace(corpus, train=train, test=test))
    if not studied:
        raise InputError("No corpus is marked for the curves. List its classes under `study`.")
    return studied


def _check_class(
    name: str, studied: Mapping[str, Sequence[Corpus]], warn: Callable[[str], None]
) -> None:
    if name not in studied:
        raise InputError(f"Unknown class {name!r}. The manifest studies {', '.join(studied)}.")
    for corpus in studied[name]:
        for split, documents in (("training", corpus.train), ("test", corpus.test)):
            if not documents:
                raise InputError(
                    f"{corpus.name} has no {split} document for {name}. Give it more articles, "
                    f"or take {name} out of its `study` list."
                )
            if not any(document.mentions for document in documents):
                warn(f"The {split} documents of {corpus.name} have no mention of {name}.")


def _fingerprint_data(corpora: Sequence[Corpus], seed: int) -> str:
    splits = [(c.name, *map(fingerprint_documents, (c.train, c.test))) for c in corpora]
    return fingerprint(seed, splits)


def _keep_current(
    experiments: Sequence[Experiment],
    data_versions: Mapping[str, str],
    tagger_versions: Mapping[str, str],
    warn: Callable[[str], None],
) -> dict[tuple[str, str, str], Experiment]:
    """The earlier experiments that can stand beside new ones in a report."""
    kept = {
        old.name: old
        for old in experiments
        if old.data_version == data_versions.get(old.class_name)
        and old.tagger_version == tagger_versions.get(old.tagger, old.tagger_version)
    }
    if stale := {f"{old.class_name} ({old.tagger})" for old in experiments if old.name not in kept}:
        warn(
            f"The earlier curves of {', '.join(sorted(stale))} are from other data, another seed "
            "or another version of the tagger, and leave the report."
        )
    return kept
