"""The strategy `learned`: propose candidates, describe them, score them twice, and select."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Array, rank_in_runs
from ..mentions import Mention
from .candidates import propose
from .features.context import CONTEXT_FEATURES, Context
from .features.counts import is_hopeless
from .features.encoding import FEATURES, to_matrix
from .network import Network, Prediction
from .reading import Reading
from .scorer import CandidateScorer
from .selection import Scored, make_mentions
from .surfaces import Surfaces
from .table import place_keys


class Described(NamedTuple):
    """The candidates that go on to a network, by their rows, with a row of features for each."""

    rows: Array
    features: Array


def link(
    reading: Reading, scorer: CandidateScorer, threshold: float | None
) -> defaultdict[int, list[Mention]]:
    """The mentions of each text of the batch, by its number."""
    return make_mentions(reading, score(reading, scorer), threshold)


def score(reading: Reading, scorer: CandidateScorer) -> Scored:
    candidates = propose(reading)
    rows, features = describe(reading, candidates)
    candidates = candidates[rows]
    if len(candidates):
        rows, features = shortlist(reading, candidates, features, scorer.first)
        candidates = candidates[rows]
    if not len(candidates):
        return Scored(candidates, np.zeros(0), np.zeros(0))
    opinions = _predict(reading, candidates, features, scorer.second)
    probabilities = np.mean([opinion.probabilities for opinion in opinions], 0)
    return Scored(candidates, probabilities, np.mean([opinion.credits for opinion in opinions], 0))


def describe(reading: Reading, candidates: Array) -> Described:
    """The candidates that are worth scoring, with the spec's features."""
    hopeless = is_hopeless(Surfaces(reading, candidates))
    reading.note("common in training, and never a mention there", candidates, hopeless)
    rows = np.flatnonzero(~hopeless)
    if not len(rows):
        return Described(rows, np.zeros((0, 0)))
    surfaces = Surfaces(reading, candidates[rows])
    return Described(rows, to_matrix(FEATURES[name](surfaces) for name in reading.spec.features))


def shortlist(reading: Reading, candidates: Array, features: Array, network: Network) -> Described:
    """Those that the first network does not rule out, with the spec's context features too."""
    caps, features = reading.spec.caps, np.ascontiguousarray(features)
    (first,) = _predict(reading, candidates, features, [network])
    is_likely = first.probabilities > caps.min_first_probability
    is_likely |= first.credits > caps.min_first_credit
    reading.note("ruled out by the first network", candidates, ~is_likely, first.probabilities)
    rows = np.flatnonzero(is_likely)
    places = place_keys(candidates[rows])
    order = np.lexsort([-first.probabilities[rows], places])
    rows, has_room = rows[order], rank_in_runs(places[order]) < caps.shortlist_a_place
    reason = "too many concepts score higher for these words"
    reading.note(reason, candidates, rows[~has_room], first.probabilities)
    rows = np.sort(rows[has_room])
    if not len(rows):
        return Described(rows, features[rows])
    context = Context(reading, candidates[rows], first.take(rows))
    added = to_matrix(CONTEXT_FEATURES[name](context) for name in reading.spec.context_features)
    return Described(rows, np.column_stack([features[rows], added]))


def _predict(
    reading: Reading, candidates: Array, features: Array, networks: Sequence[Network]
) -> list[Prediction]:
    """One section at a time, since the rounding of a product of matrices depends on their size."""
    sections = reading.tokens.keys.sections[candidates["start"]]
    order = np.argsort(sections, kind="stable")
    blocks = (
        features[rows] for rows in np.split(order, np.flatnonzero(np.diff(sections[order])) + 1)
    )
    by_section = [[network.predict(block) for network in networks] for block in blocks]
    joined = (Prediction(*map(np.concatenate, zip(*parts))) for parts in zip(*by_section))
    original_order = np.argsort(order)
    return [prediction.take(original_order) for prediction in joined]
