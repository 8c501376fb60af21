"""The 17 corpora themselves, against counts that were made independently on the same files."""

import tarfile
from collections import Counter

import pytest

from spacy_parallel_cr.corpora.aggregate import MANIFEST, read_aggregate
from spacy_parallel_cr.corpora.manifest import read_manifest
from spacy_parallel_cr.corpora.splits import list_articles
from spacy_parallel_cr.io.archives import open_files

ENTRIES = {entry.name: entry for entry in read_manifest(MANIFEST).entries}
# Documents, and mentions by label. "*" counts all labels that are not listed.
COUNTS = {
    "aimed": (224, "protein 4202"),
    "iepa": (200, "* 1117"),
    "osiris": (105, "gene 802, variant 563"),
    "cellfinder": (
        53,
        "CellType 2072, GeneProtein 1750, Anatomy 952, Species 481, CellLine 440, "
        "CellComponent 203",
    ),
    "seth": (630, "Gene 2315, SNP 895, RS 9"),
    "variome": (
        120,
        "disease 1700, cohort-patient 1272, gene 1086, size 675, mutation 598, body-part 465, "
        "Concepts_Ideas 359, Disorder 353, Physiology 252, age 85, ethnicity 62, gender 62, "
        "Phenomena 22",
    ),
    "mtor": (
        60,
        "Protein 1483, Complex 201, Entity 148, Drug 42, Simple_molecule 26, RNA 12, Ion 5, "
        "Tag 3, Receptor 1, * 1049",
    ),
    "tmvar": (500, "DNAMutation 651, ProteinMutation 645, SNP 135"),
    "snpcorpus": (296, "PSM 283, NSM 244"),
    "ddi": (1017, "drug 11640, group 4221, brand 1865, drug_n 765"),
    "bc5cdr": (1500, "Chemical 15935, Disease 12850"),
    "scai-mirna": (
        301,
        "Diseases 2161, Relation_Trigger 1960, Non-Specific_miRNAs 1506, Genes/Proteins 1058, "
        "Specific_miRNAs 905, Species 728",
    ),
    "metabolitener-gold": (183, "* 19138"),
    "bioinfer": (
        836,
        "Individual_protein 2802, Gene/protein/RNA 1228, Protein_family_or_group 192, Gene 178, "
        "Protein_complex 18, DNA_family_or_group 3",
    ),
    "hprd50": (43, "* 405"),
    "bc2gm": (20000, "gene 24596"),
    "jnlpba": (2404, "protein 35336, DNA 10589, cell_type 8639, cell_line 4330, RNA 1069"),
}
# Mentions that a corpus gives twice, among the labels that are kept.
# DDI has none: two discontinuous mentions share only their outer ends.
DUPLICATES = {"scai-mirna": 2, "bioinfer": 2}
REPAIRS = {
    # White space at an edge.
    "osiris": 22,
    "scai-mirna": 2,
    "snpcorpus": 3,
    # Seven with white space at an edge, and two that lie three characters later.
    "metabolitener-gold": 9,
    # A discontinuous mention that is shifted by a character.
    "ddi": 1,
    # A span that takes in a leading slash.
    "bc2gm": 1,
}
OFFICIAL_TESTS = {
    "aimed": 44,
    "iepa": 40,
    "tmvar": 166,
    "ddi": 112 + 191,
    "bc5cdr": 500,
    "scai-mirna": 100,
    "bioinfer": 167,
    "hprd50": 9,
    "bc2gm": 5000,
    "jnlpba": 404,
}
# Where an offline archive's folder is in the download.
DOWNLOADED = {
    "aimed": "csv_output",
    "osiris": "resources/OSIRIS",
    "seth": "resources/SETH-corpus",
    "variome": "corpora/original/Variome/variome_annotation_corpus",
    "mtor": "original-data",
    "snpcorpus": "corpora/json/linking",
}


@pytest.fixture(scope="module")
def corpora(data_folder):
    missing = [n for n in ENTRIES if not (data_folder / "corpora" / f"{n}.tar.gz").is_file()]
    if missing:
        pytest.skip(f"PARALLEL_CR_DATA has no corpora/{missing[0]}.tar.gz")
    return {corpus.name: corpus for corpus in read_aggregate(MANIFEST, data_folder, warn=print)}


@pytest.mark.parametrize("name", ENTRIES)
def test_counts(name, corpora):
    corpus, report = corpora[name], corpora[name].report
    expected = {label: int(n) for label, n in map(str.split, COUNTS[name][1].split(", "))}
    found = Counter(label if label in expected else "*" for label in report.labels.elements())
    assert (report.documents, found) == (COUNTS[name][0], expected)
    assert (len(report.repaired), report.unrepaired) == (REPAIRS.get(name, 0), [])
    assert len(corpus.test) == OFFICIAL_TESTS.get(name, len(corpus.test))

    # What is missing from the splits has no class, is a duplicate, or is withheld with its article.
    labels = ENTRIES[name].labels
    mapped = sum(n for label, n in expected.items() if label in labels or "*" in labels)
    documents = corpus.train + corpus.test
    kept = sum(len(document.mentions) for document in documents)
    assert kept == mapped - DUPLICATES.get(name, 0) - report.withheld.total()
    assert len(documents) == report.documents - len(report.withheld)


def test_no_article_is_on_both_sides(corpora):
    train = [document for corpus in corpora.values() for document in corpus.train]
    test = [document for corpus in corpora.values() for document in corpus.test]
    assert list_articles(train).isdisjoint(list_articles(test))
    assert {d.text for d in train if len(d.text) > 500}.isdisjoint(d.text for d in test)
    # A MEDLINE UI that had not been mapped would be above 20 million.
    for name in ("jnlpba", "bc2gm"):
        articles = list_articles(corpora[name].train + corpora[name].test)
        assert all(int(article.removeprefix("PMID:")) < 20_000_000 for article in articles)


def test_crafts_test_articles_are_held_out(data_folder):
    with open_files(data_folder / "CRAFT-5.0.2.tar.gz", ["articles/ids/*"]) as files:
        lists = {file.name: file.read_text("utf-8") for file in files}
    pmids = lists["craft-ids-test.txt"].split()
    rows = [line.split("\t") for line in lists["craft-idmappings.txt"].splitlines()]
    articles = {f"PMC:{row[1][3:]}" for row in rows if row[-1] in pmids}
    articles |= {f"PMID:{pmid}" for pmid in pmids}
    assert len(articles) == 60 and articles <= read_manifest(MANIFEST).held_out


def test_the_corpus_with_only_pmc_ids_shares_no_variome_article(corpora):
    variome = corpora["variome"].train + corpora["variome"].test
    metabolites = corpora["metabolitener-gold"].train + corpora["metabolitener-gold"].test
    assert list_articles(metabolites).isdisjoint(f"PMC:{d.id.split('-')[0]}" for d in variome)


@pytest.mark.parametrize("name", DOWNLOADED)
def test_a_download_gives_the_same_corpus_read_alone(name, corpora, data_folder, tmp_path):
    (tmp_path / "corpora").mkdir()
    with (
        tarfile.open(data_folder / "corpora" / f"{name}.tar.gz") as offline,
        tarfile.open(tmp_path / "corpora" / ENTRIES[name].download, "w") as download,
    ):
        for member in offline:
            member.name = member.name.replace(name, f"repository-commit/{DOWNLOADED[name]}", 1)
            download.addfile(member, offline.extractfile(member))
    assert read_aggregate(MANIFEST, tmp_path, names=[name]) == [corpora[name]]
