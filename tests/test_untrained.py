"""Ontologies that no corpus teaches: a user's own, and the bundled phenotypes."""

import json
import re
from itertools import permutations
from pathlib import Path

import pytest
import released
import spacy
import toy
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

import spacy_parallel_cr
from spacy_parallel_cr import InputError, get_attributes, get_mentions
from spacy_parallel_cr.cli.main import app

FOODS = {
    "F:1": "soil",
    "F:2": "cheese",
    "F:3": 'raw milk\nsynonym: "unpasteurised milk" EXACT []',
    "F:4": "fermented meat product",
    "F:5": "fermented fish product",
    "F:6": "sea water",
    "F:7": "water",
    "F:8": "patient",
    "F:9": "kidney pie",
    "F:10": "goat cheese rind",
    # These three show that a loaf is bread.
    "F:11": 'rye bread\nsynonym: "rye loaf" EXACT []',
    "F:12": 'wheat bread\nsynonym: "wheat loaf" EXACT []',
    "F:13": 'barley bread\nsynonym: "barley loaf" EXACT []',
    "F:14": "sourdough bread",
    "F:15": "sugar-free gum",
}


@pytest.fixture(scope="module")
def foods(tmp_path_factory):
    return toy.write_obo(tmp_path_factory.mktemp("foods") / "foods.obo", FOODS)


@pytest.fixture(scope="module")
def own(foods):
    return spacy_parallel_cr.load(sets=[], ontologies={"F": foods})


@pytest.fixture(scope="module")
def phenotypes():
    return spacy_parallel_cr.load(sets="HP", context=True)


def find(nlp, text):
    mentions = get_mentions(nlp(text))
    return [(" ~ ".join(text[a:b] for a, b in m.fragments), m.id) for m in mentions]


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Soil", [("Soil", "F:1")]),
        ("patients", [("patients", "F:8")]),
        ("We tested fermented products of meat.", [("fermented products of meat", "F:4")]),
        ("The milk was raw.", [("milk was raw", "F:3")]),
        ("They drank unpasteurised cow milk.", [("unpasteurised cow milk", "F:3")]),
        ("They baked a sourdough loaf.", [("sourdough loaf", "F:14")]),
        ("It came from sea water.", [("sea water", "F:6")]),
        (
            "We tested fermented meat and fish products.",
            [("fermented meat ~ products", "F:4"), ("fermented ~ fish products", "F:5")],
        ),
        ("Raw milk (RM) was sold. The RM was sour.", [("Raw milk", "F:3"), *[("RM", "F:3")] * 2]),
        ("The milk was sold. Raw eggs were not.", []),
        ("We tested raw eggs and goat milk.", []),
        ("It came from sea\nwater.", [("sea\nwater", "F:6")]),
        ("It was a non-fermented meat product.", []),
        ("They chewed sugar gum.", []),
    ],
)
def test_a_new_ontology_is_found_in_other_words(own, text, expected):
    assert sorted(find(own, text)) == sorted(expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "His ears were low-set and the liver was enlarged.",
            [("ears were low-set", "HP:0000369"), ("liver was enlarged", "HP:0002240")],
        ),
        ("Both kidneys were hypoplastic.", [("kidneys were hypoplastic", "HP:0000089")]),
        ("Severe ptosis was seen on the left.", [("ptosis", "HP:0000508")]),
        ("Muscle tone was normal. Intelligence is normal, with normal dentition.", []),
        ("It is autosomal dominant, and of early onset.", []),
        ("She had a thin corpus callosum.", [("thin corpus callosum", "HP:0033725")]),
    ],
)
def test_phenotypes_are_bundled(phenotypes, text, expected):
    assert find(phenotypes, text) == expected


