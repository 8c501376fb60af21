"""MeSH, NCBI Gene, HGNC and Cellosaurus in their publishers' formats, and cross-references."""

import gzip
import json

import pytest

from spacy_parallel_cr import InputError
from spacy_parallel_cr.ontology.genes import add_citations, add_history
from spacy_parallel_cr.ontology.readers import read_ontology
from spacy_parallel_cr.ontology.terms import Scope


def entry(text, permuted="N", tag="NON"):
    return f"""<Term IsPermutedTermYN="{permuted}" LexicalTag="{tag}">
      <TermUI>T1</TermUI><String>{text}</String><EntryVersion>UNUSED</EntryVersion></Term>"""


def concept(code, *entries, relations=()):
    links = "".join(
        f"""<ConceptRelation RelationName="{kind}">
        <Concept1UI>{first}</Concept1UI><Concept2UI>{second}</Concept2UI></ConceptRelation>"""
        for first, kind, second in relations
    )
    return f"""<Concept PreferredConceptYN="{"Y" if code == "M1" else "N"}">
      <ConceptUI>{code}</ConceptUI><ConceptRelationList>{links}</ConceptRelationList>
      <TermList>{"".join(entries)}</TermList></Concept>"""


def descriptor(code, name, trees, *concepts):
    numbers = "".join(f"<TreeNumber>{number}</TreeNumber>" for number in trees.split())
    return f"""<DescriptorRecord DescriptorClass = "1">
      <DescriptorUI>{code}</DescriptorUI><DescriptorName>\n<String>{name}</String></DescriptorName>
      <SeeRelatedList>{REFERRED.format("D9")}</SeeRelatedList>
      <TreeNumberList>{numbers}</TreeNumberList><ConceptList>{"".join(concepts)}</ConceptList>
    </DescriptorRecord>\n"""


def mesh(kind, *records):
    return f"""<?xml version="1.0"?>\n<!DOCTYPE {kind}RecordSet SYSTEM "records.dtd">
    <{kind}RecordSet LanguageCode = "eng">{"".join(records)}</{kind}RecordSet>"""


def tsv(*rows):
    return "".join(row.replace(" ~ ", "\t") + "\n" for row in rows)


REFERRED = """<DescriptorReferredTo><DescriptorUI>{}</DescriptorUI>
  <DescriptorName><String>Elsewhere</String></DescriptorName></DescriptorReferredTo>"""
