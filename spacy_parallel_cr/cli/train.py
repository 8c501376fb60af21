"""`parallel-cr train`"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Annotated

from typer import Option

from ..components.loading import get_matcher
from ..errors import InputError
from ..evaluation.files import render_scores
from ..evaluation.metric import score_mentions
from ..io.atomic import LOCK, locking, write_chunks
from ..jobs.stream import annotate_items, keep_documents
from ..jobs.workers import OwnProcess
from ..ontology.readers import read_ontology
from .messages import reporting
from .options import Encoding, parse_ontologies

STAGES = "parallel-cr-stages"


def train(
    train_path: Annotated[
        Path, Option("--train", metavar="PATH", help="Annotated file or folder to learn from.")
    ],
    dev_path: Annotated[
        Path, Option("--dev", metavar="PATH", help="Annotated file or folder to score the result.")
    ],
    output: Annotated[Path, Option(metavar="DIR", help="A new or empty folder for the pipeline.")],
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
    encoding: Encoding = None,
) -> None:
    """Train a pipeline on your own annotated corpus."""
    # spaCy's training code takes a while to import, and the other commands do not need it.
    from ..training.assembly import save_pipeline
    from ..training.own_corpus import prepare_corpus, read_corpus, render_report, write_recipe

    with reporting() as messages:
        _check_free(output)
        if cache and cache.resolve().is_relative_to(output.resolve()):
            raise InputError(f"--cache {cache} lies in the --output folder. Name another.")
        files = parse_ontologies(ontology)
        ontologies = {name: read_ontology(path, encoding) for name, path in files.items()}
        training, dev = (
            read_corpus(path, input_format, messages.warn, messages.fail, encoding)
            for path in (train_path, dev_path)
        )
        training, dev, report = prepare_corpus(training, dev, ontologies)
        if not any(mention.id for document in dev for mention in document.mentions):
            raise InputError(f"{dev_path}: there is no text with a mention to score against.")
        with (
            locking(output),
            TemporaryDirectory(prefix="parallel-cr-", ignore_cleanup_errors=True) as scratch,
        ):
            _check_free(output)
            print(render_report(report), file=sys.stderr)
            # A folder of our own within it, since stages replace whatever has their name.
            stages = (cache or Path(scratch)) / STAGES
            with locking(stages):
                recipe = write_recipe(training, ontologies, stages, steps=steps, workers=workers)
                nlp = recipe.train_pipeline()
        nlp.meta["name"] = "parallel_cr_custom"
        if not _is_free(output):
            output = Path(mkdtemp(prefix="pipeline-", dir=output))
            messages.warn(f"Files were put into {output.parent} meanwhile, and stay there.")
        save_pipeline(nlp, output)
        messages.tell(f"Saved the pipeline in {output}. Its scores on {dev_path}:")
        gold = {document.text: [m for m in document.mentions if m.id] for document in dev}
        items = annotate_items(dev, OwnProcess(nlp), nlp.max_length)
        judged = {document.text: document.sets for document in dev}
        pairs = (
            (gold[d.text], [m for m in d.mentions if m.set in (judged[d.text] or [m.set])])
            for d in keep_documents(items, messages.fail)
        )
        scores = score_mentions(pairs, get_matcher(nlp).lexicons)
        write_chunks([render_scores(scores)], sys.stdout.buffer)


def _is_free(folder: Path) -> bool:
    return not folder.exists() or (
        folder.is_dir() and all(p.name == LOCK for p in folder.iterdir())
    )


def _check_free(folder: Path) -> None:
    if not _is_free(folder):
        raise InputError(f"{folder} exists, and will not be overwritten. Name a new folder.")
