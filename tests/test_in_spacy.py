"""What spaCy's users expect of any component."""

import json
import subprocess
import sys
import warnings
from importlib.util import find_spec

import pytest
import spacy
import toy
from hypothesis import given
from hypothesis import strategies as st
from lxml import html
from spacy import displacy
from spacy.cli.evaluate import evaluate
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from typer.testing import CliRunner

import spacy_parallel_cr
from spacy_parallel_cr import (
    InputError,
    Mention,
    get_mentions,
    realign_mentions,
    set_mentions,
    to_displacy,
)
from spacy_parallel_cr.cli.main import app

TEXT = "Embryonic stem cells were put in the spinal cord of a mouse in Lisbon."
CELLS, CORD, LISBON = ("Embryonic stem cells", "CL"), ("spinal cord", "UBERON"), ("Lisbon", "GPE")


def make(*configs):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "GPE", "pattern": "Lisbon"}])
    for number, config in enumerate(configs):
        nlp.add_pipe("harmoniser", f"harmoniser_{number}", config=config)
    return nlp


def labelled(spans):
    return [(span.text, span.label_) for span in spans]


def test_a_second_harmoniser_adds_to_the_first():
    nlp = make({"sets": ["CL"]}, {"sets": ["UBERON"]})
    doc = nlp(TEXT)
    assert labelled(doc.ents) == [CELLS, CORD, LISBON]
    once = toy.describe(doc)
    assert once == toy.describe(make({"sets": ["CL", "UBERON"]})(TEXT)) == toy.describe(nlp(doc))


def test_the_first_harmoniser_s_entities_stay_as_the_user_left_them():
    nlp = make({"sets": ["UBERON"]}, {"sets": ["CL"]})
    doc = nlp("Retinal ganglion cells, the liver and the lung", disable=["harmoniser_1"])
    set_mentions(doc, get_mentions(doc)[:-1])
    first = labelled(doc.ents)
    assert [label for _, label in first] == ["UBERON", "UBERON"]
    doc = nlp.get_pipe("harmoniser_1")(doc)
    assert labelled(doc.ents) == first
    assert ("Retinal ganglion cells", "CL") in labelled(doc.spans["concepts"])


def test_a_doc_that_is_annotated_again_has_only_the_new_mentions():
    doc = make({"sets": ["UBERON"]})(make({"sets": ["CL"]})(TEXT))
    assert {span.label_ for span in doc.spans["concepts"]} == {"UBERON"}


def test_a_set_that_nothing_looks_for_is_named():
    nlp = spacy_parallel_cr.load(sets=["UBERON"])
    nlp.add_pipe("harmoniser", "cells", config={"sets": ["CL"]})
    with pytest.raises(InputError, match="'cells' is to report CL, which the components before"):
        nlp(TEXT)


def test_the_first_harmoniser_has_the_main_scores_whatever_its_key():
    nlp = make({"sets": ["CL"], "spans_key": "cells"}, {"sets": ["UBERON"], "spans_key": "organs"})
    nlp.remove_pipe("entity_ruler")
    gold = nlp.make_doc(TEXT)
    set_mentions(gold, get_mentions(nlp(TEXT), "cells"))
    scores = nlp.evaluate([Example(nlp.make_doc(TEXT), gold)])
    assert [scores[name] for name in ("ents_f", "concepts_f1", "cells_f1", "organs_f1")] == [
        1,
        1,
        1,
        0,
    ]


def test_each_harmoniser_can_have_a_group_of_its_own(tmp_path):
    make({"sets": ["CL"]}, {"sets": ["NCBITaxon"], "spans_key": "species"}).to_disk(tmp_path)
    doc = spacy.load(tmp_path)(TEXT)
    assert labelled(doc.ents) == [CELLS, ("mouse", "NCBITaxon"), LISBON]
    assert labelled(doc.spans["concepts"]) == [CELLS]
    assert [span._.concept_name for span in (doc.ents[1], *doc.spans["species"])] == ["Mus"] * 2
    options = ["annotate", "--model", str(tmp_path), "--text", TEXT, "--to", "jsonl"]
    record = json.loads(CliRunner().invoke(app, options).stdout)
    assert [concept["set"] for concept in record["concepts"]] == ["CL", "NCBITaxon"]


