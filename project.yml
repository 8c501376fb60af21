title: Parallel concept recognition
description: >-
  Trains the pipeline that spacy-parallel-cr bundles. Fetch the corpora with `spacy project assets`,
  or set PARALLEL_CR_DATA to a folder that holds CRAFT-5.0.2.tar.gz, corpora/, linked/ and
  vocabularies/; then
  `spacy project run train`.

vars:
  config: configs/default.cfg
  # For a config with a transformer: a name on the Hugging Face hub, or a folder, in place of BioBERT.
  encoder: ''
  gpu: -1
  # 0 leaves the number of updates to the config.
  steps: 0
  # For the bundle, which learns from four times as much text as CRAFT has.
  bundle_steps: 12000
  bundle_folds: 3
  pretraining_epochs: 3
  # For the harmoniser's cross-validation, and for the grid.
  folds: 6
  workers: 2
  mesh_year: 2026
  # The pipeline that `base` and `renew` start from. With spacy_parallel_cr/bundled, no tagger needs training.
  trained: training/trained
  # What `hold-out` and `score-grounding` score: train (with development splits) or test.
  split: train
  # The pipelines that each leave some corpora out learn less, and so are smaller.
  leave_out:
    steps: 3500
    folds: 2
  paper:
    config: configs/paper.cfg
    set: CL
    strategy: published
    ontology_pretraining: false
    abbreviation_expansion: false
  grid:
    sets: CHEBI,CL,GO_BP,GO_CC,GO_MF,MOP,NCBITaxon,PR,SO,UBERON
    steps: 1500
    rank_by: ser
  step: python -m spacy_parallel_cr.cli.project

directories: [assets/downloads, corpus, training, metrics, packages]

