title: Parallel concept recognition on CRAFT
description: >-
  Trains the pipeline that spacy-parallel-cr bundles. Fetch CRAFT with `spacy project assets`, or
  set PARALLEL_CR_DATA to a folder that holds CRAFT-5.0.2.tar.gz; then `spacy project run train`.

vars:
  config: configs/default.cfg
  steps: 4200
  folds: 6
  workers: 2
  step: python -m spacy_parallel_cr.cli.project

directories: [assets/downloads, corpus, training, metrics, packages]

assets:
  # No checksum: GitHub may repack an archive. The step `verify` checks its contents.
  - dest: assets/downloads/CRAFT-5.0.2.tar.gz
    url: https://github.com/UCDenver-ccp/CRAFT/archive/refs/tags/v5.0.2.tar.gz
    description: The CRAFT corpus with its ontologies (annotations CC BY 3.0)

workflows:
  train: [verify, convert, lexicons, taggers, calibrate, evaluate]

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

  - name: lexicons
    help: Compile the ontologies
    script:
      - "${vars.step} lexicons"
    deps: [assets/craft.yml, corpus/craft, corpus/train.spacy]
    outputs: [corpus/lexicons]

  - name: taggers
    help: Train the taggers without each fold, and on all training articles
    script:
      - "${vars.step} taggers '${vars.config}' ${vars.steps} ${vars.folds} ${vars.workers}"
    deps: ["${vars.config}", corpus/train.spacy]
    outputs: [training/final]

  - name: calibrate
    help: Train the harmoniser on held-out predictions, and report cross-validated scores
    script:
      - "${vars.step} calibrate ${vars.folds} ${vars.workers}"
    deps: [assets/craft.yml, corpus/lexicons, training/final]
    outputs: [training/pipeline, metrics/cross-validation.json]

  - name: evaluate
    help: Score the pipeline on the test articles
    script:
      - "${vars.step} evaluate"
    deps: [training/pipeline, corpus/test.spacy]
    outputs: [metrics/test.json]

  - name: hold-out
    help: Score three ontologies as if they came with no annotations
    script:
      - "${vars.step} hold-out MONDO CL UBERON"
    deps: [corpus/lexicons, corpus/train.spacy, corpus/test.spacy]
    outputs: [metrics/hold-out-train.json, metrics/hold-out-test.json]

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
