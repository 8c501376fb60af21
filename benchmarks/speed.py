"""Speed, start-up time, memory and F1 of our pipeline and of others, each on one core.

python benchmarks/speed.py corpus/test.spacy ABSTRACTS.PubTator.txt...

It needs what `spacy project run train` leaves in corpus/, and the extra `benchmarks`.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import argparse
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import systems

from spacy_parallel_cr import Mention, load, score_mentions
from spacy_parallel_cr.components.loading import get_matcher
from spacy_parallel_cr.corpora.craft import Craft
from spacy_parallel_cr.corpora.craft_ontologies import read_craft_ontology
from spacy_parallel_cr.evaluation.tables import markdown_table, mean_over
from spacy_parallel_cr.io.document import Document
from spacy_parallel_cr.io.inputs import read_annotated
from spacy_parallel_cr.ontology.selection import Selection
from spacy_parallel_cr.text.normalise import FUNCTION_WORDS

FOLDER = Path("metrics/speed")
HEADER = ["System", "Articles", "Abstracts", "Start-up", "Peak memory", "F1"]


def list_names() -> Iterator[str]:
    """The names that our lexicons are compiled from, as rows of OGER's four columns."""
    craft = Craft(Path("corpus/craft"), Path("assets/craft.yml"))
    for name, entry in craft.manifest["ontologies"].items():
        ontology = read_craft_ontology(craft, name)
        for term, names in Selection(**entry["selection"]).apply(ontology):
            for text in () if "_EXT:" in term.id else dict(names):
                cells = term.id, text, name, term.name
                yield "\t".join(" ".join(cell.replace('"', "").split()) for cell in cells) + "\n"


def write_names() -> None:
    rows = list(list_names())
    (FOLDER / "names.tsv").write_text("".join(rows), "utf-8")
    # OGER spends much of its time on names such as "a" and "in", which we pass over.
    names = (row.split("\t")[1].lower() for row in rows)
    kept = (row for row, name in zip(rows, names) if len(name) > 2 and name not in FUNCTION_WORDS)
    (FOLDER / "pruned.tsv").write_text("".join(kept), "utf-8")


def run(system: str, texts: str) -> dict:
    """In a process of its own, so that start-up and memory are this system's alone."""
    names = FOLDER / ("pruned.tsv" if system.endswith("-pruned") else "names.tsv")
    command = [sys.executable, systems.__file__, system, names, FOLDER / texts]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def score(gold: list[Document], found: list[list]) -> float:
    matcher = get_matcher(load())
    predictions = (
        [Mention(tuple(map(tuple, fragments)), *labels) for fragments, *labels in own]
        for own in found
    )
    scores = score_mentions(zip((d.mentions for d in gold), predictions), matcher.lexicons)
    return mean_over(scores, matcher.sets, "f1")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=Path, help="CRAFT articles, as a DocBin")
    parser.add_argument("abstracts", type=Path, nargs="+", help="in any annotated format")
    parser.add_argument("--system", action="append", choices=systems.SYSTEMS, help="default: all")
    options = parser.parse_args()
    FOLDER.mkdir(parents=True, exist_ok=True)
    if not (FOLDER / "pruned.tsv").exists():
        write_names()
    gold = list(read_annotated([options.articles], None, print, print))
    corpora = {"articles": gold, "abstracts": read_annotated(options.abstracts, None, print, print)}
    for name, documents in corpora.items():
        (FOLDER / name).write_text(json.dumps([document.text for document in documents]))
    rows = []
    for system in options.system or systems.SYSTEMS:
        # A first run fills OGER's cache of compiled names, and the file system's.
        (FOLDER / "none").write_text("[]")
        run(system, "none")
        articles, abstracts = run(system, "articles"), run(system, "abstracts")
        rows.append(
            [
                system,
                *(f"{result['words_a_second']:,.0f}" for result in (articles, abstracts)),
                f"{articles['start_up']:.1f} s",
                f"{max(articles['megabytes'], abstracts['megabytes']):,.0f} MB",
                score(gold, articles["mentions"]) if any(articles["mentions"]) else "",
            ]
        )
        print(*rows[-1], sep="\t", file=sys.stderr)
    (FOLDER / "speed.md").write_text(table := markdown_table(HEADER, rows))
    print(table)


if __name__ == "__main__":
    main()
