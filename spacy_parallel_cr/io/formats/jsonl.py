"""Read JSON Lines and JSON: a record for each document, with its text, metadata and mentions."""

import json
import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

from ...errors import InputError
from ...mentions import Fragments, Mention
from ..decoding import decode
from ..document import Document, Passage
from ..streams import (
    Readable,
    ReadOptions,
    name_document,
    name_source,
    open_text,
    read_lines,
    to_input,
)
from .columns import Teller, choose_columns, list_names, make_document, rate_header
from .json_records import JsonRecords

_KIND_NAMES = {str: "a string", int: "an integer", float: "a number", list: "a list"}
_REQUIRED = object()
_KEYS = ("text", "meta", "passages", "concepts", "deleted")
# Python writes a missing number as NaN, which is not JSON.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None)


def read_jsonl(
    source: Readable, wants_mentions: bool | None = None
) -> Iterator[Document | InputError]:
    """Documents with their "text", their "concepts" or both, or with what `wants_mentions` says."""
    parser = _Parser(source, wants_mentions)
    for place, data in read_lines(source):
        try:
            if line := decode(data, place).strip():
                parser.n_records += 1
                yield from parser.parse(_DECODER.decode(line), place)
        except InputError as error:
            yield error
        except json.JSONDecodeError as error:
            yield InputError(
                f"{place}: not JSON ({error.msg}: column {error.colno}). "
                "Write each document as one object on one line."
            )
        except (ValueError, RecursionError) as error:
            yield InputError(f"{place}: {error}.")


read_jsonl_texts = partial(read_jsonl, wants_mentions=False)
read_jsonl_mentions = partial(read_jsonl, wants_mentions=True)


def read_json(
    source: Readable, wants_mentions: bool | None = None
) -> Iterator[Document | InputError]:
    """The same records in a list, or spread over several lines."""
    parser = _Parser(source, wants_mentions)
    with open_text(source) as file:
        for place, record in JsonRecords(file, name_source(source), ()):
            parser.n_records += 1
            yield from parser.parse(record, place)


class _Parser:
    def __init__(self, source: Readable, wants_mentions: bool | None) -> None:
        self._stem, self._options = name_document(source), to_input(source).options
        self._wants_mentions = wants_mentions
        self._name = name_source(source)
        self._teller = Teller(self._name, self._options)
        self.n_records = 0

    def parse(self, value: Any, place: str) -> Iterator[Document | InputError]:
        for number, record in enumerate(self._unwrap(value)):
            self.n_records += bool(number)
            try:
                yield self._parse_record(record, f"{self._stem}-{self.n_records}")
            except (ValueError, RecursionError) as error:
                yield InputError(f"{place}: {error}.")

    def _unwrap(self, value: Any) -> list[Any]:
        """A service's answer may hold its records in a list, under a name such as "results"."""
        if not isinstance(value, dict) or (rating := self._rate(value)) > 1:
            return [value]
        lists = {key: own for key, own in value.items() if isinstance(own, list) and own}
        keys = [key for key, own in lists.items() if self._rate(own[0]) > rating]
        if len(keys) == 1 and rating:
            warnings.warn(
                f"{self._name}: the records under {keys[0]!r} are read, and not the text beside "
                "them.",
                stacklevel=1,
            )
        return lists[keys[0]] if len(keys) == 1 else [value]

    def _rate(self, value: Any) -> int:
        if not isinstance(value, dict):
            return 0
        is_ours = not value.keys().isdisjoint(["text", "concepts", "deleted"])
        return 2 if is_ours else rate_header(list(value), self._options)

    def _parse_record(self, record: Any, default_id: str) -> Document:
        if _get(record, "deleted", object, None) is True:
            return _parse_deletion(record)
        is_annotated = self._wants_mentions
        if is_annotated is None:
            is_annotated = _get(record, "concepts", list, None) is not None
        if not is_annotated and (self._options.text_columns or record.get("text") is None):
            return self._parse_fields(record, default_id)
        if key := self._options.id_column:
            _get(record, key, object)
            record = {other: own for other, own in record.items() if other != key} | {
                "id": record[key]
            }
        return (_parse_annotated if is_annotated else _parse_text)(record, default_id)

    def _parse_fields(self, record: dict[str, Any], default_id: str) -> Document:
        """As a table's row, with keys such as "title" and "abstract"."""
        names, cells = tuple(record), list(record.values())
        columns = choose_columns(names, self._options)
        if not any(names[i] != "text" or cells[i] is not None for i, _ in columns.texts):
            wanted = " or ".join(map(json.dumps, self._options.text_columns or ["text"]))
            raise ValueError(
                f"{wanted} is missing or null; the keys here are {list_names(names)}. Choose with "
                "--text-column"
            )
        if self._options.id_column and columns.id is None:
            raise ValueError(f"there is no key {self._options.id_column!r} for the ID")
        for name in self._options.text_columns:
            if not choose_columns(names, ReadOptions(text_columns=(name,))).texts:
                warnings.warn(f"{self._name}: a record has no key {name!r}.", stacklevel=1)
        for i, kind in columns.texts:
            if kind == "title" and isinstance(cells[i], list) and len(cells[i]) > 1:
                raise ValueError(
                    "this record has several titles. Write an object for each document"
                )
            cells[i] = _join_paragraphs(record, names[i])
        if columns.id is not None:
            is_number = type(cells[columns.id]) in (int, float)
            own = cells[columns.id] if is_number else _get(record, names[columns.id], str, "")
            cells[columns.id] = str(own)
        # What is nested too deep to be written again raises RecursionError.
        json.dumps(cells)
        self._teller.tell(columns, names, cells)
        document = make_document(columns, names, cells, default_id)
        if isinstance(document.meta.get("meta"), dict):
            document.meta |= document.meta.pop("meta")
        return document


def _join_paragraphs(record: dict[str, Any], key: str) -> str:
    value = record[key]
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        return "\n".join(value)
    return _get(record, key, str, "")


def _parse_text(record: Any, default_id: str, default_text: Any = _REQUIRED) -> Document:
    text = _get(record, "text", str, default_text)
    # PubMed IDs are often written as numbers.
    key = "id" if "id" in record else "pmid"
    if others := sorted(record.keys() - {key, *_KEYS}):
        warnings.warn(
            f'In JSON, the keys {others} are not read. Put text in "text", mentions in '
            '"concepts" and other data in "meta", or choose the text with --text-column.',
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
    if kind not in (type(value), object) and (kind, type(value)) != (float, int):
        expected = _KIND_NAMES.get(kind, "an object")
        raise ValueError(f'"{key}" must be {expected}, found {json.dumps(value):.40}')
    return value
