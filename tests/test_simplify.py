import pytest

from spacy_parallel_cr import Mention
from spacy_parallel_cr.text.simplify import simplify
from spacy_parallel_cr.text.tokenizer import Tokens


def simplified(text, mentions, unification="first-span", unnesting="keep-longer"):
    tokens = Tokens(text)
    spans = simplify(mentions, tokens, unification, unnesting)
    return [(text[slice(*tokens.offsets(start, end))], m.id) for start, end, m in spans]


@pytest.mark.parametrize(
    ("unification", "unnesting", "expected"),
    [
        ("first-span", "keep-longer", [("ES", "stem"), ("somatic cells", "somatic")]),
        ("first-span", "keep-shorter", [("ES", "stem"), ("somatic cells", "somatic")]),
        ("full-span", "keep-longer", [("ES and somatic cells", "stem")]),
        ("full-span", "keep-shorter", [("somatic cells", "somatic")]),
        ("last-span", "keep-longer", [("somatic cells", "somatic")]),
        ("last-span", "keep-shorter", [("cells", "stem")]),
    ],
)
def test_figure_1_of_the_paper(unification, unnesting, expected):
    mentions = [Mention(((0, 2), (15, 20)), "CL", "stem"), Mention(((7, 20),), "CL", "somatic")]
    assert simplified("ES and somatic cells", mentions, unification, unnesting) == expected


def test_part_of_a_word_takes_the_whole_word():
    assert simplified("a postnatal day", [Mention(((6, 11),), "A", "x")]) == [("postnatal", "x")]


def test_sets_do_not_displace_each_other():
    mentions = [Mention(((0, 10),), "A", "x"), Mention(((0, 5),), "B", "y")]
    assert simplified("liver cell", mentions) == [("liver", "y"), ("liver cell", "x")]


def test_a_mention_that_touches_no_token_is_dropped():
    assert simplified("liver cell", [Mention(((5, 6),), "A", "x")]) == []
