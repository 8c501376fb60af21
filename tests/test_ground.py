"""Strings and a table's column, grounded in a small ontology and in the bundled sets."""

import csv
import io
import json
import random

import pytest
import spacy
import srsly
import toy
from files import run, table, workbook, write
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

from spacy_parallel_cr import Concepts, InputError, load
from spacy_parallel_cr.components import grounder
from spacy_parallel_cr.grounding.slips import Speller, hash_words

pytestmark = pytest.mark.usefixtures("in_empty_folder")

LONG_NAME = " ".join(f"part{letter}" for letter in "abcdefghijklmnopqrstuvwxy")
FISH = {
    "FISH:1": "disorder",
    "FISH:2": 'fin rot\nis_a: FISH:1\nsynonym: "finny decay" EXACT []\nxref: MESH:D2\nxref: ZP:2',
    "FISH:3": 'gill tumor\nis_a: FISH:1\nsynonym: "gill lump" BROAD []',
    "FISH:4": 'swim bladder edema\nis_a: FISH:1\nsynonym: "float sickness" RELATED []',
    "FISH:5": 'tail fin rot\nis_a: FISH:2\nsynonym: "fin rot" RELATED []',
    "FISH:6": "scale loss type 1\nis_a: FISH:1",
    "FISH:7": "scale loss type 2\nis_a: FISH:1",
    "FISH:8": 'velvet disease\nis_a: FISH:1\nsynonym: "gold dust disease" NARROW []',
    "FISH:9": "ghost scales\nis_obsolete: true\nreplaced_by: FISH:6",
    "FISH:10": LONG_NAME,
    "FISH:11": "=SUM(A1)",
    "FISH:12": "unknown",
}


@pytest.fixture(scope="module")
def ontology(tmp_path_factory):
    return toy.write_obo(tmp_path_factory.mktemp("fish") / "fish.obo", FISH)


@pytest.fixture(scope="module")
def fish(ontology):
    return Concepts(load(sets="FISH", ontologies={"FISH": ontology}))


@pytest.fixture(scope="module")
def ground(ontology, tmp_path_factory):
    """The command, with a pipeline that is quick to load."""
    nlp, folder = toy.blank(), tmp_path_factory.mktemp("model")
    nlp.add_pipe("ontology_matcher").add_ontology("FISH", ontology)
    nlp.add_pipe("harmoniser", config={"strategy": "spans-first"})
    nlp.to_disk(folder)
    return lambda *arguments, **options: run("ground", "--model", folder, *arguments, **options)


def read_rows(result, separator=","):
    assert result.exit_code == 0, result.stderr
    return list(csv.reader(io.StringIO(result.stdout), delimiter=separator))


@pytest.mark.parametrize(
    ("text", "number", "kind"),
    [
        ("fin rot", 2, "name"),
        ("  FIN\tROT\n", 2, "name"),
        ("Finny decay", 2, "synonym"),
        ("gill lump", 3, "broad synonym"),
        ("float sickness", 4, "related synonym"),
        ("gold dust disease", 8, "narrow synonym"),
        ("Tumor, gill", 3, "variant"),
        ("tumours of the gills", 3, "variant"),
        ("swimbladder edema", 4, "variant"),
        ("Swim bladder oedema", 4, "variant"),
        ("gill tumor, NOS", 3, "variant"),
        ("gill tumour sample", 3, "variant"),
        ("fin rot (disorder)", 2, "variant"),
        ("FR (fin rot)", 2, "variant"),
        ("scale loss type II", 7, "variant"),
        ("swim bladdre edema", 4, "misspelt"),
        ("velvt disease", 8, "misspelt"),
        (LONG_NAME, 10, "name"),
        ("Unknown", 12, "name"),
    ],
)
def test_a_string_finds_its_concept(fish, text, number, kind):
    first = fish.ground(text)[0]
    assert (first.set, first.id, first.kind) == ("FISH", f"FISH:{number}", kind)
    assert first.name == FISH[first.id].partition("\n")[0]
    assert first.score > 0.7


@pytest.mark.parametrize(
    "text",
    [
        "",
        " ",
        "N/A",
        "-",
        "12",
        "purple bicycle",
        "qwzx",
        "no fin rot",
        "fin rot (ruled out)",
        "😀",
        "\ud800",
    ],
)
def test_a_string_that_means_nothing_gets_no_match_or_a_low_score(fish, text):
    assert [match for match in fish.ground(text) if match.score >= 0.3] == []


