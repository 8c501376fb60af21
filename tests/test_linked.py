"""From the linked corpora and the current vocabularies to one corpus and its lexicons."""

import io
import tarfile

import pytest
import srsly
import test_vocabularies as files
import toy

from spacy_parallel_cr import InputError, Mention
from spacy_parallel_cr.corpora.linked import Linked
from spacy_parallel_cr.corpora.pubmed_lexicons import compile_pubmed_lexicon
from spacy_parallel_cr.corpora.sources import merge_sources
from spacy_parallel_cr.corpora.twins import look_up_names
from spacy_parallel_cr.corpora.vocabularies import Vocabularies
from spacy_parallel_cr.evaluation.exact import score_exactly
from spacy_parallel_cr.io.document import Document
from spacy_parallel_cr.ontology.compiler import load_lexicon
from spacy_parallel_cr.training.own_corpus import read_corpus


def record(pmid, text, kind="Gene", concept="11"):
    """Its first word is a mention."""
    word = text.split()[0]
    return f"{pmid}|t|{text}\n{pmid}|a|\n{pmid}\t0\t{len(word)}\t{word}\t{kind}\t{concept}\n\n"


def make_linked(folder, corpora):
    """`corpora` has, by name, the content of each split."""
    (folder / "linked").mkdir()
    entries = {}
    for name, splits in corpora.items():
        with tarfile.open(folder / "linked" / f"{name}.tar.gz", "w:gz") as archive:
            for split, content in splits.items():
                member = tarfile.TarInfo(f"{name}/{split}.txt")
                member.size = len(content.encode())
                archive.addfile(member, io.BytesIO(content.encode()))
        entries[name] = dict.fromkeys(["credit", "license", "home", "download"], "x")
        entries[name] |= {split: [f"{split}.txt"] for split in splits} | {
            "labels": {"Gene": "Gene"}
        }
    manifest = {
        "corpora": entries,
        "held_out": [],
        "leave_out": [],
    }
    srsly.write_yaml(folder / "linked.yml", manifest)
    return Linked(folder / "linked.yml", folder)


def test_no_article_that_any_corpus_tests_on_is_trained_or_developed_on(tmp_path):
    one, two, three, four = (record(pmid, "FIN1 is here.") for pmid in range(1, 5))
    corpora = {
        "a": {"train": one + two + three, "dev": four},
        "b": {"train": one, "test": two + four},
    }
    linked = make_linked(tmp_path, corpora)
    (document,) = linked.merge_training(barred=["PMID:3"])
    assert (document.id, document.meta["corpus"], document.sets) == ("1", "a", ["Gene"])
    assert document.mentions == [Mention(((0, 4),), "Gene", "NCBIGene:11")]
    assert linked.list_scored("dev") == []


def test_an_articles_passages_are_joined(tmp_path):
    passages = record(1, "FIN1 is here.") + record(1, "FINA is too.", concept="-")
    (document,) = make_linked(tmp_path, {"a": {"train": passages}}).merge_training()
    found = [(document.text[m.start : m.end], m.id) for m in document.mentions]
    assert found == [("FIN1", "NCBIGene:11"), ("FINA", "")]


def test_a_missing_corpus_is_named(tmp_path):
    linked = make_linked(tmp_path, {"a": {"train": record(1, "FIN1")}})
    (tmp_path / "linked" / "a.tar.gz").unlink()
    with pytest.raises(InputError, match="corpus a is not in .*spacy project assets"):
        linked.merge_training()


def test_the_real_splits_share_no_article(repository, data_folder):
    linked = Linked(repository / "assets" / "linked.yml", data_folder)
    trained = {document.meta["article"] for document in linked.merge_training()}
    assert len(trained) > 3000 and len(linked.corpora["biored"].test) == 100
    assert trained.isdisjoint(linked.list_articles("dev", "test"))


def test_a_users_pubtator_corpus_is_annotated_for_its_own_types_alone(tmp_path):
    for kind in ("Gene", "Disease"):
        (tmp_path / f"{kind}.txt").write_text("".join(record(i, "Rot", kind) for i in range(10)))
    (tmp_path / "one.txt").write_text(record(99, "FIN1"))
    sets = [document.sets for document in read_corpus(tmp_path, None, print, print)]
    assert sets == [["Disease"]] * 10 + [["Gene"]] * 10 + [None]


