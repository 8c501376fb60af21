"""A trained pipeline's speed, and its F1 by strategy: python benchmarks/encoders.py PIPELINE"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import argparse
import time
from pathlib import Path

import srsly
from spacy.language import Language

from spacy_parallel_cr.components.loading import get_matcher, load_pipeline
from spacy_parallel_cr.evaluation.metric import score_mentions
from spacy_parallel_cr.evaluation.strategies import predict_by_strategy
from spacy_parallel_cr.evaluation.tables import mean_over
from spacy_parallel_cr.io.docbin import read_documents

STRATEGIES = ["learned", "spans-first", "ids-first", "ids-only"]
N_TIMED = 4


def report_speed(nlp: Language) -> None:
    first, *texts = (d.text for d in read_documents(Path("corpus/train.spacy"))[: N_TIMED + 1])
    # The first text loads what is read lazily.
    nlp(first)
    seconds = dict.fromkeys(nlp.pipe_names, 0.0)
    for doc in map(nlp.make_doc, texts):
        for name, pipe in nlp.pipeline:
            started = time.process_time()
            doc = pipe(doc)
            seconds[name] += time.process_time() - started
    words = sum(len(text.split()) for text in texts)
    for name, own in {**seconds, "all components": sum(seconds.values())}.items():
        print(f"{name}: {words / own:,.0f} words a CPU second")


def report_scores(nlp: Language) -> None:
    gold = read_documents(Path("corpus/test.spacy"))
    sets = srsly.read_yaml("assets/craft.yml")["published"]
    by_strategy = predict_by_strategy(nlp, (article.text for article in gold), STRATEGIES)
    for strategy, predictions in by_strategy.items():
        pairs = zip((article.mentions for article in gold), predictions)
        scores = score_mentions(pairs, get_matcher(nlp).lexicons)
        means = (f"{key} {mean_over(scores, sets, key):.3f}" for key in ("f1", "ser"))
        print(f"{strategy}, mean of {len(sets)} sets:", *means)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pipeline", type=Path)
    parser.add_argument("--speed-only", action="store_true", help="leave the test articles alone")
    options = parser.parse_args()
    nlp = load_pipeline(options.pipeline, "all", strategy="learned")
    report_speed(nlp)
    if not options.speed_only:
        report_scores(nlp)


if __name__ == "__main__":
    main()
