import numpy as np
import pytest
import spacy
import srsly
import toy
from spacy.util import fix_random_seed

from spacy_parallel_cr import InputError, get_mentions
from spacy_parallel_cr.models import encoding

each_tagger = pytest.mark.parametrize("name", toy.TAGGERS)


def assert_overfitted(nlp, name):
    for text, gold in map(toy.parse, toy.CORPUS):
        expected = [(m.fragments, m.set, m.id if name == "id_tagger" else "") for m in gold]
        assert [mention[:3] for mention in get_mentions(nlp(text), name)] == expected


def parameters(model):
    return [(node, key) for node in model.walk() for key in node.param_names]


def randomised(name):
    """A tagger whose heads are not zero, so that gradients reach the encoder."""
    fix_random_seed(0)
    nlp = toy.blank()
    tagger = toy.add_tagger(nlp, name)
    nlp.initialize(lambda: toy.make_examples(nlp))
    for node, key in parameters(tagger.model):
        node.set_param(key, np.random.normal(0, 0.1, node.get_param(key).shape).astype("f"))
    return nlp, tagger


@each_tagger
@pytest.mark.parametrize("make_nlp", [toy.blank, lambda: spacy.blank("en")], ids=["own", "host"])
def test_overfits_alone_and_survives_saving(name, make_nlp, tmp_path):
    nlp = make_nlp()
    toy.add_tagger(nlp, name)
    assert_overfitted(toy.overfit(nlp), name)
    assert nlp.evaluate(toy.make_examples(nlp))[f"{name}_f1"] == 1
    nlp.to_disk(tmp_path)
    assert_overfitted(spacy.load(tmp_path), name)


@each_tagger
def test_overfits_on_the_shared_encoder(trained, name):
    assert_overfitted(trained, name)


@each_tagger
def test_each_tagger_trains_the_shared_encoder(name):
    nlp = spacy.blank("en")
    shared = nlp.add_pipe("concept_encoder", config={"model": toy.ENCODER}).model
    toy.add_tagger(nlp, name, toy.LISTENER)
    examples = toy.make_examples(nlp)
    optimizer = nlp.initialize(lambda: examples)
    before = shared.get_param("E").copy()
    # The heads start at zero, and spaCy applies a listener's gradient a step late.
    for _ in range(3):
        nlp.update(examples, sgd=optimizer)
    assert np.abs(shared.get_param("E") - before).max() > 1e-4


@each_tagger
def test_gradients_agree_with_finite_differences(name):
    nlp, tagger = randomised(name)
    examples = toy.make_examples(nlp)
    tagger.update(examples)
    gradients = [(node, key, node.get_grad(key).copy()) for node, key in parameters(tagger.model)]
    step = 2e-4
    for node, key, gradient in gradients:
        value = node.get_param(key).copy()
        for _ in range(3):
            direction = np.random.normal(size=value.shape).astype("f")
            losses = []
            for sign in (1, -1):
                node.set_param(key, value + sign * step * direction)
                losses.append(tagger.update(examples)[name])
            error = (losses[0] - losses[1]) / (2 * step) - (gradient * direction).sum()
            assert abs(error) < 0.05 * np.linalg.norm(gradient), (node.name, key)
        node.set_param(key, value)


@each_tagger
def test_a_set_that_is_not_annotated_gives_its_head_no_loss(name):
    def trained_outputs(sets):
        nlp, tagger = randomised(name)
        tagger.update(toy.make_examples(nlp, ["Pax6 in the [retina|ORGAN:1]"], sets))
        biases = tagger.model.get_ref("tags" if name == "span_tagger" else "gates").get_grad("b")
        return dict(zip(tagger.labels, biases.reshape(2, -1).any(1)))

    assert trained_outputs(["ORGAN"]) == {"GENE": False, "ORGAN": True}
    assert trained_outputs(["GENE", "ORGAN"]) == {"GENE": True, "ORGAN": True}


@each_tagger
def test_documents_of_a_training_batch_do_not_see_each_other(name):
    nlp, tagger = randomised(name)
    examples = toy.make_examples(nlp, [*toy.CORPUS[:2], "", "x", *toy.CORPUS[2:]])
    apart = sum(tagger.update([example])[name] for example in examples)
    assert tagger.update(examples)[name] == pytest.approx(apart, rel=1e-5)


def test_a_long_text_is_encoded_in_pieces_as_it_is_whole():
    nlp, tagger = randomised("span_tagger")
    doc = nlp.make_doc(" ".join(toy.TEXTS * 60))
    assert len(doc) > 2 * encoding.PIECE_LENGTH
    whole, _ = tagger.model.begin_update([doc])
    np.testing.assert_allclose(tagger.model.predict([doc]), whole, atol=1e-5)


@each_tagger
def test_both_ends_of_a_long_run_of_signs_are_tagged(trained, name):
    doc = trained(f"{toy.TEXTS[0]} {'=+' * 600} {toy.TEXTS[2]}")
    assert {"retina", "liver"} <= {span.text for span in doc.spans[name]}


@pytest.mark.parametrize("lines", [[""], ["", " \n"], []])
def test_training_passes_empty_text(trained_folder, lines):
    nlp = spacy.load(trained_folder)
    losses = nlp.update(toy.make_examples(nlp, lines))
    assert all(np.isfinite(loss) for loss in losses.values())
    assert_overfitted(nlp, "id_tagger")


@pytest.mark.parametrize("name", [*toy.TAGGERS, "concept_encoder"])
def test_an_untrained_component_says_how_to_train(name):
    nlp = toy.blank()
    nlp.add_pipe(name)
    with pytest.raises(InputError, match=f"{name}.*not trained.*spacy train"):
        nlp("retina")


@each_tagger
def test_examples_without_mentions_are_refused(name):
    nlp = toy.blank()
    toy.add_tagger(nlp, name)
    with pytest.raises(InputError, match="no mention to learn from"):
        nlp.initialize(lambda: toy.make_examples(nlp, ["Nothing here."]))


@each_tagger
def test_an_unknown_set_lists_the_known_ones(name):
    nlp = toy.blank()
    toy.add_tagger(nlp, name, sets=["FISH"])
    with pytest.raises(InputError, match="'FISH'. Choose from GENE, ORGAN"):
        nlp.initialize(lambda: toy.make_examples(nlp))


@pytest.mark.parametrize("host_width", [0, 8])
def test_a_disabled_encoder_is_named(trained, host_width):
    doc = trained.make_doc("the retina")
    if host_width:
        doc.tensor = np.ones((2, host_width), "f")
    with pytest.raises(InputError, match="needs the vectors of 'concept_encoder'"):
        trained(doc, disable=["concept_encoder"])


@pytest.mark.parametrize("name", [*toy.TAGGERS, "ontology_matcher", "harmoniser"])
def test_a_component_saved_by_a_newer_release_is_refused(trained, tmp_path, name):
    trained.to_disk(tmp_path)
    cfg = tmp_path / name / "cfg"
    srsly.write_json(cfg, {**srsly.read_json(cfg), "format_version": 999})
    cfg.with_name("checksums.json").unlink()
    with pytest.raises(InputError, match=f"{name}.*version 999.*Upgrade"):
        spacy.load(tmp_path)
