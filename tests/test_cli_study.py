import csv
import json
import shutil
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest
from typer.testing import CliRunner

from spacy_parallel_cr.cli.main import app
from spacy_parallel_cr.studies import report, taggers

# Each corpus has names and wording of its own, which only a similar corpus can teach.
CORPORA = {
    "loud": ("Gene", "Cells express {} strongly.", "ABC{}"),
    "similar": ("Gene", "Cells express {} weakly.", "XYZ{}"),
    "quiet": ("Gene", "the {} mutant flies", "wingless"),
    "pills": ("Drug", "We gave {} daily.", "aspirin"),
}
COMMAND = [sys.executable, "-c", "from spacy_parallel_cr.cli.main import main; main()", "study"]


def write_corpora(folder, corpora=CORPORA, **settings):
    entries = {}
    for number, (name, (label, sentence, word)) in enumerate(corpora.items(), 1):
        records = []
        for i in range(10 + 5 * number):
            article, mention, start = 1000 * number + i, word.format(i), sentence.index("{")
            records.append(
                f"{article}|t|{sentence.format(mention)}\n{article}|a|Then we saw day {i} go by.\n"
                f"{article}\t{start}\t{start + len(mention)}\t{mention}\t{label}\t-\n"
            )
        (folder / f"{number}.txt").write_text("\n".join(records))
        source = {"path": ".", "files": f"{number}.txt", "format": "pubtator"}
        entries[name] = {**source, "license": "CC0", **settings}
    (folder / "corpora.yml").write_text(json.dumps({"corpora": entries}))


def study(command, folder, *arguments, output="out"):
    manifest = [] if command == "report" else ["--manifest", str(folder / "corpora.yml")]
    paths = [*manifest, "--output", str(folder / output)]
    return CliRunner().invoke(app, ["study", command, *paths, *arguments])


def read_table(path, **wanted):
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return [row for row in rows if wanted.items() <= row.items()]


def list_jobs(folder):
    return {path.name: path.stat().st_mtime_ns for path in folder.glob("out/jobs/*.json")}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    write_corpora(folder)
    result = study("curves", folder, "--points", "4", "--workers", "2")
    assert result.exit_code == 0, result.output
    return folder


@pytest.fixture
def folder(finished, tmp_path, monkeypatch):
    """A copy of the finished study. Plots take most of a run's time, so they are left blank."""
    for name in ("plot_specific", "plot_merged", "plot_profiles"):
        monkeypatch.setattr(report, name, lambda _: b"")
    return Path(shutil.copytree(finished, tmp_path / "copy"))


def test_leaving_a_corpus_out_loses_what_only_it_teaches(finished):
    rows = {row["tested_on"]: row for row in read_table(finished / "out/full-size.tsv")}
    assert rows["quiet"]["corpus-specific_crf"] == rows["quiet"]["merged_crf"] == "1"
    assert rows["quiet"]["leave-corpus-out_crf"] == "0"
    assert rows["loud"]["leave-corpus-out_crf"] == "1"
    curve = read_table(finished / "out/curves.tsv", design="leave-corpus-out", tested_on="quiet")
    assert curve[-1]["documents"] == str(12 + 16)


def test_means_weigh_corpora_by_their_documents_or_equally(finished):
    rows = read_table(finished / "out/full-size.tsv", tested_on="")
    means = {row["mean"]: float(row["leave-corpus-out_crf"]) for row in rows}
    assert means == pytest.approx({"document-weighted": 35 / 60, "equal-weighted": 2 / 3}, 1e-4)


def test_a_corpus_is_learned_once_it_is_added(finished):
    rows = read_table(finished / "out/curves.tsv", design="sequential", tested_on="quiet")
    assert [(row["added"], row["documents"], row["f1"]) for row in rows] == [
        ("loud", "12", "0"),
        ("similar", "28", "0"),
        ("quiet", "48", "1"),
    ]


def test_designs_share_their_models(folder):
    write_corpora(folder, {name: CORPORA[name] for name in ("loud", "quiet")})
    # Each corpus alone, which is also the other left out, and both, which ends the sequence too.
    for expected in ("Training 3 of 3 models", "Training 0 of 3 models"):
        assert expected in study("curves", folder, "--points", "1", "--workers", "1").stderr


def test_the_report_holds_its_plots(finished):
    page = (finished / "out/report.html").read_text("utf-8")
    plots = sorted(path.name for path in finished.glob("out/plots/*"))
    assert plots == ["merged-crf.png", "specific-crf-gene.png"]
    assert page.count('src="data:image/png;base64,iVBOR') == page.count("src=") == 2


def test_one_worker_gives_the_same_results(folder):
    assert study("curves", folder, "--points", "4", "--workers", "1", output="one").exit_code == 0
    assert (folder / "one/curves.json").read_text() == (folder / "out/curves.json").read_text()


