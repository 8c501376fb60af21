"""`parallel-cr annotate` at HEAD beside an earlier commit: speed, memory and output.

python benchmarks/release.py 9e9860d corpus/train.spacy ABSTRACTS.PubTator.txt

HEAD also runs with `--sets pubmed`, and with `--sets HP --context`. All run at the same time on one
core, so that other load slows them alike. Each figure is the median of the rounds, in CPU time. The
start is that of one sentence.
"""

import argparse
import filecmp
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

ROOT = Path(__file__).parent.parent
# With -c, Python imports the package from the folder that it runs in.
COMMAND = [sys.executable, "-c", "from spacy_parallel_cr.cli.main import main; main()"]


class System(NamedTuple):
    package: Path
    options: list[str]
    output: Path


def install(commit: str, folder: Path) -> Path:
    """Each commit gets its own entry points and its own compiled files."""
    folder.mkdir()
    subprocess.run(
        ["git", "archive", "--output", folder / "code.zip", commit], cwd=ROOT, check=True
    )
    shutil.unpack_archive(folder / "code.zip", folder / "code")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target"]
    subprocess.run([*pip, folder / "installed", folder / "code"], check=True)
    return folder / "installed"


def extract_texts(corpus: Path, path: Path) -> int:
    """Write the texts alone, and count their words."""
    subprocess.run([*COMMAND, "convert", corpus, "--output", path], check=True)
    texts = [json.loads(line)["text"] for line in path.read_bytes().splitlines()]
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    return sum(len(text.split()) for text in texts)


def measure(system: System, texts: Path) -> tuple[float, float]:
    """CPU seconds, and peak memory in MB."""
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    package, options, output = system
    arguments = [*COMMAND, "annotate", texts, *options, "--output", output]
    _, status, usage = os.wait4(subprocess.Popen(arguments, cwd=package, env=environment).pid, 0)
    if status:
        sys.exit(f"The command failed in {package}.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch, ThreadPoolExecutor() as threads:
        folder = Path(scratch)
        old, new = install(options.commit, folder / "old"), install("HEAD", folder / "new")
        systems = {
            options.commit: System(old, [], folder / "old.jsonl"),
            "HEAD": System(new, [], folder / "new.jsonl"),
            "HEAD, pubmed": System(new, ["--sets", "pubmed"], folder / "pubmed.jsonl"),
            "HEAD, HP": System(new, ["--sets", "HP", "--context"], folder / "hp.jsonl"),
        }
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

        def run(texts: Path) -> dict[str, list[float]]:
            rounds = [
                list(threads.map(measure, systems.values(), repeat(texts)))
                for _ in range(options.rounds)
            ]
            return {name: [*map(median, zip(*runs))] for name, runs in zip(systems, zip(*rounds))}

        (texts := folder / "texts.jsonl").write_text('{"text": "Mice with BRAF V600E had cancer."}')
        for name, (seconds, _) in run(texts).items():
            print(f"{name}: starts in {seconds:.1f} s")
        for corpus in options.corpora:
            n_words = extract_texts(corpus, texts)
            for name, (seconds, megabytes) in run(texts).items():
                print(
                    f"{corpus.name}, {name}: {n_words / seconds:,.0f} words/s, {megabytes:.0f} MB"
                )
            is_same = filecmp.cmp(folder / "old.jsonl", folder / "new.jsonl", shallow=False)
            print("The same output." if is_same else "Other output.")


if __name__ == "__main__":
    main()
