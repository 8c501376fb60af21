import numpy as np
import pytest
import toy
from spacy.tokens import Span

from spacy_parallel_cr import InputError, Mention, get_mentions, set_mentions
from spacy_parallel_cr.components.evidence import store_findings
from spacy_parallel_cr.linking.evidence import IdEvidence, SpanEvidence

BIASED = ["spans-only", "spans-first", "ids-first", "ids-only"]
# The ID tagger, the span tagger and the dictionary, then the result of each biased strategy.
# The paper prints "NN" for spans-first in the last row, where its text says the dictionary wins.
FIGURE_3 = [
    (False, False, False, [None, None, None, None]),
    (False, False, True, [None, None, None, None]),
    (False, True, False, [None, None, None, None]),
    (False, True, True, ["Dict", "Dict", "Dict", None]),
    (True, False, False, [None, "NN", "NN", "NN"]),
    (True, False, True, [None, "NN", "NN", "NN"]),
    (True, True, False, [None, "NN", "NN", "NN"]),
    (True, True, True, ["Dict", "Dict", "NN", "NN"]),
]


def harmoniser(strategy):
    nlp = toy.blank()
    nlp.add_pipe("harmoniser", config={"strategy": strategy})
    return nlp


def harmonise(strategy, text, **groups):
    """Each group is plain spans, given as (first token, end token, ID)."""
    nlp = harmoniser(strategy)
    doc = nlp.make_doc(text)
    for key, spans in groups.items():
        doc.spans[key] = [Span(doc, start, end, "PR", kb_id=id_) for start, end, id_ in spans]
    return nlp(doc)


@pytest.mark.parametrize("strategy", BIASED)
def test_figure_3_of_the_paper(strategy):
    def column(number, concept_id):
        return [(2 * i, 2 * i + 1, concept_id) for i, row in enumerate(FIGURE_3) if row[number]]

    doc = harmonise(
        strategy,
        "word and " * len(FIGURE_3),
        id_tagger=column(0, "NN"),
        span_tagger=column(1, ""),
        ontology_matcher=column(2, "Dict"),
    )
    expected = [row[3][BIASED.index(strategy)] for row in FIGURE_3]
    assert [token.ent_kb_id_ or None for token in doc if token.text == "word"] == expected
    assert len(doc.ents) == sum(map(bool, expected))


@pytest.mark.parametrize("strategy", ["ids-first", "spans-first", "spans-only"])
def test_figure_4_of_the_paper(strategy):
    doc = harmonise(
        strategy,
        "RanBP2 modulates Hexokinase I activities",  # RanBP2 is three tokens
        id_tagger=[(4, 6, "PR:08608")],
        span_tagger=[(0, 3, ""), (4, 6, "")],
        ontology_matcher=[(0, 3, "PR:13712"), (4, 5, "PR:29546"), (4, 6, "PR:08608")],
    )
    assert [(e.text, e.kb_id_, e._.concept_source) for e in doc.ents] == [
        ("RanBP2", "PR:13712", ["ontology_matcher", "span_tagger"]),
        ("Hexokinase I", "PR:08608", ["ontology_matcher", "span_tagger", "id_tagger"]),
    ]


def test_of_equal_dictionary_ids_the_lowest_is_taken():
    matches = [(0, 1, "PR:2"), (0, 1, "PR:1")]
    doc = harmonise("spans-only", "actin", span_tagger=[(0, 1, "")], ontology_matcher=matches)
    assert [concept_id for concept_id, _ in doc.ents[0]._.kb_ents] == ["PR:1", "PR:2"]


def test_tagged_spans_that_touch_stay_two_mentions():
    spans = [(0, 1, "PR:1"), (1, 2, "PR:1")]
    doc = harmonise("spans-only", "actin actin", span_tagger=spans, ontology_matcher=spans)
    assert toy.found(doc) == [("actin", "PR:1")] * 2