RELATIONS = [("M1", "NRW", "M2"), ("M1", "BRD", "M3"), ("M4", "NRW", "M1"), ("M1", "NRW", "M6")]
DESCRIPTORS = mesh(
    "Descriptor",
    descriptor(
        "D2",
        "Fin Rot, Acute",
        "C01.5 C02.7 C02.7.1 C03.1",
        concept("M1", entry("Fin Rot, Acute"), entry("Rots, Fin", "Y"), relations=RELATIONS),
        concept("M2", entry("Rot, Caudal, Early")),
        concept("M3", entry("Decay")),
        concept("M4", entry("Wasting")),
        concept("M5", entry("Fin, Tail, and Gill Rot"), entry("Benzene, 1-chloro-")),
        concept("M6", entry("Finex", tag="TRD"), entry("FX 12", tag="LAB")),
    ),
    descriptor("D1", "Fish Diseases", "C01 C02"),
)
SUPPLEMENT = mesh(
    "Supplemental",
    f"""<SupplementalRecord SCRClass = "3"><SupplementalRecordUI>C1</SupplementalRecordUI>
    <SupplementalRecordName><String>Müller rot</String></SupplementalRecordName>
    <HeadingMappedToList><HeadingMappedTo>{REFERRED.format("*D2")}</HeadingMappedTo>
    <HeadingMappedTo>{REFERRED.format("D1")}</HeadingMappedTo></HeadingMappedToList>
    <IndexingInformationList>{REFERRED.format("D9")}</IndexingInformationList>
    </SupplementalRecord>""",
)
GENE_HEADER = tsv(
    "#tax_id ~ GeneID ~ Symbol ~ LocusTag ~ Synonyms ~ dbXrefs ~ chromosome ~ map_location ~ "
    "description ~ type_of_gene ~ Symbol_from_nomenclature_authority ~ "
    "Full_name_from_nomenclature_authority ~ Nomenclature_status ~ Other_designations ~ "
    "Modification_date ~ Feature_type"
)
GENE_ROWS = tsv(
    "9606 ~ 11 ~ FIN1 ~ F_01 ~ FN|FINA ~ MIM:100|HGNC:HGNC:5|MGI:MGI:7 ~ 1 ~ 1p1 ~ finase 1 ~ "
    'protein-coding ~ MT-FIN1 ~ finase, type 1 ~ O ~ "B subunit|FN|finase 1 ~ 20240101 ~ -',
    "7955 ~ 12 ~ fin2" + " ~ -" * 13,
    "7955 ~ 13 ~ NEWENTRY" + " ~ -" * 13,
)
GENE_INFO = GENE_HEADER + GENE_ROWS
GENE2PUBMED = tsv(
    "#tax_id ~ GeneID ~ PubMed_ID", "9606 ~ 11 ~ 501", "9606 ~ 11 ~ 502", "9606 ~ 99 ~ 501"
)
GENE_COUNTS = tsv("tax_id ~ gene_id ~ pubmed_count", "9606 ~ 11 ~ 2", "9606 ~ 99 ~ 1")
GENE_HISTORY = tsv(
    "#tax_id ~ GeneID ~ Discontinued_GeneID ~ Discontinued_Symbol ~ Discontinue_Date",
    "7955 ~ 12 ~ 3 ~ oldfin ~ 20050101",
    "7955 ~ 12 ~ 4 ~ fin2 ~ 20050101",
    "7955 ~ 12 ~ 11 ~ FIN1 ~ 20300101",
    "7955 ~ - ~ 5 ~ gone ~ 20050101",
)
HGNC = tsv(
    "hgnc_id ~ symbol ~ name ~ locus_group ~ status ~ alias_symbol ~ alias_name ~ prev_symbol ~ "
    "prev_name ~ entrez_id ~ uniprot_ids ~ mgd_id ~ rgd_id ~ omim_id",
    'HGNC:5 ~ FIN1 ~ finase 1 ~ other ~ Approved ~ "FN|FINA" ~ "finase, old|paddlin" ~ FIN ~ '
    'protein F ~ 11 ~ "P1|P2" ~ MGI:7 ~ RGD:8 ~ 100',
    "HGNC:6 ~ FIN9 ~ entry withdrawn ~ withdrawn ~ Entry Withdrawn",
)
OLD_HGNC = tsv(
    "HGNC ID ~ Approved Symbol ~ Approved Name ~ Previous Symbols ~ Previous Names ~ Synonyms ~ "
    "Name Synonyms ~ Entrez Gene ID ~ Entrez Gene ID (supplied by NCBI) ~ "
    "UniProt ID(supplied by UniProt) ~ Mouse Genome Database ID ~ "
    "Rat Genome Database ID (supplied by RGD) ~ OMIM ID (supplied by NCBI)",
    'HGNC:5 ~ FIN1 ~ finase 1 ~ FIN ~ "protein F" ~ FN, FINA ~ "finase, old", "paddlin" ~ 11 ~ '
    "11 ~ P1, P2 ~ MGI:7 ~ RGD:8 ~ 100",
    "HGNC:6 ~ FIN9~withdrawn ~ see FIN1",
)
CELL_LINES = """\
 Description: Cellosaurus: a knowledge resource on cell lines
 Version: 9.0
 ID         Identifier (cell line name)     Once; starts an entry
 //         Terminator                      Once; ends an entry
____________
ID   FIN-1
AC   CVCL_0001
AS   CVCL_0008; CVCL_0009
SY   Fin 1; FIN1
DR   CLO; CLO_0000001
DR   MeSH; D000001
DR   ATCC; CRL-1
DI   NCIt; C1; Fin rot
OX   NCBI_TaxID=7955; ! Danio rerio (Zebrafish)
//
ID   Hybrid
AC   CVCL_0002
OX   NCBI_TaxID=9606; ! Homo sapiens (Human)
OX   NCBI_TaxID=10090; ! Mus musculus (Mouse)
//
"""
CELL_LINES_OBO = """\
format-version: 1.2
data-version: 9.0

[Term]
id: CVCL_0001
name:FIN-1
alt_id: CVCL_0008
alt_id: CVCL_0009
synonym: "Fin 1" RELATED []
synonym: "FIN1" RELATED []
xref: CLO:CLO_0000001
xref: MeSH:D000001
xref: ATCC:CRL-1
xref: NCIt:C1 ! Fin rot
xref: NCBI_TaxID:7955 ! Danio rerio (Zebrafish)

[Term]
id: CVCL_0002
name:Hybrid
xref: NCBI_TaxID:9606 ! Homo sapiens (Human)
xref: NCBI_TaxID:10090 ! Mus musculus (Mouse)
"""


