"""Negation, doubt and relatives, through the component `concept_context`."""

import cProfile
import random
import re

import pytest
import spacy
from context_examples import EXAMPLES, RELATIVES, SECTIONS
from spacy.tokens import DocBin

import spacy_parallel_cr
from spacy_parallel_cr import InputError, Mention, get_attributes, get_mentions, set_mentions

FLAGS = {"n": "negated", "u": "uncertain", "f": "family"}
PLAIN = {"negated": False, "uncertain": False, "family": False}
NEGATED = PLAIN | {"negated": True}
MARKED = re.compile(r"\{(?:([nuf]+):)?([^}]*)\}")


def make_pipeline(*terms, **config):
    nlp = spacy.blank("en")
    if terms:
        ruler = nlp.add_pipe("entity_ruler")
        ruler.add_patterns([{"label": "SIGN", "pattern": term, "id": term} for term in terms])
    nlp.add_pipe("concept_context", config=config)
    return nlp


@pytest.fixture(scope="module")
def nlp():
    return make_pipeline()


def unmark(marked):
    """The text, and the attributes that each of its mentions should get."""
    text, expected = "", {}
    pieces = MARKED.split(marked)
    for before, flags, mention in zip(pieces[::3], pieces[1::3], pieces[2::3]):
        text += before
        parts = []
        for part in mention.split("~"):
            parts.append((len(text), len(text) + len(part)))
            text += part
        expected[tuple(parts[::2])] = {name: key in (flags or "") for key, name in FLAGS.items()}
    return text + pieces[-1], expected


def annotate(nlp, text, places):
    doc = nlp.make_doc(text)
    set_mentions(doc, [Mention(place, "HP") for place in places])
    return {key[0]: attributes for key, attributes in get_attributes(nlp(doc)).items()}


def list_attributes(spans):
    return [span._.concept_attributes for span in spans]


@pytest.mark.parametrize("marked", EXAMPLES)
def test_examples(nlp, marked):
    text, expected = unmark(marked)
    assert annotate(nlp, text, expected) == expected


def test_mentions_that_share_a_fragment(nlp):
    places = [((3, 9), (21, 25)), ((13, 25),)]
    assert [*annotate(nlp, "No palmar or plantar pits.", places).values()] == [NEGATED, NEGATED]


def test_a_paragraph_is_read_alike_among_any_others(nlp):
    choose = random.Random(0)
    # A pronoun may be read by the patient's sex, which earlier paragraphs tell.
    alone = [marked for marked in EXAMPLES if marked not in (*RELATIVES, *SECTIONS)]
    for _ in range(30):
        text, expected = unmark("\n\n".join(choose.sample(alone, 8)))
        assert annotate(nlp, text, expected) == expected, text


def test_any_jumble_of_words_gets_three_answers_for_each_mention(nlp):
    choose = random.Random(0)
    words = re.findall(r"\w+|\W", " ".join(unmark(marked)[0] for marked in EXAMPLES))
    for _ in range(400):
        text = " ".join(choose.choices(words, k=choose.randint(1, 40))) + "x"
        starts = choose.choices(range(len(text)), k=3)
        places = {((start, min(start + choose.randint(1, 15), len(text))),) for start in starts}
        found = annotate(nlp, text, places)
        assert found.keys() == places
        assert all(own.keys() == PLAIN.keys() for own in found.values())


@pytest.mark.parametrize(
    "piece", ["no a, ", "a absent ", "(no ", "her father ", "a: no ", "no a\n"]
)
def test_the_number_of_calls_is_linear(nlp, piece):
    def measure(count):
        doc = nlp.make_doc(piece * count)
        set_mentions(doc, [Mention(((0, 1),), "HP")])
        with cProfile.Profile() as profile:
            nlp(doc)
        return sum(entry.callcount for entry in profile.getstats())

    assert measure(8000) < 9 * measure(1000)


def test_entities_of_another_component_stay_as_they_are_and_keep_attributes_in_a_docbin():
    nlp = make_pipeline("fever", "cough")
    doc = nlp("No fever, but a cough.")
    (saved,) = (
        DocBin().from_bytes(DocBin(store_user_data=True, docs=[doc]).to_bytes()).get_docs(nlp.vocab)
    )
    for each in doc, saved:
        assert [(e.text, e.label_, e.id_) for e in each.ents] == [
            ("fever", "SIGN", "fever"),
            ("cough", "SIGN", "cough"),
        ]
        assert list_attributes(each.ents) == [NEGATED, PLAIN]
        assert [*get_attributes(each).values()] == [NEGATED, PLAIN]
        assert not each.spans


def test_a_text_without_mentions(nlp):
    assert [doc.user_data for doc in nlp.pipe(["", "No fever."])] == [{}, {}]


