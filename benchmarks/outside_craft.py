"""The bundled CHEBI and MONDO spans against BC5CDR's chemicals and diseases, IDs aside.

python benchmarks/outside_craft.py CDR_TestSet.PubTator.txt
"""

import argparse
from pathlib import Path

import spacy_parallel_cr
from spacy_parallel_cr import Mention, get_mentions, score_mentions
from spacy_parallel_cr.evaluation.files import render_scores
from spacy_parallel_cr.io.inputs import read_annotated

TYPES = {"CHEBI": "Chemical", "MONDO": "Disease"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    nlp = spacy_parallel_cr.load(sets=TYPES)
    pairs = [
        (
            [Mention(m.fragments, m.set) for m in document.mentions],
            [Mention(m.fragments, TYPES[m.set]) for m in get_mentions(nlp(document.text))],
        )
        for document in read_annotated([parser.parse_args().corpus], None, print, print)
    ]
    print(render_scores(score_mentions(pairs)))


if __name__ == "__main__":
    main()
