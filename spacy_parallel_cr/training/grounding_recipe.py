"""The way from ontologies and corpora to the ranker that grounds strings.

Each stage is a folder: the candidates of each group of lessons (`lessons-…`), and the networks.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from thinc.api import fix_random_seed

from ..arrays import Array
from ..components.matcher import read_lexicons
from ..grounding.engine import list_candidates
from ..grounding.features import FEATURES
from ..grounding.index import NameIndex
from ..grounding.indexing import build_index
from ..grounding.ranker import PACKAGED, Candidates, Ranker, shortlist
from ..grounding.target import Target
from ..io import arrayfile
from ..io.docbin import read_documents
from ..linking.network import Network
from ..linking.usage import Usage
from ..ontology.lexicon import SUFFIX, Lexicon
from ..processes import run_tasks, use_one_thread
from .base_recipe import BaseRecipe
from .examples import Examples
from .grounding_lessons import Question, Strangers, give_species, hide, list_wordings, reword_names
from .memorising import memorise
from .networks import fit_network
from .stages import find_code, fingerprint, run_stage

# The most questions of one lesson, for a weight of 1.
N_QUESTIONS = 1_500
# The shares of an ontology's synonyms that lessons hide: as in HPO, and as in a sparse one.
HIDDEN_SYNONYMS = 0.25, 0.85
HIDDEN_CONCEPTS, LIST_LENGTH = 0.1, 500
# For each real question: the names of hidden concepts, reworded names, and meaningless strings.
LOST_CONCEPTS, REWORDED, STRANGERS = 0.15, 0.5, 0.6
MIN_QUESTIONS = 400
N_FOLDS = 3
WIDTHS, DROPOUTS = [128, 48], (0.0, 0.1)
FIRST_EPOCHS, SECOND_EPOCHS, N_SECOND_NETWORKS = 2, 5, 3
_LESSON_CODE = "grounding/*.py", "training/grounding_*.py", "training/rewording.py"
_CORPORA = "corpora"

Lesson = tuple[Target, list[Question]]


@dataclass(frozen=True)
class GroundingRecipe:
    base: BaseRecipe
    # The bundle's lexicons, and the corpus that it is trained on.
    lexicons: Path
    sources: Path
    folder: Path

    def train(self, hidden: Sequence[str] = ()) -> Ranker:
        """It learns from no synonym of the groups that are `hidden`."""
        groups = [_CORPORA, *(name for name in self.settings["ontologies"] if name not in hidden)]
        files = self.sources, *sorted(self.lexicons.glob(f"*{SUFFIX}"))
        inputs = fingerprint(self.base.inputs, self.settings, *files, *find_code(*_LESSON_CODE))
        self.base.learn_words(())
        write = partial(GroundingRecipe._write_lessons, replace(self), inputs)
        folders = sorted(run_tasks(write, groups, self.base.workers))

        def fill(folder: Path) -> None:
            lessons = [path for some in folders for path in sorted(some.glob("*.lesson"))]
            with use_one_thread():
                (folder / PACKAGED.name).write_bytes(train_ranker(lessons).to_bytes())

        folder = self.folder / "-without-".join([PACKAGED.name, *hidden])
        run_stage(folder, fingerprint(inputs, *find_code("training/networks.py")), fill)
        return Ranker.from_disk(folder / PACKAGED.name)

    @property
    def settings(self) -> dict[str, Any]:
        return self.base.vocabularies.manifest["grounding"]

    def _write_lessons(self, inputs: str, group: str) -> Path:
        def fill(folder: Path) -> None:
            lessons = self._teach_corpora() if group == _CORPORA else self._teach_synonyms(group)
            for number, lesson in enumerate(lessons):
                if arrays := describe_lesson(*lesson):
                    path = folder / f"{number:03} {lesson[0].name}.lesson"
                    path.write_bytes(arrayfile.pack({}, arrays))

        run_stage(folder := self.folder / f"lessons-{group}", inputs, fill)
        return folder

    def _teach_synonyms(self, group: str) -> Iterator[Lesson]:
        """What is known of words must not come from the very synonyms that are asked for."""
        entry, random = self.settings["ontologies"][group], Random(0)
        usage = self.base.learn_words(entry["hidden"])
        strangers = Strangers([*self.base.articles, *self.base.linked])
        for name, weight in entry["sets"].items():
            ontology = self.base.read(name)
            shares = [(share, HIDDEN_CONCEPTS) for share in HIDDEN_SYNONYMS]
            shares.append((HIDDEN_SYNONYMS[-1], 1 - LIST_LENGTH / len(ontology.terms)))
            for seed, (of_synonyms, of_concepts) in enumerate(shares, 1):
                lexicon, synonyms, concepts = hide(name, ontology, of_synonyms, of_concepts, seed)
                target = make_target(name, lexicon, usage)
                questions = _draw(random, synonyms, N_QUESTIONS * weight)
                number = max(len(questions), MIN_QUESTIONS)
                questions += _draw(random, concepts, number * max(of_concepts, LOST_CONCEPTS))
                questions += reword_names(target, round(number * REWORDED))
                yield target, questions + strangers.draw(target, round(number * STRANGERS))

    def _teach_corpora(self) -> Iterator[Lesson]:
        """Each fold's wordings are asked with a memory of the other folds."""
        documents, lexicons = read_documents(self.sources), read_lexicons(self.lexicons)
        usage, weights, random = self.base.learn_words(()), self.settings[_CORPORA], Random(0)
        folds = [documents[fold::N_FOLDS] for fold in range(N_FOLDS)]
        rests = ([d for other in folds if other is not fold for d in other] for fold in folds)
        memories, strangers = [memorise(rest, weights, ()) for rest in rests], Strangers(documents)
        for name, weight in weights.items():
            target, number = (
                make_target(name, lexicon := lexicons[name], usage),
                N_QUESTIONS * weight,
            )
            made_up = list(
                reword_names(replace(target, memory=memories[0]), round(number * REWORDED * 3))
            )
            made_up += strangers.draw(target, round(number * STRANGERS * 2))
            for fold, memory in enumerate(memories):
                questions = _draw(random, list_wordings(folds[fold], name, lexicon), number)
                questions += made_up[fold::N_FOLDS]
                questions += [give_species(q, lexicon) for q in questions[::2] if target.genes]
                yield replace(target, memory=memory), questions
            # A user's own file of such concepts has no memory.
            yield target, _draw(random, questions, len(questions) / 2)


