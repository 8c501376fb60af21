"""Train and test models in worker processes, and keep each result so that a rerun resumes."""

import multiprocessing
import os
import signal
from collections.abc import Iterable, Sequence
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


def fingerprint_documents(documents: Iterable[Document]) -> str:
    return fingerprint([(d.text, [mention.fragments for mention in d.mentions]) for d in documents])


def run_jobs(jobs: Iterable[Job], folder: Path, workers: int) -> None:
    """Run, once each, the jobs that have no result in the folder yet."""
    distinct = {job.key: job for job in jobs}.values()
    missing = [job for job in distinct if not read_records(job.locate(folder))]
    # Longest first, so that no worker is left alone with a long job at the end.
    missing.sort(key=lambda job: -job.n_characters)
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(workers, context, _prepare_worker)
    progress = tqdm(
        desc=f"Training {len(missing)} of {len(distinct)} models",
        total=sum(job.n_characters for job in missing),
        bar_format="{l_bar}{bar}| {elapsed}<{remaining}",
        smoothing=0,
    )
    try:
        futures = {pool.submit(_run, job, job.locate(folder)): job for job in missing}
        for future in as_completed(futures):
            future.result()
            progress.update(futures[future].n_characters)
    except BrokenProcessPool as error:
        raise InputError(
            "A worker was killed, perhaps for lack of memory. Run the command again to resume, "
            "with fewer --workers."
        ) from error
    finally:
        progress.close()
        pool.shutdown(cancel_futures=True)


def _prepare_worker() -> None:
    threadpool_limits(1)
    # Neither Ctrl-C nor the death of the command may leave a worker training.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(job: Job, path: Path) -> None:
    predict = TAGGERS[job.tagger].train(job.train, [job.class_name], job.seed)
    metric = SetMetric(job.class_name)
    records = []
    for name, documents in job.tests.items():
        total = sum((metric.count(d.mentions, predict(d.text)) for d in documents), Counts())
        records.append((name, total.exact, total.gold, total.predicted))
    write_records(records, path)


def read_counts(job: Job, folder: Path) -> dict[str, list[int]]:
    """For each test corpus, the numbers of exact matches, gold mentions and predictions."""
    return {name: counts for name, *counts in read_records(job.locate(folder))}
