"""Files as people have them: the format is told right, and no text is lost without a word."""

import gzip
import json
import tarfile
from pathlib import Path

import pytest
from files import (
    archive,
    article,
    bioc,
    citation,
    convert,
    passages,
    pubmed,
    read,
    run,
    table,
    texts,
    workbook,
    write,
)

pytestmark = pytest.mark.usefixtures("in_empty_folder")
FIGURE = b"\xff\xd8\xff\xe0\0\x10JFIF"


@pytest.mark.parametrize(
    "prose",
    [
        "Hepatitis B\nVitamin E\nBlood group O\nProtein S\n",
        "Group O\nLymphoma B-cell\nType O\n",
        "Ann\tB\nBen\tO\nCal\tO\n",
        "###Note: urgent\nThe lens is cloudy.\n",
        "Title, DOI, and more\nwere sent to the journal, at last.\nThe lens was fine.\n",
        "id,text\nThe patient had a cataract.\nIt was removed.\n",
        "Cheap, quick|t|test was used.\nThe lens was fine.\n",
        "Report\t2024-01-05\nFindings\tCataract of the lens.\nImpression\tSurgery.\n",
        "We write\n1|t|x\nfor a title.\n",
        "TY - thanks for the referral.\nThe lens is cloudy.\n",
        "PMID- 12 says that\nthe lens grows.\n",
    ],
)
def test_prose_that_looks_like_a_format_is_text(prose):
    assert texts(write("a.txt", prose)) == [("a", prose)]


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("id,text\n1,Lens cells\n", "Lens cells"),
        ("Export\t\nTitle\tAbstract\nLens\tcells\n", "Lens\ncells"),
        ("A O\nlens B-Part\ncell I-Part\n", "A lens cell"),
        ("A\tO\nlens\tB-Part\ngrows\tO\n", "A lens grows"),
    ],
)
def test_evidence_that_prose_cannot_give_is_followed_only_in_txt(content, text):
    assert read(write("a.txt", content))[0]["text"] == text
    assert read(write("a.md", content))[0]["text"] == content


@pytest.mark.parametrize("cell", ["1|t|x", "x\n1|t|x\n1|a|y", '{"text": 1}', "T1\tA 0 4"])
@pytest.mark.parametrize("separator", [",", "\t"])
def test_a_tables_cell_may_look_like_another_format(cell, separator):
    assert texts(write("a.csv", table([["text"], [cell]], separator))) == [("a-1", cell)]
    assert texts(write("a.csv", table([["1", cell]], separator))) == [("1", cell)]


@pytest.mark.parametrize("format_name", ["bioc-xml", "bioc-json", "csv", "pubtator", "conll"])
def test_one_id_twice_is_named(format_name, matching_model):
    write("a/1.txt", "lens")
    write("b/1.txt", "retina")
    result = run("annotate", "a", "b", "--model", matching_model, "--to", format_name)
    assert "Two documents have the ID '1'" in result.stderr
    assert "EYE:1" in result.stdout and "EYE:2" in result.stdout


def test_one_id_twice_keeps_the_first_in_brat():
    write("a/1.txt", "lens")
    write("b/1.txt", "retina")
    result = run("convert", "a", "b", "--to", "brat", "--output", "out", "--overwrite")
    assert result.exit_code == 1 and "an earlier document of this ID" in result.stderr
    assert texts("out") == [("1", "lens")]


MEDLINE = "PMID- 1\nDP  - 2001 Mar\nTI  - Eye\n      growth.\nAB  - Lens cells.\nAU  - Doe J\n\n"
RIS = "TY  - JOUR\nPY  - 2001\nTI  - Eye\ngrowth.\nAB  - Lens cells.\nID  - 1\nER  - \n\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        *((name, MEDLINE) for name in ("a.nbib", "a.txt", "a")),
        *((name, RIS) for name in ("a.ris", "a.txt")),
        ("a.ris", RIS.replace("TI ", "T1 ").replace("AB ", "N2 ").replace("  -", " -")),
        ("a.ris", RIS.replace("Lens cells", "Lens\nAB  - cells")),
    ],
    ids=range(7),
)
def test_citations(name, content, line_end):
    status, records, messages = convert(write(name, (content * 2).replace("\n", line_end)))
    assert (status, messages, len(records)) == (0, "", 2)
    assert passages(records[1]) == [("title", "Eye growth."), ("abstract", "Lens cells.")]
    assert (records[1]["id"], records[1]["meta"]["year"]) == ("1", 2001)


