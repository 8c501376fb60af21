"""How much of each job's time does Python's garbage collector take, with and without our tuning?

python benchmarks/collector.py corpus/train.spacy GO.obo.gz

It times the collections themselves, since the difference is smaller than the noise between runs.
"""

import gc
import os
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from spacy_parallel_cr import load
from spacy_parallel_cr.components.annotating import Annotator
from spacy_parallel_cr.io.inputs import read_annotated
from spacy_parallel_cr.ontology.cache import CACHE_VARIABLE
from spacy_parallel_cr.ontology.compiler import load_lexicon
from spacy_parallel_cr.processes import collect_rarely, use_one_thread


def measure(job: Callable[[], object]) -> str:
    marks: list[float] = []
    gc.callbacks.append(lambda phase, _: marks.append(time.process_time()))
    started = time.process_time()
    job()
    seconds = time.process_time() - started
    gc.callbacks.pop()
    return f"{seconds:.1f} s, {(sum(marks[1::2]) - sum(marks[::2])) / seconds:.1%} collecting"


def annotate_afresh(texts: list[str]) -> None:
    annotator = Annotator(load())
    for text in texts:
        annotator.annotate([text])


def compile_afresh(path: Path) -> None:
    with TemporaryDirectory() as cache:
        os.environ[CACHE_VARIABLE] = cache
        load_lexicon("BENCHMARK", path)


def main(corpus: str, ontology: str) -> None:
    texts = [document.text for document in read_annotated([Path(corpus)], None, print, print)]
    annotate, compile_file = (
        partial(annotate_afresh, texts),
        partial(compile_afresh, Path(ontology)),
    )
    print("Compiling, with the pause:", measure(compile_file))
    with patch("gc.disable"):
        print("Compiling, without it:", measure(compile_file))
    print("Annotating, with Python's threshold:", measure(annotate))
    collect_rarely()
    print("Annotating, with the command's:", measure(annotate))


if __name__ == "__main__":
    with use_one_thread():
        main(*sys.argv[1:])
