"""BioC, as XML and as JSON."""

import json
import warnings

import bioc
import pytest
from bioc import biocjson, biocxml
from hypothesis import given
from hypothesis import strategies as st

from spacy_parallel_cr.errors import InputError
from spacy_parallel_cr.io.document import Document, Passage
from spacy_parallel_cr.io.formats import json_records
from spacy_parallel_cr.io.formats.bioc_json import read_bioc_json, render_bioc_json
from spacy_parallel_cr.io.formats.bioc_xml import read_bioc_xml, render_bioc_xml
from spacy_parallel_cr.mentions import Mention

FLAVOURS = {
    "xml": (read_bioc_xml, render_bioc_xml, biocxml),
    "json": (read_bioc_json, render_bioc_json, biocjson),
}
each_flavour = pytest.mark.parametrize("flavour", FLAVOURS)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bioc")

    def read(content, flavour="json"):
        path = folder / f"in.{flavour}"
        path.write_bytes(content.encode())
        return list(FLAVOURS[flavour][0](path))

    return read


@pytest.fixture(params=FLAVOURS)
def read_records(request, read):
    """Reads records as the `bioc` library writes them."""

    def read_records(*records):
        collection = {"source": "", "date": "", "key": "", "infons": {}, "documents": records}
        content = FLAVOURS[request.param][2].dumps(biocjson.loads(json.dumps(collection)))
        return read(content, request.param)

    return read_records


def holder(**fields):
    return {"infons": {}, "annotations": [], "relations": [], **fields}


def record(*passages, id="1"):
    return holder(id=id, passages=passages)


def passage(offset, text, *annotations, **fields):
    return holder(**{"sentences": [], **fields}, offset=offset, text=text, annotations=annotations)


def annotation(text, *locations, **infons):
    locations = [{"offset": offset, "length": length} for offset, length in locations]
    return {"id": "1", "text": text, "locations": locations, "infons": infons}


def list_words(document):
    return [[document.text[a:b] for a, b in mention.fragments] for mention in document.mentions]


@st.composite
def documents(draw):
    text = draw(st.text(st.sampled_from('ab \n\r\t<&"]>β😀\0\x0c\x85\ud800\uffff'), max_size=30))
    names = st.text('aB1:<&"β |,%-', max_size=6)
    # A stand-off file has mentions and no text.
    offsets = st.integers(0, len(text) or 20)
    cuts = st.lists(offsets, min_size=2, max_size=6, unique=True).map(sorted)
    mentions = st.builds(
        Mention,
        cuts.map(lambda cuts: tuple(zip(cuts[::2], cuts[1::2]))),
        names.map(str.strip),
        names.map(str.strip),
        names,
        st.sampled_from([0.0, 0.1234, 1.0]),
        st.sampled_from([(), ("id_tagger", "ontology_matcher")]),
        st.just(()),
    )
    passages = st.builds(lambda kind, a, b: Passage(kind, *sorted([a, b])), names, offsets, offsets)
    values = st.one_of(st.text(), st.integers(), st.none(), st.lists(st.text(), max_size=2))
    return Document(
        draw(names.map(str.strip).filter(bool)),
        text,
        sorted(draw(st.lists(mentions, max_size=4))),
        draw(st.none() | st.lists(names, max_size=2)),
        draw(st.dictionaries(st.text(max_size=3) | st.just("parallel_cr"), values, max_size=3)),
        draw(st.lists(passages, max_size=3)),
        draw(st.booleans()),
    )


@each_flavour
@given(st.lists(documents(), max_size=2))
def test_round_trip(read, flavour, originals):
    found = read("".join(FLAVOURS[flavour][1](originals)), flavour)
    for document in found:
        document.mentions.sort()
    assert found == originals


@each_flavour
@given(documents().filter(lambda document: document.text))
def test_the_bioc_library_reads_and_validates_our_output(flavour, document):
    _, render, library = FLAVOURS[flavour]
    collection = library.loads("".join(render([document])))
    if all(len(mention.fragments) == 1 for mention in document.mentions):
        bioc.validate(collection)
    [found] = collection.documents
    fragments = [
        tuple((location.offset, location.end) for location in annotation.locations)
        for passage in found.passages
        for annotation in passage.annotations
    ]
    assert found.id == document.id
    assert sorted(fragments) == [mention.fragments for mention in document.mentions]


