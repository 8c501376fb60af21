"""Long runs of `parallel-cr annotate`: workers, shards, resuming and Dask."""

import gzip
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
import spacy
from typer.testing import CliRunner

import spacy_parallel_cr
from spacy_parallel_cr.cli.main import app

SENTENCES = [
    "Pax6 is expressed in ES and somatic cells of the mouse retina.",
    "The retinal pigment epithelium (RPE) lacks Bmp4/7.",
    "Dopamine raised apoptosis in the RPE and in spiral neurons.",
    "Postnatal hepatocytes of diabetic rats secrete insulin.",
]
MAIN = "from spacy_parallel_cr.cli.main import main; main()"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs fork, /proc and /dev/full")


def write_documents(path, texts):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps({"id": t[:12], "text": t}) + "\n" for t in texts))


def read_folder(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def read_ids(data):
    return [json.loads(line).get("id") for line in data.splitlines()]


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


def invoke(*arguments):
    return CliRunner().invoke(app, ["annotate", *map(str, arguments)], catch_exceptions=False)


def start(*arguments, prelude="", **options):
    command = [sys.executable, "-c", f"{prelude}\n{MAIN}", "annotate", *map(str, arguments)]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)


def finish(process):
    errors = process.communicate(timeout=120)[1]
    return process.returncode, errors


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder, choose = tmp_path_factory.mktemp("corpus"), random.Random(0).choices
    for name in "abcdef":
        texts = (" ".join([f"{name}{n}.", *choose(SENTENCES, k=8)]) for n in range(50))
        write_documents(folder / f"{name}.jsonl", texts)
    return folder


@pytest.fixture(scope="module")
def reference(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reference")
    assert invoke(corpus, "--output", folder).exit_code == 0
    return read_folder(folder)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    (folder / "eye.tsv").write_text("EYE:1\tretina\nEYE:2\tlens\n")
    nlp = spacy.blank("en")
    nlp.add_pipe("ontology_matcher", config={"ontologies": {"EYE": str(folder / "eye.tsv")}})
    nlp.add_pipe("harmoniser", config={"strategy": "spans-first"})
    nlp.to_disk(folder / "pipeline")
    return folder / "pipeline"


@pytest.fixture
def annotate(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_documents("in/a.jsonl", ["retina", "lens"])
    Path("in/deep").mkdir()
    Path("in/deep/b.txt.gz").write_bytes(gzip.compress(b"a lens"))
    return lambda *arguments: invoke("--model", model, *arguments)


def test_the_command_finds_what_the_pipeline_finds_in_python(reference):
    record = json.loads(reference["c.jsonl"].splitlines()[7])
    mentions = spacy_parallel_cr.get_mentions(spacy_parallel_cr.load()(record["text"]))
    assert len(mentions) > 10
    found = [(c["start"], c["id"], c["score"]) for c in record["concepts"]]
    assert found == [(m.start, m.id, m.score) for m in mentions]


def test_two_workers_write_the_shards_bytes_as_one_stream(corpus, reference, tmp_path):
    assert finish(start(corpus, "--workers", 2, "--output", tmp_path / "all.jsonl")) == (0, "")
    shards = (reference[f"{name}.jsonl"] for name in "abcdef")
    assert (tmp_path / "all.jsonl").read_bytes() == b"".join(shards)


@on_linux
def test_a_killed_run_leaves_no_worker_and_resumes_to_the_same_bytes(corpus, reference, tmp_path):
    process = start(corpus, "--workers", 2, "--output", tmp_path)
    wait_for((tmp_path / "b.jsonl").exists)
    process.kill()
    # The workers hold its standard error open until they have gone too.
    assert finish(process)[0] == -signal.SIGKILL
    finished = {path.name: path.read_bytes() for path in tmp_path.glob("*.jsonl")}
    assert len(finished) < 6 and finished.items() <= reference.items()
    inode = (tmp_path / "a.jsonl").stat().st_ino
    assert invoke(corpus, "--output", tmp_path, "--resume").exit_code == 0
    assert read_folder(tmp_path) == reference
    assert (tmp_path / "a.jsonl").stat().st_ino == inode


@on_linux
@pytest.mark.parametrize(
    ("fault", "workers", "message"),
    [("1 / 0", 1, "ZeroDivisionError"), ("os._exit(9)", 2, "its worker died")],
)
def test_one_bad_document_does_not_cost_its_batch(annotate, model, fault, workers, message):
    prelude = (
        "import os\nfrom spacy_parallel_cr.components.harmoniser import Harmoniser as H\n"
        "own = H.annotate\n"
        f"H.annotate = lambda h, docs: {fault} if 'poison' in map(str, docs) else own(h, docs)"
    )
    good = [f"lens {n}" for n in range(30)]
    write_documents("c.jsonl", [*good[:20], "poison", *good[20:]])
    arguments = "c.jsonl", "--model", model, "--workers", workers, "--output", "out/"
    status, errors = finish(start(*arguments, prelude=prelude))
    assert status == 1 and f"'poison' was not annotated: {message}" in errors
    assert read_ids(Path("out/c.jsonl").read_bytes()) == good

    assert read_ids(annotate("out/failures.ndjson", "--to", "jsonl").stdout) == ["poison"]
    assert annotate("c.jsonl", "--output", "out", "--resume").exit_code == 1
    assert annotate("c.jsonl", "--output", "out", "--retry").exit_code == 0
    assert read_ids(Path("out/c.jsonl").read_bytes())[20] == "poison"
    assert not Path("out/failures.ndjson").exists()


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ([], ["a.jsonl", "deep/b.txt.jsonl"]),
        (["--to", "tsv", "--compress"], ["a.jsonl.tsv.gz", "deep/b.txt.tsv.gz"]),
    ],
)
def test_shards_mirror_the_inputs(annotate, options, names):
    assert annotate("in", "--output", "out", *options).exit_code == 0
    assert sorted(read_folder("out")) == [".parallel-cr-job", *names]
    converted = CliRunner().invoke(app, ["convert", "out", "--to", "jsonl"])
    assert read_ids(converted.stdout) == ["retina", "lens", "b"]


