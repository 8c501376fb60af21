# The corpora of the aggregate. docs/papers/aggregate.md explains each key.
# Labels that are not listed are left out, as are those that a corpus gives only now and then.
seed: 0

corpora:
  aimed:
    credit: AIMed (Bunescu et al. 2005), in the unified format of Pyysalo et al. 2008
    license: not stated
    home: http://corpora.informatik.hu-berlin.de/
    url: &ppi https://codeload.github.com/metalrt/ppi-dataset/tar.gz/dd49ea3217dd54043940a26f326108d1915f46df
    download: ppi-dataset.tar.gz
    format: unified-xml
    train: [aimed/AIMed-train.xml, csv_output/AIMed-train.xml]
    test: [aimed/AIMed-test.xml, csv_output/AIMed-test.xml]
    articles: {kind: PMID}
    labels: {protein: GeneProtein}
    study: [GeneProtein]

  osiris:
    credit: OSIRIS (Furlong et al. 2008)
    license: CC BY 3.0
    home: https://sites.google.com/site/laurafurlongweb/databases-and-tools/corpora/
    url: &seth https://codeload.github.com/rockt/SETH/tar.gz/a3d7ce7d767d65865c0fa402cfb357233c8009e1
    download: rockt-seth.tar.gz
    format: inline-xml
    files: [osiris/corpus.xml, resources/OSIRIS/corpus.xml]
    articles: {kind: PMID}
    labels: {gene: GeneProtein, variant: Variant}
    study: [GeneProtein, Variant]
    bundle: true

  cellfinder:
    credit: CellFinder (Neves et al. 2012)
    license: CC BY-SA 3.0
    home: https://www.informatik.hu-berlin.de/de/forschung/gebiete/wbi/resources/cellfinder/
    url: https://codeload.github.com/openbiocorpora/cellfinder/tar.gz/eb8dd94c877344cc811a1b2043cb7d47b8ff64cf
    download: openbiocorpora-cellfinder.tar.gz
    format: brat
    files: [cellfinder/cellfinder1_brat_sections/*.ann, original-data/cellfinder1_brat_sections/*.ann]
    articles: {kind: PMID, pattern: '^\d+'}
    labels: {GeneProtein: GeneProtein}
    study: [GeneProtein]

  iepa:
    credit: IEPA (Ding et al. 2002), in the unified format of Pyysalo et al. 2008
    license: not stated
    home: http://corpora.informatik.hu-berlin.de/
    url: *ppi
    download: ppi-dataset.tar.gz
    format: unified-xml
    train: [iepa/IEPA-train.xml, csv_output/IEPA-train.xml]
    test: [iepa/IEPA-test.xml, csv_output/IEPA-test.xml]
    articles: {kind: PMID}
    # Its entities have no type, and some are not proteins.
    labels: {'*': GeneProtein}
    study: [GeneProtein]

  scai-mirna:
    credit: The miRNA corpus of Fraunhofer SCAI (Bagewadi et al. 2014)
    license: CC BY-NC 3.0
    home: https://www.scai.fraunhofer.de/en/business-research-areas/bioinformatics/downloads/download-mirna-test-corpus.html
    url: https://codeload.github.com/mjoppich/miRExplore/tar.gz/7f21896a23cc75029575143ec6bc3fd3145c5261
    download: mirexplore.tar.gz
    format: unified-xml
    train: scai*/miRNA-Train-Corpus.xml
    test: scai*/miRNA-Test-Corpus.xml
    inclusive_ends: true
    articles: {kind: PMID}
    # Non-Specific_miRNAs marks words such as "miRNAs", which name nothing.
    labels: {Genes/Proteins: GeneProtein, Specific_miRNAs: RNA}
    study: [GeneProtein, RNA]
    stands_in_for: miRTex

  seth:
    credit: The SETH corpus (Thomas et al. 2016)
    license: Apache-2.0
    home: https://github.com/rockt/SETH/tree/master/resources/SETH-corpus
    url: *seth
    download: rockt-seth.tar.gz
    format: brat-table
    files: [seth/corpus.txt, resources/SETH-corpus/corpus.txt]
    annotations: annotations/*.ann
    articles: {kind: PMID}
    labels: {Gene: GeneProtein, SNP: Variant, RS: Variant}
    study: [GeneProtein, Variant]
    bundle: true

  variome:
    credit: The Variome corpus (Verspoor et al. 2013)
    license: not stated
    home: https://bitbucket.org/readbiomed/variome-corpus-data
    url: &mutations https://codeload.github.com/Erechtheus/mutationCorpora/tar.gz/20868ae72a3249102d0c337b35bc590b1ab87b37
    download: mutation-corpora.tar.gz
    format: brat
    files: [variome/data/*.ann, Variome/variome_annotation_corpus/data/*.ann]
    articles:
      kind: PMID
      pattern: '^\d+'
      map: variome*/readme.txt
      map_line: '^(?P<article>\d+) +(?P<id>\d+)'
    labels: {gene: GeneProtein, mutation: Variant}
    study: [GeneProtein]

  mtor:
    credit: The mTOR pathway event corpus (Ohta et al. 2011), GENIA Project
    license: CC BY 3.0
    home: http://www.nactem.ac.uk/GENIA/current/Other-corpora/mTOR-Pathway-Events/
    url: https://codeload.github.com/dterg/mtor-pathway/tar.gz/59694bda18b984578fdb4da44bc3c92aa00fe44d
    download: mtor-pathway.tar.gz
    format: brat
    files: [mtor/mTOR-pathway-events/*.ann, original-data/mTOR-pathway-events/*.ann]
    articles: {kind: PMID}
    # Drugs, RNAs and simple molecules are too few to count as annotated.
    labels: {Protein: GeneProtein}
    study: [GeneProtein]
    bundle: true

  snpcorpus:
    credit: The SNP corpus of Fraunhofer SCAI (Thomas et al. 2011)
    license: academic use only; no use for developing commercial products
    home: https://www.scai.fraunhofer.de/content/dam/scai/de/downloads/bioinformatik/normalization-variation-corpus.gz
    url: *mutations
    download: mutation-corpora.tar.gz
    format: entity-json
    files: [snpcorpus/thomas.json, json/linking/thomas.json]
    articles: {kind: PMID}
    labels: {PSM: Variant, NSM: Variant}
    study: [Variant]

  tmvar:
    credit: tmVar (Wei et al. 2013)
    license: not stated
    home: https://www.ncbi.nlm.nih.gov/CBBresearch/Lu/Demo/tmTools/download/tmVar/tmVarCorpus.zip
    url: *mutations
    download: mutation-corpora.tar.gz
    # The BioC files have wrong passage offsets.
    format: pubtator
    train: [tmvar/train.PubTator.txt, original/tmVar/train.PubTator.txt]
    test: [tmvar/test.PubTator.txt, original/tmVar/test.PubTator.txt]
    articles: {kind: PMID}
    labels: {DNAMutation: Variant, ProteinMutation: Variant, SNP: Variant}
    study: [Variant]

  bc5cdr:
    credit: The BioCreative V CDR corpus (Li et al. 2016)
    license: Public Domain Mark 1.0
    home: https://biocreative.bioinformatics.udel.edu/tasks/biocreative-v/track-3-cdr/
    url: https://codeload.github.com/patverga/bran/tar.gz/32378da8ac339393d9faa2ff2d50ccb3b379e9a2
    download: bran.tar.gz
    format: pubtator
    train: ['*cdr/CDR_TrainingSet.PubTator.txt*', '*cdr/CDR_DevelopmentSet.PubTator.txt*']
    test: '*cdr/CDR_TestSet.PubTator.txt*'
    articles: {kind: PMID}
    labels: {Chemical: Chemical}
    study: [Chemical]
    stands_in_for: CHEMDNER
    bundle: true

  ddi:
    credit: The DDI corpus (Herrero-Zazo et al. 2013)
    license: CC BY-NC 4.0
    home: https://github.com/isegura/DDICorpus
    url: https://raw.githubusercontent.com/isegura/DDICorpus/819b0fa538ed83ab2a8b4f5417bba3c03249b7f3/DDICorpus-2013.zip
    download: DDICorpus-2013.zip
    format: unified-xml
    train: Train/*/*.xml
    test: Test/*/*/*.xml
    inclusive_ends: true
    # The other documents are DrugBank's.
    articles: {kind: PMID, pattern: '^\d+$'}
    labels: {drug: Drug, group: Drug, brand: Drug, drug_n: Drug}
    study: [Drug]

  metabolitener-gold:
    credit: The gold standard of MetaboliteNER (Yeung et al. 2022)
    license: not stated
    home: https://github.com/omicsNLP/MetaboliteNER
    url: https://codeload.github.com/omicsNLP/MetaboliteNER/tar.gz/12f459beb4aafd96323dab740764bd16a345b9d8
    download: metabolitener.tar.gz
    format: sentence-table
    files: GoldStandard.txt
    annotations: GoldStandardAnnot.tsv
    articles: {kind: PMC, pattern: '\d+'}
    labels: {'*': Metabolite}
    study: [Metabolite]
    stands_in_for: the NaCTeM metabolite corpus

  bioinfer:
    credit: BioInfer (Pyysalo et al. 2007), in the unified format of Pyysalo et al. 2008
    license: CC BY 2.0
    home: http://mars.cs.utu.fi/BioInfer
    url: *ppi
    download: ppi-dataset.tar.gz
    format: unified-xml
    train: [bioinfer/BioInfer-train.xml, csv_output/BioInfer-train.xml]
    test: [bioinfer/BioInfer-test.xml, csv_output/BioInfer-test.xml]
    articles: {kind: PMID}
    # Genes, proteins, and their families and complexes.
    labels: {'*': GeneProtein}
    study: []
    bundle: true

  hprd50:
    credit: HPRD50 (Fundel et al. 2007), in the unified format of Pyysalo et al. 2008
    license: not stated
    home: http://www2.bio.ifi.lmu.de/publications/RelEx/
    url: *ppi
    download: ppi-dataset.tar.gz
    format: unified-xml
    train: [hprd50/HPRD50-train.xml, csv_output/HPRD50-train.xml]
    test: [hprd50/HPRD50-test.xml, csv_output/HPRD50-test.xml]
    articles: {kind: PMID}
    # Its types are the IDs of proteins.
    labels: {'*': GeneProtein}
    study: []

  bc2gm:
    credit: The BioCreative II Gene Mention corpus (Smith et al. 2008), NCBI
    license: public domain
    home: http://www.biocreative.org/
    url: https://codeload.github.com/spyysalo/bc2gm-corpus/tar.gz/018161681145daf751af037cb890f3a54f62a74d
    download: bc2gm-corpus.tar.gz
    format: gene-mention
    train: [bc2gm/train/train.in, original-data/train/train.in]
    test: [bc2gm/test/test.in, original-data/test/test.in]
    annotations: GENE.eval
    # A training sentence's ID holds its PMID. A test sentence's is random, and mapped to such an ID.
    articles:
      kind: PMID
      pattern: '^P0*(\d+)|^BC2GM\d+'
      map: test/test.idmap
      map_line: '^P0*(?P<article>\d+)\S* (?P<id>\S+)'
    labels: {gene: GeneProtein}
    study: []
    bundle: true

  jnlpba:
    credit: The JNLPBA corpus (Kim et al. 2004), GENIA Project
    license: CC BY 3.0
    home: http://www.nactem.ac.uk/GENIA/current/Shared-tasks/JNLPBA/
    url: https://codeload.github.com/spyysalo/jnlpba/tar.gz/4455122de861c6e448e2e8c7f19ef8f49dbc32b2
    download: spyysalo-jnlpba.tar.gz
    format: brat
    train: standoff/train/*.ann
    test: standoff/test/*.ann
    # Files are named by MEDLINE UI.
    articles: {kind: PMID, pattern: '^\d+', map: MUID-PMID-map.txt}
    labels: {protein: GeneProtein, DNA: GeneProtein, RNA: GeneProtein}
    study: []
    bundle: true

# No corpus trains on these. Listing them keeps a corpus's splits the same whichever others are read.
held_out:
  PMID: [
    # CRAFT's test articles.
    11319941, 11604102, 14624252, 14675480, 14691534, 15018652, 15070402, 15238161, 15328538,
    15560850, 15615595, 15619330, 15784609, 15850489, 15882093, 16026622, 16027110, 16410827,
    16517939, 16611361, 16787536, 16800892, 16968134, 17029558, 17201918, 17206865, 17465682,
    17503968, 17565376, 17677002,
    # Articles that one corpus tests on and another would train on.
    1493333, 1545787, 1675604, 1986254, 7539137, 7565736, 7594592, 7670114, 7744247, 7931490,
    7969177, 7983717, 8122364, 8228805, 8242751, 8576247, 8663380, 8871649, 8921390, 8970984,
    9045692, 9209438, 9368006, 9581775, 9593725, 9605137, 9620606, 9649501, 9668116, 9670034,
    9747720, 9765424, 9815258, 9885213, 10086725, 10438731, 10477599, 10488147, 11145887, 11160683,
    11160742, 11360190, 11413148, 12915397, 17000021,
  ]
  PMC: [
    # CRAFT's test articles.
    31432, 57980, 261889, 324396, 270016, 362866, 385223, 471547, 514537, 539250, 545075, 544401,
    1069131, 1097738, 1110909, 1180855, 1175460, 1326221, 1390687, 1481595, 1533814, 1557845,
    1563491, 1592239, 1851382, 1761047, 1857730, 1868042, 1885825, 1934399,
  ]
