"""Ontologies in the bundled pipeline: new sets, new releases, configs and the cache."""

import pytest
import spacy
import toy

import spacy_parallel_cr
from spacy_parallel_cr import InputError
from spacy_parallel_cr.components.loading import pipeline_from_bytes
from spacy_parallel_cr.ontology import compiler

STRATEGIES = ["learned", "ids-only", "spans-first"]
NEURON, APOPTOSIS, NUCLEUS = "CL:0000540", "GO:0006915", "GO:0005634"


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PARALLEL_CR_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def signs(tmp_path):
    path = toy.write_obo(tmp_path / "hp.obo", {"HP:1": "brachydactyly", "PATO:1": "shortness"})
    path.write_text("data-version: v7\ndate: 02:03:2024 10:00\n\n" + path.read_text())
    return path


def replace(tmp_path, set_name, names, **options):
    path = toy.write_obo(tmp_path / "release.obo", names)
    return spacy_parallel_cr.load(sets=[], ontologies={set_name: path}, **options)


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ({"CL:9": f"firing cell\nalt_id: {NEURON}"}, ["CL:9"]),
        ({"CL:9": "firing cell", NEURON: "neuron\nis_obsolete: true\nreplaced_by: CL:9"}, ["CL:9"]),
        ({"CL:9": "firing cell", NEURON: "neuron\nis_obsolete: true"}, []),
    ],
    ids=["merged", "replaced", "obsolete"],
)
def test_learned_ids_follow_the_release(tmp_path, strategy, names, expected):
    doc = replace(tmp_path, "CL", names, strategy=strategy)("Many neurons died in the cortex.")
    assert [concept_id for _, concept_id in toy.found(doc)] == expected


def test_an_obsolete_stanza_needs_no_name(tmp_path):
    path = toy.write_obo(tmp_path / "a.obo", {"A:1": "brachydactyly"})
    path.write_text(path.read_text() + "\n[Term]\nid: A:2\nis_obsolete: true\nreplaced_by: A:1\n")
    nlp = spacy_parallel_cr.load(sets=[], ontologies={"A": path})
    assert toy.found(nlp("Both had brachydactyly.")) == [("brachydactyly", "A:1")]


def test_imports_stay_out_and_the_twin_keeps_its_release(tmp_path):
    names = {NEURON: "neuron\nis_a: UBERON:1", "UBERON:1": "liver", "CL:9": "zap cell"}
    nlp = replace(tmp_path, "CL", names)
    lexicons = nlp.get_pipe("ontology_matcher").lexicons
    assert lexicons["CL"].list_ids("CL") == {NEURON, "CL:9"}
    assert toy.found(nlp("Neurons of the liver")) == [("Neurons", NEURON)]
    assert nlp.meta["ontologies"]["CL"]["file"] == "release.obo"
    assert nlp.meta["ontologies"]["CL_EXT"] == lexicons["CL_EXT"].meta["source"]
    assert lexicons["CL_EXT"].name("CL:0000182") == "hepatocyte"


@pytest.mark.parametrize(
    ("process", "part"),
    [("namespace: process", "namespace: part"), ("is_a: GO:1", "is_a: GO:2")],
    ids=["namespaces", "roots"],
)
def test_a_set_takes_its_own_part_of_an_ontology(tmp_path, process, part):
    names = {
        "GO:1": "any process",
        "GO:2": "any part",
        APOPTOSIS: f"apoptosis\n{process}",
        "GO:8": f"zapping\n{process}",
        NUCLEUS: f"nucleus\n{part}",
        "GO:9": f"zaposome\n{part}",
    }
    for name, own in {"GO_BP": {APOPTOSIS, "GO:8"}, "GO_CC": {NUCLEUS, "GO:9"}}.items():
        doc = replace(tmp_path, name, names)("Apoptosis, zapping, a zaposome and the nucleus")
        assert {concept_id for _, concept_id in toy.found(doc, "ontology_matcher")} == own


