"""How `parallel-cr annotate` scales with workers, with documents and with the input's size.

python benchmarks/scaling.py workers|documents|words CORPUS...
python benchmarks/scaling.py length [CORPUS...]
python benchmarks/scaling.py inputs CORPUS...
"""

import argparse
import csv
import io
import json
import os
import string
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from html import escape
from itertools import cycle, product
from pathlib import Path

from openpyxl import Workbook

from spacy_parallel_cr.evaluation.tables import markdown_table
from spacy_parallel_cr.io.inputs import read_annotated

# The command reports its own peak memory as it exits.
PROGRAM = """
import atexit, sys
from spacy_parallel_cr.cli.main import main
atexit.register(lambda: print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]))
main()
"""
AWKWARD = {
    "Brackets": "(retina (RE) [",
    "Hyphens": "a-b-cell-",
    "Coordinations": "rod, cone and ",
    "One name": "spinal cord ",
}
# The last is a guess at what a million abstracts have.
DISTINCT_WORDS = 30_000, 300_000, 3_000_000
LONG_JOB_WORDS = 3_000_000
Rows = Iterator[list[str]]


def annotate(texts: Iterable[str], *options: str) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        write_lines(source := Path(folder, "in.jsonl"), texts)
        return run("annotate", source, "--output", Path(folder, "out.jsonl"), *options)


def run(*arguments: object) -> tuple[float, float]:
    """The seconds from start to exit, and the megabytes of the command's own process."""
    command = [sys.executable, "-c", PROGRAM, *map(str, arguments)]
    started = time.perf_counter()
    peak = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    return time.perf_counter() - started, int(peak) * 1024 / 1e6


def write_lines(path: Path, texts: Iterable[str]) -> None:
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))


def write_table(path: Path, texts: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(texts)])


def write_workbook(path: Path, texts: Iterable[str]) -> None:
    book = Workbook()
    for row in ("id", "text"), *enumerate(texts):
        book.active.append(row)
    book.save(path)


def write_mentions(path: Path, texts: Iterable[str]) -> None:
    rows = (f"{i},{n},{n + 1},S,S:{n}\n" for i, _ in enumerate(texts) for n in range(20))
    path.write_text("document,start,end,set,id\n" + "".join(rows))


def write_package(path: Path, texts: Iterable[str]) -> None:
    with tarfile.open(path, "w:gz", compresslevel=1) as archive:
        for number, text in enumerate(texts):
            article = f"<article><body><p>{escape(text)}</p></body></article>".encode()
            for name, data in (f"{number}.nxml", article), (f"{number}.jpg", os.urandom(2_000)):
                (member := tarfile.TarInfo(f"PMC{number}/{name}")).size = len(data)
                archive.addfile(member, io.BytesIO(data))


def write_docbin(path: Path, texts: Iterable[str]) -> None:
    write_lines(lines := path.with_suffix(".jsonl"), texts)
    run("convert", lines, "--output", path)


