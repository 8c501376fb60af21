"""Runs of spaCy's training loop in worker processes, each a stage of its own."""

import inspect
import io
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path
from time import monotonic
from typing import Any, Self

from spacy import require_gpu, util
from spacy.language import Language
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from threadpoolctl import threadpool_limits

from ..corpora.examples import in_fold
from ..io.docbin import read_documents
from ..io.document import Document
from ..ontology.lexicon import SUFFIX
from ..processes import run_tasks
from .stages import find_code, fingerprint, report, run_stage

DEFAULT_CONFIG = Path(str(files("spacy_parallel_cr.configs") / "default.cfg"))
# What the taggers learn, and what they predict, depends on these.
TAGGER_CODE = (
    *("text/*.py", "models/*.py", "linking/evidence.py", "corpora/examples.py"),
    *("arrays.py", "matrices.py", "mentions.py", "io/spans.py", "io/docbin.py"),
    *(f"components/{name}.py" for name in ("*tagger", "encoder", "evidence", "expansion")),
    *("components/vectors.py", "components/factories.py"),
    *("training/runs.py", "training/ontology_pretraining.py"),
)
N_REPORTS = 5
_LOGGER = "spacy_parallel_cr.ProgressLogger.v1"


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
            output=self.output.with_name(f"fold-{fold}"),
            steps=max(steps * (n_folds - 1) // n_folds, 1),
            fold=fold,
            n_folds=n_folds,
            finish=finish,
        )

    def read_held_out(self) -> list[Document]:
        return self.select_held_out(read_documents(self.corpus))

    def select_held_out(self, documents: Sequence[Document]) -> list[Document]:
        return [d for i, d in enumerate(documents) if in_fold(i, self.fold, self.n_folds)]

    def fingerprint(self) -> str:
        lexicons = sorted(self.lexicons.glob(f"*{SUFFIX}")) if self.uses_lexicons else []
        data = self.config, self.corpus, self.encoder, self.classes, *lexicons
        # A run with lexicons may run the whole pipeline when it finishes.
        patterns = ["**/*.py"] if self.uses_lexicons and self.finish else TAGGER_CODE
        code = *find_code(*patterns), self.finish and Path(inspect.getfile(self.finish))
        return fingerprint(self.steps, self.fold, self.n_folds, *data, *code)


def train_runs(runs: Sequence[Run], workers: int) -> None:
    # A lone run may use all cores.
    if len(runs) == 1:
        _run_stage(runs[0])
    else:
        list(run_tasks(_run_on_one_core, runs, workers, max_tasks_per_child=1))


def _run_on_one_core(run: Run) -> None:
    # The pool limits numpy's threads. This limits torch's too.
    with threadpool_limits(1):
        _run_stage(run)


def _run_stage(run: Run) -> None:
    run_stage(run.output, run.fingerprint(), lambda folder: _train(run, folder))


def _train(run: Run, folder: Path) -> None:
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
    config = util.load_config(run.config, given)
    config["training"]["logger"] = {"@loggers": _LOGGER, "name": run.output.name}
    config["training"]["eval_frequency"] = max(config["vars"]["steps"] // N_REPORTS, 1)
    if run.gpu >= 0:
        require_gpu(run.gpu)
    train(init_nlp(config, use_gpu=run.gpu), folder, use_gpu=run.gpu, stdout=io.StringIO())
    # The number of steps is fixed: choosing a checkpoint would look at the held-out fold.
    shutil.rmtree(folder / "model-best")
    if run.finish:
        run.finish(replace(run, output=folder))


@util.registry.loggers(_LOGGER)
def make_progress_logger(name: str) -> Callable[..., tuple[Callable, Callable]]:
    """A line for each evaluation, which starts with `name` so that runs can share a terminal."""

    def set_up(nlp: Language, *streams: object) -> tuple[Callable, Callable]:
        n_steps, started = nlp.config.interpolate()["training"]["max_steps"], monotonic()

        def log(info: dict[str, Any] | None) -> None:
            # The evaluation before any update says nothing.
            if info and info["step"]:
                loss, seconds = sum(info["losses"].values()), monotonic() - started
                report(
                    f"{name}: update {info['step']} of {n_steps}, loss {loss:,.1f}, {seconds:.0f} s"
                )

        return log, lambda: None

    return set_up
