import tarfile
from pathlib import PurePosixPath

import pytest
import spacy
import toy
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from spacy_parallel_cr import Mention, score_mentions, set_mentions
from spacy_parallel_cr.evaluation.metric import Counts, SetMetric
from spacy_parallel_cr.io.formats.knowtator import read_knowtator
from spacy_parallel_cr.ontology.readers import read_ontology
from spacy_parallel_cr.ontology.terms import Ontology, Term

PARENTS = {"root": (), "a": ("root",), "b": ("root",), "leaf": ("a", "root"), "island": ()}
HIERARCHY = Ontology({name: Term(name, parents=parents) for name, parents in PARENTS.items()})
OFFICIAL_SETS = [f"{o}{x}" for o in ("CL", "GO_MF", "MOP", "SO", "UBERON") for x in ("", "_EXT")]


def mention(concept_id, *offsets, set_name="S"):
    offsets = offsets or (0, 10)
    return Mention(tuple(zip(offsets[::2], offsets[1::2])), set_name, concept_id)


def score(gold, predicted):
    return score_mentions([(gold, predicted)], {"S": HIERARCHY})


def measures(scores):
    return [scores[key] for key in ("precision", "recall", "f1", "ser", "exact_f1")]


@pytest.mark.parametrize(
    ("gold", "predicted", "similarity"),
    [
        (mention("a"), mention("a"), 1),
        (mention("a"), mention("a", 5, 15), 5 / 15),
        (mention("a", 0, 2, 8, 10), mention("a"), 4 / 10),
        (mention("a"), mention("root"), (0.65 + 1) / (1.65 + 1)),
        (mention("a"), mention("b"), (0.65 + 0.65) / (1.65 + 1.65)),
        (mention("a"), mention("b", 0, 5), 0.5 * 1.3 / 3.3),
        # The root is one step from the leaf as well as two.
        (mention("leaf"), mention("root"), (0.65 + 1) / (2.3 + 1)),
        (mention("a"), mention("island"), 0),
        (mention("absent"), mention("absent"), 1),
        (mention("absent"), mention("root"), 0),
    ],
)
def test_a_pair_scores_jaccard_times_wang(gold, predicted, similarity):
    expected = [similarity, similarity, similarity, 1 - similarity, similarity == 1]
    assert measures(score([gold], [predicted])) == approx(list(map(float, expected)))


@pytest.mark.parametrize("predicted", [mention("a", 2, 8), mention("a", 10, 12)])
def test_mentions_that_share_no_character_are_two_errors(predicted):
    assert measures(score([mention("a", 0, 2, 8, 10)], [predicted])) == [0, 0, 0, 2, 0]


def test_pairing_is_greedy_not_optimal():
    gold = [mention("a", 0, 10), mention("a", 8, 12)]
    predicted = [mention("a", 3, 11), mention("a", 0, 6)]
    # The first two take each other, which leaves two that do not overlap.
    matches = 7 / 11
    expected = [matches / 2] * 3 + [(2 - matches + 1) / 2, 0]
    assert measures(score(gold, predicted)) == approx(expected)


def test_duplicates_count_once():
    twice = [mention("a"), mention("a")._replace(score=0.5)]
    assert measures(score([mention("a")], twice)) == [1, 1, 1, 0, 1]


@pytest.mark.parametrize(
    ("set_name", "gold", "predicted", "f1"),
    [
        ("CL_EXT", "CL_EXT:0000001", "CL:0000001", 1),
        ("PR_EXT", "PR:P12345", "PR_EXT:P12345", 1),
        ("CL_EXT", "CL_EXT:cell", "CL:cell", 0),
        ("GO_MF_EXT", "GO_EXT:0000001", "GO:0000001", 0),
        ("CL", "CL_EXT:0000001", "CL:0000001", 0),
    ],
)
def test_parallel_extension_classes(set_name, gold, predicted, f1):
    assert score(*([mention(i, set_name=set_name)] for i in (gold, predicted)))["f1"] == f1


def test_documents_are_summed_and_sets_are_averaged():
    three = [mention("a", start, start + 1) for start in range(3)]
    other = [mention("a", set_name="T")]
    documents = [(three + other, three + other), ([mention("a")], [])]
    scores = score_mentions(documents)
    assert (scores["sets"]["S"]["recall"], scores["recall"]) == (3 / 4, 7 / 8)
    assert score_mentions(documents, sets=["S"])["recall"] == 3 / 4


