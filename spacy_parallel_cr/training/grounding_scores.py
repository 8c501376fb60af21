"""How often is a string's first match right, beside the baseline, and what does its score say?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import fmean
from typing import NamedTuple

from ..components.matcher import read_lexicons
from ..corpora.linked import CORPUS
from ..evaluation.linked import write_report
from ..evaluation.tables import markdown_table
from ..evaluation.trigrams import find_closest
from ..grounding.engine import ground
from ..grounding.ranker import Ranker
from ..grounding.target import ANY_SPECIES, Target
from ..io.docbin import read_documents
from ..io.document import Document
from ..io.identifiers import tidy
from .grounding_lessons import Question, hide, list_wordings
from .grounding_recipe import HIDDEN_SYNONYMS, GroundingRecipe, make_target
from .memorising import memorise

SURE = 0.9
# The lessons hide synonyms with the seeds 1 to 3.
STEERING_SEED, TEST_SEED = 0, 10
MAX_QUESTIONS = 5_000
HEADER = ["Strings", "Number", "Trigrams", "Ours", "Gain", f"Score ≥ {SURE}", "Right of those"]


class Accuracy(NamedTuple):
    strings: str
    number: int
    baseline: float
    ours: float
    gain: float
    n_sure: int
    right_of_sure: float | str


def report_grounding(
    recipe: GroundingRecipe, scored: Sequence[Document], seed: int, path: Path
) -> None:
    """`seed` chooses the synonyms that are hidden."""
    rows = [measure(*exam) for exam in list_exams(recipe, scored, seed)]
    _, numbers, *rates, sure, _ = zip(*rows)
    n_right = sum(row.n_sure * float(row.right_of_sure or 0) for row in rows)
    mean = Accuracy._make(
        ["Mean", sum(numbers), *map(fmean, rates), sum(sure), n_right / max(sum(sure), 1)]
    )
    scores = {row.strings: row._asdict() for row in [*rows, mean]}
    write_report(markdown_table(HEADER, [*rows, mean]), scores, path)


def list_exams(
    recipe: GroundingRecipe, scored: Sequence[Document], seed: int
) -> Iterator[tuple[str, Target, Ranker, list[Question]]]:
    ranker, lexicons = recipe.train(), read_lexicons(recipe.lexicons)
    training, usage = read_documents(recipe.sources), recipe.base.learn_words(())
    memory = memorise(training, lexicons, ())
    seen = {tidy(d.text[m.start : m.end]).lower() for d in training for m in d.mentions}
    for corpus in dict.fromkeys(document.meta[CORPUS] for document in scored):
        documents = [document for document in scored if document.meta[CORPUS] == corpus]
        for name in (name for name in documents[0].sets or () if name in lexicons):
            wordings = list_wordings(documents, name, lexicons[name])
            target = replace(make_target(name, lexicons[name], usage), memory=memory)
            if unseen := [question for question in wordings if question.text.lower() not in seen]:
                yield f"{corpus}, {name}", target, ranker, unseen
    for group in recipe.settings["hold_out"]:
        entry = recipe.settings["ontologies"][group]
        ranker, usage = recipe.train([group]), recipe.base.learn_words(entry["hidden"])
        for name in entry["sets"]:
            lexicon, synonyms, _ = hide(name, recipe.base.read(name), HIDDEN_SYNONYMS[0], 0, seed)
            questions = Random(seed).sample(synonyms, min(len(synonyms), MAX_QUESTIONS))
            yield f"hidden synonyms, {name}", make_target(name, lexicon, usage), ranker, questions


def measure(title: str, target: Target, ranker: Ranker, questions: list[Question]) -> Accuracy:
    """A string with no match counts as wrong."""
    texts, answers, *_ = zip(*questions)
    closest = find_closest(texts, target.name, target.lexicon)
    baseline = fmean(concept_id in own for concept_id, own in zip(closest, answers))
    found = zip(ground(texts, target, ranker, 1, ANY_SPECIES), answers)
    firsts = [(match.score, match.id in own) for matches, own in found for match in matches]
    ours = sum(is_right for _, is_right in firsts) / len(texts)
    sure = [is_right for score, is_right in firsts if score >= SURE]
    return Accuracy(
        title, len(texts), baseline, ours, ours - baseline, len(sure), fmean(sure) if sure else ""
    )
