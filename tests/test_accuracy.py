"""The bundled pipeline must not get worse on a few made-up, model-labelled sentences."""

import pytest
import toy

import spacy_parallel_cr
from spacy_parallel_cr import get_mentions, score_mentions

# They were labelled before the pipeline read them, so it does not get all of them right.
LINES = [
    "[Pax6|PR:000012318] is needed in the [lens|UBERON:0000965] and the [cornea|UBERON:0000964].",
    "[Hepatocytes|CL:0000182] store [glycogen|CHEBI:28087] in the [liver|UBERON:0002107].",
    "[Apoptosis|GO:0006915] of [neurons|CL:0000540] rose in the [cerebellum|UBERON:0002037].",
    "[Macrophages|CL:0000235] took up [cholesterol|CHEBI:16113] in the [aorta|UBERON:0000947].",
    "The [human|NCBITaxon:9606] [gene|SO:0000704] has nine [exons|SO:0000147].",
    "[Mitochondria|GO:0005739] swelled in the [cytoplasm|GO:0005737] of [oocytes|CL:0000023].",
    "[Zebrafish|NCBITaxon:7955] were kept in [ethanol|CHEBI:16236] for an hour.",
    "Patients with [cystic fibrosis|MONDO:0009061] often have [pancreatitis|MONDO:0004982].",
    "The [spinal cord|UBERON:0002240] ([SC|UBERON:0002240]) was cut, and the [SC|UBERON:0002240] "
    "lost [astrocytes|CL:0000127].",
    "[Shh|PR:000014841] drives [angiogenesis|GO:0001525] in the [lung|UBERON:0002048].",
    "The [optic nerve|UBERON:0000941] was thin in [glaucoma|MONDO:0005041].",
    "[Renal|UBERON:0002113] uptake of [glucose|CHEBI:17234] fell in [rats|NCBITaxon:10114].",
    "[Meiosis|GO:0051321] stops when [spermatocytes|CL:0000017] lack [Dmc1|PR:000006536].",
    "She took [aspirin|CHEBI:15365] for her [migraine|MONDO:0005277].",
    "A [promoter|SO:0000167] lies before the first [intron|SO:0000188].",
    "[Fibroblasts|CL:0000057] from [skin|UBERON:0002097] had large [lysosomes|GO:0005764].",
    "[Escherichia coli|NCBITaxon:562] was grown with [ampicillin|CHEBI:28971].",
    "The samples were weighed twice, and the results can be seen in the second table.",
]
# Just below what the bundled pipeline has. Raise them with a better one.
FLOORS = {"f1": 0.9, "exact_f1": 0.87}
SETS_BY_ID = {"GO:0005": "GO_CC", "GO:": "GO_BP"}


def label(line):
    text, mentions = toy.parse(line)
    sets = (next((s for p, s in SETS_BY_ID.items() if m.id.startswith(p)), m.set) for m in mentions)
    return text, [mention._replace(set=name) for mention, name in zip(mentions, sets)]


def score(nlp):
    texts, gold = zip(*map(label, LINES))
    found = map(get_mentions, nlp.pipe(texts))
    sets = {mention.set for mentions in gold for mention in mentions}
    return score_mentions(zip(gold, found), nlp.get_pipe("ontology_matcher").lexicons, sets=sets)


@pytest.mark.parametrize("measure", FLOORS)
def test_the_bundled_pipeline_stays_above_the_floor(measure):
    assert score(spacy_parallel_cr.load())[measure] >= FLOORS[measure]


def test_a_worse_pipeline_falls_below_it():
    assert score(spacy_parallel_cr.load(threshold=0.9))["f1"] < FLOORS["f1"]
