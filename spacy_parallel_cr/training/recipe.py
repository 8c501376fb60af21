"""The one way from a corpus and lexicons to a pipeline, for `parallel-cr train` and project.yml.

Each stage is a folder beside the final run's: the taggers (`final`, `fold-N`), the choice of
fixed strategies (`calibration`), the candidates and their features (`course`), and the networks
(`scorer`, and for cross-validation `scorer-without-N`).
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import srsly
from spacy.language import Language

from ..components.matcher import read_lexicons
from ..corpora.examples import in_fold
from ..corpora.sources import IS_STRICT
from ..io.docbin import read_docbin
from ..io.document import Document
from ..linking.dictionary import Dictionary
from ..linking.scorer import CandidateScorer
from ..linking.spec import CURRENT_SPEC, Spec
from ..linking.strategies import BEST_FIXED, LEARNED
from ..mentions import Mention
from ..ontology.lexicon import SUFFIX
from ..processes import run_tasks, use_one_thread
from .articles import HELD_OUT, Article, predict_held_out, read_articles
from .assembly import assemble_pipeline
from .calibration import Calibration, calibrate_strategies
from .course import Course
from .networks import SMALL, Layout, train_scorer
from .runs import Run, train_runs
from .stages import find_code, fingerprint, report, run_stage
from .validation import count_found, predict_variants

FINAL = "final"
# All that the stages between the taggers and the networks run.
_COURSE_CODE = (
    *(
        "arrays.py",
        "matrices.py",
        "text/*.py",
        "ontology/*.py",
        "linking/**/*.py",
        "evaluation/metric.py",
    ),
    *(
        f"training/{name}.py"
        for name in ("calibration", "course", "examples", "judging", "ledger", "memorising")
    ),
    *("mentions.py", "training/articles.py", "training/recipe.py", "corpora/sources.py"),
)


class Validation(NamedTuple):
    gold: list[Document]
    # For each variant of `learned`, each document's mentions by a scorer that did not see it.
    predictions: dict[str, list[list[Mention]]]
    fixed_scores: dict[str, Any]
    n_found: Counter[str]
    # The documents that are scored strictly are kept apart, each with its mentions.
    strict: list[tuple[Document, list[Mention]]]


@dataclass(frozen=True)
class TrainingRecipe:
    # The taggers' run on the whole corpus.
    final: Run
    n_folds: int
    workers: int
    spec: Spec = CURRENT_SPEC
    # What an adapter starts from.
    base: CandidateScorer | None = None
    layout: Layout = SMALL

    def train_taggers(self) -> None:
        """Once on all documents, and once without each fold, whose texts those then predict."""
        report(f"Training the taggers on all documents, and without each of {self.n_folds} folds.")
        train_runs([self.final, *self._folds], self.workers)

    def train_pipeline(self, default_sets: Sequence[str] | None = None) -> Language:
        self.train_taggers()
        nlp, harmoniser = assemble_pipeline(
            self.final.model, self._dictionary.lexicons, default_sets
        )
        with use_one_thread():
            harmoniser.calibration = self._calibration.strategies
            f1 = self._calibration.scores[BEST_FIXED]["f1"]
            report(f"With fixed rules, the taggers reach F1 {f1:.3f} on unseen documents.")
            report("Training the harmoniser: first a course of candidates, then their scorer.")
            harmoniser.learned = self._train_scorer("scorer")
        harmoniser.base = self.base
        return nlp

    def cross_validate(self, n_folds: int) -> Validation:
        """After `train_pipeline`. Scorers train fast, so they may have more folds than taggers."""
        # A copy, so that what this one has loaded is not sent to the workers.
        validate = partial(TrainingRecipe._validate, replace(self), n_folds)
        by_document: dict[int, dict[str, list[Mention]]] = {}
        for some in run_tasks(validate, range(n_folds), self.workers):
            by_document |= some
        pairs = [(article.gold, by_document[i]) for i, article in enumerate(self._articles)]
        strict = [(gold, own[LEARNED]) for gold, own in pairs if gold.meta.get(IS_STRICT)]
        gold, ordered = zip(*(pair for pair in pairs if not pair[0].meta.get(IS_STRICT)))
        predictions = {name: [variants[name] for variants in ordered] for name in ordered[0]}
        found = count_found(self._course)
        return Validation(list(gold), predictions, self._calibration.scores, found, strict)

    def _validate(self, n_folds: int, fold: int) -> dict[int, dict[str, list[Mention]]]:
        # The articles are in the order of the taggers' folds, and not the corpus's.
        numbers = range(len(self._articles))
        places = [
            place
            for run in self._folds
            for place in numbers
            if in_fold(place, run.fold, run.n_folds)
        ]
        held_out = [i for i, place in enumerate(places) if in_fold(place, fold, n_folds)]
        scorer = self._train_scorer(f"scorer-without-{fold}", held_out)
        return {i: dict(predict_variants(self._course, i, scorer)) for i in held_out}

    @cached_property
    def _folds(self) -> list[Run]:
        return [
            self.final.without_fold(i, self.n_folds, predict_held_out) for i in range(self.n_folds)
        ]

    @cached_property
    def _dictionary(self) -> Dictionary:
        return Dictionary(read_lexicons(self.final.lexicons))

    @cached_property
    def _articles(self) -> list[Article]:
        return list(read_articles(self._folds, list(read_docbin(self.final.corpus))))

    @cached_property
    def _inputs(self) -> str:
        """The fingerprint of what every stage after the taggers reads."""
        held_out = [run.output / HELD_OUT for run in self._folds]
        lexicons = sorted(self.final.lexicons.glob(f"*{SUFFIX}"))
        base, code = self.base and self.base.to_bytes(), find_code(*_COURSE_CODE)
        return fingerprint(self.final.corpus, *held_out, *lexicons, base, *code)

    @cached_property
    def _calibration(self) -> Calibration:
        def fill(folder: Path) -> None:
            calibration = calibrate_strategies(self._articles, self._dictionary)
            srsly.write_json(folder / "choice.json", calibration._asdict())

        folder = self.final.output.with_name("calibration")
        run_stage(folder, self._inputs, fill)
        return Calibration(**srsly.read_json(folder / "choice.json"))

    @cached_property
    def _course(self) -> Course:
        course = Course(self._articles, self._dictionary, self.spec, self.base)
        folder = self.final.output.with_name("course")
        run_stage(folder, fingerprint(self._inputs, self.spec), course.write)
        return course.open(folder)

    def _train_scorer(self, name: str, held_out: Sequence[int] = ()) -> CandidateScorer:
        course = self._course

        def fill(folder: Path) -> None:
            seen = set(range(len(self._articles))).difference(held_out)
            (folder / "learned").write_bytes(
                train_scorer(course, seen, folder, self.layout).to_bytes()
            )

        folder = self.final.output.with_name(name)
        code = find_code("training/networks.py")
        run_stage(folder, fingerprint(self._inputs, self.spec, self.layout, held_out, *code), fill)
        return CandidateScorer((folder / "learned").read_bytes())
