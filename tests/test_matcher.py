import pytest
import spacy
import toy
from hypothesis import given
from hypothesis import strategies as st

from spacy_parallel_cr import InputError, get_mentions

KEY = "ontology_matcher"


@pytest.fixture
def build(tmp_path):
    """A matcher for one set, whose concepts are numbered from T:0 in the order given."""

    def build(*names, **config):
        ids = {f"T:{number}": name for number, name in enumerate(names)}
        nlp = toy.blank()
        toy.add_matcher(nlp, {"T": toy.write_obo(tmp_path / "t.obo", ids)}, **config)
        return nlp

    return build


@pytest.mark.parametrize(
    ("name", "wording"),
    [
        ("optic nerve", "Optic Nerve"),
        ("optic nerve", "optic-nerve"),
        ("optic nerve", "optic\u00a0nerve"),
        ("optic nerve", "optic\nnerve"),
        ("optic nerve", "optic  nerves"),
        ("optic nerve", "optic \u200c nerve"),
        ("Muller cell", "Müller cell"),
        ("fibroblast", "ﬁbro\u00adblast"),
        ("tumor", "tumours"),
        ("cranial nerve roots", "cranial nerve root"),
        ("TGF-beta 1", "TGF-β1"),
        ("TGF-β1", "TGF-beta 1"),
        ("TGF-beta 1", "TGF\u2013β1"),
        ("TGF-beta 1", "TGFbeta1"),
        ("poly(A)", "poly(A)"),
        ("Ca(2+)", "Ca(2+)"),
        ("Ca(2+)", "Ca2+"),
        ("(R)-lactate", "(R)-lactate"),
    ],
)
def test_finds_a_name_under_normalisation(build, name, wording):
    assert toy.found(build(name)(f"We saw one {wording} there."), KEY) == [(wording, "T:0")]


@pytest.mark.parametrize(
    "forms",
    [
        ("nucleus", "nuclei"),
        ("vertebra", "vertebrae"),
        ("epithelium", "epithelia"),
        ("testis", "testes"),
        ("cortex", "cortices"),
        ("matrix", "matrices"),
        ("phalanx", "phalanges"),
        ("carcinoma", "carcinomata"),
        ("ganglion", "ganglia"),
        ("mitochondrion", "mitochondria"),
        ("locus", "loci"),
        ("virus", "viruses"),
        ("artery", "arteries"),
        ("mouse", "mice"),
    ],
    ids=lambda forms: forms[0],
)
def test_singular_and_plural_find_each_other(build, forms):
    for name, wording in (forms, reversed(forms)):
        assert toy.found(build(name)(f"Both {wording} grew."), KEY) == [(wording, "T:0")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("optic nerve", "It was optic. Nerve cells grew."),
        ("optic nerve", "optic\n\nnerve"),
        ("optic nerve", "optic, nerve and other"),
        ("optic nerve", "(optic)(nerve)"),
        ("liver", "We deliver it."),
        ("Mcm12", "Mcm1,2"),
        ("Pax6", "Pax61"),
        ("INA", "in a cell"),
    ],
)
def test_does_not_find(build, name, text):
    assert toy.found(build(name)(text), KEY) == []


def test_no_mention_has_unbalanced_brackets(build):
    nlp = build("poly A", "A RNA", "Ca 2", "poly(A) RNA", "Ca(2+)")
    texts = [text for text, _ in toy.found(nlp("Mice got poly(A) RNA and Ca(2+)."), KEY)]
    assert {"poly(A) RNA", "Ca(2+)"} <= set(texts)
    assert [text for text in texts if text.count("(") != text.count(")")] == []


@pytest.mark.parametrize(
    ("text", "gene"), [("Pax6 +/- eyes", "Pax6"), ("Shh-/- mice", "Shh"), ("p53−/− cells", "p53")]
)
def test_a_genotype_gives_the_gene_without_its_signs(build, text, gene):
    assert toy.found(build(gene)(text), KEY) == [(gene, "T:0")]


def test_offsets_count_invisible_characters(build):
    mentions = get_mentions(build("mouse", "liver")("Adult \u200c mouse liver"), KEY)
    assert [mention.fragments for mention in mentions] == [((8, 13),), ((14, 19),)]


