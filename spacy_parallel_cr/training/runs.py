"""Runs of `spacy train` in worker processes. A run that has finished is not repeated."""

import contextlib
import gc
import hashlib
import os
import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self, TextIO

from spacy import util
from spacy.cli.train import train

from ..corpora.examples import in_fold
from ..io.docbin import read_documents
from ..io.document import Document
from ..ontology.lexicon import SUFFIX
from ..processes import run_tasks


@dataclass(frozen=True)
class Run:
    config: Path
    corpus: Path
    lexicons: Path
    output: Path
    # 0 leaves the number to the config.
    steps: int = 0
    gpu: int = -1
    # Weights to start from, and a further corpus to learn.
    encoder: Path | None = None
    classes: Path | None = None
    fold: int = -1
    n_folds: int = 1
    # Whether the result holds or has used the lexicons, and so is outdated when they change.
    uses_lexicons: bool = False
    # Called in the worker when the training is over.
    finish: Callable[["Run"], None] | None = None

    @property
    def model(self) -> Path:
        return self.output / "model-last"

    def without_fold(self, fold: int, n_folds: int, finish: Callable[["Run"], None]) -> Self:
        """A run beside this one, which sees each of its documents as often."""
        steps = self.steps or util.load_config(self.config)["vars"]["steps"]
        return replace(
            self,
            output=fold_folder(self.output.parent, fold),
            steps=max(steps * (n_folds - 1) // n_folds, 1),
            fold=fold,
            n_folds=n_folds,
            finish=finish,
        )

    def read_held_out(self) -> list[Document]:
        documents = enumerate(read_documents(self.corpus))
        return [document for i, document in documents if in_fold(i, self.fold, self.n_folds)]

    def fingerprint(self) -> str:
        digest = hashlib.sha256(f"{self.steps} {self.fold} {self.n_folds}".encode())
        lexicons = sorted(self.lexicons.glob(f"*{SUFFIX}")) if self.uses_lexicons else []
        for path in filter(None, (self.config, self.corpus, self.encoder, self.classes, *lexicons)):
            digest.update(path.read_bytes())
        return digest.hexdigest()


def fold_folder(output: Path, fold: int) -> Path:
    return output / f"fold-{fold}"


def train_runs(runs: Sequence[Run], workers: int) -> None:
    if len(runs) > 1:
        # Workers read this when they import numpy. One thread each is faster than sharing cores.
        os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
    list(run_tasks(_train, runs, workers, max_tasks_per_child=1))


def _train(run: Run) -> None:
    stamp = run.output / "finished"
    with contextlib.redirect_stdout(_Prefixed(run.output.name, sys.stderr)):  # type: ignore[type-var]
        if stamp.is_file() and stamp.read_text() == run.fingerprint():
            print("already trained")
            return
        # An earlier result stays until this one is complete.
        output, run = run.output, replace(run, output=run.output.with_suffix(".partial"))
        shutil.rmtree(run.output, ignore_errors=True)
        # The corpus is millions of long-lived objects, which the collector would keep revisiting.
        gc.set_threshold(200_000)
        overrides = {
            "paths.train": str(run.corpus),
            "paths.dev": str(run.corpus),
            "paths.lexicons": str(run.lexicons),
            "paths.encoder": run.encoder and str(run.encoder),
            "paths.classes": run.classes and str(run.classes),
            "vars.steps": run.steps or None,
            "vars.fold": run.fold,
            "vars.n_folds": run.n_folds,
        }
        given = {key: value for key, value in overrides.items() if value is not None}
        train(run.config, run.output, use_gpu=run.gpu, overrides=given)
        # The number of steps is fixed: choosing a checkpoint would look at the held-out fold.
        shutil.rmtree(run.output / "model-best")
        if run.finish:
            run.finish(run)
        (run.output / stamp.name).write_text(run.fingerprint())
        shutil.rmtree(output, ignore_errors=True)
        run.output.rename(output)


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
