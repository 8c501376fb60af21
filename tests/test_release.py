"""What users saved with a release opens, and gives what it gave then."""

import shutil
import subprocess

import pytest
import released
import spacy
from release.outputs import TEXTS, annotate, describe
from released import SAVED, expected, read_lines, roughly
from spacy.tokens import DocBin
from spacy.vocab import Vocab
from typer.testing import CliRunner

from spacy_parallel_cr.cli.main import app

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


@pytest.mark.parametrize("name", ["trained", "bundle"])
def test_a_stopped_job_resumes(name, tmp_path, request):
    options = ["--model", SAVED / "trained"]
    if name == "bundle":
        options = ["--model", request.getfixturevalue("released_bundle"), "--sets", "CL,UBERON"]
    result = resume(name, tmp_path, *options)
    assert (result.exit_code, result.stderr) == (0, "2 of 4 shard(s) are finished already.\n")
    assert read_shards(tmp_path / "output") == roughly(read_shards(SAVED / f"job-{name}-finished"))
