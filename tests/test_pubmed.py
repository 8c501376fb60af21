"""The bundled pipeline on made-up sentences of the kinds that PubMed's readers bring."""

import json
import re

import pytest
import spacy
from typer.testing import CliRunner

from spacy_parallel_cr import InputError, get_attributes, get_mentions, load
from spacy_parallel_cr.cli.main import app

PUBMED = ["Gene", "Disease", "Chemical", "Species", "CellLine", "Variant"]
# The group, the text, words with the IDs that they may have, and words that have none in a set.
CASES = [
    (
        "default",
        "Staphylococcus aureus was cultured. S. aureus and H. pylori were both cleared.",
        {"S. aureus": "NCBITaxon:1280", "H. pylori": "NCBITaxon:210"},
        {"pylori": "UBERON"},
    ),
    (
        "default",
        "METFORMIN IN TYPE 2 DIABETES MELLITUS",
        {"METFORMIN": "CHEBI:6801", "TYPE 2 DIABETES MELLITUS": "MONDO:0005148"},
        {"IN": "PR", "TYPE": "PR"},
    ),
    (
        "default",
        "She took aspirin and atorvastatin each day.",
        {"aspirin": "CHEBI:15365", "atorvastatin": "CHEBI:39548"},
        {},
    ),
    (
        "pubmed",
        "Lipitor was stopped before pembrolizumab began.",
        {"Lipitor": "MESH:D000069059", "pembrolizumab": "MESH:C582435"},
        {},
    ),
    (
        "default",
        "Patients with COPD were more often admitted with COVID-19 after SARS-CoV-2 spread.",
        {"COPD": "MONDO:0005002", "COVID-19": "MONDO:0100096", "SARS-CoV-2": "NCBITaxon:2697049"},
        {"COPD": "PR"},
    ),
    (
        "default",
        "EGFR and KRAS were sequenced, and ATP was measured.",
        {"EGFR": "PR:000006933", "KRAS": "PR:000009442", "ATP": "CHEBI:15422 CHEBI:30616"},
        {},
    ),
    (
        "pubmed",
        "In Saccharomyces cerevisiae, CLN3 triggers the start of the cell cycle.",
        {"CLN3": "NCBIGene:851191", "Saccharomyces cerevisiae": "NCBITaxon:4932"},
        {},
    ),
    (
        "pubmed",
        "The lncRNA ZEB1-AS1 is overexpressed in human tumours.",
        {"ZEB1-AS1": "NCBIGene:220930"},
        {"ZEB1": "Gene"},
    ),
    (
        "pubmed",
        "Patients had BRAF V600E, rs7903146 or m.3243A>G.",
        {
            "V600E": "HGVS:p.Val600Glu",
            "rs7903146": "dbSNP:rs7903146",
            "m.3243A>G": "HGVS:m.3243A>G",
        },
        {},
    ),
    (
        "pubmed",
        "T47D cells were stained with antibody A2066 on 12/3/2019.",
        {"T47D": "CVCL_0553"},
        {"T47D": "Variant", "A2066": "Variant", "12/3/2019": "Variant"},
    ),
    (
        "default",
        "Adipose tissue macrophages (ATM) were counted. Doxorubicin (Dox) depleted ATM, and Dox "
        "was then stopped.",
        {"Dox": "CHEBI:28748"},
        {"ATM": "PR"},
    ),
    (
        "default",
        "Organic solvents from the plant were spun, and the spine was imaged.",
        {},
        {"Organic": "UBERON", "plant": "GO_BP", "spun": "GO_BP", "spine": "GO_BP"},
    ),
    ("default", "Give metformin500mg twice daily.", {"metformin": "CHEBI:6801"}, {}),
    (
        "default",
        "Cystic \ufb01brosis harms the pan-\ncreas.",
        {"Cystic \ufb01brosis": "MONDO:0009061", "pan-\ncreas": "UBERON:0001264"},
        {},
    ),
    ("default", "The kinase activity of the enzyme fell.", {"kinase activity": "GO:0016301"}, {}),
    (
        "default",
        "We saw the patients from March 1 until April.",
        {},
        {"March 1": "PR", "April": "PR"},
    ),
    (
        "pubmed",
        "The probe bound Zn2+, Cd2+, Pb2+, Fe3+ and Ba2+ in water.",
        {"Cd2+": "MESH:D002104", "Fe3+": "MESH:D007501"},
        {"Cd2": "Gene", "Ba2": "Gene"},
    ),
    (
        "pubmed",
        "He was taken to the intensive care unit (ICU). Antibiotics were given in the ICU.",
        {},
        {"ICU": "Chemical"},
    ),
    ("pubmed", "They carried SARS-CoV-2.", {"SARS-CoV-2": "NCBITaxon:2697049"}, {}),
    ("pubmed", "Shh is lost in the limbs of mutant mice.", {"Shh": "NCBIGene:20423"}, {}),
    (
        "pubmed",
        "Chromera velia is an alga. Cultures of C. velia grew slowly.",
        {"C. velia": "NCBITaxon:505693"},
        {},
    ),
]


