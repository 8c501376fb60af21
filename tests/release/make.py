"""Save one of each thing that users can save, with what it gives: python make.py FOLDER

Run this once for each release, with that release installed. Never run it again on a folder: the
tests show that later releases open these very files.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
from outputs import INPUTS, TEXTS, annotate, complete_alone, describe
from spacy.tokens import DocBin

import spacy_parallel_cr

sys.path.append(str(Path(__file__).parent.parent))
from toy import parse  # noqa: E402

COMMAND = Path(sys.executable).with_name("parallel-cr")
# The command, killed while it writes its third shard.
KILLED = """
import os, sys
from importlib.metadata import entry_points
from pathlib import Path
def sync(_):
    if len(list(Path("stopped").glob("*.jsonl"))) == 2:
        os._exit(9)
os.fsync = sync
entry_points(group="console_scripts")["parallel-cr"].load()()
"""


def run(*arguments):
    subprocess.run([COMMAND, *arguments], check=True)


def record(path, outputs):
    path.write_text("".join(json.dumps(output) + "\n" for output in outputs), "utf-8")


def save_trained(folder):
    lines = (INPUTS / "corpus.txt").read_text("utf-8").splitlines() * 3
    with Path("corpus.pubtator").open("w") as file:
        for number, (text, mentions) in enumerate(map(parse, lines)):
            print(f"{number}|t|{text}\n{number}|a|", file=file)
            for m in mentions:
                cells = number, m.start, m.end, text[m.start : m.end], m.set, m.id
                print(*cells, sep="\t", file=file)
            print(file=file)
    corpus = ["--train", "corpus.pubtator", "--dev", "corpus.pubtator"]
    run("train", *corpus, "--ontology", "ORGAN=organs.obo", "--output", folder / "trained")
    record(folder / "trained.jsonl", annotate(spacy.load(folder / "trained")))


def save_curated(folder):
    nlp = spacy.blank("en")
    tables = {"synonyms": "synonyms.tsv", "block": "block.tsv"}
    nlp.add_pipe("ontology_matcher", config={"ontologies": {"ORGAN": "organs.obo"}, **tables})
    nlp.add_pipe("harmoniser", source=spacy.load(folder / "trained"))
    nlp.to_disk(folder / "curated")
    record(folder / "curated.jsonl", annotate(spacy.load(folder / "curated")))


def save_alone(folder):
    """It holds the whole bundle, so `complete_alone` gives it the trained pipeline in its place."""
    nlp = spacy.blank(
        "en", config={"nlp": {"tokenizer": {"@tokenizers": "spacy_parallel_cr.Tokenizer.v1"}}}
    )
    nlp.add_pipe("harmoniser")
    nlp.to_disk(folder / "alone")
    shutil.rmtree(folder / "alone" / "harmoniser" / "pipeline")
    record(folder / "alone.jsonl", annotate(spacy.load(complete_alone(folder, Path("whole")))))


def save_lexicon(folder):
    (folder / "lexicons").mkdir()
    shutil.copy(folder / "curated" / "ontology_matcher" / "0.lexicon", folder / "lexicons")
    nlp = spacy.blank("en")
    nlp.add_pipe("ontology_matcher").initialize(lexicons=folder / "lexicons")
    record(folder / "lexicons.jsonl", annotate(nlp))


def save_docs(folder):
    docs = list(spacy_parallel_cr.load().pipe(TEXTS))
    DocBin(docs=docs, store_user_data=True).to_disk(folder / "docs.spacy")
    record(folder / "docs.jsonl", map(describe, docs))
    everything = spacy_parallel_cr.load(sets="all", classes=True, threshold=0.05)
    record(folder / "bundle.jsonl", ({"concepts": d["concepts"]} for d in annotate(everything)))


def save_jobs(folder):
    Path("texts").mkdir()
    for number, text in enumerate(TEXTS[:4]):
        Path(f"texts/{number}.txt").write_text(text, "utf-8")
    jobs = {"trained": ["--model", folder / "trained"], "bundle": ["--sets", "CL,UBERON"]}
    jobs["alone"] = ["--model", complete_alone(folder, Path("alone"))]
    for name, options in jobs.items():
        arguments = ["annotate", "texts", *options, "--output"]
        subprocess.run([sys.executable, "-c", KILLED, *arguments, "stopped/"])
        journal = Path("stopped/.parallel-cr-job")
        journal.write_text(journal.read_text().replace(str(Path.cwd()), "/job"))
        run(*arguments, "finished/")
        Path("finished/.parallel-cr-job").unlink()
        for state in ("stopped", "finished"):
            shutil.move(state, folder / f"job-{name}-{state}")


if __name__ == "__main__":
    target = Path(sys.argv[1]).resolve()
    target.mkdir()
    with TemporaryDirectory() as scratch:
        os.chdir(shutil.copytree(INPUTS, scratch, dirs_exist_ok=True))
        for save in (save_trained, save_curated, save_alone, save_lexicon, save_docs, save_jobs):
            save(target)
