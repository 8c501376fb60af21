# What is particular to CRAFT: where its files are, and which names of its ontologies to compile.
version: 5.0.2
credit: >-
  The Colorado Richly Annotated Full-Text (CRAFT) corpus, annotated at the University of Colorado
  Anschutz Medical Campus (Bada et al. 2012; Cohen et al. 2017)
url: https://github.com/UCDenver-ccp/CRAFT
license: CC BY 3.0
# SHA-256 over the splits, texts and annotations. It holds for any packing of this release.
digest: 3edbe35bec3fed1d4edfdee35e875813a261e68344decdf35f5b516b52bf21de

# Added to the trained pipeline's meta.json.
meta:
  name: parallel_cr_craft
  description: Biomedical concept recognition with ontology IDs, trained on CRAFT's 67 training articles and 15 other corpora
  author: The spacy-parallel-cr maintainers
  license: MIT; the data is credited under "sources", "ontologies" and "vocabularies"

# One lexicon for each entry, shared by the set and its _EXT twin. `selection` takes the fields of
# spacy_parallel_cr.ontology.selection.Selection. Its rules leave out names that texts do not use,
# and none of them looks at an annotation. `current` names the later release in vocabularies.yml.
# CRAFT's unused classes are restored, but for those that are `too_general`: by name, or below an ID.
ontologies:
  CHEBI:
    credit: Chemical Entities of Biological Interest, EMBL-EBI
    license: CC BY 4.0
    current: chebi
    too_general: [acceptor, donor, application, role, label, probe, cluster, molecule, ligand, protein, chemical substance]
    stand_in: CHEBI.obo.gz
    stand_in_version: release 155 (2017-09-01), with synonyms of 2013 and 2016
    selection:
      ids: '^CHEBI:|_EXT:'
      compact: true
      # Structure codes, sum formulas of large molecules, long systematic names, a library's codes and peptides.
      skip_names: '^InChI|^[A-Z]{14}-|[=#@*]|^C\d\d+H\d|^.{44}|^LSM-\d|^([A-Z][a-z]{2}-){2,}[A-Z][a-z]{2}$'
      max_words: 7
      xrefs: '^(MESH|CAS):'
      variants: {' (atom|molecular entity|molecule|group|residue|zwitterion)$': '', '^(L|D)-(?=[a-z]+$)': ''}
  CL:
    credit: Cell Ontology
    current: cl
    too_general: [cell]
    license: CC BY 4.0
    selection:
      ids: '^CL:|_EXT:'
  GO_BP:
    current: go
    credit: Gene Ontology Consortium
    license: CC BY 4.0
    stand_in: GO.obo.gz
    stand_in_version: 2018-03-27 without classes newer than 2016-02-16, united with 2013-07-13
    selection:
      ids: '^GO:|_EXT:'
      compact: true
      skip_namespaces: [cellular_component, molecular_function]
      max_words: 8
  GO_CC:
    current: go
    too_general: [cellular_component, cell]
    credit: Gene Ontology Consortium
    license: CC BY 4.0
    stand_in: GO.obo.gz
    stand_in_version: 2018-03-27 without classes newer than 2016-02-16, united with 2013-07-13
    selection:
      ids: '^GO:|_EXT:'
      compact: true
      skip_namespaces: [biological_process, molecular_function]
  GO_MF:
    current: go
    # CRAFT's file has five classes, and all others were left unmarked.
    has_stub: true
    credit: Gene Ontology Consortium
    license: CC BY 4.0
    selection:
      ids: '^GO:|_EXT:'
      compact: true
      skip_namespaces: [biological_process, cellular_component]
      skip_names: '^bearer of |^molecular.function$|^.{60}|^[^a-z ]+$'
      max_words: 8
  MONDO:
    credit: Mondo Disease Ontology, Monarch Initiative
    license: CC BY 4.0
    current: mondo
    stand_in: MONDO.obo.gz
    stand_in_version: '2021-04-07'
    annotations: MONDO_without_genotype_annotations/knowtator-2
    selection:
      ids: '^MONDO:'
      restores_acronyms: true
      # A virus is not its disease.
      skip_names: '(?i)^(?!.*(infect|disease|due to|caused|by |from )).*(virus|[-n]cov)[- ]?\d?$'
      xrefs: '^(MESH|OMIM|OMIMPS|Orphanet|DOID|NCIT):'
      max_words: 8
      compact: true
      variants: {' \(disease\)$': '', "'s\\b": ''}
  MOP:
    credit: Molecular Process Ontology, Royal Society of Chemistry
    license: CC BY 4.0
    selection:
      ids: '^MOP:|_EXT:'
  NCBITaxon:
    credit: NCBI Taxonomy, U.S. National Library of Medicine
    license: public domain
    current: ncbitaxon
    # A further set with the same concepts.
    also: [Species]
    # Newer animals, plants, mushrooms, lichens and plant moulds are too many: only those with a synonym are added.
    obscure: ['NCBITaxon:33208', 'NCBITaxon:33090', 'NCBITaxon:155619', 'NCBITaxon:147547', 'NCBITaxon:147541']
    stand_in: NCBITaxon.obo.gz
    stand_in_version: about 2013
    selection:
      ids: '^NCBITaxon:|_EXT:'
      compact: true
      proper_names: true
      # "other sequences" and "unclassified sequences", which CRAFT's guidelines exclude.
      skip_branches: ['NCBITaxon:28384', 'NCBITaxon:12908']
      # Strain and specimen codes, and taxa that have no proper name.
      skip_names: >-
        \b(sp|cf|aff|nr|gen|str|var|subsp|f|x|et|pv|bv)\b[. ]|[(:'/,]|^(?!.*virus \w?\d\d?$)[^0-9]* (?!.*virus).*\d|virus.*\d{3}|unclassified|uncultured|unidentified|environmental|incertae|symbiont|isolate|clone|serovar|\bbacterium\b.|^[A-Z][a-z]+ [a-z]+ (?!.*(virus|phage)).*[A-Z]|^[A-Z][a-z]+ [a-z]+ [a-z]+ (?!.*virus)
      max_words: 6
  PR:
    credit: Protein Ontology Consortium; NCBI Gene
    license: CC BY 4.0
    too_general: [protein]
    stand_in: PR.obo.gz
    stand_in_version: release 18.0 (2011-04-22), with labels of 2019 and NCBI Gene names of 2021
    # The parallel extension classes have no stanzas: PR:x is annotated as PR_EXT:x.
    extension_prefixes: {PR: PR_EXT}
    selection:
      ids: '^PR:|_EXT:'
      compact: true
      # CRAFT's guidelines use the species-neutral classes, and no modified forms.
      skip_terms: 'Category=(organism-|modification)'
      skip_names: '^\w?\d{6,}\w*Rik$|^(LOC|FLJ|MGC|DKFZ\w*|A[A-Z])\d{5}|/iso:'
      max_words: 9
      variants: {'^protein (?=\S+$)': '', ' (protein|homolog|precursor)$': ''}
  SO:
    credit: Sequence Ontology
    too_general: ['SO:0000400', region, base, tag, junction, clone, probe]
    license: CC BY 4.0
    selection:
      ids: '^SO:|_EXT:'
  UBERON:
    credit: Uberon
    too_general: [cell part, cell group, cell cluster, body proper, pore, pit, tip, facet]
    license: CC BY 3.0
    selection:
      ids: '^UBERON:|_EXT:'

# Scores on the 30 test articles. f1, ser and baseline_f1 are from Table 3 of Furrer et al. 2020.
# best_f1 is the best in that table and in Boguslav et al. 2021.
published:
  CHEBI: {f1: 0.8528, ser: 0.2492, baseline_f1: 0.72, best_f1: 0.8528}
  CHEBI_EXT: {f1: 0.8365, ser: 0.2361, baseline_f1: 0.80, best_f1: 0.8365}
  CL: {f1: 0.7526, ser: 0.4013, baseline_f1: 0.61, best_f1: 0.7526}
  CL_EXT: {f1: 0.7848, ser: 0.2937, baseline_f1: 0.73, best_f1: 0.7848}
  GO_BP: {f1: 0.8297, ser: 0.2587, baseline_f1: 0.72, best_f1: 0.8297}
  GO_BP_EXT: {f1: 0.8442, ser: 0.2153, baseline_f1: 0.79, best_f1: 0.8442}
  GO_CC: {f1: 0.8219, ser: 0.2817, baseline_f1: 0.71, best_f1: 0.8219}
  GO_CC_EXT: {f1: 0.9073, ser: 0.1486, baseline_f1: 0.88, best_f1: 0.9073}
  GO_MF: {f1: 0.9904, ser: 0.0149, baseline_f1: 0.95, best_f1: 0.9904}
  GO_MF_EXT: {f1: 0.7139, ser: 0.4135, baseline_f1: 0.66, best_f1: 0.7438}
  MOP: {f1: 0.9188, ser: 0.1567, baseline_f1: 0.75, best_f1: 0.9188}
  MOP_EXT: {f1: 0.9082, ser: 0.1713, baseline_f1: 0.79, best_f1: 0.9082}
  NCBITaxon: {f1: 0.9744, ser: 0.0436, baseline_f1: 0.96, best_f1: 0.9744}
  NCBITaxon_EXT: {f1: 0.9704, ser: 0.0460, baseline_f1: 0.96, best_f1: 0.9722}
  PR: {f1: 0.8041, ser: 0.3068, baseline_f1: 0.48, best_f1: 0.8041}
  PR_EXT: {f1: 0.7817, ser: 0.3154, baseline_f1: 0.52, best_f1: 0.8011}
  SO: {f1: 0.9033, ser: 0.1467, baseline_f1: 0.86, best_f1: 0.9054}
  SO_EXT: {f1: 0.9415, ser: 0.0908, baseline_f1: 0.89, best_f1: 0.9415}
  UBERON: {f1: 0.8177, ser: 0.2790, baseline_f1: 0.70, best_f1: 0.8177}
  UBERON_EXT: {f1: 0.8315, ser: 0.2537, baseline_f1: 0.75, best_f1: 0.8315}
