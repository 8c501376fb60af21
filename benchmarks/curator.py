"""What `train --base` gains from a simulated curator, who answers from a corpus's gold.

python benchmarks/curator.py train|test

Run it in the project's folder after `spacy project run hold-out`, with PARALLEL_CR_DATA set. Each
set has a base scorer that learned nothing of it. With `train`, each third of the documents is
scored after a review of the other two. With `test`, the test split is, after a review of them all.
"""

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from random import Random
from statistics import mean

import spacy
from phenotypes import HP, read_gold

from spacy_parallel_cr import Mention, load
from spacy_parallel_cr.cli.project import BASE, VOCABULARIES, Split, read_hold_out_gold
from spacy_parallel_cr.components.loading import get_matcher, read_bundled_base
from spacy_parallel_cr.corpora.vocabularies import Vocabularies
from spacy_parallel_cr.evaluation.exact import score_exactly
from spacy_parallel_cr.evaluation.tables import markdown_table
from spacy_parallel_cr.io.decisions import ACCEPTED, PENDING, REJECTED, Decision
from spacy_parallel_cr.io.document import Document
from spacy_parallel_cr.io.review import Review
from spacy_parallel_cr.io.reviewed import read_judged
from spacy_parallel_cr.linking.scorer import CandidateScorer
from spacy_parallel_cr.ontology.lexicon import Lexicon
from spacy_parallel_cr.processes import run_tasks
from spacy_parallel_cr.training.hold_out import select_gold
from spacy_parallel_cr.training.reviewed_corpus import Reviewed
from spacy_parallel_cr.training.tuning import Tuner

STOPS = 0, 50, 200, 1000
N_FOLDS = 3


def answer(review: Review, number: int, mention: Mention, gold: Document) -> Iterator[Decision]:
    """Accept, change or reject a mention. After a rejection, add the right ones it touched."""
    same = [own for own in gold.mentions if (own.start, own.end) == (mention.start, mention.end)]
    if any(own.id in ("", mention.id) for own in same):
        yield review.judge(number, mention, ACCEPTED)
    elif same:
        yield review.change(number, mention, (mention.set, same[0].id, ""))
    else:
        yield review.judge(number, mention, REJECTED)
        near = [own for own in gold.mentions if own.start < mention.end and mention.start < own.end]
        yield from add_missing(review, number, near)


def add_missing(review: Review, number: int, mentions: list[Mention]) -> Iterator[Decision]:
    shown = {(own.start, own.end, own.id) for own, _ in review.list_mentions(number)}
    missing = (own for own in mentions if own.id and (own.start, own.end, own.id) not in shown)
    return (review.add(number, own) for own in missing)


def follow_queue(review: Review, gold: Sequence[Document]) -> Iterator[Decision]:
    """In the page's order, one occurrence at a time."""
    while place := next(review.list_queue(review.totals), None):
        yield from answer(review, *place, gold[place[0]])


def read_through(review: Review, gold: Sequence[Document]) -> Iterator[Decision]:
    """Each mention of each document, and each that is missing. Finishing is a decision too."""
    for number, document in enumerate(gold):
        for mention, _ in review.list_mentions(number):
            if review.get_status(number, mention) == PENDING:
                yield from answer(review, number, mention, document)
        yield from add_missing(review, number, document.mentions)
        yield review.finish(number, document.sets)


CURATORS = {"Least certain first": follow_queue, "Document by document": read_through}


def trace(tuner: Tuner, curator, pool: list[Document], scored: list[Document]) -> Iterator[float]:
    found = tuner.annotate(document.text for document in pool)
    review = Review([replace(own, mentions=mentions) for own, mentions in zip(pool, found)])
    decisions, (name,) = curator(review, pool), pool[0].sets
    for stop in STOPS:
        for decision in islice(decisions, stop - len(review.decisions)):
            review.apply(decision)
        exported = review.export(review.list_reviewed())
        tunings = tuner.fit([Reviewed(own.text, read_judged(own)) for own in exported])
        found = tuner.annotate((document.text for document in scored), tunings)
        yield score_exactly(zip(scored, found))[name]["spans and IDs"]["f1"]


def measure(split: Split, job: tuple[str, list[str]]) -> tuple[str, list[list[list[float]]]]:
    """For each curator and each fold, F1 at each stop."""
    name, hidden = job
    if name == HP:
        scorer, lexicon = read_bundled_base(), get_matcher(load(sets=HP)).lexicons[HP]
        archive = Path(os.environ["PARALLEL_CR_DATA"], "linked", "hpo-case-reports.tar.gz")
        gold = read_gold("case-reports", archive, lexicon)
    else:
        scorer = CandidateScorer.from_disk(BASE / "-".join(["scorer-without", *hidden]) / "base")
        lexicon = Lexicon.from_disk(BASE / "lexicons" / f"{name}.lexicon")
        gold = select_gold(name, lexicon, read_hold_out_gold(Split.TRAIN))
    Random(0).shuffle(gold)
    folds = [
        ([own for i, own in enumerate(gold) if i % N_FOLDS != fold], gold[fold::N_FOLDS])
        for fold in range(N_FOLDS)
    ]
    if split == Split.TEST:
        folds = [(gold, select_gold(name, lexicon, read_hold_out_gold(split)))]
    nlp = spacy.blank("en")
    nlp.add_pipe("ontology_matcher").lexicons = {name: lexicon}
    harmoniser = nlp.add_pipe("harmoniser")
    harmoniser.learned = harmoniser.base = scorer
    tuner = Tuner(nlp, [name])
    return name, [[list(trace(tuner, own, *fold)) for fold in folds] for own in CURATORS.values()]


def main(split: Split) -> None:
    manifest = Vocabularies(VOCABULARIES, Path(os.environ["PARALLEL_CR_DATA"])).manifest
    jobs = [(name, own["hidden"]) for own in manifest["base"]["hold_out"] for name in own["scored"]]
    jobs += [(HP, [])] * (split == Split.TRAIN)
    results = dict(sorted(run_tasks(partial(measure, split), jobs, 2)))
    for number, curator in enumerate(CURATORS):
        curves = {name: list(map(mean, zip(*own[number]))) for name, own in results.items()}
        curves["Mean"] = list(map(mean, zip(*curves.values())))
        rows = [[name, *(f"{f1:.3f}" for f1 in curve)] for name, curve in curves.items()]
        print(markdown_table([curator, *map(str, STOPS)], rows))
        falls = [
            f"{name} at {stop}: {f1 - curve[0]:.3f}"
            for name, own in results.items()
            for curve in own[number]
            for stop, f1 in zip(STOPS, curve)
            if f1 < curve[0]
        ]
        print(f"Below the start in a single fold: {'; '.join(falls) or 'never'}\n")


if __name__ == "__main__":
    main(Split(sys.argv[1]))
