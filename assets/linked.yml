# The corpora with concept IDs that teach PubTator's types. docs/guides/rebuild.md explains the keys.
# Where two corpora have one article, the earlier one's is used.

corpora:
  biored:
    credit: BioRED (Luo et al. 2022), NCBI
    license: public domain
    home: https://ftp.ncbi.nlm.nih.gov/pub/lu/BioRED/
    download: BIORED.zip
    train: ['biored/Train.PubTator']
    dev: ['biored/Dev.PubTator']
    test: ['biored/Test.PubTator']
    labels:
      GeneOrGeneProduct: Gene
      DiseaseOrPhenotypicFeature: Disease
      ChemicalEntity: Chemical
      OrganismTaxon: Species
      CellLine: CellLine
      SequenceVariant: Variant
    # Its guidelines are the ones to follow, and it has few of the documents.
    weight: 3
  bc5cdr:
    credit: The BioCreative V CDR corpus (Li et al. 2016)
    license: Public Domain Mark 1.0
    home: https://biocreative.bioinformatics.udel.edu/tasks/biocreative-v/track-3-cdr/
    folder: corpora
    download: bran.tar.gz
    train: ['CDR_TrainingSet.PubTator.txt*']
    dev: ['CDR_DevelopmentSet.PubTator.txt*']
    test: ['CDR_TestSet.PubTator.txt*']
    labels: {Chemical: Chemical, Disease: Disease}
    differs: [Chemical, Disease]
  nlm-gene:
    credit: NLM-Gene (Islamaj et al. 2021), NCBI
    license: public domain
    home: https://ftp.ncbi.nlm.nih.gov/pub/lu/NLMGene/
    download: aioner.tar.gz
    train: [NLMgene_Train.PubTator]
    test: [NLMgene_Test.PubTator]
    # BioRED counts a family as a gene.
    labels: {Gene: Gene, FamilyName: Gene}
    differs: [Gene]
  gnormplus:
    credit: The GNormPlus corpus (Wei et al. 2015), NCBI
    license: public domain
    home: https://www.ncbi.nlm.nih.gov/research/bionlp/Tools/gnormplus/
    download: aioner.tar.gz
    train: [GNormPlus_Train.PubTator]
    test: [GNormPlus_Test.PubTator]
    labels: {Gene: Gene, FamilyName: Gene}
  ncbi-disease:
    credit: The NCBI disease corpus (Doğan et al. 2014)
    license: public domain
    home: https://www.ncbi.nlm.nih.gov/CBBresearch/Dogan/DISEASE/
    download: ncbi-disease.tar.gz
    train: [NCBItrainset_corpus.txt, NCBIdevelopset_corpus.txt]
    labels: {SpecificDisease: Disease, DiseaseClass: Disease, Modifier: Disease, CompositeMention: Disease}
  nlm-chem:
    credit: NLM-Chem (Islamaj et al. 2021), NCBI
    license: public domain
    home: https://ftp.ncbi.nlm.nih.gov/pub/lu/NLMChem/
    download: aioner.tar.gz
    train: [NLMchem_25.PubTator]
    labels: {Chemical: Chemical}
  s800:
    credit: The Species-800 corpus (Pafilis et al. 2013)
    license: not stated
    home: https://species.jensenlab.org/
    download: aioner.tar.gz
    train: [SPECIES_Train.PubTator]
    test: [SPECIES_Test.PubTator]
    labels: {Species: Species}
    differs: [Species]
    # PubTator and BioRED count these as human.
    unmarked: &people {Species: '(?i)\b(patients?|(wo)?m[ae]n|humans?)\b'}
  linnaeus:
    credit: The LINNAEUS corpus (Gerner et al. 2010)
    license: CC BY
    home: https://linnaeus.sourceforge.net/
    download: aioner.tar.gz
    train: [Linnaeus_Train.PubTator]
    test: [Linnaeus_Test.PubTator]
    labels: {Species: Species}
    kind: PMC
    unmarked: *people
    max_length: 8000
  bioid:
    credit: The Bio-ID corpus of SourceData (Arighi et al. 2017)
    license: not stated
    home: https://biocreative.bioinformatics.udel.edu/tasks/biocreative-vi/track-1/
    download: aioner.tar.gz
    train: [BioID_Train_revision.PubTator]
    test: [BioID_Test_revision.PubTator]
    labels: {CellLine: CellLine}
    kind: PMC
    # A caption's ID is its article's, and four more digits.
    article: '\d+(?=\d{4}$)'
    max_length: 1500
  # BioRED has many of its abstracts. Nothing trains on it: it is read for its test articles.
  tmvar:
    credit: tmVar (Wei et al. 2013)
    license: not stated
    home: https://www.ncbi.nlm.nih.gov/research/bionlp/Tools/tmvar/
    folder: corpora
    download: mutation-corpora.tar.gz
    test: [tmvar/test.PubTator.txt]
    labels: {DNAMutation: Variant, ProteinMutation: Variant, SNP: Variant}

# The step `leave-out` trains without each of these groups, and scores on it.
leave_out:
  - [nlm-gene, ncbi-disease, nlm-chem, s800]
  - [biored, linnaeus]
  - [gnormplus, bc5cdr, bioid]

# Articles that a corpus of aggregate.yml tests on, and one of these would train on.
held_out: ['PMID:1731328', 'PMID:9480859', 'PMID:10684944', 'PMID:10712209', 'PMID:17000021']
