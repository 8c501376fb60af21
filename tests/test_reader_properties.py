"""Whatever is done to a file, a reader gives the clean result or names the file and place."""

import gzip
import json
import re
import warnings
import zlib
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from files import archive, article, bioc, citation, convert, run, table, workbook, write
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import DocBin
from spacy.vocab import Vocab

from spacy_parallel_cr import InputError, Mention
from spacy_parallel_cr.io import docbin
from spacy_parallel_cr.io.document import Document
from spacy_parallel_cr.ontology.readers import read_ontology

quick = settings(derandomize=True, max_examples=25, deadline=None)
WORDS = [
    "Eye",
    "NA",
    '5"',
    '"lens',
    "β-cell",
    "a,b;",
    "1|t|x",
    "<&>",
    "😀",
    "#",
    "O",
    "PMID-",
    "\\",
]
phrases = st.lists(st.sampled_from(WORDS), min_size=1, max_size=5).map(" ".join)
papers = st.lists(st.tuples(phrases, phrases), min_size=1, max_size=4).map(
    lambda pairs: [(str(number), *pair) for number, pair in enumerate(pairs, 11)]
)
HEADER = "pmid", "title", "abstract"


def render_each(template, rows):
    return "".join(template.format(*row) for row in rows)


def render_package(kind):
    def render(rows):
        members = {f"{i}/a.nxml": article(i, f"{escape(t)}</p><p>{escape(a)}") for i, t, a in rows}
        return archive(kind, members | {"1/a.png": b"\x89PNG\0"})

    return render


def render_citations(rows):
    abstract = "</ArticleTitle><Abstract><AbstractText>{}</AbstractText></Abstract>"
    records = (
        citation(i, escape(t)).replace("</ArticleTitle>", abstract.format(escape(a)))
        for i, t, a in rows
    )
    return f"<MedlineCitationSet>{''.join(records)}</MedlineCitationSet>"


def render_bioc(rows):
    documents = [bioc((0, t), (0, a, (0, a)), id=i)["documents"][0] for i, t, a in rows]
    return json.dumps({"documents": documents}, ensure_ascii=False, indent=1)


def render_docbin(rows):
    return b"".join(docbin.render_docbin(Document(i, f"{t}\n{a}") for i, t, a in rows))


def to_records(rows):
    return [dict(zip(HEADER, row)) for row in rows]


TEXT_FILES = {
    "a.csv": lambda rows: table([["Export"], [], HEADER, *rows], ",", "\n"),
    "b.csv": lambda rows: table([map(str.upper, HEADER), *rows, [""] * 3], ";", "\n"),
    "a.tsv": lambda rows: table([HEADER, *rows], "\t", "\n"),
    "a.json": lambda rows: json.dumps(to_records(rows), indent=1, ensure_ascii=False),
    "a.jsonl": lambda rows: "".join(json.dumps(record) + "\n" for record in to_records(rows)),
    "a.nbib": lambda rows: render_each("PMID- {}\nTI  - {}\nAB  - {}\n\n", rows),
    "a.ris": lambda rows: render_each("TY  - JOUR\nID  - {}\nTI  - {}\nAB  - {}\nER  - \n", rows),
    "a.bioc.json": render_bioc,
}
# These have a checksum or an end, so no damage can pass for content.
SEALED_FILES = {
    "a.xlsx": lambda rows: workbook(A=[["Export"], HEADER, *rows]),
    "a.tar.gz": render_package("gz"),
    "a.zip": render_package("zip"),
    "a.spacy": render_docbin,
    "a.xml.gz": lambda rows: gzip.compress(render_citations(rows).encode()),
}
FILES = TEXT_FILES | SEALED_FILES


def read_file(name, content, *options):
    with TemporaryDirectory() as folder:
        status, records, messages = convert(write(Path(folder, name), content), *options)
    return status, [(record["id"], record["text"]) for record in records], messages


def expect(rows):
    return [(pmid, f"{title}\n{abstract}") for pmid, title, abstract in rows]


@quick
@pytest.mark.parametrize("name", TEXT_FILES)
@given(
    papers,
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gb18030"]),
    st.sampled_from([bytes, gzip.compress]),
)
def test_a_text_file_reads_the_same_however_it_is_saved(name, rows, line_end, encoding, pack):
    content = pack(TEXT_FILES[name](rows).replace("\n", line_end).encode(encoding))
    option = ["--encoding", encoding] if encoding == "gb18030" else []
    assert read_file(name, content, *option)[:2] == (0, expect(rows))


@quick
@pytest.mark.parametrize("name", SEALED_FILES)
@given(papers)
def test_a_packed_file_gives_its_documents(name, rows):
    assert read_file(name, SEALED_FILES[name](rows))[:2] == (0, expect(rows))


@quick
@given(papers)
def test_unquoted_tsv_loses_no_row(rows):
    _, found, _ = read_file("a.tsv", "".join("\t".join(row) + "\n" for row in [HEADER, *rows]))
    unquoted = [[(i, text.replace('"', "")) for i, text in side] for side in (found, expect(rows))]
    assert unquoted[0] == unquoted[1]