@pytest.mark.parametrize(("name", "record"), [("a.ris", RIS), ("a.nbib", MEDLINE)])
def test_a_line_that_goes_on_like_a_tag_is_text(name, record):
    [(_, text)] = texts(write(name, record.replace("Lens cells.", "Lens\nIL - 6 rose")))
    assert text.endswith("Lens IL - 6 rose")


def test_a_ris_record_without_its_end_is_named():
    status, records, messages = convert(write("a.ris", RIS + RIS[:-8] + RIS + RIS[:-12]))
    assert (status, len(records)) == (1, 2)
    assert "a.ris, line 9: this record has no ER" in messages and "line 23" in messages


@pytest.mark.parametrize(("name", "record"), [("a.ris", RIS), ("a.nbib", MEDLINE)])
def test_text_outside_the_records_is_named(name, record):
    _, records, messages = convert(write(name, f"{record}TI  - Lost\nAB  - Gone\n\n{record}"))
    assert [own["text"] for own in records] == ["Eye growth.\nLens cells."] * 2
    assert "2 line(s) lie outside the records" in messages


CONTENTS = {
    "a.txt": "Sjögren’s",
    "b.txt": "id\ttext\r\n1\tSjögren’s\r\n",
    "a.csv": "id,text\n1,Sjögren’s\n",
    "a.jsonl": '{"text": "Sjögren’s"}\n',
    "a.json": '[{"text": "Sjögren’s"}]',
    "a.pubtator": "1|t|Sjögren’s\n",
    "a.nbib": "PMID- 1\nTI  - Sjögren’s\n",
    "a.ris": "TY  - JOUR\nTI  - Sjögren’s\nER  - \n",
    "a.conll": "Sjögren’s\tO\n",
    "a.bioc.json": json.dumps(bioc((0, "Sjögren’s")), ensure_ascii=False),
}


@pytest.mark.parametrize("name", CONTENTS)
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-8"])
@pytest.mark.parametrize("option", [(), ("--encoding", "cp1252")])
def test_a_byte_order_mark_wins(name, encoding, option):
    write(name, "\ufeff" + CONTENTS[name], encoding)
    assert read(name, *option)[0]["text"] == "Sjögren’s"


@pytest.mark.parametrize("name", CONTENTS)
def test_windows_1252_needs_the_option_that_its_error_names(name):
    status, records, messages = convert(write(name, CONTENTS[name], "cp1252"))
    assert (status, records) == (1, []) and name in messages and "--encoding" in messages
    assert read(name, "--encoding", "Windows-1252")[0]["text"] == "Sjögren’s"


def test_a_wrong_encoding_is_named():
    write("a.jsonl", '{"text": "eye"}\n{"text": "ā"}\n')
    status, records, messages = convert("a.jsonl", "--encoding", "ascii")
    assert (status, len(records)) == (1, 1) and "a.jsonl, line 2: not ascii" in messages
    assert convert("a.jsonl", "--encoding", "zip")[0] == 2


PACKAGE = {
    "PMC1/table.csv": "id,text\n1,A supplement\n",
    "PMC1/figure.jpg": FIGURE,
    "PMC1/like-gzip.tif": b"\x1f\x8b by chance",
    "PMC1/._a.nxml": b"\0\5\x16\7",
    "PMC1/a.nxml": article(1, "Eye."),
    "PMC1/a.xml": article(1, "Eye."),
    "PMC2/b.xml.gz": gzip.compress(article(2, "Ear.").encode()),
}


@pytest.mark.parametrize("option", [(), ("--from", "jats")])
@pytest.mark.parametrize(
    ("name", "kind"),
    [("a.tar.gz", "gz"), ("a.tgz", "gz"), ("a.tar.xz", "xz"), ("a.zip", "zip"), ("-", "gz")],
)
def test_a_package_gives_each_article_once(name, kind, option):
    data = archive(kind, PACKAGE)
    status, records, messages = convert(write(name, data), *option, stdin=data)
    assert (status, [(r["id"], r["text"]) for r in records]) == (0, [("1", "Eye."), ("2", "Ear.")])
    assert "skipped 1 file(s)" in messages and "PMC1/table.csv" in messages


