"""A reader for scispaCy's knowledge bases: JSON Lines, or the same records as one JSON list."""

import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from ..errors import InputError
from .terms import Ontology


def parse_knowledge_base(file: IO[bytes], path: Path) -> Ontology:
    ontology = Ontology({}, {"file": path.name}, has_imports=False)
    for place, record in _read_records(file, path):
        fields = record if isinstance(record, dict) else {}
        concept_id, aliases = fields.get("concept_id"), fields.get("aliases") or []
        if not isinstance(concept_id, str | int) or not str(concept_id).strip():
            raise InputError(f'{path}, {place}: expected an object with a "concept_id".')
        names = [fields.get("canonical_name") or "", *aliases] if isinstance(aliases, list) else []
        if not names or not all(isinstance(name, str) for name in names):
            raise InputError(
                f'{path}, {place}: "canonical_name" must be a text and "aliases" a list of texts.'
            )
        ontology.add_names(str(concept_id), names)
    if not ontology.terms:
        raise InputError(f"{path}: the knowledge base is empty.")
    return ontology


def _read_records(file: IO[bytes], path: Path) -> Iterator[tuple[str, Any]]:
    lines = io.TextIOWrapper(file, encoding="utf-8-sig")
    for number, line in enumerate(lines, 1):
        text = line.strip()
        try:
            if text.startswith("["):
                records = json.loads(f"{text}\n{lines.read()}")
                yield from ((f"record {n}", record) for n, record in enumerate(records, 1))
            elif text:
                yield f"line {number}", json.loads(text)
        except json.JSONDecodeError as error:
            place = f"{path}, line {number + error.lineno - 1}"
            raise InputError(f"{place}: not valid JSON: {error.msg}.") from None
        except UnicodeDecodeError:
            raise
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}, line {number}: not valid JSON: {error}.") from None
