"""`parallel-cr annotate --explain`"""

import json
from collections.abc import Iterable, Iterator

from spacy.language import Language

from ..components.annotating import find_fault
from ..components.loading import list_harmonisers
from ..errors import InputError
from ..io.document import Document
from ..io.formats.terminal import describe_place, escape_controls, render_table
from ..linking.explanation import Verdict
from ..processes import use_one_thread
from .messages import Messages

EXPLAINED_FORMATS = ("terminal", "jsonl")
_HEADER = ("Offsets", "Text", "Set", "ID", "Score", "Outcome", "Routes", "Name")


def explain(
    nlp: Language, documents: Iterable[Document], format_name: str, messages: Messages
) -> Iterator[str]:
    """Each document's candidates, and what became of them."""
    harmonisers = list_harmonisers(nlp)
    if not harmonisers or not all(harmoniser.is_learned for harmoniser in harmonisers):
        raise InputError("--explain needs a harmoniser with the strategy `learned`.")
    for document in documents:
        if fault := find_fault(document, nlp.max_length):
            messages.fail(fault)
            continue
        with use_one_thread():
            doc = nlp(document.text)
            verdicts = [verdict for pipe in harmonisers for verdict in pipe.explain(doc)]
        if format_name == "jsonl":
            candidates = [verdict._asdict() for verdict in verdicts]
            yield (
                json.dumps({"id": document.id, "text": document.text, "candidates": candidates})
                + "\n"
            )
        else:
            rows = [_describe(verdict, document.text) for verdict in verdicts]
            yield f"{escape_controls(document.id)}: {len(rows)} candidate(s)\n"
            yield render_table([_HEADER, *rows]) if rows else ""


def _describe(verdict: Verdict, text: str) -> tuple[str, ...]:
    score = "-" if verdict.score is None else f"{verdict.score:.3f}"
    place, routes = describe_place(verdict.fragments, text), ", ".join(verdict.routes)
    return *place, verdict.set, verdict.id, score, verdict.outcome, routes, verdict.name