def test_a_mention_of_another_set_is_no_match():
    assert score([mention("a")], [mention("a", set_name="T")])["f1"] == 0


def test_no_documents_score_zero():
    assert measures(score_mentions([])) == [0] * 5


def test_the_registered_scorer_skips_sets_that_are_not_annotated():
    (example,) = toy.make_examples(toy.blank(), ["[liver|S:1] Pax6"], sets=["S"])
    predicted = [mention("S:2", 0, 5), mention("T:1", 6, 10, set_name="T")]
    set_mentions(example.predicted, predicted, sets=["S", "T"])
    with_ids, without_ids = (
        spacy.registry.scorers.get(f"spacy_parallel_cr.{kind}_scorer.v1")("concepts")([example])
        for kind in ("concept", "span")
    )
    assert (with_ids["concepts_f1"], without_ids["concepts_f1"]) == (0, 1)
    assert list(with_ids["concepts_per_set"]) == ["S"]


OFFSETS = st.sampled_from([2, 4]).flatmap(
    lambda size: st.sets(st.integers(0, 20), min_size=size, max_size=size).map(sorted)
)
MENTIONS = st.lists(
    st.builds(lambda i, offsets: mention(i, *offsets), st.sampled_from(list(PARENTS)), OFFSETS),
    min_size=1,
    max_size=6,
)


@given(MENTIONS)
def test_gold_scores_perfectly_against_itself(gold):
    assert measures(score(gold, gold)) == [1, 1, 1, 0, 1]


@given(MENTIONS, MENTIONS)
def test_scores_are_bounded_and_ignore_order(gold, predicted):
    scores = score(gold, predicted)
    assert 0 <= scores["exact_f1"] <= scores["f1"] <= 1
    assert scores["ser"] >= 1 - scores["recall"] - 1e-9
    assert score(gold[::-1], predicted[::-1]) == scores


@given(MENTIONS, MENTIONS)
def test_a_stray_prediction_is_one_insertion(gold, predicted):
    before, after = score(gold, predicted), score(gold, [*predicted, mention("a", 30, 31)])
    assert after["recall"] == approx(before["recall"])
    assert after["ser"] == approx(before["ser"] + 1 / len(set(gold)))


def read_official_files(data_folder, set_name):
    with tarfile.open(data_folder / "official-scores.tar.gz") as archive:
        return {
            path.stem: archive.extractfile(member).read().decode().splitlines()
            for member in archive
            if member.isfile() and (path := PurePosixPath(member.name)).parent.name == set_name
        }


def read_predictions(lines, set_name):
    for line in filter(str.strip, lines):
        concept_id, *offsets = line.split("\t")[1].replace(";", " ").split()
        yield mention(concept_id, *map(int, offsets), set_name=set_name)


def official_columns(counts):
    return {
        "substitutions": counts.pairs - counts.matches,
        "insertions": counts.predicted - counts.pairs,
        "deletions": counts.gold - counts.pairs,
        "matches": counts.matches,
        "ref-count": counts.gold,
        "prediction-count": counts.predicted,
        "SER": counts.ser,
        "precision": counts.precision,
        "recall": counts.recall,
        "F1-score": counts.f1,
    }


@pytest.mark.parametrize("set_name", OFFICIAL_SETS)
def test_agrees_with_the_official_scorer(data_folder, craft, set_name):
    folder = craft.set_folders(set_name.removesuffix("_EXT"))[set_name]
    (ontology_file,) = folder.glob("*.obo.zip")
    ontology = read_ontology(ontology_file)
    metric = SetMetric(set_name, ontology)
    files = read_official_files(data_folder, set_name)
    header, *rows = (line.split("\t") for line in files.pop(f"{set_name.lower()}_results"))
    # The official run left out articles with no prediction file, and IDs that the ontology lacks.
    ours = {}
    for article, lines in files.items():
        gold = read_knowtator(folder / "knowtator" / f"{article}.txt.knowtator.xml", set_name)
        predicted = read_predictions(lines, set_name)
        known = [m for m in predicted if metric.scored_id(m.id) in ontology.terms]
        ours[article] = metric.count(gold, known)
    ours["TOTAL"] = sum(ours.values(), Counts())
    assert ours.keys() == {article for article, *_ in rows}
    for article, *values in rows:
        expected = dict(zip(header[1:], map(float, values)))
        assert official_columns(ours[article]) == approx(expected, abs=5.001e-5), article
