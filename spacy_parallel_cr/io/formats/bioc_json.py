"""BioC JSON: collections or bare documents, alone, in a list or one after another."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...errors import InputError
from ..document import Document
from ..streams import decode, name_source, open_source
from .bioc_reading import parse_record
from .bioc_writing import SOURCE, build_record
from .json_scanner import JsonScanner

# PubTator 3 has its own name for the list.
_DOCUMENT_LISTS = (b'"documents"', b'"PubTator3"')


def read_bioc_json(path: Path, texts_only: bool = False) -> Iterator[Document | InputError]:
    name = name_source(path)
    with open_source(path) as file:
        scanner = JsonScanner(file, name)
        if not scanner.peek():
            raise InputError(f"{name}: the file is empty.")
        while first := scanner.peek():
            for _ in scanner.step_through(b"[", b"]") if first == b"[" else [None]:
                for line, data in _find_documents(scanner):
                    yield _parse_document(data, name, line, texts_only)


def _find_documents(scanner: JsonScanner) -> Iterator[tuple[int, bytes]]:
    """With its line, each document of the next object, or that object if it is no collection."""
    line, members, is_collection = scanner.line, [], False
    for _ in scanner.step_through(b"{", b"}"):
        key = scanner.take_value()
        scanner.expect(b":")
        if key in _DOCUMENT_LISTS:
            is_collection = True
            for _ in scanner.step_through(b"[", b"]"):
                yield scanner.line, scanner.take_value()
        else:
            # Line ends are put back so that an error names the right line.
            members.append((scanner.line, key + b":" + scanner.take_value()))
    if not is_collection:
        yield line, _join_members(members, line)


def _join_members(members: list[tuple[int, bytes]], line: int) -> bytes:
    pieces = []
    for start, data in members:
        pieces.append(b"\n" * (start - line) + data)
        line = start + data.count(b"\n")
    return b"{%s}" % b",".join(pieces)


def _parse_document(data: bytes, name: Path, line: int, texts_only: bool) -> Document | InputError:
    place = f"{name}, line {line}"
    try:
        # Python writes a missing number as NaN, which is not JSON.
        record = json.loads(decode(data, place), parse_constant=lambda constant: None)
        return parse_record(record, place, texts_only)
    except InputError as error:
        return error
    except json.JSONDecodeError as error:
        return InputError(f"{name}, line {line + error.lineno - 1}: not JSON ({error.msg}).")
    except (ValueError, RecursionError) as error:
        return InputError(f"{place}: {error}.")


def render_bioc_json(documents: Iterable[Document]) -> Iterator[str]:
    yield f'{{"source": "{SOURCE}", "date": "", "key": "", "infons": {{}}, "documents": ['
    for number, document in enumerate(documents):
        yield (",\n" if number else "\n") + json.dumps(build_record(document))
    yield "\n]}\n"
