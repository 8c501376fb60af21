"""IDs and set names in formats whose fields cannot hold every character."""

import re
from urllib.parse import quote, unquote

from ...mentions import Mention

NO_ID = "-1"
_UNSAFE_IN_FIELD = re.compile(r"^#|%(?=[\dA-Fa-f]{2})|[\s|;,+\x00-\x1f\ufeff]")
_UNSAFE_IN_FILE_NAME = re.compile(r'^\.|[%/\\:*?"<>|\x00-\x1f]')
# PubTator says several things about one variant: tmVar:p|SUB|V|600|E;HGVS:p.V600E;RS#:113488022.
_DESCRIBED_VARIANT = re.compile(r"^tmVar:|;(VariantGroup|Corresponding(Gene|Species)|RS#|CA#):")
# tmVar spells a variant with bars, as in c|SUB|C|435|T, and may leave out the first letter.
_TMVAR_ID = r"(?:[cgmnpr]\|\w+|\|(?:SUB|DEL|INS|INDEL|DUP|FS|Allele))\|(?:[^;,]|,(?=\d))*"
# HGVS has a plus in an intron's position, and semicolons between an allele's changes.
_HGVS_ID = r"(?:HGVS:|(?:[\w.()]+:)?[cgmnpr]\.)(?:\[[^][]*\]|\(;\)|\+(?=[\d?])|;(?=\[)|[^|;,+])+"
_ONE_ID = re.compile(rf"{_TMVAR_ID}|{_HGVS_ID}|[^|;,+\s][^|;,+]*")
_CURIE = re.compile(r"[A-Za-z][\w.]*:\S+")


def escape_field(label: str) -> str:
    return _UNSAFE_IN_FIELD.sub(lambda found: quote(found[0], ""), label)


def escape_file_name(name: str) -> str:
    return _UNSAFE_IN_FILE_NAME.sub(lambda found: quote(found[0], "").replace(".", "%2E"), name)


def split_ids(field: str) -> list[str]:
    """The concept IDs of one annotation, or one empty ID if it has none."""
    parts = [field] if _DESCRIBED_VARIANT.search(field) else _ONE_ID.findall(field)
    ids = [unquote(part.strip()) for part in parts if part.strip() not in ("", "-", "_", NO_ID)]
    return list(dict.fromkeys(ids)) or [""]


def render_id(concept_id: str) -> str:
    """What `split_ids` reads as this one ID."""
    is_plain = re.fullmatch(r"[!-~]+", concept_id) and split_ids(concept_id) == [concept_id]
    return concept_id if is_plain else escape_field(concept_id) or NO_ID


def is_curie(label: str) -> bool:
    return bool(_CURIE.fullmatch(label))


def name_type(mention: Mention) -> str:
    """The entity type, for a format that requires one."""
    return escape_field(mention.set or "Concept").replace(":", "%3A")
