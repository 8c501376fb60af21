"""The strategy `learned`: propose candidates, describe them, score them twice, and select."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array, order_rows, rank_in_runs
from ..mentions import Mention
from ..text.batches import make_batches
from .candidates import propose
from .definitions import follow_definitions
from .dictionary import Dictionary
from .evidence import Tagged, join_id_evidence, join_span_evidence
from .explanation import Verdict, read_verdicts
from .features.context import CONTEXT_FEATURES, Context
from .features.counts import HOPELESS, is_hopeless
from .features.encoding import FEATURES, to_matrix
from .network import Network
from .reading import Opinions, Outcome, Reading
from .scorer import CandidateScorer
from .selection import Scored, make_mentions
from .surfaces import Surfaces
from .vetoes import is_far_fetched


class Described(NamedTuple):
    """The candidates that go on to a network, by their rows, with a row of features for each."""

    rows: Array
    features: Array
    surfaces: Surfaces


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
        hears_ids = self.scorer.spec.hears_id_tagger
        for batch in make_batches([text.tokens for text in texts]):
            span_evidence = join_span_evidence(batch, spans) if spans else None
            id_evidence = join_id_evidence(batch, ids) if ids and hears_ids else None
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
    rows, features, surfaces = describe(reading, propose(reading))
    candidates = surfaces.candidates
    if len(rows):
        rows, features, surfaces = shortlist(surfaces, features, scorer.first)
    if not len(rows):
        return Scored(candidates[:0], np.zeros(0), np.zeros(0))
    likely = surfaces.candidates
    opinions = [network.predict(features) for network in scorer.second]
    probabilities = np.mean([opinion.probabilities for opinion in opinions], 0)
    scored = Scored(likely, probabilities, np.mean([opinion.credits for opinion in opinions], 0))
    if reading.spec.caps.definition_share:
        return follow_definitions(reading, candidates, rows, scored)
    return scored


def describe(reading: Reading, candidates: Array) -> Described:
    """The candidates that are worth scoring, with the spec's features."""
    hopeless = is_hopeless(surfaces := Surfaces(reading, candidates))
    reading.note(HOPELESS, candidates, hopeless)
    if reading.spec.caps.reads_warily:
        far_fetched = is_far_fetched(surfaces) & ~hopeless
        reading.note("only its stem is that of a name", candidates, far_fetched)
        hopeless |= far_fetched
    rows = np.flatnonzero(~hopeless)
    surfaces = Surfaces(reading, candidates.take(rows))
    return Described(rows, _compute(reading.spec.features, surfaces), surfaces)


def shortlist(surfaces: Surfaces, features: Array, network: Network) -> Described:
    """Those that the first network does not rule out, with the spec's context features too."""
    reading, candidates, caps = surfaces.reading, surfaces.candidates, surfaces.reading.spec.caps
    # By feature, as it is computed.
    columns, first = np.ascontiguousarray(features.T), network.predict(features)
    is_likely = first.probabilities > caps.min_first_probability
    is_likely |= first.credits > caps.min_first_credit
    reading.note("ruled out by the first network", candidates, ~is_likely, first.probabilities)
    rows = np.flatnonzero(is_likely)
    places = np.cumsum(surfaces.new_place)[rows]
    order = order_rows(places, -first.probabilities[rows])
    rows, has_room = rows[order], rank_in_runs(places[order]) < caps.shortlist_a_place
    reason = "too many concepts score higher for these words"
    reading.note(reason, candidates, rows[~has_room], first.probabilities)
    context = Context(surfaces, rows := np.sort(rows[has_room]), first)
    features = _compute(reading.spec.context_features, context, [columns.take(rows, 1)])
    return Described(rows, features, context)


def _compute(names: Sequence[str], surfaces: Surfaces, known: Sequence[Array] = ()) -> Array:
    if not len(surfaces.candidates):
        return np.zeros((0, 0), np.float32)
    functions: list[Any] = [CONTEXT_FEATURES.get(name) or FEATURES[name] for name in names]
    return to_matrix([known, *(function(surfaces) for function in functions)])
