"""Train the networks of the strategy `learned`."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..linking.perceptron import BATCH_SIZE, Perceptron
from ..linking.scorer import CandidateScorer, shortlist
from ..linking.surfaces import Surfaces
from ..text.hashing import combine
from .course import Course, Lesson

FIRST_WIDTHS = [96, 32]
SECOND_WIDTHS = [192, 96]
FIRST_EPOCHS = 2
SECOND_EPOCHS = 3
MIN_UPDATES = 300
REPEAT_DAMPING = 0.5
N_SECOND_NETWORKS = 3


def train_scorer(course: Course, documents: set[int], seed: int = 0) -> CandidateScorer:
    """Train the networks on the lessons of these documents."""
    random = np.random.default_rng(seed)
    lessons = [x for x in course.lessons if x.document in documents and len(x.candidates)]
    if not lessons:
        raise InputError("The harmoniser has no candidate to learn from. Give it more documents.")
    first = next(_fit(course, lessons, FIRST_WIDTHS, FIRST_EPOCHS, random))
    networks = _fit(course, list(_shortlist(lessons, first)), SECOND_WIDTHS, SECOND_EPOCHS, random)
    second = list(islice(networks, N_SECOND_NETWORKS))
    return CandidateScorer(course.ledger.whole(), first, second)


def _shortlist(lessons: Sequence[Lesson], network: Perceptron) -> Iterator[Lesson]:
    for document, reading, candidates, features, targets in lessons:
        rows, features = shortlist(reading, candidates, features.astype(np.float32), network)
        if len(rows):
            yield Lesson(
                document, reading, candidates[rows], features.astype(np.float16), targets[rows]
            )


def _weigh(course: Course, lesson: Lesson) -> Array:
    """A wording that one document repeats is not that many independent examples."""
    rows = lesson.candidates
    readings = combine(Surfaces(lesson.reading, rows).spelling, rows["set"], rows["concept"])
    _, groups, sizes = np.unique(readings, return_inverse=True, return_counts=True)
    set_weights = np.array([course.set_weights[name] for name in lesson.reading.sets])
    return set_weights[rows["set"]] * sizes[groups] ** -REPEAT_DAMPING


def _fit(
    course: Course,
    lessons: Sequence[Lesson],
    widths: list[int],
    epochs: int,
    random: np.random.Generator,
) -> Iterator[Perceptron]:
    """As many networks as are asked for, each from a start of its own."""
    features = np.concatenate([lesson.features for lesson in lessons])
    targets = np.concatenate([lesson.targets for lesson in lessons])
    weights = np.concatenate([_weigh(course, lesson) for lesson in lessons])
    while True:
        network = Perceptron.create([features.shape[1], *widths, targets.shape[1]], random)
        n_updates = max(epochs * len(features) // BATCH_SIZE, MIN_UPDATES)
        network.fit(features, targets, weights, n_updates, random)
        yield network
