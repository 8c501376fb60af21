import numpy as np
import pytest
import spacy
import toy
from spacy.cli.train import train
from spacy.tokens import DocBin

from spacy_parallel_cr.errors import InputError
from spacy_parallel_cr.ontology.compiler import load_lexicon

LONG = " ".join(toy.TEXTS * 4)


def build(width=8):
    spacy.util.fix_random_seed(0)
    model = spacy.registry.architectures.get("spacy_parallel_cr.BiLSTM.v1")(width, 4, 50, 0.0)
    return model.initialize()


def encode(model, *texts):
    return model.predict(list(toy.blank().pipe(texts)))


def test_the_config_trains_a_pipeline_that_loads(repository, toy_ontologies, tmp_path):
    gold = tmp_path / "gold.spacy"
    DocBin(docs=[example.reference for example in toy.make_examples(toy.blank())]).to_disk(gold)
    for name, path in toy_ontologies.items():
        load_lexicon(name, path).to_disk(tmp_path / f"{name}.lexicon")
    overrides = {
        "paths.train": str(gold),
        "paths.dev": str(gold),
        "paths.lexicons": str(tmp_path),
        "vars.steps": 120,
        "components.concept_encoder.model.rows": 500,
    }
    train(repository / "configs" / "bilstm.cfg", tmp_path / "out", overrides=overrides)
    nlp = spacy.load(tmp_path / "out" / "model-last")
    for line in toy.CORPUS:
        text, mentions = toy.parse(line)
        assert toy.found(nlp(text)) == [(text[m.start : m.end], m.id) for m in mentions]
    assert toy.found(nlp("")) == []


def test_gradients_agree_with_finite_differences():
    model, docs = build(), list(toy.blank().pipe([LONG, "", *toy.TEXTS]))
    outputs, backprop = model.begin_update(docs)
    weights = [np.random.normal(size=output.shape).astype("f") for output in outputs]
    backprop(weights)

    def loss_at(name, values):
        model.set_param(name, values)
        pairs = zip(model.begin_update(docs)[0], weights)
        return sum((output * weight).sum(dtype=float) for output, weight in pairs)

    for name in model.param_names:
        values = model.get_param(name)
        step = np.random.normal(0, 1e-3, values.shape).astype("f")
        change = (loss_at(name, values + step) - loss_at(name, values - step)) / 2
        model.set_param(name, values)
        assert change == pytest.approx((model.get_grad(name) * step).sum(), rel=0.01), name


def test_a_token_sees_both_sides():
    same, left, right = encode(build(), "a b c d e", "x b c d e", "a b c d x")
    assert not np.allclose(same[2], left[2]) and not np.allclose(same[2], right[2])


def test_documents_of_a_training_batch_do_not_see_each_other():
    model = build()
    together, _ = model.begin_update(list(toy.blank().pipe(toy.TEXTS)))
    for joint, alone in zip(together, encode(model, *toy.TEXTS)):
        assert np.allclose(joint, alone, atol=1e-5)


def test_a_long_text_is_encoded_as_in_training():
    model, doc = build(), toy.blank()(" ".join(toy.TEXTS * 200))
    assert len(doc) > 8192
    assert np.allclose(model.predict([doc])[0], model.begin_update([doc])[0][0], atol=1e-5)


def test_training_passes_empty_text():
    outputs, backprop = build().begin_update([toy.blank()("")])
    assert outputs[0].shape == (0, 8) and backprop(outputs) == []


def test_an_odd_width_is_refused():
    with pytest.raises(InputError, match="width is 7.*even"):
        build(7)
