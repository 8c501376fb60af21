import gzip
import zipfile

import obonet
import pytest
import toy

from spacy_parallel_cr import InputError
from spacy_parallel_cr.io import arrayfile
from spacy_parallel_cr.ontology import compiler
from spacy_parallel_cr.ontology.lexicon import Lexicon
from spacy_parallel_cr.ontology.readers import read_ontology
from spacy_parallel_cr.ontology.terms import Scope

OBO = r"""format-version: 1.2
data-version: second edition
date: 31:31:20x4
default-namespace: anatomy
ontology: fish

[Term]
id: FISH:1
name: appendage

[Term]
id: FISH:2
name: fin
alt_id: FISH:20
def: "An "appendage" that steers. [unclosed
xref: https\://example.org/fin
synonym: "fin ray" EXACT [LAB:note of May]
synonym: "paddle" BROAD UNDECLARED_TYPE []
synonym: "\"flipper\"" NARROW []
synonym: "pinna" RELATED []
is_a: FISH:1 {source="LAB:1"} ! appendage

[Term]
id: FISH:3
name: caudal fin
namespace: tail
intersection_of: FISH:2 ! fin
intersection_of: part_of FISH:9 ! tail
relationship: part_of FISH:9

[Term]
id: FISH:4
is_obsolete: true
replaced_by: FISH:3

[Typedef]
id: part_of
name: part of
"""
OWL = """<?xml version="1.0"?>
<!DOCTYPE rdf:RDF [<!ENTITY obo "http://purl.obolibrary.org/obo/">]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
    xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#" xmlns:owl="http://www.w3.org/2002/07/owl#"
    xmlns:in="http://www.geneontology.org/formats/oboInOwl#"
    xmlns:obo="http://purl.obolibrary.org/obo/">
  <owl:Class rdf:about="&obo;FISH_1">
    <rdfs:label>appendage</rdfs:label>
    <in:hasOBONamespace>anatomy</in:hasOBONamespace>
    <rdfs:subClassOf rdf:resource="http://www.w3.org/2002/07/owl#Thing"/>
  </owl:Class>
  <!-- Fins -->
  <owl:Class rdf:about="http://purl.obolibrary.org/obo/FISH_2">
    <rdfs:label>fin</rdfs:label>
    <in:hasOBONamespace>anatomy</in:hasOBONamespace>
    <in:hasAlternativeId>FISH:20</in:hasAlternativeId>
    <in:hasExactSynonym>fin ray</in:hasExactSynonym>
    <in:hasBroadSynonym>paddle</in:hasBroadSynonym>
    <in:hasNarrowSynonym>"flipper"</in:hasNarrowSynonym>
    <in:hasRelatedSynonym>pinna</in:hasRelatedSynonym>
    <rdfs:subClassOf rdf:resource="&obo;FISH_1"/>
  </owl:Class>
  <owl:Class rdf:about="&obo;FISH_3">
    <rdfs:label>caudal fin</rdfs:label>
    <in:hasOBONamespace>tail</in:hasOBONamespace>
    <owl:equivalentClass><owl:Class><owl:intersectionOf rdf:parseType="Collection">
      <rdf:Description rdf:about="&obo;FISH_2"/>
      <owl:Restriction><owl:someValuesFrom rdf:resource="&obo;FISH_9"/></owl:Restriction>
    </owl:intersectionOf></owl:Class></owl:equivalentClass>
    <rdfs:subClassOf>
      <owl:Restriction><owl:someValuesFrom rdf:resource="&obo;FISH_9"/></owl:Restriction>
    </rdfs:subClassOf>
  </owl:Class>
  <owl:Class rdf:about="&obo;FISH_4">
    <owl:deprecated>true</owl:deprecated>
    <obo:IAO_0100001 rdf:resource="&obo;FISH_3"/>
  </owl:Class>
</rdf:RDF>
"""


