"""How long does `parallel-cr ground` take for many distinct names, and how much memory?

Run as `python benchmarks/grounding.py [SET]...`. The names are the set's own, reworded by a
program, so that few match exactly. Each set starts with an empty cache, and runs on one core.
"""

import argparse
import csv
import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")


def write_names(set_name: str, number: int, path: Path) -> None:
    # Imported here, since a command's peak memory counts that of the process which starts it.
    from spacy_parallel_cr import load
    from spacy_parallel_cr.training.rewording import Reworder

    terms = load().get_pipe("ontology_matcher").lexicons[set_name].read_terms()
    known = [text for term in terms for text in [term.name, *dict(term.synonyms)] if text]
    reworder, names = Reworder(), set()
    while len(names) < number:
        names.add(reworder.reword(reworder.random.choice(known)))
    rows = reworder.random.sample(sorted(names), number)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("row", "name"), *enumerate(rows)])


def measure(arguments: list[str], cache: Path) -> str:
    environment = os.environ | ONE_THREAD | {"PARALLEL_CR_CACHE": str(cache)}
    command = [str(Path(sys.executable).with_name("parallel-cr")), "ground", *arguments]
    start = time.monotonic()
    process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed.")
    return f"{time.monotonic() - start:.1f} s, {usage.ru_maxrss * 1024 / 1e6:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=["HP", "MONDO", "Chemical", "Gene", "Species"])
    parser.add_argument("--names", type=int, default=100_000)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        for name in options.sets:
            table, cache = Path(scratch) / f"{name}.csv", Path(scratch) / name
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                pool.submit(write_names, name, options.names, table).result()
            many = measure(["--sets", name, "--table", str(table), "--column", "name"], cache)
            one = measure(["--sets", name, "heart attack"], cache)
            print(f"{name}: {options.names:,} names: {many}. Then one name: {one}.", flush=True)
        first, second = (measure(["heart attack"], Path(scratch) / "default") for _ in range(2))
        print(f"One name in the default sets: {first}. Again: {second}.")


if __name__ == "__main__":
    main()