def damage(content, data):
    content = content if isinstance(content, bytes) else content.encode()
    place = data.draw(st.integers(1, len(content) - 1))
    changed = bytes([content[place] ^ data.draw(st.sampled_from([1, 0x20, 0x80, 0xFF]))])
    return content[:place] + data.draw(st.sampled_from([b"", changed + content[place + 1 :]]))


@quick
@pytest.mark.parametrize("name", FILES)
@given(papers, st.data())
def test_damage_is_harmless_or_named(name, rows, data):
    status, found, messages = read_file(name, damage(FILES[name](rows), data))
    if status:
        assert name in messages
        assert name in SEALED_FILES or re.search(
            rf"{name}(, line \d+|: no record|: the file)", messages
        )
    elif name in SEALED_FILES and name not in messages:
        assert found == expect(rows)


@quick
@given(
    papers,
    st.sampled_from(["\t", ",", ";", "xlsx"]),
    st.sampled_from(["utf-8", "utf-16"]),
    st.data(),
)
def test_a_vocabulary_table_gives_its_names_or_names_the_fault(rows, separator, encoding, data):
    terms = [(name, f"X:{number}") for number, name, _ in rows if name[0] != "#"] + [("Ear", "X:1")]
    cells = [["# Ours"], ["# PartName", "PartID"], *terms]
    is_book = separator == "xlsx"
    content = workbook(A=cells) if is_book else table(cells, separator).encode(encoding)
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        path = write(Path(folder, "a.xlsx" if is_book else "a.csv"), content)
        assert [(term.name, term.id) for term in read_ontology(path).terms.values()] == terms
        try:
            read_ontology(write(path, damage(content, data)))
        except InputError as error:
            assert str(error).startswith(str(path))


@quick
@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 99)), min_size=1, unique=True))
def test_a_table_of_mentions_may_be_in_any_order(mentions):
    rows = [("document", "start", "end"), *((name, at, at + 1) for name, at in mentions)]
    with TemporaryDirectory() as folder:
        _, records, _ = convert(write(Path(folder, "a.csv"), table(rows)))
    assert [(r["id"], [c["start"] for c in r["concepts"]]) for r in records] == [
        (name, [at for other, at in mentions if other == name]) for name in dict(mentions)
    ]


@quick
@pytest.mark.parametrize("suffix", ["conll", "pubtator", "bioc.xml", "ann"])
@given(papers, st.sampled_from(["utf-8-sig", "utf-16"]), st.data())
def test_an_annotated_file_reads_the_same_or_its_damage_is_named(suffix, rows, encoding, data):
    name, title, abstract = rows[0]
    concept = {"start": 0, "end": len(title), "set": "X", "id": "X:1"}
    record = {"id": name, "text": f"{title}\n{abstract}", "concepts": [concept]}
    with TemporaryDirectory() as folder:
        path = Path(folder, f"{name}.{suffix}")
        output = ["--to", "brat", "--output", folder] if suffix == "ann" else ["--output", path]
        run("convert", write(Path(folder, "in.jsonl"), json.dumps(record)), *output)
        clean, content = convert(path), path.read_text("utf-8")
        assert clean[0] == 0 and clean[1][0]["concepts"]
        # XML declares its encoding.
        resaved = content.encode("utf-8-sig" if suffix == "bioc.xml" else encoding)
        assert convert(write(path, resaved)) == clean
        status, _, messages = convert(write(path, damage(content, data)))
        assert status == 0 or path.name in messages


@quick
@pytest.mark.parametrize("name", ["a.obo", "a.json", "a.jsonl", "a.owl"])
@given(
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from([bytes, gzip.compress]),
    st.data(),
)
def test_an_ontology_reads_the_same_or_its_damage_is_named(name, encoding, pack, data):
    content = {
        "a.obo": "[Term]\nid: X:1\nname: β cell\n",
        "a.json": '{"graphs": [{"nodes": [{"id": "X:1", "lbl": "β cell"}]}]}',
        "a.jsonl": '{"concept_id": "X:1", "canonical_name": "β cell"}\n',
        "a.owl": '<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<Class r:about="X:1"><label>β cell</label></Class></r:RDF>',
    }[name]
    with TemporaryDirectory() as folder:
        path = write(Path(folder, name), saved := pack(content.encode(encoding)))
        assert read_ontology(path).terms["X:1"].name == "β cell"
        try:
            read_ontology(write(path, damage(saved, data)))
        except InputError as error:
            assert str(error).startswith(str(path))


def test_a_docbin_written_in_parts_is_what_spacy_writes(monkeypatch, tmp_path):
    monkeypatch.setattr(docbin, "PART_TOKENS", 50)
    mention = Mention(((0, 3),), "X", "X:1")
    documents = [Document(str(n), "Eye " * n, [mention] * bool(n)) for n in range(30)]
    data = b"".join(docbin.render_docbin(documents))
    docs = DocBin(store_user_data=True).from_bytes(data)
    assert zlib.decompress(docs.to_bytes()) == zlib.decompress(data)
    assert [doc.text for doc in docs.get_docs(Vocab())] == [own.text for own in documents]
    run("convert", write(tmp_path / "a.spacy", data), "--output", tmp_path / "b.spacy")
    assert (tmp_path / "b.spacy").read_bytes() == data
