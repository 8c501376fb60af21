"""Training the base scorer, on made-up ontologies."""

from itertools import product
from random import Random

import pytest
import toy

from spacy_parallel_cr.corpora.raw_lexicons import compile_short_list
from spacy_parallel_cr.evaluation.look_up import look_up_plainly
from spacy_parallel_cr.io.document import Document
from spacy_parallel_cr.linking.scorer import CandidateScorer
from spacy_parallel_cr.ontology.compiler import load_lexicon
from spacy_parallel_cr.ontology.readers import read_ontology
from spacy_parallel_cr.training.base_course import LISTED, BaseCourse
from spacy_parallel_cr.training.hold_out import LOOK_UP, SCORER, compare_systems
from spacy_parallel_cr.training.planting import Planter
from spacy_parallel_cr.training.word_usage import learn_usage

FIELDS = {
    "FAULT": (["cracked", "rusty", "bent", "loose"], ["valve", "axle", "piston", "gasket", "bolt"]),
    "DISH": (["smoked", "salted", "boiled"], ["herring", "turnip", "mutton", "barley"]),
}


def name_concepts(field):
    return {f"{field}:{i}": pair for i, pair in enumerate(product(*FIELDS[field]))}


def write_corpus(field, n_documents):
    """Each document names one concept as the ontology does, and one in another order."""
    draw, concepts = Random(0), list(name_concepts(field).items())
    for number in range(n_documents):
        (first, (state, thing)), (second, (other_state, other)) = draw.sample(concepts, 2)
        line = (
            f"We saw a [{state} {thing}|{first}] there. No {other} was sold. "
            f"They kept the [{other} too {other_state}|{second}] later."
        )
        yield Document(str(number), *toy.parse(line), sets=[field])


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fields")
    synonym = '{0} {1}\nsynonym: "{0} {1} part" EXACT []'
    names = {f: {i: synonym.format(*pair) for i, pair in name_concepts(f).items()} for f in FIELDS}
    return {field: toy.write_obo(folder / f"{field}.obo", names[field]) for field in FIELDS}


def test_what_is_learned_on_one_ontology_beats_look_up_on_another(files, tmp_path):
    documents, ontology = list(write_corpus("FAULT", 60)), read_ontology(files["FAULT"])
    listed = compile_short_list(f"{LISTED}FAULT", ontology, ["FAULT:1", "FAULT:2"])
    lexicons = {"FAULT": load_lexicon("FAULT", files["FAULT"]), f"{LISTED}FAULT": listed}
    usage = learn_usage([ontology], [document.text for document in documents])
    course = BaseCourse(documents, lexicons, usage, {})
    (folder := tmp_path / "course").mkdir()
    course.write(folder)
    scorer = CandidateScorer(course.train(folder, dict.fromkeys(lexicons, 1), usage).to_bytes())
    assert not scorer.memory.concepts
    unseen = load_lexicon("DISH", files["DISH"]), list(write_corpus("DISH", 20))
    scores = dict(compare_systems(scorer, "DISH", *unseen))
    assert scores[LOOK_UP]["DISH"]["spans and IDs"]["recall"] == 0.5
    assert scores[SCORER]["DISH"]["spans and IDs"]["f1"] > 0.9


def test_planted_mentions_have_their_concepts_words_and_some_are_no_names(files):
    planter, concepts = Planter("NEW", read_ontology(files["DISH"])), name_concepts("DISH")
    planted = list(planter.plant_all(list(write_corpus("FAULT", 40)), "FAULT"))
    found = look_up_plainly([document.text for document in planted], "NEW", planter.lexicon)
    n_mentions = n_names = 0
    for document, names in zip(planted, found, strict=True):
        assert "was sold" in document.text and "valve too" not in document.text
        for mention in document.mentions:
            words = document.text[mention.start : mention.end].replace(",", "").split()
            assert {*concepts[mention.id]} <= {*words}
            n_mentions += 1
            n_names += mention.key in {name.key for name in names}
    assert 0 < n_names < n_mentions


def test_plain_look_up_takes_the_longest_names_and_nothing_else(tmp_path):
    names = {"X:1": "nerve", "X:2": 'optic nerve\nsynonym: "OPN" EXACT []'}
    lexicon = load_lexicon("X", toy.write_obo(tmp_path / "x.obo", names))
    text = "Optic nerves, a nerve that is optic, the OPN and an opn."
    (found,) = look_up_plainly([text], "X", lexicon)
    wordings = [(text[m.start : m.end], m.id) for m in found]
    assert wordings == [("Optic nerves", "X:2"), ("nerve", "X:1"), ("OPN", "X:2")]
