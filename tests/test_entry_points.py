"""What spaCy finds in a new process that never imports the package."""

import json
import subprocess
import sys
from importlib.metadata import distribution

import spacy
import toy
from spacy.tokens import DocBin

from spacy_parallel_cr.ontology.compiler import load_lexicon

ENTRY_POINTS = distribution("spacy-parallel-cr").entry_points
FACTORIES = ["concept_encoder", "span_tagger", "id_tagger", "ontology_matcher", "harmoniser"]


def run_python(*arguments, folder):
    command = [sys.executable, *map(str, arguments)]
    result = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_every_entry_point_for_spacy_loads():
    ours = [point for point in ENTRY_POINTS if point.group.startswith("spacy_")]
    assert set(FACTORIES) <= {point.name for point in ours}
    assert all(callable(point.load()) for point in ours)


def test_every_registered_function_has_an_entry_point():
    for group in (
        "architectures",
        "tokenizers",
        "scorers",
        "readers",
        "callbacks",
        "loggers",
        "misc",
    ):
        functions = getattr(spacy.registry, group).get_all()
        registered = {name for name in functions if name.startswith("spacy_parallel_cr.")}
        assert registered == ENTRY_POINTS.select(group=f"spacy_{group}").names


def test_add_pipe_and_load_need_no_import(trained_folder, tmp_path):
    script = f"""
import sys, spacy
nlp = spacy.blank("en")
for name in {FACTORIES}:
    nlp.add_pipe(name)
doc = spacy.load(sys.argv[1])({toy.TEXTS[0]!r})
print(*(entity._.concept_name for entity in doc.ents))
"""
    assert run_python("-c", script, trained_folder, folder=tmp_path).split() == ["Pax6", "retina"]


def test_concept_context_needs_no_import(tmp_path):
    script = """
import spacy
nlp = spacy.blank("en")
nlp.add_pipe("entity_ruler").add_patterns([{"label": "SIGN", "pattern": "fever"}])
nlp.add_pipe("concept_context")
print(nlp("no fever").ents[0]._.concept_attributes["negated"])
"""
    assert run_python("-c", script, folder=tmp_path).split() == ["True"]


def test_spacy_train_runs_the_default_config(repository, toy_ontologies, tmp_path):
    gold = [example.reference for example in toy.make_examples(toy.blank())]
    DocBin(docs=gold).to_disk(tmp_path / "gold.spacy")
    for name, path in toy_ontologies.items():
        load_lexicon(name, path).to_disk(tmp_path / f"{name}.lexicon")
    overrides = {
        "paths.train": "gold.spacy",
        "paths.dev": "gold.spacy",
        "paths.lexicons": ".",
        "vars.steps": 120,
        "training.eval_frequency": 60,
        "components.concept_encoder.model.rows": 500,
    }
    options = [f"--{key}={value}" for key, value in overrides.items()]
    config = repository / "configs" / "default.cfg"
    run_python("-m", "spacy", "train", config, "--output", "out", *options, folder=tmp_path)
    model = tmp_path / "out" / "model-last"
    scores = json.loads((model / "meta.json").read_text("utf-8"))["performance"]
    assert (scores["concepts_f1"], scores["concepts_ser"]) == (1, 0)
    assert toy.found(spacy.load(model)(toy.TEXTS[0])) == [("Pax6", "GENE:1"), ("retina", "ORGAN:1")]
