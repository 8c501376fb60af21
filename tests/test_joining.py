"""What joins mentions to other data: xrefs, sentences, data frames, and counts of pairs."""

import csv
import io
import json
import sys

import pytest
import spacy
import toy
from files import citation, pubmed, read, run, write
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook

from spacy_parallel_cr import InputError, Mention, load, set_mentions, to_dataframe
from spacy_parallel_cr.io.document import Passage
from spacy_parallel_cr.resolve.sentences import locate_mentions

pytestmark = pytest.mark.usefixtures("in_empty_folder")

ILL = {
    "ILL:1": "illness",
    "ILL:2": "eye disease\nis_a: ILL:1",
    "ILL:3": "aniridia\nis_a: ILL:2\nxref: MESH:D3\nxref: OMIM:3\nxref: DOID:3",
    "ILL:4": "cataract\nis_a: ILL:2",
    "ILL:5": "Pax6 syndrome\nis_a: ILL:1",
}
TEXT = "Pax6 causes aniridia and, e.g. in Fig. 2, cataract. Sox2 does not. =Aniridia needs Pax6."
FIRST = "Pax6 causes aniridia and, e.g. in Fig. 2, cataract."


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    nlp, folder = toy.blank(), tmp_path_factory.mktemp("joining")
    matcher = nlp.add_pipe("ontology_matcher")
    matcher.add_ontology("ILL", toy.write_obo(folder / "ill.obo", ILL))
    matcher.add_ontology("GENE", toy.write_obo(folder / "g.obo", {"G:1": "Pax6", "G:2": "Sox2"}))
    nlp.add_pipe("harmoniser", config={"strategy": "spans-first"})
    nlp.to_disk(folder / "pipeline")
    return folder / "pipeline"


@pytest.fixture
def annotate(model):
    def annotate(*arguments):
        result = run("annotate", "--model", model, *arguments)
        assert result.exit_code == 0, result.stderr
        return result

    return annotate


def read_table(text, separator="\t"):
    return list(csv.DictReader(io.StringIO(text), delimiter=separator))


def list_attributes(name):
    return [concept.get("attributes") for record in read(name) for concept in record["concepts"]]


@pytest.mark.parametrize("name", ["jsonl", "bioc-xml", "bioc-json", "brat", "docbin", "csv", "tsv"])
def test_xrefs_and_sentences_are_written_and_read_back(annotate, name):
    path = {"bioc-xml": "a.xml", "bioc-json": "a.json", "docbin": "a.spacy"}.get(name, f"a.{name}")
    annotate("--text", TEXT, "--xrefs", "omim, MSH", "--sentences", "--to", name, "--output", path)
    gene, disease, *_, last = list_attributes(path)
    if name in ("csv", "tsv"):
        assert disease.pop("sentence_text") == FIRST
    assert disease == {"xrefs": ["OMIM:3", "MESH:D3"], "sentence": [0, 51], "section": "text"}
    assert gene.get("xrefs", []) == []
    assert TEXT[slice(*last["sentence"])] == "=Aniridia needs Pax6."


def test_a_table_has_the_sentences_text_and_keeps_it_when_converted(annotate):
    annotate("--text", TEXT, "--xrefs", "MESH,OMIM", "--sentences", "--output", "a.csv")
    rows = read_table(run("convert", "a.csv", "--to", "tsv").stdout)
    assert dict(list(rows[1].items())[10:]) == {
        "xrefs": "MESH:D3|OMIM:3",
        "sentence": FIRST,
        "sentence_start": "0",
        "sentence_end": "51",
        "section": "text",
    }
    assert (rows[0]["xrefs"], rows[-1]["sentence"]) == ("", "'=Aniridia needs Pax6.")


def test_what_cannot_be_given_is_said(annotate):
    result = annotate("--text", TEXT, "--xrefs", "UMLS", "--to", "pubtator")
    assert "no place for what --xrefs" in result.stderr
    assert "equivalent in UMLS. They have DOID, MESH, OMIM." in result.stderr


def test_a_job_is_not_resumed_with_other_attributes(annotate, model):
    annotate(write("a.txt", TEXT), "--output", "out/")
    for option in ["--sentences"], ["--xrefs", "MESH"]:
        result = run("annotate", "a.txt", "--model", model, "--output", "out/", "--resume", *option)
        assert result.exit_code == 2 and option[0] in result.stderr


