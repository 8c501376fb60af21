"""Score every strategy on all concepts and on unseen ones: Tables 3 and 4 of Furrer et al. 2020."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from spacy.language import Language
from tqdm import tqdm

from ..components.annotating import find_fault
from ..components.harmoniser import Harmoniser
from ..components.loading import describe_sets, find_working_pipeline, select_sets
from ..errors import InputError
from ..evaluation.analysis import Compared, list_concepts
from ..evaluation.metric import MEASURES, Hierarchy, score_mentions
from ..evaluation.strategies import predict_by_strategy
from ..evaluation.tables import Cell, Table
from ..linking.strategies import BEST_FIXED, LEARNED, STRATEGIES
from ..mentions import Mention
from .gold import Gold
from .published import read_published

COMPARED = (*STRATEGIES, BEST_FIXED, LEARNED)
# For each strategy, the result of `score_mentions`.
Scores = Mapping[str, Mapping[str, Any]]


class Unseen(NamedTuple):
    n_concepts: Mapping[str, int]
    scores: Scores


def match_sets(nlp: Language, gold: Gold, warn: Callable[[str], None]) -> Gold:
    """Limit the pipeline and the gold to the sets that both have."""
    known = describe_sets(find_working_pipeline(nlp))
    sets = [name for name in gold.sets if name in known]
    if not sets:
        raise InputError(
            f"{gold.path}: its sets are {', '.join(gold.sets)}, and the pipeline's are "
            f"{', '.join(known)}. Give another --model, or --ontology NAME=FILE."
        )
    if others := [name for name in gold.sets if name not in known]:
        warn(f"The pipeline has no set {', '.join(others)}, which is not scored.")
    select_sets(nlp, sets)
    return gold._replace(sets=sets)


def run_strategies(nlp: Language, gold: Gold) -> dict[str, list[Compared]]:
    for document in gold.documents:
        # A score over the other documents alone would mislead.
        if fault := find_fault(document, nlp.max_length):
            raise InputError(f"{gold.path}: {fault}")
    texts = [document.text for document in gold.documents]
    progress = tqdm(texts, "Comparing strategies", unit=" documents", delay=2, disable=None)
    return {
        strategy: [(d.mentions, gold.keep_judged(d, own)) for d, own in zip(gold.documents, found)]
        for strategy, found in predict_by_strategy(nlp, progress, COMPARED).items()
    }


def find_calibration(nlp: Language) -> Mapping[str, str]:
    """The strategy that `best-fixed` gives each set."""
    pipes = (pipe for _, pipe in find_working_pipeline(nlp).pipeline)
    return next((pipe.calibration or {} for pipe in pipes if isinstance(pipe, Harmoniser)), {})


def score_strategies(
    runs: Mapping[str, Iterable[Compared]], hierarchies: Mapping[str, Hierarchy], gold: Gold
) -> Scores:
    return {name: score_mentions(run, hierarchies, sets=gold.sets) for name, run in runs.items()}


def score_unseen(
    runs: Mapping[str, Iterable[Compared]],
    hierarchies: Mapping[str, Hierarchy],
    gold: Gold,
    training: Gold,
) -> Unseen:
    """Both sides keep only the concepts that the training data does not have in their set."""
    seen = list_concepts(training.documents)

    def keep(mentions: Sequence[Mention]) -> list[Mention]:
        return [mention for mention in mentions if (mention.set, mention.id) not in seen]

    kept = {name: ((keep(g), keep(p)) for g, p in run) for name, run in runs.items()}
    unseen = [name for name, _ in list_concepts(gold.documents) - seen]
    n_concepts = {name: unseen.count(name) for name in gold.sets}
    return Unseen(n_concepts, score_strategies(kept, hierarchies, gold))


def tabulate_scores(scores: Scores) -> Table:
    """The paper's figures stand in the rows of `best-fixed`, which is how it chose."""
    own, theirs = ["gold", "predicted", *MEASURES], ["f1", "ser", "baseline_f1"]
    rows = []
    for name in scores[LEARNED]["sets"]:
        for strategy, result in scores.items():
            paper = read_published()["scores"].get(name, {}) if strategy == BEST_FIXED else {}
            cells = result["sets"][name]
            rows.append([name, strategy, *map(cells.get, own), *map(paper.get, theirs)])
    return Table(["set", "strategy", *own, "paper f1", "paper ser", "baseline f1"], rows)


def outline_scores(scores: Scores, measure: str) -> Table:
    """One measure, with a column for each strategy."""
    published = read_published()["scores"]
    rows = [
        [name, *(result["sets"][name][measure] for result in scores.values())]
        + [published.get(name, {}).get(measure)]
        for name in scores[LEARNED]["sets"]
    ]
    rows.append(["Mean", *(result[measure] for result in scores.values()), None])
    return Table([measure.upper(), *scores, "(paper)"], rows)


def tabulate_unseen(unseen: Unseen) -> Table:
    rows: list[list[Cell]] = []
    for name, n_concepts in unseen.n_concepts.items():
        paper = read_published()["unseen"].get(name, {})
        for strategy, result in unseen.scores.items():
            own = result["sets"].get(name, {"gold": 0, "predicted": 0})
            rows.append(
                [name, strategy, n_concepts, own["gold"], own["predicted"]]
                + [own["precision"] if own["predicted"] else None]
                + [own["recall"] if own["gold"] else None]
                + [paper.get("concepts"), paper.get("mentions")]
                + paper.get(strategy.replace("spans-only", "spans-first"), [None, None])
            )
    counts, measures = ["concepts", "mentions"], ["precision", "recall"]
    published = [f"paper {column}" for column in counts + measures]
    return Table(["set", "strategy", *counts, "predicted", *measures, *published], rows)


def outline_unseen(unseen: Unseen) -> Table:
    """The rows of the two strategies that the paper contrasts, and of the default."""
    header, rows = tabulate_unseen(unseen)
    return Table(header, [row for row in rows if row[1] in ("spans-first", "ids-first", LEARNED)])
