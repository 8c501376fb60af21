"""The readers of corpus formats, and the repair of offsets."""

import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_parallel_cr.corpora.aggregate_formats import read_files
from spacy_parallel_cr.corpora.offsets import repair_offsets
from spacy_parallel_cr.errors import InputError

UNIFIED = """<corpus><document id="d0" origId="7">
<sentence origId="7.s10" text="It binds Shh."><entity charOffset="9-12" text="Shh" type="gene"/>
</sentence><sentence origId="7.s2" text="β and γ actin">
<entity charOffset="0-1,8-13" text="β actin" type="gene"/></sentence></document></corpus>"""
INLINE = """<Articles><Article><Pmid>7</Pmid><Title>On <gene>Shh</gene></Title>
<Abstract>A <variant><gene>Ihh</gene> &gt;T</variant> allele</Abstract></Article></Articles>"""
ENTITY = {"begin": 2, "end": 5, "text": "A9T", "type": "SNP "}


def render_json(entity):
    document = {"ID": "7", "text": "β A9T", "entities": [entity]}
    return json.dumps({"documents": [{"document": document}]}, indent=1)


# The file "main" is named by the manifest, and those that end in .ann lie beside it.
SAMPLES = {
    "unified-xml": (
        {"main": UNIFIED},
        [("7", "β and γ actin\nIt binds Shh.", [("gene", "β", "actin"), ("gene", "Shh")])],
    ),
    "inline-xml": (
        {"main": INLINE},
        [
            (
                "7",
                "On Shh\nA Ihh >T allele",
                [("gene", "Shh"), ("gene", "Ihh"), ("variant", "Ihh >T")],
            )
        ],
    ),
    "entity-json": ({"main": render_json(ENTITY)}, [("7", "β A9T", [("SNP", "A9T")])]),
    "gene-mention": (
        {"main": "S1 On  β actin here\nS2 None.\n", "g.ann": "S1|2 7|β actin\nS1|3 7\n"},
        [("S1", "On  β actin here", [("gene", "β actin"), ("gene", "actin")]), ("S2", "None.", [])],
    ),
    "sentence-table": (
        {
            "main": 'P1\tD1\t"Urea" rose.\nP2\tA1\tNone.\nP1\tM1\tWe fed urea.\n',
            "s.ann": "P1\tD1\t1\t5\tUrea\n\nP1\tM1\t7\t11\turea\n",
        },
        [("P1", 'We fed urea.\n"Urea" rose.', [("", "urea"), ("", "Urea")]), ("P2", "None.", [])],
    ),
    "brat-table": (
        {"main": "7\tβ Shh\n8\tNone.\n", "7.ann": "T1\tGene 2 5\tShh\nR1\tHas Arg1:T1 Arg2:T1\n"},
        [("7", "β Shh", [("Gene", "Shh")]), ("8", "None.", [])],
    ),
    "pubtator": (
        {"main": "7|t|On\n7|a|Na and K\n7\t3\t11\tNa and K\tChemical\tD1|D2\n7\tCID\tD1\tD3\n"},
        [("7", "On Na and K", [("Chemical", "Na and K")])],
    ),
}
SAVINGS = {
    "plain": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "bare CR": lambda text: text.replace("\n", "\r").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


def read(folder, format_name, files, save=str.encode, main="main"):
    for name, text in files.items():
        (folder / name).write_bytes(save(text))
    return [
        (d.id, d.text, [(m.set, *(d.text[a:b] for a, b in m.fragments)) for m in d.mentions])
        for d in read_files(format_name, [folder / main], "*.ann")
    ]


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("format_name", SAMPLES)
def test_reader(format_name, saving, tmp_path):
    files, expected = SAMPLES[format_name]
    assert read(tmp_path, format_name, files, SAVINGS[saving]) == expected


def test_a_lone_document_is_named_after_its_file(tmp_path):
    files = {"123.xml": '<document id="d0"><sentence text="None."/></document>'}
    assert read(tmp_path, "unified-xml", files, main="123.xml") == [("123", "None.", [])]


@pytest.mark.parametrize(
    "format_name, files, message",
    [
        ("unified-xml", {"main": UNIFIED.replace("9-12", "9")}, "main, line 1: .* charOffset"),
        ("unified-xml", {"main": UNIFIED.replace(' text="It', ' t="')}, "line 1: .* 'text'"),
        ("unified-xml", {"main": UNIFIED[:-30]}, r"main, line \d: not well-formed"),
        ("unified-xml", {"main": INLINE}, "main: no <document>"),
        ("inline-xml", {"main": INLINE.replace("Pmid", "Id")}, "main, line 1: .*<Pmid>"),
        ("entity-json", {"main": "{\n,"}, "main, line 2: not JSON"),
        ("entity-json", {"main": "[]"}, "main: expected 'documents'"),
        ("entity-json", {"main": render_json({"begin": "2"})}, "main, document 1: .*'begin'"),
        ("gene-mention", {"main": "S1 a"}, "main: no file beside it"),
        ("gene-mention", {"main": "S1 a", "g.ann": "\nS1|0 1"}, "g.ann, line 2: 0 1 is no span"),
        ("gene-mention", {"main": "S1 a", "g.ann": "S2|0 0"}, "g.ann, line 1: main has no text"),
        ("gene-mention", {"main": "S1 a\nS1 b", "g.ann": ""}, "main, line 2: an earlier line"),
        ("sentence-table", {"main": "P\tS\ta", "s.ann": "P\tS\tx\t1\ta"}, "line 1: expected"),
        ("sentence-table", {"main": "P,S,a", "s.ann": ""}, "main, line 1: expected"),
        ("brat-table", {"main": "7\ta", "8.ann": ""}, "8.ann: main has no text for '8'"),
        ("brat-table", {"main": "7\ta", "7.ann": "Gene"}, "7.ann, line 1: expected"),
        ("brat-table", {"main": "7\ta\tremark", "7.ann": ""}, "main, line 1: expected"),
        ("sentence-table", {"main": "P\tS\ta\tremark", "s.ann": ""}, "main, line 1: expected"),
        ("brat", {"main": ""}, "main: there is no .txt file"),
    ],
)
def test_a_bad_file_is_named_with_the_place(format_name, files, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read(tmp_path, format_name, files)


@pytest.mark.parametrize(
    "text, fragments, quoted, expected",
    [
        ("a Shh b", ((2, 5),), "Shh", ((2, 5),)),
        ("a Shh b", ((1, 6),), "", ((2, 5),)),
        ("a Shh b", ((0, 3),), "Shh", ((2, 5),)),
        ("a/Shh b", ((1, 5),), "Shh", ((2, 5),)),
        ("a Shh", ((4, 7),), "Shh", ((2, 5),)),
        ("(R)- or (S)-form", ((0, 4), (12, 16)), "(R)-form", ((0, 4), (12, 16))),
        (" (R)- or (S)-form", ((0, 4), (12, 16)), "(R)-form", ((1, 5), (13, 17))),
        ("a 5′ end", ((2, 8),), "5' end", ((2, 8),)),
        ("a Shh b", ((2, 5),), "Ihh", None),
        ("a Shh b", ((2, 9),), "", None),
        ("a Shh b", ((1, 2),), "", None),
        ("Na or Na", ((3, 5),), "Na", None),
        ("in Nature", ((0, 2),), "Na", None),
        ("Shh is a long way off", ((18, 21),), "Shh", None),
    ],
)
def test_repair(text, fragments, quoted, expected):
    assert repair_offsets(text, fragments, quoted) == expected


FILLER = st.text("ab β\n.", max_size=20)


@given(FILLER, st.text("XYZ", min_size=1, max_size=8), FILLER, st.integers(-10, 10))
def test_a_shifted_mention_is_found(before, word, after, shift):
    start, end = len(before) + 1, len(before) + 1 + len(word)
    found = repair_offsets(f"{before}({word}){after}", ((start + shift, end + shift),), word)
    assert found == ((start, end),)


@given(FILLER, st.lists(st.tuples(st.integers(-2, 22), st.integers(-2, 22)), min_size=1), FILLER)
def test_repaired_offsets_are_valid_and_final(text, fragments, quoted):
    found = repair_offsets(text, tuple(sorted(fragments)), quoted)
    if found is not None:
        assert found and all(0 <= start < end <= len(text) for start, end in found)
        assert all(text[start:end] == text[start:end].strip() for start, end in found)
        assert repair_offsets(text, found, "") == found
