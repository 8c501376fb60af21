"""`parallel-cr annotate --explain`"""

import json

import pytest
import spacy
from release.outputs import TEXTS
from typer.testing import CliRunner

from spacy_parallel_cr.cli.main import app


def annotate(*arguments):
    return CliRunner().invoke(app, ["annotate", *map(str, arguments)])


def explain(text, *options):
    """Each candidate by its words and ID."""
    result = annotate("--text", text, "--explain", "--to", "jsonl", *options)
    assert result.exit_code == 0, result.stderr
    return {
        ("|".join(text[start:end] for start, end in found["fragments"]), found["id"]): found
        for found in json.loads(result.stdout)["candidates"]
    }


@pytest.mark.parametrize("options", [[], ["--classes"], ["--threshold", 0.02]])
def test_the_reported_candidates_are_the_mentions(options, tmp_path):
    path = tmp_path / "texts.jsonl"
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in ["", *TEXTS]))
    plain, explained = (
        map(json.loads, annotate(path, "--to", "jsonl", *options, *more).stdout.splitlines())
        for more in ([], ["--explain"])
    )
    pairs = list(zip(plain, explained, strict=True))
    assert len(pairs) == len(TEXTS) + 1
    for document, explanation in pairs:
        reported = [c for c in explanation["candidates"] if c["outcome"] == "reported"]
        assert sorted((c["set"], c["id"] or "", round(c["score"], 4)) for c in reported) == sorted(
            (c["set"], c["id"] or "", c["score"]) for c in document["concepts"]
        )


def test_each_loser_has_its_routes_and_its_reason():
    found = explain("The retinal pigment epithelium (RPE) covers ES and somatic cells.")
    assert found["ES|cells", "CL:0002322"]["routes"] == ["split"]
    assert "defined" in found["RPE", "UBERON:0001782"]["routes"]
    overruled, weak = found["RPE", "PR:000014178"], found["epithelium", "UBERON:0000483"]
    assert overruled["outcome"] == "the text defines this short form otherwise"
    assert overruled["score"] is None
    assert weak["outcome"] == "its score is below 0.15" and weak["score"] < 0.15


def test_a_loser_names_its_rival():
    found = explain("ES cells and the retinal pigment epithelium died.", "--threshold", 0)
    losers = [c for c in found.values() if c["outcome"].startswith("lost to")]
    winners = {
        f"lost to {c['id']} at {c['fragments'][0][0]}-{c['fragments'][-1][1]}": c["score"]
        for c in found.values()
        if c["outcome"] == "reported"
    }
    assert losers and all(winners[loser["outcome"]] >= loser["score"] for loser in losers)


def test_a_user_s_tables_show(tmp_path):
    (tmp_path / "block.tsv").write_text("liver\n")
    (tmp_path / "synonyms.tsv").write_text("UBERON:0002106\tgloop\n")
    tables = "--block", tmp_path / "block.tsv", "--synonyms", tmp_path / "synonyms.tsv"
    found = explain("We cut the liver and the gloop.", *tables)
    assert found["liver", "UBERON:0002107"]["outcome"].startswith("blocked")
    assert found["gloop", "UBERON:0002106"]["routes"] == ["your synonym"]


def test_a_harmoniser_that_stands_alone_explains_too(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("harmoniser", config={"sets": ["UBERON"]})
    nlp.to_disk(tmp_path)
    assert explain(TEXTS[2], "--model", tmp_path) == explain(TEXTS[2], "--sets", "UBERON")


def test_the_table_keeps_the_text_as_text():
    result = annotate("--text", "The spinal\ncord grew.", "--explain", "--sets", "UBERON")
    _, header, first, *_ = result.stdout.splitlines()
    assert header.split() == ["Offsets", "Text", "Set", "ID", "Score", "Outcome", "Routes", "Name"]
    assert first.split()[:4] == ["4-15", "spinal\\ncord", "UBERON", "UBERON:0002240"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--strategy", "spans-first"], "the strategy `learned`"),
        (["--to", "brat"], "choose from terminal, jsonl"),
        (["--workers", 2], "Leave out"),
        (["--output", "found.jsonl"], "Leave out"),
    ],
)
def test_what_it_cannot_do_is_refused(options, message):
    result = annotate("--text", "The liver", "--explain", *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
