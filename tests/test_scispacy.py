import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
import spacy
import toy
from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

import spacy_parallel_cr
from spacy_parallel_cr import get_mentions, set_mentions

needs_scispacy = pytest.mark.skipif(not find_spec("scispacy"), reason="needs the extra `scispacy`")
# The detector warns of its own matcher in a text with no abbreviation.
pytestmark = pytest.mark.filterwarnings(r"ignore:\[W036\]")

INSIDE_WORDS = "Pax6-positive cells of the postnatal mouse retina, and (Shh)-expressing ES cells."
# Our own rules take no short form that has a word in lower case.
DETECTED = "The dorsal root ganglion (DR ganglion) was cut. Each DR ganglion was small."
GANGLION = ("DR ganglion", "UBERON:0000044")


@pytest.fixture(scope="module")
def own():
    return spacy_parallel_cr.load()


@pytest.fixture(scope="module")
def hosts():
    """Our components after scispaCy's tokenizer."""
    from scispacy.custom_tokenizer import combined_rule_tokenizer

    one_line = spacy.blank("en")
    one_line.add_pipe("harmoniser")
    pipelines = {"one line": one_line, "all components": spacy_parallel_cr.load()}
    for nlp in pipelines.values():
        nlp.tokenizer = combined_rule_tokenizer(nlp)
    return pipelines


@pytest.fixture(params=["one line", "all components"])
def host(request, hosts):
    nlp = hosts[request.param]
    yield nlp
    if nlp.has_pipe("abbreviation_detector"):
        nlp.remove_pipe("abbreviation_detector")


def add_detector(nlp, make_serializable=False):
    import scispacy.abbreviation  # noqa: F401 (registers the factory)

    config = {"make_serializable": make_serializable}
    return nlp.add_pipe("abbreviation_detector", first=True, config=config)


@needs_scispacy
def test_its_tokens_stay_and_the_mentions_are_those_of_our_tokens(own, host):
    doc = host(INSIDE_WORDS)
    assert [token.text for token in doc] == [token.text for token in host.make_doc(INSIDE_WORDS)]
    assert get_mentions(doc) == get_mentions(own(INSIDE_WORDS))
    assert (doc.ents[0].text, doc.ents[0]._.fragments) == ("Pax6-positive", [(0, 4)])


@needs_scispacy
@pytest.mark.parametrize("make_serializable", [False, True], ids=["spans", "dicts"])
def test_a_short_form_that_only_the_detector_finds_gets_its_concept(host, make_serializable):
    assert GANGLION not in toy.found(host(DETECTED))
    add_detector(host, make_serializable)
    assert toy.found(host(DETECTED)).count(GANGLION) == 2


@needs_scispacy
def test_a_detector_that_runs_between_two_readings_counts(host):
    doc = host(DETECTED)
    add_detector(host)
    assert GANGLION in toy.found(host(doc))


@needs_scispacy
def test_the_detector_counts_in_other_processes(host):
    add_detector(host, make_serializable=True)
    assert [GANGLION in toy.found(doc) for doc in host.pipe([DETECTED], n_process=2)] == [True]


@needs_scispacy
@pytest.mark.parametrize(
    "text",
    [
        "The outer nuclear layer (ONL) and the retinal pigment epithelium (RPE). The ONL is thin.",
        "Islets make pancreatic polypeptide (PP). PP is a hormone.",
        "We bred Apcs-deficient mice (Apcs−/−). Apcs binds chromatin, and Apcs is in serum.",
        "We cut the retinal pigment epithelium (retpe). The retpe was thin.",
        "The cut was not dorsal. Root ganglion (DRG) cells were spared, and each DRG grew.",
        "Expression of the Pax6 protein (Pax6) was low. Pax6 binds DNA.",
    ],
    ids=["the same", "too short", "a genotype", "a plain word", "two sentences", "itself"],
)
def test_the_detector_s_repeats_and_mistakes_change_nothing(own, hosts, text):
    from scispacy.abbreviation import AbbreviationDetector

    nlp = hosts["one line"]
    doc = nlp(AbbreviationDetector(nlp)(nlp.make_doc(text)))
    assert doc._.abbreviations
    assert get_mentions(doc) == get_mentions(own(text))


def with_saved_abbreviations(nlp, entries):
    doc = nlp.make_doc(DETECTED)
    doc.user_data["._.", "abbreviations", None, None] = entries
    return Doc(nlp.vocab).from_bytes(doc.to_bytes())


