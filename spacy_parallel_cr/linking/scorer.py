"""The trained part of the strategy `learned`: a memory, and networks that score candidates."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array, rank_in_runs
from ..errors import check_format_version
from ..io import arrayfile
from .candidates import propose
from .context import describe_context
from .features import describe
from .memory import Memory
from .perceptron import Perceptron
from .reading import Reading
from .signatures import is_hopeless
from .surfaces import Surfaces
from .table import place_keys

FORMAT_VERSION = 1
MIN_FIRST_PROBABILITY = 0.005
MIN_FIRST_CREDIT = 0.3
MAX_KEPT_A_PLACE = 5


class Scored(NamedTuple):
    candidates: Array
    # That fragments and concept are exactly right.
    probabilities: Array
    # The similarity that the metric is expected to award.
    credits: Array


@dataclass
class CandidateScorer:
    """The first network looks at each candidate alone. The others see the likely ones together."""

    memory: Memory
    first: Perceptron
    second: list[Perceptron]

    def score(self, reading: Reading) -> Scored:
        candidates = propose(reading)
        rows, features = describe_hopeful(reading, candidates)
        return self.rescore(reading, candidates[rows], features)

    def rescore(self, reading: Reading, candidates: Array, features: Array) -> Scored:
        if len(candidates):
            rows, features = shortlist(reading, candidates, features, self.first)
            candidates = candidates[rows]
        if not len(candidates):
            return Scored(candidates, np.zeros(0), np.zeros(0))
        outputs = np.mean([o for o, _ in _predict(reading, candidates, features, self.second)], 0)
        return Scored(candidates, *outputs.T)

    def to_bytes(self) -> bytes:
        meta, arrays = self.memory.describe()
        networks = [self.first, *self.second]
        for n, network in enumerate(networks):
            arrays |= {f"{n}.{i}": w.astype(np.float16) for i, w in enumerate(network.layers)}
        depths = [len(network.layers) for network in networks]
        return arrayfile.pack({"format_version": FORMAT_VERSION, "depths": depths, **meta}, arrays)

    @classmethod
    def from_bytes(
        cls, data: arrayfile.Buffer, source: object = "The harmoniser"
    ) -> "CandidateScorer":
        meta, arrays = arrayfile.unpack(data, source)
        check_format_version(meta.get("format_version"), FORMAT_VERSION, str(source))
        first, *second = (
            Perceptron([arrays[f"{n}.{i}"] for i in range(depth)])
            for n, depth in enumerate(meta["depths"])
        )
        return cls(Memory.restore(meta, arrays), first, second)

    def __reduce__(self) -> tuple[Any, ...]:
        return CandidateScorer.from_bytes, (self.to_bytes(),)


def _predict(
    reading: Reading, candidates: Array, features: Array, networks: list[Perceptron]
) -> list[tuple[Array, Array]]:
    """One section at a time, since the rounding of a product of matrices depends on their size."""
    sections = reading.tokens.keys.sections[candidates["start"]]
    order = np.argsort(sections, kind="stable")
    cuts = np.flatnonzero(np.diff(sections[order])) + 1
    results = [network.allocate_results(len(features)) for network in networks]
    for rows in np.split(order, cuts):
        block = features[rows]
        for network, (outputs, hidden) in zip(networks, results):
            outputs[rows], hidden[rows] = network.predict(block)
    return results


def describe_hopeful(reading: Reading, candidates: Array) -> tuple[Array, Array]:
    """The rows that are worth scoring, and their features."""
    rows = np.flatnonzero(~is_hopeless(Surfaces(reading, candidates)))
    return rows, describe(Surfaces(reading, candidates[rows])) if len(rows) else np.zeros((0, 0))


def shortlist(
    reading: Reading, candidates: Array, features: Array, network: Perceptron
) -> tuple[Array, Array]:
    """The rows that the first network does not rule out, and their features for the second."""
    features = np.ascontiguousarray(features)
    ((outputs, hidden),) = _predict(reading, candidates, features, [network])
    probabilities, credits = outputs.T
    rows = np.flatnonzero((probabilities > MIN_FIRST_PROBABILITY) | (credits > MIN_FIRST_CREDIT))
    places = place_keys(candidates[rows])
    order = np.lexsort([-probabilities[rows], places])
    rows = np.sort(rows[order[rank_in_runs(places[order]) < MAX_KEPT_A_PLACE]])
    if not len(rows):
        return rows, features[rows]
    context = describe_context(
        Surfaces(reading, candidates[rows]), probabilities[rows], hidden[rows]
    )
    return rows, np.column_stack([features[rows], context, credits[rows]])
