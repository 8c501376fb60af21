"""What the writers make of any document, and what the readers make of that."""

import json
import re
from pathlib import Path
from tempfile import TemporaryDirectory

import lxml.html
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from spacy_parallel_cr import InputError, Mention
from spacy_parallel_cr.io.document import Document, Passage
from spacy_parallel_cr.io.formats.html import find_entry_url, render_html
from spacy_parallel_cr.io.formats.jsonl import read_jsonl_mentions, read_jsonl_texts
from spacy_parallel_cr.io.formats.standoff import read_standoff
from spacy_parallel_cr.io.formats.terminal import render_terminal
from spacy_parallel_cr.io.inputs import read_annotated
from spacy_parallel_cr.io.outputs import Output

quick = settings(derandomize=True, max_examples=40, deadline=None)
SETS = ["CL", "a/b c"]
IDS = ["CL:1", "CHEBI_SO_EXT:DNA", "D1", "X:a b|c%20", "=1", "", "HGVS:c.12+1G>A", "|DEL|3|"]
PURL = "http://purl.obolibrary.org/obo/"


@st.composite
def documents(draw, alphabet='ab β😀\r\n\t\0\x1b\x85\u2028\ufeff;%/\\."'):
    text = draw(st.text(alphabet, min_size=4, max_size=30))
    mentions = []
    for _ in range(draw(st.integers(0, 4))):
        cuts = sorted(draw(st.sets(st.integers(0, len(text)), min_size=2, max_size=5)))
        fragments = tuple(zip(cuts[::2], cuts[1::2]))
        concept_id = draw(st.sampled_from(IDS))
        mentions.append(Mention(fragments, draw(st.sampled_from(SETS)), concept_id))
    name = draw(st.text(alphabet, min_size=1, max_size=8))
    return Document(name, text, mentions, SETS, passages=[Passage("title", 0, 2)])


