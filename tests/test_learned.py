"""The strategy `learned`, as the bundled pipeline has it."""

import pickle

import pytest
import spacy
import toy
from hypothesis import given, settings
from hypothesis import strategies as st

import spacy_parallel_cr
from spacy_parallel_cr import InputError, get_mentions, set_mentions

PASSAGE = (
    "Retinal ganglion cells (RGCs) of the postnatal mouse retina express Pax6 and Bmp4/7. "
    "In Shh-/- embryos, ES and somatic cells differentiate, and each RGC has a small nucleus."
)


@pytest.fixture(scope="module")
def nlp():
    return spacy_parallel_cr.load()


def found(doc, set_name):
    """Each mention's fragments as text, and its ID."""
    return [
        ("|".join(doc.text[start:end] for start, end in m.fragments), m.id)
        for m in get_mentions(doc)
        if m.set == set_name
    ]


def test_a_coordination_gives_a_discontinuous_mention_beside_the_nested_one(nlp):
    doc = nlp("Pax6 is expressed in ES and stromal cells of the mouse retina.")
    assert found(doc, "CL") == [("ES|cells", "CL:0002322"), ("stromal cells", "CL:0000499")]
    assert "stromal cells" in [entity.text for entity in doc.ents]


def test_a_mention_can_skip_a_bracket(nlp):
    doc = nlp("We cultured embryonic stem (ES) cells.")
    assert ("embryonic stem|cells", "CL:0002322") in found(doc, "CL")


def test_a_mention_can_be_part_of_a_word(nlp):
    doc = nlp("The postnatal retina is thin.")
    (span,) = (span for span in doc.spans["concepts"] if span.label_ == "GO_BP")
    assert (span.text, span._.fragments, span.kb_id_) == ("postnatal", [(8, 13)], "GO:0007567")


def test_a_sign_can_be_a_mention():
    doc = spacy_parallel_cr.load(sets=["SO_EXT"])("The Shh−/− mice were small.")
    assert [words for words, _ in found(doc, "SO_EXT")] == ["−", "−"]


@pytest.mark.parametrize(
    ("text", "gene"), [("Pax6 +/- eyes", "Pax6"), ("Shh-/- mice", "Shh"), ("p53−/− cells", "p53")]
)
def test_a_genotype_gives_the_gene_without_its_signs(nlp, text, gene):
    assert [words for words, _ in found(nlp(text), "PR")] == [gene]


def test_invisible_characters_move_no_offset(nlp):
    assert found(nlp("Adult \u200c mouse liver"), "UBERON")[-1] == ("liver", "UBERON:0002107")


def test_each_piece_of_a_word_that_is_split_twice_has_its_offset(nlp):
    doc = nlp("kidney/liver-derived(fetal) cells")
    assert [words for words, _ in found(doc, "UBERON")][:2] == ["kidney", "liver"]


def test_greek_letters_agree_with_their_names(nlp):
    first, second = (
        found(nlp(f"The protein {name} was added."), "PR") for name in ("TGF-β1", "TGF-beta 1")
    )
    assert [concept for _, concept in first] == [concept for _, concept in second] != []


def test_no_mention_has_unbalanced_brackets(nlp):
    doc = nlp("Mice got poly(A) RNA and Ca(2+).")
    texts = [words for name in ("CHEBI", "SO") for words, _ in found(doc, name)]
    assert texts
    assert all(words.count("(") == words.count(")") for words in texts)


def test_a_short_form_takes_the_concept_of_its_long_form(nlp):
    doc = nlp("Cerebellar Purkinje cells (CPCs) were counted. Each CPC was large.")
    concepts = dict(found(doc, "CL"))
    assert concepts["CPC"] == concepts["CPCs"] == "CL:0000121"


def test_a_short_form_is_spelt_out_inside_a_longer_name(nlp):
    doc = nlp("The small intestine (SI) was removed. The SI mucosa was inflamed.")
    assert ("SI mucosa", "UBERON:0001204") in found(doc, "UBERON")


