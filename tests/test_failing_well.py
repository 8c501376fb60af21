"""Jobs that meet another run, a kill, a curator's files or nothing but bad input."""

import json
import random
import subprocess
import sys
import time
from pathlib import Path

import pytest
from files import citation, pubmed, run, texts, write

pytestmark = pytest.mark.usefixtures("in_empty_folder")
COMMAND = [sys.executable, "-c", "from spacy_parallel_cr.cli.main import main; main()"]


def lines(words, first=0):
    return "".join(json.dumps({"id": i, "text": one}) + "\n" for i, one in enumerate(words, first))


def wait_for(condition, process):
    while not condition():
        assert process.poll() is None
        time.sleep(0.001)


@pytest.fixture
def annotate(matching_model):
    return lambda *arguments: run("annotate", "--model", matching_model, *arguments)


def test_a_second_run_is_refused_and_a_dead_one_does_not_block(annotate):
    write("in/a.jsonl", lines(["lens"]))
    waiting = [*COMMAND, "convert", "-", "--from", "jsonl", "--to", "brat", "--output", "out"]
    with subprocess.Popen(waiting, stdin=subprocess.PIPE) as first:
        wait_for(Path("out/.parallel-cr-written").exists, first)
        for options in ["--resume"], ["--to", "brat"], ["--to", "bionlp"]:
            result = annotate("in", "--output", "out/", *options)
            assert result.exit_code == 2 and "Another run is using out" in result.stderr
        first.kill()
    assert annotate("in", "--output", "out/", "--resume").exit_code == 0
    assert not Path("out/.parallel-cr-lock").exists()


def test_a_job_holds_its_folder_while_it_writes(annotate, monkeypatch):
    write("in/a.txt", "lens")
    results = []

    def meddle(*_):
        results.append(run("convert", "in", "--to", "brat", "--output", "out"))

    monkeypatch.setattr("spacy_parallel_cr.jobs.shards.Shards.write", meddle)
    annotate("in", "--output", "out/")
    assert "Another run is using out" in results[0].stderr


def test_a_kill_leaves_no_half_of_a_brat_pair():
    write("in.jsonl", lines(["lens"] * 50_000))
    for number, delay in enumerate(random.Random(0).sample(range(50), 4)):
        folder = Path(f"out{number}")
        command = [*COMMAND, "convert", "in.jsonl", "--to", "brat", "--output", folder]
        process = subprocess.Popen(command, stderr=subprocess.PIPE)
        wait_for((folder / "9.txt").exists, process)
        time.sleep(delay / 1000)
        process.kill()
        # This also waits for the process that renames, which shares the pipe.
        assert process.communicate()[1] == b""
        stems = [{path.stem for path in folder.glob(f"*.{end}")} for end in ("txt", "ann")]
        assert stems[0] == stems[1] and (folder / "annotation.conf").exists()


def test_brat_replaces_its_own_files_but_not_a_curators(annotate):
    command = "in.jsonl", "--to", "brat", "--output", "out"
    write("in.jsonl", lines(["lens", "lens"]))
    annotate(*command)
    write("out/1.ann", "T1\tMine 0 4\tlens\n")
    write("out/annotation.conf", "[entities]\nMine\n")
    write("in.jsonl", lines(["retina", "retina"]))
    result = annotate(*command)
    assert result.exit_code == 1 and "1.ann was edited" in result.stderr
    assert "--overwrite" in result.stderr and "Add EYE to it" in result.stderr
    assert texts("out") == [("0", "retina"), ("1", "lens")]
    assert annotate(*command, "--overwrite").exit_code == 0
    assert texts("out") == [("0", "retina"), ("1", "retina")]
    assert Path("out/annotation.conf").read_text() == "[entities]\nMine\n"


def test_brats_settings_keep_the_types_of_earlier_runs():
    for name in "Gene", "Cell":
        write("in.pubtator", f"{name}|t|Eye\n{name}\t0\t3\tEye\t{name}\tX:1\n")
        assert run("convert", "in.pubtator", "--to", "brat", "--output", "out").stderr == ""
    assert "[entities]\nCell\nGene\n" in Path("out/annotation.conf").read_text()


@pytest.mark.parametrize("output", ["out.jsonl", "out/"])
def test_a_job_whose_first_hundred_documents_fail_stops(annotate, output):
    write("in.jsonl", '{"words": "lens"}\n' * 500)
    result = annotate("in.jsonl", "--output", output)
    *errors, last = result.stderr.splitlines()
    assert (result.exit_code, len(errors)) == (2, 100)
    assert "first 100 documents all failed" in last and 'line 1: "text" is missing' in last