def test_resuming_redoes_what_is_new_changed_or_missing(annotate):
    Path("in/broken.jsonl").write_text('{"text": "lens"}\n{"te')
    assert annotate("in", "--output", "out").exit_code == 1
    (failure,) = map(json.loads, Path("out/failures.ndjson").read_text().splitlines())
    assert "broken.jsonl, line 2" in failure["meta"]["failure"]["error"]
    assert CliRunner().invoke(app, ["summarise", "out"]).exit_code == 0
    write_documents("in/broken.jsonl", ["mended"])
    write_documents("in/new.jsonl", [])
    Path("out/a.jsonl").unlink()
    with Path("out/.parallel-cr-job").open("a") as journal:
        journal.write('{"shard": "cut sho')
    result = annotate("in", "--output", "out", "--resume")
    assert result.exit_code == 0 and "1 of 4 shard(s) are finished" in result.stderr
    annotate("in", "--output", "fresh")
    resumed, fresh = read_folder("out"), read_folder("fresh")
    assert resumed | {".parallel-cr-job": b""} == fresh | {".parallel-cr-job": b""}


def test_an_output_inside_the_input_folder_is_no_input(annotate):
    annotate("in", "--output", "in/out")
    before = read_folder("in/out")
    assert annotate("in", "--output", "in/out", "--resume").exit_code == 0
    assert read_folder("in/out") == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "Add --resume"),
        (["--resume", "--to", "tsv"], "written with --to jsonl"),
        (["--resume", "--threshold", "0"], "written with --threshold not given"),
        (["--resume", "--compress"], "written with --compress not given"),
        (["--resume", "--block", "never.tsv"], "another pipeline, ontology or table"),
        (["--resume", "--ontology", "EYE=other.tsv"], "another pipeline, ontology or table"),
    ],
)
def test_two_jobs_are_never_mixed(annotate, options, message):
    Path("never.tsv").write_text("id\ttext\nEYE:2\tlens\n")
    Path("other.tsv").write_text("EYE:1\tretina\n")
    annotate("in/a.jsonl", "--output", "out/")
    before = read_folder("out")
    result = annotate("in", "--output", "out", *options)
    assert result.exit_code == 2 and message in result.stderr
    assert read_folder("out") == before


def test_another_input_of_the_same_name_does_not_replace_a_shard(annotate):
    write_documents("more/a.jsonl", ["another"])
    assert "would both be written" in annotate("in", "more", "--output", "out").stderr
    annotate("in", "--output", "out")
    assert "holds the results of" in annotate("more", "--output", "out", "--resume").stderr


def test_an_input_is_known_after_it_was_copied_or_moved(annotate):
    annotate("in", "--output", "out")
    shutil.copytree("in", "copy", copy_function=shutil.copy)
    assert "2 of 2" in annotate("copy", "--output", "out", "--resume").stderr
    Path("copy/a.jsonl").rename("copy/deep/a.jsonl")
    assert "2 of 2" in annotate("copy", "--output", "out", "--resume").stderr
    write_documents("copy/deep/a.jsonl", ["mended"])
    assert annotate("copy", "--output", "out", "--resume").exit_code == 0
    assert sorted(read_folder("out")) == [".parallel-cr-job", "a.jsonl", "deep/b.txt.jsonl"]
    assert read_ids(Path("out/a.jsonl").read_bytes()) == ["mended"]


def test_a_shard_outlasts_the_loss_of_its_input(annotate):
    write_documents("store/c.jsonl", ["lens"])
    Path("in/c.jsonl").symlink_to("../store/c.jsonl")
    annotate("in", "--output", "out")
    before = read_folder("out")
    Path("store").rename("away")
    result = annotate("in", "--output", "out", "--resume")
    assert result.exit_code == 1 and "stays as it was" in result.stderr
    assert read_folder("out") == before