assets:
  # spaCy rewrites an address at github.com to one that serves no archives, hence codeload.
  # No checksum: GitHub may repack an archive. The step `verify` checks its contents.
  - dest: assets/downloads/CRAFT-5.0.2.tar.gz
    url: https://codeload.github.com/UCDenver-ccp/CRAFT/tar.gz/refs/tags/v5.0.2
    description: The CRAFT corpus with its ontologies (annotations CC BY 3.0)
  # The corpora of assets/aggregate.yml, which states their licences.
  - dest: assets/downloads/corpora/ppi-dataset.tar.gz
    url: https://codeload.github.com/metalrt/ppi-dataset/tar.gz/dd49ea3217dd54043940a26f326108d1915f46df
    description: aimed, iepa, bioinfer, hprd50
  - dest: assets/downloads/corpora/rockt-seth.tar.gz
    url: https://codeload.github.com/rockt/SETH/tar.gz/a3d7ce7d767d65865c0fa402cfb357233c8009e1
    description: osiris, seth
  - dest: assets/downloads/corpora/mtor-pathway.tar.gz
    url: https://codeload.github.com/dterg/mtor-pathway/tar.gz/59694bda18b984578fdb4da44bc3c92aa00fe44d
    description: mtor
  - dest: assets/downloads/corpora/bran.tar.gz
    url: https://codeload.github.com/patverga/bran/tar.gz/32378da8ac339393d9faa2ff2d50ccb3b379e9a2
    description: bc5cdr
  - dest: assets/downloads/corpora/bc2gm-corpus.tar.gz
    url: https://codeload.github.com/spyysalo/bc2gm-corpus/tar.gz/018161681145daf751af037cb890f3a54f62a74d
    description: bc2gm
  - dest: assets/downloads/corpora/spyysalo-jnlpba.tar.gz
    url: https://codeload.github.com/spyysalo/jnlpba/tar.gz/4455122de861c6e448e2e8c7f19ef8f49dbc32b2
    description: jnlpba
  - dest: assets/downloads/corpora/openbiocorpora-cellfinder.tar.gz
    url: https://codeload.github.com/openbiocorpora/cellfinder/tar.gz/eb8dd94c877344cc811a1b2043cb7d47b8ff64cf
    description: cellfinder
    extra: true
  - dest: assets/downloads/corpora/mirexplore.tar.gz
    url: https://codeload.github.com/mjoppich/miRExplore/tar.gz/7f21896a23cc75029575143ec6bc3fd3145c5261
    description: scai-mirna
    extra: true
  - dest: assets/downloads/corpora/mutation-corpora.tar.gz
    url: https://codeload.github.com/Erechtheus/mutationCorpora/tar.gz/20868ae72a3249102d0c337b35bc590b1ab87b37
    description: variome, snpcorpus, tmvar
  - dest: assets/downloads/corpora/DDICorpus-2013.zip
    url: https://raw.githubusercontent.com/isegura/DDICorpus/819b0fa538ed83ab2a8b4f5417bba3c03249b7f3/DDICorpus-2013.zip
    description: ddi
    extra: true
  - dest: assets/downloads/corpora/metabolitener.tar.gz
    url: https://codeload.github.com/omicsNLP/MetaboliteNER/tar.gz/12f459beb4aafd96323dab740764bd16a345b9d8
    description: metabolitener-gold
    extra: true
  # The corpora of assets/linked.yml.
  - dest: assets/downloads/linked/BIORED.zip
    url: https://ftp.ncbi.nlm.nih.gov/pub/lu/BioRED/BIORED.zip
    description: biored
  - dest: assets/downloads/linked/aioner.tar.gz
    url: https://codeload.github.com/ncbi/AIONER/tar.gz/b8fa941d
    description: nlm-gene, gnormplus, nlm-chem, s800, linnaeus, bioid
  - dest: assets/downloads/linked/ncbi-disease.tar.gz
    url: https://codeload.github.com/spyysalo/ncbi-disease/tar.gz/5a266c6f
    description: ncbi-disease
  # The vocabularies of assets/vocabularies.yml, which states their licences. These addresses serve
  # the latest release, so there is no checksum.
  - dest: assets/downloads/vocabularies/chebi.obo
    url: https://purl.obolibrary.org/obo/chebi.obo
  - dest: assets/downloads/vocabularies/cl.obo
    url: https://purl.obolibrary.org/obo/cl.obo
  - dest: assets/downloads/vocabularies/go.obo
    url: https://purl.obolibrary.org/obo/go.obo
  - dest: assets/downloads/vocabularies/hp.obo
    url: https://purl.obolibrary.org/obo/hp.obo
  - dest: assets/downloads/vocabularies/mondo.obo
    url: https://purl.obolibrary.org/obo/mondo.obo
  - dest: assets/downloads/vocabularies/ncbitaxon.obo
    url: https://purl.obolibrary.org/obo/ncbitaxon.obo
  - dest: assets/downloads/vocabularies/cellosaurus.obo
    url: https://ftp.expasy.org/databases/cellosaurus/cellosaurus.obo
  - dest: assets/downloads/vocabularies/desc${vars.mesh_year}.xml.gz
    url: https://nlmpubs.nlm.nih.gov/projects/mesh/MESH_FILES/xmlmesh/desc${vars.mesh_year}.gz
  - dest: assets/downloads/vocabularies/supp${vars.mesh_year}.xml.gz
    url: https://nlmpubs.nlm.nih.gov/projects/mesh/MESH_FILES/xmlmesh/supp${vars.mesh_year}.gz
  - dest: assets/downloads/vocabularies/Homo_sapiens.gene_info.gz
    url: https://ftp.ncbi.nlm.nih.gov/gene/DATA/GENE_INFO/Mammalia/Homo_sapiens.gene_info.gz
  - dest: assets/downloads/vocabularies/Mus_musculus.gene_info.gz
    url: https://ftp.ncbi.nlm.nih.gov/gene/DATA/GENE_INFO/Mammalia/Mus_musculus.gene_info.gz
  - dest: assets/downloads/vocabularies/Rattus_norvegicus.gene_info.gz
    url: https://ftp.ncbi.nlm.nih.gov/gene/DATA/GENE_INFO/Mammalia/Rattus_norvegicus.gene_info.gz
  - dest: assets/downloads/vocabularies/Danio_rerio.gene_info.gz
    url: https://ftp.ncbi.nlm.nih.gov/gene/DATA/GENE_INFO/Non-mammalian_vertebrates/Danio_rerio.gene_info.gz
  - dest: assets/downloads/vocabularies/Drosophila_melanogaster.gene_info.gz
    url: https://ftp.ncbi.nlm.nih.gov/gene/DATA/GENE_INFO/Invertebrates/Drosophila_melanogaster.gene_info.gz
  - dest: assets/downloads/vocabularies/Caenorhabditis_elegans.gene_info.gz
    url: https://ftp.ncbi.nlm.nih.gov/gene/DATA/GENE_INFO/Invertebrates/Caenorhabditis_elegans.gene_info.gz
  - dest: assets/downloads/vocabularies/Saccharomyces_cerevisiae.gene_info.gz
    url: https://ftp.ncbi.nlm.nih.gov/gene/DATA/GENE_INFO/Fungi/Saccharomyces_cerevisiae.gene_info.gz
  - dest: assets/downloads/vocabularies/Arabidopsis_thaliana.gene_info.gz
    url: https://ftp.ncbi.nlm.nih.gov/gene/DATA/GENE_INFO/Plants/Arabidopsis_thaliana.gene_info.gz
  - dest: assets/downloads/vocabularies/Escherichia_coli_str._K-12_substr._MG1655.gene_info.gz
    url: https://ftp.ncbi.nlm.nih.gov/gene/DATA/GENE_INFO/Archaea_Bacteria/Escherichia_coli_str._K-12_substr._MG1655.gene_info.gz
  - dest: assets/downloads/vocabularies/gene2pubmed.gz
    url: https://ftp.ncbi.nlm.nih.gov/gene/DATA/gene2pubmed.gz
  - dest: assets/downloads/vocabularies/gene_history.gz
    url: https://ftp.ncbi.nlm.nih.gov/gene/DATA/gene_history.gz
    extra: true
  - dest: assets/downloads/vocabularies/hgnc_complete_set.txt
    url: https://storage.googleapis.com/public-download-files/hgnc/tsv/tsv/hgnc_complete_set.txt
  - dest: assets/downloads/vocabularies/famplex.obo
    url: https://raw.githubusercontent.com/sorgerlab/famplex/master/export/famplex.obo
  - dest: assets/downloads/vocabularies/famplex_relations.csv
    url: https://raw.githubusercontent.com/sorgerlab/famplex/master/relations.csv

