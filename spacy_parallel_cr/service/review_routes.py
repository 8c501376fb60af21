"""The routes of `serve --review`."""

from collections import Counter
from itertools import islice
from typing import Annotated, Any, Literal, TypeVar

from fastapi import APIRouter, HTTPException, Query, Response

from ..errors import InputError
from ..io.decisions import ACCEPTED, PENDING, REJECTED, Decision
from ..io.format_table import FORMATS
from ..io.formats.jsonl_writer import describe_mention
from ..io.review import Review
from ..mentions import Mention
from .answers import DOWNLOADS, choose_download, to_download, to_json
from .backend import Backend
from .schemas import Ruling, describe_problems
from .session import Session

Value = TypeVar("Value")


def make_review_routes(backend: Backend, session: Session) -> APIRouter:
    router = APIRouter(prefix="/review", responses=describe_problems(404, 422))
    review = session.review
    sets = sorted({*review.totals, *backend.sets})

    @router.get("")
    def describe_progress() -> Response:
        """How much is left, and the latest decision."""
        formats = {name: FORMATS[name].has_attributes for name in DOWNLOADS}
        setting = {"file": session.name, "sets": sets, "searchable": backend.list_searchable()}
        with session.lock:
            return to_json(
                setting
                | {"formats": formats, "checksum": session.checksum}
                | _describe_progress(review)
            )

    @router.get("/next")
    def find_next(
        sets: Annotated[list[str] | None, Query(alias="set")] = None,
        skip: Annotated[int, Query(ge=0, le=10**9)] = 0,
    ) -> Response:
        """The least certain undecided mention of these sets, after `skip` others, or null."""
        with session.lock:
            queue = review.list_queue(review.totals if sets is None else sets)
            place = next(islice(queue, skip, None), None)
            return to_json(place and _describe_place(*place))

    @router.get("/documents/{number}")
    def describe_document(number: int) -> Response:
        """A document by its number from 0, with the status of each mention."""
        with session.lock:
            return to_json(_describe_document(review, _check_number(review, number)))

    @router.post("/decisions", responses=describe_problems(413))
    def decide(body: Ruling) -> Response:
        """The answer comes when the decision is on the disk."""
        if body.checksum not in (None, session.checksum):
            raise InputError("The service has other documents now. Load the page again.")
        if unknown := {own.set for own in (body.mention, body.to) if own}.union(body.sets or ()) - {
            *sets
        }:
            raise InputError(f"There is no set {min(unknown)!r}. Choose from {', '.join(sets)}.")
        with session.lock:
            session.save(decision := _decide(review, backend, body))
            saved = _describe_decision(review, decision)
            return to_json({"saved": saved} | _describe_progress(review))

    @router.get("/export")
    def export(
        to: str = "jsonl",
        documents: Literal["reviewed", "finished", "all"] = "reviewed",
        sets: Annotated[list[str] | None, Query(alias="set")] = None,
    ) -> Response:
        """The documents that have a decision, those that are finished for these sets, or all."""
        with session.lock:
            if documents == "finished":
                sets = sets or sorted({name for own in review.count_finished() for name in own})
                exported = list(review.export_finished(sets))
            else:
                every = range(len(review.documents))
                exported = list(
                    review.export(every if documents == "all" else review.list_reviewed())
                )
        if not exported:
            extent = f" for {', '.join(sets):.200}" if sets and documents == "finished" else ""
            raise InputError(f"No document is {documents}{extent} yet.")
        return to_download(exported, choose_download(to), documents)

    return router


def _decide(review: Review, backend: Backend, body: Ruling) -> Decision:
    def need(value: Value | None, name: str) -> Value:
        if value is None:
            raise InputError(f'To {body.action}, give "{name}".')
        return value

    if body.action == "undo":
        return review.undo(need(body.decision, "decision"))
    number = _check_number(review, need(body.document, "document"))
    if body.action == "finish":
        return review.finish(number, need(body.sets, "sets"))
    target = need(body.mention, "mention")
    fragments = tuple((start, end) for start, end in target.fragments)
    if body.action == "add":
        mention = Mention(fragments, *backend.label(target.set, target.id))
        return review.add(number, mention, body.everywhere)
    mention = review.find(number, (fragments, target.set, target.id))
    if body.action == "change":
        label = need(body.to, "to")
        return review.change(number, mention, backend.label(label.set, label.id), body.everywhere)
    status = ACCEPTED if body.action == "accept" else REJECTED
    return review.judge(number, mention, status, body.everywhere)


def _check_number(review: Review, number: int) -> int:
    if not 0 <= number < len(review.documents):
        raise HTTPException(404, f"The documents' numbers are 0 to {len(review.documents) - 1}.")
    return number


def _describe_progress(review: Review) -> dict[str, Any]:
    latest = next(reversed(review.decisions.values()), None)
    return {
        "documents": len(review.documents),
        "finished": [{"sets": own, "documents": n} for own, n in review.count_finished().items()],
        "mentions": dict(review.totals),
        "pending": review.count_pending(),
        "decisions": len(review.decisions),
        "latest": latest and _describe_decision(review, latest),
    }


def _describe_decision(review: Review, decision: Decision) -> dict[str, Any]:
    place = review.locate(decision)
    return {
        "number": decision.number,
        "action": decision.action,
        "wording": decision.wording,
        "places": len({(own.document, own.mention.fragments) for own in decision.changes}),
        "place": place and _describe_place(*place),
    }


def _describe_place(number: int, mention: Mention | None) -> dict[str, Any]:
    return {"document": number, "mention": mention and dict(zip(Mention._fields, mention.key))}


def _describe_document(review: Review, number: int) -> dict[str, Any]:
    document, concepts = review.get_document(number), []
    n_pending = Counter[object]()
    for mention, status in review.list_mentions(number):
        if (wording := review.word(number, mention)) not in n_pending:
            n_pending[wording] = len(review.list_occurrences(wording))
        own = {"status": status, "repeats": n_pending[wording] - (status == PENDING)}
        concepts.append(describe_mention(mention, document, True) | own)
    return {
        "number": number,
        "id": document.id,
        "text": document.text,
        "finished": review.list_finished(number),
        "concepts": concepts,
    }