def make_target(name: str, lexicon: Lexicon, usage: Usage) -> Target:
    return Target(name, lexicon, NameIndex(build_index(lexicon)), usage)


def _draw(random: Random, questions: list[Question], number: float) -> list[Question]:
    return random.sample(questions, min(len(questions), round(number)))


def describe_lesson(target: Target, questions: Sequence[Question]) -> dict[str, Array]:
    """The columns of `Candidates`, and for each how often it is right and what it weighs."""
    texts, answers, species, weights = zip(*questions)
    batches = list(list_candidates(texts, target, list(FEATURES), species))
    if not batches:
        return {}
    candidates = Candidates(*map(np.concatenate, zip(*batches)))
    find = target.lexicon.find_current
    right = [{find(concept_id): share for concept_id, share in own.items()} for own in answers]
    pairs = zip(candidates.strings.tolist(), candidates.concepts.tolist())
    shares = np.array([right[string].get(concept, 0) for string, concept in pairs], np.float32)
    judged = np.column_stack([shares, np.array(weights, np.float32)[candidates.strings]])
    return candidates._asdict() | {"features": candidates.features.astype("f2"), "judged": judged}


def train_ranker(paths: Sequence[Path]) -> Ranker:
    saved = [arrayfile.unpack(arrayfile.map_file(path), path)[1] for path in paths]
    lessons = [(Candidates(*(own[f] for f in Candidates._fields)), own["judged"]) for own in saved]
    fix_random_seed(0)
    (first,) = _fit([(own.features, judged) for own, judged in lessons], FIRST_EPOCHS, 1)
    shortlists = ((*shortlist(candidates, first), judged) for candidates, judged in lessons)
    parts = [(features.astype("f2"), judged[rows]) for rows, features, judged in shortlists]
    return Ranker(list(FEATURES), first, _fit(parts, SECOND_EPOCHS, N_SECOND_NETWORKS))


def _fit(parts: Sequence[tuple[Array, Array]], epochs: int, number: int) -> list[Network]:
    features, judged = map(np.concatenate, zip(*parts))
    (shares, weights), rows = judged.T, np.arange(len(judged))
    # A string is right or wrong, so its credit is its probability.
    examples = Examples(rows, features, np.column_stack([shares, shares]), weights)
    return [fit_network(examples, rows, WIDTHS, epochs, DROPOUTS) for _ in range(number)]
