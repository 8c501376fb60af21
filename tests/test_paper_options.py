"""Abbreviation expansion and ontology pretraining."""

import pytest
import spacy
import toy
from hypothesis import given
from hypothesis import strategies as st
from thinc.api import Adam

from spacy_parallel_cr import InputError, Mention, get_mentions
from spacy_parallel_cr.io.docbin import write_docs
from spacy_parallel_cr.text.expansion import Expansion
from spacy_parallel_cr.text.tokenizer import Tokens

TEXT = "The optic nerve (ON) is long. Cut the ON, not the outer retina (OR). The OR is thin."


def add_expansion(nlp):
    nlp.add_pipe("abbreviation_expander", first=True)
    nlp.add_pipe("abbreviation_restorer")
    return nlp


@pytest.mark.parametrize("make_blank", [toy.blank, lambda: spacy.blank("en")])
def test_a_short_form_is_found_by_its_long_form(make_blank, toy_ontologies, tmp_path):
    nlp = make_blank()
    toy.add_matcher(nlp, toy_ontologies)
    nlp.add_pipe("harmoniser", config={"strategy": "spans-first"})
    assert toy.found(nlp(TEXT)) == [("optic nerve", "ORGAN:2"), ("retina", "ORGAN:1")]
    add_expansion(nlp).to_disk(tmp_path)
    doc = spacy.load(tmp_path)(TEXT)
    assert doc.text == TEXT
    # "OR" stands for more than the retina, so it is no mention of that.
    assert [(entity.text, entity.start_char, entity.kb_id_) for entity in doc.ents] == [
        ("optic nerve", 4, "ORGAN:2"),
        ("ON", 17, "ORGAN:2"),
        ("ON", 38, "ORGAN:2"),
        ("retina", 56, "ORGAN:1"),
    ]
    assert toy.found(doc, "ontology_matcher") == toy.found(doc)


@pytest.mark.parametrize("name", ["abbreviation_expander", "abbreviation_restorer"])
def test_one_of_the_pair_alone_is_an_error(name):
    nlp = toy.blank()
    nlp.add_pipe(name)
    with pytest.raises(InputError, match="Add an 'abbreviation_"):
        nlp(TEXT)


def test_the_reader_expands_across_paragraphs(tmp_path):
    nlp = toy.blank()
    (example,) = toy.make_examples(
        nlp, ["The optic nerve (ON).\nAn [ON|ORGAN:2] and a [liver|A:1]."]
    )
    write_docs([example.reference], tmp_path / "gold.spacy")
    make_reader = spacy.registry.readers.get("spacy_parallel_cr.Corpus.v1")
    _, last = make_reader(tmp_path / "gold.spacy", paragraphs=True, expand_abbreviations=True)(nlp)
    assert last.text == "An optic nerve and a liver."
    assert toy.found(last.reference) == [("optic nerve", "ORGAN:2"), ("liver", "A:1")]


PIECES = ["optic nerve (ON)", "ON", "ONs", "stem\ncell (SC)", "SC", "ON/SC", "β", "(", "and", ""]


@given(st.lists(st.sampled_from(PIECES), max_size=10))
def test_words_return_to_their_offsets(pieces):
    tokens = Tokens(" ".join(pieces))
    expansion = Expansion(tokens)
    words = [Mention((tokens.offsets(i, i + 1),), "WORD") for i in range(len(tokens))]
    expanded = expansion.expand(words)
    assert expansion.restore(expanded) == words
    long_forms = {"ON": "optic nerve", "ONs": "optic nerve", "SC": "stem cell"}
    for word, mention in zip(tokens.words, expanded):
        assert expansion.text[mention.start : mention.end] in (word, long_forms.get(word))


def initialize_with_pretraining(ontologies, taggers=toy.TAGGERS, **settings):
    spacy.util.fix_random_seed(0)
    nlp = toy.blank()
    nlp.add_pipe("concept_encoder", config={"model": toy.ENCODER})
    for name in taggers:
        toy.add_tagger(nlp, name, toy.LISTENER)
    toy.add_matcher(nlp, ontologies)
    callback = {"@callbacks": "spacy_parallel_cr.ontology_pretraining.v1", "learn_rate": 0.02}
    nlp.config["initialize"]["after_init"] = callback | settings
    nlp.initialize(lambda: toy.make_examples(nlp, ["The [retina|ORGAN:1]."]))
    return nlp


def test_pretraining_teaches_the_id_tagger_concepts_that_the_corpus_lacks(toy_ontologies):
    nlp = initialize_with_pretraining(toy_ontologies, epochs=40)
    assert get_mentions(nlp("It was not there."), "id_tagger") == []
    # With an ID that the tagger lacks, a corpus teaches where mentions are, and no concept.
    corpus = toy.make_examples(nlp, [f"[{name}|ORGAN:99]" for name in toy.NAMES["ORGAN"].values()])
    optimizer = Adam(0.02)
    for _ in range(10):
        nlp.update(corpus, sgd=optimizer, exclude=["span_tagger"])
    for concept_id, name in toy.NAMES["ORGAN"].items():
        doc = nlp(name)
        assert toy.found(doc, "id_tagger") == [(name, concept_id)]
        assert get_mentions(doc, "span_tagger") == []


@pytest.mark.parametrize("n_unseen", [0, 1])
def test_pretraining_limits_the_further_concepts(toy_ontologies, n_unseen):
    nlp = initialize_with_pretraining(toy_ontologies, epochs=1, n_unseen=n_unseen)
    labels = nlp.get_pipe("id_tagger").label_data
    assert (list(labels), len(labels["ORGAN"])) == (["ORGAN"], 1 + n_unseen)
    assert "ORGAN:1" in labels["ORGAN"]


def test_pretraining_says_what_it_lacks(toy_ontologies):
    with pytest.raises(InputError, match="the ontology of one of its sets"):
        initialize_with_pretraining({"GENE": toy_ontologies["GENE"]})
    with pytest.raises(InputError, match="after the span tagger"):
        initialize_with_pretraining(toy_ontologies, toy.TAGGERS[::-1])
