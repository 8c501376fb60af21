"""Train and test models in worker processes, and keep each result so that a rerun resumes."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from threading import Thread

from threadpoolctl import threadpool_limits
from tqdm import tqdm

from ..errors import InputError
from ..evaluation.metric import Counts, SetMetric
from ..formats.document import Document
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
        if workers == 1:
            for job in missing:
                progress.update(_run(job, folder))
        else:
            _run_in_workers(missing, folder, workers, progress.update)


def _run_in_workers(
    jobs: Sequence[Job], folder: Path, workers: int, advance: Callable[[int], object]
) -> None:
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _prepare_worker)
    try:
        for future in as_completed([pool.submit(_run, job, folder) for job in jobs]):
            advance(future.result())
    except BrokenProcessPool as error:
        raise InputError(
            "A worker has died, perhaps for lack of memory. Run the command again to resume, "
            "with fewer --workers."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _prepare_worker() -> None:
    # Neither Ctrl-C nor the death of the command may leave a worker training.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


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
