"""Whole pipelines: what the harmoniser does with each mix of components, and what survives."""

import pickle

import numpy as np
import pytest
import spacy
import toy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import DocBin
from spacy.vocab import Vocab

import spacy_parallel_cr
from spacy_parallel_cr import InputError, get_mentions
from spacy_parallel_cr.components import harmoniser
from spacy_parallel_cr.io.spans import get_sets
from spacy_parallel_cr.linking.strategies import STRATEGIES

MATCHER = "ontology_matcher"
SOURCES = [*toy.TAGGERS, MATCHER]
BLANK_TEXTS = ["", " ", "\n\n \t"]
HEPATIC, CHOPPED_LIVER = toy.TEXTS[3:]
SENTENCE = "Pax6 is expressed in ES and somatic cells of the mouse retina."
RETINA = ("retina", "UBERON", "UBERON:0000966")
PROPER_SETS = ["CHEBI", "CL", "GO_BP", "GO_CC", "GO_MF", "MOP", "NCBITaxon", "PR", "SO", "UBERON"]


def entities(doc):
    return [(entity.text, entity.label_, entity.kb_id_) for entity in doc.ents]


def outputs(nlp, **options):
    return [toy.describe(doc) for doc in nlp.pipe([*toy.TEXTS, *BLANK_TEXTS], **options)]


@pytest.fixture
def host(trained_folder):
    """A pipeline with spaCy's tokenizer and an entity ruler, and the toy components sourced."""
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "OWN", "pattern": "optic"}])
    source = spacy.load(trained_folder)
    for name in source.pipe_names:
        nlp.add_pipe(name, source=source)
    return nlp


@pytest.mark.parametrize("strategy", ["spans-first", "ids-first", "ids-only", "mutual", "override"])
def test_all_three_components_give_the_gold_mentions(trained_folder, strategy):
    nlp = spacy.load(trained_folder, config={"components.harmoniser.strategy": strategy})
    scores = nlp.evaluate(toy.make_examples(nlp))
    assert (scores["concepts_f1"], scores["concepts_ser"]) == (1, 0)


def test_a_mention_carries_its_name_score_and_sources(trained):
    doc = trained(HEPATIC)
    assert [(e.text, e._.concept_name, e._.concept_source, e._.fragments) for e in doc.ents] == [
        ("hepatic", "liver", ["span_tagger", "id_tagger"], [(3, 10)]),
        ("Pax6", "Pax6", [MATCHER, "span_tagger", "id_tagger"], [(20, 24)]),
    ]
    assert all(0.9 < entity._.concept_score <= 1 for entity in doc.ents)


def test_the_matcher_without_taggers_gives_its_hits(trained, toy_ontologies):
    alone = toy.blank()
    toy.add_matcher(alone, toy_ontologies)
    alone.add_pipe("harmoniser")
    assert toy.found(trained(CHOPPED_LIVER)) == []
    for doc in (alone(CHOPPED_LIVER), trained(CHOPPED_LIVER, disable=toy.TAGGERS)):
        assert [(m.id, m.source) for m in get_mentions(doc)] == [("ORGAN:3", (MATCHER,))]


def test_a_new_ontology_needs_no_tagger_head(trained_folder, tmp_path):
    nlp = spacy.load(trained_folder)
    ontology = toy.write_obo(tmp_path / "food.obo", {"FOOD:1": "chopped liver"})
    nlp.get_pipe(MATCHER).add_ontology("FOOD", ontology)
    assert toy.found(nlp(CHOPPED_LIVER)) == [("chopped liver", "FOOD:1")]


@pytest.mark.parametrize("excluded", [[MATCHER], [MATCHER, "span_tagger"]])
def test_the_id_tagger_without_the_matcher_gives_its_mentions(trained_folder, excluded):
    doc = spacy.load(trained_folder, exclude=excluded)(HEPATIC)
    assert toy.found(doc) == [("hepatic", "ORGAN:3"), ("Pax6", "GENE:1")]


def test_the_span_tagger_with_the_matcher_gives_tagged_hits(trained):
    doc = trained(f"{HEPATIC} {CHOPPED_LIVER}", disable=["id_tagger"])
    assert toy.found(doc) == [("Pax6", "GENE:1")]


