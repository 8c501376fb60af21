"""PubMed XML and JATS, and the record reader beneath them."""

import gzip
import tarfile
from collections import Counter

import pytest
from lxml import etree

from spacy_parallel_cr.errors import InputError
from spacy_parallel_cr.io.document import Document
from spacy_parallel_cr.io.formats import xml_records
from spacy_parallel_cr.io.formats.jats import read_jats
from spacy_parallel_cr.io.formats.pubmed import read_pubmed

DOCTYPE = '<!DOCTYPE PubmedArticleSet SYSTEM "absent.dtd">'


def citation(pmid, title="Eye growth.", rest=""):
    return (
        f'<PubmedArticle><MedlineCitation><PMID Version="2">{pmid}</PMID><Article>'
        f"<ArticleTitle>{title}</ArticleTitle>{rest}</Article></MedlineCitation></PubmedArticle>"
    )


def collect(*records, doctype="", between="\n"):
    return between.join([f"{doctype}<PubmedArticleSet>", *records, "</PubmedArticleSet>"])


@pytest.fixture
def read(tmp_path):
    def read(content, reader=read_pubmed):
        path = tmp_path / "in.xml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(reader(path))

    return read


def list_parts(document):
    return [(kind, document.text[start:end]) for kind, start, end in document.passages]


def test_structured_abstract_keeps_all_text_and_offsets_count_from_the_start(read):
    rest = """<Journal><JournalIssue><PubDate><MedlineDate>1998 Dec-1999 Jan</MedlineDate></PubDate>
      </JournalIssue><Title>Eyes</Title></Journal><Abstract>
      <AbstractText Label="AIM">Does <i>Pax6</i> need
         CO<sub>2</sub>?</AbstractText><AbstractText Label="NONE"/>
      <AbstractText Label="RESULTS"><b>It</b> do<!-- note -->es.</AbstractText></Abstract>"""
    [document] = read(collect(citation(7, rest=rest)))
    assert (document.id, document.text) == ("7", "Eye growth.\nDoes Pax6 need CO2?\nIt does.")
    assert document.passages == [("title", 0, 11), ("abstract", 12, 31), ("abstract", 32, 40)]
    labels = ["AIM", "RESULTS"]
    assert document.meta == {"version": 2, "year": 1998, "journal": "Eyes", "labels": labels}


def test_a_whole_book_takes_the_title_of_the_book(read):
    [document] = read(
        "<PubmedBookArticle><BookDocument><PMID>3</PMID><Book><BookTitle>Eyes</BookTitle></Book>"
        "<Abstract><AbstractText>Lens.</AbstractText></Abstract></BookDocument></PubmedBookArticle>"
    )
    assert list_parts(document) == [("title", "Eyes"), ("abstract", "Lens.")]


def test_update_file_gives_deletions_and_no_empty_documents(read):
    found = read(collect("<DeleteCitation><PMID>1</PMID><PMID>2</PMID></DeleteCitation>"))
    assert found == [Document("1", deleted=True), Document("2", deleted=True)]
    assert read(collect()) == []


@pytest.mark.parametrize("chunk_size", [7, 100, 1 << 16])
@pytest.mark.parametrize("doctype", ["", DOCTYPE])
@pytest.mark.parametrize(
    "bad",
    [
        citation(""),
        citation(2, "R & D"),
        citation(2, "p < 0.05"),
        citation(2, "<i>open"),
        citation(2, "<!-- open"),
        citation(2, "&unknown;"),
        citation(2, "\x01"),
        citation(2).removesuffix("</PubmedArticle>"),
        citation(2).replace("<PubmedArticle>", "<PubmedArticle a=b>"),
    ],
)
def test_each_bad_record_is_named_and_the_rest_are_read(
    read, monkeypatch, bad, doctype, chunk_size
):
    monkeypatch.setattr(xml_records, "_CHUNK_SIZE", chunk_size)
    records = [citation(1), bad, citation(3, "A &amp; B"), bad, citation(5)]
    found = read(collect(*records, doctype=doctype))
    assert [type(item) for item in found] == [Document, InputError] * 2 + [Document]
    assert [item.text for item in found[::2]] == ["Eye growth.", "A & B", "Eye growth."]
    assert "in.xml, line 3: " in str(found[1])
    assert "in.xml, line 5: " in str(found[3])