@pytest.mark.parametrize(
    ("text", "attribute"),
    [
        ("The ears were not low-set.", "negated"),
        ("The ears were never low-set.", "negated"),
        ("The ears were neither low-set nor red.", "negated"),
        ("The ears were possibly low-set.", "uncertain"),
        ("The ears of her mother were low-set.", "family"),
    ],
)
def test_a_cue_within_a_clause_applies(phenotypes, text, attribute):
    by_id = {key[2]: own for key, own in get_attributes(phenotypes(text)).items()}
    assert [name for name, is_true in by_id["HP:0000369"].items() if is_true] == [attribute]


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ("Forehead: broad\nNose: normal\nPhiltrum: long\nFingers: normal", "forehead|philtrum"),
        ("- Hair is thin\n- Skin is warm", "hair"),
        ("The liver was normal and the spleen was enlarged.", "^splenomegaly"),
        ("The spleen was enlarged and the liver was normal.", "^splenomegaly"),
        ("Normal liver and enlarged spleen.", "^splenomegaly"),
        ("The liver is enlarged but not the spleen.", "^hepatomegaly"),
        ("The fingers were normal and the toes were short.", "toe"),
    ],
)
def test_words_of_different_statements_make_no_phenotype(phenotypes, text, allowed):
    names = [mention.name.lower() for mention in get_mentions(phenotypes(text))]
    assert [name for name in names if not re.search(allowed, name)] == []


def test_the_longest_name_is_reported_and_inner_ones_on_request():
    text = "He had sensorineural hearing impairment."
    assert [i for _, i in find(spacy_parallel_cr.load(sets="HP"), text)] == ["HP:0000407"]
    doc = spacy_parallel_cr.load(sets="HP", nested=True)(text)
    assert {m.id for m in get_mentions(doc)} == {"HP:0000407", "HP:0000365"}
    assert [entity.kb_id_ for entity in doc.ents] == ["HP:0000407"]


def test_phenotypes_are_credited_and_give_way_to_the_default_sets():
    described = json.loads(run("info", "--json"))["sets"]["HP"]
    assert "Human Phenotype Ontology" in described["credit"] and described["date"]
    assert (described["origin"], described["reported"]) == ("official", False)
    doc = spacy_parallel_cr.load(sets="all")("She has glaucoma.")
    assert {"HP", "MONDO"} <= {span.label_ for span in doc.spans["concepts"]}
    assert [entity.label_ for entity in doc.ents] == ["MONDO"]


def test_the_official_file_gives_what_the_bundled_set_does(data_folder):
    text = "Severe ptosis, of early onset. His ears were low-set. He had palmar and plantar pits."
    bundled = get_mentions(spacy_parallel_cr.load(sets="HP")(text))
    ontologies = {"HP": data_folder / "vocabularies" / "hp.obo.gz"}
    assert len(bundled) == 4
    assert get_mentions(spacy_parallel_cr.load(sets=[], ontologies=ontologies)(text)) == bundled


@pytest.mark.parametrize("sets", ["HP", "HP,UBERON", "Gene,HP"])
def test_a_set_does_not_depend_on_the_others_or_on_the_taggers(phenotypes, sets):
    text = "In BRCA1 carriers the liver was enlarged, with ataxia and seizures."
    record = json.loads(run("annotate", "--text", text, "--sets", sets, "--to", "jsonl"))
    found = [(c["start"], c["id"], c["score"]) for c in record["concepts"] if c["set"] == "HP"]
    assert found == [(m.start, m.id, m.score) for m in get_mentions(phenotypes(text))]
    assert {concept["set"] for concept in record["concepts"]} == set(sets.split(","))


def test_a_huge_ontology_is_found_by_its_names_alone(foods, monkeypatch):
    monkeypatch.setattr("spacy_parallel_cr.ontology.compiler.MAX_PHRASEBOOK_TERMS", len(FOODS) - 1)
    nlp = spacy_parallel_cr.load(sets=[], ontologies={"HUGE": foods})
    assert find(nlp, "They drank raw milk. The milk was raw.") == [("raw milk", "F:3")]


