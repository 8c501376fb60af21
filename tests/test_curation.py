"""Synonyms, blocked terms, and the commands that help to find them."""

import json
from pathlib import Path

import pytest
import spacy
import toy
from typer.testing import CliRunner

import spacy_parallel_cr
from spacy_parallel_cr import InputError
from spacy_parallel_cr.cli.main import app
from spacy_parallel_cr.linking.strategies import STRATEGIES

LIVER, KIDNEY = "UBERON:0002107", "UBERON:0002113"
TEXT = "Hepatic cells from the liver and the kidney of mice."


@pytest.fixture(autouse=True)
def _work_in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load(sets="UBERON", strategy=None, **contents):
    for name, content in contents.items():
        Path(f"{name}.tsv").write_bytes(content.encode())
    files = {name: f"{name}.tsv" for name in contents}
    return spacy_parallel_cr.load(sets=sets, strategy=strategy, **files)


def run(arguments):
    return CliRunner().invoke(app, arguments.split(), catch_exceptions=False)


def table(arguments):
    result = run(arguments)
    assert result.exit_code == 0, result.output
    return [line.split("\t") for line in result.stdout.splitlines()[1:]]


def write_annotated(*lines):
    with Path("in.jsonl").open("w") as file:
        for number, (text, mentions) in enumerate(map(toy.parse, lines)):
            concepts = [
                {"start": m.start, "end": m.end, "set": m.set, "id": m.id} for m in mentions
            ]
            print(json.dumps({"id": str(number), "text": text, "concepts": concepts}), file=file)


@pytest.mark.parametrize("strategy", ["learned", "best-fixed", *STRATEGIES])
def test_every_strategy_obeys(strategy):
    # "Hepatic" is no name: it is known from training alone.
    nlp = load(strategy=strategy, synonyms=f"{LIVER}\tbig gland\n", block=f"hepatic\n{KIDNEY}\n")
    found = toy.found(nlp(f"{TEXT} Big glands grew."))
    assert found == [("liver", LIVER), ("Big glands", LIVER)]


@pytest.mark.parametrize(
    ("block", "left"),
    [
        ("Livers", ["Hepatic", "kidney"]),
        (LIVER, ["kidney"]),
        ("lipid\nliver", ["Hepatic", "kidney"]),
        ("set\nliver", ["Hepatic", "kidney"]),
        ("Wording\nliver", ["Hepatic", "kidney"]),
        (f"{LIVER}\thepatic", ["liver", "kidney"]),
        (f"hepatic,{KIDNEY}", ["Hepatic", "liver", "kidney"]),
        ("UBERON\tkidney\nCL\tliver", ["Hepatic", "liver"]),
        ("liver cell\n1,2-kidney", ["Hepatic", "liver", "kidney"]),
        (f"\ufeffMy list\r\n\r\nWording;Set;ID\r\nliver;uberon;\r\n;;{KIDNEY}\r\n", ["Hepatic"]),
    ],
)
def test_what_a_row_blocks(block, left):
    assert [text for text, _ in toy.found(load(block=block)(TEXT))] == left


def test_a_blocked_concept_makes_way_in_the_matcher_and_is_no_alternative():
    Path("block.txt").write_text("A:1\n")
    ontology = toy.write_obo(Path("a.obo"), {"A:1": "fin", "A:2": 'paddle\nsynonym: "fin" EXACT'})
    nlp = spacy.blank("en")
    config = {"ontologies": {"A": str(ontology)}, "block": "block.txt"}
    nlp.add_pipe("ontology_matcher", config=config)
    doc = nlp("a fin")
    (span,) = doc.spans["ontology_matcher"]
    assert (span._.concept_name, [i for i, _ in span._.kb_ents]) == ("paddle", ["A:2"])


@pytest.mark.parametrize(
    ("wording", "text", "found"),
    [
        ("WAS", "It was WAS. Was it?", ["WAS"]),
        ("q", "A q, but no q7 or quiz", ["q"]),
        ("St. Elmo gland", "The St. Elmo gland", ["St. Elmo gland"]),
        ("Qq-/-", "Qq and Qq-/- mice", ["Qq-/-"]),
        ("zip(A)", "The zip(A) one", ["zip(A)"]),
        ("zip zap", "Zip-zaps, zip\nzap, zipzap, zip, zap", ["Zip-zaps", "zip\nzap", "zipzap"]),
        ("kidney", "The kidney", ["kidney"]),
        ("zip", "", []),
    ],
)
def test_where_a_synonym_is_found(wording, text, found):
    doc = load(synonyms=f"{LIVER}\t{wording}")(text)
    assert toy.found(doc) == [(each, LIVER) for each in found]