def test_an_ordinary_document_needs_no_private_infon():
    passages = [Passage("title", 0, 4), Passage("abstract", 5, 10)]
    document = Document("1", "Eye.\nLens.", [Mention(((5, 9),), "UBERON")], passages=passages)
    assert "parallel_cr" not in "".join(render_bioc_xml([document]))


def test_passage_offsets_count_from_the_start_of_the_document(read_records):
    title = passage(0, "Eye growth.", infons={"type": "title"})
    lens = annotation("Lens", (12, 4), type="UBERON", identifier="UBERON:1")
    abstract = passage(12, "Lens cells divide.", lens, infons={"type": "abstract"})
    [document] = read_records(record(title, abstract))
    assert document.text == "Eye growth.\nLens cells divide."
    assert document.passages == [("title", 0, 11), ("abstract", 12, 30)]
    assert document.mentions == [Mention(((12, 16),), "UBERON", "UBERON:1")]


def test_sentences_and_several_locations(read_records):
    cells = annotation("ES [...] cells", (20, 5), (5, 2))
    sentences = [passage(0, "Eye."), passage(5, "ES and somatic cells", cells)]
    [document] = read_records(record(passage(0, "", sentences=sentences)))
    assert document.text == "Eye. ES and somatic cells"
    assert list_words(document) == [["ES", "cells"]]


@pytest.mark.parametrize(("first", "unit"), [("β", "bytes"), ("𝛽", "UTF-16")])
def test_offsets_in_other_units_are_read_right_with_a_warning(read_records, first, unit):
    title = passage(0, f"{first}-actin and tubulin", annotation("tubulin", (13, 7)))
    with pytest.warns(UserWarning, match=unit):
        [document] = read_records(record(title, passage(21, "Eye", annotation("Eye", (21, 3)))))
    assert document.text == f"{first}-actin and tubulin\nEye"
    assert [mention.fragments for mention in document.mentions] == [((12, 19),), ((20, 23),)]


@pytest.mark.parametrize(
    ("infons", "ids"),
    [
        ({"MESH": "D1|D2"}, ["D1", "D2"]),
        ({"NCBI Gene": "1;2"}, ["1", "2"]),
        ({"type": "SNP", "SNP": "rs1"}, ["rs1"]),
        ({"concept_id": "-1"}, [""]),
        ({"cui": "C1", "identifier": "X:1"}, ["X:1"]),
    ],
)
def test_concept_ids(read_records, infons, ids):
    [document] = read_records(record(passage(0, "Eye", annotation("Eye", (0, 3), **infons))))
    assert [mention.id for mention in document.mentions] == ids


@pytest.mark.parametrize(
    ("unread", "message"),
    [(annotation("Eye", (0, 3), code="X:1"), "infon code"), (annotation(""), "mark no text")],
)
def test_what_is_not_read_gets_a_warning(read_records, unread, message):
    with pytest.warns(UserWarning, match=message):
        read_records(record(passage(0, "Eye", unread)))


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (passage(5, "Lens", annotation("Iris", (0, 4))), "the text there is 'Eye.'"),
        (passage(5, "Lens", annotation("", (5, 9))), "ends after the text"),
        (passage(5, "Lens", annotation("Eye Iris", (0, 3), (5, 4))), "the text there"),
        (passage(-1, "Lens"), "whole number"),
        (passage(10**12, "Lens", annotation("Iris", (0, 4))), "far beyond"),
    ],
)
def test_offsets_that_disagree_with_the_text_are_an_error(read_records, second, message):
    good = record(passage(0, "Eye."))
    before, error, after = read_records(good, record(passage(0, "Eye."), second, id="bad"), good)
    assert before == after == Document("1", "Eye.")
    assert ", line " in str(error) and "'bad'" in str(error) and message in str(error)


@each_flavour
def test_a_faulty_annotation_does_not_keep_the_text_from_being_read(tmp_path, flavour):
    reader, render, _ = FLAVOURS[flavour]
    content = "".join(render([Document("1", "The eye.", [Mention(((4, 7),), "UBERON")])]))
    path = tmp_path / "in"
    path.write_text(content.replace("The eye.", "An eye."))
    assert list(reader(path, texts_only=True)) == [Document("1", "An eye.")]


