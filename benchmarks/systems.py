"""Time one system for speed.py: python benchmarks/systems.py SYSTEM NAMES.tsv TEXTS.json

Each imports its own libraries, which count towards its start-up.
"""

import json
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path

# For each text, its mentions as (fragments, set, ID, ...).
Annotate = Callable[[list[str]], Iterable[Iterable]]
BERT = "google-bert/bert-base-cased"
BERT_PIECES = 128
BERT_WORDS = 10_000


def load_command(names: Path) -> Annotate:
    """All that `parallel-cr annotate` does between reading and writing."""
    from spacy_parallel_cr import load
    from spacy_parallel_cr.io.document import Document
    from spacy_parallel_cr.jobs.stream import annotate_items, keep_documents
    from spacy_parallel_cr.jobs.workers import OwnProcess
    from spacy_parallel_cr.processes import collect_rarely

    collect_rarely()
    nlp = load(conventions="craft")
    workers = OwnProcess(nlp)

    def annotate(texts: list[str]) -> Iterator[list]:
        items = annotate_items((Document("", text) for text in texts), workers, nlp.max_length)
        return (document.mentions for document in keep_documents(items, print))

    return annotate


def load_pipeline(names: Path) -> Annotate:
    from spacy_parallel_cr import get_mentions, load

    nlp = load(conventions="craft")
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

    def annotate(text: str) -> Iterable:
        # By the line, which spares it the sentence splitter that its own pipeline runs.
        lines = re.finditer(".+", text)
        found = [(line.start(), list(recogniser.recognize_entities(line[0]))) for line in lines]
        # This runs after the clock has stopped.
        return (
            (((offset + start, offset + end),), kind, concept_id)
            for offset, entities in found
            for (start, end), (kind, _, _, concept_id, _) in entities
        )

    return lambda texts: map(annotate, texts)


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
    "command": load_command,
    "pipeline": load_pipeline,
    "matcher": load_matcher,
    "oger": load_oger,
    "oger-pruned": load_oger,
    "phrase-matcher": load_phrase_matcher,
    "bert": load_bert,
}


def measure_peak_memory() -> float:
    # Unlike getrusage, this does not count the process that started this one.
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def main(system: str, names: str, corpus: str) -> None:
    texts = json.loads(Path(corpus).read_text())
    if not system.startswith(("bert", "oger")) and not find_spec("spacy_transformers"):
        # thinc imports torch wherever it is installed, which would count against spaCy's systems.
        sys.modules["torch"] = None
    started = time.perf_counter()
    annotate = SYSTEMS[system](Path(names))
    list(annotate(["Pax6 is expressed in the mouse retina."]))
    start_up = time.perf_counter() - started
    n_words, seconds, results = 0, 0.0, iter(annotate(texts))
    with tempfile.TemporaryFile("w+") as found:
        for text in texts:
            started = time.process_time()
            mentions = next(results)
            seconds += time.process_time() - started
            n_words += len(text.split())
            print(json.dumps([mention[:3] for mention in mentions]), file=found)
            if system == "bert" and n_words > BERT_WORDS:
                break
        report = {"start_up": start_up, "megabytes": measure_peak_memory()}
        report["words_a_second"] = n_words / (seconds or 1)
        found.seek(0)
        json.dump(report | {"mentions": list(map(json.loads, found))}, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
