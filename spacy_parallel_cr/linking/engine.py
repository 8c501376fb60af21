"""The strategy `learned`: propose candidates, describe them, score them twice, and select."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Array, rank_in_runs
from ..mentions import Mention
from ..text.batches import make_batches
from .candidates import propose
from .definitions import follow_definitions
from .dictionary import Dictionary
from .evidence import Tagged, join_id_evidence, join_span_evidence
from .explanation import Verdict, read_verdicts
from .features.context import CONTEXT_FEATURES, Context
from .features.counts import is_hopeless
from .features.encoding import FEATURES, to_matrix
from .network import Network, Prediction
from .reading import Opinions, Outcome, Reading
from .scorer import CandidateScorer
from .selection import Scored, make_mentions
from .surfaces import Surfaces
from .table import place_keys
from .vetoes import is_far_fetched

# The candidates that a network reads at once, which bounds memory and stays in the CPU's cache.
BLOCK_ROWS = 1024


class Described(NamedTuple):
    """The candidates that go on to a network, by their rows, with a row of features for each."""

    rows: Array
    features: Array


@dataclass
class Engine:
    scorer: CandidateScorer
    dictionary: Dictionary
    sets: Sequence[str]
    threshold: float | None
    # What the scorer starts from, if it is an adapter.
    base: CandidateScorer | None = None
    # The sets for which the likelier candidates that it does not choose are given too, as SPARE.
    tuned: Sequence[str] = ()

    def link(self, texts: Sequence[Tagged], verdicts: list[Verdict] | None) -> list[list[Mention]]:
        """Each text's mentions. A list of `verdicts` is told what became of each candidate."""
        mentions: list[list[Mention]] = [[] for _ in texts]
        spans, ids = [t.spans for t in texts if t.spans], [t.ids for t in texts if t.ids]
        known = self.sets, self.dictionary, self.scorer.spec, self.scorer.memory
        for batch in make_batches([text.tokens for text in texts]):
            span_evidence = join_span_evidence(batch, spans) if spans else None
            id_evidence = join_id_evidence(batch, ids) if ids else None
            outcomes: list[Outcome] | None = None if verdicts is None else []
            reading = Reading(batch, *known, span_evidence, id_evidence, outcomes=outcomes)
            reading.usage = (self.base or self.scorer).usage
            if self.base and self.scorer.spec.is_adapter:
                reading.opinions = consult(reading, self.base)
            scored = score(reading, self.scorer)
            by_text = make_mentions(reading, scored, self.threshold, self.tuned)
            for number, some in by_text.items():
                mentions[number] += some
            if verdicts is not None:
                verdicts += read_verdicts(reading)
        return mentions


def consult(reading: Reading, base: CandidateScorer) -> Opinions:
    known = reading.sets, reading.dictionary, base.spec, base.memory
    scored = score(Reading(reading.tokens, *known, None, None, usage=base.usage), base)
    return Opinions(scored.candidates, scored.probabilities)


def score(reading: Reading, scorer: CandidateScorer) -> Scored:
    candidates = propose(reading)
    rows, features = describe(reading, candidates)
    candidates = candidates.take(rows)
    if len(candidates):
        rows, features = shortlist(reading, candidates, features, scorer.first)
    if not len(rows):
        return Scored(candidates[:0], np.zeros(0), np.zeros(0))
    likely = candidates.take(rows)
    opinions = _predict(reading, likely, features, scorer.second)
    probabilities = np.mean([opinion.probabilities for opinion in opinions], 0)
    scored = Scored(likely, probabilities, np.mean([opinion.credits for opinion in opinions], 0))
    if reading.spec.caps.definition_share:
        return follow_definitions(reading, candidates, rows, scored)
    return scored


def describe(reading: Reading, candidates: Array) -> Described:
    """The candidates that are worth scoring, with the spec's features."""
    hopeless = is_hopeless(surfaces := Surfaces(reading, candidates))
    reading.note("common in training, and never a mention there", candidates, hopeless)
    if reading.spec.caps.reads_warily:
        far_fetched = is_far_fetched(surfaces) & ~hopeless
        reading.note("only its stem is that of a name", candidates, far_fetched)
        hopeless |= far_fetched
    rows = np.flatnonzero(~hopeless)
    if not len(rows):
        return Described(rows, np.zeros((0, 0)))
    surfaces = Surfaces(reading, candidates.take(rows))
    return Described(rows, to_matrix(FEATURES[name](surfaces) for name in reading.spec.features))


def shortlist(reading: Reading, candidates: Array, features: Array, network: Network) -> Described:
    """Those that the first network does not rule out, with the spec's context features too."""
    caps, features = reading.spec.caps, np.asfortranarray(features)
    (first,) = _predict(reading, candidates, features, [network])
    is_likely = first.probabilities > caps.min_first_probability
    is_likely |= first.credits > caps.min_first_credit
    reading.note("ruled out by the first network", candidates, ~is_likely, first.probabilities)
    rows = np.flatnonzero(is_likely)
    places = place_keys(candidates.take(rows))
    order = np.lexsort([-first.probabilities[rows], places])
    rows, has_room = rows[order], rank_in_runs(places[order]) < caps.shortlist_a_place
    reason = "too many concepts score higher for these words"
    reading.note(reason, candidates, rows[~has_room], first.probabilities)
    rows = np.sort(rows[has_room])
    if not len(rows):
        return Described(rows, features[rows])
    context = Context(reading, candidates.take(rows), first.take(rows))
    added = to_matrix(CONTEXT_FEATURES[name](context) for name in reading.spec.context_features)
    return Described(rows, np.vstack([_take_rows(features, rows).T, added.T]).T)


def _predict(
    reading: Reading, candidates: Array, features: Array, networks: Sequence[Network]
) -> list[Prediction]:
    """One section at a time, since the rounding of a product of matrices depends on their size."""
    sections = reading.tokens.keys.sections[candidates["start"]]
    order = np.argsort(sections, kind="stable")
    predictions = [network.allocate(len(features)) for network in networks]
    firsts = np.flatnonzero(rank_in_runs(sections[order]) % BLOCK_ROWS == 0)
    for rows in np.split(order, firsts[1:]):
        block = _take_rows(features, rows)
        for network, prediction in zip(networks, predictions):
            for column, values in zip(prediction, network.predict(block)):
                column[rows] = values
    return predictions


def _take_rows(features: Array, rows: Array) -> Array:
    """The matrix is laid out by feature, and `features.take` would copy all of it first."""
    return features.T.take(rows, 1).T
