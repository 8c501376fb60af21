"""Input past a stated limit is refused by name, and input at it is read."""

import gzip
import json
import zlib

import pytest
from typer.testing import CliRunner

from spacy_parallel_cr.cli.main import app
from spacy_parallel_cr.io import streams

LIMIT = 1 << 20
LONG = "lens " * (LIMIT // 2)


def pubmed(*abstracts):
    records = (
        f"<PubmedArticle><MedlineCitation><PMID>{n}</PMID><Article><Abstract><AbstractText>{text}"
        "</AbstractText></Abstract></Article></MedlineCitation></PubmedArticle>\n"
        for n, text in enumerate(abstracts, 1)
    )
    return f"<PubmedArticleSet>\n{''.join(records)}</PubmedArticleSet>"


def bioc(*texts):
    documents = [{"id": "1", "passages": [{"offset": 0, "text": text}]} for text in texts]
    return json.dumps({"source": "", "documents": documents})


@pytest.fixture
def convert(tmp_path):
    def run(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        result = CliRunner().invoke(
            app, ["convert", str(tmp_path / name), "--to", "jsonl"], catch_exceptions=False
        )
        return [json.loads(line)["text"] for line in result.stdout.splitlines()], result.stderr

    return run


@pytest.fixture
def small_limit(monkeypatch):
    monkeypatch.setattr(streams, "MAX_RECORD_SIZE", LIMIT)


@pytest.mark.parametrize("name", ["a.txt", "a.jsonl", "a.xml", "a.bioc.json", "a.csv"])
def test_a_record_past_the_limit_is_named_and_earlier_ones_are_kept(convert, small_limit, name):
    content = {
        "a.txt": LONG,
        "a.jsonl": f'{{"text": "retina"}}\n{{"text": "{LONG}"}}',
        "a.xml": pubmed("retina", LONG),
        "a.bioc.json": bioc("retina", LONG),
        "a.csv": f"id,text\n1,retina\n2,{LONG}",
    }[name]
    texts, errors = convert(name, content)
    assert texts == ["retina"] * (name != "a.txt")
    assert name in errors and "a record of more than 1 MiB" in errors


def test_many_records_may_exceed_it_together(convert, small_limit):
    assert len(convert("a.xml", pubmed(*["lens " * 50_000] * 10))[0]) == 10


@pytest.mark.parametrize(
    ("name", "pack"), [("a.jsonl.gz", gzip.compress), ("a.spacy", zlib.compress)]
)
def test_what_unpacks_far_beyond_any_text_is_refused(convert, small_limit, name, pack):
    _, errors = convert(name, pack((b" " * 999 + b"\n") * 20_000))
    assert f"{name}: unpacks to more than 200 times its size" in errors


@pytest.mark.parametrize("depth", [260, 100_000])
def test_deep_nesting_costs_only_its_record(convert, depth):
    deep, usual = (f"{'<i>' * n}retina{'</i>' * n}" for n in (depth, 240))
    texts, errors = convert("a.xml", pubmed(deep, usual))
    assert texts == ["retina"] and "a.xml, line 2" in errors


def test_xml_holds_the_longest_document_in_any_script(convert):
    assert convert("a.xml", pubmed("網" * 5_000_000)) == (["網" * 5_000_000], "")


def test_a_cut_download_gives_every_whole_record(convert):
    packed = gzip.compress(pubmed(*(f"lens {n}" for n in range(900))).encode())[:-300]
    n_whole = zlib.decompressobj(31).decompress(packed).count(b"</PubmedArticle>")
    texts, errors = convert("a.xml.gz", packed)
    assert len(texts) >= n_whole - 1 > 400 and "incomplete gzip" in errors
