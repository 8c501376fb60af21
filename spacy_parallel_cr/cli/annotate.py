"""`parallel-cr annotate`"""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import cache
from itertools import chain
from pathlib import Path
from time import monotonic
from typing import Annotated

import typer
from spacy.language import Language
from tqdm import tqdm
from typer import Argument, Option

from ..components.annotating import list_attribute_names
from ..errors import InputError, check_extra
from ..io.atomic import locking, write_chunks
from ..io.decoding import find_encoding
from ..io.document import Document
from ..io.format_table import FORMATS, TEXT_READERS, WRITABLE, choose_by_name
from ..io.inputs import find_sources
from ..io.outputs import Output
from ..io.streams import STANDARD_STREAM, ReadOptions
from ..jobs.identity import fingerprint
from ..jobs.recipe import Recipe
from ..jobs.shards import Shards
from ..jobs.stream import Item, add_sentences, annotate_items, keep_documents, read_items
from ..jobs.workers import OwnProcess, Workers, start_processes
from ..mentions import SECTION, SENTENCE
from .explain import EXPLAINED_FORMATS, explain
from .messages import reporting
from .options import (
    Block,
    Classes,
    Context,
    Conventions,
    Cues,
    Encoding,
    IdColumn,
    Model,
    Nested,
    NotUnder,
    Ontologies,
    OutputFormat,
    Overwrite,
    ReportedSets,
    Sentences,
    Sheet,
    Strategy,
    Synonyms,
    TextColumns,
    Threshold,
    Under,
    WorkerCount,
    Xrefs,
    make_recipe,
    parse_sets,
)


def annotate(
    call: typer.Context,
    inputs: Annotated[
        list[Path] | None,
        Argument(metavar="INPUT", readable=False, help="Files, folders, or - for standard input."),
    ] = None,
    text: Annotated[str | None, Option("--text", metavar="TEXT", help="Annotate this.")] = None,
    input_format: Annotated[
        str | None,
        Option("--from", metavar="FORMAT", help=f"{', '.join(TEXT_READERS)}. Default: by suffix."),
    ] = None,
    output_format: OutputFormat = None,
    output_name: Annotated[
        str,
        Option("--output", metavar="PATH", help="A file, or a folder/ for a shard for each input."),
    ] = "-",
    model: Model = None,
    sets: ReportedSets = None,
    classes: Classes = False,
    conventions: Conventions = None,
    ontology: Ontologies = None,
    synonyms: Synonyms = None,
    block: Block = None,
    strategy: Strategy = None,
    threshold: Threshold = None,
    n_workers: WorkerCount = 1,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Use the workers of this Dask scheduler.")
    ] = None,
    resume: Annotated[
        bool, Option("--resume", help="Skip the shards that the output folder has finished.")
    ] = False,
    retry: Annotated[
        bool, Option("--retry", help="Resume, and redo the shards that had failures.")
    ] = False,
    compress: Annotated[bool, Option("--compress", help="Write the shards gzipped.")] = False,
    explains: Annotated[
        bool, Option("--explain", help="Print every candidate, and why it was kept or dropped.")
    ] = False,
    nested: Nested = False,
    under: Under = None,
    not_under: NotUnder = None,
    context: Context = False,
    cues: Cues = None,
    xrefs: Xrefs = None,
    sentences: Sentences = False,
    encoding: Encoding = None,
    text_columns: TextColumns = None,
    id_column: IdColumn = None,
    sheet: Sheet = None,
    overwrite: Overwrite = False,
) -> None:
    """Find mentions of ontology concepts in text."""
    with reporting() as messages, ExitStack() as stack:
        if not inputs and text is None:
            raise InputError("Nothing to annotate. Give a file, a folder, - or --text.")
        if scheduler is not None:
            if n_workers > 1:
                raise InputError("--scheduler uses all of its own workers. Leave out --workers.")
            check_extra("dask", "--scheduler", "distributed")
        names, recipe = parse_sets(sets), make_recipe(call.params)
        inputs = inputs or []
        options = ReadOptions(encoding, tuple(text_columns or ()), id_column, sheet)
        sources = find_sources(inputs, input_format, TEXT_READERS, messages.warn, options)
        path, is_job = Path(output_name), resume or retry or compress
        typed = [] if text is None else [Document("text", text)]
        if explains:
            name = choose_by_name(output_format or "terminal", EXPLAINED_FORMATS, "--explain --to")
            if path != STANDARD_STREAM or is_job or n_workers > 1 or scheduler is not None:
                raise InputError(
                    "--explain only prints. Leave out --output, --workers and --resume."
                )
            documents = keep_documents(chain(typed, read_items(sources)), messages.fail)
            write_chunks(explain(recipe.load(), documents, name, messages), sys.stdout.buffer)
            return
        output: Output | Shards
        if shard_format := _choose_shard_format(output_name, output_format, inputs, is_job):
            if text is not None:
                raise InputError("--text has no input file to name a shard. Write it to a file.")
            output = Shards(path, shard_format, compress, inputs, sources)
        else:
            read_files = [file for source in sources for file in source.files]
            read_files += [
                *recipe.ontologies.values(),
                *recipe.synonyms,
                *recipe.block,
                *recipe.cues,
            ]
            output = Output(path, output_format, read_files, overwrite)
        written = output.format if isinstance(output, Output) else FORMATS[str(shard_format)]
        if (recipe.xrefs or sentences or recipe.context) and not written.has_attributes:
            messages.warn(
                "This format has no place for what --xrefs, --sentences and --context add. "
                "Write JSON Lines, a table, BioC, brat or a DocBin."
            )
        nlp = recipe.load()
        attribute_names = list(
            dict.fromkeys(list_attribute_names(nlp) + [SENTENCE, SECTION] * sentences)
        )
        identify = cache(lambda: fingerprint(nlp))
        if isinstance(output, Shards):
            job = {
                "--from": input_format and choose_by_name(input_format, TEXT_READERS, "--from"),
                "--to": shard_format,
                "--compress": compress,
                "--sets": names and ",".join(names),
                "--classes": classes,
                "--strategy": strategy,
                "--threshold": threshold,
                "pipeline": identify(),
            }
            later = {
                "--conventions": conventions,
                "--nested": nested,
                "--under": ",".join(recipe.under),
                "--not-under": ",".join(recipe.not_under),
                "--context": recipe.context,
                "--encoding": encoding and find_encoding(encoding).name,
                "--text-column": ",".join(options.text_columns),
                "--id-column": id_column,
                "--sheet": sheet,
                "--xrefs": ",".join(recipe.xrefs),
                "--sentences": sentences,
            }
            job |= {option: value for option, value in later.items() if value}
            stack.enter_context(locking(path))
            sources = output.plan(job, resume or retry, retry, messages.fail)
            if n_finished := len(output) - len(sources):
                messages.tell(f"{n_finished:,} of {len(output):,} shard(s) are finished already.")
        with _start_workers(nlp, recipe, identify, n_workers, scheduler) as workers:
            items = annotate_items(chain(typed, read_items(sources)), workers, nlp.max_length)
            items = add_sentences(items) if sentences else items
            if sys.stderr.isatty() and not (path == STANDARD_STREAM and sys.stdout.isatty()):
                items = _show_progress(items, len(sources))
            # What failed before may well fail again, and must not keep the rest from being tried.
            items = items if retry else messages.stop_if_hopeless(items)
            if isinstance(output, Shards):
                output.write(items, messages.fail, attribute_names)
            else:
                documents = keep_documents(items, messages.fail)
                output.write(documents, messages.fail, attribute_names, messages.spare)