@pytest.fixture(scope="module")
def genes():
    nlp = spacy_parallel_cr.load(sets="Gene")
    nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "SIGN", "pattern": "fever"}])
    nlp.add_pipe("concept_context")
    return nlp


def test_our_mentions_keep_their_attributes_beside_other_entities(genes):
    doc = genes("Human tumours had no BRCA1 mutation. Her father had fever.")
    data = DocBin(store_user_data=True, docs=[doc]).to_bytes()
    gene = NEGATED | {"taxon": "NCBITaxon:9606"}
    for each in doc, *DocBin().from_bytes(data).get_docs(genes.vocab):
        assert list_attributes(each.ents) == [gene, PLAIN | {"family": True}]
        assert list_attributes(each.spans["concepts"]) == [gene]


def test_mentions_that_are_no_entities(genes):
    doc = genes("Human tumours had no BRCA1 mutation.", disable=["concept_context"])
    doc.set_ents([], default="missing")
    genes.get_pipe("concept_context")(doc)
    (mention,) = get_mentions(doc)
    assert not doc.ents
    assert get_attributes(doc)[mention.key]["negated"]


def test_each_group_of_mentions_is_read_even_if_it_was_filtered(nlp):
    doc = nlp.make_doc("No fever or cough")
    mentions = [Mention(((3, 8),), "HP"), Mention(((12, 17),), "HP")]
    for key in "concepts", "others":
        set_mentions(doc, mentions, key)
    doc.spans["concepts"] = list(doc.spans["concepts"])[1:]
    nlp(doc)
    assert list_attributes(doc.spans["concepts"]) == [NEGATED]
    assert list_attributes(doc.spans["others"]) == [NEGATED, NEGATED]


def test_it_names_its_attributes(nlp):
    assert nlp.get_pipe("concept_context").attribute_names == ["negated", "uncertain", "family"]


@pytest.fixture
def cue_file(tmp_path):
    path = tmp_path / "cues.csv"
    rows = ["Cue,Meaning,Position", "sans,negated,", "has|have remitted,Negated,after"]
    rows += ["stepson,family,", "possible,ignore,", "save,stop,", "peut-e\u0302tre,uncertain,"]
    path.write_text("\n".join(rows), "utf-8")
    return path


@pytest.mark.parametrize(
    "marked",
    [
        "Sans {n:fever}, and no {n:cough}.",
        "{n:Seizures} have remitted completely this year.",
        "Her stepson has {f:gout}.",
        "Possible {ataxia}.",
        "Peut-être {u:ataxia}.",
        "No signs save {ptosis}.",
    ],
)
def test_a_users_cues_are_added_to_ours_and_overrule_them(nlp, cue_file, marked):
    text, expected = unmark(marked)
    assert annotate(make_pipeline(cues=str(cue_file)), text, expected) == expected
    assert annotate(nlp, text, expected) != expected


def test_a_saved_pipeline_does_not_need_the_file(cue_file, tmp_path):
    nlp = make_pipeline(cues=[str(cue_file)])
    nlp.to_disk(tmp_path / "saved")
    cue_file.unlink()
    for loaded in spacy.load(tmp_path / "saved"), make_pipeline().from_bytes(nlp.to_bytes()):
        assert [*annotate(loaded, "sans fever", [((5, 10),)]).values()] == [NEGATED]


@pytest.mark.parametrize(
    ("saved", "message"),
    [('{"format_version": 2}', "format version 2"), ('{"format_vers', "damaged")],
)
def test_saved_cues_that_cannot_be_read(nlp, tmp_path, saved, message):
    nlp.to_disk(tmp_path)
    (tmp_path / "concept_context" / "cfg").write_text(saved)
    (tmp_path / "concept_context" / "checksums.json").unlink()
    with pytest.raises(InputError, match=f"concept_context.cfg.* {message}"):
        spacy.load(tmp_path)


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (None, ": no such cue file"),
        ("sans\tnegated\n", ": the file needs a header"),
        ("cue\tmeaning\nsans\tnegated\nohne\tnein\n", ", line 3: the meaning is 'nein'. Choose"),
        ("cue\tmeaning\tposition\nsans\tnegated\tleft\n", ", line 2: the position is 'left'"),
        ("cue\tmeaning\n\tnegated\n", ", line 2: expected the words of a cue"),
        (f"cue\tmeaning\n{'a|b ' * 20}\tnegated\n", ", line 2: this cue has over 1000 wordings"),
    ],
)
def test_a_bad_cue_file_is_named_with_its_line(tmp_path, contents, message):
    path = tmp_path / "cues.tsv"
    if contents:
        path.write_text(contents)
    with pytest.raises(InputError, match=re.escape(f"{path}{message}")):
        make_pipeline(cues=str(path))
