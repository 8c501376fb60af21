"""Train and test models in worker processes, and keep each result so that a rerun resumes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from threadpoolctl import threadpool_limits
from tqdm import tqdm

from ..evaluation.metric import Counts, SetMetric
from ..io.document import Document
from ..processes import run_tasks
from .records import fingerprint, read_records, write_records
from .taggers import TAGGERS


@dataclass
class Job:
    tagger: str
    tagger_version: str
    class_name: str
    seed: int
    train: Sequence[Document]
    tests: dict[str, list[Document]]

    @cached_property
    def key(self) -> str:
        """Jobs with the same key have the same result."""
        return fingerprint(
            self.tagger,
            self.tagger_version,
            self.class_name,
            self.seed,
            fingerprint_documents(self.train),
            {name: fingerprint_documents(test) for name, test in self.tests.items()},
        )

    @property
    def n_characters(self) -> int:
        return sum(len(document.text) for document in self.train)

    def locate(self, folder: Path) -> Path:
        return folder / f"{self.key}.json"


@dataclass
class _Score:
    corpus: str
    exact: int
    gold: int
    predicted: int


def fingerprint_documents(documents: Iterable[Document]) -> str:
    return fingerprint([(d.text, [mention.fragments for mention in d.mentions]) for d in documents])


def run_jobs(jobs: Iterable[Job], folder: Path, workers: int) -> None:
    """Run, once each, the jobs that have no result in the folder yet."""
    distinct = {job.key: job for job in jobs}.values()
    missing = [job for job in distinct if not read_counts(job, folder)]
    # Longest first, so that no worker is left alone with a long job at the end.
    missing.sort(key=lambda job: -job.n_characters)
    with tqdm(
        desc=f"Training {len(missing)} of {len(distinct)} models",
        total=sum(job.n_characters for job in missing),
        bar_format="{l_bar}{bar}| {elapsed}<{remaining}",
        smoothing=0,
    ) as progress:
        run = partial(_run, folder=folder)
        for size in map(run, missing) if workers == 1 else run_tasks(run, missing, workers):
            progress.update(size)


def _run(job: Job, folder: Path) -> int:
    """Write the job's result, and give its size for the progress bar."""
    metric = SetMetric(job.class_name)
    scores = []
    with threadpool_limits(1):
        predict = TAGGERS[job.tagger].train(job.train, [job.class_name], job.seed)
        for name, documents in job.tests.items():
            total = sum((metric.count(d.mentions, predict(d.text)) for d in documents), Counts())
            scores.append(_Score(name, total.exact, total.gold, total.predicted))
    write_records(scores, job.locate(folder))
    return job.n_characters


def read_counts(job: Job, folder: Path) -> dict[str, list[int]]:
    """For each test corpus, the numbers of exact matches, gold mentions and predictions."""
    scores = read_records(job.locate(folder), _Score)
    return {score.corpus: [score.exact, score.gold, score.predicted] for score in scores}
