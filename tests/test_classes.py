"""Heads for classes that have no IDs, and the decoding of the span tagger's spans."""

import json

import numpy as np
import pytest
import toy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.util import fix_random_seed
from thinc.api import Adam
from typer.testing import CliRunner

from spacy_parallel_cr import InputError, Mention, get_mentions, load
from spacy_parallel_cr.cli.main import app
from spacy_parallel_cr.components.loading import load_pipeline
from spacy_parallel_cr.corpora.examples import make_corpus_reader
from spacy_parallel_cr.io.docbin import write_docs
from spacy_parallel_cr.io.document import Document
from spacy_parallel_cr.io.spans import get_sets, set_mentions
from spacy_parallel_cr.linking import decoding
from spacy_parallel_cr.linking.evidence import SpanEvidence
from spacy_parallel_cr.text.keys import TextKeys
from spacy_parallel_cr.training.span_training import train_span_tagger

TEXT = "Pax6 carries R240X in the retina."


@pytest.fixture(scope="module")
def with_classes(tmp_path_factory):
    """A pipeline whose second corpus has two classes, and says nothing of the sets with IDs."""
    fix_random_seed(0)
    nlp = toy.blank()
    for name in toy.TAGGERS:
        toy.add_tagger(nlp, name)
    nlp.add_pipe("harmoniser", config={"strategy": "ids-only"})
    examples = toy.make_examples(
        nlp, ["[Pax6|GENE:1] carries R240X in the [retina|ORGAN:1]."], ["GENE", "ORGAN"]
    )
    examples += toy.make_examples(nlp, [TEXT])
    classes = [Mention(((0, 12),), "Phrase"), Mention(((13, 18),), "Variant")]
    set_mentions(examples[-1].reference, classes, sets=["Phrase", "Variant"])
    nlp.initialize(lambda: examples)
    optimizer = Adam(0.02)
    for _ in range(60):
        nlp.update(examples, sgd=optimizer)
    folder = tmp_path_factory.mktemp("classes")
    nlp.to_disk(folder)
    return folder


def labels(spans):
    return [(span.text, span.label_) for span in spans]


@pytest.mark.parametrize("sets", [None, "all", ["ORGAN"]])
def test_classes_are_tagged_and_not_reported(with_classes, sets):
    doc = load_pipeline(with_classes, sets)(TEXT)
    assert ("R240X", "Variant") in labels(doc.spans["span_tagger"])
    assert all(span.kb_id_ for span in doc.spans["concepts"])


def test_reported_classes_give_way_to_ids_in_the_entities(with_classes, tmp_path):
    load_pipeline(with_classes, classes=True).to_disk(tmp_path)
    doc = load_pipeline(tmp_path)(TEXT)
    assert ("Pax6 carries", "Phrase") in labels(doc.spans["concepts"])
    assert labels(doc.ents) == [("Pax6", "GENE"), ("R240X", "Variant"), ("retina", "ORGAN")]
    assert (doc.ents[1].kb_id_, doc.ents[1]._.kb_ents) == ("", [])


@pytest.mark.parametrize(("options", "sets"), [([], 2), (["--classes"], 4)])
def test_annotate_reports_classes_on_request(with_classes, options, sets):
    arguments = ["annotate", "--text", TEXT, "--model", str(with_classes), "--to", "jsonl"]
    result = CliRunner().invoke(app, [*arguments, *options])
    assert len({concept["set"] for concept in json.loads(result.stdout)["concepts"]}) == sets


@pytest.mark.parametrize("suffix", ["jsonl", "tsv", "spacy", "bioc.xml", "bioc.json", "pubtator"])
def test_a_class_survives_each_format(with_classes, suffix, tmp_path):
    path = str(tmp_path / f"out.{suffix}")
    arguments = ["annotate", "--text", TEXT, "--model", str(with_classes), "--sets", "Variant"]
    assert CliRunner().invoke(app, [*arguments, "--output", path]).exit_code == 0
    result = CliRunner().invoke(app, ["convert", path, "--to", "jsonl"])
    (concept,) = json.loads(result.stdout)["concepts"]
    assert (concept["set"], concept["start"], concept["end"]) == ("Variant", 13, 18)
    assert not concept["id"]


