"""`parallel-cr convert`, on files as corpora and spreadsheets have them."""

import csv
import gzip
import io
import json
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin, Span
from typer.testing import CliRunner

from spacy_parallel_cr.cli.main import app
from spacy_parallel_cr.io.atomic import write_file

PUBTATOR = (
    "1|t|Eye growth.\n1|a|Lens cells divide.\n"
    "1\t12\t16\tLens\tAnatomy\tD1|D2\tLens|Lens\n1\t0\t3\tEye\tAnatomy\t-1\n1\tCID\tD1\tD2\n\n"
)
PUBTATOR_MENTIONS = [("Lens", "Anatomy", "D1"), ("Lens", "Anatomy", "D2"), ("Eye", "Anatomy", "")]
ANNOTATED = ["jsonl", "bioc-xml", "bioc-json", "pubtator", "brat", "bionlp", "conll", "docbin"]


@pytest.fixture(autouse=True)
def _work_in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def run(arguments, stdin=None):
    return CliRunner().invoke(app, ["convert", *arguments.split()], stdin, catch_exceptions=False)


def read(arguments, stdin=None):
    result = run(f"{arguments} --to jsonl", stdin)
    assert (result.exit_code, result.stderr) == (0, "")
    return parse(result)


def parse(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def mentions(record):
    return [(concept["text"], concept["set"], concept["id"]) for concept in record["concepts"]]


@pytest.mark.parametrize("name", ["a.txt", "a.dat", "a.txt.gz", "-"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_pubtator_is_recognised_under_any_name(name, line_end):
    data = PUBTATOR.replace("\n", line_end).encode("utf-8-sig")
    data = gzip.compress(data) if name in ("a.txt.gz", "-") else data
    write(name, data)
    [record] = read(name, data)
    assert (record["id"], record["text"]) == ("1", "Eye growth. Lens cells divide.")
    assert mentions(record) == PUBTATOR_MENTIONS


def test_spaces_added_to_line_ends_move_no_pubtator_offset():
    write("a.txt", PUBTATOR.replace("\n", " \n"))
    assert mentions(read("a.txt")[0]) == PUBTATOR_MENTIONS


VARIANTS = [
    *("c|SUB|C|1|T", "p|Allele|T|26", "|DEL|12+1|A", "c|DEL|1,234|A"),
    *("tmVar:p|SUB|V|600|E;HGVS:p.V600E;VariantGroup:0", "RS#:12;CorrespondingGene:673"),
    *("HGVS:c.123+1G>A", "HGVS:c.[7A>C;8+2del];[9del]", "NM_004333.6:c.12+1G>A"),
]


@pytest.mark.parametrize("variant", VARIANTS)
def test_variant_is_one_id_in_every_format(variant):
    write("a.txt", f"1|t|V600E\n1\t0\t5\tV600E\tVariant\t{variant}\n")
    assert f"\t{variant}\n" in run("a.txt --to pubtator").stdout
    assert "verbatim" not in run("a.txt --to bioc-xml").stdout
    for name in [*ANNOTATED, "tsv", "csv"]:
        run(f"a.txt --to {name} --output {name}")
        assert [concept["id"] for concept in read(name)[0]["concepts"]] == [variant]


@pytest.mark.parametrize(
    ("field", "ids"),
    [
        ("D1+D2, 3;4|-1|-", ["D1", "D2", "3", "4"]),
        ("p|SUB|V|6|E,p|Allele|K|6;rs1", ["p|SUB|V|6|E", "p|Allele|K|6", "rs1"]),
        ("HGVS:c.1+2del+HGVS:c.3del|dbSNP:rs1", ["HGVS:c.1+2del", "HGVS:c.3del", "dbSNP:rs1"]),
    ],
)
def test_joined_ids_are_several(field, ids):
    write("a.txt", f"1|t|V600E\n1\t0\t5\tV600E\tVariant\t{field}\n")
    assert [concept["id"] for concept in read("a.txt")[0]["concepts"]] == ids


@pytest.mark.parametrize("pair", ["rs123\tD003924", "D003924\trs123", "3\trs123", "7\t|DEL|1|"])
def test_relation_may_name_a_variant_of_the_text(pair):
    write("a.txt", f"1|t|On rs123.\n1\t3\t8\trs123\tSNP\trs123\n1\tAssociation\t{pair}\tNovel\n")
    assert mentions(read("a.txt")[0]) == [("rs123", "SNP", "rs123")]


def test_one_misplaced_mention_among_many_costs_only_itself():
    lines = [f"1\t{start}\t{start + 3}\teye\tT\tD1\n" for start in (0, 4, 9, 12)]
    write("a.txt", "1|t|eye eye eye eye\n" + "".join(lines))
    result = run("a.txt --to jsonl")
    assert [concept["start"] for concept in parse(result)[0]["concepts"]] == [0, 4, 12]
    assert "a.txt, line 4" in result.stderr and "left out" in result.stderr


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ("2|t|Lens\n2\tx\t4\tLens\tT\tD1", "line 4, document '2': expected"),
        ("2|t|Lens\n2\tx\t4\tLens\tT", "line 4, document '2': expected"),
        pytest.param(f"2|t|Lens\n2\t0\t{'9' * 5000}\tLens\tT", "expected", id="long offset"),
        ("2|t|Lens\n2\t0\t9\tLens\tT\tD1", "ends after the text"),
        ("2|t|A lens\n2\t0\t4\tlens\tT\tD1", "the text at 0-4 is 'A le'"),
        ("2|t|Lens\n5\t0\t4\tLens\tT\tD1", "belongs to another document"),
        ("2|a|Lens", "line 3: this abstract follows no"),
        ("2 Lens", "line 3: expected 'ID|t|title'"),
    ],
)
def test_one_bad_record_is_named_and_the_others_are_written(record, message):
    write("a.txt", f"1|t|Eye\n\n{record}\n\n3|t|Retina\n")
    result = run("a.txt --to jsonl")
    assert (result.exit_code, [record["id"] for record in parse(result)]) == (1, ["1", "3"])
    assert "a.txt, line" in result.stderr and message in result.stderr


def test_truncated_gzip_gives_its_whole_records():
    write("a.gz", gzip.compress((PUBTATOR * 3).encode())[:-6])
    result = run("a.gz --to jsonl")
    assert result.exit_code == 1 and "incomplete gzip" in result.stderr
    assert len(parse(result)) == 2


@pytest.mark.parametrize("first", ANNOTATED)
@pytest.mark.parametrize("second", ANNOTATED)
def test_any_format_converts_to_any_other(first, second):
    write("a.txt", PUBTATOR)
    assert run(f"a.txt --to {first} --output first").exit_code == 0
    assert run(f"first --to {second} --output second").exit_code == 0
    [record] = read("second")
    assert (record["id"], sorted(mentions(record))) == ("1", sorted(PUBTATOR_MENTIONS))


@pytest.mark.parametrize("inputs", ["in", "in/a.txt", "in/a.ann", "in/a.ann in/a.txt"])
def test_brat(inputs):
    write("in/a.txt", "ES and somatic cells")
    lines = ["N1\tReference T1 CL:1\tstem cell", "T1\tCell 0 2;15 20\tES cells"]
    lines += [
        "T2\tCL:2 7 20\tsomatic cells",
        "R1\tNear Arg1:T1 Arg2:T2",
        "#1\tAnnotatorNotes T1\tx",
    ]
    write("in/a.ann", "\r\n".join(lines))
    [record] = read(inputs)
    assert [(c["fragments"], c["set"], c["id"], c["name"]) for c in record["concepts"]] == [
        ([[0, 2], [15, 20]], "Cell", "CL:1", "stem cell"),
        ([[7, 20]], "", "CL:2", ""),
    ]


@pytest.mark.parametrize("inputs", ["in", "in/a.a2"])
def test_a1_and_a2_are_one_document(inputs):
    write("in/a.txt", "E. coli in milk")
    write("in/a.a1", "T1\tMicrobe 0 7\tE. coli\n")
    write("in/a.a2", "T2\tFood 11 15\tmilk\nN1\tNCBI_Taxonomy Annotation:T1 Referent:562\n")
    [record] = read(inputs)
    assert sorted(mentions(record)) == [("E. coli", "Microbe", "562"), ("milk", "Food", "")]


def test_mentions_without_text_or_set():
    write("a.bionlp", "T1\tCL:1 0 4\tcell\n")
    assert mentions(read("a.bionlp --set CL")[0]) == [("", "CL", "CL:1")]
    result = run("a.bionlp --to pubtator")
    assert result.exit_code == 1 and "without their text" in result.stderr


@pytest.mark.parametrize("tags", ["B I B O", "I I B O", "B E S O", "B L U O"])
def test_conll_tag_schemes(tags):
    rows = zip(["#", "cells", "ES", "."], tags.split())
    lines = [f"{word} NN {tag if tag == 'O' else f'{tag}-Cell'}\n" for word, tag in rows]
    write("a.tsv", "".join(["-DOCSTART- -X- O\n\n", *lines, "\nYes NN O\n\n"] * 2))
    records = read("a.tsv")
    assert [(r["id"], r["text"]) for r in records] == [
        (name, "# cells ES .\nYes") for name in ("a-1", "a-2")
    ]
    assert mentions(records[1]) == [("# cells", "Cell", ""), ("ES", "Cell", "")]


def test_conll_says_what_it_leaves_out():
    concepts = [{"start": 0, "end": end, "set": "CL", "id": "CL:1"} for end in (4, 9)]
    write("a.jsonl", f"{json.dumps({'text': 'stem cell', 'concepts': concepts})}\n" * 2)
    result = run("a.jsonl --to conll")
    assert "stem\t0\t4\tB-CL:1\tB-CL\ncell\t5\t9\tI-CL:1\tI-CL\n" in result.stdout
    assert result.exit_code == 0 and result.stderr.count("Warning: CoNLL cannot hold") == 1


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_table_of_documents(separator):
    rows = [
        ["Export"],
        [],
        ["PMID", " Title", "ABSTRACT", "Year"],
        ["7", "Eye, ear", 'A\n"b"', "1"],
    ]
    table = io.StringIO()
    csv.writer(table, delimiter=separator).writerows([*rows, ["", "", "", ""], ["8", "Lens"]])
    write("a.csv", table.getvalue().encode("utf-8-sig"))
    first, second = read("a.csv")
    assert (first["id"], first["text"], first["meta"]) == ("7", 'Eye, ear\nA\n"b"', {"Year": "1"})
    assert first["passages"][1] == {"type": "abstract", "start": 9, "end": 14}
    assert (second["id"], second["text"]) == ("8", "Lens")


def test_spaces_after_commas():
    write("a.csv", 'id, text\n1, "Eye, ear"\n')
    assert read("a.csv")[0]["text"] == "Eye, ear"


def test_tsv_need_not_quote():
    write("a.tsv", 'id\ttext\n1\t"Dry" eye\n2\t"Open\n3\tShut\n')
    assert [record["text"] for record in read("a.tsv")] == ['"Dry" eye', '"Open', "Shut"]


def test_bad_row_is_named():
    write("a.csv", "id,text\n1,eye\n2,eye, lens\n3,lens\n")
    result = run("a.csv --to jsonl")
    assert (result.exit_code, len(parse(result))) == (1, 2)
    assert "a.csv, line 3: 3 cells" in result.stderr


def test_formulas_stay_text():
    concept = {"start": 0, "end": 4, "set": "+s", "id": "=id", "name": "@name"}
    write("a.jsonl", json.dumps({"id": "-1+1", "text": "=1+1", "concepts": [concept]}))
    run("a.jsonl --output a.tsv")
    cells = Path("a.tsv").read_text().splitlines()[1].split("\t")
    assert cells[:7] == ["'-1+1", "0", "4", "'=1+1", "'+s", "'=id", "'@name"]
    assert mentions(read("a.tsv")[0]) == [("", "+s", "=id")]


def test_docbins_go_to_and_from_plain_spacy():
    doc = spacy.blank("en")("The lens.")
    doc.ents = [Span(doc, 1, 2, "Anatomy", kb_id="D1")]
    DocBin(docs=[doc]).to_disk("a.spacy")
    [record] = read("a.spacy")
    assert (record["id"], mentions(record)) == ("a-1", [("lens", "Anatomy", "D1")])
    run("a.spacy --output b.spacy")
    [again] = DocBin().from_disk("b.spacy").get_docs(doc.vocab)
    assert [(entity.text, entity.kb_id_) for entity in again.ents] == [("lens", "D1")]


def test_gzipped_output():
    write("a.txt", PUBTATOR)
    run("a.txt --output a.jsonl.gz")
    assert json.loads(gzip.decompress(Path("a.jsonl.gz").read_bytes()))["id"] == "1"


def test_earlier_output_stays_unless_a_new_one_is_written():
    write("bad.jsonl", "{")
    write("out.jsonl", "earlier")
    assert run("bad.jsonl --output out.jsonl").exit_code == 1

    def interrupt():
        yield "half"
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_file(interrupt(), Path("out.jsonl"))
    assert Path("out.jsonl").read_text() == "earlier"
    assert sorted(path.name for path in Path().iterdir()) == ["bad.jsonl", "out.jsonl"]


def test_a_row_that_ends_before_its_text_is_no_empty_document():
    write("a.csv", "id,title,abstract\n1,Eye growth\nand lens cells\n2,,\n")
    result = CliRunner().invoke(app, ["convert", "a.csv", "--to", "jsonl"])
    assert result.exit_code == 1
    assert "a.csv, line 3: the row ends before its text" in result.stderr
    assert [json.loads(line)["id"] for line in result.stdout.splitlines()] == ["1", "2"]