workflows:
  train: [verify, convert, aggregate, vocabularies, merge, pretrain, taggers, calibrate, base, cross-validate, develop, evaluate]
  rebuild: [verify, convert, aggregate, vocabularies, merge, pretrain, taggers, calibrate, base, develop, bundle, ranker]
  paper: [verify, convert, lexicons, paper-taggers, paper-evaluate]
  grid: [verify, convert, lexicons, grid-search]
  analyses: [simplification, best-strategies, strategies, frequencies]
  studies: [curves, compare-taggers, orthography]
  studies-quick: [curves-quick, orthography-quick]

commands:
  - name: verify
    help: Unpack CRAFT and check its contents
    script:
      - "${vars.step} verify"
    deps: [assets/craft.yml]
    outputs: [corpus/craft]

  - name: convert
    help: Write the 67 training and 30 test articles as DocBin files
    script:
      - "${vars.step} convert"
    deps: [corpus/craft]
    outputs: [corpus/train.spacy, corpus/test.spacy]

  - name: aggregate
    help: Check, split and convert the other corpora
    script:
      - "${vars.step} aggregate"
    deps: [assets/aggregate.yml, assets/linked.yml]
    outputs: [corpus/aggregate, corpus/classes.spacy]

  - name: lexicons
    help: Compile CRAFT's ontologies as CRAFT has them, for the papers' experiments
    script:
      - "${vars.step} lexicons ${vars.workers}"
    deps: [assets/craft.yml, corpus/craft, corpus/train.spacy]
    outputs: [corpus/lexicons]

  # It lists no outputs, and so always runs: its files may be anywhere. It skips finished work itself.
  - name: vocabularies
    help: Compile the current vocabularies
    script:
      - "${vars.step} vocabularies ${vars.workers}"
    deps: [assets/craft.yml, assets/linked.yml, assets/vocabularies.yml, corpus/craft, corpus/train.spacy]

  - name: merge
    help: Put CRAFT's training articles and the linked corpora together
    script:
      - "${vars.step} merge"
    deps: [assets/linked.yml, assets/vocabularies.yml, corpus/train.spacy, corpus/vocabularies]
    outputs: [corpus/sources.spacy]

  # spaCy would skip these while their files are the same, even if the code has changed. They skip
  # finished stages themselves.
  - name: pretrain
    help: Train the encoder on the other corpora's classes
    no_skip: true
    script:
      - >-
        ${vars.step} pretrain "${vars.config}" "${vars.encoder}" ${vars.pretraining_epochs}
        --gpu ${vars.gpu}
    deps: ["${vars.config}", corpus/classes.spacy]
    outputs: [training/config.cfg, training/encoder]

  - name: taggers
    help: Train the taggers without each fold, and on all training articles
    no_skip: true
    script:
      - "${vars.step} taggers ${vars.bundle_steps} ${vars.bundle_folds} ${vars.workers} --gpu ${vars.gpu}"
    deps: [training/config.cfg, corpus/sources.spacy, corpus/classes.spacy, training/encoder]
    outputs: [training/final]

  - name: calibrate
    help: Train the harmoniser on held-out predictions, and save the pipeline
    no_skip: true
    script:
      - "${vars.step} calibrate ${vars.bundle_steps} ${vars.bundle_folds} ${vars.workers} --gpu ${vars.gpu}"
    deps: [assets/craft.yml, assets/aggregate.yml, corpus/vocabularies, training/final]
    outputs: [training/trained]

  - name: base
    help: Train the base scorer, and add it and the sets that no corpus teaches to the pipeline
    no_skip: true
    script:
      - >-
        ${vars.step} base "${vars.trained}" ${vars.workers}
    deps: [assets/vocabularies.yml, corpus/craft, corpus/train.spacy, "${vars.trained}"]
    outputs: [training/pipeline]

  - name: renew
    help: Give a trained pipeline the current vocabularies, without training it again
    no_skip: true
    script:
      - >-
        ${vars.step} renew "${vars.trained}"
    deps: [assets/vocabularies.yml, corpus/vocabularies, "${vars.trained}"]
    outputs: [training/pipeline]

  - name: ranker
    help: Train the ranker that `parallel-cr ground` uses, and make it the package's
    no_skip: true
    script:
      - "${vars.step} ranker ${vars.workers}"
    deps: [assets/vocabularies.yml, corpus/craft, corpus/vocabularies, corpus/sources.spacy]

  - name: score-grounding
    help: Ground unseen wordings and hidden synonyms, beside TF-IDF on character trigrams
    no_skip: true
    script:
      - "${vars.step} score-grounding ${vars.split} ${vars.workers}"
    deps: [assets/vocabularies.yml, corpus/craft, corpus/vocabularies, corpus/sources.spacy]
    outputs: ["metrics/grounding-${vars.split}.json"]

  - name: cross-validate
    help: Score each fold with a harmoniser that was trained on the others
    no_skip: true
    script:
      - >-
        ${vars.step} cross-validate ${vars.bundle_steps} ${vars.bundle_folds} ${vars.workers}
        --scorer-folds ${vars.folds} --gpu ${vars.gpu}
    deps: [training/pipeline]
    outputs: [metrics/cross-validation.json, metrics/linked-cross-validation.json]

  - name: develop
    help: Score the pipeline on the linked corpora's development splits
    no_skip: true
    script:
      - "${vars.step} develop --gpu ${vars.gpu}"
    deps: [training/pipeline]
    outputs: [metrics/linked-dev.json]

  - name: evaluate
    help: Score the pipeline on CRAFT's test articles and the linked test splits
    no_skip: true
    script:
      - "${vars.step} evaluate --gpu ${vars.gpu}"
    deps: [training/pipeline, corpus/test.spacy]
    outputs: [metrics/test.json, metrics/linked-test.json]

  - name: leave-out
    help: Score each group of linked corpora with a pipeline that was trained on the others
    no_skip: true
    script:
      - >-
        ${vars.step} leave-out ${vars.leave_out.steps} ${vars.leave_out.folds} ${vars.workers}
        --gpu ${vars.gpu}
    deps: [assets/linked.yml, corpus/vocabularies, training/encoder]
    outputs: [metrics/linked-leave-out.json]

  - name: hold-out
    help: Score six ontologies as if they came with no annotations, beside plain look-up
    no_skip: true
    script:
      - "${vars.step} hold-out ${vars.split} ${vars.workers}"
    deps: [assets/vocabularies.yml, corpus/craft, corpus/train.spacy, corpus/test.spacy]
    outputs: ["metrics/hold-out-${vars.split}.json"]

  - name: package
    help: Build the pipeline as a wheel that spacy.load finds by name
    script:
      - python -m spacy package training/pipeline packages --build wheel --force
    deps: [training/pipeline]
    outputs: [packages]

  - name: bundle
    help: Make the pipeline the one that spacy_parallel_cr.load() gives
    script:
      - "${vars.step} bundle"
    deps: [training/pipeline]

  # These skip finished training themselves.
  - name: paper-taggers
    help: Train the paper's span model and ID model for one annotation set
    script:
      - >-
        ${vars.step} paper-taggers "${vars.paper.config}" "${vars.encoder}" "${vars.paper.set}"
        "${vars.paper.strategy}" ${vars.steps} ${vars.paper.ontology_pretraining}
        ${vars.paper.abbreviation_expansion} --gpu ${vars.gpu}
    deps: ["${vars.paper.config}", corpus/lexicons, corpus/train.spacy]

  - name: paper-evaluate
    help: Score the paper's system on the test articles, with each strategy
    script:
      - >-
        parallel-cr study strategies corpus/test.spacy --sets ${vars.paper.set}
        --model training/paper/${vars.paper.set}/final/model-last --train corpus/train.spacy
        --output metrics/paper/${vars.paper.set}
    deps: ["training/paper/${vars.paper.set}/final", corpus/train.spacy, corpus/test.spacy]

  - name: grid-search
    help: Cross-validate each combination of the paper's options and strategies
    script:
      - >-
        ${vars.step} grid "${vars.config}" "${vars.encoder}" "${vars.grid.sets}" ${vars.grid.steps}
        ${vars.folds} ${vars.workers} ${vars.grid.rank_by} --gpu ${vars.gpu}
    deps: ["${vars.config}", corpus/lexicons, corpus/train.spacy]

  # The analyses read what the workflow `train` wrote.
  - name: simplification
    help: Find the best F1 that each simplification of the training articles allows
    script:
      - parallel-cr study simplification corpus/train.spacy
    deps: [corpus/train.spacy]
    outputs: [metrics/analyses/simplification.tsv]

  - name: best-strategies
    help: Name each set's best fixed strategy in cross-validation
    script:
      - parallel-cr study best-strategies metrics/cross-validation.json
    deps: [metrics/cross-validation.json]
    outputs: [metrics/analyses/best-strategies.tsv]

  - name: strategies
    help: Score each strategy on the test articles, and on their unseen concepts
    script:
      - >-
        parallel-cr study strategies corpus/test.spacy --model training/pipeline
        --train corpus/train.spacy --conventions craft
    deps: [training/pipeline, corpus/train.spacy, corpus/test.spacy]
    outputs: [metrics/analyses/strategies.json]

  - name: frequencies
    help: Plot the frequency of the training articles' concepts against their rank
    script:
      - >-
        parallel-cr study frequencies corpus/train.spacy
        --sets CHEBI,CL,GO_BP,GO_CC,GO_MF,MONDO,MOP,NCBITaxon,PR,SO,UBERON
    deps: [corpus/train.spacy]
    outputs: [metrics/analyses/frequencies.tsv]

  # The studies list no outputs: they skip finished work themselves, and know when data has changed.
  - name: curves
    help: Draw the CRF's learning curves within and across corpora
    script:
      - "parallel-cr study curves --workers ${vars.workers}"

  - name: compare-taggers
    help: Add the span tagger's scores at full size to the studies' report
    script:
      - >-
        parallel-cr study curves --tagger span_tagger --points 1
        --design merged --design leave-corpus-out --workers ${vars.workers}

  - name: orthography
    help: Find the orthographic features that mark each class in each corpus
    script:
      - parallel-cr study orthography

  - name: curves-quick
    help: Draw the CRF's learning curves on a small sample
    script:
      - "parallel-cr study curves --quick --output metrics/studies-quick --workers ${vars.workers}"

  - name: orthography-quick
    help: Find the orthographic features in a small sample
    script:
      - parallel-cr study orthography --quick --output metrics/studies-quick