MONDO = {
    "MONDO:1": 'acute fin rot\nxref: MESH:D2\nsynonym: "finny decay" EXACT []',
    "MONDO:2": "dorsal fin rot\nis_a: MONDO:1",
    "MONDO:3": "gill syndrome\nxref: OMIM:7",
}


@pytest.fixture
def vocabularies(repository, tmp_path):
    folder = tmp_path / "vocabularies"
    folder.mkdir()
    mouse = "10090 ~ 21 ~ Fin1 ~ - ~ - ~ MGI:MGI:7" + " ~ -" * 10
    contents = {
        "desc2030.xml": files.DESCRIPTORS,
        "supp2030.xml": files.SUPPLEMENT,
        "All.gene_info": files.GENE_INFO + files.tsv(mouse),
        "gene2pubmed": files.GENE2PUBMED,
        "gene_history": files.GENE_HISTORY,
        "hgnc_complete_set.txt": files.HGNC,
        "famplex_relations.csv": "HGNC,FIN1,isa,FPLX,FINS\n",
    }
    for name, content in contents.items():
        (folder / name).write_text(content, "utf-8")
    toy.write_obo(folder / "mondo.obo", MONDO)
    toy.write_obo(folder / "famplex.obo", {"FPLX:FINS": "flipperases"})
    return Vocabularies(repository / "assets" / "vocabularies.yml", tmp_path)


def test_diseases_borrow_mondos_names(vocabularies):
    lexicon = compile_pubmed_lexicon(vocabularies, "Disease", ())
    expected = {
        "finny decay": ["MESH:D2"],
        "dorsal fin rot": ["MESH:D2"],
        "gill syndrome": ["OMIM:7"],
        "Müller rot": ["MESH:C1"],
    }
    assert look_up_names(expected, "Disease", lexicon) == expected
    assert lexicon.xrefs(lexicon.find("MESH:D2")) == ["MONDO:1"]
    assert (lexicon.meta["source"]["origin"], lexicon.meta["source"]["version"]) == (
        "official",
        "2030",
    )


def test_genes_get_their_taxa_earlier_names_and_families(vocabularies):
    lexicon = compile_pubmed_lexicon(vocabularies, "Gene", ())
    names = dict.fromkeys(["paddlin", "flipperases"], ["NCBIGene:11"])
    assert look_up_names(names, "Gene", lexicon) == names
    human, mouse, fish = (lexicon.find_current(f"NCBIGene:{n}") for n in (11, 21, 3))
    assert [*map(lexicon.taxon, (mouse, fish))] == ["NCBITaxon:10090", "NCBITaxon:7955"]
    assert lexicon.families[human] == lexicon.families[mouse] != lexicon.families[fish]
    assert lexicon.priors[human] > lexicon.priors[mouse]


def test_a_missing_vocabulary_is_named(vocabularies):
    with pytest.raises(InputError, match="no file like cellosaurus.obo"):
        compile_pubmed_lexicon(vocabularies, "CellLine", ())


def test_a_twin_learns_from_the_corpus_and_an_unknown_id_is_no_label(vocabularies):
    (mondo,) = vocabularies.find("mondo")
    lexicons = {"Disease": compile_pubmed_lexicon(vocabularies, "Disease", ())}
    lexicons["MONDO"] = load_lexicon("MONDO", mondo)
    text, mentions = toy.parse("[Finny decay|MESH:D2] and [scale loss|MESH:D404].")
    document = Document("1", text, [m._replace(set="Disease") for m in mentions], ["Disease"])
    (merged,) = merge_sources([], [document], lexicons, {"MONDO": "Disease"})
    assert merged.sets == ["Disease", "MONDO"]
    labels = [("Disease", "MESH:D2"), ("MONDO", "MONDO:1"), ("Disease", ""), ("MONDO", "")]
    assert [mention[1:3] for mention in merged.mentions] == labels


def test_exact_scores_give_no_partial_credit_and_pass_over_gold_without_an_id():
    text, gold = toy.parse("[a|G:1] [b|G:2] [c|G:3] [d|G:1]")
    predicted = [gold[0], gold[1]._replace(id="G:9"), gold[2], gold[3]._replace(set="other")]
    gold[2] = gold[2]._replace(id="")
    scores = score_exactly([(Document("1", text, gold, ["G"]), predicted)])["G"]
    assert {measure: own["f1"] for measure, own in scores.items()} == {
        "spans and IDs": 2 / 5,
        "spans": 6 / 7,
        "document's IDs": 2 / 4,
        "spans and any ID": 2 / 5,
    }
