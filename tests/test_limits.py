"""Input past a stated limit is refused by name, and input at it is read."""

import gzip
import io
import json
import tracemalloc
import zipfile
import zlib

import files
import pytest
from typer.testing import CliRunner

from spacy_parallel_cr import InputError, load
from spacy_parallel_cr.cli.main import app
from spacy_parallel_cr.io import streams, zips
from spacy_parallel_cr.io.archives import open_files
from spacy_parallel_cr.io.formats import workbook
from spacy_parallel_cr.ontology import packed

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
    # A DocBin's map, whose first column is to have 20 MB.
    start = b"\x81\xa6tokens\xc6\x01\x31\x2d\x00" * (name == "a.spacy")
    _, errors = convert(name, pack(start + (b" " * 999 + b"\n") * 20_000))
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


@pytest.mark.parametrize("name", ["a.tar.gz", "a.zip", "a.xlsx"])
def test_an_archive_that_unpacks_far_beyond_any_text_is_refused(convert, small_limit, name):
    content = files.archive("gz" if "gz" in name else "zip", {"a.tif": bytes(20 * LIMIT)})
    assert f"{name}: unpacks to more than 200 times its size" in convert(name, content)[1]


@pytest.mark.parametrize(
    ("module", "limit", "message"),
    [
        (zips, "MAX_INDEX_SIZE", "its list of files"),
        (workbook, "MAX_TEXTS_SIZE", "of distinct texts"),
        (workbook, "MAX_SIZE", "a workbook may have"),
        (workbook, "MAX_ROWS", "a sheet has at most"),
    ],
)
def test_a_workbook_past_a_limit_is_refused(convert, monkeypatch, module, limit, message):
    monkeypatch.setattr(module, limit, 30)
    with zipfile.ZipFile(book := io.BytesIO(files.workbook(A=[["text"]] * 31)), "a") as parts:
        parts.writestr("xl/sharedStrings2.xml", "lens " * 9)
    _, errors = convert("a.xlsx", book.getvalue())
    assert "a.xlsx" in errors and message in errors


TERM = "[Term]\nid: X:1\nname: "


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.obo", TERM + "a" * 4 * LIMIT, "a.obo, line 3: a line or value of more than 1 MiB"),
        ("a.tsv", "X:1\t" + 'a"' * 2 * LIMIT, "a.tsv, line 1: a line or value"),
        ("a.json", '{"graphs": "' + "a" * 4 * LIMIT, "a.json, line 1: a line or value"),
        ("a.json", '{"graphs": [' + '"a",' * 2 * LIMIT, "a.json: it has more than"),
        ("a.obo", TERM + "a" * 100_001, "X:1 has a name of more than 100,000"),
        ("a.obo", "\n" * 10 * LIMIT, "a.obo: it has more than"),
        ("a.obo.gz", gzip.compress(f"{TERM}a\n".encode() * 300_000), "more than 200 times"),
        ("a.json", '{"graphs": ' + "[" * 100_000, "a.json: not valid JSON"),
    ],
    ids=range(8),
)
def test_an_ontology_past_a_limit_is_refused(
    small_limit, monkeypatch, tmp_path, name, content, message
):
    for limit, size in [("MAX_LINE_SIZE", 1), ("MAX_JSON_SIZE", 6), ("MAX_FILE_SIZE", 9)]:
        monkeypatch.setattr(packed, limit, size * LIMIT)
    result = files.run("info", "--ontology", f"X={files.write(tmp_path / name, content)}")
    assert result.exit_code == 2 and message in result.stderr


def test_a_corpus_archive_has_the_same_limit(small_limit, tmp_path):
    for name, kind in ("a.tar.gz", "gz"), ("a.zip", "zip"):
        path = files.write(tmp_path / name, files.archive(kind, {"a.txt": bytes(20 * LIMIT)}))
        with pytest.raises(InputError, match="200 times"), open_files(path, ["*.txt"]):
            pass


def test_a_word_of_very_many_tokens_takes_bounded_memory():
    nlp = load()
    tracemalloc.start()
    try:
        doc = nlp("α" * 100_000)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert len(doc) == 100_000 and peak < 600e6
