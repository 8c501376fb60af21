"""The ranker's lessons, its training and the baseline, on made-up ontologies."""

from itertools import product

import pytest
import toy

from spacy_parallel_cr.evaluation.trigrams import find_closest
from spacy_parallel_cr.grounding.ranker import Ranker
from spacy_parallel_cr.io import arrayfile
from spacy_parallel_cr.io.document import Document
from spacy_parallel_cr.linking.usage import NO_USAGE
from spacy_parallel_cr.ontology.compiler import load_lexicon
from spacy_parallel_cr.ontology.terms import Ontology, Scope, Term
from spacy_parallel_cr.training.grounding_lessons import hide, list_wordings, reword_names
from spacy_parallel_cr.training.grounding_recipe import describe_lesson, make_target, train_ranker
from spacy_parallel_cr.training.grounding_scores import measure

# Each state has a synonym that does not look like it.
FIELDS = {
    "FAULT": ("cracked/split rusty/oxidised loose/slack", "valve axle piston gasket bolt wheel"),
    "DISH": ("smoked/cured salted/briny boiled/stewed", "herring turnip mutton barley goose"),
}


def hide_synonyms(field):
    states, things = map(str.split, FIELDS[field])
    ontology = Ontology({})
    for number, (state, thing, size) in enumerate(product(states, things, ["big", "tiny"])):
        name, synonym = (f"{size} {word} {thing}" for word in state.split("/"))
        term = Term(f"{field}:{number}", name, synonyms=((synonym, Scope.EXACT),))
        ontology.terms[term.id] = term
    return hide(field, ontology, synonyms=0.4, concepts=0.1)


def test_what_is_hidden_is_asked_for_and_not_in_the_lexicon():
    lexicon, synonyms, concepts = hide_synonyms("FAULT")
    known = {text for term in lexicon.read_terms() for text in [term.name, *dict(term.synonyms)]}
    assert synonyms and concepts and known.isdisjoint(q.text for q in synonyms + concepts)
    assert all(lexicon.find(*question.answers) is not None for question in synonyms)
    assert not any(question.answers for question in concepts)


def test_a_ranker_from_one_ontology_beats_trigrams_on_another(tmp_path):
    lexicon, synonyms, concepts = hide_synonyms("FAULT")
    target = make_target("FAULT", lexicon, NO_USAGE)
    questions = [*synonyms, *concepts, *reword_names(target, 60)]
    (lesson := tmp_path / "lesson").write_bytes(
        arrayfile.pack({}, describe_lesson(target, questions))
    )
    (saved := tmp_path / "ranker").write_bytes(train_ranker([lesson]).to_bytes())
    unseen, asked, _ = hide_synonyms("DISH")
    scores = measure("", make_target("DISH", unseen, NO_USAGE), Ranker.from_disk(saved), asked)
    assert scores.baseline < 0.6 and scores.ours > 0.9


@pytest.fixture
def organs(tmp_path):
    names = {
        "X:1": 'gut\nsynonym: "liver" RELATED []',
        "X:2": "liver\nalt_id: X:9",
        "X:3": "lung lobe",
    }
    return load_lexicon("X", toy.write_obo(tmp_path / "x.obo", names))


def test_the_baseline_takes_the_closest_name_and_prefers_a_concepts_own(organs):
    assert find_closest(["Livers", "lobes of lung", "guts"], "X", organs) == ["X:2", "X:3", "X:1"]


def test_a_wording_has_the_share_of_documents_for_each_current_id(organs):
    lines = ["[offal|X:9] [offal|X:9]", "[offal|X:1] and [lights|X:404]"]
    documents = [Document("", *toy.parse(line)) for line in lines]
    assert [question[:2] for question in list_wordings(documents, "X", organs)] == [
        ("offal", {"X:2": 0.5, "X:1": 0.5}),
        ("lights", {"X:404": 1}),
    ]
