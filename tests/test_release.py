"""What users saved with a release opens, and gives what it gave then."""

import shutil
import subprocess

import pytest
import released
import spacy
from release.outputs import TEXTS, annotate, complete_alone, describe
from released import SAVED, expected, read_lines, roughly
from spacy.tokens import DocBin
from spacy.vocab import Vocab
from typer.testing import CliRunner

from spacy_parallel_cr.cli.main import app
from spacy_parallel_cr.jobs.shards import Shards

PIPELINES = ["trained", "curated"]


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


@pytest.mark.parametrize("name", PIPELINES)
def test_a_pipeline_gives_its_outputs(name):
    released.check_pipeline(name)


@pytest.mark.parametrize("name", PIPELINES)
def test_a_pipeline_can_be_saved_again(name, tmp_path):
    nlp = spacy.load(SAVED / name)
    nlp.to_disk(tmp_path)
    copy = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    assert annotate(spacy.load(tmp_path)) == annotate(copy) == expected(name)


def test_a_harmoniser_that_stands_alone_gives_its_outputs(tmp_path):
    assert annotate(spacy.load(complete_alone(SAVED, tmp_path / "alone"))) == expected("alone")


def test_a_lexicon_gives_its_matches():
    nlp = spacy.blank("en")
    matcher = nlp.add_pipe("ontology_matcher")
    matcher.initialize(lexicons=SAVED / "lexicons")
    assert annotate(nlp) == expected("lexicons")
    lexicon = matcher.lexicons["ORGAN"]
    assert (lexicon.name("ORGAN:2"), *lexicon.parents("ORGAN:2")) == ("optic nerve", "ORGAN:0")


def test_a_docbin_gives_its_mentions():
    docs = DocBin().from_disk(SAVED / "docs.spacy").get_docs(Vocab())
    assert list(map(describe, docs)) == expected("docs")


def test_the_released_bundle_gives_its_outputs(released_bundle, tmp_path):
    assert annotate(spacy.load(released_bundle)) == expected("docs")
    options = "--model", released_bundle, "--sets", "all", "--classes", "--threshold", 0.05
    for number, text in enumerate(TEXTS):
        (tmp_path / f"{number}.txt").write_text(text, "utf-8")
    run("annotate", tmp_path, *options, "--output", tmp_path / "found.spacy")
    docs = DocBin().from_disk(tmp_path / "found.spacy").get_docs(Vocab())
    assert [{"concepts": describe(doc)["concepts"]} for doc in docs] == expected("bundle")


@pytest.fixture(scope="module")
def released_bundle(repository, tmp_path_factory):
    archive = tmp_path_factory.mktemp("bundle") / "bundle.zip"
    command = [
        "git",
        "archive",
        "--output",
        archive,
        f"{released.COMMIT}:spacy_parallel_cr/bundled",
    ]
    if not shutil.which("git") or subprocess.run(command, cwd=repository).returncode:
        pytest.skip(f"needs a clone that has the commit {released.COMMIT}")
    shutil.unpack_archive(archive, archive.parent / "pipeline")
    return archive.parent / "pipeline"


def resume(name, folder, *options):
    (folder / "texts").mkdir()
    for number, text in enumerate(TEXTS[:4]):
        (folder / "texts" / f"{number}.txt").write_text(text, "utf-8")
    output = shutil.copytree(SAVED / f"job-{name}-stopped", folder / "output")
    return run("annotate", folder / "texts", *options, "--output", output, "--resume")


def read_shards(folder):
    names = (path.name for path in folder.iterdir() if path.name != ".parallel-cr-job")
    return {name: read_lines(folder / name) for name in names}


@pytest.mark.parametrize("name", ["trained", "alone", "bundle"])
def test_a_stopped_job_resumes(name, tmp_path, request):
    options = ["--model", SAVED / "trained"]
    if name == "alone":
        options = ["--model", complete_alone(SAVED, tmp_path / "alone")]
    elif name == "bundle":
        options = ["--model", request.getfixturevalue("released_bundle"), "--sets", "CL,UBERON"]
    result = resume(name, tmp_path, *options)
    assert (result.exit_code, result.stderr) == (0, "2 of 4 shard(s) are finished already.\n")
    assert read_shards(tmp_path / "output") == roughly(read_shards(SAVED / f"job-{name}-finished"))


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (["--model", SAVED / "trained", "--threshold", 0], "--threshold not given"),
        (["--model", SAVED / "curated"], "another pipeline, ontology or table"),
    ],
)
def test_a_stopped_job_is_refused_if_it_would_go_on_otherwise(options, reason, tmp_path):
    result = resume("trained", tmp_path, *options)
    assert result.exit_code == 2 and f"was written with {reason}," in result.stderr
    assert not (tmp_path / "output" / "2.txt.jsonl").exists()


def test_a_stopped_job_is_refused_by_a_release_that_has_other_results(tmp_path, monkeypatch):
    monkeypatch.setattr("spacy_parallel_cr.jobs.journal.RESULTS_RELEASE", "9.0.0")
    result = resume("trained", tmp_path, "--model", SAVED / "trained")
    assert result.exit_code == 2
    assert "release 0.1.0, which reports other results than this one" in result.stderr


@pytest.mark.parametrize(("value", "status"), [(False, 0), (None, 0), ([], 0), (True, 2), (0, 2)])
def test_a_later_option_stops_a_job_only_if_it_is_given(value, status, tmp_path, monkeypatch):
    plan = Shards.plan
    monkeypatch.setattr(
        Shards, "plan", lambda self, job, *rest: plan(self, job | {"--later": value}, *rest)
    )
    result = resume("trained", tmp_path, "--model", SAVED / "trained")
    assert result.exit_code == status
    assert ("--later not given" in result.stderr) == bool(status)