@pytest.mark.parametrize(("name", "begun"), [("c.jsonl", True), ("failures.ndjson", False)])
def test_a_file_that_the_job_did_not_write_is_kept(annotate, name, begun):
    if begun:
        annotate("in", "--output", "out")
    write_documents("in/c.jsonl", ["lens"])
    write_documents(f"out/{name}", ["mine"])
    assert "will not be overwritten" in annotate("in", "--output", "out", "--resume").stderr
    assert read_ids(Path("out", name).read_bytes()) == ["mine"]


@on_linux
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_busy_workers_and_leaves_no_file(annotate, model, number):
    prelude = (
        "import signal, time\nfrom spacy_parallel_cr.components.harmoniser import Harmoniser as H\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "H.annotate = lambda *_: (open('busy', 'w'), time.sleep(1000))"
    )
    process = start("in", "--model", model, "--output", "out", "--workers", 2, prelude=prelude)
    wait_for(Path("busy").exists)
    process.send_signal(number)
    status, errors = finish(process)
    assert status and "Traceback" not in errors
    assert list(read_folder("out")) == [".parallel-cr-job"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["in", "--resume"], "Give a folder"),
        (["in", "--resume", "--output", "all.jsonl"], "Give a folder"),
        (["in", "--resume", "--output", "out/", "--to", "brat"], "other than brat"),
        (["in", "--output", "in"], "is also an input"),
        (["in/a.jsonl", "--output", "in"], "will not be overwritten"),
        (["in", "--output", "in/a.jsonl/"], "is a file"),
        (["-", "--output", "out/"], "stdin is no file"),
        (["--text", "lens", "--output", "out/"], "--text has no input file"),
        (["in", "--workers", "2", "--scheduler", "127.0.0.1:1"], "Leave out --workers"),
    ],
)
def test_a_wrong_call_touches_nothing(annotate, arguments, message):
    before = read_folder(".")
    result = annotate(*arguments)
    assert result.exit_code == 2 and message in result.stderr
    assert read_folder(".") == before


@on_linux
def test_a_write_that_fails_leaves_no_half_written_shard(annotate, model):
    write_documents("in/b.jsonl", ["a lens"] * 200)
    prelude = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))"
    process = start("in", "--model", model, "--output", "out", "--workers", 2, prelude=prelude)
    status, errors = finish(process)
    assert status == 2 and len(errors.splitlines()) == 1 and "out/b.jsonl" in errors
    assert sorted(read_folder("out")) == [".parallel-cr-job", "a.jsonl"]
    assert annotate("in", "--output", "out", "--resume").exit_code == 0


@on_linux
def test_a_full_standard_output_gets_a_short_message(annotate, model):
    with Path("/dev/full").open("wb") as full:
        result = finish(start("in", "--model", model, stdout=full))
    assert result == (2, "Error: [Errno 28] No space left on device\n")


def test_a_scheduler_needs_its_extra(annotate, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "[dask]" in annotate("in", "--scheduler", "tcp://127.0.0.1:1").stderr


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The address of a real scheduler, and its two workers' processes."""
    distributed = pytest.importorskip("distributed", reason="install the extra `dask`")
    folder = tmp_path_factory.mktemp("dask")
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    common += ["--scheduler-file", str(folder / "scheduler.json")]
    with ExitStack() as stack:

        def launch(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *common]
            process = subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        launch("scheduler", "--port", "0")
        workers = [launch("worker", "--nthreads", n, "--no-nanny") for n in "12"]
        with distributed.Client(scheduler_file=str(folder / "scheduler.json")) as client:
            client.wait_for_workers(2, timeout=120)
            address = client.scheduler.address
        yield address, workers


def test_dask_workers_find_files_that_are_named_from_here(annotate, cluster):
    Path("pet.tsv").write_text("PET:1\tlens\n")
    arguments = "in", "--ontology", "PET=pet.tsv", "--to", "jsonl"
    result = annotate(*arguments, "--scheduler", cluster[0])
    assert "PET:1" in result.stdout and result.stdout == annotate(*arguments).stdout


def test_a_dask_worker_that_cannot_load_the_pipeline_says_so(annotate, cluster, monkeypatch):
    monkeypatch.setattr("spacy_parallel_cr.cli.annotate.fingerprint", lambda nlp: "other")
    result = annotate("in", "--scheduler", cluster[0])
    assert result.exit_code == 2 and "another pipeline than this command" in result.stderr


def test_dask_writes_the_same_bytes_though_a_worker_is_killed(corpus, reference, cluster, tmp_path):
    address, workers = cluster
    process = start(corpus, "--scheduler", address, "--output", tmp_path)
    wait_for((tmp_path / "a.jsonl").exists)
    assert process.poll() is None
    os.kill(workers[0].pid, signal.SIGKILL)
    assert finish(process) == (0, "")
    assert read_folder(tmp_path) == reference


def test_a_wrong_address_is_named(annotate):
    pytest.importorskip("distributed", reason="install the extra `dask`")
    result = annotate("in", "--output", "out", "--scheduler", "pigeon://127.0.0.1:1")
    assert result.exit_code == 2 and "--scheduler pigeon://" in result.stderr
    assert not Path("out").exists()
