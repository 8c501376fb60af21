"""`parallel-cr evaluate`, as users call it."""

import json
from pathlib import Path

import pytest
from spacy.vocab import Vocab
from typer.testing import CliRunner

from spacy_parallel_cr import Mention
from spacy_parallel_cr.cli.main import app
from spacy_parallel_cr.io.docbin import to_doc, write_docs
from spacy_parallel_cr.io.document import Document
from spacy_parallel_cr.text.tokenizer import Tokenizer

RETINA = {"start": 0, "end": 6, "set": "UBERON", "id": "UBERON:0000966"}
CELL = {"start": 7, "end": 11, "set": "CL", "id": "CL:0000000"}
RETINA_LINE = "T1\tUBERON:0000966 0 6\tretina\n"
KNOWTATOR = """<annotations>
<annotation><mention id="m"/><span start="0" end="6"/></annotation>
<classMention id="m"><mentionClass id="UBERON:0000966">retina</mentionClass></classMention>
</annotations>"""


@pytest.fixture(autouse=True)
def _work_in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content.encode())


def write_jsonl(name, **documents):
    lines = [json.dumps({"id": key, "concepts": value}) for key, value in documents.items()]
    write(name, "\n".join(lines))


def run(arguments):
    return CliRunner().invoke(app, arguments.split(), catch_exceptions=False)


