"""Training the strategy `learned`, on a toy corpus."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
import released
import spacy
import toy

from spacy_parallel_cr import InputError, get_mentions, score_mentions
from spacy_parallel_cr.components.evidence import read_tagged
from spacy_parallel_cr.io.document import Document
from spacy_parallel_cr.linking.features.counts import SIGNATURES
from spacy_parallel_cr.linking.features.encoding import FEATURES
from spacy_parallel_cr.linking.routes import ROUTES, Route
from spacy_parallel_cr.linking.routes.search import Step
from spacy_parallel_cr.linking.spec import CURRENT_SPEC
from spacy_parallel_cr.linking.table import make_rows
from spacy_parallel_cr.ontology.readers import read_ontology
from spacy_parallel_cr.text.keys import TextKeys
from spacy_parallel_cr.training import recipe as recipe_module
from spacy_parallel_cr.training.articles import Article
from spacy_parallel_cr.training.assembly import save_pipeline
from spacy_parallel_cr.training.course import Course
from spacy_parallel_cr.training.own_corpus import write_recipe

# Some organs are written backwards, which no released route can read.
LINES = [*toy.CORPUS, "We cut the [aniter|ORGAN:1].", "We cut the [revil|ORGAN:3]."] * 3


@pytest.fixture(scope="module")
def recipe(toy_ontologies, tmp_path_factory):
    """Its stages have run once."""
    documents = [Document(str(i), *toy.parse(line)) for i, line in enumerate(LINES)]
    folder = tmp_path_factory.mktemp("stages")
    organs = toy.write_obo(folder / "organs.obo", toy.NAMES["ORGAN"] | {"ORGAN:4": "spleen"})
    ontologies = {"ORGAN": read_ontology(organs), "GENE": read_ontology(toy_ontologies["GENE"])}
    made = replace(write_recipe(documents, ontologies, folder, steps=60, workers=2), n_folds=2)
    replace(made).train_pipeline()
    return made


def list_reused(capfd):
    lines = capfd.readouterr().err.splitlines()
    return {line.split(":")[0] for line in lines if line.endswith("already trained")}


def test_it_overfits_and_survives_saving(recipe, tmp_path):
    save_pipeline(replace(recipe).train_pipeline(), tmp_path)
    restored, validation = spacy.load(tmp_path), replace(recipe).cross_validate(4)
    gold = [document.mentions for document in validation.gold]
    found = [get_mentions(restored(document.text)) for document in validation.gold]
    assert score_mentions(zip(gold, found, strict=True))["exact_f1"] == 1
    assert score_mentions(zip(gold, validation.predictions["learned"], strict=True))["f1"] > 0.85
    assert validation.n_found == {"ORGAN": 21, "GENE": 9}


def test_a_stage_is_redone_only_if_its_inputs_or_code_have_changed(recipe, capfd, monkeypatch):
    taggers = {"final", "fold-0", "fold-1"}
    first = replace(recipe).train_pipeline().get_pipe("harmoniser").to_bytes()
    capfd.readouterr()
    replace(recipe).train_pipeline()
    assert list_reused(capfd) == {*taggers, "calibration", "course", "scorer"}

    shutil.rmtree(recipe.final.output.with_name("scorer"))
    assert replace(recipe).train_pipeline().get_pipe("harmoniser").to_bytes() == first
    assert list_reused(capfd) == {*taggers, "calibration", "course"}

    monkeypatch.setattr(recipe_module, "_COURSE_CODE", ["linking/engine.py"])
    replace(recipe).train_pipeline()
    assert list_reused(capfd) == taggers


def read_backwards(search):
    positions = search.keys.words
    words = [search.reading.tokens.words[position][::-1] for position in positions]
    rows = np.arange(len(words))
    wordings = TextKeys(words, np.ones(len(words), bool)).wordings(rows, rows + 1)
    return make_rows(positions, positions + 1, wordings)


def is_last_word(surfaces):
    yield surfaces.neighbour(surfaces.keys.is_word, 1) == 0


def test_a_new_route_and_feature_train_and_leave_released_pipelines_as_they_were(recipe, tmp_path):
    unseen = "We cut the neelps."
    assert ("neelps", "ORGAN:4") not in toy.found(replace(recipe).train_pipeline()(unseen))
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(ROUTES, "backwards", Route(31, Step.WORDINGS, read_backwards))
        patch.setitem(FEATURES, "is_last_word", is_last_word)
        # In the middle, so that nothing keeps its position.
        routes = [*CURRENT_SPEC.routes[:1], "backwards", *CURRENT_SPEC.routes[1:]]
        spec = replace(
            CURRENT_SPEC, routes=routes, features=["is_last_word", *CURRENT_SPEC.features]
        )
        save_pipeline(replace(recipe, spec=spec).train_pipeline(), tmp_path)
        nlp = spacy.load(tmp_path)
        harmoniser = nlp.get_pipe("harmoniser")
        assert harmoniser.learned.spec == spec
        (verdict,) = (v for v in harmoniser.explain(nlp(unseen)) if v.id == "ORGAN:4")
        assert verdict.routes == ["backwards"] and verdict.score is not None
        assert toy.found(nlp("We cut the revil.")) == [("revil", "ORGAN:3")]
        for name in ("trained", "curated"):
            released.check_pipeline(name)
    with pytest.raises(
        InputError, match="learned was trained with backwards, is_last_word.*Upgrade"
    ):
        spacy.load(tmp_path)


def test_a_spec_can_leave_out_routes_and_features(recipe):
    spec = replace(CURRENT_SPEC, routes=["phrase"], features=["source", "span_probability"])
    nlp = replace(recipe, spec=replace(spec, context_features=["rivals"])).train_pipeline()
    doc = nlp(toy.TEXTS[0])
    assert toy.found(doc) == [("Pax6", "GENE:1"), ("retina", "ORGAN:1")]
    assert {tuple(v.routes) for v in nlp.get_pipe("harmoniser").explain(doc)} == {("phrase",)}


def test_no_two_routes_or_signatures_share_a_code():
    for table in ROUTES, SIGNATURES:
        assert len({entry.code for entry in table.values()}) == len(table)


def describe_first(nlp, lines, folder):
    parsed = enumerate(map(toy.parse, lines))
    articles = [Article(Document(str(i), *line), read_tagged(nlp(line[0]))) for i, line in parsed]
    course = Course(articles, nlp.get_pipe("ontology_matcher").dictionary, CURRENT_SPEC)
    course.write(folder)
    return course.open(folder).examples.take(slice(*course.lessons[0].rows))


@pytest.mark.parametrize(
    "relabelled",
    [
        "The [ocular|ORGAN:1] film and the [liver|ORGAN:3] had Pax6.",
        "The ocular [film|ORGAN:2] and the liver had [Pax6|GENE:1].",
    ],
)
def test_no_feature_depends_on_the_annotations_of_its_document(
    trained, relabelled, tmp_path_factory
):
    others = [*toy.CORPUS, "An ocular film grew.", "No ocular film had Pax6."] * 2
    unlabelled, labelled = (
        describe_first(trained, [line, *others], tmp_path_factory.mktemp("course"))
        for line in (toy.parse(relabelled)[0], relabelled)
    )
    assert labelled.targets.any() and not unlabelled.targets.any()
    np.testing.assert_allclose(labelled.features, unlabelled.features, atol=1e-3)
