"""Attributes of mentions, on a Doc and in files."""

import csv
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import lxml.html
import pytest
import spacy
from hypothesis import example, given, settings
from hypothesis import strategies as st
from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab
from typer.testing import CliRunner

from spacy_parallel_cr import InputError, Mention, get_mentions, realign_mentions, set_mentions
from spacy_parallel_cr.cli.main import app
from spacy_parallel_cr.io.document import Document
from spacy_parallel_cr.io.inputs import read_annotated
from spacy_parallel_cr.io.outputs import Output
from spacy_parallel_cr.io.spans import get_attributes, report_mentions, set_entities
from spacy_parallel_cr.mentions import Found

TEXT = "BRAF V600E in thyroid cancer"
HUMAN, MOUSE = (Mention(((0, 4),), "Gene", f"NCBIGene:{n}") for n in (673, 109880))
VARIANT = Mention(((5, 10),), "Variant")
DISEASE = Mention(((14, 28),), "Disease", "MESH:D013964")
MENTIONS = [MOUSE, HUMAN, VARIANT, DISEASE]
ATTRIBUTES = {
    HUMAN.key: {"taxon": "NCBITaxon:9606"},
    MOUSE.key: {"taxon": "NCBITaxon:10090"},
    VARIANT.key: {"gene": "NCBIGene:673", "negated": False, "sentence": [0, 28]},
}
DOCUMENT = Document("a", TEXT, MENTIONS, attributes=ATTRIBUTES)
KEEPING = ["jsonl", "tsv", "csv", "bioc-xml", "bioc-json", "brat", "docbin"]


class Quoter:
    """Gives each mention its words as an attribute."""

    attribute_names = ("words", "rare")

    def __call__(self, doc):
        mentions = get_mentions(doc)
        attributes = {m.key: {"words": doc.text[m.start : m.end]} for m in mentions}
        set_mentions(doc, mentions, sets=["EYE"], attributes=attributes)
        return doc


Language.factory("test_quoter", func=lambda nlp, name: Quoter())


@pytest.fixture(autouse=True)
def _work_in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def doc():
    doc = spacy.blank("en")(TEXT)
    set_mentions(doc, reversed(MENTIONS), attributes=ATTRIBUTES)
    set_entities(doc)
    return doc


@pytest.fixture
def nlp(tmp_path):
    (tmp_path / "eye.tsv").write_text("EYE:1\tretina\nEYE:2\toptic nerve\n")
    nlp = spacy.blank("en")
    nlp.add_pipe("ontology_matcher", config={"ontologies": {"EYE": str(tmp_path / "eye.tsv")}})
    nlp.add_pipe("harmoniser", config={"strategy": "spans-first"})
    nlp.add_pipe("test_quoter")
    return nlp


def list_attributes(spans):
    return [span._.concept_attributes for span in spans]


def merge_tokens(doc):
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[3:5])
    return realign_mentions(doc)


@pytest.mark.parametrize(
    "copy",
    [
        Doc.copy,
        lambda doc: Doc(Vocab()).from_bytes(doc.to_bytes()),
        lambda doc: next(DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(Vocab())),
        merge_tokens,
    ],
    ids=["copy", "bytes", "DocBin", "realigned"],
)
def test_spans_and_entities_have_their_own_attributes(doc, copy):
    doc = copy(doc)
    expected = [ATTRIBUTES.get(mention.key, {}) for mention in MENTIONS]
    assert get_attributes(doc) == ATTRIBUTES
    assert list_attributes(doc.spans["concepts"]) == expected
    assert list_attributes(doc.ents) == [expected[0], *expected[2:]]
    assert doc[2:3]._.concept_attributes == {}


def test_attributes_follow_an_edited_group(doc):
    doc.spans["concepts"] = [*list(doc.spans["concepts"])[1:2], Span(doc, 2, 3, "Word")]
    assert get_attributes(doc) == {HUMAN.key: ATTRIBUTES[HUMAN.key]}