@pytest.mark.parametrize("text", ["fin rat", "velvet diseate", "fin rot (of the mother)"])
def test_a_guess_is_never_sure(fish, text):
    assert fish.ground(text)[0].score <= 0.8


def test_a_remark_that_completes_a_name_is_not_dropped(fish):
    assert fish.ground("fin rot (tail)")[0].id == "FISH:5"


def test_letter_case_tells_names_apart_and_a_word_from_a_symbol():
    rows = "id,name,synonyms\nX:1,Turkey,\nX:2,turkey,\nX:3,nitric oxide,NO|NA|MALE\nX:4,LUNG,\n"
    nlp = toy.blank()
    nlp.add_pipe("ontology_matcher").add_ontology("X", write("x.csv", rows))
    *found, male = Concepts(nlp).ground_all(["Turkey", "turkey", "lung", "NO", "no", "NA", "male"])
    assert [[m.id for m in own[:1]] for own in found] == [
        ["X:1"],
        ["X:2"],
        ["X:4"],
        ["X:3"],
        [],
        [],
    ]
    assert all(own[0].score >= 0.9 for own in found[:3]) and male[0].score <= 0.5


def test_an_obsolete_concept_is_never_given(fish):
    assert "FISH:9" not in [match.id for match in fish.ground("ghost scales")]


def test_matches_are_ranked_and_cut(fish):
    matches = fish.ground("fin rot", top=5)
    assert [match.id for match in matches[:2]] == ["FISH:2", "FISH:5"]
    assert fish.ground("fin rot", top=1) == matches[:1]
    assert fish.ground("fin rot", threshold=matches[1].score + 0.001) == matches[:1]


@pytest.mark.parametrize("option", [{"top": 0}, {"threshold": 2}, {"species": "mouse"}])
def test_a_wrong_option_is_named(fish, option):
    with pytest.raises(InputError, match=next(iter(option))):
        fish.ground("fin rot", **option)


def test_a_text_is_no_name(fish):
    with pytest.warns(UserWarning, match="more than 1,000 characters"):
        assert fish.ground("fin rot " * 1_000_000) == []


def test_empty_cells_of_a_data_frame_have_no_match(fish):
    pandas = pytest.importorskip("pandas")
    found = fish.ground_all(pandas.Series(["fin rot", None, float("nan"), pandas.NA]))
    assert list(map(bool, found)) == [True, False, False, False]
    with pytest.raises(InputError, match="one column"):
        fish.ground_all(pandas.DataFrame({"fin rot": ["gill tumor"]}))


WORDS = st.sampled_from(["fin", "rot", "gill", "Tumour", "type", "2", "of", "(", ")", "β", "NOS"])


@settings(max_examples=40)
@given(st.lists(st.lists(WORDS | st.text(max_size=6), max_size=6).map(" ".join), max_size=6))
def test_a_string_gets_the_same_alone_and_among_others(fish, texts):
    for text, together in zip(texts, fish.ground_all(texts), strict=True):
        alone = fish.ground(text)
        assert [match.id for match in alone] == [match.id for match in together]
        scores = [match.score for match in together]
        assert scores == pytest.approx([match.score for match in alone], abs=0.002)
        assert scores == sorted(scores, reverse=True) and all(0 <= s <= 1 for s in scores)


def test_synonyms_blocked_terms_and_branches_apply(ontology):
    files = {
        "synonyms": write("synonyms.csv", "id,wording\nFISH:3,the big G\nFISH:99,bubble eye\n"),
        "block": write("block.csv", "id,wording\nFISH:2,fin rot\n"),
    }
    with pytest.warns(UserWarning, match="FISH:99"):
        nlp = load(sets="FISH", ontologies={"FISH": ontology}, not_under="FISH:4", **files)
    found = Concepts(nlp).ground_all(["the big G", "bubble eyes", "fin rot", "float sickness"])
    assert [own[0][1:] for own in found[:2]] == [
        ("FISH:3", "gill tumor", 1, "synonym"),
        ("FISH:99", "bubble eye", 1, "synonym"),
    ]
    assert [[match.id for match in own] for own in found[2:]] == [["FISH:5"], []]
    padded = Concepts(nlp).ground_all(["the big G, NOS", "fin rot sample"])
    assert [own[0].id for own in padded] == ["FISH:3", "FISH:5"]


