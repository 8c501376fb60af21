import lxml.html
import pytest
import toy

from spacy_parallel_cr.evaluation.analysis import bootstrap_f1, calibration_error, count_by_novelty
from spacy_parallel_cr.evaluation.error_report import render_errors
from spacy_parallel_cr.evaluation.metric import Counts, SetMetric
from spacy_parallel_cr.io.document import Document

METRICS = {"A": SetMetric("A")}
TEXT, GOLD = toy.parse("[lost|A:1] extra [<b>|A:2] [long name|A:3] [fine|A:4]")
_, PREDICTED = toy.parse("lost [extra|A:<i>] [<b>|A:9] long [name|A:3] [fine|A:4]")


def test_the_interval_holds_the_score_and_narrows_with_more_documents():
    documents = [{"A": Counts(matches=m, gold=10, predicted=10)} for m in (4, 6, 8, 10)]
    (low, high), (narrow_low, narrow_high) = (bootstrap_f1(documents * n, ["A"]) for n in (1, 25))
    assert low < narrow_low < 0.7 < narrow_high < high


@pytest.mark.parametrize(("score", "error"), [(0.25, 0), (0.95, 0.7), (1, 0.75)])
def test_calibration_error_compares_scores_with_the_share_that_is_right(score, error):
    predicted = [mention._replace(score=score) for mention in PREDICTED]
    assert calibration_error([(GOLD, predicted)], METRICS) == pytest.approx(error)


def test_seen_and_unseen_concepts_are_counted_apart():
    totals = count_by_novelty([(GOLD, PREDICTED)], [{("A", "A:1"), ("A", "A:4")}], METRICS)
    assert [(c.gold, c.predicted, c.exact) for c in totals.values()] == [(2, 1, 1), (2, 3, 0)]


def test_the_report_shows_each_kind_of_error_as_text():
    chunks = render_errors([(Document("<script>", TEXT, GOLD), PREDICTED)], {}, ["A"])
    page = lxml.html.fromstring("".join(chunks))
    shown = {
        heading.text: [marked.text for marked in heading.getnext().iter("span")]
        for heading in page.iter("h2")
    }
    assert shown == {
        "A: missed": ["lost"],
        "A: spurious": ["extra"],
        "A: wrong ID": ["<b>"],
        "A: wrong span": ["long ", "name"],
    }
    assert not page.xpath("//script | //i")