def test_the_span_tagger_alone_is_an_error(trained):
    with pytest.raises(InputError, match="nothing in this pipeline supplies IDs"):
        trained(HEPATIC, disable=["id_tagger", MATCHER])


def test_a_harmoniser_before_its_sources_is_an_error(toy_ontologies):
    nlp = toy.blank()
    nlp.add_pipe("harmoniser")
    toy.add_matcher(nlp, toy_ontologies)
    with pytest.raises(InputError, match="Put 'ontology_matcher' before 'harmoniser'"):
        nlp("retina")


def test_sets_limits_what_is_reported(trained_folder):
    nlp = spacy.load(trained_folder, config={"components.harmoniser.sets": ["GENE"]})
    assert toy.found(nlp(HEPATIC)) == [("Pax6", "GENE:1")]


def test_an_unknown_set_lists_the_known_ones(trained_folder):
    nlp = spacy.load(trained_folder, config={"components.harmoniser.sets": ["FISH"]})
    with pytest.raises(InputError, match="'FISH'. Choose from GENE, ORGAN"):
        nlp(HEPATIC)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_blank_text_gives_empty_groups(trained_folder, strategy):
    nlp = spacy.load(trained_folder, config={"components.harmoniser.strategy": strategy})
    empty = {key: [] for key in ["ents", "concepts", *SOURCES]}
    for doc in [*map(nlp, BLANK_TEXTS), *nlp.pipe(BLANK_TEXTS), *nlp.pipe(["", ""])]:
        assert toy.describe(doc) == empty


@settings(max_examples=50)
@given(st.lists(st.sampled_from(toy.TEXTS) | st.text(max_size=8)).map("".join))
def test_any_text_gives_well_formed_mentions(trained, text):
    doc = trained(text)
    assert doc.text == text
    for span in doc.spans["concepts"]:
        assert text[span._.fragments[0][0] : span._.fragments[-1][1]] == span.text.strip()
        assert span.kb_id_ in toy.NAMES[span.label_]
        assert 0 <= span._.concept_score <= 1


def test_a_second_run_changes_nothing(trained):
    assert toy.describe(trained(trained(HEPATIC))) == toy.describe(trained(HEPATIC))


def test_survives_to_disk(trained, trained_folder):
    assert outputs(spacy.load(trained_folder)) == outputs(trained)


def test_survives_to_bytes(trained):
    restored = spacy.util.load_model_from_config(trained.config).from_bytes(trained.to_bytes())
    assert outputs(restored) == outputs(trained)


def test_survives_pickling_for_spawned_workers(trained, trained_folder):
    assert outputs(pickle.loads(pickle.dumps(spacy.load(trained_folder)))) == outputs(trained)


def test_two_processes_agree_with_one(trained, host):
    for nlp in (trained, host):
        assert outputs(nlp, n_process=2, batch_size=2) == outputs(nlp)


@pytest.mark.parametrize("store_user_data", [False, True])
def test_annotations_survive_docbin(trained, store_user_data):
    docs = trained.pipe([*toy.TEXTS, *BLANK_TEXTS])
    data = DocBin(docs=docs, store_user_data=store_user_data).to_bytes()
    restored = DocBin().from_bytes(data).get_docs(Vocab())
    assert [toy.describe(doc) for doc in restored] == outputs(trained)


def test_stored_predictions_can_be_harmonised_later(trained):
    docs = trained.pipe([*toy.TEXTS, *BLANK_TEXTS], disable=["harmoniser"])
    restored = DocBin().from_bytes(DocBin(docs=docs).to_bytes()).get_docs(Vocab())
    harmonised = map(trained.get_pipe("harmoniser"), restored)
    assert [toy.describe(doc) for doc in harmonised] == outputs(trained)


def test_a_host_keeps_its_tokens_and_gets_the_same_mentions(trained, host):
    for text in toy.TEXTS:
        doc = host(text)
        assert [token.text for token in doc] == [token.text for token in host.make_doc(text)]
        assert get_mentions(doc) == get_mentions(trained(text))


def test_spans_widen_to_the_tokens_of_a_host(host):
    (entity, *_) = host("Pax6/7 is expressed in the retina.").ents
    assert (entity.text, entity.kb_id_, entity._.fragments) == ("Pax6/7", "GENE:1", [(0, 4)])


