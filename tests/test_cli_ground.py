"""`parallel-cr ground`: the tables that it reads, and the formats that it writes."""

import csv
import io
import json

import pytest
import srsly
import toy
from files import run, table, workbook, write
from fish import FISH
from openpyxl import load_workbook

from spacy_parallel_cr.components import grounder

pytestmark = pytest.mark.usefixtures("in_empty_folder")


@pytest.fixture(scope="module")
def ground(tmp_path_factory):
    """The command, with a pipeline that is quick to load."""
    nlp, folder = toy.blank(), tmp_path_factory.mktemp("model")
    nlp.add_pipe("ontology_matcher").add_ontology("FISH", toy.write_obo(folder / "fish.obo", FISH))
    nlp.add_pipe("harmoniser", config={"strategy": "spans-first"})
    nlp.to_disk(model := folder / "pipeline")
    return lambda *arguments, **options: run("ground", "--model", model, *arguments, **options)


def read_rows(result, separator=","):
    assert result.exit_code == 0, result.stderr
    return list(csv.reader(io.StringIO(result.stdout), delimiter=separator))


def test_names_are_written_as_json_lines_in_order(ground):
    result = ground(
        "fin rot", "-", "--to", "jsonl", "--xrefs", "mesh", stdin="qwzx\r\n\nGill lump\n"
    )
    lines = list(map(json.loads, result.stdout.splitlines()))
    assert [line["text"] for line in lines] == ["fin rot", "qwzx", "", "Gill lump"]
    assert [len(line["matches"]) for line in lines] == [1, 0, 0, 1]
    (match,) = lines[0]["matches"]
    assert match.pop("score") >= 0.9
    assert match == dict(set="FISH", id="FISH:2", name="fin rot", kind="name", xrefs=["MESH:D2"])  # noqa: C408


def test_the_terminal_shows_a_name_with_no_match_and_no_control_character(ground):
    assert ground("qwzx\x1b[").stdout.splitlines()[1].split() == [r"qwzx\x1b[", "-"]


ROWS = [
    ["id", "Diagnosis", "weight", "note"],
    ["007", "Fin rot", "-1.5", 'said "ill",\nthen swam'],
    ["2", "qwzx", "NA", ""],
    ["3", "", "+2", "x"],
    ["4", "Fin rot ", "1e-3", "é"],
]
ADDED = ["concept_id", "concept_name", "concept_set", "score", "match"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", table(ROWS)),
        ("a.csv", table(ROWS, ";", "\n").encode("utf-8-sig")),
        ("a.txt", table(ROWS, "\t").encode("utf-16")),
        ("a.csv", table([["Diagnosis"], [], *ROWS[:2], [""] * 4, *ROWS[2:]])),
        ("a.xlsx", workbook(Notes=[["read me"]], Fish=[["Our fish"], [], *ROWS])),
    ],
    ids=["plain", "semicolons", "utf-16", "title", "workbook"],
)
def test_every_row_and_column_comes_back(ground, name, content):
    result = ground("--table", write(name, content), "--column", "diagnosis", "--to", "csv")
    header, *rows = read_rows(result)
    assert header == ROWS[0] + ADDED
    assert [row[:4] for row in rows] == ROWS[1:]
    assert rows[0][4:7] + rows[0][8:] == ["FISH:2", "fin rot", "FISH", "name"]
    assert rows[3][4:] == rows[0][4:] and rows[1][4:] == rows[2][4:] == [""] * 5
    assert "Of 2 distinct name(s), 1 have a score of 0.9 or more" in result.stderr


def test_each_distinct_value_is_looked_up_once(ground, monkeypatch):
    asked, look_up = [], grounder.ground
    monkeypatch.setattr(grounder, "ground", lambda t, *rest: asked.extend(t) or look_up(t, *rest))
    write("a.csv", "name\n" + "fin rot\nrot, gill\n fin rot\n" * 9_000)
    rows = read_rows(ground("--table", "a.csv", "--column", "name"))
    assert (len(rows), rows[-2][0], sorted(asked)) == (
        27_001,
        "rot, gill",
        ["fin rot", "rot, gill"],
    )


def test_further_matches_and_a_second_run_get_columns_of_their_own(ground):
    write("a.csv", "name,other\nfin rot,gill tumor\n")
    ground(
        "--table",
        "a.csv",
        "--column",
        "name",
        "--top",
        2,
        "--xrefs",
        "ZP,MESH",
        "--output",
        "b.tsv",
    )
    row = dict(zip(*read_rows(ground("--table", "b.tsv", "--column", "other"), "\t"), strict=True))
    wanted = "concept_id", "xrefs", "concept_id_2", "other_concept_id"
    assert [row[key] for key in wanted] == ["FISH:2", "ZP:2|MESH:D2", "FISH:5", "FISH:3"]


def test_a_table_with_no_header_loses_no_row(ground):
    rows = read_rows(ground("--table", write("a.csv", "a,fin rot\nb,x\n"), "--column", 2))
    assert [row[:3] for row in rows] == [
        ["column 1", "column 2", "concept_id"],
        ["a", "fin rot", "FISH:2"],
        ["b", "x", ""],
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", '2020\n\n"fin\nrot"\n""\nx\n\n'),
        ("a.xlsx", workbook(A=[[2020], [], ["fin\nrot"], [], ["x"]])),
    ],
    ids=["csv", "workbook"],
)
def test_a_lone_column_keeps_its_missing_values(ground, name, content):
    rows = read_rows(ground("--table", write(name, content), "--column", 2020, "--to", "csv"))
    assert [row[:2] for row in rows[1:]] == [["", ""], ["fin\nrot", "FISH:2"], ["", ""], ["x", ""]]


