"""A concept's facts by its ID, in Python and on the command line."""

import json

import pytest
import spacy
import toy
from files import run, write
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_parallel_cr import Concept, Concepts, InputError, load

pytestmark = pytest.mark.usefixtures("in_empty_folder")

EYE = {
    "EYE:1": "organ",
    "EYE:2": "eye part\nis_a: EYE:1\nis_a: BFO:9",
    "EYE:3": 'retina\nis_a: EYE:2\nalt_id: EYE:30\nsynonym: "net" BROAD []\n'
    'synonym: "tunica nervosa" EXACT []\nxref: MSH:D1\nxref: ZFA:1 {source="skos:broadMatch"}\n'
    "xref: PMID:1\nxref: FMA:1\nproperty_value: skos:closeMatch FMA:1\n"
    "property_value: skos:exactMatch http://purl.obolibrary.org/obo/NCIT_C1",
    "EYE:4": "fovea\nis_a: EYE:5\nis_a: EYE:1",
    "EYE:5": "old retina\nis_obsolete: true\nreplaced_by: EYE:6",
    "EYE:6": "older retina\nis_obsolete: true\nreplaced_by: EYE:3",
    "EYE:7": "third eyelid\nis_obsolete: true\nis_a: EYE:2",
    "EYE:10": "cone\nis_obsolete: true\nreplaced_by: CL:0000573",
}


def open_concepts(path):
    nlp = toy.blank()
    nlp.add_pipe("ontology_matcher").add_ontology("EYE", path)
    return Concepts(nlp)


@pytest.fixture(scope="module")
def ontology(tmp_path_factory):
    return toy.write_obo(tmp_path_factory.mktemp("eye") / "eye.obo", EYE)


@pytest.fixture(scope="module")
def eye(ontology):
    return open_concepts(ontology)


@pytest.fixture(scope="module")
def bundled():
    return Concepts(load())


@pytest.mark.parametrize(
    "given", ["EYE:3", " eye:3", "EYE_3", "http://purl.obolibrary.org/obo/EYE_3", "EYE:30", "EYE:5"]
)
def test_an_id_in_any_form_or_a_replaced_one_gives_the_concept(eye, given):
    synonyms = ["tunica nervosa", "net"], ["exact", "broad"]
    facts = ["EYE:2"], ["MESH:D1", "NCIT:C1"], "", False, ""
    assert eye[given] == Concept("EYE:3", "retina", "EYE", *synonyms, *facts)


def test_the_hierarchy_follows_replacements_and_leaves_out_what_is_obsolete(eye):
    assert eye.ancestors("EYE:4") == ["EYE:3", "EYE:1", "EYE:2", "BFO:9"]
    assert eye.descendants("EYE:2") == ["EYE:3", "EYE:4"]
    assert eye.is_a("EYE:4", "EYE:30") and eye.is_a("EYE:4", "EYE:4") and eye.is_a("EYE:4", "BFO:9")
    assert not eye.is_a("EYE:3", "EYE:4")
    assert (eye["EYE:7"][-2:], eye["EYE:10"][-2:]) == ((True, ""), (True, "CL:0000573"))


@pytest.mark.parametrize("error", [InputError, KeyError])
def test_an_unknown_id_is_named(eye, error):
    assert "EYE:3" in eye and "EYE:8" not in eye and None not in eye
    for ask in eye.__getitem__, eye.ancestors, lambda other: eye.is_a("EYE:3", other):
        with pytest.raises(error, match="^No set of this pipeline has 'EYE:8'"):
            ask("EYE:8")


@settings(max_examples=15)
@given(st.lists(st.lists(st.integers(0, 5), max_size=2), min_size=6, max_size=6))
def test_ancestors_and_descendants_mirror_each_other_even_in_cycles(tmp_path_factory, parents):
    terms = {
        f"X:{n}": f"thing{n}" + "".join(f"\nis_a: X:{p}" for p in own)
        for n, own in enumerate(parents)
    }
    concepts = open_concepts(toy.write_obo(tmp_path_factory.mktemp("x") / "x.obo", terms))
    upward = [(low, high) for low in terms for high in concepts.ancestors(low)]
    downward = [(low, high) for high in terms for low in concepts.descendants(high)]
    assert sorted(upward) == sorted(downward) == sorted(set(upward))
    assert {(f"X:{n}", f"X:{p}") for n, own in enumerate(parents) for p in own if p != n} <= {
        *upward
    }


IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
IRI, SKOS = "http://purl.obolibrary.org/obo/", "http://www.w3.org/2004/02/skos/core#"
OWL = f"""<rdf:RDF xmlns="http://www.w3.org/2002/07/owl#" xmlns:in="{IN_OWL}" xmlns:skos="{SKOS}"
xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<Ontology rdf:about="{IRI}eye.owl"><in:treat-xrefs-as-is_a>ZFA</in:treat-xrefs-as-is_a></Ontology>
<Class rdf:about="{IRI}EYE_1"><skos:prefLabel>eye</skos:prefLabel>
<in:hasDbXref>ZFA:1</in:hasDbXref><in:hasDbXref>MA:1</in:hasDbXref>
<skos:exactMatch rdf:resource="{IRI}BTO_1"/><skos:broadMatch rdf:resource="{IRI}MA_1"/>
</Class></rdf:RDF>"""
MATCHES = [
    {"pred": f"{SKOS}exactMatch", "val": f"{IRI}BTO_1"},
    {"pred": f"{SKOS}broadMatch", "val": "MA:1"},
]
NODE = {"xrefs": [{"val": "ZFA:1"}, {"val": "MA:1"}], "basicPropertyValues": MATCHES}
GRAPH = {
    "meta": {"basicPropertyValues": [{"pred": f"{IN_OWL}treat-xrefs-as-is_a", "val": "ZFA"}]},
    "nodes": [{"id": f"{IRI}EYE_1", "lbl": "eye", "meta": NODE}],
}
OBO = """treat-xrefs-as-has-subclass: ZFA
treat-xrefs-as-equivalent: BTO
[Term]
id: EYE:1
name: eye
xref: ZFA:1
xref: BTO:1
xref: MA:1 {source="MONDO:relatedTo"}
xref: Wikipedia:Eye
"""


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.obo", OBO),
        ("a.owl", OWL),
        ("a.json", json.dumps({"graphs": [GRAPH]})),
        ("a.csv", "id,name,xrefs\nEYE:1,eye,BTO:1|PMID:1\n"),
    ],
    ids=["obo", "owl", "json", "table"],
)
def test_only_equivalences_are_xrefs(name, content):
    assert open_concepts(write(name, content))["EYE:1"].xrefs == ["BTO:1"]


def test_a_users_synonyms_and_concepts_are_shown(ontology):
    write("synonyms.csv", "set,id,wording\nEYE,EYE:30,eye film\nEYE,EYE:9,lens\nEYE,EYE:9,lenses\n")
    with pytest.warns(UserWarning, match="EYE:9"):
        concepts = Concepts(load(sets="EYE", ontologies={"EYE": ontology}, synonyms="synonyms.csv"))
    assert concepts["EYE:3"].synonyms == ["eye film", "tunica nervosa", "net"]
    assert concepts["EYE:9"][:4] == ("EYE:9", "lens", "EYE", ["lenses"])
    assert concepts["EYE:10"].id == "CL:0000573"
    assert concepts.ancestors("EYE:9") == concepts.descendants("EYE:9") == []


@pytest.mark.parametrize(
    ("given", "concept_id", "name"),
    [
        ("http://purl.obolibrary.org/obo/HP_0001250", "HP:0001250", "HP"),
        ("https://id.nlm.nih.gov/mesh/D003924", "MESH:D003924", "Disease"),
        ("https://identifiers.org/mesh:D001241", "MESH:D001241", "Chemical"),
        ("<http://identifiers.org/ncbigene/7157>", "NCBIGene:7157", "Gene"),
        ("http://purl.bioontology.org/ontology/MSH/D003924", "MESH:D003924", "Disease"),
        ("D003924", "MESH:D003924", "Disease"),
        ("https://www.ncbi.nlm.nih.gov/gene/7157/", "NCBIGene:7157", "Gene"),
        ("RRID:CVCL_0030", "CVCL_0030", "CellLine"),
        ("cellosaurus:CVCL_0030", "CVCL_0030", "CellLine"),
        ("GO:0005634", "GO:0005634", "GO_CC"),
        ("ncbitaxon:9606", "NCBITaxon:9606", "NCBITaxon"),
        ("PR_EXT:000003035", "PR_EXT:000003035", "PR_EXT"),
    ],
)
def test_every_bundled_set_is_known(bundled, given, concept_id, name):
    assert (bundled[given].id, bundled[given].set) == (concept_id, name)


def test_the_bundle_has_synonyms_equivalents_and_successors(bundled):
    diabetes = bundled["MONDO:0005148"]
    assert "T2DM" in diabetes.synonyms and "MESH:D003924" in diabetes.xrefs
    assert diabetes.id in bundled.descendants("MONDO:0005015")
    assert bundled["NCBIGene:7157"].taxon == "NCBITaxon:9606"
    assert bundled["MONDO:0000010"].id == "MONDO:0008926"


def test_a_harmoniser_that_stands_alone_has_the_bundled_concepts():
    nlp = spacy.blank("en")
    nlp.add_pipe("harmoniser", config={"sets": ["CL"]})
    assert {match.set for match in Concepts(nlp).ground("liver cells")} == {"CL"}
    with pytest.raises(InputError, match="no 'ontology_matcher'"):
        Concepts(spacy.blank("en"))


def test_the_command_shows_what_it_finds_and_names_the_rest(ontology, matching_model):
    options = "--model", matching_model, "--ontology", f"EYE={ontology}"
    result = run("concept", "EYE:5", "EYE:8", "EYE:1", "--json", *options)
    first, second = map(json.loads, result.stdout.splitlines())
    assert (result.exit_code, first["ancestors"], first["descendants"]) == (
        1,
        ["EYE:2", "EYE:1", "BFO:9"],
        ["EYE:4"],
    )
    assert second["name"] == "organ"
    assert "EYE:5 leads to EYE:3" in result.stderr and "'EYE:8'" in result.stderr
    lines = [line.split() for line in run("concept", "eye_3", *options).stdout.splitlines()]
    assert ["Broad", "synonyms", "net"] in lines and ["Descendants", "EYE:4", "fovea"] in lines
