"""Vocabularies as BioPortal, CTD and spreadsheets give them."""

import gzip
from contextlib import nullcontext

import pytest
from files import run, table, workbook, write

import spacy_parallel_cr
from spacy_parallel_cr import InputError
from spacy_parallel_cr.ontology.readers import read_ontology

pytestmark = pytest.mark.usefixtures("in_empty_folder")
OBO = "http://purl.obolibrary.org/obo/"
THING = "http://www.w3.org/2002/07/owl#Thing"
BIOPORTAL = [
    [
        *("Class ID", "Preferred Label", "Synonyms", "Definitions", "Obsolete", "CUI"),
        *("Semantic Types", "Parents", "http://example.org/prefixIRI", "deprecated"),
    ],
    [f"{OBO}X_1", "organ", "", "A part.\n[Term]\n", "false", "", "", THING, "X:1", ""],
    [f"{OBO}X_2", "eye", "oculus|eye, left", "", "false", "C1", "", f"{OBO}X_1|{OBO}X_4", "", ""],
    [f"{OBO}X_3", "third eye", "", "", "true", "", "", "", "", "true"],
]
EXPECTED = {"X:1": ["organ"], "X:2": ["eye", "oculus", "eye, left", "X:1", "X:4"]}
COMMENTS = '# A database, with "quotes\n#   of names, terms and IDs\n#\n' * 20 + "# Fields:\n"


def describe(path, *options):
    terms = read_ontology(path, *options).terms.values()
    return {t.id: [t.name, *dict(t.synonyms), *t.parents] for t in terms if not t.obsolete}


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.txt", "a.xlsx"])
def test_bioportal(name, tmp_path):
    content = {
        "a.csv": table(BIOPORTAL),
        "a.csv.gz": gzip.compress(table(BIOPORTAL).encode()),
        "a.txt": table(
            BIOPORTAL[:1] + [[c[:7] if "\n" in c else c for c in r] for r in BIOPORTAL[1:]], "\t"
        ).encode("utf-16"),
        "a.xlsx": workbook(About=[["Ours"]], Terms=[["Anatomy"], [], *BIOPORTAL]),
    }[name]
    with pytest.warns(match="'About'") if name == "a.xlsx" else nullcontext():
        assert describe(tmp_path / write(name, content)) == EXPECTED


@pytest.mark.parametrize("separator", ["\t", ","])
@pytest.mark.parametrize(
    "header",
    [
        "DiseaseName DiseaseID AltDiseaseIDs Definition ParentIDs ParentTreeNumbers Synonyms",
        "ChemicalName ChemicalID PubChemCID InChIKey ParentIDs TreeNumbers MESHSynonyms",
        "ChemicalName ChemicalID CasRN Definition ParentIDs DTXSID CTDCuratedSynonyms",
        "ANATOMYNAME ANATOMYID ALTANATOMYIDS DEFINITION PARENTIDS TREENUMBERS EXTERNALSYNONYMS",
    ],
)
def test_ctd(header, separator, tmp_path):
    rows = [
        ["Organ", "X:1", "Y:1", "", "", "", ""],
        ["Eye", "X:2", "", "It sees.", "X:1|X:4", "C1"],
    ]
    rows[1].append("Oculus|Eye, Left")
    content = f"{COMMENTS}# {separator.join(header.split())}\n#\n{table(rows, separator)}"
    name = "a.tsv" if separator == "\t" else "a.csv"
    assert describe(tmp_path / write(name, content)) == {
        "X:1": ["Organ"],
        "X:2": ["Eye", "Oculus", "Eye, Left", "X:1", "X:4"],
    }


def test_stray_quotes_cost_no_term(tmp_path):
    write("a.tsv", 'id\tname\nX:1\t"big eye\nX:2\tear\nX:3\tdisc 5"\n')
    with pytest.warns(match="rows of their own"):
        assert describe(tmp_path / "a.tsv") == {
            "X:1": ['"big eye'],
            "X:2": ["ear"],
            "X:3": ['disc 5"'],
        }


def test_the_encoding_is_for_tables_and_leaves_obo_alone():
    write("a.csv", "id,name\nA:1,Sjögren gland\n", "cp1252")
    write("more.csv", "id,wording\nA:1,glände\n", "cp1252")
    write("b.obo", "[Term]\nid: B:1\nname: Müller gland\n")
    files = {"ontologies": {"A": "a.csv", "B": "b.obo"}, "synonyms": "more.csv", "sets": []}
    with pytest.raises(InputError, match="a.csv, line 2: not UTF-8.*--encoding"):
        spacy_parallel_cr.load(**files)
    with pytest.warns(match="csv, line 2 is read as '(Sjögren|glände)"):
        nlp = spacy_parallel_cr.load(**files, encoding="cp1252")
    doc = nlp("Sjögren gland, Müller gland, glände")
    assert [entity._.concept_name[0] for entity in doc.ents] == ["S", "M", "S"]
    assert "a.csv" in run("info", "--ontology", "A=a.csv", "--encoding", "cp1252").stdout