def test_json_lines_keep_the_row(ground):
    write("a.csv", "x,name,x\n1,fin rot,2\n")
    line = json.loads(ground("--table", "a.csv", "--column", "name", "--to", "jsonl").stdout)
    assert (line["text"], line["row"]) == ("fin rot", {"x": "1", "name": "fin rot", "x_2": "2"})


def test_cells_stay_text(ground):
    cells = ["=SUM(A1)", "@x", "-2+3", "SEPT2", "007", "1.10", "a\x01_x0041_", "12"]
    write("a.csv", table([["name"], *([cell] for cell in cells)]))
    rows = read_rows(ground("--table", "a.csv", "--column", "name"))[1:]
    assert [row[0] for row in rows] == [f"'{cell}" for cell in cells[:3]] + cells[3:]
    assert rows[0][1:3] == ["FISH:11", "'=SUM(A1)"]
    ground("--table", "a.csv", "--column", "name", "--output", "b.xlsx")
    written = [row[0] for row in load_workbook("b.xlsx").active.iter_rows(min_row=2)]
    assert [cell.data_type for cell in written] == ["s"] * 7 + ["n"]
    again = read_rows(ground("--table", "b.xlsx", "--column", "name", "--to", "csv"))[1:]
    assert [row[0] for row in again] == [row[0] for row in rows]


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        ("a,b\n1,2\n", ["--column", "c"], "line 1: no header has the column 'c'. This row has 'a'"),
        ("a,b\n1,2\n", [], "--column NAME"),
        ("a,b\n1,2\n", ["--column", "3"], "no header has the column '3'"),
        ("a,3,1\n1,2,3\n", ["--column", "3"], "a heading or a column's number"),
        ("rot, fin\nrot\n", ["--column", "1"], "If each line is one name"),
        ("a,a\n1,2\n", ["--column", "a"], "two columns 'a'"),
        ("a,b\n1,2\n3,4,5\n", ["--column", "a"], "a.csv, line 3: 3 cells"),
        (b"a,b\n1,caf\xe9\n", ["--column", "a"], "--encoding"),
        ("", ["--column", "a"], "a.csv: the table is empty"),
        ("a\n1\n", ["--column", "a", "fin rot"], "either names"),
        ("a\n1\n", ["--column", "a", "--to", "brat"], "choose from"),
        ("a\n1\n", ["--column", "a", "--output", "a.csv"], "also an input"),
    ],
)
def test_a_bad_table_is_refused_and_nothing_is_written(
    ground, tmp_path, content, arguments, message
):
    result = ground("--table", write("a.csv", content), "--output", "out.csv", *arguments)
    assert (result.exit_code, [path.name for path in tmp_path.iterdir()]) == (2, ["a.csv"])
    assert message in result.stderr


ODD_IDS = (
    "id,name\nCVCL_1,eel line\nhttps://example.org/t#a1,eel skin\n17,eel eye\nMESH:D1,eel gut\n"
)
NAMES = [
    "fin rot",
    "gold dust disease",
    "gill lump",
    "gill tumours",
    "qwzx",
    "fin  rot",
    '#"fin rot',
]
NAMES += ["eel line", "eel skin", "eel eye", "eel gut"]


@pytest.fixture
def sssom_file(ground, tmp_path):
    ontology = f"EEL={write('eel.csv', ODD_IDS)}"
    assert ground(*NAMES, "--ontology", ontology, "--output", "a.sssom.tsv").exit_code == 0
    return tmp_path / "a.sssom.tsv"


def test_sssom_has_each_matched_string_once_and_declares_its_prefixes(sssom_file):
    lines = sssom_file.read_text("utf-8").splitlines()
    about = srsly.yaml_loads("\n".join(line[1:] for line in lines if line[0] == "#"))
    rows = list(csv.DictReader((line for line in lines if line[0] != "#"), delimiter="\t"))
    assert [row["subject_label"] for row in rows] == NAMES[:4] + NAMES[6:]
    predicates = [row["predicate_id"].removeprefix("skos:") for row in rows[:4]]
    assert predicates == ["exactMatch", "broadMatch", "narrowMatch", "closeMatch"]
    iris = [about["curie_map"][p] + rest for p, rest in (r["object_id"].split(":") for r in rows)]
    assert iris[0] == "http://purl.obolibrary.org/obo/FISH_2"
    assert iris[-4:] == [
        "https://www.cellosaurus.org/CVCL_1",
        "https://example.org/t#a1",
        "urn:id:17",
        "http://id.nlm.nih.gov/mesh/D1",
    ]


def test_sssom_passes_its_own_validator(sssom_file, caplog):
    parsers = pytest.importorskip("sssom.parsers", reason="install sssom")
    validators = pytest.importorskip("sssom.validators")
    # In sssom 0.4.21, `strict=True` refuses all regular metadata. It logs the same checks.
    mappings = parsers.parse_sssom_table(sssom_file)
    assert [record.message for record in caplog.records if record.levelname == "WARNING"] == []
    assert len(mappings.df) == len(NAMES) - 2
    reports = validators.validate(mappings, fail_on_error=True)
    assert reports and not any(report.results for report in reports.values())