def test_a_pipeline_of_the_first_release_grounds_its_synonyms_by_their_keys(repository):
    concepts = Concepts(spacy.load(repository / "tests" / "release" / "9e9860d" / "curated"))
    exact, reworded = concepts.ground_all(["second cranial nerve", "Cranial nerves, second"])
    assert (exact[0].id, exact[0].kind, reworded[0].id) == ("ORGAN:2", "synonym", "ORGAN:2")
    assert concepts["ORGAN:30"][:2] == ("ORGAN:3", "liver")


def test_a_damaged_index_in_the_cache_is_built_again(ontology, tmp_path, monkeypatch):
    monkeypatch.setenv("PARALLEL_CR_CACHE", str(tmp_path))
    nlp = load(sets="FISH", ontologies={"FISH": ontology})
    before = Concepts(nlp).ground("gill tumours")
    (index,) = tmp_path.glob("*.names")
    whole = index.read_bytes()
    index.write_bytes(whole[:-999] + bytes(999))
    assert Concepts(nlp).ground("gill tumours") == before
    assert index.read_bytes() == whole


@pytest.fixture(scope="module")
def bundled():
    return Concepts(load(sets=["MONDO", "CL", "HP", "Gene", "Variant"]))


@pytest.mark.parametrize(
    ("text", "concept_id"),
    [
        ("heart attack", "MONDO:0005068"),
        ("Type II diabetes, NOS", "MONDO:0005148"),
        ("rheumatiod arthritis", "MONDO:0008383"),
        ("cell", "CL:0000000"),
        ("NK cells", "CL:0000623"),
        ("low muscle tone", "HP:0001252"),
        ("p53", "NCBIGene:7157"),
        ("Trp53", "NCBIGene:22059"),
        ("hTERT", "NCBIGene:7015"),
        ("rat Bdnf", "NCBIGene:24225"),
        ("BRAF V600E", "HGVS:p.Val600Glu"),
    ],
)
def test_the_bundled_sets(bundled, text, concept_id):
    assert concept_id in [match.id for match in bundled.ground(text, top=2)]
    own = bundled[concept_id].set if concept_id in bundled else "Variant"
    assert next(m.id for m in bundled.ground(text, top=20) if m.set == own) == concept_id


@pytest.mark.parametrize("species", ["mouse", "Mus musculus", "NCBITaxon:10090", "10090"])
def test_a_species_chooses_the_orthologue(bundled, species):
    first = bundled.ground("tumor protein p53", species=species)[0]
    assert (first.id, first.score > 0.9) == ("NCBIGene:22059", True)


def test_a_species_may_have_its_latin_name(bundled):
    assert bundled[bundled.ground("pax6a", species="Danio rerio")[0].id].taxon == "NCBITaxon:7955"


def test_every_name_of_a_bundled_set_matches():
    concepts = Concepts(load(sets="MONDO"))
    ids = random.Random(0).sample(concepts.descendants("MONDO:0000001"), 500)
    names = [concepts[concept_id].name for concept_id in sorted(ids)]
    assert max(len(name.split()) for name in names) > 8
    firsts = [own[0].name.lower() for own in concepts.ground_all(names, top=1)]
    assert firsts == [name.lower() for name in names]


def test_names_are_written_as_json_lines_in_order(ground):
    result = ground(
        "fin rot", "-", "--to", "jsonl", "--xrefs", "mesh", stdin="qwzx\r\n\nGill lump\n"
    )
    lines = list(map(json.loads, result.stdout.splitlines()))
    assert [line["text"] for line in lines] == ["fin rot", "qwzx", "", "Gill lump"]
    assert [len(line["matches"]) for line in lines] == [1, 0, 0, 1]
    (match,) = lines[0]["matches"]
    assert match.pop("score") >= 0.9
    assert match == dict(set="FISH", id="FISH:2", name="fin rot", kind="name", xrefs=["MESH:D2"])  # noqa: C408


def test_the_terminal_shows_a_name_with_no_match_and_no_control_character(ground):
    assert ground("qwzx\x1b[").stdout.splitlines()[1].split() == [r"qwzx\x1b[", "-"]


