"""The steps of project.yml, run as `python -m spacy_parallel_cr.cli.project STEP`.

Their options follow project.yml and are not part of the public interface.
"""

import os
import shutil
import sys
from pathlib import Path
from typing import Annotated, Any

import spacy
import srsly
import typer
from spacy.vocab import Vocab
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from ..components.loading import BUNDLED, get_matcher, load_pipeline
from ..components.matcher import read_lexicons
from ..corpora.aggregate import read_aggregate, write_aggregate, write_bundled
from ..corpora.craft import SPLITS, Craft
from ..corpora.craft_ontologies import compile_craft_lexicons, find_craft_ontology
from ..corpora.manifest import read_manifest
from ..errors import InputError, check_sets
from ..evaluation.files import render_scores
from ..evaluation.metric import score_mentions
from ..evaluation.reporter import Reporter
from ..io.atomic import write_file
from ..io.docbin import read_documents, to_doc, write_docs
from ..io.spans import get_mentions
from ..linking.strategies import STRATEGIES, UNCALIBRATED_STRATEGY
from ..ontology.compiler import load_lexicon
from ..ontology.lexicon import SUFFIX
from ..processes import Pool, collect_rarely
from ..studies.grid import Measure, run_grid, write_grid
from ..studies.published import read_published
from ..text.tokenizer import Tokenizer
from ..training.assembly import save_pipeline
from ..training.hold_out import train_without
from ..training.options import Options, set_strategy, write_config
from ..training.recipe import FINAL, TrainingRecipe
from ..training.runs import Run, train_runs
from ..training.span_training import pretrain_encoder

MANIFEST = Path("assets/craft.yml")
AGGREGATE = Path("assets/aggregate.yml")
DOWNLOADS = Path("assets/downloads")
CORPUS = Path("corpus")
TRAIN = CORPUS / "train.spacy"
TEST = CORPUS / "test.spacy"
LEXICONS = CORPUS / "lexicons"
CLASSES = CORPUS / "classes.spacy"
TRAINING = Path("training")
CONFIG = TRAINING / "config.cfg"
ENCODER = TRAINING / "encoder"
PIPELINE = TRAINING / "pipeline"
PAPER = TRAINING / "paper"
METRICS = Path("metrics")

Gpu = Annotated[int, typer.Option(min=-1)]
Folds = Annotated[int, typer.Argument(min=2)]

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


def _craft() -> Craft:
    return Craft(CORPUS / "craft", MANIFEST)


def _use_gpu(gpu: int) -> None:
    if gpu >= 0:
        spacy.require_gpu(gpu)


def _data_folder() -> Path:
    return Path(os.environ.get("PARALLEL_CR_DATA") or DOWNLOADS)


@app.command()
def verify() -> None:
    """Unpack CRAFT and check its contents."""
    _craft().unpack(_data_folder())
    print("CRAFT is complete and unchanged.")


@app.command()
def convert() -> None:
    """Write the official splits as DocBin files."""
    craft, vocab = _craft(), Vocab()
    for split in SPLITS:
        total = len(craft.article_ids(split))
        articles = tqdm(craft.read(split), f"Converting {split}", total, unit="article")
        write_docs(
            (to_doc(article, Tokenizer(vocab)) for article in articles), CORPUS / f"{split}.spacy"
        )


@app.command()
def aggregate() -> None:
    """Check, split and convert the other corpora."""
    corpora = read_aggregate(AGGREGATE, _data_folder(), warn=print)
    shutil.rmtree(CORPUS / "aggregate", ignore_errors=True)
    with Pool(1) as pool:
        merged = pool.submit(write_bundled, corpora, CLASSES)
        write_aggregate(tqdm(corpora, "Converting", unit="corpus"), CORPUS / "aggregate")
        merged.result()


@app.command()
def lexicons() -> None:
    """Compile the ontologies."""
    shutil.rmtree(LEXICONS, ignore_errors=True)
    LEXICONS.mkdir()
    for name, lexicon in compile_craft_lexicons(_craft(), read_documents(TRAIN)):
        lexicon.to_disk(LEXICONS / f"{name}{SUFFIX}")
        origin = lexicon.meta["source"]["origin"]
        print(
            f"{name} ({origin}): {len(lexicon):,} concepts, {len(lexicon.keys):,} keys", flush=True
        )


@app.command()
def pretrain(config: Path, encoder: str, epochs: int, gpu: Gpu = -1) -> None:
    """Train the encoder on the classes alone, as a start for every run of the taggers."""
    _use_gpu(gpu)
    write_config(config, CONFIG, encoder)
    with threadpool_limits(1):
        write_file([pretrain_encoder(CONFIG, read_documents(CLASSES), epochs)], ENCODER)


@app.command()
def taggers(steps: int, folds: Folds, workers: int, gpu: Gpu = -1) -> None:
    """Train the taggers on the folds and on all training articles."""
    _make_recipe(steps, folds, workers, gpu).train_taggers()


