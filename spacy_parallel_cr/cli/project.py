"""The steps of project.yml, run as `python -m spacy_parallel_cr.cli.project STEP`.

Their options follow project.yml and are not part of the public interface.
"""

import gc
import os
import shutil
import sys
from pathlib import Path
from typing import Any

import srsly
import typer
from spacy.vocab import Vocab
from tqdm import tqdm

from ..components.loading import BUNDLED, load_pipeline
from ..components.matcher import OntologyMatcher, find_matcher
from ..corpora.craft import SPLITS, Craft
from ..corpora.craft_ontologies import compile_craft_lexicons
from ..corpora.docbin import read_documents, to_doc, write_docs
from ..errors import InputError
from ..evaluation.metric import score_mentions
from ..evaluation.tables import comparison_table, markdown_table, mean_over
from ..mentions import get_mentions
from ..ontology.lexicon import SUFFIX
from ..training.assembly import assemble_pipeline, save_pipeline
from ..training.calibration import calibrate_strategies, read_held_out
from ..training.taggers import FINAL, train_taggers

MANIFEST = Path("assets/craft.yml")
DOWNLOADS = Path("assets/downloads")
CORPUS = Path("corpus")
LEXICONS = CORPUS / "lexicons"
TRAINING = Path("training")
PIPELINE = TRAINING / "pipeline"
METRICS = Path("metrics")

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


def _craft() -> Craft:
    return Craft(CORPUS / "craft", MANIFEST)


@app.command()
def verify() -> None:
    """Unpack CRAFT and check its contents."""
    _craft().unpack(Path(os.environ.get("PARALLEL_CR_DATA") or DOWNLOADS))
    print("CRAFT is complete and unchanged.")


@app.command()
def convert() -> None:
    """Write the official splits as DocBin files."""
    craft, vocab = _craft(), Vocab()
    for split in SPLITS:
        total = len(craft.article_ids(split))
        articles = tqdm(craft.read(split), f"Converting {split}", total, unit="article")
        write_docs((to_doc(article, vocab) for article in articles), CORPUS / f"{split}.spacy")


@app.command()
def lexicons() -> None:
    """Compile the ontologies."""
    shutil.rmtree(LEXICONS, ignore_errors=True)
    LEXICONS.mkdir()
    for name, lexicon in compile_craft_lexicons(_craft(), read_documents(CORPUS / "train.spacy")):
        lexicon.to_disk(LEXICONS / f"{name}{SUFFIX}")
        origin = lexicon.meta["source"]["origin"]
        print(
            f"{name} ({origin}): {len(lexicon):,} concepts, {len(lexicon.keys):,} keys", flush=True
        )


@app.command()
def taggers(config: Path, steps: int, folds: int, workers: int) -> None:
    """Train the taggers on the folds and on all training articles."""
    if folds < 2:
        raise InputError("Cross-validation needs at least 2 folds. Set --vars.folds.")
    train_taggers(config, CORPUS / "train.spacy", LEXICONS, TRAINING, steps, folds, workers)


@app.command()
def calibrate(folds: int) -> None:
    """Calibrate the harmoniser on held-out predictions, and save the finished pipeline."""
    manifest = _craft().manifest
    matcher = OntologyMatcher()
    matcher.initialize(lexicons=LEXICONS)
    articles = read_held_out(CORPUS / "train.spacy", TRAINING, folds)
    strategies, scores = calibrate_strategies(articles, matcher)
    trained = TRAINING / FINAL / "model-last"
    nlp, harmoniser = assemble_pipeline(trained, matcher.lexicons, list(manifest["ontologies"]))
    harmoniser.calibration = strategies
    nlp.meta |= manifest["meta"]
    corpus = {"name": f"{manifest['credit']}, v{manifest['version']}"}
    nlp.meta["sources"] = [corpus | {key: manifest[key] for key in ("url", "license")}]
    save_pipeline(nlp, PIPELINE)
    rows = [
        [name, *(mean_over(own, manifest["published"], measure) for measure in ("f1", "ser"))]
        for name, own in scores.items()
    ]
    report = markdown_table(["Strategy", "Mean F1", "Mean SER"], rows)
    _report("cross-validation", scores, f"{_compare(scores['best-fixed'], matcher)}\n{report}")


@app.command()
def evaluate() -> None:
    """Score the finished pipeline on the test articles."""
    nlp = load_pipeline(PIPELINE, "all")
    articles = tqdm(read_documents(CORPUS / "test.spacy"), "Annotating", unit="article")
    pairs = [(article.mentions, get_mentions(nlp(article.text))) for article in articles]
    matcher = find_matcher(nlp) or OntologyMatcher()
    scores = score_mentions(pairs, matcher.lexicons)
    _report("test", scores, _compare(scores, matcher))


@app.command()
def bundle() -> None:
    """Make the finished pipeline the one that `spacy_parallel_cr.load()` gives."""
    save_pipeline(load_pipeline(PIPELINE), BUNDLED)


def _compare(scores: dict[str, Any], matcher: OntologyMatcher) -> str:
    origins = {name: lexicon.meta["source"]["origin"] for name, lexicon in matcher.lexicons.items()}
    stand_ins = {name for name, origin in origins.items() if origin != "CRAFT"}
    return comparison_table(scores, _craft().manifest["published"], stand_ins)


def _report(name: str, scores: dict[str, Any], tables: str) -> None:
    METRICS.mkdir(exist_ok=True)
    srsly.write_json(METRICS / f"{name}.json", scores)
    (METRICS / f"{name}.md").write_text(tables, "utf-8")
    print(tables)


if __name__ == "__main__":
    # Corpora and ontologies are millions of long-lived objects, slow to keep collecting.
    gc.set_threshold(200_000)
    try:
        app()
    except InputError as error:
        sys.exit(f"Error: {error}")
