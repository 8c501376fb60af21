import re

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

import spacy_parallel_cr
from spacy_parallel_cr.text.normalise import fold
from spacy_parallel_cr.text.tokenizer import TidyTokens, Tokenizer, get_own_doc, get_tokens

TOKENIZER = Tokenizer(spacy.blank("en").vocab)
PARTS = [
    *["pan", "creas", "insulin", "like", "LUNG CANCER", "IN", "İZMIRDE", "STRAßE", "BRCA", "'S"],
    *["-\n", "-\r\n", "\u00ad", "\u00ad\n", "\ufb01", "500", "mg", "500mg", *" \n\t-.(α"],
]
TEXTS = st.lists(st.sampled_from(PARTS) | st.text(max_size=2), max_size=20).map("".join)


@pytest.fixture(scope="module")
def nlp():
    return spacy_parallel_cr.load()


def read(text):
    tokens = TidyTokens(text)
    return "".join(fold(word) + " " * int(gap) for word, gap in zip(tokens.words, tokens.spaces))


def find(nlp, text):
    doc = nlp(text)
    return [(span.text, span.kb_id_) for span in doc.spans["concepts"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("METFORMIN IN TYPE 2 DIABETES MELLITUS", "Metformin in type 2 diabetes mellitus"),
        ("BRCA1 AND DNA REPAIR IN HIV-INFECTED MEN", "BRCA1 and DNA repair in HIV-infected men"),
        (
            "VITAMIN A IN A RAT: THE ROLE OF p53 AND mRNA",
            "Vitamin A in a rat: The role of p53 and mRNA",
        ),
        ("E. COLI IN CROHN'S DISEASE\nSee Crohn.", "E. coli in Crohn's disease\nSee Crohn."),
        ("REST IN THE BRAIN. Mice lack REST.", "REST in the brain. Mice lack REST."),
        ("HIV AND CANCER", "HIV and cancer"),
        ("COVID-19 SERUM TESTS (ELISA)", "COVID-19 serum tests (ELISA)"),
        ("She has BREAST CANCER now.", "She has breast cancer now."),
        ("metformin500mg, aspirin81 mg/day", "metformin 500mg, aspirin 81 mg/day"),
        ("cefazolin1g, KCl20mEq, lidocaine0.5%", "cefazolin 1g, KCl 20mEq, lidocaine 0.5%"),
        ("Give 500mgmetformin.", "Give 500mg metformin."),
        ("the pan-\ncreas, the pan- \r\n  creas", "the pancreas, the pancreas"),
        ("\ufb01 bro\u00ad\nsis in DIA-\nBETES", "fibrosis in DIABETES"),
        ("insulin-\nlike IL-\r\n6 BCR-\nABL beta-\nactin", "insulin-like IL-6 BCR-ABL beta-actin"),
        ("in-\ndependent immuno-\ndeficient", "independent immunodeficient"),
        ("blood-\nbrain, blood and brain", "blood-brain, blood and brain"),
        ("wide-\nspread, wide spread, widespread", "widespread, wide spread, widespread"),
    ],
)
def test_untidy_text_is_read_as_its_tidy_form(text, expected):
    assert read(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "EGFR, KRAS AND BRAF",
        "EGFR KRAS TP53",
        "NANOG, RANTES AND CLOCK",
        "RANTES levels rose.",
        "Pax6, cyclin1, Cacna1g and FGF2 ng/ml",
        "pre-\nand postnatal",
        "liver -\nkidney, pan-\n\ncreas",
    ],
)
def test_other_text_is_read_as_it_is(text):
    assert read(text) == text


@pytest.mark.parametrize(
    ("untidy", "clean", "words"),
    [
        (
            "METFORMIN IN TYPE 2 DIABETES MELLITUS",
            "Metformin in type 2 diabetes mellitus",
            "METFORMIN",
        ),
        ("IMPACT OF REST ON THE LIVER OF MICE", "Impact of rest on the liver of mice", "LIVER"),
        ("Give metformin500mg twice daily.", "Give metformin 500mg twice daily.", "metformin"),
        ("Give 500mgmetformin daily.", "Give 500mg metformin daily.", "metformin"),
        (
            "Cystic \ufb01brosis harms the pan-\ncreas.",
            "Cystic fibrosis harms the pancreas.",
            "pan-\ncreas",
        ),
        (
            "The reti-\r\nnal pig-\r\nment epi\u00adthelium (RPE) is thin, as RPE is.",
            "The retinal pigment epithelium (RPE) is thin, as RPE is.",
            "reti-\r\nnal pig-\r\nment epi\u00adthelium",
        ),
        ("Mice lack IL-\n6.", "Mice lack IL-6.", "IL-\n6"),
    ],
)
def test_untidy_text_has_the_concepts_of_clean_text(nlp, untidy, clean, words):
    found = find(nlp, untidy)
    assert [concept for _, concept in found] == [concept for _, concept in find(nlp, clean)]
    assert words in dict(found)


def test_a_synonym_is_found_in_untidy_text(tmp_path):
    table = tmp_path / "synonyms.tsv"
    table.write_text("UBERON:0002107\tGREAT GLAND\nUBERON:0001264\tsweetbread\n")
    nlp = spacy_parallel_cr.load(sets=["UBERON"], synonyms=table)
    assert find(nlp, "ON THE GREAT GLAND. A sweet-\nbread.") == [
        ("GREAT GLAND", "UBERON:0002107"),
        ("sweet-\nbread", "UBERON:0001264"),
    ]


@given(TEXTS)
def test_offsets_are_into_the_original(text):
    doc = TOKENIZER(text)
    tokens, own = get_tokens(doc), get_own_doc(doc)
    assert doc.text == own.text == text
    assert all(token.text.isspace() or token.text.split() == [token.text] for token in doc)
    assert len(own) == len(tokens)
    for token, word in zip(own, tokens.words):
        assert tokens.offsets(token.i, token.i + 1) == (token.idx, token.idx + len(token))
        assert [*filter(str.isalnum, word.lower())] == [*filter(str.isalnum, token.lower_)]


@given(TEXTS.filter(bool), st.data())
def test_an_excerpt_keeps_its_words(text, data):
    tokens = TidyTokens(text)
    start = data.draw(st.integers(0, len(tokens) - 1))
    part = tokens.excerpt(start, len(tokens))
    assert part.words == tokens.words[start:]
    assert part.to_doc(TOKENIZER.vocab).text == text[slice(*tokens.offsets(start, len(tokens)))]


def test_no_new_pattern_repeats_a_group_possessively(repository):
    """Python before 3.11.5, which Debian 12 has, can end such a match in the wrong place."""
    sources = (repository / "spacy_parallel_cr").rglob("*.py")
    repeat = re.compile(r"(?<!\(\?!\))\)(?:[*+?]|\{[\d,{}]+\})\+")
    found = [path.name for path in sources for _ in repeat.findall(path.read_text("utf-8"))]
    # Each of these fails on its first character or not at all, which is safe.
    assert sorted(found) == ["capitals.py", "tokenizer.py"]
