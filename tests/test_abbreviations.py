import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_parallel_cr.text.abbreviations import find_definitions, find_uses
from spacy_parallel_cr.text.tokenizer import Tokens


def words(tokens, start, end):
    return tokens.text[slice(*tokens.offsets(start, end))]


def pairs(text):
    tokens = Tokens(text)
    return [
        (words(tokens, *short), words(tokens, *long)) for short, long in find_definitions(tokens)
    ]


def uses(text):
    tokens = Tokens(text)
    rows = zip(*find_uses(tokens, find_definitions(tokens)))
    return [(words(tokens, a, b), words(tokens, c, d)) for a, b, c, d in rows]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Bone marrow cells (BMC) resemble cord blood cells (CBC) here.",
            [("BMC", "Bone marrow cells"), ("CBC", "cord blood cells")],
        ),
        ("Mammary mesenchyme (MM) thickened.", [("MM", "Mammary mesenchyme")]),
        ("The RPE (retinal pigment epithelium) was thin.", [("RPE", "retinal pigment epithelium")]),
        (
            "Some retinal ganglion cells (RGCs; Figure 2) died.",
            [("RGCs", "retinal ganglion cells")],
        ),
        (
            "We added transforming growth factor-beta (TGF-β).",
            [("TGF-β", "transforming growth factor-beta")],
        ),
        (
            "Scale bar. ONL, outer nuclear layer; INL, inner nuclear layer.",
            [("ONL", "outer nuclear layer"), ("INL", "inner nuclear layer")],
        ),
        ("The outer nuclear\r\nlayer\u00a0(ONL) was thin.", [("ONL", "outer nuclear\r\nlayer")]),
        ("The ONL\n(outer nuclear\nlayer) was thin.", [("ONL", "outer nuclear\nlayer")]),
        ("Mice with p53 (p53WT) lived.", []),
        ("Staining was strongest in the retina (Author et al., 2004).", []),
        ("Signals act on hair buds.\nHedgehog (Shh) was absent.", []),
        ("Signals act on hair buds. Hedgehog (Shh) was absent.", []),
        ("(A) Liver sections.", []),
        ("in vivo (iv), as in step 2 (2).", []),
    ],
)
def test_definitions(text, expected):
    assert pairs(text) == expected


@pytest.mark.parametrize(
    ("short", "long"),
    [
        ("MPTP", "1-methyl-4-phenyl-1,2,3,6-tetrahydropyridine"),
        ("MPEP", "2-methyl-6-(phenylethynyl)pyridine"),
        ("MDMA", "3,4-methylenedioxymethamphetamine"),
        ("L-NAME", "N(G)-nitro-L-arginine methyl ester"),
        ("5-FU", "5-fluorouracil"),
        ("5,7-DHT", "5,7-dihydroxytryptamine"),
        ("6-OHDA", "6-hydroxydopamine"),
        ("JNK", "c-Jun N-terminal kinase"),
        ("NHE3", "Na(+)/H(+) exchanger type 3"),
        ("tPA", "tissue-type plasminogen activator"),
        ("VLDL", "very low density lipoprotein"),
        ("Dox", "Doxorubicin"),
        ("3D", "three-dimensional"),
        ("APOC2", "apolipoprotein C-II"),
        ("DM", "myotonic dystrophy"),
    ],
)
@pytest.mark.parametrize("sentence", ["We studied {long} ({short}).", "So {short} ({long}) did."])
def test_a_long_form_is_found_whole(sentence, short, long):
    assert pairs(sentence.format(short=short, long=long)) == [(short, long)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mice made interleukin (IL)-6.", {"IL": "interleukin"}),
        ("It has a 14-kilobase (kb) insert.", {"kb": "kilobase"}),
        ("Vessels (blood-brain barrier, BBB) leaked.", {"BBB": "blood-brain barrier"}),
        ("We saw chronic active hepatitis (C.A.H.).", {"C.A.H.": "chronic active hepatitis"}),
        (
            "It is tumor necrosis factor alpha (TNF alpha).",
            {"TNF alpha": "tumor necrosis factor alpha"},
        ),
        (
            "Mice lack the growth hormone (GH) receptor (Ghr).",
            {"GH": "growth hormone", "Ghr": "growth hormone (GH) receptor"},
        ),
        ("The bases interacted with Pt(II) ions.", {}),
        ("We saw disease of the liver with fatal outcome after dacarbazine (DTIC).", {}),
        ("Cells contain both factors (c-f).", {}),
    ],
)
def test_what_is_in_brackets_is_told_apart(text, expected):
    assert dict(pairs(text)) == expected


def test_a_short_form_is_found_in_singular_and_plural_but_not_as_a_word():
    found = uses(
        "An RGC, as one of the retinal ganglion cells (RGCs). Amniotic sac (AS), as is AS. As"
    )
    assert [short for short, _ in found] == ["RGC", "RGCs", "AS", "AS"]


def test_a_short_form_takes_its_latest_definition():
    found = uses("Stem cells (SC) grew, and SC died. Spinal cord (SC) was cut, and SC healed.")
    assert [long for _, long in found] == ["Stem cells"] * 2 + ["Spinal cord"] * 2


@given(
    st.lists(
        st.sampled_from([*"()[];:,.-= \n", "AB", "alpha beta", "a", "β", "É", "1"]) | st.text()
    )
)
def test_any_text_gives_ranges_within_it(parts):
    tokens = Tokens("".join(parts))
    for definition in find_definitions(tokens):
        assert all(0 <= start < end <= len(tokens) for start, end in definition)