def test_mentions_that_are_stored_again_keep_their_attributes_unless_given_others(doc):
    set_mentions(doc, [VARIANT, HUMAN._replace(id="NCBIGene:1")])
    assert list_attributes(doc.ents) == [{}, ATTRIBUTES[VARIANT.key]]
    set_mentions(doc, [VARIANT], attributes={})
    assert get_attributes(doc) == {}


def test_a_value_that_json_cannot_hold_is_refused(doc):
    with pytest.raises(InputError, match=r"\(\(5, 10\),\).*set is not JSON"):
        set_mentions(doc, [VARIANT], attributes={VARIANT.key: {"xrefs": {"a"}}})


def test_a_second_harmoniser_replaces_the_attributes_of_its_own_sets_alone():
    doc = spacy.blank("en")(TEXT)
    first = Found([HUMAN, VARIANT], ["Gene", "Variant"], ATTRIBUTES)
    report_mentions(doc, first, "concepts", "first", overwrite=False)
    report_mentions(doc, Found([VARIANT], ["Variant"]), "concepts", "second", overwrite=False)
    assert list_attributes(doc.ents) == [ATTRIBUTES[HUMAN.key], {}]


def test_attributes_come_back_from_other_processes(nlp):
    docs = nlp.pipe(["retina", "an optic nerve"], n_process=2, batch_size=1)
    found = [list_attributes(doc.ents) for doc in docs]
    assert found == [[{"words": "retina"}], [{"words": "optic nerve"}]]


def test_attributes_come_back_from_the_expanded_text(nlp):
    nlp.add_pipe("abbreviation_expander", first=True)
    nlp.add_pipe("abbreviation_restorer")
    doc = nlp("The optic nerve (ON) and the retina.")
    words = {entity.text: entity._.concept_attributes["words"] for entity in doc.ents}
    assert words == {"optic nerve": "optic nerve", "ON": "optic nerve", "retina": "retina"}


def write(documents, path, format_name=None, **options):
    Output(Path(path), format_name, []).write(documents, pytest.fail, **options)


def read(path):
    return list(read_annotated([Path(path)], None, pytest.fail, pytest.fail))


def run(arguments):
    result = CliRunner().invoke(app, arguments.split(), catch_exceptions=False)
    assert (result.exit_code, result.stderr) == (0, "")
    return result.stdout