def _make_recipe(steps: int, folds: int, workers: int, gpu: int) -> TrainingRecipe:
    final = Run(CONFIG, TRAIN, LEXICONS, TRAINING / FINAL, steps, gpu, ENCODER, CLASSES)
    return TrainingRecipe(final, folds, workers)


@app.command()
def calibrate(steps: int, folds: Folds, workers: int, gpu: Gpu = -1) -> None:
    """Train the harmoniser on held-out predictions, and save the finished pipeline."""
    manifest, recipe = _craft().manifest, _make_recipe(steps, folds, workers, gpu)
    nlp = recipe.train_pipeline(list(manifest["ontologies"]))
    nlp.meta |= manifest["meta"]
    corpus = {"name": f"{manifest['credit']}, v{manifest['version']}"}
    nlp.meta["sources"] = [corpus | {key: manifest[key] for key in ("url", "license")}]
    nlp.meta["sources"] += [
        {"name": entry.credit, "url": entry.home, "license": entry.license}
        for entry in read_manifest(AGGREGATE).entries
        if entry.bundle
    ]
    save_pipeline(nlp, PIPELINE)
    reporter = Reporter(METRICS, get_matcher(nlp).lexicons, manifest["published"])
    reporter.cross_validation(*recipe.cross_validate())


@app.command()
def evaluate(gpu: Gpu = -1) -> None:
    """Score the finished pipeline on the test articles."""
    _use_gpu(gpu)
    nlp = load_pipeline(PIPELINE, "all")
    gold = read_documents(TEST)
    predictions = [get_mentions(nlp(article.text)) for article in tqdm(gold, "Annotating")]
    reporter = Reporter(METRICS, get_matcher(nlp).lexicons, _craft().manifest["published"])
    reporter.test(gold, predictions, read_documents(TRAIN))


@app.command()
def hold_out(names: list[str]) -> None:
    """Score each set in turn with a harmoniser that has only its ontology's file."""
    craft, lexicons = _craft(), read_lexicons(LEXICONS)
    splits = {split: read_documents(CORPUS / f"{split}.spacy") for split in SPLITS}
    pairs: dict[str, list[Any]] = {split: [] for split in splits}
    for name in names:
        lexicon = load_lexicon(name, find_craft_ontology(craft, name, extended=False))
        nlp = train_without(splits["train"], lexicons, name, lexicon)
        for split, articles in splits.items():
            for article in articles:
                gold = [mention for mention in article.mentions if mention.set == name]
                pairs[split].append((gold, get_mentions(nlp(article.text))))
    for split, own in pairs.items():
        scores = score_mentions(own, lexicons)
        write_file([srsly.json_dumps(scores, indent=2)], METRICS / f"hold-out-{split}.json")
        print(f"{split}\n{render_scores(scores)}")


@app.command()
def paper_taggers(
    config: Path,
    encoder: str,
    name: str,
    strategy: str,
    steps: int,
    ontology_pretraining: bool,
    abbreviation_expansion: bool,
    gpu: Gpu = -1,
) -> None:
    """Train the paper's two models for one set, and save them with its ontology and strategy."""
    check_sets([name], read_lexicons(LEXICONS))
    if strategy == "published":
        best = read_published()["best_strategies"]
        strategy = best[name]["ser"][0] if name in best else UNCALIBRATED_STRATEGY
    if strategy not in STRATEGIES:
        raise InputError(f"Unknown strategy {strategy!r}. Choose from {', '.join(STRATEGIES)}.")
    options = Options(ontology_pretraining, abbreviation_expansion)
    own = write_config(config, PAPER / name / "config.cfg", encoder, [name], options)
    run = Run(own, TRAIN, LEXICONS, PAPER / name / FINAL, steps, gpu, uses_lexicons=True)
    train_runs([run], 1)
    set_strategy(run.model, name, strategy)


@app.command()
def grid(
    config: Path,
    encoder: str,
    sets: str,
    steps: int,
    folds: Folds,
    workers: int,
    rank_by: Measure,
    gpu: Gpu = -1,
) -> None:
    """Cross-validate each combination of the paper's options and strategies."""
    names = sets.replace(",", " ").split()
    check_sets(names or [sets], read_lexicons(LEXICONS))
    base = Run(config, TRAIN, LEXICONS, TRAINING / "grid", steps, gpu, uses_lexicons=True)
    print(write_grid(run_grid(base, names, folds, workers, encoder), rank_by, METRICS))


@app.command()
def bundle() -> None:
    """Make the finished pipeline the one that `spacy_parallel_cr.load()` gives."""
    save_pipeline(load_pipeline(PIPELINE), BUNDLED)


if __name__ == "__main__":
    collect_rarely()
    try:
        app()
    except InputError as error:
        sys.exit(f"Error: {error}")
