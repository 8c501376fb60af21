"""The `parallel-cr` command."""

import signal
import sys
from typing import Annotated

import typer

from .. import __version__
from ..processes import reuse_freed_memory
from .annotate import annotate
from .concept import concept
from .convert import convert
from .evaluate import evaluate
from .ground import ground
from .info import info
from .serve import serve
from .study import app as study
from .summarise import summarise
from .train import train

# Without rich, brackets in an argument that an error quotes are never taken for markup.
app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(annotate)
app.command()(ground)
app.command()(concept)
app.command()(serve)
app.command()(evaluate)
app.command()(train)
app.command()(convert)
app.command()(summarise)
app.command()(info)
app.add_typer(study, name="study")


def _print_version(is_wanted: bool) -> None:
    if is_wanted:
        typer.echo(f"parallel-cr {__version__}")
        raise typer.Exit


@app.callback()
def _take_common_options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Biomedical concept recognition: text in, mentions with ontology IDs out."""


def main() -> None:
    reuse_freed_memory()
    # So that unfinished files are removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    app(prog_name="parallel-cr")
