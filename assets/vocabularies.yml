# The current vocabularies. docs/guides/rebuild.md explains the keys.

# Each is the last file in the folder vocabularies/ that matches `files`, or with `each` all that do.
# A file whose SHA-256 starts as a `stand_in` does is credited as a stand-in, with that version.
sources:
  chebi:
    files: ['chebi.obo*']
    credit: Chemical Entities of Biological Interest, EMBL-EBI
    license: CC BY 4.0
    stand_in: {digest: '13d37aaaaa24', version: '2026-05-01'}
  cl:
    files: ['cl.obo*']
    credit: Cell Ontology
    license: CC BY 4.0
    stand_in: {digest: '9cbe65cae978', version: '2026-03'}
  go:
    files: ['go.obo*']
    credit: Gene Ontology Consortium
    license: CC BY 4.0
    stand_in: {digest: '571ffc04090e', version: '2024'}
  mondo:
    files: ['mondo.obo*']
    credit: Mondo Disease Ontology, Monarch Initiative
    license: CC BY 4.0
    stand_in: {digest: '3e49ea8c06b2', version: '2026-05'}
  hp:
    files: ['hp.obo*']
    credit: The Human Phenotype Ontology, by the Human Phenotype Ontology Consortium and the Monarch Initiative, https://hpo.jax.org
    license: HPO's own, https://hpo.jax.org/app/license
  ncbitaxon:
    files: ['ncbitaxon.obo*']
    credit: NCBI Taxonomy, U.S. National Library of Medicine
    license: public domain
    stand_in: {digest: '2f21e63e30f6', version: '2024-09'}
  cellosaurus:
    files: ['cellosaurus.obo*']
    credit: Cellosaurus, SIB Swiss Institute of Bioinformatics
    license: CC BY 4.0
    stand_in: {digest: '233372960483', version: '55'}
  descriptors:
    files: ['desc*']
    credit: Medical Subject Headings (MeSH), courtesy of the U.S. National Library of Medicine
    license: free with credit
    stand_in: {digest: '99d4c4975a8a', version: '2024'}
  supplement:
    files: ['supp*']
    credit: MeSH's supplementary records, courtesy of the U.S. National Library of Medicine
    license: free with credit
    stand_in: {digest: 'dc892e6900d5', version: '2024'}
  genes:
    files: ['*.gene_info*']
    each: true
    credit: NCBI Gene, U.S. National Library of Medicine; the Rat Genome Database
    license: public domain; CC BY 4.0
    stand_in: {digest: '344f780256c1', version: '2023-03 or earlier'}
  citations:
    files: ['gene2pubmed*', 'gene_citations*']
    credit: NCBI Gene's links to PubMed
    license: public domain
    stand_in: {digest: 'c1b2a9e5276e', version: 'human and rat alone'}
  history:
    files: ['gene_history*']
    optional: true
    credit: NCBI Gene's history
    license: public domain
  hgnc:
    files: ['hgnc_complete_set*']
    credit: HUGO Gene Nomenclature Committee
    license: CC0
    stand_in: {digest: 'e7289ff8df56', version: '2019'}
  famplex:
    files: ['famplex.obo*']
    credit: FamPlex (Bachman et al. 2018)
    license: CC0
    stand_in: {digest: 'd3bb6deae0fe', version: '2024-07'}
  family_members:
    files: ['famplex_relations*']
    credit: FamPlex's relations
    license: CC0
    stand_in: {digest: 'f0349edad7b1', version: '2024-07'}

