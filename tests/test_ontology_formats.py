"""OBO Graphs, tables, knowledge bases and other shapes of OWL, and how they are told apart."""

import gzip
import json
import zipfile

import pytest

from spacy_parallel_cr import InputError
from spacy_parallel_cr.ontology.readers import read_ontology

OBO = "http://purl.obolibrary.org/obo/"
IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
FISH = {
    "FISH:1": ("appendage", [], []),
    "FISH:2": ("fin", ["paddle", "pinna"], ["FISH:1"]),
}
TSV = "id\tname\tsynonyms\tparents\nFISH:1\tappendage\nFISH:2\tfin\tpaddle|pinna\tFISH:1\n"
NODES = [
    {"id": f"{OBO}FISH_1", "lbl": "appendage", "type": "CLASS"},
    {
        "id": f"{OBO}FISH_2",
        "lbl": "fin",
        "meta": {
            "synonyms": [
                {"pred": "hasExactSynonym", "val": "paddle"},
                {"pred": "hasBroadSynonym", "val": "pinna"},
            ]
        },
    },
    {"id": f"{OBO}BFO_0000050", "lbl": "part of", "type": "PROPERTY"},
]
EDGES = [
    {"sub": f"{OBO}FISH_2", "pred": "is_a", "obj": f"{OBO}FISH_1"},
    {"sub": f"{OBO}FISH_1", "pred": f"{OBO}BFO_0000050", "obj": f"{OBO}FISH_9"},
]
GRAPHS = json.dumps({"graphs": [{"meta": {"version": "v2"}, "nodes": NODES, "edges": EDGES}]})
RECORDS = [
    {"concept_id": "C01", "canonical_name": "appendage", "aliases": [], "definition": None},
    {"concept_id": "C02", "canonical_name": "fin", "aliases": ["fin", "paddle"], "types": ["T1"]},
]


def rdf(body):
    return f"""<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
    xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#" xmlns:owl="http://www.w3.org/2002/07/owl#"
    xmlns:skos="http://www.w3.org/2004/02/skos/core#" xmlns:in="{IN_OWL}"
    xml:base="http://example.org/fish">{body}</rdf:RDF>"""


DESCRIPTIONS = rdf(f"""
<rdf:Description rdf:about="{OBO}FISH_2"><rdfs:label xml:lang="de">Flosse</rdfs:label>
  <rdfs:label xml:lang="en-GB">fin</rdfs:label><in:hasExactSynonym>paddle</in:hasExactSynonym>
</rdf:Description>
<rdf:Description rdf:about="{OBO}FISH_2">
  <rdf:type rdf:resource="http://www.w3.org/2002/07/owl#Class"/><skos:altLabel>pinna</skos:altLabel>
  <rdfs:subClassOf><owl:Class rdf:about="{OBO}FISH_1" rdfs:label="appendage"/></rdfs:subClassOf>
</rdf:Description>
<owl:Class rdf:about="{OBO}FISH_1"/>
<owl:ObjectProperty rdf:about="{OBO}BFO_0000050"><rdfs:label>has</rdfs:label></owl:ObjectProperty>
""")


def read(tmp_path, name, content):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_ontology(path)


def outline(ontology):
    return {
        term.id: (term.name, sorted(text for text, _ in term.synonyms), list(term.parents))
        for term in ontology.terms.values()
    }


@pytest.mark.parametrize("content", [TSV, GRAPHS, DESCRIPTIONS], ids=["table", "graphs", "owl"])
@pytest.mark.parametrize("name", ["download", "fish.txt", "fish.obo", "fish.gz", "fish.zip"])
def test_content_tells_the_format(tmp_path, name, content):
    if (name, content) == ("fish.obo", TSV):
        name = "fish.TSV"
    data = gzip.compress(content.encode()) if name.endswith(".gz") else content
    if name.endswith(".zip"):
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            archive.writestr("release/fish", content)
        data = (tmp_path / name).read_bytes()
    assert outline(read(tmp_path, name, data)) == FISH


@pytest.mark.parametrize(
    "content",
    [
        TSV.replace("\t", ","),
        TSV.replace("\t", ";").replace("\n", "\r\n").encode("utf-8-sig"),
        TSV.partition("\n")[2],
        "Fins, as of May\n\n" + TSV + "\t\t\n",
        "Fins\n" + TSV.partition("\n")[2].replace("\t", ","),
        "Parents,Class ID,Note,Preferred Label,Synonyms\n,FISH:1,,appendage,\n"
        f'{OBO}FISH_1,{OBO}FISH_2,"a,\nb",fin,paddle; pinna\n',
        "FISH:1\tappendage\nFISH:2\tfin\tFISH:1\nFISH:2\tpaddle\nFISH:2\tpinna\n",
        "appendage\tFISH:1\nfin\tFISH:2\tpaddle|pinna\tFISH:1\n",
    ],
    ids=["commas", "Excel", "bare", "title", "bare title", "BioPortal", "repeated", "name first"],
)
def test_tables_as_people_save_them(tmp_path, content):
    assert outline(read(tmp_path, "fish.csv", content)) == FISH