WORDS = st.text("a β\t\n\0\x85\xa0\"',;|=-%20[]", max_size=5)
NAMES = WORDS.filter(bool) | st.sampled_from(["gene", "Score", "type", "id", "_text", "%41"])
LOOKALIKES = st.sampled_from(["true", "FALSE", "null", "9606", "1.10", "NaN", '"a"', "[]", "-1"])
VALUES = st.recursive(
    WORDS | LOOKALIKES | st.booleans() | st.integers() | st.floats(-9, 9) | st.none(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=3,
)


@settings(max_examples=60)
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("format_name", KEEPING)
@given(st.lists(st.dictionaries(NAMES, VALUES, max_size=3), min_size=1, max_size=3))
@example([{"note": "like PubTator's 1|a|"}])
def test_round_trip(format_name, drawn):
    described = list(zip([Mention(((0, 4),), "Gene"), HUMAN, MOUSE], drawn))
    document = Document("a", TEXT).with_mentions(described)
    with TemporaryDirectory() as folder:
        write([document], Path(folder, "out"), format_name)
        [copy] = read(Path(folder, "out"))
    assert sorted(copy.mentions) == sorted(document.mentions)
    # As JSON, since 1 equals True.
    written = [json.dumps(copy.attributes.get(m.key, {}), sort_keys=True) for m, _ in described]
    assert written == [json.dumps(own, sort_keys=True) for own in drawn]


def test_a_table_has_a_column_for_an_attribute_that_only_a_later_document_has():
    write([Document("b", TEXT, [DISEASE]), DOCUMENT], "a.jsonl")
    rows = [line.split("\t")[9:] for line in run("convert a.jsonl --to tsv").splitlines()]
    assert rows == [
        ["fragments", "taxon", "gene", "negated", "sentence", "sentence_start", "sentence_end"],
        ["14..28", "", "", "", "", "", ""],
        ["0..4", "NCBITaxon:10090", "", "", "", "", ""],
        ["0..4", "NCBITaxon:9606", "", "", "", "", ""],
        ["5..10", "", "NCBIGene:673", "false", TEXT[:28], "0", "28"],
        ["14..28", "", "", "", "", "", ""],
    ]


def test_a_table_with_named_columns_is_streamed_and_says_what_it_leaves_out(capfd):
    def documents():
        yield DOCUMENT
        lines = capfd.readouterr().out.splitlines()
        assert len(lines) == 5 and lines[0].endswith("fragments\ttaxon\tgene\tnegated\tunused")

    with pytest.warns(UserWarning, match="no column for the attribute 'sentence'"):
        write(documents(), "-", "tsv", attribute_names=["taxon", "gene", "negated", "unused"])


def test_other_programs_see_attributes_in_each_format_s_own_way():
    write([DOCUMENT], "a.jsonl")
    concepts = json.loads(Path("a.jsonl").read_text())["concepts"]
    assert concepts[1]["attributes"] == {"taxon": "NCBITaxon:9606"}
    assert "attributes" not in concepts[3]
    assert '<infon key="taxon">NCBITaxon:9606</infon>' in run("convert a.jsonl --to bioc")
    run("convert a.jsonl --to brat --output brat")
    assert "A2\ttaxon T2 NCBITaxon:9606\n" in Path("brat/a.ann").read_text()
    _, header, *rows = run("convert a.jsonl").splitlines()
    assert rows[2][header.index("gene") :].split() == f"NCBIGene:673 false {TEXT[:28]} 0 28".split()
    titles = lxml.html.fromstring(run("convert a.jsonl --to html")).xpath("//@title")
    assert sum(title.endswith("\ntaxon: NCBITaxon:9606") for title in titles) == 1


def test_other_programs_attributes_are_read():
    Path("a.txt").write_text(TEXT)
    lines = ["T1\tGene 0 4\tBRAF", "A1\tnegated T1", "A2\tnote T1 1.10", "A3\tSpeculation E1"]
    Path("a.ann").write_text("\n".join(lines))
    Path("b.csv").write_text(",document,start,end,negated,note,empty\n0,b,0,4,TRUE,1.10,\n")
    infons = {"type": "Gene", "gene": "673", "negated": True, "note": "1.10", "empty": None}
    annotation = {"infons": infons, "locations": [{"offset": 0, "length": 4}]}
    passage = {"offset": 0, "text": TEXT, "annotations": [annotation]}
    Path("c.bioc.json").write_text(json.dumps({"id": "c", "passages": [passage]}))
    records = run("convert a.ann b.csv c.bioc.json --set Gene --to jsonl").splitlines()
    found = [json.loads(record)["concepts"][0]["attributes"] for record in records]
    assert found == [{"negated": True, "note": "1.10"}] * 3


@pytest.mark.parametrize(
    ("attributes", "message"), [([1], '"attributes" must be an object'), ({"": 1}, "no name")]
)
def test_malformed_attributes_are_named(attributes, message):
    concept = {"start": 0, "end": 4, "attributes": attributes}
    Path("a.jsonl").write_text(json.dumps({"text": TEXT, "concepts": [concept]}))
    result = CliRunner().invoke(app, ["convert", "a.jsonl"])
    assert result.exit_code == 1 and "a.jsonl, line 1" in result.stderr
    assert message in result.stderr


def test_workers_and_resumed_shards_keep_attributes(nlp):
    nlp.to_disk("model")
    Path("in").mkdir()
    Path("in/a.txt").write_text("The retina.")
    command = "annotate in --model model --workers 2 --to csv --output out/ --resume"
    run(command)
    Path("in/b.txt").write_text("An optic nerve.")
    assert CliRunner().invoke(app, command.split()).exit_code == 0
    tables = [path.read_text().splitlines() for path in sorted(Path("out").glob("*.csv"))]
    words = [row["words"] for table in tables for row in csv.DictReader(table)]
    assert words == ["retina", "optic nerve"]