ROWS = [
    ["id", "Diagnosis", "weight", "note"],
    ["007", "Fin rot", "-1.5", 'said "ill",\nthen swam'],
    ["2", "qwzx", "NA", ""],
    ["3", "", "+2", "x"],
    ["4", "Fin rot ", "1e-3", "é"],
]
ADDED = ["concept_id", "concept_name", "concept_set", "score", "match"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", table(ROWS)),
        ("a.csv", table(ROWS, ";", "\n").encode("utf-8-sig")),
        ("a.txt", table(ROWS, "\t").encode("utf-16")),
        ("a.csv", table([["Diagnosis"], [], *ROWS[:2], [""] * 4, *ROWS[2:]])),
        ("a.xlsx", workbook(Notes=[["read me"]], Fish=[["Our fish"], [], *ROWS])),
    ],
    ids=["plain", "semicolons", "utf-16", "title", "workbook"],
)
def test_every_row_and_column_comes_back(ground, name, content):
    result = ground("--table", write(name, content), "--column", "diagnosis", "--to", "csv")
    header, *rows = read_rows(result)
    assert header == ROWS[0] + ADDED
    assert [row[:4] for row in rows] == ROWS[1:]
    assert rows[0][4:7] + rows[0][8:] == ["FISH:2", "fin rot", "FISH", "name"]
    assert rows[3][4:] == rows[0][4:] and rows[1][4:] == rows[2][4:] == [""] * 5
    assert "Of 2 distinct name(s), 1 have a score of 0.9 or more" in result.stderr


def test_each_distinct_value_is_looked_up_once(ground, monkeypatch):
    asked, look_up = [], grounder.ground
    monkeypatch.setattr(grounder, "ground", lambda t, *rest: asked.extend(t) or look_up(t, *rest))
    write("a.csv", "name\n" + "fin rot\nrot, gill\n fin rot\n" * 9_000)
    rows = read_rows(ground("--table", "a.csv", "--column", "name"))
    assert (len(rows), rows[-2][0], sorted(asked)) == (
        27_001,
        "rot, gill",
        ["fin rot", "rot, gill"],
    )


def test_further_matches_and_a_second_run_get_columns_of_their_own(ground):
    write("a.csv", "name,other\nfin rot,gill tumor\n")
    ground(
        "--table",
        "a.csv",
        "--column",
        "name",
        "--top",
        2,
        "--xrefs",
        "ZP,MESH",
        "--output",
        "b.tsv",
    )
    row = dict(zip(*read_rows(ground("--table", "b.tsv", "--column", "other"), "\t"), strict=True))
    wanted = "concept_id", "xrefs", "concept_id_2", "other_concept_id"
    assert [row[key] for key in wanted] == ["FISH:2", "ZP:2|MESH:D2", "FISH:5", "FISH:3"]


def test_a_table_with_no_header_loses_no_row(ground):
    rows = read_rows(ground("--table", write("a.csv", "a,fin rot\nb,x\n"), "--column", 2))
    assert [row[:3] for row in rows] == [
        ["column 1", "column 2", "concept_id"],
        ["a", "fin rot", "FISH:2"],
        ["b", "x", ""],
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", '2020\n\n"fin\nrot"\n""\nx\n\n'),
        ("a.xlsx", workbook(A=[[2020], [], ["fin\nrot"], [], ["x"]])),
    ],
    ids=["csv", "workbook"],
)
def test_a_lone_column_keeps_its_missing_values(ground, name, content):
    rows = read_rows(ground("--table", write(name, content), "--column", 2020, "--to", "csv"))
    assert [row[:2] for row in rows[1:]] == [["", ""], ["fin\nrot", "FISH:2"], ["", ""], ["x", ""]]


def test_json_lines_keep_the_row(ground):
    write("a.csv", "x,name,x\n1,fin rot,2\n")
    line = json.loads(ground("--table", "a.csv", "--column", "name", "--to", "jsonl").stdout)
    assert (line["text"], line["row"]) == ("fin rot", {"x": "1", "name": "fin rot", "x_2": "2"})


