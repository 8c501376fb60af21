"""Words a second on one core: python benchmarks/speed.py corpus/train.spacy"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import argparse
import time
from pathlib import Path

from spacy_parallel_cr.components.loading import BUNDLED, load_pipeline
from spacy_parallel_cr.corpora.docbin import read_documents


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a DocBin of articles")
    parser.add_argument("--model", default=BUNDLED)
    parser.add_argument("--limit", type=int, help="use only this many articles")
    options = parser.parse_args()
    texts = [document.text for document in read_documents(options.corpus)][: options.limit]
    started = time.perf_counter()
    nlp = load_pipeline(options.model)
    loaded = time.perf_counter()
    mentions = sum(len(doc.spans["concepts"]) for doc in nlp.pipe(texts))
    seconds = time.perf_counter() - loaded
    words = sum(len(text.split()) for text in texts)
    print(f"loaded in {loaded - started:.1f} s")
    print(f"{len(texts)} texts, {words:,} words, {mentions:,} mentions in {seconds:.1f} s")
    print(f"{words / seconds:,.0f} words a second")


if __name__ == "__main__":
    main()
