"""The command makes no Doc, and must report what the pipeline does."""

import gc
import json
from functools import cache

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from release.outputs import TEXTS
from released import SAVED
from typer.testing import CliRunner

from spacy_parallel_cr import get_attributes, get_mentions, load
from spacy_parallel_cr.cli.main import app
from spacy_parallel_cr.components.annotating import Annotator
from spacy_parallel_cr.components.loading import load_pipeline
from spacy_parallel_cr.text.tokenizer import Tokens

PHRASES = [
    *TEXTS[:6],
    "BRAF V600E was absent from her melanoma.",
    "They took zorbafenib hydrochloride",
    "No seizures",
    "",
    "\n",
]
OPTIONS = {
    "default": {},
    "every set": {"sets": "all", "classes": True, "context": True, "xrefs": "MESH"},
    "an untrained set": {"sets": "HP", "nested": True, "threshold": 0.1},
    "with the ID tagger": {"name": SAVED / "trained"},
}


@cache
def load_both(name):
    return load_pipeline(**OPTIONS[name]), Annotator(load_pipeline(**OPTIONS[name]))


def refuse_docs(*_):
    raise AssertionError("A Doc was made.")


@pytest.mark.parametrize("name", OPTIONS)
@settings(max_examples=10)
@given(texts=st.lists(st.lists(st.sampled_from(PHRASES), max_size=3).map(" ".join), max_size=4))
def test_it_reports_what_the_pipeline_does(name, texts):
    nlp, annotator = load_both(name)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Tokens, "attach", refuse_docs)
        results = annotator.annotate(texts)
    for doc, found in zip(map(nlp, texts), results, strict=True):
        assert found.mentions == get_mentions(doc)
        assert {key: own for key, own in found.attributes.items() if own} == get_attributes(doc)


def test_a_harmoniser_that_stands_alone_reports_what_the_pipeline_does():
    host = spacy.blank("en")
    host.add_pipe("harmoniser")
    expected = [get_mentions(doc) for doc in load().pipe(PHRASES)]
    assert [get_mentions(doc) for doc in host.pipe(PHRASES)] == expected and any(expected)


@pytest.mark.parametrize("strategy", ["learned", "spans-first"])
def test_new_words_do_not_pile_up_in_the_vocabulary(strategy, monkeypatch):
    monkeypatch.setattr("spacy_parallel_cr.components.annotating.MAX_NEW_WORDS", 100)
    annotator = Annotator(nlp := load(sets="CL", strategy=strategy))
    before = len(nlp.vocab.strings)
    for batch in range(30):
        (found,) = annotator.annotate([" ".join(f"{batch}{i:03}" for i in range(50)) + " neurons"])
        assert [mention.id for mention in found.mentions] == ["CL:0000540"]
    assert len(nlp.vocab.strings) < before + 300


def test_many_ontologies_are_each_searched_for_their_own_names(tmp_path):
    words = [f"{letter}zorbium" for letter in "abcdefghijklmnopqrst"]
    options = []
    for number, word in enumerate(words):
        (path := tmp_path / f"{number}.csv").write_text(f"id,name\nS{number}:1,{word}\n")
        options += ["--ontology", f"S{number}={path}"]
    arguments = ["annotate", "--text", ", ".join(words), "--sets", "S0", "--to", "jsonl", *options]
    concepts = json.loads(CliRunner().invoke(app, arguments).stdout)["concepts"]
    assert [(own["text"], own["id"]) for own in concepts] == [
        (word, f"S{number}:1") for number, word in enumerate(words)
    ]


@pytest.mark.parametrize("was_enabled", [True, False])
def test_a_batch_leaves_the_garbage_collector_as_it_was(was_enabled, monkeypatch):
    nlp, pauses, disable = load(sets="CL"), [], gc.disable
    monkeypatch.setattr(gc, "disable", lambda: pauses.append(disable()))
    (gc.enable if was_enabled else disable)()
    try:
        assert len(list(nlp.pipe(PHRASES))) == len(PHRASES)
        assert gc.isenabled() == was_enabled
    finally:
        gc.enable()
    # If another thread has paused it, a second pause could outlast that thread's.
    assert bool(pauses) == was_enabled
