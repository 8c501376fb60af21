"""What a pipeline or a Doc gives, as plain data. It uses the released interface alone."""

import json
import shutil
from pathlib import Path

from spacy_parallel_cr import get_mentions

INPUTS = Path(__file__).parent / "inputs"
TEXTS = (INPUTS / "texts.txt").read_text("utf-8").splitlines()


def describe(doc):
    groups = {key: get_mentions(doc, key) for key in doc.spans}
    entities = [
        (e.start_char, e.end_char, e.label_, e.kb_id_, e._.concept_name, e._.fragments, e._.kb_ents)
        for e in doc.ents
    ]
    return json.loads(json.dumps({"text": doc.text, "ents": entities, **groups}))


def annotate(nlp):
    return [describe(doc) for doc in nlp.pipe(TEXTS)]


def complete_alone(saved, folder):
    shutil.copytree(saved / "alone", folder)
    shutil.copytree(saved / "trained", folder / "harmoniser" / "pipeline")
    return folder