ARTICLE = """<article><front><article-meta><title-group><article-title>Pax6</article-title>
</title-group><abstract><p>and aniridia</p></abstract></article-meta></front><body><p>Sox2.</p>
<sec><title>Cataract</title><p>We lost Pax6.</p><fig><caption><p>Sox2.</p></caption></fig>
<p>Pax6 too.</p></sec></body></article>"""


@pytest.mark.parametrize(
    ("name", "content", "sections"),
    [
        ("a.nxml", ARTICLE, "title,abstract,paragraph,Cataract,Cataract,caption,Cataract"),
        ("a.csv", "title,abstract\nThe role of,Pax6.\n", "abstract"),
        (
            "a.txt",
            "Pax6.\r\nMethods\r\nSox2.\r\n\r\nPAST HISTORY:\r\nPax6.\n## Eyes\nPax6",
            "text,Methods,PAST HISTORY,Eyes",
        ),
    ],
    ids=["jats", "table", "text"],
)
def test_the_section_is_a_passages_type_or_its_heading(annotate, name, content, sections):
    record = json.loads(annotate(write(name, content), "--sentences", "--to", "jsonl").stdout)
    found = [concept["attributes"] for concept in record["concepts"]]
    assert [own["section"] for own in found] == sections.split(",")
    assert not any("\n" in record["text"][slice(*own["sentence"])] for own in found)


@pytest.mark.parametrize(
    "marked",
    [
        "It grew in E. coli vs. B. subtilis (Fig. 1A).| p53 did not.| β-catenin rose 1.5-fold.",
        "As Wu et al. (2019) showed, it needs NO.| Mice got 5 mg i.p. daily.| 12 died.",
        "It was lost.[1, 2]| BRCA1 is in cancer.12| TP53 rose 1.2 Gy.",
        "So say Wu et al.| They lack vitamin D.| Is it “true?”| Yes!",
        "A title|\nThe first line of a paragraph that is wrapped at a fixed\nwidth, and in\nBRCA1.",
        "Findings:|\n- rash|\n- fever|\n\n1. Rest well.|\n2. Drink.",
    ],
)
def test_sentences_end_where_a_reader_would_end_them(marked):
    text = marked.replace("|", "")
    mentions = [Mention(((n, n + 1),), "X") for n, letter in enumerate(text) if letter.isalpha()]
    spans = sorted({tuple(own["sentence"]) for own in locate_mentions(text, mentions).values()})
    assert [text[start:end] for start, end in spans] == [s.strip() for s in marked.split("|")]


@given(st.text("aB. \n?)1", min_size=1, max_size=40), st.data())
def test_a_sentence_holds_its_mention(text, data):
    spans = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
    mention = Mention((tuple(data.draw(spans)),), "X")
    passages = [Passage("title", *span) for span in data.draw(st.lists(spans, max_size=2))]
    start, end = locate_mentions(text, [mention], passages)[mention.key]["sentence"]
    assert 0 <= start <= mention.start < mention.end <= end <= len(text)


def test_load_and_the_harmonisers_config_give_the_same_attributes(tmp_path):
    options = {"sets": ["MONDO"], "xrefs": ["MESH"], "sentences": True}
    alone = spacy.blank("en")
    alone.add_pipe("harmoniser", config=options)
    for nlp in load(**options), alone:
        (entity,) = nlp("Hello. She has asthma.").ents
        wanted = {"xrefs": ["MESH:D001249"], "sentence": [7, 22], "section": "text"}
        assert entity._.concept_attributes == wanted


def test_a_data_frame_has_a_row_for_each_mention(model):
    pytest.importorskip("pandas")
    settings = {"components.harmoniser.sentences": True, "components.harmoniser.xrefs": "MESH"}
    nlp = spacy.load(model, config=settings)
    frame = to_dataframe(nlp.pipe([("Nothing.", "a"), (TEXT, "b")], as_tuples=True))
    row = frame.iloc[1].to_dict()
    assert len(frame) == 6 and TEXT[row["start"] : row["end"]] == row["text"] == "aniridia"
    assert (row["document"], row["xrefs"], row["sentence"]) == ("b", ["MESH:D3"], FIRST)
    assert list(to_dataframe(nlp.pipe(["Nothing.", "Sox2"]))["document"]) == [1]
    assert list(to_dataframe(nlp("Nothing.")).columns) == list(frame.columns[:10])
    set_mentions(
        doc := nlp("ab"), [m := Mention(((0, 2),), "X", "X:1")], attributes={m.key: {"id": 5}}
    )
    assert to_dataframe(doc).iloc[0]["id"] == "X:1"
    with pytest.raises(InputError, match="takes Docs"):
        to_dataframe([TEXT])