def compare_inputs(texts: list[str]) -> Rows:
    """Files are converted, so that annotating does not hide the time of reading and writing."""
    n_texts, prose = 2_000, "\n\n".join(texts)
    files = {
        "A table of texts": ("in.csv", write_table, "out.jsonl"),
        "A workbook": ("in.xlsx", write_workbook, "out.jsonl"),
        "A table of 20 mentions a document": ("in.csv", write_mentions, "out.tsv"),
        "An archive of articles and figures": ("in.tar.gz", write_package, "out.jsonl"),
        "A DocBin, read and written": ("in.spacy", write_docbin, "out.spacy"),
    }
    units = {"One document": prose, "One word": "a", "One word of Greek letters": "α"}

    def convert(name: str, write: Callable, output: str, size: int) -> tuple[float, float]:
        with tempfile.TemporaryDirectory() as folder:
            write(Path(folder, name), (f"{texts[i % len(texts)]} {i}" for i in range(size)))
            return run("convert", Path(folder, name), "--output", Path(folder, output))

    yield [
        "Input",
        "Size",
        "Seconds",
        "At ten times the size",
        "Megabytes",
        "At ten times the size",
    ]
    for title, file in files.items():
        small, large = (convert(*file, size) for size in (n_texts, 10 * n_texts))
        yield [title, f"{n_texts:,} documents", *_describe_growth(small, large)]
    for title, unit in units.items():
        length = 30_000 if unit == "α" else 500_000
        text = unit * (10 * length // len(unit) + 1)
        small, large = (annotate([text[:size]]) for size in (length, 10 * length))
        yield [title, f"{length:,} characters", *_describe_growth(small, large)]


def _describe_growth(small: tuple[float, float], large: tuple[float, float]) -> list[str]:
    return [f"{small[0]:.1f}", f"{large[0]:.1f}", f"{small[1]:.0f}", f"{large[1]:.0f}"]


def compare_workers(texts: list[str]) -> Rows:
    """The texts are repeated, so that the job is long beside its start."""
    n_words = sum(len(text.split()) for text in texts)
    n_copies = -(-LONG_JOB_WORDS // n_words)
    yield ["Workers", "Seconds", "Words a second"]
    for n_workers in "12":
        seconds, _ = annotate(texts * n_copies, "--workers", n_workers)
        yield [n_workers, f"{seconds:.1f}", f"{n_words * n_copies / seconds:,.0f}"]


def compare_documents(texts: list[str]) -> Rows:
    yield ["Documents", "Seconds", "Peak memory"]
    for some in texts[:1], texts[::10], texts:
        seconds, megabytes = annotate(some)
        yield [f"{len(some):,}", f"{seconds:.1f}", f"{megabytes:,.0f} MB"]


def compare_words(texts: list[str]) -> Rows:
    """Every other word of the texts, which are repeated, is changed to one that is new."""
    endings = map("".join, product(string.ascii_lowercase, repeat=5))

    def renew(n_new: int) -> Iterator[str]:
        for words in map(str.split, cycle(texts)):
            words[::2] = [word[:4] + next(endings) for word in words[::2]]
            yield " ".join(words)
            if (n_new := n_new - len(words[::2])) <= 0:
                return

    yield ["Distinct words", "Seconds", "Peak memory"]
    for n_new in DISTINCT_WORDS:
        seconds, megabytes = annotate(renew(n_new))
        yield [f"{n_new:,}", f"{seconds:.0f}", f"{megabytes:,.0f} MB"]


def compare_lengths(texts: list[str], length: int) -> Rows:
    start_up, _ = annotate(["retina"])
    yield ["Text", f"{length // 10:,} characters", f"{length:,}", "Ratio", "Peak memory"]
    for name, unit in ({"Prose": "\n\n".join(texts)} if texts else AWKWARD).items():
        text = unit * (length // len(unit) + 1)
        (short, _), (long, megabytes) = (annotate([text[:n]]) for n in (length // 10, length))
        short, long = short - start_up, long - start_up
        yield [
            name,
            f"{short:.1f} s",
            f"{long:.1f} s",
            f"{long / short:.1f}",
            f"{megabytes:,.0f} MB",
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["workers", "documents", "words", "length", "inputs"])
    parser.add_argument("corpus", type=Path, nargs="*", help="without one, awkward text")
    parser.add_argument("--length", type=int, default=1_000_000, help="of the longer text")
    options = parser.parse_args()
    texts = [document.text for document in read_annotated(options.corpus, None, print, print)]
    header, *rows = {
        "workers": compare_workers(texts),
        "documents": compare_documents(texts),
        "words": compare_words(texts),
        "length": compare_lengths(texts, options.length),
        "inputs": compare_inputs(texts),
    }[options.measure]
    print(markdown_table(header, rows))


if __name__ == "__main__":
    main()
