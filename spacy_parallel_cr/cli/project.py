"""The steps of project.yml, run as `python -m spacy_parallel_cr.cli.project STEP`.

Their options follow project.yml and are not part of the public interface.
"""

import os
import re
import shutil
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, cast

import spacy
import typer
from spacy.vocab import Vocab
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from ..components.loading import BUNDLED, load_pipeline
from ..components.matcher import read_lexicons
from ..corpora.aggregate import read_aggregate, write_aggregate, write_bundled
from ..corpora.craft import CRAFT, SPLITS, Craft
from ..corpora.linked import Linked, Splits
from ..corpora.manifest import read_manifest
from ..corpora.sources import merge_sources
from ..corpora.vocabularies import Vocabularies
from ..errors import InputError, check_sets
from ..evaluation.linked import add_twin_spans, report_linked, report_systems
from ..evaluation.reporter import Reporter
from ..grounding.ranker import PACKAGED
from ..io.atomic import replacing, write_file
from ..io.docbin import read_documents, render_docbin, to_doc, write_docs
from ..io.document import Document
from ..io.spans import get_mentions
from ..linking.strategies import STRATEGIES, UNCALIBRATED_STRATEGY
from ..processes import Pool
from ..studies.grid import Measure, run_grid, write_grid
from ..studies.published import read_published
from ..text.tokenizer import Tokenizer
from ..training.assembly import save_pipeline
from ..training.base_recipe import BaseRecipe
from ..training.bundle import (
    add_pubmed,
    add_untrained,
    credit_sources,
    renew_lexicons,
    write_lexicons,
)
from ..training.grounding_recipe import GroundingRecipe
from ..training.grounding_scores import STEERING_SEED, TEST_SEED, report_grounding
from ..training.hold_out import score_held_out
from ..training.leave_out import predict_left_out
from ..training.options import Options, set_strategy, write_config
from ..training.recipe import FINAL, TrainingRecipe
from ..training.runs import TAGGER_CODE, Run, train_runs
from ..training.span_training import pretrain_encoder
from ..training.stages import find_code, fingerprint, run_stage

MANIFEST = Path("assets/craft.yml")
AGGREGATE = Path("assets/aggregate.yml")
LINKED = Path("assets/linked.yml")
VOCABULARIES = Path("assets/vocabularies.yml")
DOWNLOADS = Path("assets/downloads")
CORPUS = Path("corpus")
TRAIN = CORPUS / "train.spacy"
TEST = CORPUS / "test.spacy"
SOURCES = CORPUS / "sources.spacy"
LEXICONS = CORPUS / "lexicons"
CURRENT = CORPUS / "vocabularies"
CLASSES = CORPUS / "classes.spacy"
TRAINING = Path("training")
CONFIG = TRAINING / "config.cfg"
PRETRAINING = TRAINING / "pretraining"
ENCODER = TRAINING / "encoder"
TRAINED = TRAINING / "trained"
PIPELINE = TRAINING / "pipeline"
BASE = TRAINING / "base"
PAPER = TRAINING / "paper"
METRICS = Path("metrics")

Gpu = Annotated[int, typer.Option(min=-1)]
Folds = Annotated[int, typer.Argument(min=2)]


class Split(StrEnum):
    TRAIN = "train"
    TEST = "test"


app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


def _craft() -> Craft:
    return Craft(CORPUS / "craft", MANIFEST)


def _linked() -> Linked:
    return Linked(LINKED, _data_folder())


def _vocabularies() -> Vocabularies:
    return Vocabularies(VOCABULARIES, _data_folder())


def _read_linked_training() -> list[Document]:
    return _linked().merge_training(barred=read_manifest(AGGREGATE).held_out)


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
        # Each run of the taggers starts from these, so none may be in one of its folds either.
        barred = _linked().list_articles(*Splits._fields)
        merged = pool.submit(write_bundled, corpora, CLASSES, barred)
        write_aggregate(tqdm(corpora, "Converting", unit="corpus"), CORPUS / "aggregate")
        merged.result()


