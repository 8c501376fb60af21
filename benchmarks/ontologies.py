"""How long does an ontology take to compile, and to open from the cache?

Run as `python benchmarks/ontologies.py [FILE]...`. With no file, it makes up 50,000 terms.
"""

import argparse
import os
import random
import resource
import string
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from spacy_parallel_cr.ontology.cache import CACHE_VARIABLE
from spacy_parallel_cr.ontology.compiler import load_lexicon


def make_up(path: Path, n_terms: int = 50_000) -> Path:
    """Each term has a name, three synonyms and a parent."""
    draw = random.Random(0)
    words = ["".join(draw.choices(string.ascii_lowercase, k=8)) for _ in range(30_000)]
    with path.open("w") as file:
        for number in range(1, n_terms + 1):
            name, *synonyms = (" ".join(draw.choices(words, k=4)) for _ in range(4))
            file.write(f"[Term]\nid: X:{number}\nname: {name}\nis_a: X:{number // 4}\n")
            file.writelines(f'synonym: "{synonym}" EXACT []\n' for synonym in synonyms)
    return path


def measure(path: Path) -> tuple[int, float, float]:
    """The number of concepts, the CPU seconds, and the process's peak memory in GB."""
    start = time.process_time()
    lexicon = load_lexicon("BENCHMARK", path)
    seconds = time.process_time() - start
    return len(lexicon), seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    with TemporaryDirectory() as scratch:
        os.environ[CACHE_VARIABLE] = scratch
        for path in parser.parse_args().files or [make_up(Path(scratch) / "made-up.obo")]:
            for step in "compile", "open cached":
                with ProcessPoolExecutor(1) as pool:
                    size, seconds, memory = pool.submit(measure, path).result()
                print(f"{path.name}, {size:,} concepts, {step}: {seconds:.2f} s, {memory:.2f} GB")


if __name__ == "__main__":
    main()
