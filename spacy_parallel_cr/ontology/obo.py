"""A reader for OBO files. It parses only the tags that we use, so others cannot break it."""

import io
import re
from pathlib import Path
from typing import IO

from ..errors import InputError
from .terms import Ontology, Scope, Term
from .xrefs import XrefCollector

_SYNONYM = re.compile(r'"((?:[^"\\]|\\.)*)"\s*(\w*)')
_TRAILER = re.compile(r"\s+(?:!\s.*|\{[\w:/.#-]+\s*=.*\}(?:\s+!.*)?)$")
_XREF = re.compile(r'\A\s*((?:[^\s\\"{!]+|\\.)*)(.*)')
_SOURCE = re.compile(r'source="([^"]*)"')
_ESCAPE = re.compile(r"\\(.)")
_SCOPES = {scope.name: scope for scope in (Scope.EXACT, Scope.NARROW, Scope.RELATED, Scope.BROAD)}
# OBO 1.0 has the scope in the tag.
_SYNONYM_TAGS = {"synonym": Scope.RELATED} | {f"{k.lower()}_synonym": v for k, v in _SCOPES.items()}
_HEADER_TAGS = {"data-version": "version", "date": "date", "default-namespace": "namespace"}
_TERM_TAGS = {"id", "name", "namespace", "comment", "is_a", "intersection_of", "alt_id"} | {
    "is_obsolete",
    "replaced_by",
    *_SYNONYM_TAGS,
}


def parse_obo(file: IO[bytes], path: Path) -> Ontology:
    meta = {"file": path.name}
    stanzas: list[tuple[int, Term]] = []
    xrefs = XrefCollector()
    term = None
    in_header = True
    for number, line in enumerate(io.TextIOWrapper(file, encoding="utf-8-sig"), 1):
        tag, _, value = line.partition(":")
        tag = tag.strip().lower()
        if tag.startswith("["):
            in_header = False
            term = Term("") if tag.startswith("[term]") else None
            if term:
                stanzas.append((number, term))
        elif term and tag in _TERM_TAGS and (value := value.strip()):
            try:
                _read_tag(term, tag, value)
            except ValueError as error:
                raise InputError(f"{path}, line {number}: {error}") from None
        elif term and tag == "xref":
            target, rest = _XREF.findall(value)[0]
            xrefs.add(term.id, _unescape(target), _SOURCE.findall(rest))
        elif term and tag == "property_value" and len(words := value.split()) > 1:
            xrefs.add_match(term.id, words[0], _unescape(words[1].strip('"')))
        elif in_header and tag in _HEADER_TAGS:
            meta[_HEADER_TAGS[tag]] = value.strip()
        elif in_header:
            xrefs.declare(tag, value)
    if not stanzas:
        raise InputError(f"{path}: no [Term] stanza found. Give an ontology in OBO format.")
    default_namespace = meta.pop("namespace", "")
    terms: dict[str, Term] = {}
    for number, term in stanzas:
        if not term.id:
            raise InputError(f"{path}, line {number}: this [Term] has no id.")
        term.namespace = term.namespace or default_namespace
        if terms.setdefault(term.id, term) is not term:
            _merge(terms[term.id], term)
    xrefs.assign(terms)
    return Ontology(terms, meta)


def _read_tag(term: Term, tag: str, value: str) -> None:
    if tag in _SYNONYM_TAGS:
        found = _SYNONYM.match(value)
        if not found:
            raise ValueError(f'expected a synonym in double quotes, as "text" EXACT: {value[:60]}')
        scope = _SCOPES.get(found[2].upper(), _SYNONYM_TAGS[tag])
        term.synonyms += ((_unescape(found[1]), scope),)
        return
    if "!" in value or "{" in value:
        value = _TRAILER.sub("", value)
    if tag in ("name", "namespace", "comment"):
        setattr(term, tag, _unescape(value))
        return
    words = value.partition("!")[0].split() or [""]
    first = _unescape(words[0])
    if tag == "id":
        if term.id:
            raise ValueError(f"a second id in the stanza of {term.id}. Is a [Term] line missing?")
        term.id = first
    elif tag == "is_a" or (tag == "intersection_of" and len(words) == 1):
        # With no relation, intersection_of names the genus of a logical definition.
        if first and first not in term.parents:
            term.parents += (first,)
    elif tag == "alt_id":
        term.alt_ids += (first,)
    elif tag == "is_obsolete":
        term.obsolete = first.lower() == "true"
    elif tag == "replaced_by":
        term.replaced_by = term.replaced_by or first


def _unescape(value: str) -> str:
    if "\\" in value:
        value = _ESCAPE.sub(lambda found: " " if found[1] in "ntW" else found[1], value)
    return " ".join(value.split())


def _merge(term: Term, other: Term) -> None:
    """OBO lets several stanzas describe one term."""
    if term.name and other.name and other.name != term.name:
        term.synonyms += ((other.name, Scope.EXACT),)
    term.name = term.name or other.name
    term.synonyms += other.synonyms
    term.parents = tuple(dict.fromkeys(term.parents + other.parents))
    term.alt_ids += other.alt_ids
    term.obsolete |= other.obsolete
    term.replaced_by = term.replaced_by or other.replaced_by
