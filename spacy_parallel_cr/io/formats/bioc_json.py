"""BioC JSON: collections or bare documents, alone, in a list or one after another."""

import json
from collections.abc import Iterable, Iterator

from ...errors import InputError
from ..document import Document
from ..streams import Readable, name_source, open_text
from .bioc_reading import parse_record
from .bioc_writing import SOURCE, build_record
from .json_records import JsonRecords

# PubTator 3 has its own name for the list.
_DOCUMENT_LISTS = ("documents", "PubTator3")


def read_bioc_json(path: Readable, texts_only: bool = False) -> Iterator[Document | InputError]:
    with open_text(path) as file:
        for place, record in JsonRecords(file, name_source(path), _DOCUMENT_LISTS):
            try:
                # What is nested too deep to be written again raises RecursionError.
                json.dumps(record)
                yield parse_record(record, place, texts_only)
            except (ValueError, RecursionError) as error:
                yield InputError(f"{place}: {error}.")


def render_bioc_json(documents: Iterable[Document]) -> Iterator[str]:
    yield f'{{"source": "{SOURCE}", "date": "", "key": "", "infons": {{}}, "documents": ['
    for number, document in enumerate(documents):
        yield (",\n" if number else "\n") + json.dumps(build_record(document))
    yield "\n]}\n"