def test_an_archive_without_articles_is_read_as_a_folder():
    members = {"a.txt": "Eye.", "b.xml": pubmed(citation(2, "Ear."))}
    members["c.xlsx"] = workbook(A=[["id", "text"], [3, "Nose."]])
    write("in/all.zip", archive("zip", members))
    assert texts("in") == [("a", "Eye."), ("2", "Ear."), ("3", "Nose.")]


def test_a_bad_member_is_named_and_costs_only_itself():
    write("a.tar.gz", archive("gz", {"a.nxml": "<article><body>", "b.nxml": article(2, "Ear.")}))
    status, records, messages = convert("a.tar.gz")
    assert (status, len(records)) == (1, 1) and "a.tar.gz/a.nxml, line 1" in messages


@pytest.mark.parametrize("kind", ["gz", "zip"])
def test_a_damaged_supplement_costs_no_article(kind):
    members = {"a.txt.gz": b"\x1f\x8b not gzip at all", "b.nxml": article(2, "Ear.")}
    _, records, messages = convert(write("a", archive(kind, members)))
    assert len(records) == 1 and "a/a.txt.gz: damaged" in messages


def test_a_tar_that_is_cut_between_members_is_named():
    data = archive("", {"a.nxml": article(1, "Eye."), "b.nxml": article(2, "Ear.")})
    status, records, messages = convert(write("a.tar", data[: 2 * tarfile.BLOCKSIZE]))
    assert (status, len(records)) == (1, 1) and "a.tar: the archive is damaged" in messages


def test_an_archive_with_nothing_to_read_is_an_error():
    assert "none of its files" in convert(write("a.zip", archive("zip", {"a.pdf": "%PDF\0"})))[2]


BOOK = "<BookDocument><PMID>1</PMID><ArticleTitle>Eye.</ArticleTitle></BookDocument>"


@pytest.mark.parametrize(
    "content",
    [
        f"<BookDocumentSet>{BOOK}</BookDocumentSet>",
        f"<PubmedBookArticleSet><PubmedBookArticle>{BOOK}</PubmedBookArticle></PubmedBookArticleSet>",
        f"<MedlineCitationSet>{citation(1, 'Eye.')}</MedlineCitationSet>",
        citation(1, "Eye."),
    ],
    ids=range(4),
)
def test_pubmeds_other_roots(content):
    assert texts(write("a.xml", content)) == [("1", "Eye.")]


MATH = """<mml:math xmlns:mml="http://www.w3.org/1998/Math/MathML">
  <mml:msup>
    <mml:mi>Ca</mml:mi>
    <mml:mrow>
      <mml:mn>2</mml:mn>
      <mml:mo> + </mml:mo>
    </mml:mrow>
  </mml:msup>
</mml:math>"""
ALTERNATIVES = f"<alternatives>\n  <inline-graphic/>\n  {MATH}\n</alternatives>"


@pytest.mark.parametrize(
    "content",
    [
        article(1, f"A ({MATH}) wave"),
        article(1, f"A (<inline-formula>\n  {MATH}\n</inline-formula>) wave"),
        article(1, f"A (<inline-formula>\n  {ALTERNATIVES}\n</inline-formula>) wave"),
        pubmed(citation(1, f"A ({MATH}) wave")),
    ],
    ids=range(4),
)
def test_mathml_gives_no_indentation(content):
    assert texts(write("a.xml", content)) == [("1", "A (Ca2+) wave")]


def test_mathml_keeps_the_spaces_that_it_means():
    formula = "<mml:mi>a</mml:mi><mml:mspace/><mml:mtext>in </mml:mtext><mml:mtext>eye</mml:mtext>"
    assert texts(write("a.xml", article(1, f"<mml:math>{formula}</mml:math>"))) == [
        ("1", "a in eye")
    ]


@pytest.mark.parametrize(
    "second",
    [
        (0, "The lens.", (4, "lens")),
        (0, "The lens.", (16, "lens")),
        (5, "The lens.", (9, "lens")),
        (11, "The lens.", (4, "lens")),
        # As in tmVar's corpus, where the title's length counts its escapes.
        (15, "The lens.", (16, "lens")),
    ],
)
def test_bioc_passages_in_the_wrong_place_keep_their_text_and_mentions(second):
    write("a.json", json.dumps(bioc((0, "Eye growth.", (0, "Eye")), second)))
    status, [record], messages = convert("a.json")
    assert (status, record["text"]) == (0, "Eye growth.\nThe lens.")
    assert [(c["start"], c["id"]) for c in record["concepts"]] == [(0, "X:Eye"), (16, "X:lens")]
    assert "Warning: a.json, line 1, document '7'" in messages


