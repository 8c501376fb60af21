"""The fixed harmonisation strategies of Furrer et al. 2020, section 4.3.

A strategy gives each token of one set a concept or none. Runs of one concept are the mentions.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from statistics import fmean
from typing import NamedTuple

import numpy as np

from ..mentions import ID_TAGGER, MATCHER, SPAN_TAGGER, Mention
from ..ontology.lexicon import Lexicon
from ..text.keys import Kind
from .evidence import OUTSIDE, IdEvidence, SpanEvidence, Tagged

LEARNED = "learned"
BEST_FIXED = "best-fixed"
UNCALIBRATED_STRATEGY = "spans-first"
Labelling = dict[int, str]
# With no tagger to vouch for it, a hit needs this score.
MIN_UNSUPPORTED_SCORE = 0.6
# A span that the dictionary confirms need not be likelier than not.
MIN_CONFIRMED_PROBABILITY = 0.15


class Hit(NamedTuple):
    start: int
    end: int
    scores: Mapping[str, float]  # by ID, best first


class TagVote(NamedTuple):
    """The span tagger's probabilities for a token."""

    outside: float = 1.0
    best_tag: float = 0.0


class IdVote(NamedTuple):
    """The ID tagger's probabilities for a token."""

    nil: float = 1.0
    scores: Mapping[str, float] = {}  # by ID, best first

    @property
    def best(self) -> float:
        return max(self.scores.values(), default=0)


class Votes:
    """What the three components say about each token of a text, for one set."""

    def __init__(self, set_name: str, text: Tagged, matches: Sequence[Mention]) -> None:
        self.set_name = set_name
        tokens, spans, ids = text
        self.tokens = tokens
        starts = tokens.ends.searchsorted([m.start for m in matches], "right").tolist()
        ends = tokens.starts.searchsorted([m.end for m in matches]).tolist()
        self.hits = [
            Hit(start, end, dict([(m.id, m.score), *m.alternatives]))
            for m, start, end in zip(matches, starts, ends)
        ]
        self.names = {match.id: match.name for match in matches}
        self.spans: list[range] = []
        self.possible_spans: list[range] = []
        self.tags: dict[int, TagVote] = {}
        self.concepts: dict[int, IdVote] = {}
        self.has_spans, self.has_ids = (bool(own and set_name in own.sets) for own in (spans, ids))
        if spans and self.has_spans:
            self._read_spans(spans, spans.sets.index(set_name))
        if ids and self.has_ids:
            self._read_ids(ids, ids.sets.index(set_name))

    def _read_spans(self, evidence: SpanEvidence, head: int) -> None:
        rows = evidence.heads == head
        own = SpanEvidence(
            evidence.sets, evidence.heads[rows], evidence.tokens[rows], evidence.tags[rows]
        )
        self.spans, self.possible_spans = (
            list(map(range, runs.starts.tolist(), runs.ends.tolist()))
            for runs in (own.runs(), own.runs(MIN_CONFIRMED_PROBABILITY))
        )
        tags = map(TagVote, own.tags[:, OUTSIDE].tolist(), own.tags[:, 1:].max(1).tolist())
        self.tags = dict(zip(own.tokens.tolist(), tags))

    def _read_ids(self, evidence: IdEvidence, head: int) -> None:
        rows = evidence.heads == head
        columns = evidence.tokens, evidence.nil, evidence.concepts, evidence.probabilities
        for token, nil, concepts, scores in zip(*(column[rows].tolist() for column in columns)):
            self.concepts[token] = IdVote(
                nil, {evidence.ids[c]: p for c, p in zip(concepts, scores) if p}
            )
            self.names.setdefault(evidence.ids[concepts[0]], evidence.names[concepts[0]])

    @cached_property
    def hits_at(self) -> defaultdict[int, list[Hit]]:
        covering = defaultdict(list)
        for hit in self.hits:
            for token in range(hit.start, hit.end):
                covering[token].append(hit)
        return covering

    @cached_property
    def span_at(self) -> dict[int, range]:
        return {token: span for span in self.spans for token in span}

    def cuts_word(self, part: range, span: range) -> bool:
        """Whether a part of a span is like the "Pax" of "Pax6"."""
        joined = self.tokens.keys.joined
        return any(
            span.start < edge < span.stop and joined[edge] for edge in (part.start, part.stop)
        )

    def dictionary_scores(self, token: int) -> dict[str, float]:
        """The IDs of the hits on a token, those of longer hits first."""
        scores: dict[str, float] = {}
        for hit in sorted(self.hits_at.get(token, ()), key=lambda hit: hit.start - hit.end):
            scores |= {i: max(score, scores.get(i, 0)) for i, score in hit.scores.items()}
        return scores

    def disputes(self) -> Iterator[tuple[int, TagVote, IdVote]]:
        """The tokens in which one tagger alone sees a mention, with both votes."""
        for token in self.span_at.keys() ^ ids_only(self).keys():
            yield token, self.tags.get(token, TagVote()), self.concepts.get(token, IdVote())


