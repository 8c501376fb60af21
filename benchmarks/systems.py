"""The systems of speed.py that have no command: python systems.py SYSTEM NAMES.tsv IN OUT

Each reads texts as JSON Lines, and writes its mentions as `parallel-cr annotate` does, less their
names and scores. Each imports its own libraries, which count towards its start.
"""

import gc
import json
import re
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import tee
from pathlib import Path

# For each text, its mentions as (fragments, set, ID, ...).
Annotate = Callable[[Iterable[str]], Iterable[Iterable]]
BERT = "google-bert/bert-base-cased"
BERT_PIECES = 128


def load_pipeline(names: Path) -> Annotate:
    from spacy_parallel_cr import get_mentions, load

    nlp = load()
    return lambda texts: map(get_mentions, nlp.pipe(texts))


def load_component(names: Path) -> Annotate:
    import spacy

    from spacy_parallel_cr import get_mentions

    nlp = spacy.blank("en")
    nlp.add_pipe("harmoniser")
    return lambda texts: map(get_mentions, nlp.pipe(texts))


def load_matcher(names: Path) -> Annotate:
    from spacy_parallel_cr import get_mentions, load

    nlp = load(conventions="craft")
    nlp.select_pipes(enable=["ontology_matcher"])
    return lambda texts: (get_mentions(doc, "ontology_matcher") for doc in nlp.pipe(texts))


def load_oger(names: Path) -> Annotate:
    from oger.ctrl.parameters import ERParams
    from oger.er.entity_recognition import EntityRecognizer

    normalize = "lowercase greektranslit stem-porter"
    recogniser = EntityRecognizer(ERParams(path=str(names), field_format=4, normalize=normalize))

    def annotate(text: str) -> Iterator:
        # By the line, which spares it the sentence splitter that its own command runs.
        for line in re.finditer(".+", text):
            for (start, end), (kind, _, _, concept_id, _) in recogniser.recognize_entities(line[0]):
                yield ((line.start() + start, line.start() + end),), kind, concept_id

    return lambda texts: map(annotate, texts)


def load_bare_oger(names: Path) -> Annotate:
    """Its matching alone: it writes no hit, and the garbage collector is off."""
    annotate = load_oger(names)
    gc.disable()
    return lambda texts: (deque(hits, maxlen=0) for hits in annotate(texts))


def load_phrase_matcher(names: Path) -> Annotate:
    import spacy
    from spacy.matcher import PhraseMatcher

    nlp = spacy.blank("en")
    matcher = PhraseMatcher(nlp.vocab, attr="LOWER")
    with names.open(encoding="utf-8") as rows:
        for concept_id, text, kind, _ in (row.split("\t") for row in rows):
            matcher.add(f"{kind} {concept_id}", [nlp.make_doc(text)])
    return lambda texts: (
        [
            (((span.start_char, span.end_char),), *span.label_.split(" ", 1))
            for span in matcher(doc, as_spans=True)
        ]
        for doc in nlp.pipe(texts)
    )


def load_bert(names: Path) -> Annotate:
    """One pass of the encoder in 32 bits. It has no head, and finds nothing."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer, model = AutoTokenizer.from_pretrained(BERT), AutoModel.from_pretrained(BERT)
    torch.set_num_threads(1)

    def encode(text: str) -> list:
        cut = {"truncation": True, "max_length": BERT_PIECES, "return_overflowing_tokens": True}
        windows = tokenizer(text, padding=True, return_tensors="pt", **cut)
        with torch.inference_mode():
            for pieces, mask in zip(windows.input_ids.split(8), windows.attention_mask.split(8)):
                model(pieces, attention_mask=mask)
        return []

    return lambda texts: map(encode, texts)


SYSTEMS = {
    "pipeline": load_pipeline,
    "component": load_component,
    "matcher": load_matcher,
    "oger": load_oger,
    "bare-oger": load_bare_oger,
    "phrase-matcher": load_phrase_matcher,
    "bert": load_bert,
}


def main(system: str, names: str, source: str, target: str) -> None:
    if system not in ("bert", "oger", "bare-oger"):
        # thinc imports torch wherever it is installed, which would count against spaCy's systems.
        sys.modules["torch"] = None
    annotate = SYSTEMS[system](Path(names))
    with (
        Path(source).open(encoding="utf-8") as lines,
        Path(target).open("w", encoding="utf-8") as output,
    ):
        texts, copies = tee(json.loads(line)["text"] for line in lines)
        for text, mentions in zip(copies, annotate(texts)):
            concepts = [{"fragments": own[0], "set": own[1], "id": own[2]} for own in mentions]
            print(json.dumps({"text": text, "concepts": concepts}), file=output)


if __name__ == "__main__":
    main(*sys.argv[1:])
