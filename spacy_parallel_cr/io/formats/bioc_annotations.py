"""Make mentions from a BioC annotation."""

import json
import math
from itertools import product
from typing import Any

from ...mentions import Mention
from ..document import Described
from .attributes import parse_attributes
from .bioc_fields import (
    Record,
    find_infon,
    get_infons,
    get_text,
    list_locations,
    simplify_key,
)
from .bioc_layout import agrees
from .labels import split_ids

# Infon keys in order of preference, in lower case and without punctuation.
_ID_KEYS = [
    *("identifier", "conceptid", "cui", "id", "identifiers", "nativeid", "normalizedid", "curie"),
    *("concept", "kbid", "dbid", "mesh", "meshid", "omim", "umls", "chebi", "go", "goid", "hpo"),
    *("ncbigene", "geneid", "entrezgene", "entrezid", "uniprot", "ncbitaxonomy", "taxid"),
]
_TYPE_KEYS = ["type", "entitytype", "category", "label"]
_NAME_KEYS = ["name", "conceptname", "preferredform", "preferredname"]
_SCORE_KEYS = ["score", "confidence"]
_KNOWN_KEYS = {
    *_ID_KEYS,
    *_TYPE_KEYS,
    *_NAME_KEYS,
    *_SCORE_KEYS,
    "components",
    "verbatimidentifier",
}


def parse_annotation(
    annotation: Record, text: str, index: dict[int, int] | None
) -> list[Described]:
    fragments = list_locations(annotation)
    if not fragments:
        return []
    if index is not None:
        if not all(offset in index for fragment in fragments for offset in fragment):
            raise ValueError("an offset is inside a character")
        fragments = [(index[start], index[end]) for start, end in fragments]
    if text:
        _check_text(annotation, fragments, text)
    field = _find_id(annotation)
    # PubTator writes a missing ID as Python prints it.
    ids = split_ids("" if field == "None" else field)
    verbatim = find_infon(annotation, ["verbatimidentifier"])
    components = find_infon(annotation, ["components"])
    mentions = [
        Mention(
            tuple(fragments),
            find_infon(annotation, _TYPE_KEYS).strip(),
            concept_id,
            find_infon(annotation, _NAME_KEYS),
            _parse_score(annotation),
            tuple(components.split(",")) if components else (),
        )
        for concept_id in ([verbatim] if verbatim else ids)
    ]
    return list(product(mentions, [_find_attributes(annotation)]))


def is_known_infon(key: str) -> bool:
    return simplify_key(key) in _KNOWN_KEYS


def _find_attributes(annotation: Record) -> dict[str, Any]:
    """The infons that give none of a mention's fields."""
    has_id = find_infon(annotation, _ID_KEYS)
    id_key = None if has_id else simplify_key(find_infon(annotation, _TYPE_KEYS))
    return parse_attributes(
        (key, value if isinstance(value, str) else json.dumps(value))
        for key, value in get_infons(annotation).items()
        if value is not None and not is_known_infon(key) and simplify_key(key) != id_key
    )


def _find_id(annotation: Record) -> str:
    # Some of NCBI's corpora name the infon after the entity type.
    own_key = simplify_key(find_infon(annotation, _TYPE_KEYS))
    return find_infon(annotation, _ID_KEYS if own_key in _KNOWN_KEYS else [*_ID_KEYS, own_key])


def _check_text(annotation: Record, fragments: list[tuple[int, int]], text: str) -> None:
    offsets = ",".join(f"{start}-{end}" for start, end in fragments)
    if max(end for _, end in fragments) > len(text):
        raise ValueError(
            f"the annotation at {offsets} ends after the text, which has {len(text)} characters"
        )
    stated, found = get_text(annotation), [text[start:end] for start, end in fragments]
    if not agrees(stated, found):
        raise ValueError(
            f"the annotation at {offsets} says {stated!r:.80}, but the text there is "
            f"{' ... '.join(found)!r:.80}"
        )


def _parse_score(annotation: Record) -> float:
    value = find_infon(annotation, _SCORE_KEYS)
    try:
        score = float(value)
    except ValueError:
        # Curated corpora have grades here, such as "high".
        return 1.0
    return score if math.isfinite(score) else 1.0


def find_unread(annotations: list[Record]) -> list[str]:
    faults = []
    if not all(map(list_locations, annotations)):
        faults.append("annotations that mark no text are left out")
    if not any(map(_find_id, annotations)):
        keys = {key for annotation in annotations for key in get_infons(annotation)}
        if unknown := sorted(key for key in keys if not is_known_infon(key)):
            faults.append(
                f"annotations have no concept ID. If it is in the infon {' or '.join(unknown)}, "
                'rename that to "identifier"'
            )
    return faults


def fits(annotation: Record, text: str) -> bool:
    try:
        parse_annotation(annotation, text, None)
    except ValueError:
        return False
    return True