def test_one_class_can_be_chosen_like_a_set(with_classes):
    doc = load_pipeline(with_classes, ["Variant"])(TEXT)
    assert (labels(doc.ents), get_sets(doc)) == ([("R240X", "Variant")], ["Variant"])


def test_a_class_can_be_blocked(with_classes, tmp_path):
    nlp = load_pipeline(with_classes)
    nlp.add_pipe("ontology_matcher", before="harmoniser").add_ontology(
        "ORGAN", toy.write_obo(tmp_path / "organ.obo", toy.NAMES["ORGAN"])
    )
    nlp.to_disk(tmp_path / "pipeline")
    (tmp_path / "block.txt").write_text("R240X\n")
    nlp = load_pipeline(tmp_path / "pipeline", ["ORGAN", "Variant"], block=tmp_path / "block.txt")
    assert labels(nlp(TEXT).ents) == [("retina", "ORGAN")]


def test_a_pipeline_without_classes_says_so(trained_folder):
    with pytest.raises(InputError, match="has no classes"):
        load_pipeline(trained_folder, classes=True)


def test_a_mention_can_have_several_classes():
    text = "We gave insulin daily."
    documents = [
        Document("a", text, [Mention(((8, 15),), name)], [name]) for name in ("Drug", "Protein")
    ]
    predict = train_span_tagger(documents, ["Drug", "Protein"], 0)
    assert [m[:2] for m in predict(text)] == [(((8, 15),), "Drug"), (((8, 15),), "Protein")]


def test_the_reader_mixes_in_a_further_corpus_and_repeats_its_scarce_set(tmp_path):
    nlp = toy.blank()
    corpora = {"own": [("OWN", 2)], "extra": [("COMMON", 9), ("SCARCE", 1)]}
    for name, parts in corpora.items():
        examples = [
            example
            for set_name, size in parts
            for example in toy.make_examples(nlp, ["three short words"] * size, [set_name])
        ]
        write_docs((example.reference for example in examples), tmp_path / name)
    read = make_corpus_reader(tmp_path / "own", extra=tmp_path / "extra", extra_share=0.25)
    found = [get_sets(example.reference)[0] for example in read(nlp)]
    assert [found.count(name) for name in ("OWN", "COMMON", "SCARCE")] == [36, 9, 3]


def score_by_definition(tags, words, start, end):
    def own(first):
        path = [4] if end - start == 1 else [1, *[2] * (end - start - 2), 3]
        weakest = min(tags[first + i, tag] for i, tag in enumerate(path))
        return weakest if weakest > decoding.MIN_TAG_PROBABILITY else 0

    places = [i for i in range(len(words)) if words[i : i + end - start] == words[start:end]]
    return decoding.SHARED * np.mean([*map(own, places)]) + (1 - decoding.SHARED) * own(start)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from("abc"), max_size=12), st.integers(0, 1000))
def test_decoding_agrees_with_its_definition(words, seed):
    random = np.random.default_rng(seed)
    tags = random.dirichlet([0.4] * 5, (2, len(words)))
    has_row = random.random((2, len(words))) < 0.85
    tags[~has_row] = [1, 0, 0, 0, 0]
    expected = []
    for head in range(2):
        ranges = [(start, end) for end in range(len(words) + 1) for start in range(end)]
        scored = [(score_by_definition(tags[head], words, *span), *span) for span in ranges]
        taken = set()
        for score, start, end in sorted(scored, reverse=True):
            if score > decoding.MIN_SCORE and taken.isdisjoint(range(start, end)):
                taken.update(range(start, end))
                expected.append((head, start, end, pytest.approx(score)))
    evidence = SpanEvidence(["A", "B"], *np.nonzero(has_row), tags[has_row])
    keys = TextKeys(words, np.ones(len(words), bool))
    found = sorted((*span[1:], span.score) for span in decoding.decode_spans(evidence, keys))
    assert found == sorted(expected, key=lambda span: span[:3])


def test_the_bundled_pipeline_finds_a_variant_that_no_ontology_lists():
    doc = load()("Aspirin did not change EGFR levels in carriers of c.76A>T.")
    found = {(m.set, doc.text[m.start : m.end]) for m in get_mentions(doc, "span_tagger")}
    assert {("GeneProtein", "EGFR"), ("Variant", "c.76A>T"), ("Chemical", "Aspirin")} <= found
