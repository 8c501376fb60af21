"""Cross-validate the strategy `learned`, whole and with parts of it taken away."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from ..corpora.sources import IS_STRICT
from ..linking.engine import score
from ..linking.scorer import CandidateScorer
from ..linking.selection import make_mentions
from ..mentions import Mention
from .course import Course, Lesson

ABLATIONS: Mapping[str, dict[str, Any]] = {
    "learned": {},
    "learned, without the span tagger": {"span_evidence": None},
    "learned, without abbreviations": {"finds_abbreviations": False},
    "learned, without discontinuous mentions": {"skipped_routes": ["split"]},
}
THRESHOLDS = (0.2, 0.5, 0.8, 0.95)


def predict_variants(
    course: Course, document: int, scorer: CandidateScorer
) -> Iterator[tuple[str, list[Mention]]]:
    """Each variant's mentions in a document that the scorer was not trained on."""
    whole = course.read(Lesson(document), course.ledger.without(document))
    for name, changes in ABLATIONS.items():
        reading = replace(whole, **changes)
        scored = score(reading, scorer)
        yield name, make_mentions(reading, scored, None)[0]
        # The variants are compared by the metric that gives credit for near misses.
        if course.articles[document].gold.meta.get(IS_STRICT):
            return
        for threshold in () if changes else THRESHOLDS:
            yield f"{name}, threshold {threshold}", make_mentions(reading, scored, threshold)[0]


def count_found(course: Course) -> Counter[str]:
    """For each set, the gold mentions that are among the candidates."""
    found: Counter[str] = Counter()
    for lesson in course.lessons:
        is_strict = course.articles[lesson.document].gold.meta.get(IS_STRICT)
        if not (lesson.handicap or lesson.excerpt or is_strict):
            sets, examples = course.read(lesson).sets, course.examples.take(slice(*lesson.rows))
            is_right, _ = examples.targets.T == 1
            found.update(sets[position] for position in examples.candidates["set"][is_right])
    return found