@pytest.fixture
def write(tmp_path):
    def write(content, name="vocabulary"):
        data = content.encode()
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return tmp_path / name

    return write


def test_mesh_descriptors(write):
    ontology = read_ontology(write(DESCRIPTORS, "desc2025.xml"))
    rot = ontology.terms["MESH:D2"]
    assert list(ontology.terms) == ["MESH:D2", "MESH:D1"]
    assert ontology.meta["version"] == "2025"
    assert (rot.name, rot.parents) == ("Fin Rot, Acute", ("MESH:D1",))
    assert rot.comment == "C01.5 C02.7 C02.7.1 C03.1"
    assert dict(rot.synonyms) == {
        **dict.fromkeys(["Acute Fin Rot", "Finex", "FX 12"], Scope.EXACT),
        **dict.fromkeys(["Rot, Caudal, Early", "Early Caudal Rot"], Scope.NARROW),
        **dict.fromkeys(["Decay", "Wasting"], Scope.BROAD),
        **dict.fromkeys(["Fin, Tail, and Gill Rot", "Benzene, 1-chloro-"], Scope.RELATED),
    }


def test_mesh_supplementary_records(write):
    (term,) = read_ontology(write(SUPPLEMENT)).terms.values()
    assert (term.id, term.name, term.comment) == ("MESH:C1", "Müller rot", "SCRClass=3")
    assert term.parents == ("MESH:D2", "MESH:D1")


def test_mesh_does_not_read_its_dtd(write):
    dtd = write("<!broken", "records.dtd")
    assert read_ontology(write(SUPPLEMENT.replace("records.dtd", dtd.as_uri()))).terms


@pytest.mark.parametrize(
    "content",
    [
        GENE_INFO,
        GENE_ROWS,
        GENE_INFO + "\n" + GENE_INFO,
        "#Format: " + " ".join(GENE_HEADER[1:].split()) + " (tab is used to divide)\n" + GENE_ROWS,
    ],
    ids=["official", "no header", "joined", "old header"],
)
def test_gene_info(write, content):
    first, second = read_ontology(write(content)).terms.values()
    assert (first.id, first.name, first.comment) == ("NCBIGene:11", "FIN1", "protein-coding")
    assert (first.taxon, first.xrefs) == ("NCBITaxon:9606", ("OMIM:100", "HGNC:5", "MGI:7"))
    assert dict(first.synonyms) == {
        **dict.fromkeys(["finase 1", "MT-FIN1", "finase, type 1"], Scope.EXACT),
        **dict.fromkeys(["FN", "FINA", "F_01"], Scope.RELATED),
        '"B subunit': Scope.NARROW,
    }
    assert (second.taxon, second.synonyms, second.xrefs) == ("NCBITaxon:7955", (), ())


@pytest.mark.parametrize("content", [GENE2PUBMED, GENE_COUNTS], ids=["gene2pubmed", "counts"])
def test_citations_are_counted_for_the_ontology_s_genes(write, content):
    genes = read_ontology(write(GENE_INFO))
    add_citations(genes, write(content, "citations.gz"))
    assert [term.citations for term in genes.terms.values()] == [2, 0]