def test_failures_count_across_files_and_in_writing():
    for number in range(120):
        write(f"in/{number}.txt", "Sjögren", "cp1252")
    assert "--encoding" in run("convert", "in", "--to", "jsonl").stderr.splitlines()[-1]
    write("a.csv", "document,start,end\n" + "".join(f"{n},0,1\n" for n in range(120)))
    assert "first 100 documents" in run("convert", "a.csv", "--to", "pubtator").stderr


def test_one_good_document_keeps_a_job_going(annotate):
    write("in.jsonl", "{}\n" * 99 + lines(["lens"]) + "{}\n" * 200 + lines(["retina"], 1))
    assert annotate("in.jsonl", "--output", "out.jsonl").exit_code == 1
    assert texts("out.jsonl") == [("0", "lens"), ("1", "retina")]


def test_bad_rows_of_one_document_are_one_failure():
    write("a.csv", "document,start,end\n" + "bad,x,1\n" * 150 + "good,0,1\n")
    result = run("convert", "a.csv", "--to", "jsonl")
    assert result.exit_code == 1 and "149 more bad row(s)" in result.stderr
    assert '"good"' in result.stdout


def test_a_curators_files_do_not_keep_new_documents_from_being_written():
    for number in range(110):
        write(f"out/{number}.ann", "T1\tMine 0 4\tlens\n")
    write("in.jsonl", lines(["lens"] * 111))
    assert run("convert", "in.jsonl", "--to", "brat", "--output", "out").exit_code == 1
    assert [path.name for path in Path("out").glob("*.txt")] == ["110.txt"]


def test_bionlp_leaves_the_text_of_a_brat_file_alone():
    write("out/0.ann", "T1\tMine 0 4\tlens\n")
    write("out/0.txt", "lens")
    run("convert", write("in.jsonl", lines(["retina"])), "--to", "bionlp", "--output", "out")
    assert Path("out/0.txt").read_text() == "lens"


def count(model, *inputs, stdin=None):
    result = run("summarise", *inputs, "--model", model, stdin=stdin)
    rows = [line.split("\t") for line in result.stdout.splitlines()[1:]]
    return {row[2] or row[1]: (int(row[3]), int(row[4])) for row in rows}, result.stderr


@pytest.mark.parametrize("format_name", ["jsonl", "bioc-xml"])
def test_summarise_counts_what_stands_of_pubmed(annotate, matching_model, format_name):
    first = [citation(1, "lens"), citation(2, "lens"), citation(3, "lens"), citation(4, "lens", 2)]
    write("in/1.xml", pubmed(*first))
    later = [citation(1, "retina retina"), citation(3, "lens"), citation(4, "retina")]
    write("in/2.xml", pubmed(*later, deleted=[2]))
    annotate("in", "--output", "out/", "--to", format_name)
    counts, messages = count(matching_model, "out")
    assert counts == {"lens": (2, 2), "retina": (2, 1)} and "4 PubMed record(s)" in messages
    piped = annotate("in", "--to", format_name).stdout
    assert count(matching_model, "-", stdin=piped)[0] == counts


def test_summarise_counts_a_revision_once_in_tables(annotate, matching_model):
    write("in/1.xml", pubmed(citation(11532192, "lens retina")))
    write("in/2.xml", pubmed(citation(11532192, "lens")))
    annotate("in", "--output", "out/", "--to", "tsv")
    assert count(matching_model, "out")[0] == {"lens": (1, 1)}


def test_summarise_keeps_other_sets_and_other_documents_with_the_same_id(matching_model):
    def record(name, set_name, **fields):
        concept = {"start": 0, "end": 3, "set": set_name, "id": f"{set_name}:1"}
        return json.dumps({"id": name, "text": "Eye", "concepts": [concept], **fields}) + "\n"

    papers = record("11532192", "A", meta={"version": 1}) + record(
        "11532192", "B", meta={"version": 1}
    )
    deleted = record("2", "D") + '{"id": "2", "deleted": true}\n'
    write("a.jsonl", papers + deleted + record("100234", "C") * 2)
    counts, messages = count(matching_model, "a.jsonl")
    assert counts == {"A:1": (1, 1), "B:1": (1, 1), "C:1": (2, 2)} and "repeat an ID" in messages