def test_a_definition_that_names_something_else_vetoes_a_hit(nlp):
    assert found(nlp("Levels of APC were reduced in the mutants."), "PR")
    doc = nlp(
        "We counted antigen presenting cells (APC). Levels of APC were reduced in the mutants."
    )
    assert found(doc, "PR") == []


def test_a_paraphrase_reaches_its_concept(nlp):
    doc = nlp("Canonical Wnt signaling was blocked.")
    assert found(doc, "GO_BP") == [("Canonical Wnt signaling", "GO:0060070")]


def test_names_that_training_never_saw_are_found(nlp):
    doc = nlp("Patients with psoriasis and type 2 diabetes were treated with metformin.")
    assert [words for words, _ in found(doc, "MONDO")] == ["psoriasis", "type 2 diabetes"]
    assert found(doc, "CHEBI") == [("metformin", "CHEBI:6801")]


def test_kb_ents_ranks_the_alternatives_below_the_concept(nlp):
    doc = nlp("Hair cells of the saccule express ESG1 and Car2.")
    ranked = [span._.kb_ents for span in doc.spans["concepts"]]
    assert any(len(pairs) > 1 for pairs in ranked)
    assert all(pairs == sorted(pairs, key=lambda pair: -pair[1]) for pairs in ranked)


def test_a_higher_threshold_keeps_fewer_and_surer_mentions():
    low, high = (get_mentions(spacy_parallel_cr.load(threshold=t)(PASSAGE)) for t in (0.05, 0.95))
    assert set(high) < set(low)
    assert min(m.score for m in low) >= 0.05 and min(m.score for m in high) >= 0.95


def test_settings_survive_saving(tmp_path):
    nlp = spacy_parallel_cr.load(sets=["CL", "PR"], strategy={"PR": "ids-only"}, threshold=0.9)
    nlp.to_disk(tmp_path)
    for restored in spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp)):
        assert get_mentions(restored(PASSAGE)) == get_mentions(nlp(PASSAGE))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"threshold": 2}, "from 0 to 1"),
        ({"strategy": "best"}, "Unknown strategy 'best'"),
        ({"strategy": {"UBERRON": "ids-only"}}, "Unknown annotation set 'UBERRON'"),
        ({"ontologies": "hp.obo"}, "by set name"),
        ({"ontologies": {"": "hp.obo"}}, "needs a name"),
    ],
)
def test_a_wrong_setting_is_named(settings, message):
    with pytest.raises(InputError, match=message):
        spacy_parallel_cr.load(**settings)("retina")


@pytest.mark.parametrize("strategy", ["best-fixed", "spans-first", "mutual"])
def test_the_fixed_strategies_stay_selectable(strategy):
    doc = spacy_parallel_cr.load(strategy=strategy)(PASSAGE)
    assert ("retina", "UBERON:0000966") in found(doc, "UBERON")
    assert all(len(mention.fragments) == 1 for mention in get_mentions(doc))


def test_a_set_does_not_depend_on_the_others_that_are_asked_for(nlp):
    alone = get_mentions(spacy_parallel_cr.load(sets=["CL"])(PASSAGE))
    together = [m for m in get_mentions(nlp(PASSAGE)) if m.set == "CL"]
    assert [m[:3] for m in alone] == [m[:3] for m in together]
    assert [m.score for m in alone] == pytest.approx([m.score for m in together], abs=2e-4)


def test_two_processes_agree_on_abbreviations(nlp):
    docs = nlp.pipe([PASSAGE] * 3, n_process=2, batch_size=1)
    assert [toy.describe(doc) for doc in docs] == [toy.describe(nlp(PASSAGE))] * 3


@pytest.mark.parametrize("disabled", [["span_tagger"], ["id_tagger"], toy.TAGGERS])
def test_it_works_without_the_taggers(nlp, disabled):
    (retina,) = (
        m for m in get_mentions(nlp(PASSAGE, disable=disabled)) if m.id == "UBERON:0000966"
    )
    assert "ontology_matcher" in retina.source
    assert set(retina.source).isdisjoint(disabled)


