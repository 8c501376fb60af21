"""Variants: their spans, their IDs and their genes."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_parallel_cr.corpora.tmvar_ids import to_variant_id
from spacy_parallel_cr.mentions import Mention
from spacy_parallel_cr.resolve.variants import find_genes, find_variants

QUICK = settings(max_examples=150, deadline=None, derandomize=True)

WRITTEN = {
    "rs7903146": "dbSNP:rs7903146",
    "rs 2981572": "dbSNP:rs2981572",
    "rs12345G>A": "dbSNP:rs12345",
    "c.215C>G": "HGVS:c.215C>G",
    "c. 215 C > G": "HGVS:c.215C>G",
    "c.215C\u2009→\u2009G": "HGVS:c.215C>G",
    "c.215C&gt;G": "HGVS:c.215C>G",
    "c.G215C": "HGVS:c.215G>C",
    "c.1092 + 1G>A": "HGVS:c.1092+1G>A",
    "c.88\u22122A>G": "HGVS:c.88-2A>G",
    "c.*97G>A": "HGVS:c.*97G>A",
    "m.3243A>G": "HGVS:m.3243A>G",
    "r.76a>u": "HGVS:r.76a>u",
    "g.140,453,136A>T": "HGVS:g.140453136A>T",
    "140453136A>T": "HGVS:g.140453136A>T",
    "677C-->T": "HGVS:c.677C>T",
    "677 (C/T)": "HGVS:c.677C>T",
    "C677T": "HGVS:c.677C>T",
    "G20210A": "HGVS:c.20210G>A",
    "+49A/G": "HGVS:c.49A>G",
    "-308 G/A": "HGVS:c.-308G>A",
    "G-308A": "HGVS:c.-308G>A",
    "C/T(-13910)": "HGVS:c.-13910C>T",
    "IVS3+1G>A": "HGVS:c.IVS3+1G>A",
    "IVS-II-654 (C-->T)": "HGVS:c.IVS2-654C>T",
    "IVS6-1(g-t)": "HGVS:c.IVS6-1G>T",
    "2183AA>G": "HGVS:c.2183_2184delinsG",
    "c.1521_1523delCTT": "HGVS:c.1521_1523del",
    "c.742_744delTAC": "HGVS:c.742_744del",
    "c.35delG": "HGVS:c.35del",
    "185delAG": "HGVS:c.185_186del",
    "1494del6": "HGVS:c.1494_1499del",
    "904-906delGAG": "HGVS:c.904_906del",
    "1782-83delAG": "HGVS:c.1782_1783del",
    "c.88-5delTT": "HGVS:c.88-5_88-4del",
    "c.5266dupC": "HGVS:c.5266dup",
    "5382insC": "HGVS:c.5382_5383insC",
    "c.27_28ins12": "HGVS:c.27_28insN[12]",
    "c.112_117delinsTG": "HGVS:c.112_117delinsTG",
    "c.112delAGinsT": "HGVS:c.112_113delinsT",
    "c.77_80inv": "HGVS:c.77_80inv",
    "V600E": "HGVS:p.Val600Glu",
    "A53T": "HGVS:p.Ala53Thr",
    "G12C": "HGVS:p.Gly12Cys",
    "E6V": "HGVS:p.Glu6Val",
    "p.V600E": "HGVS:p.Val600Glu",
    "p.(Val600Glu)": "HGVS:p.Val600Glu",
    "Arg72Pro": "HGVS:p.Arg72Pro",
    "arg72pro": "HGVS:p.Arg72Pro",
    "Gly(388)-->Arg": "HGVS:p.Gly388Arg",
    "192Q/R": "HGVS:p.Gln192Arg",
    "W1282X": "HGVS:p.Trp1282Ter",
    "p.Trp24*": "HGVS:p.Trp24Ter",
    "Glu873Stop": "HGVS:p.Glu873Ter",
    "p.Cys188=": "HGVS:p.Cys188=",
    "p.R97PfsX23": "HGVS:p.Arg97ProfsTer23",
    "p.(Arg97Profs*23)": "HGVS:p.Arg97ProfsTer23",
    "L1007fsinsC": "HGVS:p.Leu1007fs",
    "p.Met1?": "HGVS:p.Met1?",
    "val(66)met": "HGVS:p.Val66Met",
    "C(-260)-->T": "HGVS:c.-260C>T",
    "R97fs": "HGVS:p.Arg97fs",
    "p.Ter110Glnext*17": "HGVS:p.Ter110GlnextTer17",
    "F508del": "HGVS:p.Phe508del",
    "ΔF508": "HGVS:p.Phe508del",
    "∆F508": "HGVS:p.Phe508del",
    "delta F508": "HGVS:p.Phe508del",
    "delE746-A750": "HGVS:p.Glu746_Ala750del",
    "p.E746_A750delELREA": "HGVS:p.Glu746_Ala750del",
    "p.Ser560dup": "HGVS:p.Ser560dup",
    "D770_N771insNPG": "HGVS:p.Asp770_Asn771insAsnProGly",
    "p.L747_P753delinsS": "HGVS:p.Leu747_Pro753delinsSer",
    "glycine to arginine substitution at codon 12": "HGVS:p.Gly12Arg",
    "alanine for valine at position 88": "HGVS:p.Val88Ala",
    "glutamic acid 333 by aspartic acid": "HGVS:p.Glu333Asp",
    "G-to-A transition at nucleotide 1691": "HGVS:c.1691G>A",
    "codon 12 (GGT>GAT)": "HGVS:p.Gly12Asp",
    "deletion of six bases at position 1494": "HGVS:c.1494_1499del",
    # These say too little for an ID.
    "G to C at codon 158": "",
    "glycine to arginine": "",
    "G>A": "",
    "32-bp deletion": "",
    "Delta32": "",
    "(CA)19": "",
    "1007fs": "",
    "4G/5G": "",
    "Arg/Arg at codon 72": "",
    "c.(41+1_42-1)_(51+1_52-1)del": "",
}


def read(text, **options):
    return [(text[m.start : m.end], m.id) for m in find_variants(text, **options)]


def mark(text, words, set_name="Gene"):
    """A mention at each occurrence of the words, whose ID is the word."""
    matches = re.finditer("|".join(words), text)
    return [Mention((match.span(),), set_name, match[0]) for match in matches]


@pytest.mark.parametrize("written", WRITTEN)
@pytest.mark.parametrize("frame", ["The {} mutation was rare.", "One variant ({}) was found."])
def test_a_variant_gets_its_span_and_id(written, frame):
    assert read(frame.format(written)) == [(written, WRITTEN[written])]


def test_a_mention_has_its_set_name_score_and_source():
    (mention,) = find_variants("V600E")
    assert (mention.set, mention.name) == ("Variant", "p.Val600Glu")
    assert mention.source == ("variant_grammar",)
    assert mention.score > find_variants("a 32-bp deletion")[0].score > 0


@pytest.mark.parametrize(
    "text",
    [
        "T47D cells were stained with antibody A2066 on 12/3/2019.",
        "Mutant E2F, S100A, CYP11A and TMEM132D variants were seen in T2D.",
        "Mutations changed H3K4me3, H3K27ac and the H2A variant.",
        "Variants of H1N1 and H5N1 resisted C6H12O6, H2S and C2H5N.",
        "Mutants are in Figure 2A-C, Fig. 12A/C and Figure S12A.",
        "We cultured K99R cells.",
        "Clone M75A and catalogue no. A21206F were bought.",
        "A mutant serine/threonine kinase bound lamin A/C and a Cys2-His2 finger.",
        "Variants were kept at -80C with 0.525 L/L, for Rs 5000.",
        "The genotypes A/A and Val/Val were common.",
        "The enzyme turns glutamine to glutamate.",
        "",
    ],
)
def test_what_looks_like_a_variant_is_none(text):
    assert read(text) == []


def test_a_known_cell_line_is_no_variant():
    text = "We treated M14K daily."
    assert read(text) != []
    assert read(text, others=mark(text, ["M14K"], "CellLine")) == []


def test_the_tagger_settles_a_doubtful_match():
    text = "Among these mutations, we then studied A4V alone."
    assert read(text) == []
    (mention,) = find_variants(text, tagged=mark(text, ["A4V"], "Variant"))
    assert (mention.id, mention.source[-1]) == ("HGVS:p.Ala4Val", "span_tagger")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("JAK2V617F was absent.", [("V617F", "p.Val617Phe")]),
        ("KrasG12D mice died.", [("G12D", "p.Gly12Asp")]),
        ("The BRAFV600E mutation.", [("V600E", "p.Val600Glu")]),
        ("The IL-6-174G/C polymorphism.", [("-174G/C", "c.-174G>C")]),
        ("MTHFR-677C>T, or 677C>T.", [("677C>T", "c.677C>T")] * 2),
        ("NM_004333.4(BRAF):c.1799T>A", [("c.1799T>A", "NM_004333.4:c.1799T>A")]),
        ("g.[267G>A;290C>T]", [("267G>A", "g.267G>A"), ("290C>T", "g.290C>T")]),
        ("The mtDNA had A3243G.", [("A3243G", "m.3243A>G")]),
        ("G472A (Val158Met)", [("G472A", "c.472G>A"), ("Val158Met", "p.Val158Met")]),
        ("G12A and G12V", [("G12A", "p.Gly12Ala"), ("G12V", "p.Gly12Val")]),
        (
            "-308G>A: -308A, not -308G",
            [("-308G>A", "c.-308G>A"), ("-308A", "c.-308G>A"), ("-308G", "")],
        ),
        ("Met326Ile or Met326Met", [("Met326Ile", "p.Met326Ile"), ("Met326Met", "")]),
    ],
)
def test_the_words_around_a_variant_count(text, expected):
    assert [(words, found.removeprefix("HGVS:")) for words, found in read(text)] == expected


def test_a_known_gene_shows_where_a_glued_variant_starts():
    text = "KRASG12D tumours grew."
    assert read(text) == []
    assert read(text, others=mark(text, ["KRAS"])) == [("G12D", "HGVS:p.Gly12Asp")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("BRAF V600E and KRAS (G12D) were found.", ["BRAF", "KRAS"]),
        ("KRAS was normal, unlike BRAFV600E.", ["BRAF"]),
        ("KRAS was normal, with a V600E mutation in exon 15 of the BRAF gene.", ["BRAF"]),
        ("BRAF was normal, but KRAS mutations G12D, G12V and Q61H were not.", ["KRAS"] * 3),
        ("BRAF was normal, unlike G12D and Q61H in KRAS.", ["KRAS"] * 2),
        ("BRAF V600E and G12D in KRAS were found.", ["BRAF", "KRAS"]),
        ("BRAF V600E is common. KRAS was normal in carriers of p.Val600Glu.", ["BRAF"] * 2),
        ("KRAS was normal. BRAF was read, and had V600E.", ["BRAF"]),
        ("BRAF was read. Two patients had V600E.", ["BRAF"]),
        ("BRAF and KRAS were read. Two patients had V600E.", [None]),
        ("Patients had BRAF V600E, rs7903146 or m.3243A>G.", ["BRAF", None, None]),
        ("Two patients had V600E.", [None]),
    ],
)
def test_a_variant_gets_its_gene_where_the_text_says_which(text, expected):
    genes = mark(text, ["BRAF", "KRAS"])
    variants = find_variants(text, others=genes)
    found = find_genes(text, variants, genes)
    assert [found.get(variant) for variant in variants] == expected


@QUICK
@given(st.lists(st.tuples(st.sampled_from([*WRITTEN]), st.text("xyzé😀 \n", max_size=200))))
def test_spans_stay_right_wherever_a_variant_stands(pieces):
    text, spans = "", []
    for written, filler in pieces:
        text += f"{filler} The variant "
        spans.append((len(text), len(text) + len(written)))
        text += f"{written} was seen. "
    assert [(m.start, m.end) for m in find_variants(text)] == spans


PIECES = [*"ACGTVX 0179.-+_*>/()=?Δ", "c.", "p.", "IVS", "del", "ins", "dup", "fs", "Arg", " to "]


@QUICK
@given(st.lists(st.sampled_from([*PIECES, *WRITTEN]), max_size=40).map("".join))
def test_any_text_gives_ordered_mentions_with_well_formed_ids(text):
    variants = find_variants(f"{text} variant")
    assert all(left.end <= right.start for left, right in zip(variants, variants[1:]))
    assert all(re.fullmatch(r"|dbSNP:rs\d+|HGVS:[cgmnrp]\.\S+", m.id) for m in variants)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("rs113488022", "dbSNP:rs113488022"),
        ("p|SUB|V|600|E", "HGVS:p.Val600Glu"),
        ("p|SUB|W|24|X", "HGVS:p.Trp24Ter"),
        ("|SUB|C|677|T", "HGVS:c.677C>T"),
        ("|SUB|V|600|E", "HGVS:p.Val600Glu"),
        ("c|SUB|G|IVS3+1|A", "HGVS:c.IVS3+1G>A"),
        ("c|DEL|1521_1523|CTT", "HGVS:c.1521_1523del"),
        ("c|DEL|185|AG", "HGVS:c.185_186del"),
        ("c|INS|5382|C", "HGVS:c.5382_5383insC"),
        ("c|DUP|5266|C|", "HGVS:c.5266dup"),
        ("c|INDEL|112_117|TG", "HGVS:c.112_117delinsTG"),
        ("p|DEL|508|F", "HGVS:p.Phe508del"),
        ("p|FS|R|97|P|23", "HGVS:p.Arg97ProfsTer23"),
        ("p|FS|R|97||", "HGVS:p.Arg97fs"),
        ("p|Allele|T|26", ""),
        ("c|SUB|G||A", ""),
        ("c|SUB|G|CODON158|C", ""),
        ("c|DEL||32", ""),
        ("c|SUB|T463", ""),
        ("", ""),
    ],
)
def test_a_corpus_id_is_written_as_ours(written, expected):
    assert to_variant_id(written) == expected