def score(arguments):
    result = run(f"evaluate {arguments} --json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def test_table_and_json_give_each_set_and_the_mean():
    write_jsonl("gold.jsonl", a=[RETINA, CELL])
    write_jsonl("guess.jsonl", a=[RETINA, {**CELL, "end": 9}])
    assert run("evaluate gold.jsonl guess.jsonl").stdout.splitlines() == [
        "Set     Gold  Predicted  Precision  Recall      F1     SER  Exact F1",
        "CL         1          1     0.5000  0.5000  0.5000  0.5000    0.0000",
        "UBERON     1          1     1.0000  1.0000  1.0000  0.0000    1.0000",
        "Mean                        0.7500  0.7500  0.7500  0.2500    0.5000",
    ]
    scores = score("gold.jsonl guess.jsonl")
    assert scores.pop("sets")["CL"]["f1"] == 0.5
    assert scores == {"precision": 0.75, "recall": 0.75, "f1": 0.75, "ser": 0.25, "exact_f1": 0.5}


def test_sets_are_the_golds_unless_named():
    write_jsonl("one.jsonl", a=[RETINA])
    write_jsonl("two.jsonl", a=[RETINA, CELL])
    assert list(score("one.jsonl two.jsonl")["sets"]) == ["UBERON"]
    assert list(score("two.jsonl two.jsonl --sets CL")["sets"]) == ["CL"]
    assert "Nothing is predicted for CL" in run("evaluate two.jsonl one.jsonl").stderr


def test_untidy_concepts_are_read_or_named():
    write_jsonl("gold.jsonl", a=[RETINA])
    untidy = {**RETINA, "set": " UBERON ", "end": 6.0}
    write_jsonl("guess.jsonl", a=[untidy, {**CELL, "set": "uberon"}])
    assert score("gold.jsonl guess.jsonl")["exact_f1"] == 1
    assert "Unknown set, not scored: uberon" in run("evaluate gold.jsonl guess.jsonl").stderr


def test_unpaired_documents_count_in_full():
    write_jsonl("gold.jsonl", a=[RETINA], missed=[RETINA])
    write_jsonl("guess.jsonl", a=[RETINA], extra=[RETINA], more=[RETINA], most=[RETINA])
    scores = score("gold.jsonl guess.jsonl")
    assert (scores["precision"], scores["recall"]) == (0.25, 0.5)
    warnings = run("evaluate gold.jsonl guess.jsonl").stderr
    assert "missed: 'missed'" in warnings and "spurious: 'extra', 'more', 'most'" in warnings


def test_bundled_hierarchy_gives_partial_credit():
    write_jsonl("gold.jsonl", a=[CELL])
    write_jsonl("neuron.jsonl", a=[{**CELL, "id": "CL:0000540"}])
    write_jsonl("unknown.jsonl", a=[{**CELL, "id": "CL:none"}])
    assert 0 < score("gold.jsonl neuron.jsonl")["f1"] < 1
    assert score("gold.jsonl unknown.jsonl")["f1"] == 0


def test_ontology_gives_the_set_and_its_hierarchy():
    write("x.obo", "[Term]\nid: X:1\nname: eye\n\n[Term]\nid: X:2\nname: left eye\nis_a: X:1\n")
    write("gold/a.bionlp", "T1\tX:1 0 3\teye\n")
    write("guess/a.bionlp", "T1\tX:2 0 3;\teye\n")
    assert score("gold guess --ontology X=x.obo")["f1"] == pytest.approx(1.65 / 2.65)
    assert "No hierarchy for X" in run("evaluate gold guess --sets X").stderr


@pytest.mark.parametrize("gold", ["gold.spacy", "xml", "plain", "plain/a.bionlp", "by-set"])
def test_every_format_gives_the_same_score(gold):
    document = Document("a", "retina", [Mention(((0, 6),), "UBERON", RETINA["id"])])
    write_docs([to_doc(document, Tokenizer(Vocab()))], Path("gold.spacy"))
    write("xml/knowtator/a.txt.knowtator.xml", KNOWTATOR)
    write("plain/a.bionlp", RETINA_LINE)
    write("by-set/UBERON/a.bionlp", RETINA_LINE)
    write("by-set/CL/a.bionlp", "T1\tCL:0000000 0 6\tretina\n")
    write_jsonl("guess.jsonl", a=[RETINA])
    assert score(f"{gold} guess.jsonl --sets UBERON")["exact_f1"] == 1


@pytest.mark.parametrize(
    "name", ["tsv", "csv", "bioc-xml", "bioc-json", "pubtator", "brat", "conll", "docbin"]
)
def test_converted_gold_gives_the_same_score(name):
    write("a.jsonl", json.dumps({"id": "a", "text": "retina\ncell", "concepts": [RETINA, CELL]}))
    run(f"convert a.jsonl --to {name} --output gold")
    assert score("gold a.jsonl")["exact_f1"] == score("a.jsonl gold")["exact_f1"] == 1


def test_types_that_an_ontology_covers_form_its_set():
    write("mesh.obo", "[Term]\nid: MESH:D1\nname: tin\n\n[Term]\nid: MESH:D2\nname: gout\n")
    rows = ["0\t3\tTin\tChemical\tD1", "5\t9\tgout\tDisease\tMESH:D2"]
    rows += ["11\t14\tflu\tDisease\t-1", "16\t19\tp53\tGene\t7157"]
    write("gold.txt", "a|t|Tin, gout, flu, p53\n" + "".join(f"a\t{row}\n" for row in rows))
    write_jsonl("guess.jsonl", a=[{"start": 0, "end": 3, "set": "MESH", "id": "MESH:D1"}])
    scores = score("gold.txt guess.jsonl --ontology MESH=mesh.obo")
    assert (list(scores["sets"]), scores["precision"], scores["recall"]) == (["MESH"], 1, 0.5)
    warnings = run("evaluate gold.txt guess.jsonl --ontology MESH=mesh.obo").stderr
    assert "1 gold mention(s) have no concept ID" in warnings and "covers Gene" in warnings


def test_gold_without_ids_scores_spans():
    write("a.conll", "retina B-UBERON\ncell O\n")
    write_jsonl("guess.jsonl", a=[RETINA])
    assert score("a.conll guess.jsonl")["f1"] == 1
    assert "only spans are scored" in run("evaluate a.conll guess.jsonl").stderr


def test_document_not_annotated_for_a_set_does_not_count_for_it():
    mention = Mention(((0, 6),), "UBERON", RETINA["id"])
    documents = [
        Document("a", "retina", [mention], ["UBERON"]),
        Document("b", "retina", [], ["CL"]),
    ]
    write_docs([to_doc(document, Tokenizer(Vocab())) for document in documents], Path("gold.spacy"))
    write_jsonl("guess.jsonl", a=[RETINA], b=[RETINA])
    assert score("gold.spacy guess.jsonl")["precision"] == 1


def test_reads_back_what_annotate_writes():
    write("in.jsonl", json.dumps({"id": "10.1/a:b", "text": "Neurons of the mouse retina."}))
    run("annotate in.jsonl --output out.jsonl")
    run("annotate in.jsonl --to bionlp --output out")
    scores = score("out out.jsonl")
    assert scores["exact_f1"] == 1 and "UBERON" in scores["sets"]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("b.bionlp", RETINA_LINE, "--sets UBERON", "No document ID is on both sides"),
        ("a.bionlp", RETINA_LINE, "", "carry no set"),
        ("a.bionlp", RETINA_LINE, "--sets CL,UBERON", "carry no set"),
        ("a.bionlp", "\nT1\tX:1 0\tx", "--sets X", "a.bionlp, line 2: expected"),
        ("a.bionlp", "", "", "no gold mention"),
        ("a.xml", "<article/>", "", "not in a format that can be read here"),
        ("a.spacy", "words", "", "cannot be read as a DocBin"),
        ("a.csv", "a,b", "", "no header in 'a', 'b'"),
        ("a.jsonl", "", "", "no document"),
        ("a.jsonl", '{"id": "a", "text": "retina"}', "", '"concepts" is missing'),
        ("a.jsonl", '{"id": "a", "text": "reading", "concepts": []}', "", "from character 2"),
        ("a.jsonl", f"{json.dumps({'id': 'a', 'concepts': [RETINA]})}\n" * 2, "", "already has"),
        ("a.jsonl", json.dumps({"id": "a", "concepts": [RETINA]}), "--sets uberon", "Unknown"),
    ],
)
def test_unusable_gold_gives_a_message_and_no_score(name, content, options, message):
    write(name, content)
    write("guess.jsonl", json.dumps({"id": "a", "text": "retina", "concepts": [RETINA]}))
    result = run(f"evaluate {name} guess.jsonl {options}")
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