@pytest.mark.parametrize(
    "keep",
    [
        lambda doc: doc.spans.update(
            concepts=[s for s in doc.spans["concepts"] if s.label_ == "CL"]
        ),
        lambda doc: set_mentions(doc, [m for m in get_mentions(doc) if m.set == "CL"]),
    ],
    ids=["as a list", "with set_mentions"],
)
def test_filtered_mentions_keep_their_values(nlp, keep):
    doc = nlp(PASSAGE)
    expected = [m for m in get_mentions(doc) if m.set == "CL"]
    keep(doc)
    assert get_mentions(doc) == expected
    assert all(entity._.concept_name for entity in doc.ents)


@settings(max_examples=60)
@given(st.lists(st.sampled_from([*PASSAGE.split(), *"()/-,.\n ", " and "]) | st.text(max_size=4)))
def test_any_text_gives_well_formed_mentions(nlp, parts):
    for text in "".join(parts), " ".join(parts):
        for mention in get_mentions(nlp(text)):
            offsets = [offset for fragment in mention.fragments for offset in fragment]
            assert offsets == sorted(set(offsets))
            assert all(
                text[start:end] == text[start:end].strip() for start, end in mention.fragments
            )
            assert 0 <= mention.score <= 1 and mention.source


@pytest.mark.parametrize(
    ("text", "set_name", "short_form", "name"),
    [
        (
            "Hirschsprung disease (HD) is rare. Patients with HD lack ganglia.",
            "MONDO",
            "HD",
            "Hirschsprung disease",
        ),
        ("Cluster of differentiation 4 (CD4) is a protein. CD4 is expressed.", "PR", "CD4", "CD4"),
    ],
)
def test_a_definition_vetoes_rivals_but_not_its_own_symbol(nlp, text, set_name, short_form, name):
    doc = nlp(text)
    spans = (s for s in doc.spans["concepts"] if (s.label_, s.text) == (set_name, short_form))
    assert [span._.concept_name for span in spans] == [name] * 2


@pytest.mark.parametrize("acronym", ["COLD", "cold"])
def test_a_new_ontology_is_not_matched_by_recased_acronyms_or_its_bare_head_noun(tmp_path, acronym):
    names = {f"X:{i}": f"type {i} fibre" for i in range(100)}
    names |= {
        "X:100": "fibre",
        "X:101": f'chronic obstructive lung disease\nsynonym: "{acronym}" EXACT []',
    }
    ontologies = {"X": toy.write_obo(tmp_path / "x.obo", names)}
    nlp = spacy_parallel_cr.load(sets=[], ontologies=ontologies, threshold=0.05)
    doc = nlp("A fibre and a type 7 fibre were cold. He has COLD.")
    assert found(doc, "X") == [("type 7 fibre", "X:7"), ("COLD", "X:101")]


@pytest.mark.parametrize("style", [str.lower, str.capitalize, str.title])
def test_an_ontology_is_found_whatever_its_use_of_capitals(tmp_path, style):
    words = ["cataract", "renal insufficiency", "atrophy of the retina"]
    names = {f"HP:{i}": style(name) for i, name in enumerate(words)}
    ontologies = {"HP": toy.write_obo(tmp_path / "hp.obo", names)}
    nlp = spacy_parallel_cr.load(sets=[], ontologies=ontologies)
    doc = nlp("Both had a cataract and renal insufficiency, and one had atrophy of the retina.")
    assert [(e.text, e._.concept_name) for e in doc.ents] == list(zip(words, names.values()))


def test_replacing_a_set_with_an_unrelated_ontology_warns(tmp_path):
    ontology = toy.write_obo(tmp_path / "hp.obo", {"HP:1": "cataract"})
    with pytest.warns(UserWarning, match="replaces the ontology of CL"):
        spacy_parallel_cr.load(ontologies={"CL": ontology})
