"""Write JSON Lines: one document a line."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from ...mentions import Mention
from ..document import Document

# JSON allows these unescaped, but terminals act on them and some readers split lines at them.
_CONTROLS = re.compile("[\x7f-\x9f\u2028\u2029]")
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
            concepts = [describe_mention(own, document, with_alternatives) for own in some]
            piece += render_json(concepts)[1:-1]
        yield piece + "]}\n"


def render_json(value: Any) -> str:
    line = json.dumps(value, ensure_ascii=False)
    return _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", line)


def describe_mention(
    mention: Mention, document: Document, with_alternatives: bool
) -> dict[str, Any]:
    concept: dict[str, Any] = {
        "start": mention.start,
        "end": mention.end,
        "text": document.text[mention.start : mention.end],
        "set": mention.set,
        "id": mention.id,
        "name": mention.name,
        "score": round(mention.score, 4),
        "source": mention.source,
        "fragments": mention.fragments,
    }
    if with_alternatives:
        concept["alternatives"] = [{"id": i, "score": score} for i, score in mention.alternatives]
    attributes = document.attributes.get(mention.key)
    return concept | {"attributes": dict(attributes)} if attributes else concept
