"""What becomes of the encoder's vectors, with any architecture."""

import weakref

import numpy as np
import pytest
import spacy
import toy
from spacy.tokens import Doc

from spacy_parallel_cr.components.vectors import offer_vectors
from spacy_parallel_cr.errors import InputError

LISTENER = {"@architectures": "spacy_parallel_cr.Listener.v1"}
FOUND = [("Pax6", "GENE:1"), ("retina", "ORGAN:1")]


def watch_vectors(monkeypatch):
    """A function that counts the encoder's outputs that are still in memory."""
    outputs = []

    def record(doc, vectors, listeners):
        outputs.append(weakref.ref(vectors))
        offer_vectors(doc, vectors, listeners)

    monkeypatch.setattr("spacy_parallel_cr.components.encoder.offer_vectors", record)
    return lambda: sum(output() is not None for output in outputs)


@pytest.mark.parametrize("disable", [[], ["harmoniser"], ["span_tagger"], ["id_tagger"]])
def test_a_finished_doc_holds_no_vectors(trained, monkeypatch, disable):
    count_alive = watch_vectors(monkeypatch)
    docs = [trained(toy.TEXTS[0], disable=disable), *trained.pipe(toy.TEXTS, disable=disable)]
    assert count_alive() == 0
    assert not any(Doc(doc.vocab).from_bytes(doc.to_bytes()).tensor.size for doc in docs)


def test_a_stream_holds_the_vectors_of_one_batch_at_a_time(trained, monkeypatch):
    count_alive = watch_vectors(monkeypatch)
    tagger, counts = trained.get_pipe("id_tagger"), []
    predict = tagger.predict

    def count_and_predict(docs):
        counts.append(count_alive())
        return predict(docs)

    monkeypatch.setattr(tagger, "predict", count_and_predict)
    assert len(list(trained.pipe(["the retina"] * 20, batch_size=4))) == 20
    assert counts == [4] * 5


def test_taggers_work_in_any_order_with_the_width_of_their_encoder(tmp_path):
    nlp = toy.blank()
    nlp.add_pipe("concept_encoder", config={"model": toy.ENCODER})
    toy.add_tagger(nlp, "id_tagger", LISTENER)
    nlp.add_pipe("harmoniser", config={"strategy": "ids-only"})
    toy.add_tagger(nlp, "span_tagger", LISTENER)
    toy.overfit(nlp).to_disk(tmp_path)
    doc = spacy.load(tmp_path)(toy.TEXTS[0])
    assert toy.found(doc) == FOUND and toy.found(doc, "span_tagger") == [
        ("Pax6", ""),
        ("retina", ""),
    ]


def test_a_listener_without_an_encoder_is_refused():
    nlp = toy.blank()
    toy.add_tagger(nlp, "id_tagger", LISTENER)
    with pytest.raises(InputError, match="'id_tagger' listens to no encoder"):
        toy.overfit(nlp)


def test_another_kind_of_listening_component_gets_its_tensor(trained_folder):
    nlp = spacy.load(trained_folder)
    model = {"@architectures": "spacy.Tagger.v2", "tok2vec": toy.LISTENER}
    tagger = nlp.add_pipe("tagger", config={"model": model})
    tagger.initialize(lambda: toy.make_examples(nlp), labels=["X"])
    doc = nlp(toy.TEXTS[0])
    assert np.array_equal(doc.tensor, nlp.get_pipe("concept_encoder").predict([doc])[0])
    assert toy.found(doc) == FOUND


def test_a_frozen_encoder_has_to_annotate(trained_folder):
    nlp = spacy.load(trained_folder)
    examples, frozen = toy.make_examples(nlp), ["concept_encoder"]
    expected = nlp.update(examples, sgd=False)["id_tagger"]
    with pytest.raises(InputError, match="annotating_components"):
        nlp.update(examples, exclude=frozen)
    losses = nlp.update(examples, sgd=False, exclude=frozen, annotates=frozen)
    assert losses["id_tagger"] == pytest.approx(expected, rel=0.01)


def test_an_annotating_tagger_needs_an_annotating_encoder(trained_folder):
    nlp = spacy.load(trained_folder)
    with pytest.raises(InputError, match="'span_tagger' needs .* `annotating_components`"):
        nlp.update(toy.make_examples(nlp), annotates=["span_tagger"])