def test_history_gives_a_gene_what_it_replaced(write):
    genes = read_ontology(write(GENE_INFO))
    add_history(genes, write(GENE_HISTORY, "gene_history.gz"))
    assert genes.terms["NCBIGene:12"].alt_ids == ("NCBIGene:3", "NCBIGene:4")
    assert genes.terms["NCBIGene:12"].synonyms == (("oldfin", Scope.RELATED),)


@pytest.mark.parametrize(
    ("add", "content", "message"),
    [
        (add_citations, GENE_HISTORY, "line 1: the header has no column PubMed_ID"),
        (add_citations, GENE_COUNTS.replace("\t2", "\tmany"), "line 2: expected a number"),
        (add_history, GENE2PUBMED, "line 1: the header has no column Discontinued_GeneID"),
        (add_history, "", "line 1: the header has no column"),
    ],
)
def test_bad_tables_beside_gene_info_are_named(write, add, content, message):
    with pytest.raises(InputError, match=f"table, {message}"):
        add(read_ontology(write(GENE_INFO)), write(content, "table"))


@pytest.mark.parametrize("content", [HGNC, OLD_HGNC], ids=["new", "old"])
def test_hgnc(write, content):
    gene, withdrawn = read_ontology(write(content)).terms.values()
    assert (gene.id, gene.name, gene.taxon) == ("HGNC:5", "FIN1", "NCBITaxon:9606")
    aliases = ["FN", "FINA", "FIN", "finase, old", "paddlin", "protein F"]
    assert dict(gene.synonyms) == {"finase 1": Scope.EXACT} | dict.fromkeys(aliases, Scope.RELATED)
    assert " ".join(gene.xrefs) == "NCBIGene:11 MGI:7 RGD:8 UniProtKB:P1 UniProtKB:P2 OMIM:100"
    assert (gene.obsolete, withdrawn.obsolete, withdrawn.name) == (False, True, "FIN9")


def test_a_table_that_only_refers_to_hgnc_keeps_its_own_ids(write):
    table = tsv("id ~ name ~ hgnc_id ~ prev_symbol", "MY:1 ~ finase ~ HGNC:5 ~ FIN")
    assert list(read_ontology(write(table)).terms) == ["MY:1"]


@pytest.mark.parametrize("content", [CELL_LINES, CELL_LINES_OBO], ids=["text", "obo"])
def test_cellosaurus(write, content):
    ontology = read_ontology(write(content))
    line, hybrid = ontology.terms.values()
    assert ontology.meta["version"] == "9.0"
    assert (line.id, line.name, line.alt_ids) == ("CVCL_0001", "FIN-1", ("CVCL_0008", "CVCL_0009"))
    assert line.synonyms == (("Fin 1", Scope.RELATED), ("FIN1", Scope.RELATED))
    assert line.xrefs == ("CLO:0000001", "MESH:D000001")
    assert (line.taxon, hybrid.taxon) == ("NCBITaxon:7955", "")


@pytest.mark.parametrize(
    "content",
    [DESCRIPTORS, SUPPLEMENT, GENE_INFO, HGNC, CELL_LINES],
    ids=["desc", "supp", "gene_info", "hgnc", "cellosaurus"],
)
def test_a_file_from_windows_reads_the_same_whatever_its_name(write, content):
    resaved = write("\ufeff" + content.replace("\n", "\r\n"), "resaved.csv.gz")
    assert read_ontology(resaved).terms == read_ontology(write(content)).terms


BAD_FILES = {
    "cannot be read as MeSH XML": DESCRIPTORS[:-30],
    r"line \d+: this record lacks its ID": DESCRIPTORS.replace(">D1<", "><"),
    "no MeSH record": mesh("Qualifier"),
    "Give a gene_info file": GENE2PUBMED,
    "history of genes": GENE_HISTORY,
    "citations or history": GENE_COUNTS,
    "no gene below": GENE_HEADER,
    "line 5: expected 16 cells": GENE_INFO + "9606\t14\tCUT",
    "line 2: .* not 17": GENE_INFO.replace("1p1", "1\tp1"),
    "line 1: the header has no column": GENE_INFO.upper(),
    "line 3: expected numbers": GENE_INFO.replace("\t12\t", "\tx\t"),
    "line 1: .* divided by tabs": GENE_INFO.replace("\t", ";"),
    "line 3: expected an HGNC ID": HGNC.replace("HGNC:6", "six"),
    "line 19: this entry needs one ID": CELL_LINES.replace("//\nID", "ID"),
    "cut short": CELL_LINES[:-3],
}


