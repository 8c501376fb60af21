"""Attributes of mentions, on a Doc and in files."""

import pytest
import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

from spacy_parallel_cr import InputError, Mention, get_mentions, realign_mentions, set_mentions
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


class Quoter:
    """Gives each mention its words as an attribute."""

    attribute_names = ("words", "rare")

    def __call__(self, doc):
        mentions = get_mentions(doc)
        attributes = {m.key: {"words": doc.text[m.start : m.end]} for m in mentions}
        set_mentions(doc, mentions, sets=["EYE"], attributes=attributes)
        return doc


Language.factory("test_quoter", func=lambda nlp, name: Quoter())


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
