"""The lessons for the strategy `learned`: each document as it is, handicapped, and in excerpts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import srsly
from tqdm import tqdm

from ..arrays import Array
from ..corpora.linked import DIFFERS, WEIGHT
from ..corpora.sources import CONVENTIONS, IS_STRICT
from ..errors import InputError
from ..evaluation.metric import SetMetric
from ..linking.candidates import propose
from ..linking.dictionary import Dictionary
from ..linking.engine import consult, describe
from ..linking.memory import Memory
from ..linking.reading import Opinions, Reading
from ..linking.scorer import CandidateScorer
from ..linking.spec import Spec
from ..linking.surfaces import Surfaces
from ..mentions import Mention
from ..text.batches import Batch
from ..text.hashing import combine
from .articles import Article, follow_conventions
from .examples import Examples
from .judging import award_credit, judge
from .ledger import Ledger
from .memorising import memorise, tally_document


class Handicap(NamedTuple):
    """What is hidden from the scorer in a further copy of some share of the documents."""

    hidden: dict[str, Any]
    share: float


HANDICAPS = {
    "new ontology": Handicap({"span_evidence": None, "id_evidence": None, "remembers": False}, 0.5),
    "no taggers": Handicap({"span_evidence": None, "id_evidence": None}, 0.1),
    "no span tagger": Handicap({"span_evidence": None}, 0.07),
    "no ID tagger": Handicap({"id_evidence": None}, 0.07),
    "no memory": Handicap({"remembers": False}, 0.07),
    "no conventions": Handicap({"shows_conventions": False}, 0.2),
}
# The strictly scored corpora have thousands of documents, so fewer of them need a copy.
STRICT_HANDICAP_SCALE = 0.4
# Users' texts are often far shorter than articles. In tokens.
EXCERPT_LENGTHS = (15, 30, 60, 120, 250, 250)
MIN_EXCERPTED_LENGTH, ARTICLE_LENGTH = 100, 2_500
# The share of its credit that a near miss keeps, in a corpus that is scored strictly.
STRICT_CREDIT = 0.3
# Scores are means over the sets, so a small set's candidates count for more, up to this.
MAX_SET_WEIGHT = 4
# A wording that one document repeats is not that many independent examples.
REPEAT_DAMPING = 0.5
_LESSONS, _LEDGER = "lessons.json", "ledger"


class Lesson(NamedTuple):
    """One reading of a document."""

    document: int
    handicap: str | None = None
    # A range of its tokens.
    excerpt: Sequence[int] | None = None
    # The range of its rows among the course's examples.
    rows: Sequence[int] = (0, 0)


class Course:
    """`write` fills a folder with the examples and the counts, and `open` reads them there."""

    ledger: Ledger
    lessons: list[Lesson]
    examples: Examples

    def __init__(
        self,
        articles: Sequence[Article],
        dictionary: Dictionary,
        spec: Spec,
        base: CandidateScorer | None = None,
    ) -> None:
        self.articles, self.dictionary, self.spec, self._base = articles, dictionary, spec, base
        self._opinions: dict[tuple[int, ...], Opinions] = {}
        heads = articles[0].text.spans.all_sets if articles[0].text.spans else ()
        self._dictionaries = follow_conventions(dictionary, articles)
        self.memory = memorise([article.gold for article in articles], dictionary.lexicons, heads)
        sizes = Counter(mention.set for article in articles for mention in article.gold.mentions)
        self._set_weights = {
            name: min((max(sizes.values()) / max(sizes[name], 1)) ** 0.5, MAX_SET_WEIGHT)
            for name in dictionary.lexicons
        }

    def open(self, folder: Path) -> "Course":
        self.ledger = Ledger.from_disk(self.memory, folder / _LEDGER)
        self.lessons = [Lesson(*lesson) for lesson in srsly.read_json(folder / _LESSONS)]
        self.examples = Examples.open(folder)
        return self

    def write(self, folder: Path) -> None:
        progress = tqdm(self.articles, "Counting candidates", unit="document", disable=None)
        tallies = (
            tally_document(self.read(Lesson(number)), number, article.gold.mentions)
            for number, article in enumerate(progress)
        )
        Ledger.write(tallies, folder / _LEDGER)
        lessons, n_rows = [], 0
        for lesson, examples in self._teach(Ledger.from_disk(self.memory, folder / _LEDGER)):
            examples.append_to(folder)
            lessons.append(lesson._replace(rows=(n_rows, n_rows := n_rows + len(examples.weights))))
        if not lessons:
            raise InputError(
                "The harmoniser has no candidate to learn from. Give it more documents."
            )
        srsly.write_json(folder / _LESSONS, list(map(list, lessons)))

    def _teach(self, ledger: Ledger) -> Iterator[tuple[Lesson, Examples]]:
        metrics = {name: SetMetric(name, own) for name, own in self.dictionary.lexicons.items()}
        random = np.random.default_rng(0)
        for number in tqdm(
            range(len(self.articles)), "Describing candidates", unit="document", disable=None
        ):
            memory = ledger.without(number)
            for lesson in self._plan(number, random):
                reading = self.read(lesson, memory)
                candidates = propose(reading)
                rows, features, _ = describe(reading, candidates)
                if len(candidates := candidates[rows]):
                    gold = self._list_gold(lesson)
                    credits = award_credit(reading, candidates, gold, metrics)
                    judgement = judge(reading, candidates, gold)
                    if self.articles[number].gold.meta.get(IS_STRICT):
                        credits[credits < 1] *= STRICT_CREDIT
                        credits[judgement.is_akin & ~judgement.is_right] = STRICT_CREDIT
                    targets = np.column_stack([credits == 1, credits])
                    weights = self.weigh(lesson, reading, candidates)
                    weights[judgement.is_open] = 0
                    yield lesson, Examples(candidates, features, targets, weights)

    def _plan(self, number: int, random: np.random.Generator) -> Iterator[Lesson]:
        meta = self.articles[number].gold.meta
        scale = STRICT_HANDICAP_SCALE if meta.get(IS_STRICT) else 1
        drawn = [name for name, own in HANDICAPS.items() if random.random() < own.share * scale]
        if CONVENTIONS not in meta and "no conventions" in drawn:
            drawn.remove("no conventions")
        yield from (Lesson(number, handicap) for handicap in [None, *drawn])
        tokens = self.articles[number].text.tokens
        sentences = np.append(0, Batch.of(tokens).keys.sentences[: len(tokens) - 1])
        excerpts = list(product([None, *drawn], EXCERPT_LENGTHS))
        if len(tokens) <= ARTICLE_LENGTH:
            # An abstract gives two sentences or so, in which its short forms are undefined.
            excerpts = excerpts[:1] * 2
        for handicap, length in excerpts:
            start = int(random.integers(max(len(tokens) - length, 1)))
            if len(tokens) > MIN_EXCERPTED_LENGTH:
                whole = sentences.searchsorted(
                    [sentences[start], sentences[start + length - 1] + 1]
                )
                yield Lesson(number, handicap, whole.tolist())

    def read(self, lesson: Lesson, memory: Memory | None = None) -> Reading:
        """By default with a memory that has no counts, and has forgotten no document."""
        gold, (tokens, spans, ids), _ = self.articles[lesson.document]
        ids = ids if self.spec.hears_id_tagger else None
        if lesson.excerpt:
            tokens = tokens.excerpt(*lesson.excerpt)
            spans, ids = (
                spans and spans.excerpt(*lesson.excerpt),
                ids and ids.excerpt(*lesson.excerpt),
            )
        sets = [name for name in self.dictionary.lexicons if gold.sets is None or name in gold.sets]
        dictionary = self._dictionaries[gold.meta.get(CONVENTIONS)]
        reading = Reading(
            Batch.of(tokens), sets, dictionary, self.spec, memory or self.memory, spans, ids
        )
        reading.differing_sets = gold.meta.get(DIFFERS, ())
        if self._base:
            if (key := (lesson.document, *(lesson.excerpt or ()))) not in self._opinions:
                self._opinions[key] = consult(reading, self._base)
            reading.usage, reading.opinions = self._base.usage, self._opinions[key]
        return replace(reading, **HANDICAPS[lesson.handicap].hidden) if lesson.handicap else reading

    def _list_gold(self, lesson: Lesson) -> list[Mention]:
        article = self.articles[lesson.document]
        if not lesson.excerpt:
            return article.gold.mentions
        first, last = article.text.tokens.offsets(*lesson.excerpt)
        return [
            m._replace(fragments=tuple((start - first, end - first) for start, end in m.fragments))
            for m in article.gold.mentions
            if first <= m.start and m.end <= last
        ]

    def weigh(self, lesson: Lesson, reading: Reading, candidates: Array) -> Array:
        alike = combine(
            Surfaces(reading, candidates).spelling, candidates["set"], candidates["concept"]
        )
        _, groups, sizes = np.unique(alike, return_inverse=True, return_counts=True)
        set_weights = np.array([self._set_weights[name] for name in reading.sets])
        set_weights = set_weights * self.articles[lesson.document].gold.meta.get(WEIGHT, 1)
        return set_weights[candidates["set"]] * sizes[groups] ** -REPEAT_DAMPING