@pytest.fixture(scope="module")
def pipelines():
    return {group: load(sets=group) for group in ("default", "pubmed")}


def read(nlp, text):
    return [(text[m.start : m.end], m) for m in get_mentions(nlp(text))]


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


@pytest.mark.parametrize(("group", "text", "wanted", "unwanted"), CASES)
def test_a_sentence_has_its_concepts(pipelines, group, text, wanted, unwanted):
    found = read(pipelines[group], text)
    for words, allowed in wanted.items():
        ids = [mention.id for own, mention in found if own == words]
        assert len(ids) == len(re.findall(rf"\b{re.escape(words)}(?![a-z])", text)), (words, found)
        assert set(ids) <= set(allowed.split()), words
    assert not [(own, mention) for own, mention in found if unwanted.get(own) == mention.set]


def test_a_symbol_is_not_completed_to_a_longer_name():
    found = read(load(sets="Chemical", threshold=0.05), "Antibodies against SARS-CoV-2 were given.")
    assert "COVID-19 Vaccines" not in [mention.name for _, mention in found]


def test_no_class_has_unbalanced_brackets():
    found = read(load(classes=True), "Mice got poly(A) RNA and Ca(2+).")
    assert found and all(words.count("(") == words.count(")") for words, _ in found)


def test_a_gene_has_its_taxon_and_a_variant_its_gene(pipelines):
    doc = pipelines["pubmed"]("Patients had BRAF V600E.")
    assert {entity.text: entity._.concept_attributes for entity in doc.ents} == {
        "Patients": {},
        "BRAF": {"taxon": "NCBITaxon:9606"},
        "V600E": {"gene": "NCBIGene:673"},
    }


@pytest.mark.parametrize("name", PUBMED)
def test_a_set_does_not_depend_on_the_others(pipelines, name):
    text = "In patients with melanoma, BRAF V600E made A375 cells sensitive to vemurafenib."
    together, alone = pipelines["pubmed"](text), load(sets=[name])(text)
    mentions = [mention for mention in get_mentions(together) if mention.set == name]
    assert mentions and [m.key for m in get_mentions(alone)] == [m.key for m in mentions]
    assert get_attributes(alone) == {
        k: v for k, v in get_attributes(together).items() if k[1] == name
    }


def test_groups_and_sets_combine_and_the_released_sets_keep_the_entities():
    doc = load(sets=["pubmed", "MONDO"])("Patients with melanoma had BRAF mutations.")
    assert {span.label_ for span in doc.spans["concepts"]} >= {"Disease", "MONDO", "Gene"}
    assert [entity.label_ for entity in doc.ents if entity.text == "melanoma"] == ["MONDO"]


def test_a_harmoniser_that_stands_alone_takes_a_group(pipelines):
    nlp = spacy.blank("en")
    assert list(nlp.add_pipe("harmoniser", config={"sets": ["pubmed"]}).labels) == PUBMED
    text = "Patients had BRAF V600E."
    assert get_mentions(nlp(text)) == get_mentions(pipelines["pubmed"](text))


def test_crafts_conventions_leave_out_its_unused_classes_and_later_concepts(pipelines, tmp_path):
    text = "ATP fell and kinase activity rose in the retina of mice with SARS-CoV-2."
    load(conventions="craft").to_disk(tmp_path)
    current, bound = (
        {m.id for _, m in read(nlp, text)} for nlp in (pipelines["default"], spacy.load(tmp_path))
    )
    assert "UBERON:0000966" in bound
    assert {"GO:0016301", "NCBITaxon:2697049"} <= current - bound


def test_unknown_conventions_are_refused():
    with pytest.raises(InputError, match="craft"):
        load(conventions="genia")


def test_the_commands_take_a_group(tmp_path):
    path = tmp_path / "found.jsonl"
    text = "Patients with melanoma had BRAF V600E in the skin."
    assert run("annotate", "--text", text, "--sets", "all", "--output", path).exit_code == 0
    scores = json.loads(run("evaluate", path, path, "--sets", "pubmed", "--json").stdout)
    assert {"Gene", "Disease", "Variant"} <= set(scores["sets"]) <= set(PUBMED)
    counted = run("summarise", path, "--sets", "pubmed").stdout
    assert "NCBIGene:673" in counted and "UBERON" not in counted


