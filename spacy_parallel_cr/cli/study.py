"""`parallel-cr study`"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from ..errors import InputError, check_extra
from ..io.atomic import locking
from ..studies.names import Design, TaggerName
from .analyses import best_strategies, frequencies, simplification, strategies
from .messages import Messages, reporting

# The commands import the studies when they run: these are slow to load and need an extra.
if TYPE_CHECKING:
    from ..corpora.aggregate import Corpus

EXTRA_MODULES = ("matplotlib", "pycrfsuite", "scipy")
DEFAULT_DATA = Path("assets/downloads")
DEFAULT_OUTPUT = Path("metrics/studies")
N_POINTS = 6
N_QUICK_POINTS = 4

Manifest = Annotated[
    Path | None, Option(metavar="FILE", help="The corpora to study. Default: the aggregate.")
]
Data = Annotated[
    Path, Option(metavar="DIR", envvar="PARALLEL_CR_DATA", help="The folder with the corpora.")
]
Output = Annotated[Path, Option(metavar="DIR", help="The folder where results accumulate.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, metavar="N", help="Seeds every random choice.")]
Quick = Annotated[bool, Option("--quick", help="Try the study on a small sample of each corpus.")]

app = typer.Typer(
    help="Study how taggers generalise, and analyse corpora and strategies.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@app.command()
def curves(
    manifest: Manifest = None,
    data: Data = DEFAULT_DATA,
    output: Output = DEFAULT_OUTPUT,
    tagger: Annotated[
        list[TaggerName] | None,
        Option(metavar="NAME", help=f"{', '.join(TaggerName)}. Repeatable. Default: crf."),
    ] = None,
    design: Annotated[
        list[Design] | None,
        Option(metavar="NAME", help=f"{', '.join(Design)}. Repeatable. Default: all."),
    ] = None,
    classes: Annotated[
        list[str] | None, Option("--class", metavar="NAME", help="Repeatable. Default: all.")
    ] = None,
    points: Annotated[
        int | None,
        Option(
            min=1,
            max=100,
            metavar="N",
            help=f"Sizes on a curve; 1 is full size only. Default: {N_POINTS}, "
            f"or {N_QUICK_POINTS} with --quick.",
        ),
    ] = None,
    seed: Seed = 0,
    quick: Quick = False,
    workers: Annotated[int, Option(min=1, metavar="N", help="Cores to use.")] = 2,
) -> None:
    """Draw learning curves within and across corpora. A rerun resumes."""
    with _studying(output) as messages:
        from ..studies.experiments import run_experiments

        run_experiments(
            _read_corpora(manifest, data, seed, quick, messages),
            output,
            taggers=tagger or [TaggerName.CRF],
            classes=classes,
            designs=design or list(Design),
            n_points=points or (N_QUICK_POINTS if quick else N_POINTS),
            seed=seed,
            is_quick=quick,
            workers=workers,
            warn=messages.warn,
        )


@app.command()
def orthography(
    manifest: Manifest = None,
    data: Data = DEFAULT_DATA,
    output: Output = DEFAULT_OUTPUT,
    seed: Seed = 0,
    quick: Quick = False,
) -> None:
    """Find the orthographic features that mark each class in each corpus."""
    with _studying(output) as messages:
        from ..studies.orthography import analyse_orthography

        corpora = _read_corpora(manifest, data, seed, quick, messages)
        analyse_orthography(corpora, output, seed=seed, is_quick=quick, warn=messages.warn)


@app.command()
def aggregate(
    output: Annotated[Path, Option(metavar="DIR", help="The folder for the converted corpora.")],
    manifest: Manifest = None,
    data: Data = DEFAULT_DATA,
) -> None:
    """Check and split the corpora, and write them as DocBin and BioC."""
    with reporting() as messages:
        from ..corpora.aggregate import write_aggregate

        write_aggregate(_read_corpora(manifest, data, 0, False, messages), output)
        typer.echo(output / "report.json")


@app.command()
def report(output: Output = DEFAULT_OUTPUT) -> None:
    """Write the tables, plots and report again from the results in a folder."""
    with _studying(output):
        pass


app.command()(simplification)
app.command()(strategies)
app.command()(best_strategies)
app.command()(frequencies)


@contextmanager
def _studying(output: Path) -> Iterator[Messages]:
    """Check that a study can run, and bring the report up to date when it has."""
    with reporting() as messages:
        check_extra("studies", "This study", *EXTRA_MODULES)
        if output.exists() and not output.is_dir():
            raise InputError(f"{output}: the --output of a study must be a folder.")
        from ..studies.report import write_report

        with locking(output):
            yield messages
            typer.echo(write_report(output))


def _read_corpora(
    manifest: Path | None, data: Path, seed: int, is_quick: bool, messages: Messages
) -> list["Corpus"]:
    from ..corpora.aggregate import MANIFEST, read_aggregate
    from ..studies.sampling import take_quick_sample

    corpora = read_aggregate(manifest or MANIFEST, data, warn=messages.warn)
    return [take_quick_sample(corpus, seed) for corpus in corpora] if is_quick else corpora