def test_one_misplaced_bioc_annotation_among_many_costs_only_itself():
    mentions = [(start, "eye") for start in (0, 4, 9, 12)]
    _, [record], messages = convert(write("a.json", json.dumps(bioc((0, "eye " * 4, *mentions)))))
    assert [concept["start"] for concept in record["concepts"]] == [0, 4, 12]
    assert "1 annotation(s) are not at their offsets" in messages


def test_tmvars_bioc_has_the_mentions_of_its_pubtator(data_folder):
    with tarfile.open(data_folder / "corpora" / "tmvar.tar.gz") as corpus:
        for name in "train.BioC.xml", "train.PubTator.txt":
            write(name, corpus.extractfile(f"tmvar/{name}").read())
    found, expected = (
        {r["id"]: sorted((c["start"], c["text"]) for c in r["concepts"]) for r in read(name)}
        for name in ("train.BioC.xml", "train.PubTator.txt")
    )
    assert found == expected and len(found) == 334


def test_pubtators_relations_and_variants():
    lines = "1|t|T26 in diabetes", "1\t0\t3\tT26\tVariant\tp|Allele|T|26"
    [record] = read(write("a.txt", "\n".join([*lines, "1\tAssociation\trs123\tD003924\tNovel\n"])))
    assert [concept["id"] for concept in record["concepts"]] == ["p|Allele|T|26"]


@pytest.mark.parametrize("place", ["passage", "document", "field"])
def test_a_full_text_keeps_its_pmc_number_and_its_pmid(place):
    content = bioc((0, "Eye."))
    [document] = content["documents"]
    if place == "passage":
        document["passages"][0]["infons"] = {"article-id_pmid": "11532192", "article-id_pmc": "7"}
    else:
        document |= {"pmid": 11532192} if place == "field" else {"infons": {"pmid": "11532192"}}
    run("convert", write("a.json", json.dumps(content)), "--output", "a.bioc.xml")
    [record] = read("a.bioc.xml")
    assert (record["id"], record["meta"]["pmid"]) == ("7", "11532192")


HUGE = "9" * 5_000


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.ann", f"T1\tX 0 {HUGE}\tEye\n"),
        ("a.pubtator", f"1|t|Eye\n1\t0\t{HUGE}\tEye\tX\tX:1\n"),
        ("a.conll", f"Eye\t0\t{HUGE}\tO\n"),
        ("a.csv", f"document,start,end\n1,0,{HUGE}\n"),
        ("a.csv", f"document,start,end,fragments\n1,0,3,0..{HUGE}\n"),
        ("a.jsonl", f'{{"text": "Eye", "concepts": [{{"start": 0, "end": {HUGE}}}]}}'),
        ("a.json", f'[{{"text": "Eye", "concepts": [{{"start": 0, "end": {HUGE}}}]}}]'),
        ("a.bioc.json", json.dumps(bioc((HUGE, "Eye")))),
        (
            "a.xml",
            f'<annotations><annotation><span start="0" end="{HUGE}"/></annotation></annotations>',
        ),
    ],
    ids=range(9),
)
def test_a_number_of_thousands_of_digits_is_named_briefly(name, content):
    status, _, messages = convert(write(name, content))
    assert status == 1 and f"{name}, line" in messages and len(messages) < 400


def test_conll_as_the_first_release_wrote_it():
    lines = ["# doc_id = 1", "# passage = 0 3 title", "Eye\t0\t3\tX:1\tB-X", "", '# space = "\\n"']
    [record] = read(write("a.conll", "\n".join([*lines, "Ear\t4\t7\t-\tB-X", ""])))
    assert (record["text"], passages(record)) == ("Eye\nEar", [("title", "Eye")])
    assert [concept["id"] for concept in record["concepts"]] == ["X:1", ""]


def test_nothing_is_unpacked_beside_an_archive():
    texts(write("in/a.tar", archive("", {"../../b.txt": "Eye", "/c.txt": "Ear"})))
    assert [path.as_posix() for path in sorted(Path().rglob("*"))] == ["in", "in/a.tar"]


def test_a_damaged_pipe_is_no_empty_text():
    status, records, messages = convert("-", stdin=b"\x1f\x8b not gzip at all")
    assert (status, records) == (1, []) and "stdin: damaged" in messages