def test_punctuation_in_a_table_stays_in_the_names(tmp_path):
    terms = read(tmp_path, "a.tsv", 'D1\t"Red" fin, left\tt(9;22)\nD2\t\'=fin\n').terms
    assert [term.name for term in terms.values()] == ['"Red" fin, left', "=fin"]
    assert terms["D1"].synonyms[0][0] == "t(9;22)"


@pytest.mark.parametrize(
    "content", ["\n\n".join(map(json.dumps, RECORDS)), json.dumps(RECORDS, indent=1)]
)
def test_scispacy_knowledge_base(tmp_path, content):
    expected = {"C01": ("appendage", [], []), "C02": ("fin", ["paddle"], [])}
    assert outline(read(tmp_path, "kb.json", content)) == expected


def test_graphs_have_a_version_and_obsolete_terms(tmp_path):
    def node(number, predicate, value, **meta):
        values = [{"pred": predicate, "val": value}]
        return {"id": f"{OBO}FISH_{number}", "meta": {"basicPropertyValues": values, **meta}}

    nodes = [
        node(1, f"{IN_OWL}hasAlternativeId", "FISH:10"),
        node(2, f"{OBO}IAO_0100001", f"{OBO}FISH_1", deprecated=True),
    ]
    graph = {"meta": {"version": "v2"}, "nodes": nodes}
    ontology = read(tmp_path, "fish.json", json.dumps({"graphs": [graph]}))
    found = [(term.alt_ids, term.obsolete, term.replaced_by) for term in ontology.terms.values()]
    assert found == [(("FISH:10",), False, ""), ((), True, "FISH:1")]
    assert ontology.meta["version"] == "v2"


def test_iris_outside_the_obo_foundry(tmp_path):
    body = """<owl:Ontology rdf:about=""><owl:versionInfo>3.1</owl:versionInfo></owl:Ontology>
    <owl:Class rdf:ID="Fin"><skos:prefLabel>fin</skos:prefLabel></owl:Class>
    <owl:Class rdf:about="http://example.org/efo/EFO_0000400"><rdfs:label>ray</rdfs:label>
      <rdfs:subClassOf rdf:resource="#Fin"/></owl:Class>"""
    ontology = read(tmp_path, "fish.owl", rdf(body))
    fin = "http://example.org/fish#Fin"
    assert outline(ontology) == {fin: ("fin", [], []), "EFO:0000400": ("ray", [], [fin])}
    assert ontology.meta["version"] == "3.1"


def test_owl_does_not_read_other_files(tmp_path):
    (tmp_path / "other.txt").write_text("elsewhere")
    doctype = f'<!DOCTYPE rdf:RDF [<!ENTITY other SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'
    body = '<owl:Class rdf:ID="Fin"><rdfs:label>fin &other;</rdfs:label></owl:Class>'
    assert [t.name for t in read(tmp_path, "a.owl", doctype + rdf(body)).terms.values()] == ["fin"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", "", "a.tsv: no row"),
        ("a.tsv", "fin\nray\n", "a.tsv: no row with an ID and a name"),
        ("a.tsv", "id\tname\nA:1\tfin\n\tray\n", "a.tsv, line 3: expected an ID"),
        ("a.csv", "id,name\nA:1,fin, left\n", "a.csv, line 2: more cells"),
        ("a.csv", 'id,name\nA:1,"fin\nA:2,ray\n', "a.csv, line 2: .*double quote"),
        ("a.csv", "Nummer,Wort\nA:1,fin\n", "a.csv, line 1: .*no known header"),
        ("a.tsv", TSV.encode("utf-16-le"), "a.tsv, line 1: not UTF-8"),
        ("a.xlsx", "PK", "a.xlsx: damaged, cut short or no workbook"),
        ("a.json", GRAPHS[:-5], "a.json, line 1: not valid JSON"),
        ("a.json", '{"graphs": [{"nodes": [{"lbl": "fin"}]}]}', "a.json: .* lacks 'id'"),
        ("a.json", "[1]", "a.json: no class found"),
        ("a.jsonl", json.dumps(RECORDS[0]) + "\n{\n", "a.jsonl, line 2: not valid JSON"),
        ("a.jsonl", '{"concept_id": "C1", "aliases": "fin"}', "a.jsonl, line 1: .*list"),
        ("a.owl", "@prefix owl: <http://www.w3.org/2002/07/owl#> .", "a.owl: .*RDF/XML only"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.startswith("a.") else "",
)
def test_bad_files_are_named(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, name, content)
