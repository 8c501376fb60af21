"""`parallel-cr annotate` at HEAD beside an earlier commit: speed, memory and output.

python benchmarks/release.py 9e9860d corpus/train.spacy ABSTRACTS.PubTator.txt

The two run at the same time, on a core each, so that other load slows both alike. Each figure is
the median of the rounds.
"""

import argparse
import filecmp
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parent.parent
# With -c, Python imports the package from the folder that it runs in.
COMMAND = [sys.executable, "-c", "from spacy_parallel_cr.cli.main import main; main()"]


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


def measure(package: Path, texts: Path, output: Path) -> tuple[float, float]:
    """CPU seconds, and peak memory in MB."""
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    arguments = [*COMMAND, "annotate", texts, "--output", output]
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
        packages = {
            options.commit: install(options.commit, folder / "old"),
            "HEAD": install("HEAD", folder / "new"),
        }
        texts, outputs = folder / "texts.jsonl", [folder / "old.jsonl", folder / "new.jsonl"]
        for corpus in options.corpora:
            n_words = extract_texts(corpus, texts)
            rounds = [
                list(threads.map(measure, packages.values(), [texts, texts], outputs))
                for _ in range(options.rounds)
            ]
            for name, runs in zip(packages, zip(*rounds)):
                seconds, megabytes = map(median, zip(*runs))
                print(
                    f"{corpus.name}, {name}: {n_words / seconds:,.0f} words/s, {megabytes:.0f} MB"
                )
            print("The same output." if filecmp.cmp(*outputs, shallow=False) else "Other output.")


if __name__ == "__main__":
    main()
