import pickle

import pytest
import spacy
import toy
from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

from spacy_parallel_cr import InputError, Mention, get_mentions, set_mentions
from spacy_parallel_cr.io.spans import get_sets, set_entities

TEXT = "ES and somatic cells in a postnatal nucleus"
STEM = Mention(((0, 2), (15, 20)), "CELL", "CELL:1", "stem cell", 0.9, ("id_tagger",))
SOMATIC = Mention(((7, 20),), "CELL", "CELL:2", "somatic cell", 0.5, (), (("CELL:3", 0.25),))
BIRTH = Mention(((30, 35),), "PROCESS", "PROCESS:1", "birth")
ORGANELLE = Mention(((36, 43),), "PART", "PART:1", "cell nucleus", 0.75)
BRAIN_REGION = Mention(((36, 43),), "ORGAN", "ORGAN:1", "neural nucleus", 0.25)
MENTIONS = [STEM, SOMATIC, BIRTH, BRAIN_REGION, ORGANELLE]


@pytest.fixture
def doc():
    doc = spacy.blank("en")(TEXT)
    set_mentions(doc, reversed(MENTIONS), sets=["CELL", "PROCESS", "PART", "ORGAN", "GENE"])
    set_entities(doc)
    return doc


def test_mentions_come_back_in_text_order(doc):
    assert get_mentions(doc) == MENTIONS


def test_spans_cover_whole_tokens_and_fragments_stay_exact(doc):
    assert [(span.text, span._.fragments) for span in doc.spans["concepts"]][:3] == [
        ("ES and somatic cells", [(0, 2), (15, 20)]),
        ("somatic cells", [(7, 20)]),
        ("postnatal", [(30, 35)]),
    ]


def test_spans_with_the_same_offsets_keep_their_own_values(doc):
    spans = [span for span in doc.spans["concepts"] if span.text == "nucleus"]
    assert [(s.label_, s.kb_id_, s._.concept_name, s._.concept_score) for s in spans] == [
        ("ORGAN", "ORGAN:1", "neural nucleus", 0.25),
        ("PART", "PART:1", "cell nucleus", 0.75),
    ]


def test_kb_ents_ranks_the_concept_before_its_alternatives(doc):
    assert doc.ents[0]._.kb_ents == [("CELL:2", 0.5), ("CELL:3", 0.25)]


def test_a_linker_can_assign_kb_ents(doc):
    doc[1:2]._.kb_ents = [("C1", 0.5)]
    assert doc[1:2]._.kb_ents == [("C1", 0.5)]


@pytest.mark.parametrize(
    ("winner", "loser"),
    [
        (Mention(((15, 20),), "B", "x", score=0.1), Mention(((0, 2), (7, 20)), "A", "y")),
        (Mention(((7, 20),), "B", "x", score=0.1), Mention(((7, 14),), "A", "y")),
        (Mention(((7, 20),), "B", "x", score=0.6), Mention(((7, 20),), "A", "y", score=0.5)),
    ],
    ids=["contiguous", "longer", "higher score"],
)
def test_entities_prefer(doc, winner, loser):
    set_mentions(doc, [winner, loser])
    set_entities(doc)
    assert [entity.kb_id_ for entity in doc.ents] == ["x"]


@pytest.mark.parametrize(
    "copy",
    [
        lambda doc: Doc(Vocab()).from_bytes(doc.to_bytes()),
        lambda doc: pickle.loads(pickle.dumps(doc)),
        lambda doc: next(DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(Vocab())),
        Doc.copy,
    ],
    ids=["bytes", "pickle", "DocBin", "copy"],
)
def test_everything_survives(doc, copy):
    restored = copy(doc)
    assert get_mentions(restored) == MENTIONS
    assert get_sets(restored) == get_sets(doc)
    assert toy.describe(restored) == toy.describe(doc)


def test_plain_entities_are_read_as_mentions():
    doc = spacy.blank("en")(TEXT)
    doc.ents = [Span(doc, 2, 4, "CELL", kb_id="CELL:2")]
    assert get_mentions(doc) == [Mention(((7, 20),), "CELL", "CELL:2")]
    assert (doc.ents[0]._.concept_name, doc.ents[0]._.kb_ents) == (None, [])
    assert get_mentions(doc, "span_tagger") == []


def test_a_span_that_a_user_appends_is_read(doc):
    doc.spans["concepts"].append(Span(doc, 1, 2, "WORD", kb_id="WORD:1"))
    assert get_mentions(doc) == [*MENTIONS, Mention(((3, 6),), "WORD", "WORD:1")]


def test_a_newer_format_is_refused(doc):
    doc.spans["concepts"].attrs["version"] += 1
    with pytest.raises(InputError, match="Upgrade"):
        get_mentions(doc)


@pytest.mark.parametrize(
    "fragments", [((36, 44),), ((50, 55),), ((-1, 2),), ((7, 7),), ((9, 7),), ((15, 20), (0, 2))]
)
def test_offsets_that_do_not_fit_the_text_are_refused(doc, fragments):
    with pytest.raises(InputError, match="CELL:9.*43 characters"):
        set_mentions(doc, [SOMATIC, Mention(fragments, "CELL", "CELL:9")])