def test_bad_records_on_one_line_are_each_reported(read):
    bad = citation(2, "p < 0.05")
    found = read(collect(bad, bad, citation(3), between=""))
    assert [type(item) for item in found] == [InputError, InputError, Document]


def test_a_truncated_file_gives_its_whole_records_and_an_error(read):
    document, error = read(collect(citation(1), citation(2))[:-60])
    assert document.id == "1"
    assert "line 3: not well-formed" in str(error)


@pytest.mark.parametrize("content", ["", "Plain text.", "<html><p>Eye.</p></html>"])
def test_a_file_of_another_kind_is_an_error(read, content):
    with pytest.raises(InputError, match="in.xml"):
        read(content)


@pytest.mark.parametrize("encoding", ["utf-16", "iso-8859-1"])
def test_the_declared_encoding_holds(read, encoding):
    content = f'<?xml version="1.0" encoding="{encoding}"?>' + collect(citation(1, "Sjögren"))
    assert read(content.encode(encoding))[0].text == "Sjögren"


def test_named_characters_and_plain_internal_entities_are_read(read):
    doctype = DOCTYPE.replace(">", ' [<!ENTITY gene "Pax6">]>')
    [document] = read(collect(citation(1, "&beta;&gene; <i>a</i>&ndash;b"), doctype=doctype))
    assert document.text == "βPax6 a–b"


@pytest.mark.parametrize(
    "subset",
    [
        '<!ENTITY beta SYSTEM "{folder}/text.txt">',
        '<!ENTITY a "x"><!ENTITY beta "&a;&a;">',
        '<!ENTITY % outer SYSTEM "{folder}/outer.dtd"> %outer;',
    ],
)
def test_entities_from_outside_the_file_are_never_read(read, tmp_path, subset):
    (tmp_path / "text.txt").write_text("outside")
    (tmp_path / "outer.dtd").write_text('<!ENTITY outer "outside">')
    doctype = f'<!DOCTYPE PubmedArticleSet SYSTEM "{{folder}}/outer.dtd" [{subset}]>'
    title = "&outer;" if "%" in subset else "&beta;"
    content = collect(citation(1, title), citation(2), doctype=doctype.format(folder=tmp_path))
    error, document = read(content)
    assert f"line 2: the entity {title}" in str(error)
    assert document.id == "2"


def test_an_entity_outside_the_text_is_not_lost_silently(read):
    before, document, after = read(collect("&a;", citation(1), "&b;", doctype=DOCTYPE))
    assert "&a;" in str(before) and document.id == "1" and "&b;" in str(after)
    with pytest.warns(UserWarning, match="&beta; in an attribute"):
        read(collect(citation(1, '<i a="&beta;">Eye</i>'), doctype=DOCTYPE))


def test_records_are_released_as_they_are_read(tmp_path):
    path = tmp_path / "many.xml"
    path.write_text(collect(*map(citation, range(3000))))

    def count_earlier(record, place):
        return [record.getparent().index(record)]

    earlier = list(xml_records.read_xml_records(path, "", ["PubmedArticle"], count_earlier))
    assert (len(earlier), max(earlier)) == (3000, 1)


ARTICLE = """<article xmlns:m="http://www.w3.org/1998/Math/MathML"><front>
<journal-meta><journal-title>Eyes</journal-title></journal-meta><article-meta>
<article-id pub-id-type="pmc">12</article-id>
<title-group><article-title>The <italic>lens</italic></article-title></title-group>
<contrib-group><contrib>Nobody</contrib></contrib-group><pub-date><year>2004</year></pub-date>
<abstract><sec><title>Aim</title><p>To see.</p></sec></abstract>
<kwd-group><kwd>eye</kwd><kwd>iris</kwd></kwd-group></article-meta></front>
<body><sec><label>1</label><title>Results</title>
<p>The retina<sup><xref>3</xref></sup> <fig><label>Figure 1</label><caption><title>Rods.</title>
<p>Cones.</p></caption></fig> needs Ca<sup>2+</sup>.</p>
<p>Either<list><list-item><p>rods</p></list-item></list>or <novel>new</novel>cells.</p>
<p>So <inline-formula><alternatives><tex-math>x^2</tex-math><m:math> <m:mi>x</m:mi>
<m:mn>2</m:mn></m:math></alternatives></inline-formula>, <inline-formula><tex-math>
\\usepackage{a}\\begin{document}$y$\\end{document}</tex-math></inline-formula>.</p></sec></body>
<back><ack><p>Thanks.</p></ack><ref-list><ref>Cited.</ref></ref-list></back>
<floats-group><table-wrap><caption><p>Counts.</p></caption>
<table><tr><td>mouse<break/>rat</td><td>liver</td></tr></table>
<table-wrap-foot><fn><label>a</label><p>Adults.</p></fn></table-wrap-foot></table-wrap></floats-group>
<sub-article><body><p>A reply.</p></body></sub-article></article>"""


