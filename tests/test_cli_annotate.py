"""`parallel-cr annotate`, as users call it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from spacy_parallel_cr import __version__
from spacy_parallel_cr.cli.main import app

TERMS = {"EYE": {"EYE:1": "retina", "EYE:2": "lens"}, "PET": {"PET:1": "mouse"}}
COMMAND = [sys.executable, "-c", "from spacy_parallel_cr.cli.main import main; main()", "annotate"]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """A pipeline that only matches, so its mentions are certain."""
    folder = tmp_path_factory.mktemp("model")
    tokenizer = {"@tokenizers": "spacy_parallel_cr.Tokenizer.v1"}
    nlp = spacy.blank("en", config={"nlp": {"tokenizer": tokenizer}})
    matcher = nlp.add_pipe("ontology_matcher")
    for name, terms in TERMS.items():
        stanzas = (f"[Term]\nid: {key}\nname: {value}\n\n" for key, value in terms.items())
        (folder / f"{name}.obo").write_text("".join(stanzas))
        matcher.add_ontology(name, folder / f"{name}.obo")
    nlp.to_disk(folder / "matcher-only")
    nlp.add_pipe("harmoniser")
    nlp.to_disk(folder / "pipeline")
    return folder / "pipeline"


@pytest.fixture
def annotate(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=None):
        arguments = ["annotate", "--model", str(model), *arguments]
        return CliRunner().invoke(app, arguments, input=stdin, catch_exceptions=False)

    return run


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def ids(result):
    return [record["id"] for record in records(result)]


def test_version():
    assert CliRunner().invoke(app, ["--version"]).stdout == f"parallel-cr {__version__}\n"


def test_bundled_pipeline_with_another_ontology(model):
    arguments = ["--text", "The mouse retina.", "--ontology", f"EYE={model.parent / 'EYE.obo'}"]
    result = CliRunner().invoke(app, ["annotate", *arguments], catch_exceptions=False)
    rows = [line.split()[:5] for line in result.stdout.splitlines()]
    assert ["10-16", "retina", "UBERON", "UBERON:0000966", "retina"] in rows
    assert ["10-16", "retina", "EYE", "EYE:1", "retina"] in rows
    assert (result.exit_code, result.stderr) == (0, "")


def test_jsonl_keeps_metadata_and_replaces_concepts(annotate):
    passages = [{"type": "title", "start": 0, "end": 8}]
    line = {"id": 7, "text": "A retina", "meta": {"year": 2001}, "passages": passages}
    write("in.jsonl", json.dumps({**line, "concepts": ["stale"]}))
    [record] = records(annotate("in.jsonl", "--to", "jsonl"))
    [concept] = record.pop("concepts")
    assert record == {**line, "id": "7"}
    assert 0 < concept.pop("score") <= 1
    assert concept == {
        "start": 2,
        "end": 8,
        "text": "retina",
        "set": "EYE",
        "id": "EYE:1",
        "name": "retina",
        "source": ["ontology_matcher"],
        "fragments": [[2, 8]],
    }


@settings(
    derandomize=True,
    max_examples=15,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.text("\r\n\t β😀\u200c\u0301\u2028\x85\x1bx."), st.sampled_from(["utf-8", "utf-8-sig"]))
def test_offsets_index_the_unaltered_text(annotate, before, encoding):
    text = f"{before}\r\n. retina\r\n"
    write("a.txt", text.encode(encoding))
    [record] = records(annotate("a.txt", "--to", "jsonl"))
    assert record["text"] == text
    assert [concept["start"] for concept in record["concepts"]] == [text.index("retina")]


def test_inputs_come_out_in_order(annotate):
    for name in ["z.txt", "in/b.TXT", "in/a.txt", "in/sub/c.txt", "in/.hidden.txt", "in/x.pdf"]:
        write(name, "")
    result = annotate("z.txt", "-", "in", "--text", " ", "--to", "jsonl", stdin="lens")
    assert ids(result) == ["text", "z", "stdin", "a", "b", "c"]
    assert result.exit_code == 0
    assert "skipped 1 file" in result.stderr and "x.pdf" in result.stderr


def test_order_holds_across_batches(annotate, monkeypatch):
    monkeypatch.setattr("spacy_parallel_cr.jobs.stream.BATCH_CHARACTERS", 20)
    lines = "".join(json.dumps({"text": "." * n + " lens"}) + "\n\n" for n in range(12))
    result = annotate("-", "--from", "jsonl", "--to", "jsonl", stdin=lines)
    assert [(r["id"], r["concepts"][0]["start"]) for r in records(result)] == [
        (f"stdin-{n}", n) for n in range(1, 13)
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("bad.txt", "café".encode("latin-1"), "bad.txt: not UTF-8"),
        ("bad.txt", "lens".encode("utf-16-le"), "bad.txt: not UTF-8"),
        ("bad.txt", b"x" * 5_000_001, "'bad' has 5,000,001 characters"),
        ("bad", '<?xml version="1.0"?><a>lens</a>', "seems not to be plain text"),
        ("bad.txt", "%PDF-1.7 lens", "seems not to be plain text"),
        ("bad.jsonl", '\n{"text": ', "bad.jsonl, line 2: not JSON"),
        ("bad.jsonl", '{"words": "lens"}', '"text" is missing'),
        ("bad.jsonl", '{"text": ["lens"]}', '"text" must be a string'),
        ("bad.jsonl", '["lens"]', "expected an object"),
        ("bad.jsonl", '{"id": "half", "text": "\\ud83d"}', "Document 'half'"),
    ],
    ids=range(10),
)
def test_bad_document_is_named_and_the_rest_are_written(annotate, name, content, message):
    write("a.txt", "lens")
    write("z.txt", "lens")
    write(name, content)
    result = annotate("a.txt", name, "z.txt", "--to", "jsonl")
    assert (result.exit_code, ids(result)) == (1, ["a", "z"])
    assert message in result.stderr


def test_bad_line_does_not_stop_its_file(annotate):
    write("in.jsonl", b'{"id": "a", "text": ""}\n{"text": "\xe9"}\n{"id": "c", "text": ""}')
    result = annotate("in.jsonl", "--to", "jsonl")
    assert (result.exit_code, ids(result)) == (1, ["a", "c"])
    assert "line 2: not UTF-8" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "Nothing to annotate"),
        ("absent.txt", "no such file"),
        ("other/a.xml", "--from"),
        ("other", "no file here"),
        ("a.txt --from pdf", "choose from text, jsonl"),
        ("a.txt --to pdf", "choose from terminal, jsonl"),
        ("a.txt --to bionlp", "--output FOLDER"),
        ("a.txt --to bionlp --output a.txt", "must be a folder"),
        ("a.txt --output out.xlsx", "which format?"),
        ("a.txt --output a.txt/out.html", "a.txt"),
        ("a.txt --sets eye --output out.jsonl", "Choose from EYE, PET"),
        ("a.txt --sets ,", "--sets is empty"),
        ("a.txt --ontology hp.obo", "NAME=FILE"),
        ("a.txt --ontology HP=hp.obo", "no such ontology file"),
        ("a.txt --model absent", "not a pipeline's folder"),
    ],
)
def test_wrong_call(annotate, arguments, message):
    write("a.txt", "lens")
    write("other/a.xml", "<a>lens</a>")
    result = annotate(*arguments.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert not Path("out.jsonl").exists()


def test_pipeline_without_harmoniser_is_refused(annotate, model):
    result = annotate("--text", "lens", "--model", str(model.parent / "matcher-only"))
    assert result.exit_code == 2
    assert "Add a 'harmoniser'" in result.stderr


def test_named_format_overrides_suffix_and_content(annotate):
    write("a.xml", "<?xml?> lens")
    [record] = records(annotate("a.xml", "--from", "TEXT", "--to", "jsonl"))
    assert record["concepts"][0]["id"] == "EYE:2"


@pytest.mark.parametrize(("name", "start"), [("a.JSONL", '{"id"'), ("new/a.html", "<!DOCTYPE")])
def test_suffix_picks_the_output_format(annotate, name, start):
    assert annotate("--text", "lens", "--output", name).stdout == ""
    assert Path(name).read_text("utf-8").startswith(start)


@pytest.mark.parametrize("output", ["in/a.jsonl", "link.jsonl"])
def test_input_is_never_overwritten(annotate, output):
    write("in/a.jsonl", '{"text": "lens"}')
    os.link("in/a.jsonl", "link.jsonl")
    result = annotate("in", "--output", output)
    assert result.exit_code == 2 and "is also an input" in result.stderr
    assert Path("in/a.jsonl").read_text() == '{"text": "lens"}'


def test_bionlp_has_a_folder_for_each_of_several_sets(annotate):
    annotate("--text", "mouse retina", "--to", "bionlp", "--output", "all", "--sets", "all")
    annotate("--text", "mouse retina", "--to", "bionlp", "--output", "one", "--sets", "EYE")
    assert {path.as_posix(): path.read_text() for path in Path().rglob("*.bionlp")} == {
        "all/EYE/text.bionlp": "T1\tEYE:1 6 12\tretina\n",
        "all/PET/text.bionlp": "T1\tPET:1 0 5\tmouse\n",
        "one/text.bionlp": "T1\tEYE:1 6 12\tretina\n",
    }


def test_bionlp_keeps_the_first_of_two_documents_with_one_id(annotate):
    write("in/1/a.txt", "lens")
    write("in/2/a.txt", "retina")
    write("in/3/b.txt", "nothing")
    result = annotate("in", "--to", "bionlp", "--output", "out", "--sets", "EYE")
    assert result.exit_code == 1 and "Document 'a' was not written" in result.stderr
    assert Path("out/a.bionlp").read_text() == "T1\tEYE:2 0 4\tlens\n"
    assert Path("out/b.bionlp").read_text() == ""


def test_deleted_records_pass_through(annotate):
    write("in.jsonl", '{"id": "a", "text": "lens"}\n{"id": 7, "deleted": true}')
    assert records(annotate("in.jsonl", "--to", "jsonl"))[1] == {"id": "7", "deleted": True}
    result = annotate("in.jsonl", "--to", "pubtator")
    assert result.exit_code == 0 and "7|" not in result.stdout
    assert result.stderr.startswith("Warning: pubtator cannot list deleted records")


def test_passage_offsets_count_from_the_documents_start(annotate):
    result = annotate("-", "--to", "jsonl", stdin="1|t|Eye growth.\n1|a|Lens cells divide.\n")
    [record] = records(result)
    assert record["passages"][1] == {"type": "abstract", "start": 12, "end": 30}
    assert [(c["start"], c["text"]) for c in record["concepts"]] == [(12, "Lens")]


def test_brat_can_be_written_beside_its_texts(annotate):
    write("in/a.txt", "A lens")
    assert annotate("in", "--to", "brat", "--output", "in").exit_code == 0
    assert Path("in/a.ann").read_text() == "T1\tEYE 2 6\tlens\nN1\tReference T1 EYE:2\tlens\n"
    write("in/a.ann", "T1\tMine 0 1\tA\n")
    result = annotate("in", "--to", "brat", "--output", "in")
    assert result.exit_code == 1 and "is also an input" in result.stderr
    assert ids(annotate("in", "--to", "jsonl")) == ["a"]


def test_synonyms_and_block_list(annotate):
    write("more.tsv", "id\ttext\nEYE:2\tphakos\n")
    write("never.tsv", "id\ttext\nPET:1\tmouse\n")
    options = ["--synonyms", "more.tsv", "--block", "never.tsv", "--to", "jsonl"]
    [record] = records(annotate("--text", "mouse phakos", *options))
    assert [concept["id"] for concept in record["concepts"]] == ["EYE:2"]


def test_controls_and_markup_stay_text(annotate):
    write("in.jsonl", json.dumps({"id": "[bold]\x1b[2J", "text": "lens"}))
    assert annotate("in.jsonl").stdout.startswith("[bold]\\x1b[2J: 1 mention\n")
    assert "[red]\\x1b[2J: no such file" in annotate("[red]\x1b[2J").stderr


def test_closed_pipe_gives_no_traceback(model):
    reading, writing = os.pipe()
    os.close(reading)
    command = [*COMMAND, "--model", model, "--text", "lens"]
    result = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (result.returncode, result.stderr) == (
        1,
        b"Error: the output was closed before all was written.\n",
    )


def test_redirected_input_is_never_overwritten(tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_text('{"text": "lens"}')
    with path.open() as file:
        result = subprocess.run([*COMMAND, "-", "--output", path], stdin=file, capture_output=True)
    assert (result.returncode, path.read_text()) == (2, '{"text": "lens"}')