def test_a_data_frame_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(InputError, match=r"spacy-parallel-cr\[pandas\]"):
        to_dataframe([])


@pytest.fixture
def summarise(annotate, model):
    titles = {
        10001: TEXT,
        10002: "Pax6 syndrome. Pax6, Pax6 and cataract.",
        10003: "Sox2, aniridia.",
    }
    write("a.xml", pubmed(*(citation(*pair) for pair in titles.items())))
    annotate("a.xml", "--output", "a.jsonl")
    return lambda *arguments, name="a.jsonl": run("summarise", name, "--model", model, *arguments)


def pick(result, *columns):
    assert result.exit_code == 0, result.stderr
    return [" ".join(row[column] for column in columns) for row in read_table(result.stdout)]


COUNTS = "name_a", "name_b", "sentences", "documents"


def test_pairs_count_sentences_and_documents(summarise, annotate):
    result = summarise("--pairs", "GENE,ILL")
    assert pick(result, *COUNTS) == ["Pax6 cataract 2 2", "Pax6 aniridia 2 1", "Sox2 aniridia 1 1"]
    assert pick(result, "example_document", "example")[0] == f"10001 {FIRST}"
    assert len(pick(summarise("--pairs", "GENE,ILL", "--min-count", 2))) == 2
    assert pick(summarise("--pairs", "ILL"), *COUNTS) == ["aniridia cataract 1 1"]
    annotate("a.xml", "--sentences", "--output", "a.tsv")
    assert summarise("--pairs", "GENE,ILL", name="a.tsv").stdout == result.stdout


def test_pairs_list_their_sentences(summarise):
    rows = pick(
        summarise("--pairs", "ILL,GENE", "--sentences"), "id_a", "document", "section", "sentence"
    )
    assert rows[2:] == [
        "ILL:3 10001 title '=Aniridia needs Pax6.",
        "ILL:4 10002 title Pax6, Pax6 and cataract.",
        "ILL:3 10003 title Sox2, aniridia.",
    ]


def test_counts_roll_up_to_chosen_ancestors(summarise):
    result = summarise("--sets", "ILL", "--roll-up-to", "ill_1", "--roll-up-to", "ILL:2")
    assert pick(result, "name", "mentions", "documents") == ["illness 6 3", "eye disease 5 3"]
    result = summarise("--pairs", "GENE,ILL", "--roll-up-to", "ILL:2")
    assert pick(result, *COUNTS) == ["Pax6 eye disease 3 2", "Sox2 eye disease 1 1"]


def test_pairs_get_their_names_from_the_ontology_and_fill_a_workbook(summarise):
    run("convert", "a.jsonl", "--output", "a.pubtator")
    assert summarise("--pairs", "GENE,ILL", "--output", "p.xlsx", name="a.pubtator").exit_code == 0
    _, first, *_ = load_workbook("p.xlsx").active.values
    assert first[:8] == ("GENE", "G:1", "Pax6", "ILL", "ILL:4", "cataract", 2, 2)


def test_a_table_without_sentences_cannot_give_pairs(summarise, annotate):
    annotate("a.xml", "--output", "a.tsv")
    result = summarise("--pairs", "GENE,ILL", name="a.tsv")
    assert result.exit_code != 0 and "Annotate with --sentences" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--roll-up-to", "ILL:9"], "ILL:9: not a live concept"),
        (["--pairs", "A,B,C"], "two sets"),
        (["--pairs", "ILL", "--wordings"], "neither --wordings"),
        (["--sentences"], "--pairs A,B"),
    ],
)
def test_a_wrong_call_of_summarise_is_refused(summarise, arguments, message):
    result = summarise(*arguments)
    assert result.exit_code == 2 and message in result.stderr
