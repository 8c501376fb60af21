"""JSON Lines: one document a line, with its text, metadata and mentions."""

import json
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from ...errors import InputError
from ...mentions import Fragments, Mention
from ..document import Document, Passage
from ..streams import decode, name_document, read_lines

# JSON allows these unescaped, but terminals act on them and some readers split lines at them.
_CONTROLS = re.compile("[\x7f-\x9f\u2028\u2029]")
_KIND_NAMES = {str: "a string", int: "an integer", float: "a number", list: "a list"}
_REQUIRED = object()
_KEYS = ("text", "meta", "passages", "concepts", "deleted")


def render_jsonl(documents: Iterable[Document]) -> Iterator[str]:
    for document in documents:
        record: dict[str, Any] = {
            "id": document.id,
            "text": document.text,
            "meta": document.meta,
            "passages": [passage._asdict() for passage in document.passages],
            "concepts": [_describe(mention, document) for mention in document.mentions],
        }
        if document.deleted:
            record = {"id": document.id, "deleted": True}
        line = json.dumps(record, ensure_ascii=False)
        yield _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", line) + "\n"


def _describe(mention: Mention, document: Document) -> dict[str, Any]:
    concept = {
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
    attributes = document.attributes.get(mention.key)
    return concept | {"attributes": dict(attributes)} if attributes else concept


def read_jsonl(path: Path) -> Iterator[Document | InputError]:
    """Documents with their "text", their "concepts" or both."""
    return _read_records(path, _parse_either)


def read_jsonl_texts(path: Path) -> Iterator[Document | InputError]:
    """Documents to annotate: each needs its "text", and its "concepts" are not read."""
    return _read_records(path, _parse_text)


def read_jsonl_mentions(path: Path) -> Iterator[Document | InputError]:
    """Annotated documents: each needs its "concepts", and may leave out its "text"."""
    return _read_records(path, _parse_annotated)


def _read_records(
    path: Path, parse: Callable[[Any, str], Document]
) -> Iterator[Document | InputError]:
    n_records, stem = 0, name_document(path)
    for place, data in read_lines(path):
        try:
            if line := decode(data, place).strip():
                n_records += 1
                # Python writes a missing number as NaN, which is not JSON.
                record = json.loads(line, parse_constant=lambda constant: None)
                if isinstance(record, dict) and record.get("deleted") is True:
                    yield _parse_deletion(record)
                else:
                    yield parse(record, f"{stem}-{n_records}")
        except InputError as error:
            yield error
        except json.JSONDecodeError as error:
            yield InputError(
                f"{place}: not JSON ({error.msg}: column {error.colno}). "
                "Write each document as one object on one line."
            )
        except (ValueError, RecursionError) as error:
            yield InputError(f"{place}: {error}.")


def _parse_text(record: Any, default_id: str, default_text: Any = _REQUIRED) -> Document:
    text = _get(record, "text", str, default_text)
    # PubMed IDs are often written as numbers.
    key = "id" if "id" in record else "pmid"
    if others := sorted(record.keys() - {key, *_KEYS}):
        warnings.warn(
            f'JSON Lines: the keys {others} are not read. Put text in "text", mentions in '
            '"concepts" and other data in "meta".',
            stacklevel=1,
        )
    return Document(
        str(record[key])
        if type(record.get(key)) is int
        else _get(record, key, str, "") or default_id,
        text,
        meta=_get(record, "meta", dict, {}),
        passages=[_parse_passage(item, text) for item in _get(record, "passages", list, [])],
    )


def _parse_deletion(record: Any) -> Document:
    document_id = _parse_text(record, "", "").id
    if not document_id:
        raise ValueError('a deleted record needs its "id"')
    return Document(document_id, deleted=True)


def _parse_either(record: Any, default_id: str) -> Document:
    is_annotated = _get(record, "concepts", list, None) is not None
    return (_parse_annotated if is_annotated else _parse_text)(record, default_id)


def _parse_annotated(record: Any, default_id: str) -> Document:
    document = _parse_text(record, default_id, "")
    concepts = _get(record, "concepts", list)
    described = [
        (_parse_mention(item, document.text), _parse_attributes(item)) for item in concepts
    ]
    return document.with_mentions(described)


def _parse_attributes(item: Any) -> dict[str, Any]:
    attributes = _get(item, "attributes", dict, {})
    if "" in attributes:
        raise ValueError("an attribute has no name")
    return attributes


def _parse_passage(item: Any, text: str) -> Passage:
    passage = Passage(_get(item, "type", str, ""), _get(item, "start", int), _get(item, "end", int))
    if not 0 <= passage.start <= passage.end <= (len(text) or passage.end):
        raise ValueError(f"the passage {passage.start}-{passage.end} is not a part of the text")
    return passage


def _parse_mention(item: Any, text: str) -> Mention:
    mention = Mention(
        _parse_fragments(item),
        _get(item, "set", str, "").strip(),
        _get(item, "id", str, "").strip(),
        _get(item, "name", str, ""),
        _get(item, "score", float, 1.0),
        tuple(_get(item, "source", list, [])),
    )
    span = f"the concept at {mention.start}-{mention.end}"
    stated = _get(item, "start", int, mention.start), _get(item, "end", int, mention.end)
    if stated != (mention.start, mention.end):
        raise ValueError(f'the "fragments" of {span} disagree with its "start" and "end"')
    if text and mention.end > len(text):
        raise ValueError(f"{span} ends after the text, which has {len(text)} characters")
    covered = text[mention.start : mention.end]
    if text and _get(item, "text", str, covered) != covered:
        raise ValueError(f"{span} says {item['text']!r}, but the text there is {covered!r}")
    return mention


def _parse_fragments(item: Any) -> Fragments:
    pairs = _get(item, "fragments", list, []) or [[_get(item, k, int) for k in ("start", "end")]]
    for pair in pairs:
        is_pair = isinstance(pair, list) and [type(offset) for offset in pair] == [int, int]
        if not (is_pair and 0 <= pair[0] < pair[1]):
            raise ValueError(f"a concept needs a start and a later end, found {pair}")
    return tuple(sorted((start, end) for start, end in pairs))


def _get(item: Any, key: str, kind: type, default: Any = _REQUIRED) -> Any:
    if not isinstance(item, dict):
        raise ValueError(f"expected an object, found {json.dumps(item):.40}")
    value = item.get(key)
    if value is None:
        if default is _REQUIRED:
            raise ValueError(f'"{key}" is missing or null; the keys here are {list(item)}')
        return default
    # Data frames write whole numbers as 5.0.
    if kind is int and isinstance(value, float) and value.is_integer():
        return int(value)
    if type(value) is not kind and (kind, type(value)) != (float, int):
        expected = _KIND_NAMES.get(kind, "an object")
        raise ValueError(f'"{key}" must be {expected}, found {json.dumps(value):.40}')
    return value
