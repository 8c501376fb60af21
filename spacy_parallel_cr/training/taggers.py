"""Train the taggers once on all documents, and once without each fold."""

from importlib.resources import files
from pathlib import Path

import spacy
from spacy.tokens import Doc

from ..io.docbin import ID_KEY, write_docs
from ..io.document import Document
from ..mentions import HARMONISER, MATCHER
from .runs import Run, train_runs

DEFAULT_CONFIG = Path(str(files("spacy_parallel_cr.configs") / "default.cfg"))
HELD_OUT = "held-out.spacy"
FINAL = "final"


def train_taggers(final: Run, n_folds: int, workers: int) -> None:
    """Beside the run's own output, write fold-N with its held-out predictions."""
    folds = [final.without_fold(fold, n_folds, _predict_held_out) for fold in range(n_folds)]
    train_runs([final, *folds], workers)


def _predict_held_out(run: Run) -> None:
    nlp = spacy.load(run.model, exclude=[MATCHER, HARMONISER])

    def predict(document: Document) -> Doc:
        doc = nlp(document.text)
        doc.user_data[ID_KEY] = document.id
        return doc

    write_docs(map(predict, run.read_held_out()), run.output / HELD_OUT)