def test_overwrite_clears_the_group_and_the_entities():
    doc = make({"sets": ["CL"]}, {"sets": ["UBERON"], "overwrite": True})(TEXT)
    assert {span.label_ for span in (*doc.ents, *doc.spans["concepts"])} == {"UBERON"}


def test_a_key_that_another_component_writes_is_refused():
    with pytest.raises(InputError, match="'span_tagger' is not free"):
        make({"spans_key": "span_tagger"})


@pytest.mark.parametrize("options", [{}, {"classes": True}, {"sets": ["CL"], "classes": True}])
def test_the_config_gives_the_labels_and_mentions_that_load_gives(options):
    own, loaded = make(options), spacy_parallel_cr.load(**options)
    before_use = own.pipe_labels["harmoniser_0"]
    text = "Aspirin did not change EGFR in neurons with c.76A>T."
    doc = own(text)
    assert get_mentions(doc) == get_mentions(loaded(text))
    assert ("Variant" in before_use) == ("Variant" in dict(map(reversed, labelled(doc.ents))))
    labels = before_use, own.pipe_labels["harmoniser_0"], loaded.pipe_labels["harmoniser"]
    assert {*map(frozenset, labels)} == {frozenset(doc.spans["concepts"].attrs["sets"])}


def test_spacy_load_takes_the_package_s_name():
    nlp = spacy.load("spacy_parallel_cr", exclude=["id_tagger"], disable="span_tagger")
    assert (nlp.disabled, nlp.has_pipe("id_tagger")) == (["span_tagger"], False)
    assert CORD in labelled(nlp(TEXT).ents)
    strict = spacy.load("spacy_parallel_cr", config={"components.harmoniser.threshold": 1.0})
    assert not strict(TEXT).ents


def test_load_disables_components():
    doc = spacy_parallel_cr.load(disable=["id_tagger"])(TEXT)
    assert set(doc.spans) == {"span_tagger", "ontology_matcher", "concepts"}


def test_a_saved_pipeline_loads_quietly_in_the_earliest_spacy_that_we_allow(tmp_path, monkeypatch):
    spacy_parallel_cr.load().to_disk(tmp_path)
    monkeypatch.setattr(spacy.about, "__version__", "3.8.0")
    with warnings.catch_warnings(action="error"):
        assert spacy.load(tmp_path)(TEXT).ents


def test_one_step_restores_the_groups_after_entities_were_merged():
    nlp = spacy_parallel_cr.load()
    whole = nlp(TEXT)
    nlp.add_pipe("merge_entities")
    merged = nlp(TEXT)
    assert merged.spans["concepts"][0].text != whole.spans["concepts"][0].text
    nlp.add_pipe("realign_mentions")
    doc = nlp(TEXT)
    assert doc[0].text == "Embryonic stem cells"
    assert toy.describe(doc)["ents"] == toy.describe(whole)["ents"]
    for key in whole.spans:
        assert get_mentions(doc, key) == get_mentions(whole, key)
    assert labelled(doc.spans["concepts"])[-2:] == [CORD, ("mouse", "NCBITaxon")]


RANGES = st.tuples(st.integers(0, 9), st.integers(1, 3)).map(lambda r: (r[0], r[0] + r[1]))


@given(st.lists(RANGES, max_size=5), RANGES)
def test_realigned_spans_are_the_tokens_that_their_mentions_touch(ranges, merged):
    doc = Doc(spacy.vocab.Vocab(), words=list("abcdefghijkl"))
    set_mentions(doc, [Mention(((2 * a, 2 * b - 1),), "X", "X:1") for a, b in ranges])
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[slice(*merged)])
    expected = [doc.char_span(m.start, m.end, alignment_mode="expand") for m in get_mentions(doc)]
    assert [s.text for s in realign_mentions(doc).spans["concepts"]] == [s.text for s in expected]