def test_each_piece_of_a_split_word_has_its_offset(build):
    doc = build("kidney", "liver", "fetal", "cell")("kidney/liver-derived(fetal) cells")
    assert [(m.start, m.end) for m in get_mentions(doc, KEY)] == [
        (0, 6),
        (7, 12),
        (21, 26),
        (28, 33),
    ]


def test_names_beside_dashes_and_greek_letters(build):
    doc = build("Ras", "Raf", "cdc42")("Ras-Raf binding in cdc42\u0394 cells")
    assert toy.found(doc, KEY) == [("Ras", "T:0"), ("Raf", "T:1"), ("cdc42", "T:2")]


def test_stop_words_apply_to_whole_matches(build):
    nlp = build("cell", "cell cycle", stop_words=["cell"])
    assert toy.found(nlp("Cells enter the cell cycle."), KEY) == [("cell cycle", "T:1")]


def test_overlapping_matches_are_kept(build):
    doc = build("optic nerve", "nerve", "nerve head")("the optic nerve head")
    assert toy.found(doc, KEY) == [("optic nerve", "T:0"), ("nerve", "T:1"), ("nerve head", "T:2")]


def test_an_ambiguous_name_ranks_its_concepts_by_scope(build):
    nlp = build('lamina\nsynonym: "plate" BROAD []', "plate", 'disc\nsynonym: "plate" EXACT []')
    doc = nlp("a plate")
    (span,) = doc.spans[KEY]
    ids, scores = zip(*span._.kb_ents)
    assert (span.kb_id_, span._.concept_name, ids) == ("T:1", "plate", ("T:1", "T:2", "T:0"))
    assert 1 >= scores[0] > scores[1] > scores[2] > 0


def test_two_ontologies_keep_their_own_id_and_score(build, tmp_path):
    nlp = build("nucleus")
    brain = toy.write_obo(tmp_path / "b.obo", {"B:1": 'brain core\nsynonym: "nucleus" BROAD []'})
    nlp.get_pipe(KEY).add_ontology("B", brain)
    doc = nlp("the nucleus")
    by_synonym, by_name = doc.spans[KEY]
    assert [(s.label_, s.kb_id_) for s in (by_synonym, by_name)] == [("B", "B:1"), ("T", "T:0")]
    assert by_synonym._.concept_score < by_name._.concept_score


def test_an_obsolete_term_is_never_reported(build):
    nlp = build("gill\nis_obsolete: true\nreplaced_by: T:1", "fin")
    assert toy.found(nlp("gill and fin"), KEY) == [("fin", "T:1")]


def test_sets_limits_the_ontologies(toy_ontologies):
    nlp = toy.blank()
    toy.add_matcher(nlp, toy_ontologies, sets=["GENE"])
    assert toy.found(nlp("Pax6 in the retina"), KEY) == [("Pax6", "GENE:1")]


def test_the_saved_pipeline_needs_no_ontology_file(build, tmp_path):
    build("fin").to_disk(tmp_path / "saved")
    (tmp_path / "t.obo").unlink()
    nlp = spacy.load(tmp_path / "saved")
    # The lexicon is now mapped from the file that this replaces.
    nlp.to_disk(tmp_path / "saved")
    assert toy.found(nlp("two fins"), KEY) == [("fins", "T:0")]


@given(before=st.text(), after=st.text())
def test_a_name_is_found_amid_any_text(trained, before, after):
    doc = trained.get_pipe(KEY)(trained.make_doc(f"{before}; retina; {after}"))
    start = len(before) + 2
    assert (start, start + 6, "ORGAN:1") in [(m.start, m.end, m.id) for m in get_mentions(doc, KEY)]


def test_no_ontology_says_how_to_add_one():
    nlp = toy.blank()
    nlp.add_pipe(KEY)
    with pytest.raises(InputError, match="add_ontology"):
        nlp("retina")
    with pytest.raises(InputError, match="add_ontology"):
        nlp.initialize()


def test_a_missing_ontology_file_is_named(tmp_path):
    with pytest.raises(InputError, match="absent.obo: no such ontology file"):
        toy.add_matcher(toy.blank(), {"T": tmp_path / "absent.obo"})


def test_initializing_with_an_unknown_set_lists_the_known_ones(build):
    with pytest.raises(InputError, match="'FISH'. Choose from T"):
        build("fin", sets=["FISH"]).initialize()