def spans_only(votes: Votes) -> Labelling:
    """Tagged spans take the dictionary's IDs, from the hits that fit them best."""
    labels: Labelling = {}
    for span in votes.possible_spans:
        ranked = []
        for token in span:
            for hit in votes.hits_at.get(token, ()):
                shared = range(max(hit.start, span.start), min(hit.end, span.stop))
                if votes.cuts_word(shared, span):
                    continue
                fit = len(shared) / (len(span) + hit.end - hit.start - len(shared))
                ranked += [(fit, score, i, shared) for i, score in hit.scores.items()]
        for _, _, concept_id, shared in sorted(ranked, key=lambda r: (-r[0], -r[1], r[2])):
            if labels.keys().isdisjoint(shared):
                labels.update(dict.fromkeys(shared, concept_id))
    return labels


def ids_only(votes: Votes) -> Labelling:
    """The tagged tokens of one word, such as "Pax" and "6", take their likeliest concept."""
    words: list[list[int]] = []
    for token, vote in votes.concepts.items():
        if vote.best > vote.nil:
            if words and words[-1][-1] == token - 1 and votes.tokens.keys.joined[token]:
                words[-1].append(token)
            else:
                words.append([token])
    labels: Labelling = {}
    for word in words:
        scores = [votes.concepts[token].scores for token in word]
        best = max(chain(*scores), key=lambda i: sum(some.get(i, 0) for some in scores))  # noqa: B023
        labels.update(dict.fromkeys(word, best))
    return labels


def spans_first(votes: Votes) -> Labelling:
    return ids_only(votes) | spans_only(votes)


def ids_first(votes: Votes) -> Labelling:
    return spans_only(votes) | ids_only(votes)


def mutual(votes: Votes) -> Labelling:
    """In a dispute, the likelier consistent pair wins: O with NIL, or a tag with a concept."""
    labels = ids_only(votes)
    for token, tags, ids in votes.disputes():
        labels.pop(token, None)
        if tags.best_tag * ids.best > tags.outside * ids.nil:
            labels[token] = next(iter(ids.scores))
    return labels


def override(votes: Votes) -> Labelling:
    """In a dispute, the more confident tagger wins."""
    labels = ids_only(votes)
    for token, tags, ids in votes.disputes():
        if token in labels:
            if tags.outside > ids.best:
                del labels[token]
        elif tags.best_tag > ids.nil and (known := votes.dictionary_scores(token) or ids.scores):
            labels[token] = max(known, key=lambda i: ids.scores.get(i, 0))
    return labels


STRATEGIES: dict[str, Callable[[Votes], Labelling]] = {
    "spans-first": spans_first,
    "ids-first": ids_first,
    "spans-only": spans_only,
    "ids-only": ids_only,
    "mutual": mutual,
    "override": override,
}


