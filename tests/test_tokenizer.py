import pytest
import toy
from hypothesis import given
from hypothesis import strategies as st

from spacy_parallel_cr.text.tokenizer import Tokens

NLP = toy.blank()
AWKWARD = "aZ7β-−( \t\r\n\x00\x1c\x85\u00a0\u00ad\u0301\u200c\u2028é😀"
TEXTS = st.text() | st.text(AWKWARD)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Bmp4/7", "Bmp 4 / 7"),
        ("p53−/−", "p 53 − / −"),
        ("p53-/-", "p 53 - / -"),
        ("TGF-β1", "TGF - β 1"),
        ("TGFβ", "TGF β"),
        ("(Shh)-expressing", "( Shh ) - expressing"),
        ("IL-2R", "IL - 2 R"),
        ("AtrxWT", "Atrx WT"),
        ("mRNA in RGCs", "mRNA in RGCs"),
        ("Müller Mu\u0308ller", "Müller Mu\u0308ller"),
        ("kidney/liver-derived(fetal) cells", "kidney / liver - derived ( fetal ) cells"),
    ],
)
def test_cuts_where_a_mention_can_end(text, words):
    assert [token.text for token in NLP(text)] == words.split()


@pytest.mark.parametrize("dash", "-\u2010\u2011\u2012\u2013\u2014\u2212")
def test_every_dash_is_a_token(dash):
    assert [token.text for token in NLP(f"Ras{dash}Raf")] == ["Ras", dash, "Raf"]


def test_empty_text_has_no_tokens():
    assert len(NLP("")) == 0


@given(TEXTS)
def test_text_and_offsets_are_preserved(text):
    doc = NLP(text)
    assert doc.text == text
    assert [text[token.idx : token.idx + len(token)] for token in doc] == [t.text for t in doc]


@given(TEXTS)
def test_offset_arrays_agree_with_the_doc(text):
    tokens = Tokens(text)
    offsets = [(token.idx, token.idx + len(token)) for token in NLP(text)]
    assert [tokens.offsets(i, i + 1) for i in range(len(tokens))] == offsets
    assert [tokens.covering(*pair) for pair in offsets] == [(i, i + 1) for i in range(len(tokens))]


@given(TEXTS)
def test_no_token_mixes_white_space_with_other_characters(text):
    assert all(token.text.isspace() or token.text.split() == [token.text] for token in NLP(text))