def test_cells_stay_text(ground):
    cells = ["=SUM(A1)", "@x", "-2+3", "SEPT2", "007", "1.10", "a\x01_x0041_", "12"]
    write("a.csv", table([["name"], *([cell] for cell in cells)]))
    rows = read_rows(ground("--table", "a.csv", "--column", "name"))[1:]
    assert [row[0] for row in rows] == [f"'{cell}" for cell in cells[:3]] + cells[3:]
    assert rows[0][1:3] == ["FISH:11", "'=SUM(A1)"]
    ground("--table", "a.csv", "--column", "name", "--output", "b.xlsx")
    written = [row[0] for row in load_workbook("b.xlsx").active.iter_rows(min_row=2)]
    assert [cell.data_type for cell in written] == ["s"] * 7 + ["n"]
    again = read_rows(ground("--table", "b.xlsx", "--column", "name", "--to", "csv"))[1:]
    assert [row[0] for row in again] == [row[0] for row in rows]


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        ("a,b\n1,2\n", ["--column", "c"], "line 1: no header has the column 'c'. This row has 'a'"),
        ("a,b\n1,2\n", [], "--column NAME"),
        ("a,b\n1,2\n", ["--column", "3"], "no header has the column '3'"),
        ("a,3,1\n1,2,3\n", ["--column", "3"], "a heading or a column's number"),
        ("rot, fin\nrot\n", ["--column", "1"], "If each line is one name"),
        ("a,a\n1,2\n", ["--column", "a"], "two columns 'a'"),
        ("a,b\n1,2\n3,4,5\n", ["--column", "a"], "a.csv, line 3: 3 cells"),
        (b"a,b\n1,caf\xe9\n", ["--column", "a"], "--encoding"),
        ("", ["--column", "a"], "a.csv: the table is empty"),
        ("a\n1\n", ["--column", "a", "fin rot"], "either names"),
        ("a\n1\n", ["--column", "a", "--to", "brat"], "choose from"),
        ("a\n1\n", ["--column", "a", "--output", "a.csv"], "also an input"),
    ],
)
def test_a_bad_table_is_refused_and_nothing_is_written(
    ground, tmp_path, content, arguments, message
):
    result = ground("--table", write("a.csv", content), "--output", "out.csv", *arguments)
    assert (result.exit_code, [path.name for path in tmp_path.iterdir()]) == (2, ["a.csv"])
    assert message in result.stderr


ODD_IDS = (
    "id,name\nCVCL_1,eel line\nhttps://example.org/t#a1,eel skin\n17,eel eye\nMESH:D1,eel gut\n"
)
NAMES = [
    "fin rot",
    "gold dust disease",
    "gill lump",
    "gill tumours",
    "qwzx",
    "fin  rot",
    '#"fin rot',
]
NAMES += ["eel line", "eel skin", "eel eye", "eel gut"]


@pytest.fixture
def sssom_file(ground, tmp_path):
    ontology = f"EEL={write('eel.csv', ODD_IDS)}"
    assert ground(*NAMES, "--ontology", ontology, "--output", "a.sssom.tsv").exit_code == 0
    return tmp_path / "a.sssom.tsv"


def test_sssom_has_each_matched_string_once_and_declares_its_prefixes(sssom_file):
    lines = sssom_file.read_text("utf-8").splitlines()
    about = srsly.yaml_loads("\n".join(line[1:] for line in lines if line[0] == "#"))
    rows = list(csv.DictReader((line for line in lines if line[0] != "#"), delimiter="\t"))
    assert [row["subject_label"] for row in rows] == NAMES[:4] + NAMES[6:]
    predicates = [row["predicate_id"].removeprefix("skos:") for row in rows[:4]]
    assert predicates == ["exactMatch", "broadMatch", "narrowMatch", "closeMatch"]
    iris = [about["curie_map"][p] + rest for p, rest in (r["object_id"].split(":") for r in rows)]
    assert iris[0] == "http://purl.obolibrary.org/obo/FISH_2"
    assert iris[-4:] == [
        "https://www.cellosaurus.org/CVCL_1",
        "https://example.org/t#a1",
        "urn:id:17",
        "http://id.nlm.nih.gov/mesh/D1",
    ]


def test_sssom_passes_its_own_validator(sssom_file, caplog):
    parsers = pytest.importorskip("sssom.parsers", reason="install sssom")
    validators = pytest.importorskip("sssom.validators")
    # In sssom 0.4.21, `strict=True` refuses all regular metadata. It logs the same checks.
    mappings = parsers.parse_sssom_table(sssom_file)
    assert [record.message for record in caplog.records if record.levelname == "WARNING"] == []
    assert len(mappings.df) == len(NAMES) - 2
    reports = validators.validate(mappings, fail_on_error=True)
    assert reports and not any(report.results for report in reports.values())


@given(
    st.lists(st.text("abc", min_size=1, max_size=4), unique=True),
    st.text("abc", min_size=1, max_size=4),
)
def test_the_speller_finds_just_the_words_that_are_one_keystroke_away(known, word):
    cuts = [(word[:cut], word[cut:]) for cut in range(len(word) + 1)]
    near = {
        start + x + end for start, rest in cuts for end in (rest, rest[1:]) for x in ["", *"abc"]
    }
    near |= {start + rest[1::-1] + rest[2:] for start, rest in cuts}
    known.sort(key=lambda own: hash_words([own])[0])
    _, found = Speller(hash_words(known)).correct([word])
    assert {known[row] for row in found} == near.intersection(known)
