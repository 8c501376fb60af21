"""The routes."""

import asyncio
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.concurrency import run_in_threadpool

from .. import __version__
from ..components.annotating import Choices
from ..errors import InputError, UnknownConcept
from ..io.document import Document
from ..io.formats.jsonl_writer import render_jsonl
from ..jobs.stream import Item, add_sentences, keep_documents
from . import schemas
from .answers import choose_download, from_json, from_lines, to_download, to_json
from .backend import Backend
from .desk import MAX_WAITING, Unavailable
from .guard import MAX_BODY_BYTES, Guard, Hosts
from .review_routes import make_review_routes
from .schemas import describe_problems
from .searching import Search
from .session import Session

PAGE = Path(__file__).with_name("page")
# The system's own table may have any type for these, and a browser insists on the right one.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
N_SUGGESTIONS = 15
_QUICK_CHARACTERS = 20_000
Result = TypeVar("Result")


def make_app(backend: Backend, session: Session | None, hosts: Hosts) -> FastAPI:
    # FastAPI's pages of documentation load their scripts from another host.
    app = FastAPI(title="spacy-parallel-cr", version=__version__, docs_url=None, redoc_url=None)
    app.include_router(_make_routes(backend, session is not None))
    app.include_router(_make_page_routes(backend), include_in_schema=False)
    if session:
        app.include_router(make_review_routes(backend, session))
    for kind in RequestValidationError, InputError, Unavailable, OSError:
        app.add_exception_handler(kind, _answer_error)
    # FastAPI gives this status for a body that is not UTF-8, or is nested too deep.
    app.add_exception_handler(400, lambda *_: to_json({"detail": "Send JSON in UTF-8."}, 422))
    app.add_middleware(Guard, hosts=hosts)
    return app


def _make_routes(backend: Backend, has_review: bool) -> APIRouter:
    router = APIRouter()
    limits = {"body_bytes": MAX_BODY_BYTES, "text_characters": backend.max_length}
    limits |= {"texts": schemas.MAX_TEXTS, "names": schemas.MAX_NAMES, "waiting": MAX_WAITING}

    @router.get("/health", response_model=schemas.Health, responses=describe_problems())
    async def health() -> dict[str, Any]:
        """What is loaded, and how many requests wait. It answers while the workers are busy."""
        return {
            "status": "ok",
            "version": __version__,
            "sets": backend.sets,
            "workers": backend.n_workers,
            "waiting": len(backend.annotations),
            "limits": limits,
            "options": {key: getattr(backend, key) for key in ("nested", "context", "sentences")},
            "review": has_review,
        }

    @router.post(
        "/annotate",
        response_model=schemas.Record | list[schemas.Record],
        responses=describe_problems(413, 422, 503),
    )
    async def annotate(body: schemas.Texts, request: Request) -> Response:
        """One record for `text`, or a list of them for `texts`."""
        documents = [Document(f"text-{n}", text) for n, text in enumerate(body.texts or (), 1)]
        documents += [] if body.text is None else [Document("text", body.text)]
        if any(len(document.text) > backend.max_length for document in documents):
            raise HTTPException(
                413, f"A text may have {backend.max_length:,} characters. Split it."
            )
        format_name = None if body.to is None else choose_download(body.to)
        lists = (
            None if own is None else tuple(own) for own in (body.under, body.not_under, body.xrefs)
        )
        sets = backend.choose_sets(body.sets)
        choices = Choices._make([sets, body.threshold, body.nested, *lists, body.context])
        items = await _wait(backend.annotate(documents, choices), request)
        has_sentences = backend.sentences if body.sentences is None else body.sentences
        render = partial(_render, items, body, has_sentences, format_name)
        # For an abstract, the way to a thread and back takes longer than the work.
        is_quick = sum(len(document.text) for document in documents) < _QUICK_CHARACTERS
        return render() if is_quick and not format_name else await run_in_threadpool(render)

    @router.post(
        "/ground", response_model=list[schemas.Grounded], responses=describe_problems(413, 422, 503)
    )
    async def ground(body: schemas.Names, request: Request) -> Response:
        """The concepts that each name may mean, the likeliest first."""
        search = Search(body.top, body.threshold, body.species, backend.choose_sets(body.sets))
        found = await _wait(backend.ground(body.names, search), request)
        return await run_in_threadpool(
            lambda: from_lines(backend.render_matches(body.names, found, body.xrefs))
        )

    @router.get(
        "/concepts/{id:path}", response_model=schemas.Concept, responses=describe_problems(404, 422)
    )
    def concept(id: str) -> Response:
        """A concept by its CURIE or IRI, with all that is above and below it."""
        return to_json(backend.describe(id))

    return router


def _make_page_routes(backend: Backend) -> APIRouter:
    router = APIRouter()
    files = {path.name: path for path in PAGE.iterdir() if path.suffix in _TYPES}

    @router.get("/page/concepts")
    def introduce(ids: Annotated[list[str], Query(alias="id", max_length=100)]) -> Response:
        return to_json(list(map(backend.introduce, ids)))

    @router.post("/page/search")
    async def search(body: schemas.Query, request: Request) -> Response:
        if body.set not in backend.list_searchable():
            raise InputError(f"The set {body.set} has no ontology here.")
        options = Search(N_SUGGESTIONS, sets=(body.set,), is_loose=True)
        (matches,) = await _wait(backend.ground([body.text], options), request)
        return await run_in_threadpool(
            lambda: to_json(backend.suggest(body.set, body.text, matches))
        )

    @router.get("/page/{name}")
    async def send_file(name: str) -> Response:
        if name not in files:
            raise HTTPException(404)
        return Response(files[name].read_bytes(), media_type=_TYPES[files[name].suffix])

    @router.get("/")
    async def send_page() -> Response:
        return await send_file("index.html")

    return router


async def _wait(future: Future[Result], request: Request) -> Result:
    """A client that hangs up loses its place in the queue."""
    result, gone = asyncio.wrap_future(future), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait(set[asyncio.Future]([result, gone]), return_when=asyncio.FIRST_COMPLETED)
        if not result.done():
            raise Unavailable("The client has gone.")
        return result.result()
    finally:
        gone.cancel()
        result.cancel()


def _render(
    items: list[Item], body: schemas.Texts, has_sentences: bool, to: str | None
) -> Response:
    def fail(message: str, _: object) -> None:
        raise HTTPException(500, message)

    documents = list(keep_documents(add_sentences(items) if has_sentences else items, fail))
    if to:
        return to_download(documents, to, "concepts")
    lines = render_jsonl(documents, body.alternatives)
    return from_lines(lines) if body.text is None else from_json("".join(lines))


async def _answer_error(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        return to_json({"detail": _explain(request, error)}, 422)
    if isinstance(error, Unavailable):
        answer = to_json({"detail": str(error)}, 503)
        answer.headers["retry-after"] = "1"
        return answer
    status = (
        404 if isinstance(error, UnknownConcept) else 422 if isinstance(error, InputError) else 500
    )
    return to_json({"detail": str(error)}, status)


def _explain(request: Request, error: RequestValidationError) -> str:
    """FastAPI's own answer would repeat the input, which may be megabytes."""
    if request.method == "POST" and "json" not in request.headers.get("content-type", ""):
        return "Send JSON, with the header Content-Type: application/json."
    faults = (
        f"{'.'.join(map(str, own['loc'][1:])) or own['loc'][0]:.100}: "
        f"{own['msg'].removeprefix('Value error, ')}."
        for own in error.errors()[:5]
    )
    return " ".join(faults)
