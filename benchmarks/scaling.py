"""How `parallel-cr annotate` scales with workers, with documents and with a document's length.

python benchmarks/scaling.py workers|documents CORPUS...
python benchmarks/scaling.py length [CORPUS...]
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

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
Rows = Iterator[list[str]]


def annotate(texts: list[str], *options: str) -> tuple[float, float]:
    """The seconds from start to exit, and the megabytes of the command's own process."""
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "in.jsonl"), Path(folder, "out.jsonl")
        source.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        command = [sys.executable, "-c", PROGRAM, "annotate", source, "--output", output, *options]
        started = time.perf_counter()
        peak = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
        return time.perf_counter() - started, int(peak) * 1024 / 1e6


def compare_workers(texts: list[str]) -> Rows:
    n_words = sum(len(text.split()) for text in texts)
    yield ["Workers", "Seconds", "Words a second"]
    for n_workers in "12":
        seconds, _ = annotate(texts, "--workers", n_workers)
        yield [n_workers, f"{seconds:.1f}", f"{n_words / seconds:,.0f}"]


def compare_documents(texts: list[str]) -> Rows:
    yield ["Documents", "Seconds", "Peak memory"]
    for some in texts[:1], texts[::10], texts:
        seconds, megabytes = annotate(some)
        yield [f"{len(some):,}", f"{seconds:.1f}", f"{megabytes:,.0f} MB"]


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
    parser.add_argument("measure", choices=["workers", "documents", "length"])
    parser.add_argument("corpus", type=Path, nargs="*", help="without one, awkward text")
    parser.add_argument("--length", type=int, default=1_000_000, help="of the longer text")
    options = parser.parse_args()
    texts = [document.text for document in read_annotated(options.corpus, None, print, print)]
    header, *rows = {
        "workers": compare_workers(texts),
        "documents": compare_documents(texts),
        "length": compare_lengths(texts, options.length),
    }[options.measure]
    print(markdown_table(header, rows))


if __name__ == "__main__":
    main()