@app.command()
def lexicons(workers: int) -> None:
    """Compile CRAFT's ontologies as CRAFT has them."""
    with replacing(LEXICONS) as folder:
        write_lexicons(_craft(), None, read_documents(TRAIN), folder, workers)


@app.command()
def vocabularies(workers: int) -> None:
    """Compile the current vocabularies."""
    sources, code = _vocabularies(), find_code("corpora/*.py", "ontology/*.py", "text/*.py")
    files = [path for name in sources.manifest["sources"] for path in sources.find(name)]

    def fill(folder: Path) -> None:
        training = [*read_documents(TRAIN), *_read_linked_training()]
        write_lexicons(_craft(), sources, training, folder, workers)

    run_stage(CURRENT, fingerprint(MANIFEST, LINKED, VOCABULARIES, *files, *code), fill)


@app.command()
def merge() -> None:
    """Put CRAFT's training articles and the linked corpora together."""
    twins, linked = _vocabularies().manifest["twins"], _read_linked_training()
    documents = merge_sources(read_documents(TRAIN), linked, read_lexicons(CURRENT), twins)
    write_file(render_docbin(documents), SOURCES)


@app.command()
def pretrain(config: Path, encoder: str, epochs: int, gpu: Gpu = -1) -> None:
    """Train the encoder on the classes alone, as a start for every run of the taggers."""
    _use_gpu(gpu)
    write_config(config, CONFIG, encoder)

    def fill(folder: Path) -> None:
        with threadpool_limits(1):
            weights = pretrain_encoder(CONFIG, read_documents(CLASSES), epochs)
        (folder / ENCODER.name).write_bytes(weights)

    code = find_code(*TAGGER_CODE, "training/span_training.py")
    run_stage(PRETRAINING, fingerprint(CONFIG, CLASSES, epochs, *code), fill)
    write_file([(PRETRAINING / ENCODER.name).read_bytes()], ENCODER)


@app.command()
def taggers(steps: int, folds: Folds, workers: int, gpu: Gpu = -1) -> None:
    """Train the taggers on the folds and on all training articles."""
    _make_recipe(steps, folds, workers, gpu).train_taggers()


def _make_recipe(steps: int, folds: int, workers: int, gpu: int) -> TrainingRecipe:
    final = Run(CONFIG, SOURCES, CURRENT, TRAINING / FINAL, steps, gpu, ENCODER, CLASSES)
    return TrainingRecipe(final, folds, workers)


@app.command()
def calibrate(steps: int, folds: Folds, workers: int, gpu: Gpu = -1) -> None:
    """Train the harmoniser on held-out predictions, and save the pipeline."""
    nlp = _make_recipe(steps, folds, workers, gpu).train_pipeline()
    add_pubmed(nlp, _craft().manifest["ontologies"])
    nlp.meta |= _credit_sources()
    save_pipeline(nlp, TRAINED)


def _credit_sources() -> dict[str, Any]:
    return credit_sources(_craft(), read_manifest(AGGREGATE), _linked(), _vocabularies())


@app.command()
def cross_validate(
    steps: int,
    folds: Folds,
    workers: int,
    gpu: Gpu = -1,
    scorer_folds: Annotated[int | None, typer.Option(min=2)] = None,
) -> None:
    """Score each fold with a harmoniser that was trained on the others."""
    recipe = _make_recipe(steps, folds, workers, gpu)
    *on_craft, on_linked = recipe.cross_validate(scorer_folds or folds)
    _make_reporter().cross_validation(*cast(Any, on_craft))
    report_linked(on_linked, METRICS / "linked-cross-validation")


def _make_reporter() -> Reporter:
    return Reporter(METRICS, read_lexicons(CURRENT), _craft().manifest["published"])


@app.command()
def develop(gpu: Gpu = -1) -> None:
    """Score the finished pipeline on the linked corpora's development splits."""
    _use_gpu(gpu)
    _score_linked("dev")


