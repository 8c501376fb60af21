"""The commands of project.yml that follow the corpus's conversion, on the toy corpus."""

import csv
import os
import shlex
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
import spacy
import srsly
import toy
from spacy import util
from weasel.util import load_project_config

from spacy_parallel_cr.io.docbin import ID_KEY, write_docs
from spacy_parallel_cr.ontology.compiler import load_lexicon

# Only the dictionary knows the long form, and no tagger sees this short form in training.
LINES = [
    f"{' '.join(toy.CORPUS)} The [{long}|{concept}] ([{short}|{concept}]) is in the eye."
    for long, short, concept in [("optic nerve", "OPN", "ORGAN:2"), ("retina", "RE", "ORGAN:1")]
]


@pytest.fixture
def project(repository, toy_ontologies, tmp_path):
    shutil.copy(repository / "project.yml", tmp_path)
    shutil.copytree(repository / "configs", tmp_path / "configs")
    (tmp_path / "assets").mkdir()
    shutil.copy(repository / "assets" / "craft.yml", tmp_path / "assets")
    docs = [example.reference for example in toy.make_examples(toy.blank(), LINES)]
    for number, doc in enumerate(docs):
        doc.user_data[ID_KEY] = str(number)
    for split in ("train", "test"):
        write_docs(docs, tmp_path / "corpus" / f"{split}.spacy")
    (tmp_path / "corpus" / "lexicons").mkdir()
    for name, path in toy_ontologies.items():
        load_lexicon(name, path).to_disk(tmp_path / "corpus" / "lexicons" / f"{name}.lexicon")
    return tmp_path


def run(project, command, variables):
    overrides = [f"--vars.{name}={value}" for name, value in variables.items()]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        [sys.executable, "-m", "spacy", "project", "run", command, ".", *overrides],
        cwd=project,
        env=os.environ | {"PATH": path},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )


def read_table(path):
    return list(csv.DictReader(path.read_text("utf-8").splitlines(), delimiter="\t"))


def test_the_grid_ranks_every_option_and_strategy(project):
    config = util.load_config(project / "configs" / "default.cfg")
    config["components"]["concept_encoder"]["model"] = toy.ENCODER
    config["training"]["optimizer"]["learn_rate"] |= {"initial_rate": 0.02, "warmup_steps": 5}
    config.to_disk(project / "small.cfg", interpolate=False)
    variables = {"config": "small.cfg", "folds": 2, "grid.sets": "ORGAN", "grid.steps": 120}
    result = run(project, "grid-search", variables)
    assert result.returncode == 0, result.stdout
    rows = read_table(project / "metrics" / "grid.tsv")
    assert len({(row["options"], row["strategy"]) for row in rows}) == len(rows) == 24
    errors = [float(row["ser"]) for row in rows]
    assert errors == sorted(errors)
    assert errors[0] < errors[-1]
    assert "abbreviation-expansion" in rows[0]["options"]

    result = run(project, "grid-search", variables | {"grid.rank_by": "f1"})
    assert result.stdout.count("already trained") == 8
    scores = [float(row["f1"]) for row in read_table(project / "metrics" / "grid.tsv")]
    assert scores == sorted(scores, reverse=True)


@pytest.mark.parametrize(
    ("command", "variable"), [("grid-search", "grid.sets"), ("paper-taggers", "paper.set")]
)
def test_an_unknown_set_is_refused_before_training(project, command, variable):
    result = run(project, command, {variable: "LIMB"})
    assert result.returncode == 1
    assert "Unknown annotation set 'LIMB'. Choose from GENE, ORGAN" in result.stdout
    assert "Traceback" not in result.stdout


def test_the_paper_workflow_trains_separate_models_for_one_set(project, tiny_encoder):
    config = project / "configs" / "paper.cfg"
    config.write_text(config.read_text().replace("max_rate = 0.00005", "max_rate = 0.02"))
    variables = {"encoder": tiny_encoder, "steps": 120, "paper.set": "ORGAN"}
    variables |= {"paper.ontology_pretraining": "true", "paper.abbreviation_expansion": "true"}
    for command in ("paper-taggers", "paper-evaluate"):
        result = run(project, command, variables)
        assert result.returncode == 0, result.stdout
    rows = read_table(project / "metrics" / "paper" / "ORGAN" / "strategies.tsv")
    scores = {row["strategy"]: float(row["f1"]) for row in rows if row["set"] == "ORGAN"}
    assert min(scores["spans-only"], scores["ids-only"]) > 0.8

    assert run(project, "paper-taggers", variables | {"encoder": "./absent"}).returncode == 1
    changed = run(project, "paper-taggers", variables | {"paper.strategy": "ids-first"})
    assert "already trained" in changed.stdout
    nlp = spacy.load(project / "training" / "paper" / "ORGAN" / "final" / "model-last")
    harmoniser = nlp.get_pipe("harmoniser")
    assert (harmoniser.strategy, harmoniser.calibration) == ("ids-first", {"ORGAN": "ids-first"})
    spans, ids = (nlp.get_pipe(name) for name in toy.TAGGERS)
    assert spans.labels == ids.labels == ("ORGAN",)
    encoders = [tagger.model.get_ref("tok2vec").to_bytes() for tagger in (spans, ids)]
    assert encoders[0] != encoders[1]
    # Each copy is over 100 word pieces of the tiny encoder.
    text = " ".join([toy.parse(LINES[0])[0]] * 8)
    found = [entity for entity in nlp(text).ents if entity.kb_id_ == "ORGAN:2"]
    assert found[-1].start_char > len(text) * 7 / 8


def test_an_encoder_is_refused_by_a_config_that_has_none(project):
    result = run(project, "grid-search", {"grid.sets": "ORGAN", "encoder": "some/model"})
    assert result.returncode == 1 and "--vars.config configs/transformer.cfg" in result.stdout


def test_the_paper_workflow_names_its_extra(project):
    if find_spec("spacy_transformers"):
        pytest.skip("the extra `transformers` is installed")
    result = run(project, "paper-taggers", {"paper.set": "ORGAN"})
    assert "Install the extra `transformers`" in result.stdout
    assert "Traceback" not in result.stdout


def test_no_step_that_trains_is_skipped_by_its_files_alone(repository):
    steps = srsly.read_yaml(repository / "project.yml")["commands"]
    training = [s for s in steps if any(o.startswith("training/") for o in s.get("outputs", ()))]
    assert len(training) >= 4 and all(step.get("no_skip") for step in training)


def test_a_step_runs_as_windows_splits_its_command(project):
    config = load_project_config(project, overrides={"vars.grid.sets": "LIMB, TAIL"})
    scripts = {step["name"]: step["script"][0] for step in config["commands"]}
    assert not any("'" in script for script in scripts.values())
    # Only our steps take the quotes off.
    assert all("cli.project" in script for script in scripts.values() if '"' in script)
    _, *arguments = shlex.split(scripts["grid-search"], posix=False)
    result = subprocess.run(
        [sys.executable, *arguments], cwd=project, capture_output=True, text=True
    )
    assert "Unknown annotation set 'LIMB', 'TAIL'." in result.stderr