def apply_strategy(votes: Votes, strategy: str, has_matcher: bool) -> list[Mention]:
    """The strategy needs all three components. With fewer, there is only one thing to do."""
    if not votes.has_spans and not votes.has_ids:
        return keep_best_hits(votes)
    if not (votes.has_spans and votes.has_ids and has_matcher):
        return harmonise(votes, "ids-only" if votes.has_ids else "spans-only")
    return harmonise(votes, strategy)


def follow_ontology(mentions: list[Mention], lexicon: Lexicon | None) -> Iterator[Mention]:
    """The ID tagger may know a concept that the set's ontology has renamed, replaced or dropped."""
    for mention in mentions:
        if lexicon is None:
            yield mention
        elif (number := lexicon.find_current(mention.id)) >= 0:
            concept_id, name = lexicon.label(mention.set, number)
            yield mention._replace(id=concept_id, name=name or mention.name)


def harmonise(votes: Votes, strategy: str) -> list[Mention]:
    labels = STRATEGIES[strategy](votes)
    runs: list[range] = []
    for token in sorted(labels):
        # Two tagged spans that touch are two mentions, even of one concept.
        new_span = token - 1 in votes.span_at and votes.span_at.get(token, [None])[0] == token
        if labels.get(token - 1) == labels[token] and not new_span:
            runs[-1] = range(runs[-1].start, token + 1)
        else:
            runs.append(range(token, token + 1))
    mentions = (_make_mention(votes, run, labels[run.start]) for run in runs)
    return [mention for mention in mentions if mention]


def keep_best_hits(votes: Votes) -> list[Mention]:
    """With no tagger: the close matches, and of overlapping ones the longest."""
    close = [hit for hit in votes.hits if max(hit.scores.values()) >= MIN_UNSUPPORTED_SCORE]
    taken = np.zeros(len(votes.tokens), bool)
    mentions = []
    for hit in sorted(close, key=lambda hit: (hit.start - hit.end, -max(hit.scores.values()))):
        mention = _make_mention(votes, range(hit.start, hit.end), next(iter(hit.scores)))
        if mention and not taken[hit.start : hit.end].any():
            taken[hit.start : hit.end] = True
            mentions.append(mention)
    return mentions


def _make_mention(votes: Votes, run: range, concept_id: str) -> Mention | None:
    """The score is the mean of the scores of the components that support the mention."""
    keys = votes.tokens.keys
    visible = [token for token in run if keys.kinds[token] not in (Kind.SPACE, Kind.BREAK)]
    if not visible or keys.enclosures[run.start] != keys.enclosures[run.stop]:
        return None
    support = {}
    matched = votes.dictionary_scores(visible[0])
    if concept_id in matched:
        support[MATCHER] = matched[concept_id]
    relevant = [1 - votes.tags.get(token, TagVote()).outside for token in run]
    if max(relevant) > MIN_CONFIRMED_PROBABILITY:
        support[SPAN_TAGGER] = fmean(relevant)
    tagged = [votes.concepts.get(token, IdVote()).scores for token in run]
    if any(next(iter(scores), None) == concept_id for scores in tagged):
        support[ID_TAGGER] = fmean(scores.get(concept_id, 0) for scores in tagged)
    score = fmean(support.values()) if support else 0.0
    rivals = {
        rival: round(score * min(rival_score, 1), 4)
        for hit in votes.hits_at.get(run.start, ())
        if (hit.start, hit.end) == (run.start, run.stop)
        for rival, rival_score in hit.scores.items()
        if rival != concept_id
    }
    return Mention(
        (votes.tokens.offsets(visible[0], visible[-1] + 1),),
        votes.set_name,
        concept_id,
        votes.names.get(concept_id, ""),
        round(score, 4),
        tuple(support),
        tuple(rivals.items()),
    )
