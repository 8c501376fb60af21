"""The examples for the strategy `learned`, made of the taggers' held-out predictions."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from ..arrays import Array
from ..components.evidence import read_id_evidence, read_span_evidence
from ..components.matcher import OntologyMatcher
from ..evaluation.metric import SetMetric
from ..linking.candidates import propose
from ..linking.memory import Memory
from ..linking.reading import Reading
from ..linking.scorer import describe_hopeful
from ..linking.surfaces import Surfaces
from ..linking.table import place_keys, stack, to_fragments
from ..mentions import Mention, group_by_set
from ..text.batches import Batch
from ..text.hashing import combine
from ..text.tokenizer import Tokens, get_tokens
from .calibration import HeldOut
from .memorising import Ledger, Tally, memorise, tally_candidates

# How a new ontology is read.
BARE = {"span_evidence": None, "id_evidence": None, "remembers": False}
# What is hidden from the scorer in further copies of the documents, and in what share of them.
HANDICAPS: list[tuple[dict[str, Any], float]] = [
    (BARE, 0.5),
    ({"span_evidence": None, "id_evidence": None}, 0.1),
    ({"span_evidence": None}, 0.07),
    ({"id_evidence": None}, 0.07),
    ({"remembers": False}, 0.07),
]
# Users' texts are often far shorter than articles, so each lesson also gives one of an excerpt.
EXCERPT_LENGTHS = (15, 30, 60, 120, 250, 250)


class Lesson(NamedTuple):
    """The candidates of one reading of a document, with their features and targets."""

    document: int
    reading: Reading
    candidates: Array
    features: Array
    targets: Array


@dataclass
class Course:
    """All that a scorer is trained on. The first lessons are the documents as they are."""

    ledger: Ledger
    lessons: list[Lesson]
    set_weights: Mapping[str, float]
    n_documents: int

    def count_found(self) -> Counter[str]:
        """For each set, the gold mentions that are among the candidates."""
        return Counter(
            lesson.reading.sets[position]
            for lesson in self.lessons[: self.n_documents]
            for position in lesson.candidates["set"][lesson.targets[:, 0] == 1].tolist()
        )


def read_article(article: HeldOut, matcher: OntologyMatcher, memory: Memory) -> Reading:
    doc, annotated = article.doc, article.gold.sets
    sets = [name for name in matcher.labels if annotated is None or name in annotated]
    evidence = read_span_evidence(doc), read_id_evidence(doc)
    return Reading(Batch.of(get_tokens(doc)), sets, matcher.dictionary, memory, *evidence)


def prepare_course(articles: Sequence[HeldOut], matcher: OntologyMatcher) -> Course:
    metrics = {name: SetMetric(name, lexicon) for name, lexicon in matcher.lexicons.items()}
    evidence = read_span_evidence(articles[0].doc)
    heads = evidence.all_sets if evidence else ()
    memory = memorise([article.gold for article in articles], matcher.labels, heads)
    tallies, proposals = [], []
    for number, article in enumerate(tqdm(articles, "Counting candidates", unit="document")):
        reading = read_article(article, matcher, replace(memory, hidden=number))
        candidates = propose(reading)
        targets = judge(reading, candidates, article.gold.mentions, metrics)
        proposals.append((candidates, targets))
        tallies.append(_tally(replace(reading, memory=memory), number, candidates, article))
        reading.tokens.forget()
    ledger = Ledger(memory, tallies)
    lessons, extra = [], []
    random = np.random.default_rng(0)
    for number, article in enumerate(tqdm(articles, "Describing candidates", unit="document")):
        reading = read_article(article, matcher, ledger.without(number))
        lessons.append(_make_lesson(number, reading, *proposals[number]))
        others = [
            replace(reading, **changes) for changes, share in HANDICAPS if random.random() < share
        ]
        variants = [(other, article.gold.mentions) for other in others]
        n_tokens = len(_get_source(reading))
        for whole, length in product([reading, *others], EXCERPT_LENGTHS):
            start = int(random.integers(max(n_tokens - length, 1)))
            if n_tokens > sum(EXCERPT_LENGTHS):
                variants.append(_cut_excerpt(whole, article.gold.mentions, start, start + length))
        for other, gold in variants:
            candidates = propose(other)
            extra.append(
                _make_lesson(number, other, candidates, judge(other, candidates, gold, metrics))
            )
        # The counts without this document and its look-up keys are large, and no longer needed.
        for used in reading, *(other for other, _ in variants):
            used.memory = memory
            used.tokens.forget()
    sizes = Counter(mention.set for article in articles for mention in article.gold.mentions)
    # Scores are means over the sets, so a small set's candidates count for more.
    weights = {name: min((max(sizes.values()) / max(sizes[name], 1)) ** 0.5, 4) for name in metrics}
    return Course(ledger, lessons + extra, weights, len(articles))


def _get_source(reading: Reading) -> Tokens:
    return reading.tokens.sections[0].tokens


def _cut_excerpt(
    reading: Reading, gold: Sequence[Mention], start: int, end: int
) -> tuple[Reading, list[Mention]]:
    """The sentences that have these tokens, as a document of their own."""
    source = _get_source(reading)
    sentences = np.append(0, reading.tokens.keys.sentences[: len(source) - 1])
    start, end = sentences.searchsorted([sentences[start], sentences[end - 1] + 1]).tolist()
    first, last = source.offsets(start, end)
    mentions = [
        m._replace(fragments=tuple((a - first, b - first) for a, b in m.fragments))
        for m in gold
        if first <= m.start and m.end <= last
    ]
    spans, ids = reading.span_evidence, reading.id_evidence
    return replace(
        reading,
        tokens=Batch.of(Tokens(source.text[first:last])),
        span_evidence=spans and spans.excerpt(start, end),
        id_evidence=ids and ids.excerpt(start, end),
    ), mentions


def _make_lesson(number: int, reading: Reading, candidates: Array, targets: Array) -> Lesson:
    rows, features = describe_hopeful(reading, candidates)
    features = np.ascontiguousarray(features, np.float16)
    return Lesson(number, reading, candidates[rows], features, targets[rows])


def _tally(reading: Reading, number: int, unseen: Array, article: HeldOut) -> Tally:
    """Count the candidates that an unseen document would get, and those of its own wordings."""
    own = propose(reading)
    own = own[own["owner"] == number]
    own_keys, unseen_keys = (combine(place_keys(rows), rows["concept"]) for rows in (own, unseen))
    own = own[~np.isin(own_keys, unseen_keys)]
    rows = stack([unseen, own])
    ties = "right_trim", "left_trim", "gap_end", "gap_start"
    order = np.lexsort([*(rows[name] for name in ties), -rows["end"], rows["start"], rows["set"]])
    rows = rows[order]
    gold = {
        (m.set, m.fragments, reading.dictionary.lexicons[m.set].find_current(m.id))
        for m in article.gold.mentions
        if m.set in reading.sets
    }
    placed = {(name, fragments) for name, fragments, _ in gold}
    names = [reading.sets[position] for position in rows["set"].tolist()]
    found = list(zip(names, to_fragments(reading.tokens, rows), rows["concept"].tolist()))
    is_right = np.array([candidate in gold for candidate in found], bool)
    is_placed = np.array([candidate[:2] in placed for candidate in found], bool)
    return tally_candidates(Surfaces(reading, rows), is_right, is_placed, order >= len(unseen))


def judge(
    reading: Reading, candidates: Array, gold: Sequence[Mention], metrics: Mapping[str, SetMetric]
) -> Array:
    """For each candidate, whether it is exactly right, and its similarity to the closest gold."""
    targets = np.zeros((len(candidates), 2), np.float32)
    by_set = group_by_set(gold)
    for position, name in enumerate(reading.sets):
        covered = np.zeros(len(_get_source(reading).text) + 1, int)
        for mention in by_set[name]:
            covered[mention.start + 1 : mention.end + 1] = 1
        covered = covered.cumsum()
        starts, ends = (
            reading.tokens.starts[candidates["start"]],
            reading.tokens.ends[candidates["end"] - 1],
        )
        rows = np.flatnonzero((candidates["set"] == position) & (covered[ends] > covered[starts]))
        label = reading.lexicons[position].label
        proposed = [
            Mention(fragments, name, label(name, concept)[0])
            for fragments, concept in zip(
                to_fragments(reading.tokens, candidates[rows]), candidates["concept"][rows].tolist()
            )
        ]
        for _, row, similarity in metrics[name].overlaps(by_set[name], proposed):
            targets[rows[row], 1] = max(targets[rows[row], 1], similarity)
    targets[:, 0] = targets[:, 1] == 1
    return targets
