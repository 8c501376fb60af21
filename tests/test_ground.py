"""Strings grounded in a small ontology and in the bundled sets."""

import random

import pytest
import spacy
import toy
from files import write
from fish import FISH, LONG_NAME
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_parallel_cr import Concepts, InputError, load
from spacy_parallel_cr.grounding.slips import Speller, hash_words

pytestmark = pytest.mark.usefixtures("in_empty_folder")


@pytest.fixture(scope="module")
def ontology(tmp_path_factory):
    return toy.write_obo(tmp_path_factory.mktemp("fish") / "fish.obo", FISH)


@pytest.fixture(scope="module")
def fish(ontology):
    return Concepts(load(sets="FISH", ontologies={"FISH": ontology}))


@pytest.mark.parametrize(
    ("text", "number", "kind"),
    [
        ("fin rot", 2, "name"),
        ("  FIN\tROT\n", 2, "name"),
        ("Finny decay", 2, "synonym"),
        ("gill lump", 3, "broad synonym"),
        ("float sickness", 4, "related synonym"),
        ("gold dust disease", 8, "narrow synonym"),
        ("Tumor, gill", 3, "variant"),
        ("tumours of the gills", 3, "variant"),
        ("swimbladder edema", 4, "variant"),
        ("Swim bladder oedema", 4, "variant"),
        ("gill tumor, NOS", 3, "variant"),
        ("gill tumour sample", 3, "variant"),
        ("fin rot (disorder)", 2, "variant"),
        ("FR (fin rot)", 2, "variant"),
        ("scale loss type II", 7, "variant"),
        ("swim bladdre edema", 4, "misspelt"),
        ("velvt disease", 8, "misspelt"),
        (LONG_NAME, 10, "name"),
        ("Unknown", 12, "name"),
    ],
)
def test_a_string_finds_its_concept(fish, text, number, kind):
    first = fish.ground(text)[0]
    assert (first.set, first.id, first.kind) == ("FISH", f"FISH:{number}", kind)
    assert first.name == FISH[first.id].partition("\n")[0]
    assert first.score > 0.7


@pytest.mark.parametrize(
    "text",
    [
        "",
        " ",
        "N/A",
        "-",
        "12",
        "purple bicycle",
        "qwzx",
        "no fin rot",
        "fin rot (ruled out)",
        "😀",
        "\ud800",
    ],
)
def test_a_string_that_means_nothing_gets_no_match_or_a_low_score(fish, text):
    assert [match for match in fish.ground(text) if match.score >= 0.3] == []


@pytest.mark.parametrize("text", ["fin rat", "velvet diseate", "fin rot (of the mother)"])
def test_a_guess_is_never_sure(fish, text):
    assert fish.ground(text)[0].score <= 0.8


def test_a_remark_that_completes_a_name_is_not_dropped(fish):
    assert fish.ground("fin rot (tail)")[0].id == "FISH:5"


def test_letter_case_tells_names_apart_and_a_word_from_a_symbol():
    rows = "id,name,synonyms\nX:1,Turkey,\nX:2,turkey,\nX:3,nitric oxide,NO|NA|MALE\nX:4,LUNG,\n"
    nlp = toy.blank()
    nlp.add_pipe("ontology_matcher").add_ontology("X", write("x.csv", rows))
    *found, male = Concepts(nlp).ground_all(["Turkey", "turkey", "lung", "NO", "no", "NA", "male"])
    assert [[m.id for m in own[:1]] for own in found] == [
        ["X:1"],
        ["X:2"],
        ["X:4"],
        ["X:3"],
        [],
        [],
    ]
    assert all(own[0].score >= 0.9 for own in found[:3]) and male[0].score <= 0.5


def test_an_obsolete_concept_is_never_given(fish):
    assert "FISH:9" not in [match.id for match in fish.ground("ghost scales")]


def test_matches_are_ranked_and_cut(fish):
    matches = fish.ground("fin rot", top=5)
    assert [match.id for match in matches[:2]] == ["FISH:2", "FISH:5"]
    assert fish.ground("fin rot", top=1) == matches[:1]
    assert fish.ground("fin rot", threshold=matches[1].score + 0.001) == matches[:1]


@pytest.mark.parametrize("option", [{"top": 0}, {"threshold": 2}, {"species": "mouse"}])
def test_a_wrong_option_is_named(fish, option):
    with pytest.raises(InputError, match=next(iter(option))):
        fish.ground("fin rot", **option)


def test_a_text_is_no_name(fish):
    with pytest.warns(UserWarning, match="more than 1,000 characters"):
        assert fish.ground("fin rot " * 1_000_000) == []


def test_empty_cells_of_a_data_frame_have_no_match(fish):
    pandas = pytest.importorskip("pandas")
    found = fish.ground_all(pandas.Series(["fin rot", None, float("nan"), pandas.NA]))
    assert list(map(bool, found)) == [True, False, False, False]
    with pytest.raises(InputError, match="one column"):
        fish.ground_all(pandas.DataFrame({"fin rot": ["gill tumor"]}))


WORDS = st.sampled_from(["fin", "rot", "gill", "Tumour", "type", "2", "of", "(", ")", "β", "NOS"])


