"""Train the taggers with `spacy train`: once on all documents, and once without each fold."""

import contextlib
import gc
import hashlib
import multiprocessing
import os
import shutil
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path
from typing import Any, TextIO

import spacy
from spacy.cli.train import train
from spacy.tokens import Doc

from ..corpora.docbin import ID_KEY, read_documents, write_docs
from ..corpora.examples import in_fold
from ..mentions import MATCHER

DEFAULT_CONFIG = Path(str(files("spacy_parallel_cr.configs") / "default.cfg"))
HELD_OUT = "held-out.spacy"
FINAL = "final"


@dataclass(frozen=True)
class Job:
    config: Path
    corpus: Path
    lexicons: Path
    output: Path
    steps: int
    fold: int
    n_folds: int
    encoder: Path | None
    classes: Path | None

    def fingerprint(self) -> str:
        settings = f"{self.steps} {self.fold} {self.n_folds}".encode()
        paths = self.config, self.corpus, self.encoder, self.classes
        inputs = b"".join(path.read_bytes() for path in paths if path)
        return hashlib.sha256(settings + inputs).hexdigest()


def train_taggers(
    config: Path,
    corpus: Path,
    lexicons: Path,
    output: Path,
    steps: int,
    n_folds: int,
    workers: int,
    encoder: Path | None = None,
    classes: Path | None = None,
) -> None:
    """Write output/final, and output/fold-N with its held-out predictions.

    Each run starts from the weights `encoder`, and also learns the corpus `classes`, if they are
    given. A run that finished with the same config and inputs is not repeated.
    """
    # A fold sees each of its documents as often as the final run does.
    fold_steps = steps * (n_folds - 1) // n_folds
    final = Job(config, corpus, lexicons, output / FINAL, steps, -1, n_folds, encoder, classes)
    jobs = [final] + [
        replace(final, output=fold_folder(output, fold), steps=fold_steps, fold=fold)
        for fold in range(n_folds)
    ]
    # Workers read this when they import numpy. One thread each is faster than sharing cores.
    os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(workers, context, max_tasks_per_child=1) as pool:
        list(pool.map(_run, jobs))


def fold_folder(output: Path, fold: int) -> Path:
    return output / f"fold-{fold}"


def _run(job: Job) -> None:
    stamp = job.output / "finished"
    with contextlib.redirect_stdout(_Prefixed(job.output.name, sys.stderr)):  # type: ignore[type-var]
        if stamp.is_file() and stamp.read_text() == job.fingerprint():
            print("already trained")
            return
        shutil.rmtree(job.output, ignore_errors=True)
        # The corpus is millions of long-lived objects, which the collector would keep revisiting.
        gc.set_threshold(200_000)
        overrides = {
            "paths.train": str(job.corpus),
            "paths.dev": str(job.corpus),
            "paths.lexicons": str(job.lexicons),
            "paths.encoder": job.encoder and str(job.encoder),
            "paths.classes": job.classes and str(job.classes),
            "vars.steps": job.steps,
            "vars.fold": job.fold,
            "vars.n_folds": job.n_folds,
        }
        train(job.config, job.output, overrides=overrides)
        # The number of steps is fixed: choosing a checkpoint would look at the held-out fold.
        shutil.rmtree(job.output / "model-best")
        if job.fold >= 0:
            _predict_held_out(job)
        stamp.write_text(job.fingerprint())


def _predict_held_out(job: Job) -> None:
    nlp = spacy.load(job.output / "model-last", exclude=[MATCHER, "harmoniser"])

    def predict(document_id: str, text: str) -> Doc:
        doc = nlp(text)
        doc.user_data[ID_KEY] = document_id
        return doc

    documents = enumerate(read_documents(job.corpus))
    held_out = [document for i, document in documents if in_fold(i, job.fold, job.n_folds)]
    write_docs(
        (predict(document.id, document.text) for document in held_out), job.output / HELD_OUT
    )


class _Prefixed:
    """Marks each line of a run's log, since several runs share the terminal."""

    def __init__(self, prefix: str, stream: TextIO) -> None:
        self.prefix = prefix
        self.stream = stream

    def write(self, text: str) -> None:
        for line in filter(str.strip, text.splitlines()):
            print(f"[{self.prefix}] {line}", file=self.stream, flush=True)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)