def test_jats_gives_typed_passages_from_all_parts(read):
    [document] = read(ARTICLE, read_jats)
    assert document.id == "PMC12"
    assert document.meta == {"pmcid": "PMC12", "year": 2004, "journal": "Eyes"}
    assert list_parts(document) == [
        ("title", "The lens"),
        ("abstract", "Aim"),
        ("abstract", "To see."),
        ("keyword", "eye"),
        ("keyword", "iris"),
        ("heading", "1 Results"),
        ("paragraph", "The retina 3 needs Ca2+."),
        ("caption", "Figure 1 Rods."),
        ("caption", "Cones."),
        ("paragraph", "Either"),
        ("paragraph", "rods"),
        ("paragraph", "or new cells."),
        ("paragraph", "So x2, $y$."),
        ("back", "Thanks."),
        ("caption", "Counts."),
        ("table", "mouse rat"),
        ("table", "liver"),
        ("footnote", "a Adults."),
        ("paragraph", "A reply."),
    ]


def test_jats_articles_without_ids_are_named_after_the_file(read):
    article = '<article xmlns="urn:x"><body><p>Eye.</p></body></article>'
    found = read(f"<pmc-articleset>{article * 2}</pmc-articleset>", read_jats)
    assert [(item.id, item.text) for item in found] == [("in", "Eye."), ("in-2", "Eye.")]


def test_an_error_from_pmc_is_passed_on(read):
    [error] = read("<pmc-articleset><error>No such ID</error></pmc-articleset>", read_jats)
    assert "No such ID" in str(error)


def squeeze(text):
    return "".join(text.split())


def check_no_text_is_lost(path):
    """Compares by counts, so that a failure does not print an article."""
    [document] = read_jats(path)
    nodes = etree.parse(path).xpath(
        "(//title-group | //abstract | //body | //back | //floats-group | //floats-wrap)//text()"
        "[not(ancestor::ref-list | ancestor::permissions | ancestor::object-id"
        " | ancestor::alt-title | ancestor::tex-math | ancestor::*[local-name()='annotation'])]"
    )
    text = squeeze(document.text)
    n_lost = sum(squeeze(node) not in text for node in nodes)
    n_too_few = (Counter(squeeze("".join(nodes))) - Counter(text)).total()
    assert (path.name, n_lost, n_too_few) == (path.name, 0, 0)


def test_no_text_of_the_jats_samples_is_lost(data_folder):
    paths = list(data_folder.glob("samples/*.nxml"))
    assert paths
    for path in paths:
        check_no_text_is_lost(path)


def test_no_text_of_crafts_jats_files_is_lost(data_folder, tmp_path):
    n_files = 0
    with tarfile.open(data_folder / "CRAFT-5.0.2.tar.gz", "r|gz") as archive:
        for member in archive:
            if "/articles/nxml/" in member.name and member.name.endswith(".nxml"):
                path = tmp_path / member.name.rpartition("/")[2]
                path.write_bytes(archive.extractfile(member).read())
                check_no_text_is_lost(path)
                n_files += 1
    assert n_files == 97


@pytest.mark.parametrize("name", ["medline.xml.gz", "pubmed-29768149.xml", "pubmed-book.xml"])
def test_no_text_of_the_pubmed_samples_is_lost(data_folder, name):
    path = data_folder / "samples" / name
    content = path.read_bytes()
    root = etree.fromstring(gzip.decompress(content) if name.endswith(".gz") else content)
    records = root.xpath("PubmedArticle | PubmedBookArticle")
    documents = [document for document in read_pubmed(path) if not document.deleted]
    for record, document in zip(records, documents, strict=True):
        nodes = record.xpath("(.//ArticleTitle | .//AbstractText)//text()")
        assert squeeze(document.text) == squeeze("".join(nodes))
