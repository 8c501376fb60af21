"""How well is the set HP found, beside plain look-up in the same lexicon?

python benchmarks/phenotypes.py case-reports|genereviews|bc8 ARCHIVE [--write FILE]

Settings were chosen on the case reports, so the other two are the measure. Only phenotypic
abnormalities count, by today's IDs. With --write the corpus is saved as JSON Lines instead.
"""

import csv
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from lxml import etree

from spacy_parallel_cr import Mention, get_mentions, load
from spacy_parallel_cr.components.loading import get_matcher
from spacy_parallel_cr.evaluation.exact import score_exactly
from spacy_parallel_cr.evaluation.look_up import look_up_plainly
from spacy_parallel_cr.io.archives import match_files, open_files
from spacy_parallel_cr.io.atomic import write_file
from spacy_parallel_cr.io.document import Document
from spacy_parallel_cr.io.formats.jsonl_writer import render_jsonl
from spacy_parallel_cr.ontology.lexicon import Lexicon

HP = "HP"


def read_case_reports(files: list[Path]) -> Iterator[Document]:
    """A mention in two pieces is a relation between them, which has the ID.

    An annotation's offset counts from its sentence's start.
    """
    for path in match_files(files, ["*.xml"]):
        root, document = etree.parse(path), Document(path.stem)
        for sentence in root.iter("sentence"):
            offset = int(sentence.findtext("offset"))
            document.text = document.text.ljust(offset) + sentence.findtext("text")
        places = {}
        for annotation in root.iter("annotation"):
            start, length = (int(annotation.find("location").get(k)) for k in ("offset", "length"))
            start += int(annotation.getparent().findtext("offset"))
            places[annotation.get("id")] = start, start + length
        for item in root.iter("annotation", "relation"):
            if found := re.search(r"HP_(\d+)", item.findtext("infon[@key='HPOterm']") or ""):
                parts = [node.get("refid") for node in item.iter("node")] or [item.get("id")]
                fragments = tuple(sorted({places[part] for part in parts}))
                document.mentions.append(Mention(fragments, HP, f"HP:{found[1]}"))
        yield document


def read_genereviews(files: list[Path]) -> Iterator[Document]:
    for path in match_files(files, ["corpus/*"]):
        lines = (path.parent.parent / "ann" / path.name).read_text("utf-8").splitlines()
        rows = [line.split("\t") for line in lines if line.strip()]
        mentions = [Mention(((int(row[0]), int(row[1])),), HP, row[3].strip()) for row in rows]
        yield Document(path.name, path.read_text("utf-8"), mentions)


def read_bc8(files: list[Path]) -> Iterator[Document]:
    """The development part's key findings: those that are not marked as normal."""
    (path,) = match_files(files, ["*Dev.tsv"])
    notes: dict[str, Document] = {}
    for row in csv.DictReader(path.read_text("utf-8").splitlines(), delimiter="\t"):
        note = notes.setdefault(row["StringID"], Document(row["StringID"], row["Text"]))
        spans = sorted((int(a), int(b)) for a, b in re.findall(r"(\d+)-(\d+)", row["Spans"]))
        if spans and row["Negated"] != "X":
            note.mentions.append(Mention(tuple(spans), HP, row["Term"]))
    yield from notes.values()


READERS = {"case-reports": read_case_reports, "genereviews": read_genereviews, "bc8": read_bc8}


def read_gold(corpus: str, archive: Path, lexicon: Lexicon) -> list[Document]:
    def keep_current(mentions: list[Mention]) -> Iterator[Mention]:
        for mention in mentions:
            if (number := lexicon.find_current(mention.id)) >= 0 and lexicon.in_set(HP, number):
                yield Mention(mention.fragments, HP, *lexicon.label(HP, number))

    with open_files(archive, ["*"]) as files:
        documents = list(READERS[corpus](files))
    return [replace(d, sets=[HP], mentions=list(keep_current(d.mentions))) for d in documents]


def report(system: str, gold: list[Document], found: list[list[Mention]]) -> None:
    scores = score_exactly(zip(gold, found))[HP]
    cells = [
        f"{measure} ({own['gold']:,}) {own['precision']:.3f} {own['recall']:.3f} {own['f1']:.3f}"
        for measure in ("spans and IDs", "document's IDs")
        for own in [scores[measure]]
    ]
    print(f"{system:20}", *cells, sep="   ")


def main(corpus: str, archive: str, *write: str) -> None:
    lexicon = get_matcher(load(sets=HP)).lexicons[HP]
    gold = read_gold(corpus, Path(archive), lexicon)
    if write:
        write_file(render_jsonl(gold), Path(write[1]))
        return
    texts = [document.text for document in gold]
    print(f"{len(gold):,} documents. Precision, recall and F1:")
    report("plain look-up", gold, list(look_up_plainly(texts, HP, lexicon)))
    report("HP", gold, list(map(get_mentions, load(sets=HP).pipe(texts))))
    report("HP, nested", gold, list(map(get_mentions, load(sets=HP, nested=True).pipe(texts))))
    affirmed = [
        [m for m, span in zip(get_mentions(doc), spans) if not span._.concept_attributes["negated"]]
        for doc in load(sets=HP, context=True).pipe(texts)
        for spans in [doc.spans["concepts"]]
    ]
    report("HP, less the negated", gold, affirmed)


if __name__ == "__main__":
    main(*sys.argv[1:])
