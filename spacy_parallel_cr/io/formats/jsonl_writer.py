"""Write JSON Lines: one document a line."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from ...mentions import Mention
from ..document import Document

# JSON allows these unescaped, but terminals act on them and some readers split lines at them.
_CONTROLS = re.compile("[\x7f-\x9f\u2028\u2029]")
_ENCODER = json.JSONEncoder(ensure_ascii=False, check_circular=False)
# A long document's line is made in pieces of this many mentions.
_PIECE_SIZE = 10_000


def render_jsonl(documents: Iterable[Document], with_alternatives: bool = False) -> Iterator[str]:
    for document in documents:
        if document.deleted:
            yield render_json({"id": document.id, "deleted": True}) + "\n"
            continue
        passages = [passage._asdict() for passage in document.passages]
        record = {"id": document.id, "text": document.text, "meta": document.meta}
        piece = render_json(record | {"passages": passages})[:-1] + ', "concepts": ['
        for start in range(0, len(document.mentions), _PIECE_SIZE):
            if start:
                yield piece
                piece = ", "
            some = document.mentions[start : start + _PIECE_SIZE]
            piece += ", ".join([_render_mention(own, document, with_alternatives) for own in some])
        yield piece + "]}\n"


def _render_mention(mention: Mention, document: Document, with_alternatives: bool) -> str:
    """What `describe_mention` gives, as JSON. A template is twice as quick for the usual ones."""
    fragments, set_name, concept_id, name, score, source, _ = mention
    if with_alternatives or len(fragments) > 1 or not 0 <= score <= 1:
        return render_json(describe_mention(mention, document, with_alternatives))
    ((start, end),) = fragments
    labels = _render_labels(document.text[start:end], set_name, concept_id, name)
    attributes = document.attributes and document.attributes.get(mention.key)
    more = f', "attributes": {render_json(dict(attributes))}' if attributes else ""
    return (
        f'{{"start": {start}, "end": {end}, {labels}, "score": {round(score, 4)}, '
        f'"source": {_render_source(source)}, "fragments": [[{start}, {end}]]{more}}}'
    )


@lru_cache(maxsize=10_000)
def _render_labels(text: str, set_name: str, concept_id: str, name: str) -> str:
    return render_json({"text": text, "set": set_name, "id": concept_id, "name": name})[1:-1]


@lru_cache
def _render_source(source: tuple[str, ...]) -> str:
    return render_json(source)


def render_json(value: Any) -> str:
    line = _ENCODER.encode(value)
    # A quick test, which most lines pass.
    if line.isprintable():
        return line
    return _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", line)


def describe_mention(
    mention: Mention, document: Document, with_alternatives: bool
) -> dict[str, Any]:
    fragments, set_name, concept_id, name, score, source, _ = mention
    start, end = fragments[0][0], fragments[-1][1]
    concept: dict[str, Any] = {
        "start": start,
        "end": end,
        "text": document.text[start:end],
        "set": set_name,
        "id": concept_id,
        "name": name,
        "score": round(score, 4),
        "source": source,
        "fragments": fragments,
    }
    if with_alternatives:
        concept["alternatives"] = [{"id": i, "score": score} for i, score in mention.alternatives]
    attributes = document.attributes and document.attributes.get(mention.key)
    return concept | {"attributes": dict(attributes)} if attributes else concept