# The sets that have a lexicon of their own. `selection` is as in craft.yml, and `trees` is a pattern
# for MeSH's tree numbers and classes of supplementary records. `twin` lends its names.
sets:
  Gene:
    # These are kept only if an article cites them.
    obscure: '^(pseudo|tRNA|snRNA|snoRNA|rRNA|scRNA|other)$'
    selection:
      compact: true
      # Clones, predictions and descriptions that name nothing.
      skip_terms: '^(LOC\d|[a-z]+:|Trna.-)|-ps\d* !|! (unknown|biological-region)$'
      skip_names: >-
        ^(LOC|FLJ|MGC|DKFZ\w*|RGD|RP11-|Gm|ECK|A[A-Z]|B[BC]|C7|C8|R7|OTTMUSG|ENS[A-Z]+|cb|id:ibd)\d{4}|Rik$|^[A-Za-z]+:|^[A-Za-z]+\\|^D\d+(Ertd|Wsu|Bwg)|-P[A-Z]$|uncharacteri[sz]ed|predicted gene|hypothetical|pseudogene|RIKEN|cDNA|expressed sequence|DNA segment|LOW QUALITY|novel |_at$|^FBgn|^CT\d{4}|^f[a-z]\d\d[a-h]\d\d$|^Dmel|^anon-|^l\(\d\)|^.{60}
      max_words: 9
      xrefs: '^(HGNC|MGI|RGD|UniProtKB|OMIM):'
      variants: {' \([^()]+\)$': '', '^protein (?=\S+$)': '', ' (protein|homolog|precursor|tumor suppressor)$': '', '^((MIR|Mir)\d+[A-Za-z]?)-\d$': '\1'}
  Disease:
    trees: '\b(C\d|F03|SCRClass=3)'
    twin: mondo
    borrows_narrower: true
    selection:
      compact: true
      folds_capitals: true
      restores_acronyms: true
      # A virus is not its disease.
      skip_names: '(?i)^(?!.*(infect|disease|due to|caused|by |from )).*(virus|[-n]cov)[- ]?\d?$'
      max_words: 10
      xrefs: '^(MONDO|OMIM):'
      variants: {"'s\\b": '', ' \([^()]+\)$': ''}
  Chemical:
    trees: '\b(D\d|SCRClass=1)'
    twin: chebi
    # A supplementary record with such a name is kept only if it has another.
    obscure: '^(?=.*\d).{24}'
    # Enzymes, proteins, signalling peptides and antigens, but no antibody drugs or small hormones.
    gene_products: '^(?!.*(\.114\.224|D12\.776\.828|D01|D06\.472\.699\.(094|3|6))).*(D08\.811|D12\.776|D12\.644\.(276|360)|D23\.(050|101))'
    selection:
      compact: true
      folds_capitals: true
      # Gene products, which are the set Gene's.
      skip_terms: ' (protein|microRNA|RNA|peptide|antigen), [^!]* ! SCR|, (human|mouse|rat) ! SCR'
      skip_names: '^InChI|^[A-Z]{14}-|[=#@*]|^C\d\d+H\d|^.{50}|^(?=.*\d).{38}|-,|-$|\d, .*\)$'
      max_words: 10
      xrefs: '^CHEBI:'
      variants:
        '^([a-z]{7,}) (hydrochloride|hydrobromide|mesylate|besylate|maleate|fumarate|tartrate|succinate|citrate|acetate|sulfate|bromide|calcium|sodium|potassium)$': '\1'
        '^([a-z]+)ic acids?$': '\1ate'
  CellLine:
    selection:
      compact: true
      # Catalogues of donors' samples and of knock-outs.
      skip_names: '^[A-Z]{2,4}\d{5}$|^(BayGenomics|Ubigene|Abcam|SEES\d|HAP1 \w|HPSI\d|PathHunter|Abeomics)|i\d{3}-[A-Z]|^(DD|HF|HH|HHW)\d{3,4}$|\(-/-\)| KO\b|\]$'
      max_words: 6
      # What tells two lines of one name apart.
      variants: {' \[.*\]$': ''}

# A set on the left also learns from the corpora of its twin.
twins: {CHEBI: Chemical, MONDO: Disease, PR: Gene}

# The sets that no corpus teaches. They are compiled as a user's file is, but for their `selection`.
untrained:
  HP:
    source: hp
    # Phenotypic abnormalities. References to UMLS, SNOMED CT and MedDRA are left out for their licences.
    selection: {branches: ['HP:0000118'], xrefs: '^(MESH|NCIT):'}

# The base scorer, which serves them.
base:
  # It learns from these sets with their ontologies' raw files. Each counts by its weight.
  annotated: {Disease: 3, Chemical: 1, MONDO: 1, UBERON: 1.5, GO_BP: 1.5, CL: 1, GO_CC: 1, CHEBI: 0.7, SO: 0.5, PR: 0.5, NCBITaxon: 0.3, MOP: 0.2}
  # It learns from these again, each with only a short list of its concepts.
  listed: {UBERON: 0.6, Disease: 0.5, GO_BP: 0.4, CL: 0.3}
  # It also learns from these sets' synonyms, which are planted in the place of the carrier's mentions.
  planted: {HP: 3, MONDO: 1, UBERON: 1, GO_BP: 1}
  carrier: Disease
  # The synonyms of these sources and sets show it which words mean the same.
  synonyms: [mondo, descriptors, hp, go, cl, UBERON]
  # The step `hold-out` scores each set on the left with a scorer that learned from none on its right.
  hold_out:
    - {scored: [MONDO, Disease], hidden: [MONDO, Disease, mondo, descriptors]}
    - {scored: [Chemical], hidden: [Chemical, CHEBI, descriptors]}
    - {scored: [CL], hidden: [CL, cl]}
    - {scored: [UBERON], hidden: [UBERON]}
    - {scored: [GO_CC], hidden: [GO_CC, GO_BP, go]}

# The ranker, which grounds whole strings. Each set's number of questions follows its weight.
grounding:
  # It is asked for these sets' synonyms, and knows words from no source that is `hidden`.
  ontologies:
    phenotypes: {sets: {HP: 4, MONDO: 3}, hidden: [hp, mondo]}
    mesh: {sets: {Disease: 2, CHEBI: 1}, hidden: [descriptors]}
    biology: {sets: {UBERON: 3, GO_BP: 1.5, GO_CC: 1, CL: 1, SO: 1}, hidden: [UBERON, go, cl]}
  # It is asked for the corpora's wordings in these sets of the bundle.
  corpora: {Gene: 3, Disease: 3, Chemical: 2, Species: 0.7, CellLine: 0.4, MONDO: 0.5, CHEBI: 0.5, UBERON: 0.4, CL: 0.2, PR: 0.4, NCBITaxon: 0.2}
  # The step `score-grounding` scores each of these groups with a ranker that did not learn from it.
  hold_out: [phenotypes, biology]