def test_displacy_gets_overlapping_mentions_with_links_and_text_stays_text():
    doc = spacy.blank("en")("ES and somatic <cells>")
    mentions = [
        Mention(((0, 2), (16, 21)), "CL", "CL:0002322"),
        Mention(((7, 21),), "<b>", 'https://example.org/"><script>'),
    ]
    set_mentions(doc, mentions)
    parsed = to_displacy(doc)
    marked = ["".join(parsed["tokens"][s["start_token"] : s["end_token"]]) for s in parsed["spans"]]
    assert [words.rstrip() for words in marked] == ["ES", "cells", "somatic <cells"]
    page = html.fromstring(displacy.render(parsed, style="span", manual=True))
    links = {link.text: link.get("href") for link in page.iter("a")}
    assert links == {
        "CL:0002322": "http://purl.obolibrary.org/obo/CL_0002322",
        mentions[1].id: mentions[1].id,
    }
    assert not page.xpath("//script | //b") and "<b>" in page.text_content()


def test_spacy_evaluate_prints_our_scores(trained_folder, tmp_path, capsys):
    gold = [example.reference for example in toy.make_examples(toy.blank())]
    # A wrong ID must count, though the span and the label are right.
    set_mentions(gold[0], [m._replace(id="X:1") for m in get_mentions(gold[0])])
    DocBin(docs=gold).to_disk(tmp_path / "gold.spacy")
    scores = evaluate(
        trained_folder, tmp_path / "gold.spacy", silent=False, spans_key="span_tagger"
    )
    assert 0.5 < scores["ents_f"] < scores["spans_span_tagger_f"] == 1
    assert set(scores["ents_per_type"]) == {"GENE", "ORGAN"}
    assert f"NER F    {100 * scores['ents_f']:.2f}" in capsys.readouterr().out


def test_a_recogniser_keeps_its_own_scores():
    nlp = make({"sets": ["CL"]})
    gold = nlp(TEXT)
    gold.ents = gold.ents[:1]
    scores = nlp.evaluate([Example(nlp.make_doc(TEXT), gold)])
    assert (scores["ents_p"], scores["concepts_f1"]) == (0.5, 1)


@pytest.mark.parametrize("encoder_first", [True, False])
def test_a_tagger_listens_to_an_encoder_that_was_there_before_it(encoder_first, tmp_path):
    nlp = toy.blank()
    for name in ["concept_encoder", "span_tagger"][:: 1 if encoder_first else -1]:
        nlp.add_pipe(name, first=name == "concept_encoder" or None)
    nlp.initialize(lambda: toy.make_examples(nlp))
    nlp.to_disk(tmp_path)
    for each in nlp, spacy.load(tmp_path):
        assert (
            each.get_pipe("concept_encoder").listening_components == ["span_tagger"] * encoder_first
        )
        assert "span_tagger" in each(TEXT).spans


def test_a_tagger_keeps_the_encoder_that_it_was_trained_with(tmp_path):
    nlp = toy.blank()
    nlp.add_pipe("span_tagger").initialize(lambda: toy.make_examples(nlp))
    nlp.add_pipe("concept_encoder", first=True).initialize(lambda: toy.make_examples(nlp))
    nlp.to_disk(tmp_path)
    assert spacy.load(tmp_path).get_pipe("concept_encoder").listening_components == []


@pytest.mark.parametrize("encoder", [{}, {"@architectures": "spacy_parallel_cr.HashCNN.v1"}])
def test_a_tagger_s_own_encoder_takes_some_of_its_settings(encoder):
    config = {"model": {"tok2vec": encoder | {"width": 16}}}
    nlp = toy.blank()
    nlp.add_pipe("concept_encoder")
    tagger = nlp.add_pipe("id_tagger", config=config)
    assert tagger.model.get_ref("tok2vec").get_dim("nO") == 16


@pytest.mark.skipif(bool(find_spec("scispacy")), reason="scispaCy's linker needs a workaround")
def test_spacy_is_left_as_it_is():
    script = """
from spacy.tokens.underscore import Underscore
table = Underscore.span_extensions
import spacy_parallel_cr
assert spacy_parallel_cr.load()("The liver").ents[0]._.kb_ents
assert Underscore.span_extensions is table
"""
    subprocess.run([sys.executable, "-c", script], check=True)