def _score_linked(split: str) -> None:
    nlp, twins = load_pipeline(PIPELINE, ["default", "pubmed"]), _vocabularies().manifest["twins"]
    gold = [add_twin_spans(document, twins) for document in _linked().list_scored(split)]
    docs = nlp.pipe(document.text for document in tqdm(gold, "Annotating", disable=None))
    report_linked(zip(gold, map(get_mentions, docs)), METRICS / f"linked-{split}")


@app.command()
def evaluate(gpu: Gpu = -1) -> None:
    """Score the finished pipeline on CRAFT's test articles and on the linked test splits."""
    _use_gpu(gpu)
    gold = read_documents(TEST)
    nlp = load_pipeline(PIPELINE, gold[0].sets, conventions=CRAFT)
    predictions = [get_mentions(nlp(article.text)) for article in tqdm(gold, "Annotating")]
    _make_reporter().test(gold, predictions, read_documents(TRAIN))
    _score_linked("test")


@app.command()
def leave_out(steps: int, folds: Folds, workers: int, gpu: Gpu = -1) -> None:
    """Score each group of linked corpora with a pipeline that was trained on the others."""
    documents, annotated = _read_linked_training(), []
    for group in _linked().leave_out:
        folder = TRAINING / f"without-{group[0]}"
        final = Run(
            CONFIG, folder / SOURCES.name, CURRENT, folder / FINAL, steps, gpu, ENCODER, CLASSES
        )
        recipe = TrainingRecipe(final, folds, workers)
        annotated += predict_left_out(recipe, documents, group, read_lexicons(CURRENT))
    report_linked(annotated, METRICS / "linked-leave-out")


@app.command()
def base(source: Path, workers: int) -> None:
    """Train the base scorer, and save the pipeline with it and the sets that no corpus teaches."""
    add_untrained(nlp := load_pipeline(source), _make_base_recipe(workers))
    save_pipeline(nlp, PIPELINE)


@app.command()
def renew(source: Path) -> None:
    """Save the pipeline with the current vocabularies, and with all that it learned as it is."""
    nlp = load_pipeline(source)
    nlp.meta |= _credit_sources()
    renew_lexicons(nlp, read_lexicons(CURRENT), _craft(), _vocabularies())
    save_pipeline(nlp, PIPELINE)


def _make_base_recipe(workers: int) -> BaseRecipe:
    corpora = read_documents(TRAIN), _read_linked_training()
    return BaseRecipe(_craft(), _vocabularies(), *corpora, BASE, workers)


def read_hold_out_gold(split: Split) -> list[Document]:
    biored = _linked().corpora["biored"]
    if split == Split.TEST:
        return [*read_documents(TEST), *biored.test]
    return [*read_documents(TRAIN), *biored.train, *biored.dev]


@app.command()
def hold_out(split: Split, workers: int) -> None:
    """Score each set in turn with a base scorer that has only its ontology's file."""
    scores = score_held_out(_make_base_recipe(workers), read_hold_out_gold(split))
    report_systems(scores, METRICS / f"hold-out-{split}")


@app.command()
def ranker(workers: int) -> None:
    """Train the ranker that grounds strings, and make it the package's."""
    write_file([_make_grounding_recipe(workers).train().to_bytes()], PACKAGED)


def _make_grounding_recipe(workers: int) -> GroundingRecipe:
    return GroundingRecipe(_make_base_recipe(workers), CURRENT, SOURCES, TRAINING / "grounding")


@app.command()
def score_grounding(split: Split, workers: int) -> None:
    """Ground the wordings that training did not see, and synonyms that are hidden.

    To steer by, the wordings are the development splits'. The test hides other synonyms.
    """
    is_test = split == Split.TEST
    documents = _linked().list_scored("test" if is_test else "dev")
    recipe, path = _make_grounding_recipe(workers), METRICS / f"grounding-{split}"
    report_grounding(recipe, documents, TEST_SEED if is_test else STEERING_SEED, path)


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
    try:
        # On Windows, `spacy project run` leaves the quotes on an argument.
        app([re.sub(r'^"(.*)"$', r"\1", argument) for argument in sys.argv[1:]])
    except InputError as error:
        sys.exit(f"Error: {error}")
