"""The project's figures on CRAFT, as JSON and Markdown."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import srsly

from ..io.atomic import write_file
from ..io.document import Document
from ..mentions import Mention
from ..ontology.lexicon import Lexicon
from .analysis import bootstrap_f1, calibration_error, count_by_novelty, list_concepts
from .error_report import render_errors
from .metric import SetMetric, count_documents, score_mentions, summarise
from .tables import comparison_table, markdown_table, mean_over

Predictions = Sequence[Sequence[Mention]]


class Reporter:
    """Means are over the sets that have published scores."""

    def __init__(
        self, folder: Path, lexicons: Mapping[str, Lexicon], published: Mapping[str, Any]
    ) -> None:
        self.folder = folder
        self.lexicons = lexicons
        self.published = published

    def cross_validation(
        self,
        gold: Sequence[Document],
        variants: Mapping[str, Predictions],
        fixed_scores: Mapping[str, Any],
        found: Mapping[str, int],
    ) -> None:
        """The first variant is the main one. `found` counts the gold among its candidates."""
        main = next(iter(variants.values()))
        concepts = [list_concepts([document]) for document in gold]
        spread = Counter(concept for some in concepts for concept in some)
        elsewhere = [{c for c in spread if spread[c] > (c in own)} for own in concepts]
        scores, tables = self._analyse(gold, main, elsewhere)
        for name, own in scores["sets"].items():
            own["candidate_recall"] = found[name] / max(own["gold"], 1)
        mentions = [document.mentions for document in gold]
        ablation = {
            name: score_mentions(zip(mentions, predictions), self.lexicons)
            for name, predictions in variants.items()
        } | dict(fixed_scores)
        columns = {"F1": "f1", "SER": "ser", "P": "precision", "R": "recall"}
        rows = [
            [name, *(mean_over(own, self.published, key) for key in columns.values())]
            for name, own in ablation.items()
        ]
        recall = mean_over(scores, self.published, "candidate_recall")
        tables += [
            f"Mean candidate recall: {recall:.3f}\n",
            markdown_table(["Strategy", *columns], rows),
        ]
        self._write("cross-validation", scores | {"ablation": ablation}, tables)
        page = render_errors(list(zip(gold, main)), self.lexicons, self.lexicons)
        write_file(page, self.folder / "cross-validation-errors.html")

    def test(
        self, gold: Sequence[Document], predictions: Predictions, training: Sequence[Document]
    ) -> None:
        self._write(
            "test", *self._analyse(gold, predictions, [list_concepts(training)] * len(gold))
        )

    def _analyse(
        self,
        gold: Sequence[Document],
        predictions: Predictions,
        trained_on: Sequence[Collection[tuple[str, str]]],
    ) -> tuple[dict[str, Any], list[str]]:
        pairs = [(document.mentions, own) for document, own in zip(gold, predictions)]
        counts = count_documents(pairs, self.lexicons)
        scores = summarise(counts)
        for name, own in scores["sets"].items():
            own["f1_interval"] = bootstrap_f1(counts, [name])
        scores["f1_interval"] = bootstrap_f1(counts, self.published)
        metrics = {name: SetMetric(name, lexicon) for name, lexicon in self.lexicons.items()}
        scores["calibration_error"] = calibration_error(pairs, metrics)
        proper = {name: metrics[name] for name in self.published if not name.endswith("_EXT")}
        rows = []
        for label, total in count_by_novelty(pairs, trained_on, proper).items():
            scores[label] = {
                "gold": total.gold,
                "precision": total.precision,
                "recall": total.recall,
            }
            rows.append([f"{label.title()} in training", *scores[label].values()])
        sources = {name: lexicon.meta["source"] for name, lexicon in self.lexicons.items()}
        stand_ins = {name for name, source in sources.items() if source["origin"] == "stand-in"}
        return scores, [
            comparison_table(scores, self.published, stand_ins),
            markdown_table(
                [f"Concepts of the {len(proper)} proper sets", "Mentions", "P", "R"], rows
            ),
            f"Expected calibration error: {scores['calibration_error']:.3f}\n",
        ]

    def _write(self, name: str, scores: dict[str, Any], tables: list[str]) -> None:
        write_file(["\n".join(tables)], self.folder / f"{name}.md")
        write_file([srsly.json_dumps(scores, indent=2)], self.folder / f"{name}.json")
        print(*tables, sep="\n")
