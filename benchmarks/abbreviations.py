"""How many of the abbreviations in the Ab3P corpus are found, and how many found ones are right?

python benchmarks/abbreviations.py MED1250_labeled

A pair is right if both forms are the corpus's, in any case. It counts once in an abstract. The
finder's rules were made on the odd-numbered abstracts, so the even-numbered ones are the measure.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from spacy_parallel_cr.text.abbreviations import find_definitions
from spacy_parallel_cr.text.tokenizer import Tokens

Pairs = set[tuple[str, ...]]


def read_abstracts(path: Path) -> Iterator[tuple[str, Pairs]]:
    """A record is a PMID, a title, the abstract in one line or many, and pairs or comments."""
    for record in re.split(r"(?m)^\d+ *\n", path.read_text("latin-1"))[1:]:
        lines = (line.strip() for line in record.split("\n"))
        title, *rest = (line for line in lines if not line.startswith("//"))
        abstract = " ".join(line for line in rest if line and "|" not in line)
        pairs = (line.lower().split("|")[:2] for line in rest if "|" in line)
        yield f"{title}\n\n{abstract}", {tuple(map(str.strip, pair)) for pair in pairs}


def find_pairs(text: str) -> Pairs:
    tokens = Tokens(text)
    return {
        tuple(text[slice(*tokens.offsets(*form))].lower() for form in definition)
        for definition in find_definitions(tokens)
    }


def score(abstracts: list[tuple[str, Pairs]]) -> str:
    n_right = n_found = n_gold = 0
    for text, gold in abstracts:
        found = find_pairs(text)
        n_right += len(found & gold)
        n_found += len(found)
        n_gold += len(gold)
    return (
        f"{n_gold} pairs, precision {n_right / n_found:.3f}, recall {n_right / n_gold:.3f}, "
        f"F1 {2 * n_right / (n_found + n_gold):.3f}"
    )


def main(path: str) -> None:
    abstracts = list(read_abstracts(Path(path)))
    print("Odd-numbered abstracts:", score(abstracts[::2]))
    print("Even-numbered abstracts:", score(abstracts[1::2]))


if __name__ == "__main__":
    main(*sys.argv[1:])
