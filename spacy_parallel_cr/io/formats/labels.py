"""IDs and set names in formats whose fields cannot hold every character."""

import re
from urllib.parse import quote, unquote

from ...mentions import Mention

NO_ID = "-1"
_UNSAFE_IN_FIELD = re.compile(r"^#|%(?=[\dA-Fa-f]{2})|[\s|;,+\x00-\x1f\ufeff]")
_UNSAFE_IN_FILE_NAME = re.compile(r'^\.|[%/\\:*?"<>|\x00-\x1f]')
# tmVar spells one variant with bars, as in c|SUB|C|435|T.
_VARIANT = re.compile(r"\|(SUB|DEL|INS|INDEL|DUP|FS)\|")
_CURIE = re.compile(r"[A-Za-z][\w.]*:\S+")


def escape_field(label: str) -> str:
    return _UNSAFE_IN_FIELD.sub(lambda found: quote(found[0], ""), label)


def escape_file_name(name: str) -> str:
    return _UNSAFE_IN_FILE_NAME.sub(lambda found: quote(found[0], "").replace(".", "%2E"), name)


def split_ids(field: str) -> list[str]:
    """The concept IDs of one annotation, or one empty ID if it has none."""
    parts = [field] if _VARIANT.search(field) else re.split(r"[|;,+]", field)
    ids = [unquote(part.strip()) for part in parts if part.strip() not in ("", "-", "_", NO_ID)]
    return list(dict.fromkeys(ids)) or [""]


def render_id(concept_id: str) -> str:
    """What `split_ids` reads as this one ID."""
    is_variant = _VARIANT.search(concept_id) and not re.search(r"[\s%]", concept_id)
    return concept_id if is_variant else escape_field(concept_id) or NO_ID


def is_curie(label: str) -> bool:
    return bool(_CURIE.fullmatch(label))


def name_type(mention: Mention) -> str:
    """The entity type, for a format that requires one."""
    return escape_field(mention.set or "Concept").replace(":", "%3A")