@pytest.mark.parametrize("chunk_size", [3, 1 << 16])
@pytest.mark.parametrize(
    "layout",
    [
        '\ufeff{"version": 1.0, "documents": [D, D], "infons": {"documents": "]"}}',
        '[{"documents": [D]}, {"documents": [D]}]',
        '{"PubTator3": [D, D]}',
        "[D, D]",
        "D\r\nD\r\n",
    ],
)
def test_json_layouts(read, monkeypatch, layout, chunk_size):
    monkeypatch.setattr(json_records, "_CHUNK_SIZE", chunk_size)
    text = 'An "eye" }] \\'
    content = layout.replace("D", json.dumps(record(passage(0, text), id=1)))
    assert read(content) == [Document("1", text)] * 2


@pytest.mark.parametrize(
    "bad",
    ["null", '{"id": "2"}', '{"passages": []}', '{"id": 2, "passages": [{}]}'],
)
def test_a_bad_json_record_is_named_and_the_rest_are_read(read, bad):
    good = json.dumps(record(passage(0, "Eye.")))
    before, error, after = read(f'{{"documents": [\n{good},\n{bad},\n{good}]}}')
    assert before == after == Document("1", "Eye.")
    assert "in.json, line 3: " in str(error)


def test_a_json_record_that_is_nested_too_deep_costs_only_itself(read):
    good = json.dumps(record(passage(0, "Eye.")))
    deep = f'{{"id": "2", "passages": [], "infons": {{"a": {"[" * 100_000}{"]" * 100_000}}}}}'
    error, after = read(f'{{"documents": [\n{deep},\n{good}]}}')
    assert "in.json, line 2: " in str(error) and after == Document("1", "Eye.")


@pytest.mark.parametrize("bad", [b'{"id": "2",}', b'"\xe9"', b'"\t"', b"1" * 5000])
def test_a_fault_in_the_json_is_named_and_earlier_records_are_read(tmp_path, bad):
    good = json.dumps(record(passage(0, "Eye."))).encode()
    (tmp_path / "in.json").write_bytes(b'{"documents": [\n%s,\n%s,\n%s]}' % (good, bad, good))
    documents = read_bioc_json(tmp_path / "in.json")
    assert next(documents) == Document("1", "Eye.")
    with pytest.raises(InputError, match="in.json, line 3: not (JSON|UTF-8)"):
        next(documents)


@pytest.mark.parametrize("chunk_size", [3, 1 << 16])
def test_json_as_python_writes_it(read, monkeypatch, chunk_size):
    monkeypatch.setattr(json_records, "_CHUNK_SIZE", chunk_size)
    text = 'Scores: NaN, "NaN", -Infinity \\ \ud800A'
    infons = {"missing": [float("nan"), float("-inf")], "count": 10**40, "share": 0.1}
    [document] = read(json.dumps(record(passage(0, text)) | {"infons": infons}))
    assert document == Document("1", text, meta=infons | {"missing": [None, None]})


@pytest.mark.parametrize("content", ["", "Eye.", '{"documents": [{"id": "1', '{"documents": ['])
def test_json_that_does_not_end_is_an_error(read, content):
    with pytest.raises(InputError, match="in.json"):
        read(content)


@each_flavour
def test_no_text_or_annotation_of_the_samples_is_lost(data_folder, flavour):
    reader, _, library = FLAVOURS[flavour]
    paths = list(data_folder.glob(f"samples/*.bioc.{flavour}"))
    assert paths
    for path in paths:
        with warnings.catch_warnings(action="ignore"):
            found = list(reader(path))
        expected = library.loads(path.read_text("utf-8")).documents
        for document, original in zip(found, expected, strict=True):
            holders = [each for p in original.passages for each in (p, *p.sentences)]
            text = "".join(each.text or "" for each in holders)
            assert "".join(document.text.split()) == "".join(text.split())
            stated = [a.text for each in (*holders, original) for a in each.annotations]
            assert sorted(map(" [...] ".join, list_words(document))) == sorted(stated)
