"""Texts are read in batches and long ones in sections, which must not show in the results."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from release.outputs import TEXTS as SENTENCES
from typer.testing import CliRunner

import spacy_parallel_cr
from spacy_parallel_cr import get_mentions
from spacy_parallel_cr.cli.main import app
from spacy_parallel_cr.components.batch_pipe import BatchPipe
from spacy_parallel_cr.components.harmoniser import Harmoniser
from spacy_parallel_cr.text import batches

PHRASES = [
    "embryonic stem (ES) cells",
    "ES and somatic cells",
    "retinal pigment epithelium (RPE)",
    "the RPE",
    "primitive streak",
    "The streak",
    "spiral neurons",
    "Bmp4/7",
    "Atrxnull",
    "Atrx",
    "postnatal mice",
    "optic",
    "nerve",
    *"()[].,-/",
    "\n\n",
]
TEXTS = st.lists(st.sampled_from(PHRASES), max_size=8).map(" ".join)


@pytest.fixture(scope="module")
def nlp():
    return spacy_parallel_cr.load()


def describe(doc):
    return {key: get_mentions(doc, key) for key in doc.spans}


def annotate_together(nlp, texts):
    """`annotate` takes the batch as it is. `pipe` would try a failed one again, text by text."""
    docs = [nlp.make_doc(text) for text in texts]
    for _, pipe in nlp.pipeline:
        if isinstance(pipe, BatchPipe):
            pipe.annotate(docs)
        else:
            docs = list(pipe.pipe(docs))
    return docs


@settings(max_examples=30)
@given(st.lists(TEXTS, min_size=2, max_size=5))
def test_a_text_has_the_same_mentions_and_scores_in_any_company(nlp, texts):
    alone = [describe(nlp(text)) for text in texts]
    assert [*map(describe, annotate_together(nlp, texts))] == alone
    assert [*map(describe, nlp.pipe(texts))] == alone


def test_sentences_of_every_kind_give_the_same_in_one_batch(nlp):
    texts = ["", *SENTENCES, " "]
    assert [*map(describe, annotate_together(nlp, texts))] == [describe(nlp(t)) for t in texts]


@pytest.fixture
def fails_in_company(monkeypatch):
    merge = Harmoniser.merge

    def choke(self, texts):
        if len(texts) > 1:
            raise RuntimeError("only together")
        return merge(self, texts)

    monkeypatch.setattr(Harmoniser, "merge", choke)


def test_a_fault_that_only_a_batch_has_is_not_hidden(nlp, fails_in_company):
    with pytest.raises(RuntimeError, match="only together"):
        list(nlp.pipe(["the retina", "the liver"]))


def test_the_command_goes_on_after_such_a_fault_and_says_so(fails_in_company, tmp_path):
    (tmp_path / "texts.jsonl").write_text('{"text": "the retina"}\n' * 4)
    result = CliRunner().invoke(app, ["annotate", str(tmp_path / "texts.jsonl")])
    assert result.stdout.count("UBERON:0000966") == 4
    assert "Warning: A batch failed with RuntimeError('only together')" in result.stderr


def test_a_definition_does_not_reach_the_next_text(nlp):
    defining, other = nlp.pipe(["The spinal cord (SCD) was cut. Each SCD grew.", "Each SCD grew."])
    found = [
        [s.text for s in doc.ents if s.kb_id_ == "UBERON:0002240"] for doc in (defining, other)
    ]
    assert found == [["spinal cord", "SCD", "SCD"], []]


@pytest.mark.parametrize("size", [150, 151, 152, 233])
def test_sections_lose_and_repeat_no_mention_and_share_definitions(nlp, monkeypatch, size):
    middle = "We cut the spinal cord of a mouse. " * 60
    text = f"Each SCD grew. {middle}The spinal cord (SCD) was cut. {middle}Each SCD grew."

    def find():
        doc = nlp(text)
        return [m[:3] for m in get_mentions(doc)], get_mentions(doc, "ontology_matcher")

    whole = find()
    monkeypatch.setattr(batches, "SECTION_TOKENS", size)
    assert find() == whole
    cords = [fragments for fragments, _, id_ in whole[0] if id_ == "UBERON:0002240"]
    assert len(cords) == 124


def test_the_error_handler_gets_only_the_text_at_fault(nlp, monkeypatch):
    matcher, failed = nlp.get_pipe("ontology_matcher"), []
    annotate = matcher.annotate

    def choke(docs):
        if any(doc.text == "bad" for doc in docs):
            raise RuntimeError
        annotate(docs)

    monkeypatch.setattr(matcher, "annotate", choke)
    monkeypatch.setattr(
        matcher, "error_handler", lambda _, __, docs, ___: failed.extend(docs), False
    )
    assert [len(doc.ents) for doc in nlp.pipe(["the retina", "bad", "the liver"])] == [1, 1]
    assert [doc.text for doc in failed] == ["bad"]


def test_a_long_text_is_tagged_in_stretches_as_it_is_whole(monkeypatch):
    nlp, text = spacy_parallel_cr.load(), "The spinal cord of the mouse needs Pax6. " * 250
    whole = nlp(text)
    monkeypatch.setattr("spacy_parallel_cr.models.encoding.STRETCH_TOKENS", 1000)
    cut = nlp(text)
    for key in "span_tagger", "id_tagger", "concepts":
        found, expected = (spacy_parallel_cr.get_mentions(doc, key) for doc in (cut, whole))
        assert [m.key for m in found] == [m.key for m in expected] != []
        assert [m.score for m in found] == pytest.approx([m.score for m in expected], abs=1e-4)