@pytest.mark.parametrize("message", BAD_FILES)
def test_bad_files_are_named(write, message):
    with pytest.raises(InputError, match=f"vocabulary.gz.*{message}"):
        read_ontology(write(BAD_FILES[message], "vocabulary.gz"))


OBO = "http://purl.obolibrary.org/obo/"
IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
EQUIVALENT = "MONDO:equivalentTo"
# Each concept's references, with their qualifiers.
XREFS = {
    "MONDO:1": {"mesh:D1": EQUIVALENT, "OMIMPS:2": EQUIVALENT, "OMIM:3": "DOID:4", "NCIT:C5": ""},
    "MONDO:2": {"MESH:D6": ""},
    "HP:1": {"MSH:D7": "", "EC:1.1": "skos:broadMatch", "CAS:8": "ChemIDplus", "PMID:9": ""},
}


def as_obo():
    lines = []
    for concept_id, xrefs in XREFS.items():
        lines += ["[Term]", f"id: {concept_id}"]
        for target, source in xrefs.items():
            qualifiers = f' {{source="X:1", source="{source}"}}' if source else ""
            lines.append(f'xref: {target} "a {{label}}"{qualifiers} ! remark')
    return "\n".join(lines)


def as_owl():
    body = ""
    for concept_id, xrefs in XREFS.items():
        iri = OBO + concept_id.replace(":", "_")
        for target, source in xrefs.items():
            body += f'<Class rdf:about="{iri}"><in:hasDbXref>{target}</in:hasDbXref></Class>'
            body += bool(source) * (
                f"""<Axiom><annotatedSource rdf:resource="{iri}"/>
                <annotatedProperty rdf:resource="{IN_OWL}hasDbXref"/>
                <annotatedTarget>{target}</annotatedTarget><in:source>{source}</in:source></Axiom>"""
            )
    return f"""<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
    xmlns="http://www.w3.org/2002/07/owl#" xmlns:in="{IN_OWL}">{body}</rdf:RDF>"""


def as_graphs(exact_matches=()):
    def values(predicate, texts):
        return {"basicPropertyValues": [{"pred": predicate, "val": text} for text in texts]}

    nodes = []
    for concept_id, xrefs in XREFS.items():
        meta = values("skos:exactMatch", exact_matches if concept_id == "MONDO:1" else ())
        meta["xrefs"] = [
            {"val": target}
            if exact_matches and source == EQUIVALENT
            else {"val": target, "meta": values(f"{IN_OWL}source", [source])}
            for target, source in xrefs.items()
        ]
        nodes.append({"id": concept_id, "meta": meta})
    return json.dumps({"graphs": [{"nodes": nodes}]})


MATCHES = ["http://identifiers.org/mesh/D1", "https://omim.org/phenotypicSeries/PS2"]


@pytest.mark.parametrize(
    "content",
    [as_obo(), as_owl(), as_graphs(), as_graphs(MATCHES)],
    ids=["obo", "owl", "graphs", "exact matches"],
)
def test_only_equivalents_are_cross_references(write, content):
    assert {i: term.xrefs for i, term in read_ontology(write(content)).terms.items()} == {
        "MONDO:1": ("MESH:D1", "OMIMPS:2"),
        "MONDO:2": (),
        "HP:1": ("CAS:8", "MESH:D7"),
    }


def test_a_mondo_without_qualifiers_keeps_its_cross_references(write):
    ontology = read_ontology(write("[Term]\nid: MONDO:1\nxref: mesh:D1\nxref:\n"))
    assert ontology.terms["MONDO:1"].xrefs == ("MESH:D1",)