def test_a_host_keeps_its_entities(host):
    doc = host(toy.TEXTS[1])
    assert entities(doc) == [("optic", "OWN", ""), ("retina", "ORGAN", "ORGAN:1")]
    assert toy.found(doc) == [("optic nerve", "ORGAN:2"), ("retina", "ORGAN:1")]


@pytest.mark.parametrize("text", toy.TEXTS[:2], ids=["other tokens", "the same tokens"])
def test_a_host_keeps_its_vectors(trained, host, text):
    doc = host.make_doc(text)
    doc.tensor = np.ones((len(doc), 8), "f")
    assert host(doc).tensor.tolist() == [[1] * 8] * len(doc)
    assert get_mentions(doc) == get_mentions(trained(text))


def test_a_host_survives_saving(host, tmp_path):
    host.to_disk(tmp_path)
    assert outputs(spacy.load(tmp_path)) == outputs(host)


@pytest.mark.parametrize("medium", ["disk", "bytes"])
def test_a_lone_harmoniser_uses_its_own_saved_copy(trained_folder, tmp_path, monkeypatch, medium):
    monkeypatch.setattr(harmoniser, "BUNDLED", trained_folder)
    nlp = spacy.blank("en")
    nlp.add_pipe("harmoniser", config={"strategy": "ids-first", "sets": ["ORGAN"]})
    saved = nlp.to_disk(tmp_path) if medium == "disk" else nlp.to_bytes()
    monkeypatch.setattr(harmoniser, "BUNDLED", tmp_path / "absent")
    if medium == "disk":
        restored = spacy.load(tmp_path)
    else:
        restored = spacy.util.load_model_from_config(nlp.config).from_bytes(saved)
    assert toy.found(restored(HEPATIC)) == [("hepatic", "ORGAN:3")]


@pytest.fixture(scope="module")
def bundled():
    return spacy_parallel_cr.load()


def test_the_bundled_pipeline_gives_ids_and_names(bundled):
    doc = bundled(SENTENCE)
    assert (entities(doc)[-1], doc.ents[-1]._.concept_name) == (RETINA, "retina")


def test_the_bundled_pipeline_reports_the_proper_sets_and_knows_all(bundled):
    default = {*PROPER_SETS, "MONDO"}
    extended = {f"{name}_EXT" for name in PROPER_SETS}
    pubmed = {"Gene", "Disease", "Chemical", "Species", "CellLine", "Variant"}
    every = set(get_sets(spacy_parallel_cr.load(sets="all")(SENTENCE)))
    assert every == default | extended | pubmed | {"HP"}
    assert set(get_sets(bundled(SENTENCE))) == default


def test_the_bundled_pipeline_passes_blank_text(bundled):
    assert [get_mentions(doc) for doc in bundled.pipe(BLANK_TEXTS)] == [[], [], []]


def test_one_line_gives_the_bundled_mentions_in_any_pipeline(bundled):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "OWN", "pattern": "Pax6"}])
    nlp.add_pipe("harmoniser")
    for doc in [nlp(SENTENCE), *nlp.pipe([SENTENCE] * 2, n_process=2, batch_size=1)]:
        assert get_mentions(doc) == get_mentions(bundled(SENTENCE))
        assert (entities(doc)[0], entities(doc)[-1]) == (("Pax6", "OWN", ""), RETINA)


def test_load_takes_sets_and_ontologies(tmp_path):
    ontology = toy.write_obo(tmp_path / "signs.obo", {"SIGN:1": "night blindness"})
    nlp = spacy_parallel_cr.load(sets=["UBERON"], ontologies={"SIGN": ontology})
    doc = nlp(f"{SENTENCE} They had night blindness.")
    assert {RETINA, ("night blindness", "SIGN", "SIGN:1")} <= set(entities(doc))
    assert set(get_sets(doc)) == {"UBERON", "SIGN"}


def test_load_refuses_an_unknown_set():
    with pytest.raises(InputError, match="'FISH'. Choose from CHEBI.*ontology file"):
        spacy_parallel_cr.load(sets=["FISH"])