ENTRY = {
    **{"short_text": "DR ganglion", "short_start": 5, "short_end": 7},
    **{"long_text": "dorsal root ganglion", "long_start": 1, "long_end": 4},
}


def test_a_saved_doc_s_abbreviations_need_no_scispacy(own):
    assert toy.found(own(with_saved_abbreviations(own, [ENTRY]))).count(GANGLION) == 2


@pytest.mark.parametrize(
    "entries",
    [[ENTRY | {"long_text": "root ganglion"}], [ENTRY | {"short_start": 50}], [{}, "DRG"], 3],
    ids=["tokens have moved", "outside the text", "another library's entries", "no list"],
)
def test_abbreviations_that_do_not_fit_are_ignored(own, entries):
    assert get_mentions(own(with_saved_abbreviations(own, entries))) == get_mentions(own(DETECTED))


RETINA, LIVER, KIDNEY = "UBERON:0000966", "UBERON:0002107", "UBERON:0002113"


@needs_scispacy
@pytest.mark.parametrize("first", ["scispacy", "spacy_parallel_cr"])
def test_its_linker_and_we_each_keep_our_kb_ents(first):
    script = Path(__file__).with_name("beside_linker.py")
    result = subprocess.run([sys.executable, script, first], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr

    def expect(retina, liver, kidney, patient):
        return {
            "ents": {"retina": retina, "liver": liver, "kidney": kidney, "patient": patient},
            "concepts": {"retina": RETINA, "liver": LIVER, "kidney": KIDNEY},
        }

    all_linked = expect("C0035298", "C0023884", None, "C0030705")
    assert json.loads(result.stdout) == {
        "not yet linked": [expect(None, LIVER, KIDNEY, None)],
        "linked by a call": [all_linked],
        # From another process, from this one, from bytes and from a DocBin.
        "scispacy_linker last": [all_linked] * 4,
        "harmoniser last": [expect("C0035298", LIVER, KIDNEY, "C0030705")] * 4,
    }


@pytest.fixture
def linked(own):
    """A Doc after all that scispaCy's linker does to it."""
    Span.set_extension("kb_ents", default=[], force=True)
    doc = own("The retina and the liver")
    for entity in doc.ents:
        entity._.kb_ents = [(f"C{entity.start}", 0.9)]
        assert entity._.kb_ents == [(f"C{entity.start}", 0.9)]
    return doc


def best_ids(spans):
    return [span._.kb_ents[0][0] for span in spans]


def test_a_linked_entity_keeps_our_other_values(linked):
    assert best_ids(linked.ents) == ["C1", "C4"]
    assert best_ids(linked.spans["concepts"]) == [RETINA, LIVER]
    assert RETINA in best_ids(linked.spans["ontology_matcher"])
    assert [(e.kb_id_, e._.concept_name) for e in linked.ents] == [
        (RETINA, "retina"),
        (LIVER, "liver"),
    ]


def test_a_linker_s_values_are_where_a_reader_without_us_looks(linked):
    assert linked.user_data["._.", "kb_ents", 4, 10] == [("C1", 0.9)]


def test_a_linker_s_values_outlast_the_dropping_of_other_mentions(linked):
    set_mentions(linked, get_mentions(linked)[1:])
    assert (best_ids(linked.ents), best_ids(linked.spans["concepts"])) == (["C4"], [LIVER])


def test_a_docbin_without_user_data_keeps_ours_and_does_not_pass_them_off_as_its(linked):
    doc = next(DocBin().from_bytes(DocBin(docs=[linked]).to_bytes()).get_docs(Vocab()))
    assert [entity._.kb_ents for entity in doc.ents] == [[], []]
    assert best_ids(doc.spans["concepts"]) == [RETINA, LIVER]


def test_other_spans_have_a_list_of_their_own_as_in_scispacy(linked):
    linked[2:3]._.kb_ents.append(("C2", 0.8))
    assert (linked[2:3]._.kb_ents, linked[3:4]._.kb_ents) == ([("C2", 0.8)], [])


def test_another_library_s_kb_ents_holds_until_our_components_run(own):
    doc = own("The retina")
    Span.set_extension("kb_ents", getter=lambda span: "theirs", force=True)
    assert doc.ents[0]._.kb_ents == "theirs"
    assert best_ids(own("The retina").ents) == [RETINA]