def write(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@pytest.fixture
def obo_file(tmp_path):
    return write(tmp_path / "fish.obo", OBO)


@pytest.fixture(params=["obo", "owl"])
def terms(request, tmp_path):
    content = {"obo": OBO, "owl": OWL}[request.param]
    return read_ontology(write(tmp_path / f"fish.{request.param}", content)).terms


@pytest.fixture
def lexicon_file(obo_file):
    path = obo_file.with_suffix(".lexicon")
    compiler.load_lexicon("FISH", obo_file).to_disk(path)
    return path


def test_names_and_namespaces(terms):
    assert list(terms) == ["FISH:1", "FISH:2", "FISH:3", "FISH:4"]
    assert [(term.name, term.namespace) for term in terms.values() if not term.obsolete] == [
        ("appendage", "anatomy"),
        ("fin", "anatomy"),
        ("caudal fin", "tail"),
    ]


def test_synonym_scopes(terms):
    assert dict(terms["FISH:2"].synonyms) == {
        "fin ray": Scope.EXACT,
        "paddle": Scope.BROAD,
        '"flipper"': Scope.NARROW,
        "pinna": Scope.RELATED,
    }


def test_parents_are_is_a_and_the_genus(terms):
    assert [term.parents for term in terms.values()] == [(), ("FISH:1",), ("FISH:2",), ()]


def test_obsolete_and_alternative_ids(terms):
    assert [(t.id, t.replaced_by) for t in terms.values() if t.obsolete] == [("FISH:4", "FISH:3")]
    assert terms["FISH:2"].alt_ids == ("FISH:20",)


def test_the_header_dates_the_ontology(obo_file):
    assert read_ontology(obo_file).meta["version"] == "second edition"


def test_agrees_with_obonet(obo_file):
    graph = obonet.read_obo(obo_file, ignore_obsolete=False)
    theirs = {concept_id: tags for concept_id, tags in graph.nodes(data=True) if tags}
    ours = read_ontology(obo_file).terms
    assert ours.keys() == theirs.keys()
    for concept_id, tags in theirs.items():
        term = ours[concept_id]
        genus = [line for line in tags.get("intersection_of", []) if " " not in line]
        assert term.name == tags.get("name", "")
        assert list(term.parents) == tags.get("is_a", []) + genus
        assert list(term.alt_ids) == tags.get("alt_id", [])
        assert len(term.synonyms) == len(tags.get("synonym", []))
        assert term.obsolete == (tags.get("is_obsolete") == "true")


def test_gzip(obo_file, tmp_path):
    packed = write(tmp_path / "fish.obo.gz", gzip.compress(OBO.encode()))
    assert read_ontology(packed).terms == read_ontology(obo_file).terms


def test_zip_made_on_a_mac(obo_file, tmp_path):
    with zipfile.ZipFile(tmp_path / "fish.zip", "w") as archive:
        archive.writestr("__MACOSX/._fish.obo", b"\0\5\x16\7")
        archive.writestr("fish.obo", OBO)
    assert read_ontology(tmp_path / "fish.zip").terms == read_ontology(obo_file).terms


def test_zip_with_two_ontologies_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "fish.zip", "w") as archive:
        archive.writestr("fish.obo", OBO)
        archive.writestr("fish.owl", OWL)
    with pytest.raises(InputError, match="fish.zip: expected one ontology.*found 2"):
        read_ontology(tmp_path / "fish.zip")


def test_file_saved_on_windows(obo_file, tmp_path):
    saved = write(tmp_path / "windows.obo", OBO.replace("\n", "\r\n").encode("utf-8-sig"))
    assert read_ontology(saved).terms == read_ontology(obo_file).terms


def test_stanzas_of_one_term_are_merged(tmp_path):
    path = write(tmp_path / "fish.obo", OBO + "[Term]\nid: FISH:3\nis_a: FISH:1\n")
    term = read_ontology(path).terms["FISH:3"]
    assert (term.name, term.parents) == ("caudal fin", ("FISH:2", "FISH:1"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.obo", "", r"a.obo: no \[Term\]"),
        ("a.obo", "\n[Term]\nname: fin\n", "a.obo, line 2: .* no id"),
        ("a.obo", "[Term]\nid: A:1\nid: A:2\n", "a.obo, line 3: a second id"),
        ("a.obo", "[Term]\nid: A:1\nsynonym: fin EXACT\n", "a.obo, line 3: .*double quotes"),
        ("a.obo", "[Term]\nid: A:1\nname: é\n".encode("latin-1"), "a.obo, line 3: not UTF-8"),
        ("a.obo.gz", gzip.compress(OBO.encode())[:-40], "a.obo.gz: damaged or incomplete"),
        ("a.zip", OBO, "a.zip: damaged, cut short or no zip"),
        ("a.owl", OWL[:-40], "a.owl: cannot be read as OWL.*line"),
        ("a.owl", "<Ontology/>", "a.owl: no owl:Class"),
    ],
    ids=["empty", "no id", "two ids", "synonym", "latin-1", "gzip", "zip", "cut OWL", "OWL/XML"],
)
def test_bad_files_are_named(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read_ontology(write(tmp_path / name, content))


def test_a_saved_lexicon_keeps_names_hierarchy_and_successors(lexicon_file):
    lexicon = Lexicon.from_disk(lexicon_file)
    assert (lexicon.name("FISH:3"), lexicon.parents("FISH:3")) == ("caudal fin", ("FISH:2",))
    assert (lexicon.name("FISH:99"), lexicon.parents("FISH:99")) == ("", ())
    successors = [lexicon.concept(lexicon.find(i)).current_id for i in ("FISH:4", "FISH:20")]
    assert successors == ["FISH:3", "FISH:2"]


def test_every_concept_of_a_larger_lexicon_is_found(tmp_path):
    names = {f"FISH:{number}": f"ray {number}" for number in range(400)}
    lexicon = compiler.load_lexicon("FISH", toy.write_obo(tmp_path / "rays.obo", names))
    assert {concept_id: lexicon.name(concept_id) for concept_id in names} == names


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:5],
        lambda data: data[:-16],
        lambda data: OBO.encode(),
        lambda data: data.replace(b'"arrays"', b'"arrayz"'),
        lambda data: data.replace(b'"<u8"', b'"<?8"'),
    ],
    ids=["empty", "no header", "cut", "other format", "header key", "array type"],
)
def test_a_damaged_lexicon_is_named(lexicon_file, damage):
    write(lexicon_file, damage(lexicon_file.read_bytes()))
    with pytest.raises(InputError, match="fish.lexicon: (damaged|cannot be opened)"):
        Lexicon.from_disk(lexicon_file)


def test_a_newer_lexicon_is_refused(lexicon_file):
    meta, arrays = arrayfile.unpack(lexicon_file.read_bytes(), lexicon_file)
    write(lexicon_file, arrayfile.pack({**meta, "format_version": 999}, arrays))
    with pytest.raises(InputError, match="fish.lexicon has format version 999.*Upgrade"):
        Lexicon.from_disk(lexicon_file)