def test_a_saved_pipeline_holds_the_base_scorer(foods, tmp_path, monkeypatch):
    nlp, text = toy.blank(), "The milk was raw."
    toy.add_matcher(nlp, {"F": foods})
    nlp.add_pipe("harmoniser")
    nlp.to_disk(tmp_path)
    saved = nlp.to_bytes()
    monkeypatch.setattr("spacy_parallel_cr.components.merger.read_bundled_base", None)
    copy = spacy.util.load_model_from_config(nlp.config).from_bytes(saved)
    assert find(spacy.load(tmp_path), text) == find(copy, text) == [("milk was raw", "F:3")]
    (tmp_path / "harmoniser" / "base").write_bytes(b"cut short")
    with pytest.raises(InputError, match="harmoniser.base"):
        spacy.load(tmp_path)


def test_a_released_pipeline_reads_a_new_ontology_with_the_base_scorer(foods):
    options = "--model", released.SAVED / "trained", "--ontology", f"F={foods}", "--sets", "F"
    record = json.loads(run("annotate", "--text", "The milk was raw.", *options, "--to", "jsonl"))
    assert [concept["id"] for concept in record["concepts"]] == ["F:3"]


def test_wordings_are_suggested_and_go_back_as_synonyms(foods, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = "We tested ewe cheese, a sourdough loaf and raw milk. The ewe cheese had no pork pie."
    ontology = "--ontology", f"F={foods}", "--sets", "F"
    run("annotate", "--text", text, *ontology, "--output", "found.jsonl")

    def list_wordings(*options):
        lines = run("summarise", "found.jsonl", "--wordings", *ontology, *options).splitlines()
        return {tuple(line.split("\t")[i] for i in (1, 2, 4)) for line in lines[1:]}

    listed = list_wordings()
    assert {
        ("", "ewe cheese", "2"),
        ("F:14", "sourdough loaf", "1"),
        ("", "pork pie", "1"),
    } <= listed
    assert "raw milk" not in {wording for _, wording, _ in listed}
    bare = CliRunner().invoke(app, ["summarise", "found.jsonl", "--wordings"])
    assert "No ontology for the sets ['F']" in bare.stderr
    assert {line.split()[0] for line in bare.stdout.splitlines()[1:]} == {"F"}
    Path("synonyms.tsv").write_text("id\twording\nF:2\tewe cheese\n")
    assert listed - list_wordings("--synonyms", "synonyms.tsv") == {("", "ewe cheese", "2")}


def test_wordings_of_phenotypes_need_no_option(tmp_path):
    text = "Her liver was enlarged, and she had a lumpy nose."
    run("annotate", "--text", text, "--sets", "HP", "--output", tmp_path / "found.jsonl")
    rows = map(str.split, run("summarise", tmp_path / "found.jsonl", "--wordings").splitlines()[1:])
    assert sorted(row[:3] for row in rows) == [
        ["HP", "HP:0002240", "liver"],
        ["HP", "lumpy", "nose"],
    ]


WORDS = ["raw", "milk", "sea", "water", "fermented", "meat", "fish", "product", "loaf", "rye"]
WORDS += ["the", "of", "was", "not", "and"]
SIGNS = [" ", " ", " ", ", ", "-", ". ", " (", ") ", "/", "\n", "\n\n", " é ", "'s "]
TEXTS = st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from(SIGNS)), max_size=14).map(
    lambda pairs: "".join(word + sign for word, sign in pairs)
)


@settings(max_examples=60)
@given(st.lists(TEXTS, min_size=1, max_size=3))
def test_mentions_are_whole_words_that_never_nest_whatever_their_batch(own, texts):
    for text, doc in zip(texts, own.pipe(texts)):
        mentions = get_mentions(doc)
        assert mentions == get_mentions(own(text))
        covered = [{i for part in m.fragments for i in range(*part)} for m in mentions]
        assert not any(inner <= outer for inner, outer in permutations(covered, 2))
        for start, end in (fragment for mention in mentions for fragment in mention.fragments):
            assert not text[start - 1 : start].isalpha() and not text[end : end + 1].isalpha()
            assert text[start].isalpha() and "\n\n" not in text[start:end]