def test_a_new_namespace_below_the_sets_concepts_stays_in(tmp_path):
    names = {NEURON: "neuron\nnamespace: cell", "CL:9": f"zap cell\nnamespace: new\nis_a: {NEURON}"}
    lexicon = replace(tmp_path, "CL", names).get_pipe("ontology_matcher").lexicons["CL"]
    assert lexicon.list_ids("CL") == {NEURON, "CL:9"}


@pytest.mark.parametrize(("name", "ids"), [("HP", {"HP:1"}), ("SIGNS", {"HP:1", "PATO:1"})])
def test_a_new_set_named_after_a_prefix_has_no_imports(signs, name, ids):
    assert compiler.load_lexicon(name, signs).list_ids(name) == ids


@pytest.mark.parametrize("pipes", [["harmoniser"], ["ontology_matcher"], ["matcher", "harmoniser"]])
def test_a_config_takes_files_that_a_saved_pipeline_does_not_need(tmp_path, signs, pipes):
    synonyms, block = tmp_path / "synonyms.tsv", tmp_path / "block.txt"
    synonyms.write_text("HP:1\tstubby digit\n")
    block.write_text("brachydactyly\n")
    nlp = spacy.blank("en")
    if "matcher" in pipes:
        nlp.add_pipe("ontology_matcher")
    files = {"ontologies": {"HP": str(signs)}, "synonyms": str(synonyms), "block": [str(block)]}
    nlp.add_pipe(pipes[-1], config={"sets": [], **files})
    nlp.to_disk(tmp_path / "saved")
    config, data = nlp.config.to_str(), nlp.to_bytes()
    for path in signs, synonyms, block:
        path.unlink()
    key = "concepts" if "harmoniser" in pipes else "ontology_matcher"
    loaded = spacy.load(tmp_path / "saved")
    for each in nlp, loaded, pipeline_from_bytes(config, data):
        found = toy.found(each("Mice had stubby digits, or brachydactyly."), key)
        assert found == [("stubby digits", "HP:1")]
    source = {"file": "hp.obo", "version": "v7", "date": "02:03:2024 10:00"}
    assert loaded.meta["ontologies"]["HP"] == source


def test_a_lone_harmoniser_adds_to_the_default_sets(signs):
    nlp = spacy.blank("en")
    nlp.add_pipe("harmoniser", config={"ontologies": {"HP": str(signs)}})
    doc = nlp("The mice had brachydactyly.")
    labels = {span.label_ for span in doc.spans["concepts"]}
    assert {"HP", "NCBITaxon"} <= labels
    assert "NCBITaxon_EXT" not in labels


@pytest.mark.parametrize("name", ["harmoniser", "ontology_matcher"])
def test_a_missing_file_in_a_config_is_named_at_first_use(name):
    nlp = spacy.blank("en")
    nlp.add_pipe(name, config={"ontologies": {"HP": "absent.obo"}})
    for _ in range(2):
        with pytest.raises(InputError, match="absent.obo: no such"):
            nlp("text")


def test_the_cache_goes_by_content(cache, signs, monkeypatch):
    first = compiler.load_lexicon("HP", signs)
    with monkeypatch.context() as patch:
        patch.delattr(compiler, "read_ontology")
        assert compiler.load_lexicon("HP", signs).to_bytes() == first.to_bytes()
    signs.write_text(signs.read_text().replace("brachydactyly", "arachnodactyl"))
    assert compiler.load_lexicon("HP", signs).name("HP:1") == "arachnodactyl"
    assert len(list(cache.iterdir())) == 2


def test_a_damaged_cache_entry_is_replaced(cache, signs):
    data = compiler.load_lexicon("HP", signs).to_bytes()
    (entry,) = cache.iterdir()
    entry.write_bytes(data[:20])
    assert compiler.load_lexicon("HP", signs).to_bytes() == data == entry.read_bytes()


def test_an_unwritable_cache_is_no_error(cache, signs):
    cache.write_text("a file in the folder's place")
    assert compiler.load_lexicon("HP", signs).name("HP:1") == "brachydactyly"