def test_all_is_a_group_too():
    labels = load(sets=["all", "Gene"]).get_pipe("harmoniser").labels
    assert set(labels) == set(load(sets="all").get_pipe("harmoniser").labels) > {"CL_EXT", *PUBMED}


def test_a_second_harmoniser_knows_the_groups_and_finds_variants():
    nlp = load(sets="pubmed")
    nlp.replace_pipe("harmoniser", "harmoniser", config={"sets": ["pubmed"]})
    assert "Variant" in {entity.label_ for entity in nlp("They had BRAF V600E.").ents}


def test_a_variants_gene_follows_curation(tmp_path):
    (tmp_path / "synonyms.tsv").write_text("id\twording\nNCBIGene:7157\tguardian\n")
    nlp = load(sets="Variant", synonyms=tmp_path / "synonyms.tsv")
    first, _ = nlp("We saw the mutation guardian R175H. BRAF V600E too.").ents
    assert first._.concept_attributes == {"gene": "NCBIGene:7157"}


def test_gold_may_have_pubtators_bare_ids(tmp_path):
    gold, found = tmp_path / "gold.pubtator", tmp_path / "found.jsonl"
    gold.write_text(
        "1|t|Human BRAF in HeLa cells.\n1|a|\n1\t0\t5\tHuman\tSpecies\t9606\n"
        "1\t6\t10\tBRAF\tGene\t673\n1\t14\t18\tHeLa\tCellLine\tCVCL:0030\n"
    )
    run("annotate", gold, "--sets", "pubmed", "--output", found)
    assert json.loads(run("evaluate", gold, found, "--json").stdout)["exact_f1"] == 1


@pytest.mark.parametrize(("symbol", "human"), [("hTERT", "7015"), ("hACE2", "59272")])
def test_a_human_prefix_never_gives_the_mouse_gene(symbol, human):
    # In a text on mice its score can be too low for the default threshold.
    found = read(load(sets="Gene", threshold=0.05), f"We expressed {symbol} in mouse cells.")
    assert [(words, mention.id) for words, mention in found] == [(symbol, f"NCBIGene:{human}")]


def test_all_sets_of_a_saved_harmoniser_that_stands_alone(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("harmoniser", config={"sets": ["CL"]})
    nlp("Neurons.")
    nlp.to_disk(tmp_path / "pipeline")
    options = "--model", tmp_path / "pipeline", "--sets", "all", "--to", "tsv"
    table = run("annotate", "--text", "Neurons of mice.", *options).stdout
    assert "CL:0000540" in table and "NCBITaxon:10090" in table


def test_a_page_links_each_id_to_its_own_vocabulary():
    text = "Patients with melanoma had BRAF V600E or rs7903146. A375 cells got vemurafenib."
    page = run("annotate", "--text", text, "--sets", "pubmed", "--to", "html").stdout
    assert set(re.findall('href="([^"]+)"', page)) == {
        "http://purl.obolibrary.org/obo/NCBITaxon_9606",
        "https://meshb.nlm.nih.gov/record/ui?ui=D008545",
        "https://meshb.nlm.nih.gov/record/ui?ui=D000077484",
        "https://www.ncbi.nlm.nih.gov/gene/673",
        "https://www.ncbi.nlm.nih.gov/snp/rs7903146",
        "https://www.cellosaurus.org/CVCL_0132",
    }


@pytest.mark.parametrize(
    ("name", "text", "part"),
    [
        (
            "Species",
            "Human papillomavirus (HPV) causes cancer. HPV16 and HPV52 were common.",
            "HPV",
        ),
        ("Chemical", "Polyethylene glycol (PEG) was added. PEG400 was measured.", "PEG"),
        pytest.param(
            "Chemical",
            "Polychlorinated biphenyls (PCB) persist. PCB153 was measured.",
            "PCB",
            marks=pytest.mark.xfail(reason="The span tagger rules out this unseen class's name"),
        ),
        ("Gene", "Cd2+/- mice had fewer T cells than Cd2+/+ mice.", "Cd2"),
        ("Gene", "Rb+/- mice develop pituitary tumors, and Rb+/+ mice do not.", "Rb"),
    ],
)
def test_a_type_or_a_genotype_keeps_its_concept(name, text, part):
    found = read(load(sets=name), text)
    assert sum(words.startswith(part) for words, _ in found) == text.count(part)
