"""`parallel-cr serve`"""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from ..errors import InputError, check_extra
from .messages import reporting
from .options import (
    Block,
    Classes,
    Context,
    Conventions,
    Cues,
    Encoding,
    Model,
    Nested,
    NotUnder,
    Ontologies,
    ReportedSets,
    Sentences,
    Strategy,
    Synonyms,
    Threshold,
    Under,
    WorkerCount,
    Xrefs,
    make_recipe,
)


def serve(
    call: typer.Context,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Where to listen. 0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes a free one.")] = 8000,
    names: Annotated[
        list[str] | None,
        Option("--allow-host", metavar="NAME", help="A further name of this machine. Repeatable."),
    ] = None,
    review_path: Annotated[
        Path | None, Option("--review", metavar="FILE", help="Annotated documents to go through.")
    ] = None,
    log_path: Annotated[
        Path | None,
        Option("--decisions", metavar="FILE", help="Where to save. Default: FILE.decisions."),
    ] = None,
    n_workers: WorkerCount = 1,
    model: Model = None,
    sets: ReportedSets = None,
    classes: Classes = False,
    conventions: Conventions = None,
    ontology: Ontologies = None,
    synonyms: Synonyms = None,
    block: Block = None,
    strategy: Strategy = None,
    threshold: Threshold = None,
    nested: Nested = False,
    under: Under = None,
    not_under: NotUnder = None,
    context: Context = False,
    cues: Cues = None,
    xrefs: Xrefs = None,
    sentences: Sentences = False,
    encoding: Encoding = None,
) -> None:
    """Annotate over HTTP, with a page to try it on and to review documents in."""
    with reporting() as messages, ExitStack() as stack:
        check_extra("service", "serve", "fastapi", "uvicorn")
        # The other commands must not wait for these to be imported.
        from ..service.app import make_app
        from ..service.backend import Backend
        from ..service.guard import Hosts
        from ..service.running import describe_address, is_loopback, listen, run
        from ..service.session import choose_sets, open_session

        if log_path and not review_path:
            raise InputError("--decisions is for a review. Give --review FILE too.")
        recipe, listener = make_recipe(call.params), stack.enter_context(listen(host, port))
        session = None
        if review_path:
            session = stack.enter_context(open_session(review_path, log_path, encoding))
            recipe = replace(recipe, sets=choose_sets(session.review, recipe, messages.warn))
        backend = stack.enter_context(Backend(recipe, n_workers, sentences))
        if not (is_local := is_loopback(listener)) or names:
            messages.warn(
                "This service has no log-in. Whoever can reach it can use it"
                + (", read the documents and make decisions." if session else ".")
            )
        app = make_app(backend, session, Hosts([host, *(names or ())], is_local))
        if session:
            backend.prepare_search()
            messages.tell(f"Decisions are saved in {session.log.path}.")
        greeting = f"Open {describe_address(listener)} in a browser. Ctrl-C stops the service."
        run(app, listener, lambda: messages.tell(greeting), backend.abandon)