@settings(max_examples=40)
@given(st.lists(st.lists(WORDS | st.text(max_size=6), max_size=6).map(" ".join), max_size=6))
def test_a_string_gets_the_same_alone_and_among_others(fish, texts):
    for text, together in zip(texts, fish.ground_all(texts), strict=True):
        alone = fish.ground(text)
        assert [match.id for match in alone] == [match.id for match in together]
        scores = [match.score for match in together]
        assert scores == pytest.approx([match.score for match in alone], abs=0.002)
        assert scores == sorted(scores, reverse=True) and all(0 <= s <= 1 for s in scores)


def test_synonyms_blocked_terms_and_branches_apply(ontology):
    files = {
        "synonyms": write("synonyms.csv", "id,wording\nFISH:3,the big G\nFISH:99,bubble eye\n"),
        "block": write("block.csv", "id,wording\nFISH:2,fin rot\n"),
    }
    with pytest.warns(UserWarning, match="FISH:99"):
        nlp = load(sets="FISH", ontologies={"FISH": ontology}, not_under="FISH:4", **files)
    found = Concepts(nlp).ground_all(["the big G", "bubble eyes", "fin rot", "float sickness"])
    assert [own[0][1:] for own in found[:2]] == [
        ("FISH:3", "gill tumor", 1, "synonym"),
        ("FISH:99", "bubble eye", 1, "synonym"),
    ]
    assert [[match.id for match in own] for own in found[2:]] == [["FISH:5"], []]
    padded = Concepts(nlp).ground_all(["the big G, NOS", "fin rot sample"])
    assert [own[0].id for own in padded] == ["FISH:3", "FISH:5"]


def test_a_pipeline_of_the_first_release_grounds_its_synonyms_by_their_keys(repository):
    concepts = Concepts(spacy.load(repository / "tests" / "release" / "9e9860d" / "curated"))
    exact, reworded = concepts.ground_all(["second cranial nerve", "Cranial nerves, second"])
    assert (exact[0].id, exact[0].kind, reworded[0].id) == ("ORGAN:2", "synonym", "ORGAN:2")
    assert concepts["ORGAN:30"][:2] == ("ORGAN:3", "liver")


def test_a_damaged_index_in_the_cache_is_built_again(ontology, tmp_path, monkeypatch):
    monkeypatch.setenv("PARALLEL_CR_CACHE", str(tmp_path))
    nlp = load(sets="FISH", ontologies={"FISH": ontology})
    before = Concepts(nlp).ground("gill tumours")
    (index,) = tmp_path.glob("*.names")
    whole = index.read_bytes()
    index.write_bytes(whole[:-999] + bytes(999))
    assert Concepts(nlp).ground("gill tumours") == before
    assert index.read_bytes() == whole


@pytest.fixture(scope="module")
def bundled():
    return Concepts(load(sets=["MONDO", "CL", "HP", "Gene", "Variant"]))


@pytest.mark.parametrize(
    ("text", "concept_id"),
    [
        ("heart attack", "MONDO:0005068"),
        ("Type II diabetes, NOS", "MONDO:0005148"),
        ("rheumatiod arthritis", "MONDO:0008383"),
        ("cell", "CL:0000000"),
        ("NK cells", "CL:0000623"),
        ("low muscle tone", "HP:0001252"),
        ("p53", "NCBIGene:7157"),
        ("Trp53", "NCBIGene:22059"),
        ("hTERT", "NCBIGene:7015"),
        ("rat Bdnf", "NCBIGene:24225"),
        ("BRAF V600E", "HGVS:p.Val600Glu"),
    ],
)
def test_the_bundled_sets(bundled, text, concept_id):
    assert concept_id in [match.id for match in bundled.ground(text, top=2)]
    own = bundled[concept_id].set if concept_id in bundled else "Variant"
    assert next(m.id for m in bundled.ground(text, top=20) if m.set == own) == concept_id


@pytest.mark.parametrize("species", ["mouse", "Mus musculus", "NCBITaxon:10090", "10090"])
def test_a_species_chooses_the_orthologue(bundled, species):
    first = bundled.ground("tumor protein p53", species=species)[0]
    assert (first.id, first.score > 0.9) == ("NCBIGene:22059", True)


def test_a_species_may_have_its_latin_name(bundled):
    assert bundled[bundled.ground("pax6a", species="Danio rerio")[0].id].taxon == "NCBITaxon:7955"


def test_every_name_of_a_bundled_set_matches():
    concepts = Concepts(load(sets="MONDO"))
    ids = random.Random(0).sample(concepts.descendants("MONDO:0000001"), 500)
    names = [concepts[concept_id].name for concept_id in sorted(ids)]
    assert max(len(name.split()) for name in names) > 8
    firsts = [own[0].name.lower() for own in concepts.ground_all(names, top=1)]
    assert firsts == [name.lower() for name in names]


@given(
    st.lists(st.text("abc", min_size=1, max_size=4), unique=True),
    st.text("abc", min_size=1, max_size=4),
)
def test_the_speller_finds_just_the_words_that_are_one_keystroke_away(known, word):
    cuts = [(word[:cut], word[cut:]) for cut in range(len(word) + 1)]
    near = {
        start + x + end for start, rest in cuts for end in (rest, rest[1:]) for x in ["", *"abc"]
    }
    near |= {start + rest[1::-1] + rest[2:] for start, rest in cuts}
    known.sort(key=lambda own: hash_words([own])[0])
    _, found = Speller(hash_words(known)).correct([word])
    assert {known[row] for row in found} == near.intersection(known)
