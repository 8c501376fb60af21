"""Speed, start, memory and F1 of HEAD, of the first release and of other tools, on one core.

python benchmarks/speed.py --articles ARTICLES... --abstracts ABSTRACTS... --gold corpus/test.spacy

Each system is a process that reads a file of texts and writes a file of mentions. They take turns,
and each figure is the median of the rounds. It needs Linux, what `spacy project run convert` leaves
in corpus/, and the extra `benchmarks`. It writes to metrics/speed/.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

from matplotlib.figure import Figure

from spacy_parallel_cr import Mention, load, score_mentions
from spacy_parallel_cr.components.loading import get_matcher
from spacy_parallel_cr.corpora.craft import Craft
from spacy_parallel_cr.corpora.craft_ontologies import read_craft_ontology
from spacy_parallel_cr.evaluation.tables import markdown_table, mean_over
from spacy_parallel_cr.io.document import Document
from spacy_parallel_cr.io.format_table import TEXT_READERS
from spacy_parallel_cr.io.inputs import find_sources, read_annotated
from spacy_parallel_cr.jobs.stream import keep_documents, read_items
from spacy_parallel_cr.ontology.selection import Selection
from spacy_parallel_cr.studies.drawing import COLOURS, as_png
from spacy_parallel_cr.text.normalise import FUNCTION_WORDS

ROOT = Path(__file__).parent.parent.absolute()
FOLDER = Path("metrics/speed").absolute()
RELEASE, HEAD = "9e9860d", "HEAD"
SENTENCE = "Mice with BRAF V600E had cancer."
SHORT_WORDS, N_SHORT_TEXTS = 5, 40_000
ARTICLES, ABSTRACTS, SHORT, START = CORPORA = "articles", "abstracts", "five words", "start"
ANNOTATE = "-c", "from spacy_parallel_cr.cli.main import main; main()", "annotate"
# Where `speed.py` puts a system's input and output.
IN, OUT = "{input}", "{output}"


class System(NamedTuple):
    commit: str
    arguments: tuple[str, ...]
    corpora: tuple[str, ...] = (ARTICLES, ABSTRACTS)
    # What makes it mark mentions as CRAFT does, or None if it is not scored.
    conventions: tuple[str, ...] | None = None


def command(commit: str, *options: str) -> System:
    return System(commit, (*ANNOTATE, IN, "--output", OUT, *options))


def script(commit: str, name: str, names: str = "names.tsv") -> System:
    return System(commit, (str(ROOT / "benchmarks/systems.py"), name, str(FOLDER / names), IN, OUT))


ALL_LENGTHS = ARTICLES, ABSTRACTS, SHORT
SYSTEMS = {
    RELEASE: command(RELEASE)._replace(corpora=ALL_LENGTHS, conventions=()),
    "The default sets": command(HEAD)._replace(
        corpora=ALL_LENGTHS, conventions=("--conventions", "craft")
    ),
    **{
        f"--sets {name}": command(HEAD, "--sets", name)
        for name in ("pubmed", "CL", "MONDO", "PR", "HP")
    },
    f"load().pipe, {RELEASE}": script(RELEASE, "pipeline")._replace(corpora=(SHORT,)),
    "load().pipe": script(HEAD, "pipeline")._replace(corpora=(ABSTRACTS, SHORT)),
    f"add_pipe, {RELEASE}": script(RELEASE, "component")._replace(corpora=(SHORT,)),
    "add_pipe": script(HEAD, "component")._replace(corpora=(ABSTRACTS, SHORT)),
    "Our matcher alone": script(HEAD, "matcher")._replace(conventions=()),
    "OGER": script(HEAD, "oger")._replace(conventions=()),
    "OGER, pruned": script(HEAD, "oger", "pruned.tsv")._replace(conventions=()),
}
# These run only if they are named. The last two take minutes to start, or to read a little.
OTHER_SYSTEMS = {
    "Bare OGER": script(HEAD, "bare-oger"),
    "Bare OGER, pruned": script(HEAD, "bare-oger", "pruned.tsv"),
    "PhraseMatcher": script(HEAD, "phrase-matcher")._replace(conventions=()),
    "BERT": script(HEAD, "bert"),
}


def install(commit: str) -> None:
    """Each commit gets its own entry points and its own compiled files."""
    shutil.rmtree(folder := FOLDER / commit, ignore_errors=True)
    folder.mkdir()
    archive = folder / "code.zip"
    subprocess.run(["git", "archive", "--output", archive, commit], cwd=ROOT, check=True)
    shutil.unpack_archive(archive, folder / "code")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target"]
    subprocess.run([*pip, folder / "installed", folder / "code"], check=True)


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


def read_texts(paths: list[Path]) -> list[str]:
    items = read_items(find_sources(paths, None, TEXT_READERS, print))
    return [document.text for document in keep_documents(items, print)]


def write_texts(corpus: str, texts: Iterable[str]) -> int:
    """It returns their number of words."""
    listed = list(texts)
    lines = (json.dumps({"text": text}) + "\n" for text in listed)
    (FOLDER / f"{corpus}.jsonl").write_text("".join(lines))
    return sum(len(text.split()) for text in listed)


def cut_short(texts: Iterable[str]) -> list[str]:
    words = " ".join(texts).split()[: SHORT_WORDS * N_SHORT_TEXTS]
    return [" ".join(words[i : i + SHORT_WORDS]) for i in range(0, len(words), SHORT_WORDS)]


def run(system: System, corpus: str, *options: str) -> tuple[float, float]:
    """The seconds from start to exit, and the peak memory in MB."""
    (output := FOLDER / "output.jsonl").unlink(missing_ok=True)
    files = {IN: FOLDER / f"{corpus}.jsonl", OUT: output}
    arguments = [files.get(argument, argument) for argument in (*system.arguments, *options)]
    package = FOLDER / system.commit / "installed"
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": str(package)}
    # A small parent, since a process's peak counts the memory of the one that started it.
    timer = [sys.executable, "-S", ROOT / "benchmarks/peak.py", sys.executable]
    started = time.perf_counter()
    peak = subprocess.check_output([*timer, *arguments], cwd=package, env=environment)
    return time.perf_counter() - started, float(peak)


def score(system: System, gold: list[Document]) -> float:
    run(system, "gold", *system.conventions or ())
    lines = (FOLDER / "output.jsonl").read_bytes().splitlines()
    found = (
        [Mention(tuple(map(tuple, own["fragments"])), own["set"], own["id"]) for own in concepts]
        for concepts in (json.loads(line)["concepts"] for line in lines)
    )
    matcher = get_matcher(load())
    scores = score_mentions(zip((d.mentions for d in gold), found, strict=True), matcher.lexicons)
    return mean_over(scores, matcher.sets, "f1")


def measure(systems: dict[str, System], n_words: dict[str, int], n_rounds: int) -> dict[str, dict]:
    """For each system: its start, its peak memory, and its words a second after the start."""
    for system in systems.values():
        # This fills OGER's cache of compiled names, and the file system's.
        run(system, START)
    runs = defaultdict(list)
    for corpus in CORPORA * n_rounds:
        for name, system in systems.items():
            for _ in range(2 if corpus == START else corpus in system.corpora):
                runs[name, corpus].append(run(system, corpus))
                print(name, corpus, runs[name, corpus][-1], sep="\t", file=sys.stderr)
    medians = {key: [*map(median, zip(*own))] for key, own in runs.items()}
    figures = {}
    for name, system in systems.items():
        start, _ = medians[name, START]
        rates = {own: n_words[own] / (medians[name, own][0] - start) for own in system.corpora}
        memory = max(medians[name, corpus][1] for corpus in system.corpora)
        figures[name] = rates | {START: start, "memory": memory}
    return figures


def tabulate(figures: dict[str, dict]) -> str:
    header = ["System", "Articles", "Abstracts", "Five words", "Start", "Peak memory", "F1"]
    rows = [
        [
            name,
            *(f"{round(own[corpus], -2):,.0f}" if corpus in own else "" for corpus in ALL_LENGTHS),
            f"{own[START]:.2f} s",
            f"{own['memory']:,.0f} MB",
            own.get("f1", ""),
        ]
        for name, own in figures.items()
    ]
    return markdown_table(header, rows)


@as_png
def plot(figures: dict[str, dict]) -> Figure:
    axes = (figure := Figure((5.2, 3.2))).subplots()
    for (name, own), colour in zip(((n, x) for n, x in figures.items() if "f1" in x), COLOURS):
        axes.plot(own[ARTICLES], own["f1"], "o", color=colour)
        axes.annotate(
            name, (own[ARTICLES], own["f1"]), (0, 6), textcoords="offset points", ha="center"
        )
    axes.set(xlabel="Words of articles a second, on one core", ylabel="Mean F1 of the 11 sets")
    axes.set(xlim=(0, 1.1 * axes.get_xlim()[1]), ylim=(0, 1))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.grid(alpha=0.3)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=Path, nargs="+", required=True)
    parser.add_argument("--abstracts", type=Path, nargs="+", required=True)
    parser.add_argument("--gold", type=Path, help="CRAFT articles to score, as a DocBin")
    parser.add_argument("--system", action="append", choices=SYSTEMS | OTHER_SYSTEMS)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    systems = {name: (SYSTEMS | OTHER_SYSTEMS)[name] for name in options.system or SYSTEMS}
    FOLDER.mkdir(parents=True, exist_ok=True)
    for commit in {system.commit for system in systems.values()}:
        install(commit)
    if not (FOLDER / "pruned.tsv").exists():
        write_names()
    texts = {ARTICLES: read_texts(options.articles), ABSTRACTS: read_texts(options.abstracts)}
    texts |= {SHORT: cut_short(texts[ABSTRACTS]), START: [SENTENCE]}
    n_words = {corpus: write_texts(corpus, own) for corpus, own in texts.items()}
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    figures = measure(systems, n_words, options.rounds)
    if options.gold:
        gold = list(read_annotated([options.gold], None, print, print))
        write_texts("gold", (document.text for document in gold))
        for name in (name for name, own in systems.items() if own.conventions is not None):
            figures[name]["f1"] = score(systems[name], gold)
        (FOLDER / "speed.png").write_bytes(plot(figures))
    (FOLDER / "speed.json").write_text(json.dumps({"words": n_words, "systems": figures}, indent=1))
    (FOLDER / "speed.md").write_text(table := tabulate(figures))
    print(table)


if __name__ == "__main__":
    main()