@pytest.mark.parametrize(
    ("start", "end", "expected"), [(0, 4, ["poly(A)"]), (0, 3, []), (2, 7, [])]
)
def test_a_mention_with_unbalanced_brackets_is_dropped(start, end, expected):
    doc = harmonise("ids-only", "poly(A) or (B)", id_tagger=[(start, end, "PR:1")])
    assert [entity.text for entity in doc.ents] == expected


def test_a_strategy_for_each_set():
    nlp = harmoniser({"A": "spans-first", "B": "ids-first"})
    doc = nlp.make_doc("actin")
    for key, concept_id in [("span_tagger", ""), ("id_tagger", "NN"), ("ontology_matcher", "Dict")]:
        set_mentions(doc, [Mention(((0, 5),), name, concept_id) for name in "AB"], key)
    assert [(m.set, m.id) for m in get_mentions(nlp(doc))] == [("A", "Dict"), ("B", "NN")]


@pytest.mark.parametrize("strategy", ["best", {"PR": "best"}])
def test_an_unknown_strategy_lists_the_known_ones(strategy):
    with pytest.raises(InputError, match="'best'.*spans-first"):
        harmoniser(strategy)


def settle(strategy, tag, concepts, dictionary):
    """The ID of a token with these probabilities of the tag S and of the concepts A, B and C."""
    nlp = harmoniser(strategy)
    doc = nlp.make_doc("actin")
    matches = [Mention(((0, 5),), "PR", concept_id) for concept_id in dictionary]
    set_mentions(doc, matches, "ontology_matcher", sets=["PR"])
    cell = ["PR"], np.array([0]), np.array([0])
    nil, ranked = np.array([1 - sum(concepts)]), np.array([[0, 1, 2]])
    tables = {
        "span_tagger": SpanEvidence(*cell, np.array([[1 - tag, 0, 0, 0, tag]])),
        "id_tagger": IdEvidence(*cell, nil, ranked, np.array([concepts]), [*"ABC"], [*"abc"]),
    }
    for key, table in tables.items():
        store_findings([doc], key, [[]], [table])
    return nlp(doc)[0].ent_kb_id_ or None


@pytest.mark.parametrize(
    ("tag", "concepts", "expected"),
    [
        (0.9, [0.8, 0.1, 0], "A"),  # no dispute
        (0.1, [0.2, 0.1, 0], None),  # no dispute
        (0.9, [0.2, 0.1, 0], "A"),  # 0.9 × 0.2 > 0.1 × 0.7
        (0.6, [0.2, 0.1, 0], None),  # 0.6 × 0.2 < 0.4 × 0.7
        (0.4, [0.8, 0.1, 0], "A"),  # 0.4 × 0.8 > 0.6 × 0.1
        (0.1, [0.6, 0.1, 0], None),  # 0.1 × 0.6 < 0.9 × 0.3
    ],
)
def test_mutual_takes_the_likelier_consistent_pair(tag, concepts, expected):
    assert settle("mutual", tag, concepts, ["B"]) == expected


@pytest.mark.parametrize(
    ("tag", "concepts", "dictionary", "expected"),
    [
        (0.95, [0.8, 0.1, 0], ["B"], "A"),  # no dispute
        (0.4, [0.8, 0.1, 0], ["B"], "A"),  # the concept is surer than O
        (0.1, [0.8, 0.1, 0], ["B"], None),  # O is surer than the concept
        (0.6, [0.2, 0.1, 0], ["B"], None),  # NIL is surer than the tag
        (0.9, [0.2, 0.1, 0.05], ["0", "C", "B"], "B"),  # the dictionary's best-scored candidate
        (0.9, [0.2, 0.1, 0], [], "A"),  # or else the ID tagger's best concept
    ],
)
def test_override_follows_the_surer_tagger(tag, concepts, dictionary, expected):
    assert settle("override", tag, concepts, dictionary) == expected
