"""What became of each candidate of a text, in words."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from ..arrays import Array
from ..mentions import MATCHER, Fragments, Mention
from .reading import Reading
from .routes import supported_by
from .selection import REPORTED
from .table import to_fragments


class Verdict(NamedTuple):
    fragments: Fragments
    set: str
    id: str
    name: str
    routes: Sequence[str]
    # None if it was dropped before any network saw it.
    score: float | None
    outcome: str


def read_verdicts(reading: Reading) -> Iterator[Verdict]:
    """The outcomes that the engine has noted, in order, for a batch of one text."""
    for reason, candidates, scores, winners in reading.outcomes or ():
        support = {name: supported_by(candidates, name) for name in reading.spec.routes}
        rivals = [] if winners is None else list(_identify(reading, winners))
        for row, mention in enumerate(_identify(reading, candidates)):
            if reading.tokens.reporters[candidates["start"][row]] >= 0:
                routes = [name for name, found in support.items() if found[row]]
                score = None if scores is None else round(float(scores[row]), 4)
                rival = (
                    f" {rivals[row].id} at {rivals[row].start}-{rivals[row].end}" if rivals else ""
                )
                yield _judge(mention, routes, score, reason + rival)


def settle(
    verdicts: Iterable[Verdict], mentions: Iterable[Mention], tuned: Collection[str]
) -> list[Verdict]:
    """The last verdict on each candidate, given the final mentions. Winners come first."""
    latest = {(v.fragments, v.set, v.id): v for v in verdicts}
    reported = {(m.fragments, m.set, m.id): m for m in mentions}
    for key, verdict in latest.items():
        if verdict.outcome == REPORTED and key not in reported:
            outcome = "blocked, or replaced by one of your synonyms"
            if verdict.set in tuned:
                outcome = f"dropped by what the reviewed documents taught, {outcome}"
            latest[key] = verdict._replace(outcome=outcome)
    for key, mention in reported.items():
        found = latest.get(key)
        if found and mention.set in tuned and mention.score < 1:
            latest[key] = found._replace(score=mention.score, outcome=REPORTED)
        elif found is None or (found.outcome, found.score) != (REPORTED, mention.score):
            # The engine did not choose it: it is a synonym, a class, or a set with no lexicon.
            routes = ["your synonym"] if mention.source == (MATCHER,) else mention.source
            latest[key] = _judge(mention, routes, mention.score, REPORTED)
    return sorted(latest.values(), key=_rank)


def _rank(verdict: Verdict) -> tuple[int, bool, float]:
    start, _ = verdict.fragments[0]
    return start, verdict.outcome != REPORTED, -(verdict.score or 0)


def _judge(mention: Mention, routes: Sequence[str], score: float | None, outcome: str) -> Verdict:
    return Verdict(mention.fragments, mention.set, mention.id, mention.name, routes, score, outcome)


def _identify(reading: Reading, candidates: Array) -> Iterator[Mention]:
    labels = candidates[["set", "concept"]].tolist()
    for fragments, (position, concept) in zip(to_fragments(reading.tokens, candidates), labels):
        name = reading.sets[position]
        yield Mention(fragments, name, *reading.lexicons[position].label(name, concept))