def _choose_shard_format(
    output: str, format_name: str | None, inputs: list[Path], is_job: bool
) -> str | None:
    """The format of the shards, or None if the output is not a folder of them."""
    path, name = Path(output), choose_by_name(format_name or "jsonl", WRITABLE, "--to")
    if path == STANDARD_STREAM or FORMATS[name].render_files:
        fits = False
    elif path.is_dir() or output.endswith(("/", os.sep)):
        fits = True
    else:
        has_several = len(inputs) > 1 or any(map(Path.is_dir, inputs))
        fits = not path.exists() and not path.suffix and (has_several or is_job)
    if is_job and not fits:
        raise InputError(
            "--resume, --retry and --compress work on shards. Give a folder, as in --output "
            "results/, and a format other than brat and bionlp."
        )
    return name if fits else None


def _start_workers(
    nlp: Language, recipe: Recipe, identify: Callable[[], str], size: int, scheduler: str | None
) -> AbstractContextManager[Workers]:
    if scheduler is not None:
        from ..jobs.cluster import connect

        return connect(scheduler, recipe, identify())
    if size > 1:
        return start_processes(nlp, recipe, identify(), size)
    return nullcontext(OwnProcess(nlp))


def _show_progress(items: Iterable[Item], n_files: int) -> Iterator[Item]:
    n_words, n_done, started = 0, 0, monotonic()
    with tqdm(unit=" documents", delay=2, smoothing=0) as bar:
        for item in items:
            if isinstance(item, Document):
                n_words += len(item.text.split())
                rate = n_words / max(monotonic() - started, 1e-3)
                bar.set_postfix_str(f"{rate:,.0f} words/s, file {n_done + 1} of {n_files}", False)
                bar.update()
            n_done += item is None
            yield item
