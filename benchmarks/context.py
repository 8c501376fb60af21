"""How well does `concept_context` do, if the corpus's own spans are the entities?

python benchmarks/context.py negex-first|negex-second|bioscope|bc8 ARCHIVE
python benchmarks/context.py length

NegEx is halved by a hash of each sentence's text. The rules were made on the first half, so the
second is the measure. No rule was made on BioScope or on bc8-phenotypes.
"""

import csv
import hashlib
import re
import sys
import tarfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import spacy
from lxml import etree

from spacy_parallel_cr import Mention, get_attributes, set_mentions
from spacy_parallel_cr.mentions import Fragments

NLP = spacy.blank("en")
NLP.add_pipe("concept_context")
LEADING_CUE = re.compile(r"(?:no|not|without)\s+", re.IGNORECASE)
# Whether the corpus, and whether the component, says so.
Pair = tuple[bool, bool]


def predict(text: str, places: list[Fragments], attribute: str) -> list[bool]:
    doc = NLP.make_doc(text)
    mentions = [Mention(place, "gold") for place in places]
    set_mentions(doc, mentions)
    attributes = get_attributes(NLP(doc))
    return [attributes[mention.key][attribute] for mention in mentions]


def report(title: str, pairs: Iterable[Pair]) -> None:
    gold, found = zip(*pairs)
    n_right = sum(map(min, gold, found))
    print(
        f"{title}: {sum(gold)} of {len(gold)}, precision {n_right / max(sum(found), 1):.3f}, "
        f"recall {n_right / max(sum(gold), 1):.3f}, "
        f"F1 {2 * n_right / max(sum(gold) + sum(found), 1):.3f}"
    )


def read_member(archive: Path, ending: str) -> bytes:
    with tarfile.open(archive) as files:
        (member,) = (member for member in files if member.name.endswith(ending))
        return files.extractfile(member).read()


def read_negex(archive: Path, half: int) -> Iterator[tuple[str, Fragments, bool]]:
    """The corpus has the phrase in capitals. Here it is in lower case, to give nothing away."""
    lines = read_member(archive, ".txt").decode("latin-1").splitlines()
    for _, _, phrase, sentence, negation, *_ in csv.reader(lines, delimiter="\t"):
        # One sentence with several phrases must fall in one half.
        letters = re.sub(r"[^a-z]", "", sentence.lower())
        if hashlib.sha256(letters.encode()).digest()[0] % 2 != half:
            continue
        pattern = r"\s+".join(map(re.escape, phrase.upper().split()))
        found = re.search(pattern, sentence) or re.search(pattern, sentence, re.IGNORECASE)
        if found:
            sentence = sentence[: found.start()] + found[0].lower() + sentence[found.end() :]
        yield sentence, (found.span(),) if found else (), negation == "Negated"


def score_negex(archive: Path, half: int) -> None:
    rows = list(read_negex(archive, half))
    n_missing = sum(not place for _, place, _ in rows)
    print(f"{n_missing} phrases are not in their sentence, and count as not negated.")
    report(
        "Negated phrases",
        [
            (gold, bool(place) and predict(text, [place], "negated")[0])
            for text, place, gold in rows
        ],
    )


def read_scopes(element: etree._Element, kind: str, inside: bool) -> Iterator[tuple[str, str]]:
    """The pieces of a sentence, each as "cue", "inside" a scope of this kind, or "outside"."""
    inside |= any(cue.get("type") == kind for cue in element.findall("cue"))
    state = "inside" if inside else "outside"
    yield element.text or "", "cue" if element.tag == "cue" else state
    for child in element:
        yield from read_scopes(child, kind, inside)
        yield child.tail or "", state


def score_bioscope(archive: Path) -> None:
    """BioScope has no entities. So each word is one in turn, but for stop words and its cues."""
    root = etree.fromstring(read_member(archive, "abstracts.xml"))
    for kind, attribute in ("speculation", "uncertain"), ("negation", "negated"):
        words: list[Pair] = []
        sentences: list[Pair] = []
        for sentence in root.iter("sentence"):
            pieces = list(read_scopes(sentence, kind, False))
            text = "".join(piece for piece, _ in pieces)
            states = [state for piece, state in pieces for _ in piece]
            own = [
                (states[word.start()] == "inside", *predict(text, [(word.span(),)], attribute))
                for word in re.finditer(r"[^\W\d_]\w+", text)
                if states[word.start()] != "cue" and word[0].lower() not in NLP.Defaults.stop_words
            ]
            words += own
            sentences.append(("inside" in states, any(found for _, found in own)))
        report(f"Words in a scope of {kind}", words)
        report(f"Sentences with {kind}", sentences)


def score_bc8(archive: Path) -> None:
    lines = read_member(archive, "Dev.tsv").decode("utf-8").splitlines()
    notes: dict[str, list[tuple[Fragments, bool]]] = {}
    for row in csv.DictReader(lines, delimiter="\t"):
        if spans := re.findall(r"(\d+)-(\d+)", row["Spans"]):
            place = tuple(sorted((int(start), int(end)) for start, end in spans))
            notes.setdefault(row["Text"], []).append((place, row["Negated"] == "X"))
    given: list[Pair] = []
    trimmed: list[Pair] = []
    without_normal: list[Pair] = []
    for text, findings in notes.items():
        places = [tuple((start, min(end, len(text))) for start, end in p) for p, _ in findings]
        gold = [is_normal for _, is_normal in findings]
        given += zip(gold, predict(text, places, "negated"))
        pairs = list(zip(gold, predict(text, [trim(text, p) for p in places], "negated")))
        trimmed += pairs
        wordings = (" ".join(text[slice(*part)] for part in place).lower() for place in places)
        without_normal += (p for p, w in zip(pairs, wordings) if not re.search(r"\bnormal", w))
    report("Normal findings, spans as given", given)
    report('With a leading "no", "not" or "without" left outside the span', trimmed)
    report('The same, but for the spans that have the word "normal"', without_normal)


def trim(text: str, place: Fragments) -> Fragments:
    (start, end), *rest = place
    cue = LEADING_CUE.match(text, start)
    if not cue:
        return place
    return ((cue.end(), end), *rest) if cue.end() < end else tuple(rest) or place


def time_repeats() -> None:
    """Text that is all cues should take about eight times as long if it is eight times as long."""
    for piece in "no a, ", "a absent ", "(no ", "her father ", "a: no ", "no a\n":
        seconds = []
        for count in 1_000, 8_000:
            start = time.process_time()
            predict(piece * count, [((0, 1),)], "negated")
            seconds.append(time.process_time() - start)
        print(f"{piece!r}: {seconds[1] / seconds[0]:.1f} times as long")


def main(corpus: str, archive: str = "") -> None:
    if corpus == "length":
        time_repeats()
    elif corpus.startswith("negex"):
        score_negex(Path(archive), ["negex-first", "negex-second"].index(corpus))
    else:
        {"bioscope": score_bioscope, "bc8": score_bc8}[corpus](Path(archive))


if __name__ == "__main__":
    main(*sys.argv[1:])
