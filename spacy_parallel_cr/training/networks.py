"""Train the networks of the strategy `learned` on a course."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from thinc.api import Adam, Dropout, Linear, NumpyOps, Relu, chain, fix_random_seed, warmup_linear
from thinc.initializers import lecun_normal_init

from ..arrays import Array, sigmoid
from ..errors import InputError
from ..linking.engine import shortlist
from ..linking.memory import Memory
from ..linking.network import Network
from ..linking.scorer import CandidateScorer
from ..linking.surfaces import Surfaces
from ..matrices import round_weights
from .course import Course, Lesson
from .examples import Examples

FIRST_EPOCHS, SECOND_EPOCHS = 2, 3
MIN_UPDATES = 300
BATCH_SIZE = 512
LEARN_RATE, WARM_UP, WEIGHT_DECAY = 0.004, 50, 0.3
INPUT_DROPOUT, HIDDEN_DROPOUT = 0.2, 0.3


class Layout(NamedTuple):
    """A scorer's networks."""

    first_widths: Sequence[int] = (96, 32)
    second_widths: Sequence[int] = (192, 96)
    n_second: int = 2
    # Of the inputs, and of the hidden layers.
    dropouts: tuple[float, float] = INPUT_DROPOUT, HIDDEN_DROPOUT


# For the bundle, whose corpora are large enough to do with less.
SMALL = Layout((64, 32), (128, 64), 1, (0.1, 0.15))


class _QuickOps(NumpyOps):
    def get_dropout_mask(self, shape: Any, drop: float) -> Any:
        # thinc draws a float for each unit, which takes a third of an update's time.
        noise = np.frombuffer(np.random.bytes(np.prod(shape)), np.uint8).reshape(shape)
        return np.multiply(noise >= round(256 * drop), 1 / (1 - drop), dtype=np.float32)


def train_scorer(
    course: Course, documents: Collection[int], scratch: Path, layout: Layout
) -> CandidateScorer:
    """On the lessons of these documents. `scratch` is a folder with room for their features."""
    lessons = [lesson for lesson in course.lessons if lesson.document in documents]
    if not lessons:
        raise InputError("The harmoniser has no candidate to learn from. Give it more documents.")

    def list_likely(first: Network) -> Iterator[Examples]:
        for document, own in groupby(lessons, lambda lesson: lesson.document):
            memory = course.ledger.without(document)
            yield from (_shortlist(course, lesson, memory, first) for lesson in own)

    rows = np.concatenate([np.arange(*lesson.rows) for lesson in lessons])
    networks = train_networks(course.examples, rows, list_likely, scratch, layout)
    return CandidateScorer.of(course.spec, course.ledger.whole(), networks)


def train_networks(
    examples: Examples,
    rows: Array,
    list_likely: Callable[[Network], Iterable[Examples]],
    scratch: Path,
    layout: Layout,
) -> list[Network]:
    """The first on these rows, and the others on what `list_likely` says that it lets through."""
    fix_random_seed(0)
    networks = [fit_network(examples, rows, layout.first_widths, FIRST_EPOCHS, layout.dropouts)]
    with TemporaryDirectory(dir=scratch) as folder:
        for some in list_likely(networks[0]):
            some.append_to(Path(folder))
        return networks + _fit_second(Examples.open(Path(folder)), layout)


def _shortlist(course: Course, lesson: Lesson, memory: Memory, network: Network) -> Examples:
    reading = course.read(lesson, memory)
    candidates, features, targets, weights = course.examples.take(slice(*lesson.rows))
    surfaces = Surfaces(reading, candidates)
    rows, features, _ = shortlist(surfaces, features.astype(np.float32), network)
    weights = course.weigh(lesson, reading, candidates[rows]) * (weights[rows] > 0)
    return Examples(candidates[rows], features, targets[rows], weights)


def _fit_second(examples: Examples, layout: Layout) -> list[Network]:
    rows = np.arange(len(examples.weights))
    settings = layout.second_widths, SECOND_EPOCHS, layout.dropouts
    return [fit_network(examples, rows, *settings) for _ in range(layout.n_second)]


def fit_network(
    examples: Examples,
    rows: Array,
    widths: Sequence[int],
    epochs: int,
    dropouts: tuple[float, float] = (INPUT_DROPOUT, HIDDEN_DROPOUT),
) -> Network:
    """Minimise the cross-entropy on batches of these rows, drawn in proportion to their weights."""
    of_inputs, of_hidden = dropouts
    hidden = (Relu(width, init_W=lecun_normal_init, dropout=of_hidden) for width in widths)
    model: Any = chain(Dropout(of_inputs), *hidden, Linear(init_W=lecun_normal_init))
    for node in model.walk():
        # numpy's matrix product is two to three times as fast as thinc's default.
        node.ops = _QuickOps(use_blis=False)
    model.initialize(X=examples.features[:1].astype(np.float32), Y=examples.targets[:1])
    n_updates = max(epochs * len(rows) // BATCH_SIZE, MIN_UPDATES)
    schedule: Any = warmup_linear(LEARN_RATE, WARM_UP, n_updates)
    optimizer = Adam(schedule, L2=WEIGHT_DECAY, grad_clip=0.0, use_averages=False)
    weights = examples.weights[rows].astype(float)
    drawn = np.repeat(rows, np.random.multinomial(n_updates * BATCH_SIZE, weights / weights.sum()))
    for batch in np.random.permutation(drawn).reshape(n_updates, BATCH_SIZE):
        logits, backprop = model.begin_update(examples.features[batch].astype(np.float32))
        backprop((sigmoid(logits) - examples.targets[batch]) / BATCH_SIZE)
        model.finish_update(optimizer)
        optimizer.step_schedules()
    layers = (node for node in model.walk(order="dfs_pre") if "W" in node.param_names)
    matrices = (np.vstack([node.get_param("W").T, node.get_param("b")]) for node in layers)
    return Network(list(map(round_weights, matrices)))
