"""What we write, other people's readers read, and it follows each format's own rules."""

import io
import json
import re
from pathlib import Path

import bioc
import pandas
import pytest
from bioc import biocjson, biocxml, brat
from files import citation, pubmed, read, run, write
from lxml import etree

pytestmark = pytest.mark.usefixtures("in_empty_folder")
TEXT = 'Eye "growth".\nThe β-cell # of the spinal\ncord. ES and somatic cells.  NA\n'


def describe(words, set_name, concept_id, **attributes):
    fragments = [[TEXT.rindex(word), TEXT.rindex(word) + len(word)] for word in words]
    concept = {"fragments": fragments, "set": set_name, "id": concept_id, "name": "a, b"}
    return concept | {"attributes": attributes}


CONCEPTS = [
    describe(["Eye"], "UBERON", "UBERON:1", negated=True),
    describe(["β-cell"], "CellLine", "CVCL_1", xrefs=["A:1", "B:2"]),
    describe(["spinal\ncord"], "UBERON", "UBERON:2"),
    describe(["ES", "cells"], "CL", "CL:1"),
    describe(["NA"], "Chemical", ""),
]
FRAGMENTS = [list(map(tuple, concept["fragments"])) for concept in CONCEPTS]
COVERING = [[(own[0][0], own[-1][1])] for own in FRAGMENTS]
IDS = [concept["id"] for concept in CONCEPTS]


@pytest.fixture
def bconv():
    return pytest.importorskip("bconv", reason="pip install nltk, and bconv with --no-deps")


def write_as(format_name, concepts=CONCEPTS):
    passages = [{"type": "title", "start": 0, "end": 13}]
    record = {"id": "1", "text": TEXT, "passages": passages, "concepts": concepts}
    write("in.jsonl", f'{json.dumps(record)}\n{{"id": "2", "text": "Nothing."}}\n')
    assert run("convert", "in.jsonl", "--to", format_name, "--output", "out").exit_code == 0
    return Path("out")


@pytest.mark.parametrize(
    ("format_name", "expected", "key", "labels"),
    [
        ("bioc-xml", FRAGMENTS, "identifier", [*IDS[:4], None]),
        ("bioc-json", FRAGMENTS, "identifier", [*IDS[:4], None]),
        ("pubtator", COVERING, "cui", [*IDS[:4], "-1"]),
        ("conll", COVERING, "type", [*IDS[:4], "Chemical"]),
    ],
)
def test_bconv(bconv, format_name, expected, key, labels):
    options = {"byte_offsets": False} if "bioc" in format_name else {}
    path = write_as(format_name)
    first, second = bconv.load(path, format_name.replace("-", "_"), "collection", **options)
    entities = list(first.iter_entities())
    assert (first.id, second.id, second.text.strip()) == ("1", "2", "Nothing.")
    assert [list(map(tuple, entity.spans)) for entity in entities] == expected
    assert [entity.metadata.get(key) for entity in entities] == labels


@pytest.mark.parametrize(("name", "library"), [("bioc-xml", biocxml), ("bioc-json", biocjson)])
def test_bioc(name, library):
    first, _ = library.loads(write_as(name).read_text("utf-8")).documents
    annotations = [one for passage in first.passages for one in passage.annotations]
    assert [[(at.offset, at.end) for at in one.locations] for one in annotations] == FRAGMENTS
    # Its validator refuses any discontinuous annotation that is written as BioC's authors do.
    unbroken = [concept for concept in CONCEPTS if len(concept["fragments"]) == 1]
    bioc.validate(library.loads(write_as(name, unbroken).read_text("utf-8")))


# The order of children that BioC's DTD requires.
CHILDREN = {
    "collection": "source date key( infon)*( document)+",
    "document": "id( infon)*( passage)+",
    "passage": "(infon )*offset text( annotation)*",
    "annotation": "(infon )*(location )*text",
}


def test_bioc_xml_has_the_elements_of_its_dtd():
    for element in etree.parse(write_as("bioc-xml")).iter():
        assert re.fullmatch(CHILDREN.get(element.tag, ""), " ".join(own.tag for own in element))


@pytest.mark.parametrize(("name", "library"), [("a.bioc.xml", biocxml), ("a.bioc.json", biocjson)])
def test_bioc_keeps_pubmeds_deletions(name, library):
    write("in.xml", pubmed(citation(1, "Eye."), deleted=[2]))
    assert run("convert", "in.xml", "--output", name).stderr == ""
    assert read(name) == read("in.xml")
    deleted = library.loads(Path(name).read_text("utf-8")).documents[1]
    assert (deleted.id, deleted.infons["deleted"]) == ("2", "true")


@pytest.mark.parametrize(("name", "separator"), [("csv", ","), ("tsv", "\t")])
def test_pandas_reads_a_table_and_we_read_what_it_writes(name, separator):
    frame = pandas.read_csv(write_as(name), sep=separator, keep_default_na=False)
    assert (list(frame["id"]), list(frame["text"])[-1]) == (IDS, "NA")
    assert [[span] for span in zip(frame["start"], frame["end"])] == COVERING
    frame.to_csv("again.csv", index=False)
    assert read("again.csv") == read("out")


def test_pandas_reads_json_lines():
    frame = pandas.read_json(io.StringIO(write_as("jsonl").read_text("utf-8")), lines=True)
    assert (frame["text"][0], [own["id"] for own in frame["concepts"][0]]) == (TEXT, IDS)


def test_brat_follows_its_rules():
    folder = write_as("brat")
    text, lines = ((folder / name).read_text("utf-8") for name in ("1.txt", "1.ann"))
    entities = brat.loads(text, lines).entities
    assert len(entities) == len(CONCEPTS)
    for entity in entities:
        pieces = [text[span.begin : span.end] for span in sorted(entity.locations)]
        assert entity.text == " ".join(pieces)
    links = re.findall(r"(?m)^N\d+\tReference T\d+ ([^\s:]+:\S+)\ta, b$", lines)
    assert links == ["UBERON:1", "ID:CVCL_1", "UBERON:2", "CL:1"]
    settings = (folder / "annotation.conf").read_text("utf-8")
    sections = dict(re.findall(r"(?m)^\[(\w+)\]\n([^\[]*(?:(?<!\n)\[[^\[]*)*)", settings))
    assert list(sections) == ["entities", "relations", "events", "attributes"]
    assert set(sections["entities"].split()) == {entity.type for entity in entities}
    declared = dict(re.findall(r"(\S+)\tArg:<ENTITY>, Value:([^\s,]+)\n", sections["attributes"]))
    used = re.findall(r"(?m)^A\d+\t(\S+) T\d+ (\S+)$", lines)
    assert len(used) == 2 and all(value in declared[name].split("|") for name, value in used)
    back = read(folder)[0]["concepts"]
    assert [(c["fragments"], c["id"], c.get("attributes", {})) for c in back] == [
        (c["fragments"], c["id"], c["attributes"]) for c in CONCEPTS
    ]
