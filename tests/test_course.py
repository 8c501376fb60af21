"""Training the strategy `learned`, on a toy corpus."""

import numpy as np
import pytest
import spacy
import toy

from spacy_parallel_cr import get_mentions
from spacy_parallel_cr.io.document import Document
from spacy_parallel_cr.training.calibration import HeldOut
from spacy_parallel_cr.training.course import prepare_course
from spacy_parallel_cr.training.validation import train_and_validate


def make_course(nlp, lines):
    parsed = enumerate(map(toy.parse, lines))
    articles = [HeldOut(Document(str(i), *line), nlp(line[0]), i % 2) for i, line in parsed]
    return prepare_course(articles, nlp.get_pipe("ontology_matcher")), articles


def test_it_overfits_and_survives_saving(trained_folder, tmp_path):
    nlp = spacy.load(trained_folder, config={"components.harmoniser.strategy": "learned"})
    course, articles = make_course(nlp, toy.CORPUS * 4)
    nlp.get_pipe("harmoniser").learned, predictions = train_and_validate(course, articles, 1)
    nlp.to_disk(tmp_path)
    restored = spacy.load(tmp_path)
    for article, held_out in zip(articles, predictions["learned"]):
        for mentions in held_out, get_mentions(restored(article.gold.text)):
            assert sorted(m[:3] for m in mentions) == [m[:3] for m in article.gold.mentions]


@pytest.mark.parametrize(
    "relabelled",
    [
        "The [ocular|ORGAN:1] film and the [liver|ORGAN:3] had Pax6.",
        "The ocular [film|ORGAN:2] and the liver had [Pax6|GENE:1].",
    ],
)
def test_no_feature_depends_on_the_annotations_of_its_document(trained, relabelled):
    others = [*toy.CORPUS, "An ocular film grew.", "No ocular film had Pax6."] * 2
    unlabelled, labelled = (
        make_course(trained, [line, *others])[0].lessons[0]
        for line in (toy.parse(relabelled)[0], relabelled)
    )
    assert labelled.targets.any() and not unlabelled.targets.any()
    np.testing.assert_allclose(labelled.features, unlabelled.features, atol=1e-3)