def test_the_id_tells_the_sets_and_a_block_wins():
    synonyms = "GO:0005634\tzaposome\nGO_CC\tGO:0005634\tzipsome\nGO:0005634\tzupsome\n"
    doc = load("all", synonyms=synonyms, block="zupsome")("zaposome; zipsome; zupsome")
    found = [(s.text, s.label_) for s in doc.spans["concepts"] if s.kb_id_ == "GO:0005634"]
    assert found == [("zaposome", "GO_CC"), ("zaposome", "GO_CC_EXT"), ("zipsome", "GO_CC")]


def test_rules_survive_saving():
    load(synonyms=f"{LIVER}\tzap", block="liver").to_disk("saved")
    for name in "synonyms.tsv", "block.tsv":
        Path(name).unlink()
    assert toy.found(spacy.load("saved")("The liver or zap")) == [("zap", LIVER)]
    entry = json.loads(run("info --model saved --json").stdout)["sets"]["UBERON"]
    assert (entry["synonyms"], entry["blocked"], entry["reported"]) == (1, 1, True)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"synonyms": "zap"}, "synonyms.tsv, line 1: expected an ID"),
        ({"synonyms": "set\twording\nCL\tzap"}, "needs the columns id and wording"),
        ({"block": "set\twording\nCELL\tzap"}, "block.tsv, line 2: Unknown annotation set"),
        ({"block": "set\twording\nCL\t"}, "line 2: expected a wording or an ID"),
        ({"block": "zip\tzap"}, "line 1: cannot tell"),
    ],
)
def test_bad_rows_are_named(files, message):
    with pytest.raises(InputError, match=message):
        load(**files)


def test_an_unknown_blocked_id_gives_a_warning():
    with pytest.warns(UserWarning, match="line 1: no ontology .* uberon:1"):
        load(block="uberon:1")


def test_frequencies_roll_up_once_through_two_parents():
    names = {"A:1": "limb", "A:2": "fin\nis_a: A:1", "A:3": "ray\nis_a: A:1\nis_a: A:2"}
    toy.write_obo(Path("a.obo"), names)
    write_annotated("[ray|A:3] [ray|A:3] [fin|A:2]", "[fin|A:2] [fin|A:2] [it|B:1]")
    call = "summarise in.jsonl --ontology A=a.obo"
    assert table(f"{call} --min-count 2") == [
        ["A", "A:2", "fin", "3", "2"],
        ["A", "A:3", "ray", "2", "1"],
    ]
    assert [row[1:] for row in table(f"{call} --roll-up --sets A")] == [
        ["A:1", "limb", "5", "2", "0", "0"],
        ["A:2", "fin", "5", "2", "3", "2"],
        ["A:3", "ray", "2", "1", "2", "1"],
    ]


@pytest.mark.parametrize("name", ["list.tsv", "list.csv"])
def test_wordings_go_back_as_synonyms_and_as_blocked_terms(name):
    write_annotated(f"[=zap|{LIVER}], [Livers|{LIVER}], [hepatic|{LIVER}] and [Hepatic|{LIVER}]")
    call = "summarise in.jsonl --wordings --sets UBERON"
    assert [row[2:5] for row in table(call)] == [["hepatic", "liver", "2"], ["'=zap", "liver", "1"]]
    assert run(f"{call} --output {name}").exit_code == 0
    with_synonyms = spacy_parallel_cr.load(sets="UBERON", synonyms=name)
    assert toy.found(with_synonyms("A =zap")) == [("=zap", LIVER)]
    assert toy.found(spacy_parallel_cr.load(sets="UBERON", block=name)("Hepatic cells")) == []
    assert table(f"{call} --synonyms {name}") == table(f"{call} --block {name}") == []


def test_tagged_wordings_without_an_id_are_listed():
    write_annotated("Cells of the liver divide.")
    assert run("summarise in.jsonl --wordings --sets UBERON --output out.tsv").exit_code == 0
    assert Path("out.tsv").read_text().splitlines()[1] == "UBERON\t\tliver\t\t1\t1"
    assert not spacy_parallel_cr.load(sets="UBERON", block="out.tsv")("The liver").ents
    assert spacy_parallel_cr.load(sets="UBERON", synonyms="out.tsv")("The liver").ents


def test_summarise_reports_a_bad_record_and_spares_its_input():
    write_annotated(f"[liver|{LIVER}]")
    assert run("summarise in.jsonl --output in.jsonl").exit_code == 2
    Path("in.jsonl").write_text(Path("in.jsonl").read_text() + "{\n")
    result = run("summarise in.jsonl")
    assert (result.exit_code, LIVER in result.stdout, "line 2" in result.stderr) == (1, True, True)


def test_info_has_each_set_with_its_source_date_and_size():
    lines = {line.split()[0]: line.split() for line in run("info").stdout.splitlines() if line}
    assert lines["PR*"][1:4] == ["25,377", "PR.obo.gz", "2011-04-22"]
    assert "CL_EXT" in lines
    assert run("info --model absent").exit_code == 2