def write_and_read(document, format_name):
    """The format is recognised from the content alone."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "out")
        Output(path, format_name, []).write([document], pytest.fail)
        read = list(read_annotated([path], None, pytest.fail, pytest.fail))
        assert list(Path(folder).iterdir()) == [path]
    return read


def blank_out(text):
    return re.sub(r"[\s\0]", " ", text)


@quick
@pytest.mark.parametrize("format_name", ["jsonl", "docbin", "brat", "bionlp"])
@given(documents())
def test_round_trip(format_name, document):
    [read] = write_and_read(document, format_name)
    is_whole = format_name in ("jsonl", "docbin")
    text = document.text if is_whole else document.text.replace("\0", " ")
    assert (read.id, read.text) == (document.id, text)
    assert set(read.mentions) == set(document.mentions)
    assert read.passages == (document.passages if is_whole else [])


@quick
@pytest.mark.parametrize("format_name", ["tsv", "csv"])
@given(documents("ab β😀\r\n\t=+'\",;|"))
def test_round_trip_of_mention_table(format_name, document):
    expected = [Document(document.id, mentions=document.mentions)] if document.mentions else []
    assume(document.id == document.id.strip(" "))
    assert write_and_read(document, format_name) == expected


@quick
@pytest.mark.filterwarnings("ignore:PubTator gives")
@given(documents())
def test_round_trip_of_pubtator(document):
    [read] = write_and_read(document, "pubtator")
    assert (read.id, blank_out(read.text)) == (document.id, blank_out(document.text))
    assert read.mentions == [m._replace(fragments=((m.start, m.end),)) for m in document.mentions]


@quick
@given(st.lists(st.sampled_from(["ab", "β", "#", "O", "Z", ".", "😀"]), min_size=1), st.data())
def test_round_trip_of_conll(words, data):
    text, spans = "", []
    for word in words:
        text += data.draw(st.sampled_from(["", " ", "  ", "\n", "\r\n\t"]))
        spans.append((len(text), len(text := text + word)))
    mentions = [
        Mention((span,), data.draw(st.sampled_from(SETS)), data.draw(st.sampled_from(IDS)))
        for span in sorted(data.draw(st.sets(st.sampled_from(spans))))
    ]
    document = Document("a b", f"{text}\n", mentions, passages=[Passage("a b", 0, len(text))])
    assert write_and_read(document, "conll") == [document]


@quick
@given(documents())
def test_terminal_view_is_one_printable_line_a_mention(document):
    lines = "".join(render_terminal([document])).replace("\ufeff", "").split("\n")[:-1]
    assert len(lines) == (len(document.mentions) + 2 if document.mentions else 1)
    assert all(line.isprintable() for line in lines)


def test_terminal_view_shows_fragments():
    mention = Mention(((0, 2), (15, 20)), "CL", "CL:1", "stem cell", 0.5)
    assert "".join(render_terminal([Document("a", "ES and somatic cells", [mention])])) == (
        "a: 1 mention\n"
        "Offsets    Text          Set  ID    Name       Score\n"
        "0-2,15-20  ES ... cells  CL   CL:1  stem cell  0.50\n"
    )


@quick
@given(documents("ab β\n<>&\"'{}"))
def test_page_has_the_exact_text_and_a_label_for_each_fragment(document):
    page = lxml.html.fromstring("".join(render_html([document])))
    labels = page.find_class("label")
    assert len(labels) == sum(len(mention.fragments) for mention in document.mentions)
    for label in labels:
        label.drop_tree()
    assert page.find_class("text")[0].text_content().replace("\u200b", "") == document.text


def test_page_escapes_everything_and_loads_nothing():
    markup = '"><script>{x}</script>'
    mention = Mention(((0, 9),), markup, f"https://example.org/{markup}", markup)
    page = lxml.html.fromstring("".join(render_html([Document(markup, markup, [mention])])))
    assert not page.xpath("//script | //link | //*[@src]")
    assert page.xpath("//a/@href") == [mention.id]
    assert page.find_class("label")[0].text_content() == f"{markup} {mention.id}{markup}"


@pytest.mark.parametrize(
    ("concept_id", "url"),
    [
        ("UBERON:0000966", f"{PURL}UBERON_0000966"),
        ("PR:P63015-1", f"{PURL}PR_P63015-1"),
        ("PR_EXT:000012318", f"{PURL}PR_000012318"),
        ("GO_EXT:transcription", None),
        ("CHEBI_SO_EXT:DNA", None),
        ("javascript:alert(1)", None),
    ],
)
def test_entry_url(concept_id, url):
    assert find_entry_url(concept_id) == url


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_files_as_editors_save_them(tmp_path, line_end):
    path = tmp_path / "a"
    lines = ["", "T1\tX:1 0 2;5 7;\tab ... cd ", " ", "# note", "T2\tX:2 3 4"]
    path.write_bytes(line_end.join(lines).encode("utf-8-sig"))
    assert next(read_standoff(path)).mentions == [
        Mention(((0, 2), (5, 7)), "", "X:1"),
        Mention(((3, 4),), "", "X:2"),
    ]
    lines = ["", '{"text": "x", "meta": null}', " ", '{"text": "y", "meta": {"year": NaN}}']
    path.write_bytes(line_end.join(lines).encode("utf-8-sig"))
    assert list(read_jsonl_texts(path)) == [
        Document("a-1", "x"),
        Document("a-2", "y", meta={"year": None}),
    ]


@pytest.mark.parametrize(
    "line", ["T1\tX:1 5 2\tx", "T1\tX:1 0 2;5\tx", "T1\tX:1 0 2 5 7\tx", "N1\tReference T1 X:1\tx"]
)
def test_malformed_bionlp_line_is_refused(tmp_path, line):
    (tmp_path / "a").write_text(line)
    with pytest.raises(InputError, match="line 1"):
        list(read_standoff(tmp_path / "a"))


@pytest.mark.parametrize(
    ("concept", "message"),
    [
        ({"start": 2, "end": 2}, "a later end"),
        ({"start": "0", "end": 2}, "must be an integer"),
        ({"fragments": [0, 2]}, "a later end"),
        ({"start": 0, "end": 9}, "ends after the text"),
        ({"start": 0, "end": 3, "fragments": [[0, 2]]}, "disagree"),
        ({"start": 1, "end": 3, "text": "le"}, "the text there is 'en'"),
    ],
)
def test_jsonl_concept_with_wrong_offsets_is_refused(tmp_path, concept, message):
    record = {"text": "lens", "concepts": [{"id": "X:1", **concept}]}
    (tmp_path / "a").write_text(json.dumps(record))
    [error] = read_jsonl_mentions(tmp_path / "a")
    assert isinstance(error, InputError) and message in str(error)
