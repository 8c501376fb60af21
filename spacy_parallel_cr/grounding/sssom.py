"""Matches as SSSOM, the Simple Standard for Sharing Ontological Mappings, in its TSV form."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version
from urllib.parse import quote

from ..io.formats.rows import render_row
from ..io.identifiers import NAMESPACES, OBO, local_name
from .engine import Match
from .kinds import Kind

TOOL = "spacy-parallel-cr"
COLUMNS = (
    *("subject_id", "subject_label", "subject_type", "predicate_id", "object_id", "object_label"),
    *("mapping_justification", "confidence", "comment"),
)
# A string has no ID of its own, and some readers need one.
_SUBJECT, _NO_PREFIX = "STRING", "ID"
_PREFIXES = {
    _SUBJECT: "urn:sha256:",
    "semapv": "https://w3id.org/semapv/vocab/",
    "skos": "http://www.w3.org/2004/02/skos/core#",
}
# The subject is the string. If that is a narrow synonym, its concept is broader than it.
_PREDICATES = {
    Kind.NAME.label: "skos:exactMatch",
    Kind.SYNONYM.label: "skos:exactMatch",
    Kind.NARROW_SYNONYM.label: "skos:broadMatch",
    Kind.BROAD_SYNONYM.label: "skos:narrowMatch",
    Kind.RELATED_SYNONYM.label: "skos:relatedMatch",
}
_CURIE = re.compile(r"([A-Za-z_][\w.-]*):(?!//)(.+)", re.ASCII)


def render_sssom(found: Mapping[str, Sequence[Match]]) -> Iterator[str]:
    """A row for each string and match. A string with none is left out."""
    prefixes, rows = dict(_PREFIXES), []
    for text, matches in found.items():
        subject = f"{_SUBJECT}:{hashlib.sha256(text.encode(errors='replace')).hexdigest()}"
        for match in matches:
            predicate = _PREDICATES.get(match.kind, "skos:closeMatch")
            concept = _to_curie(match.id, prefixes), match.name
            reasons = "semapv:LexicalMatching", match.score, f"{match.set}: {match.kind}"
            rows.append(
                render_row([subject, text, "rdfs literal", predicate, *concept, *reasons], "\t")
            )
    about = {
        "mapping_set_id": f"urn:sha256:{hashlib.sha256(ascii(rows).encode()).hexdigest()}",
        "license": "https://w3id.org/sssom/license/unspecified",
        "mapping_tool": TOOL,
        "mapping_tool_version": version(TOOL),
    }
    # The header is YAML, which reads JSON's strings.
    yield "#curie_map:\n"
    yield from (f"#  {json.dumps(p)}: {json.dumps(iri)}\n" for p, iri in sorted(prefixes.items()))
    yield from (f"#{key}: {json.dumps(value)}\n" for key, value in about.items())
    yield render_row(COLUMNS, "\t")
    yield from rows


def _to_curie(concept_id: str, prefixes: dict[str, str]) -> str:
    """It declares the prefix. One that is not known is taken for the OBO Foundry's."""
    if found := _CURIE.fullmatch(re.sub("^CVCL_", "CVCL:", concept_id)):
        prefix, local = found.groups()
        prefixes.setdefault(prefix, NAMESPACES.get(prefix, f"{OBO}{prefix}_"))
    elif "://" in concept_id and (local := local_name(concept_id)):
        namespace, declared = concept_id.removesuffix(local), {v: k for k, v in prefixes.items()}
        prefix = declared.get(namespace, f"NS{len(prefixes)}")
        prefixes[prefix] = namespace
    else:
        prefix, local = _NO_PREFIX, concept_id
        prefixes.setdefault(prefix, "urn:id:")
    return f"{prefix}:{quote(local, safe='%')}"
