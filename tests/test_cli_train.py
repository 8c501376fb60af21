import json

import pytest
import spacy
import toy
from typer.testing import CliRunner

from spacy_parallel_cr import Mention
from spacy_parallel_cr.cli.main import app
from spacy_parallel_cr.corpora.coverage import assign_sets
from spacy_parallel_cr.io.atomic import locking
from spacy_parallel_cr.io.document import Document
from spacy_parallel_cr.ontology.readers import read_ontology
from spacy_parallel_cr.training.own_corpus import read_corpus

ANATOMY = {
    **toy.NAMES["ORGAN"],
    "ORGAN:4": "spleen\nalt_id: ORGAN:40",
    "ORGAN:5": "milt\nis_obsolete: true\nreplaced_by: ORGAN:4",
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A PubTator corpus whose IDs have no prefix, and an ontology for one of its types."""
    monkeypatch.chdir(tmp_path)
    toy.write_obo(tmp_path / "anatomy.obo", ANATOMY)
    records = []
    for number, (text, mentions) in enumerate(map(toy.parse, toy.CORPUS * 4)):
        lines = [f"{number}|t|{text}", f"{number}|a|"]
        for m in mentions:
            cells = number, m.start, m.end, text[m.start : m.end], m.set.title(), m.id[-1]
            lines.append("\t".join(map(str, cells)).replace("Gene\t", "Gene\tg"))
        records.append("\n".join(lines))
    (tmp_path / "corpus.txt").write_text("\n\n".join(records) + "\n")
    (tmp_path / "one.txt").write_text(records[0] + "\n")
    return tmp_path


def train(*arguments, corpus="corpus.txt", output="out"):
    paths = ["--train", corpus, "--dev", "corpus.txt", "--output", output]
    return CliRunner().invoke(app, ["train", *paths, *arguments])


def test_the_result_loads_and_finds_sets_with_and_without_an_ontology(folder, capfd):
    result = train("--ontology", "BODY=anatomy.obo", "--steps", "60", "--cache", "kept")
    assert result.exit_code == 0, result.stderr
    assert ["BODY", "0", "40", "0", "0", "0", "0"] in map(str.split, result.stderr.splitlines())
    assert result.stdout.splitlines()[-1].split()[3] == "1.0000"
    assert "final: update 12 of 60, loss" in result.stderr + capfd.readouterr().err
    assert spacy.util.load_meta(folder / "out" / "meta.json")["spacy_version"].startswith(
        ">=3.8.0,"
    )
    again = train(
        "--ontology", "BODY=anatomy.obo", "--steps", "60", "--cache", "kept", output="again"
    )
    assert "scorer: already trained" in again.stderr and again.stdout == result.stdout
    (folder / "anatomy.obo").unlink()
    expected = [("hepatic", "ORGAN:3"), ("Pax6", "g1")]
    assert toy.found(spacy.load("out")(toy.TEXTS[3])) == expected
    options = ["--model", "out", "--text", toy.TEXTS[3], "--to", "jsonl"]
    concepts = json.loads(CliRunner().invoke(app, ["annotate", *options]).stdout)["concepts"]
    assert [(concept["set"], concept["name"]) for concept in concepts] == [
        ("BODY", "liver"),
        ("Gene", "Pax6"),
    ]


def test_a_folder_with_files_is_not_overwritten(folder):
    result = train(output=".")
    assert (result.exit_code, (folder / "corpus.txt").exists()) == (2, True)
    assert "will not be overwritten" in result.stderr


def test_a_cache_that_another_run_is_using_is_refused(folder):
    with locking(folder / "kept" / "parallel-cr-stages"):
        result = train("--cache", "kept")
    assert result.exit_code == 2 and "Another run is using" in result.stderr
    assert not list((folder / "kept").rglob("*.spacy"))


def test_too_small_a_corpus_is_refused(folder):
    result = train(corpus="one.txt")
    assert (result.exit_code, (folder / "out").exists()) == (2, False)
    assert "at least 5 documents" in result.stderr


def test_an_ontology_that_covers_nothing_is_named(folder):
    toy.write_obo(folder / "fish.obo", {"FISH:77": "fin"})
    result = train("--ontology", "FISH=fish.obo")
    assert result.exit_code == 2
    assert "FISH has none of the training corpus's IDs" in result.stderr


@pytest.mark.parametrize(
    ("written", "expected", "outcome"),
    [
        ("ORGAN:1", "ORGAN:1", "ID as given"),
        ("1", "ORGAN:1", "Prefix changed"),
        ("organ:1", "ORGAN:1", "Prefix changed"),
        ("ORGAN:40", "ORGAN:4", "ID replaced"),
        ("5", "ORGAN:4", "ID replaced"),
        ("GENE:1", "GENE:1", "ID not in ontology"),
        ("", "", "No ID"),
    ],
)
def test_each_way_to_write_an_id_is_handled_and_counted(folder, written, expected, outcome):
    mentions = [Mention(((0, 1),), "Part", written), Mention(((2, 3),), "Part", "2")]
    ontologies = {"BODY": read_ontology(folder / "anatomy.obo")}
    (document,), report = assign_sets([Document("a", "x y", mentions)], ontologies)
    assert document.mentions[0][1:3] == ("BODY", expected)
    assert report["BODY"][outcome] == 1 + (outcome == "Prefix changed")


def test_several_ids_on_one_mention_are_kept_and_counted():
    mentions = [Mention(((0, 1),), "Part", concept_id) for concept_id in "12"]
    (document,), report = assign_sets([Document("a", "x", mentions)], {})
    assert (document.mentions, report["Part"]["Several IDs"]) == (mentions, 1)


def test_a_number_that_an_ontology_has_by_chance_does_not_move_its_type(folder):
    labels = [("Part", "1"), ("Gene", "2"), ("Gene", "7157")]
    mentions = [Mention(((i, i + 1),), *label) for i, label in enumerate(labels)]
    ontologies = {"BODY": read_ontology(folder / "anatomy.obo")}
    (document,), _ = assign_sets([Document("a", "xyz", mentions)], ontologies)
    assert [m[1:3] for m in document.mentions] == [("BODY", "ORGAN:1"), *labels[1:]]


def test_a_table_of_mentions_is_said_to_lack_its_texts(folder):
    CliRunner().invoke(app, ["convert", "corpus.txt", "--output", "table/found.tsv"])
    for corpus in "table/found.tsv", "table":
        result = train(corpus=corpus)
        assert result.exit_code == 2 and "has mentions without their texts" in result.stderr


def test_a_table_of_mentions_finds_its_texts_in_its_folder(folder):
    expected = read_corpus(folder / "corpus.txt", None, pytest.fail, pytest.fail)
    CliRunner().invoke(app, ["convert", "corpus.txt", "--output", "table/found.tsv"])
    for document in expected:
        (folder / "table" / f"{document.id}.txt").write_text(document.text, "utf-8")
    found = read_corpus(folder / "table", None, pytest.fail, pytest.fail)
    assert [(d.text, d.mentions) for d in found] == [
        (d.text, d.mentions) for d in expected if d.mentions
    ]


def test_a_table_of_texts_serves_too_and_its_words_are_checked(folder):
    (folder / "table").mkdir()
    (folder / "table" / "texts.csv").write_text("id,text\n1,The liver\n2,A spleen too\n")
    (folder / "table" / "found.csv").write_text("document,start,end,text\n1,4,9,liver\n2,4,9,liver")
    found = read_corpus(folder / "table", None, lambda _: None, (faults := []).append)
    assert [document.text for document in found] == ["The liver"]
    assert len(faults) == 1 and "document '2': the mention says 'liver'" in faults[0]


def test_an_output_that_another_run_is_using_is_refused(folder):
    with locking(folder / "out"):
        result = train()
    assert result.exit_code == 2 and "Another run is using out" in result.stderr