def test_an_interrupted_run_resumes(finished, folder):
    shutil.rmtree(folder / "out")
    arguments = ["curves", "--manifest", "corpora.yml", "--output", "out", "--points", "4"]
    # Tests that run as a shell's background job would pass on that SIGINT is ignored.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen([*COMMAND, *arguments], cwd=folder, preexec_fn=listen) as process:
        while not list_jobs(folder) and process.poll() is None:
            time.sleep(0.005)
        process.send_signal(signal.SIGINT)
    done = list_jobs(folder)
    assert done
    assert not (folder / "out/report.html").exists()
    assert study("curves", folder, "--points", "4", "--workers", "1").exit_code == 0
    assert done.items() <= list_jobs(folder).items()
    assert (folder / "out/curves.tsv").read_text() == (finished / "out/curves.tsv").read_text()


@pytest.mark.parametrize("change", ["nothing", "data", "seed", "tagger"])
def test_results_are_reused_only_for_the_same_data_and_settings(folder, monkeypatch, change):
    before = list_jobs(folder)
    if change == "data":
        write_corpora(folder, {**CORPORA, "pills": ("Drug", "We gave {} daily.", "heparin")})
    if change == "tagger":
        monkeypatch.setitem(taggers.TAGGERS, "crf", taggers.TAGGERS["crf"]._replace(code=[]))
    seed = ["--seed", "1"] * (change == "seed")
    result = study("curves", folder, "--class", "Drug", "--points", "1", "--workers", "1", *seed)
    assert len(list_jobs(folder)) - len(before) == (change != "nothing")
    assert ("leave the report" in result.stderr) == (change != "nothing")
    has_genes = bool(read_table(folder / "out/curves.tsv", **{"class": "Gene"}))
    assert has_genes == (change in ("nothing", "data"))


def test_taggers_accumulate_in_one_report(folder):
    arguments = "--tagger", "span_tagger", "--class", "Drug", "--points", "1", "--workers", "1"
    assert study("curves", folder, *arguments).exit_code == 0
    [row] = read_table(folder / "out/full-size.tsv", tested_on="pills")
    assert row["merged_crf"] == row["merged_span_tagger"] == "1"
    assert "merged span_tagger" in (folder / "out/report.html").read_text("utf-8")


def test_orthography_finds_what_marks_a_class_and_is_seeded(folder):
    for output, seed in (("out", "0"), ("same", "0"), ("other", "1")):
        assert study("orthography", folder, "--seed", seed, output=output).exit_code == 0
    out, same, other = (folder / name / "orthography.tsv" for name in ("out", "same", "other"))
    assert out.read_text() == same.read_text() != other.read_text()
    rows = read_table(out, corpus="loud", characteristic="1")
    assert {"ThreeCap", "InitCap"} <= {row["feature"] for row in rows}
    assert "Lowercase" not in {row["feature"] for row in rows}
    assert [rows[0][key] for key in ("entity_words", "other_words", "samples")] == [
        *("15", "180", "12")
    ]
    assert "Figure 2" in (folder / "out/report.html").read_text("utf-8")


def test_names_stay_text(tmp_path):
    label = r"=<b>$\x$/.."
    corpora = {name: (label, *CORPORA[name][1:]) for name in ("loud", "quiet")}
    write_corpora(tmp_path, corpora)
    for arguments in (["curves", "--points", "2", "--workers", "1"], ["orthography"]):
        result = study(arguments[0], tmp_path, *arguments[1:], "--quick")
        assert result.exit_code == 0, result.output
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert "=&lt;b&gt;$" in page
    assert label not in page
    assert "quick run" in page
    assert {row["class"] for row in read_table(tmp_path / "out/curves.tsv")} == {f"'{label}"}
    assert len(list(tmp_path.glob("out/plots/*.png"))) == 3


@pytest.mark.parametrize(
    ("arguments", "output", "message"),
    [
        (["curves", "--class", "Virus"], "out", "The manifest studies Gene, Drug"),
        (["curves", "--class", "Drug", "--design", "sequential"], "out", "several corpora"),
        (["curves", "--tagger", "bert"], "out", "span_tagger"),
        (["curves", "--points", "0"], "out", "--points"),
        (["curves", "--manifest", "absent.yml"], "out", "absent.yml"),
        (["orthography"], "1.txt", "must be a folder"),
        (["report"], "empty", "holds no results"),
    ],
)
def test_wrong_calls(folder, arguments, output, message):
    result = study(arguments[0], folder, *arguments[1:], output=output)
    assert result.exit_code == 2
    assert message in result.stderr


def test_a_manifest_that_studies_nothing(folder):
    write_corpora(folder, study=[])
    assert "under `study`" in study("curves", folder).stderr


@pytest.mark.parametrize("content", ["{", "[]", '{"version": 1, "records": [{"a": 1}]}'])
def test_damaged_results_are_named(folder, content):
    (folder / "out/curves.json").write_text(content)
    result = study("report", folder)
    assert result.exit_code == 2
    assert "curves.json is damaged" in result.stderr


def test_without_the_extra_the_command_loads_and_names_it():
    hide = "import sys; sys.modules.update(scipy=None, matplotlib=None, pycrfsuite=None); "
    command = [*COMMAND[:2], hide + COMMAND[2], "study", "report"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 2
    assert "spacy-parallel-cr[studies]" in result.stderr
