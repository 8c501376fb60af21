"""`parallel-cr train`"""

import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Annotated

from spacy.language import Language
from typer import Option

from ..components.loading import BUNDLED, get_matcher, load_pipeline
from ..errors import InputError
from ..evaluation.files import render_scores
from ..evaluation.metric import score_mentions
from ..io.atomic import LOCK, locking, write_chunks
from ..io.document import Document
from ..jobs.stream import annotate_items, keep_documents
from ..jobs.workers import OwnProcess
from ..ontology.readers import read_ontology
from .messages import Messages, reporting
from .options import Block, Encoding, Synonyms, parse_ontologies

STAGES = "parallel-cr-stages"


def train(
    train_path: Annotated[
        Path, Option("--train", metavar="PATH", help="Annotated file or folder to learn from.")
    ],
    output: Annotated[Path, Option(metavar="DIR", help="A new or empty folder for the pipeline.")],
    dev_path: Annotated[
        Path | None,
        Option("--dev", metavar="PATH", help="Annotated file or folder to score the result."),
    ] = None,
    base: Annotated[
        str | None,
        Option(metavar="NAME_OR_PATH", help="Correct this pipeline, or `bundled`. Needs no --dev."),
    ] = None,
    is_partial: Annotated[
        bool, Option("--partial", help="With --base: the documents mark only some mentions.")
    ] = False,
    ontology: Annotated[
        list[str] | None,
        Option(metavar="NAME=FILE", help="The mentions that it covers form set NAME. Repeatable."),
    ] = None,
    input_format: Annotated[
        str | None, Option("--from", metavar="FORMAT", help="Default: recognised from the files.")
    ] = None,
    steps: Annotated[
        int | None, Option(min=10, metavar="N", help="Updates. Default: by the corpus's size.")
    ] = None,
    workers: Annotated[int, Option(min=1, metavar="N", help="Cores to use.")] = 2,
    cache: Annotated[
        Path | None,
        Option(metavar="DIR", help="Keep the stages here, so that a second run redoes less."),
    ] = None,
    synonyms: Synonyms = None,
    block: Block = None,
    encoding: Encoding = None,
) -> None:
    """Train a pipeline on your own annotated corpus, or correct one by reviewed documents."""
    with reporting() as messages:
        _check_free(output)
        files = parse_ontologies(ontology)

        def read(path: Path) -> list[Document]:
            # spaCy's training code takes a while to import, and the other commands do not need it.
            from ..training.own_corpus import read_corpus

            return read_corpus(path, input_format, messages.warn, messages.fail, encoding)

        if base is not None:
            if steps or cache:
                raise InputError("--base trains no tagger. Leave out --steps and --cache.")
            from .tune import tune

            source = BUNDLED if base == BUNDLED.name and not Path(base).exists() else base
            load = partial(
                load_pipeline,
                source,
                ontologies=files,
                synonyms=synonyms,
                block=block,
                encoding=encoding,
            )
            with locking(output):
                nlp, report = tune(load, files, read, train_path, dev_path, is_partial, messages)
            # Rounded weights would change what the other sets report.
            folder = _save(nlp, output, "float32", messages)
            messages.tell(f"Saved the pipeline in {folder}. Use it with --model.")
            write_chunks([report], sys.stdout.buffer)
            return
        if synonyms or block:
            raise InputError("--synonyms and --block are for --base. Give them to `annotate`.")
        if dev_path is None or is_partial:
            raise InputError(
                "Give --dev, and documents that mark every mention, to train from nothing. To "
                "learn from a review or a small corpus, give --base bundled."
            )
        if cache and cache.resolve().is_relative_to(output.resolve()):
            raise InputError(f"--cache {cache} lies in the --output folder. Name another.")
        from ..training.own_corpus import (
            check_complete,
            prepare_corpus,
            render_report,
            write_recipe,
        )

        ontologies = {name: read_ontology(path, encoding) for name, path in files.items()}
        training, dev = (check_complete(read(path), path) for path in (train_path, dev_path))
        training, dev, coverage = prepare_corpus(training, dev, ontologies)
        if not any(mention.id for document in dev for mention in document.mentions):
            raise InputError(f"{dev_path}: there is no text with a mention to score against.")
        with (
            locking(output),
            TemporaryDirectory(prefix="parallel-cr-", ignore_cleanup_errors=True) as scratch,
        ):
            _check_free(output)
            print(render_report(coverage), file=sys.stderr)
            # A folder of our own within it, since stages replace whatever has their name.
            stages = (cache or Path(scratch)) / STAGES
            with locking(stages):
                recipe = write_recipe(training, ontologies, stages, steps=steps, workers=workers)
                nlp = recipe.train_pipeline()
        folder = _save(nlp, output, "float16", messages)
        messages.tell(f"Saved the pipeline in {folder}. Its scores on {dev_path}:")
        write_chunks([_score(nlp, dev, messages)], sys.stdout.buffer)


def _save(nlp: Language, output: Path, precision: str, messages: Messages) -> Path:
    from ..training.assembly import save_pipeline

    nlp.meta["name"] = "parallel_cr_custom"
    if not _is_free(output):
        output = Path(mkdtemp(prefix="pipeline-", dir=output))
        messages.warn(f"Files were put into {output.parent} meanwhile, and stay there.")
    save_pipeline(nlp, output, precision)
    return output


def _score(nlp: Language, dev: list[Document], messages: Messages) -> str:
    gold = {document.text: [m for m in document.mentions if m.id] for document in dev}
    judged = {document.text: document.sets for document in dev}
    items = annotate_items(dev, OwnProcess(nlp), nlp.max_length)
    pairs = (
        (gold[d.text], [m for m in d.mentions if m.set in (judged[d.text] or [m.set])])
        for d in keep_documents(items, messages.fail)
    )
    return render_scores(score_mentions(pairs, get_matcher(nlp).lexicons))


def _is_free(folder: Path) -> bool:
    return not folder.exists() or (
        folder.is_dir() and all(p.name == LOCK for p in folder.iterdir())
    )


def _check_free(folder: Path) -> None:
    if not _is_free(folder):
        raise InputError(f"{folder} exists, and will not be overwritten. Name a new folder.")
