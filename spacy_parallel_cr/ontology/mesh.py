"""A reader for MeSH's descriptors and supplementary records, in NLM's XML."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from lxml import etree

from ..errors import InputError
from ..io.identifiers import tidy
from .terms import Ontology, Scope, Term

# Each kind of record, with the paths of its ID and name.
_RECORDS = {
    "DescriptorRecord": ("DescriptorUI", "DescriptorName/String"),
    "SupplementalRecord": ("SupplementalRecordUI", "SupplementalRecordName/String"),
}
_MAPPED_HEADINGS = "HeadingMappedToList/HeadingMappedTo/DescriptorReferredTo/DescriptorUI"
# A relation says what its second concept is to its first.
_RELATIONS = {"NRW": Scope.NARROW, "BRD": Scope.BROAD}
_CONVERSES = {"NRW": Scope.BROAD, "BRD": Scope.NARROW}
_TRADE_NAME_OR_LAB_CODE = ("TRD", "LAB")
# A list, or a systematic name such as "Benzene, 1-chloro-", is not turned round.
_NOT_INVERTED = re.compile(r", (and|or) |-(,|$)")


def parse_mesh(file: IO[bytes], path: Path) -> Ontology:
    terms: dict[str, Term] = {}
    records = etree.iterparse(file, tag=list(_RECORDS), resolve_entities=False, no_network=True)
    try:
        for _, record in records:
            term = _read_record(record, path)
            terms[term.id] = term
            record.clear()
            while record.getprevious() is not None:
                del record.getparent()[0]
    except etree.XMLSyntaxError as error:
        raise InputError(f"{path}: cannot be read as MeSH XML: {error}") from None
    if not terms:
        raise InputError(f"{path}: no MeSH record found. Give NLM's desc or supp file.")
    _link_trees([term for term in terms.values() if not term.comment.startswith("SCRClass")])
    meta = {"file": path.name}
    # Only the file's name tells the year.
    if year := re.match(r"(?:desc|supp)(\d{4})\b", path.name):
        meta["version"] = year[1]
    return Ontology(terms, meta, has_imports=False)


def _read_record(record: etree._Element, path: Path) -> Term:
    code, name = (tidy(record.findtext(field, "")) for field in _RECORDS[record.tag])
    if not code or not name:
        raise InputError(f"{path}, line {record.sourceline}: this record lacks its ID or name.")
    term = Term(f"MESH:{code}", name)
    names = [(name, Scope.EXACT), *_read_entry_terms(record)]
    term.add_synonyms([*names, *((_uninvert(text), scope) for text, scope in names)])
    if record.tag == "DescriptorRecord":
        term.comment = " ".join(_read_texts(record, "TreeNumberList/TreeNumber"))
    else:
        term.comment = f"SCRClass={record.get('SCRClass', '1')}"
        # A star marks the main heading.
        headings = (f"MESH:{text.lstrip('*')}" for text in _read_texts(record, _MAPPED_HEADINGS))
        term.parents = tuple(dict.fromkeys(headings))
    return term


def _read_texts(record: etree._Element, field: str) -> list[str]:
    return [tidy(node.text) for node in record.iterfind(field) if node.text]


def _read_entry_terms(record: etree._Element) -> Iterator[tuple[str, Scope]]:
    scopes = _read_scopes(record)
    for concept in record.iterfind("ConceptList/Concept"):
        is_preferred = concept.get("PreferredConceptYN") == "Y"
        scope = scopes.get(concept.findtext("ConceptUI"), Scope.RELATED)
        for entry in concept.iterfind("TermList/Term"):
            if entry.get("IsPermutedTermYN") != "Y":
                is_exact = is_preferred or entry.get("LexicalTag") in _TRADE_NAME_OR_LAB_CODE
                yield entry.findtext("String", ""), Scope.EXACT if is_exact else scope


def _read_scopes(record: etree._Element) -> dict[str | None, Scope]:
    """What each of a record's other concepts is to its preferred one."""
    scopes = {}
    for concept in record.iterfind("ConceptList/Concept[@PreferredConceptYN='Y']"):
        preferred = concept.findtext("ConceptUI")
        for relation in record.iter("ConceptRelation"):
            first, second = relation.findtext("Concept1UI"), relation.findtext("Concept2UI")
            kind = relation.get("RelationName", "")
            if first == preferred:
                scopes[second] = _RELATIONS.get(kind, Scope.RELATED)
            elif second == preferred:
                scopes[first] = _CONVERSES.get(kind, Scope.RELATED)
    return scopes


def _uninvert(name: str) -> str:
    """Give "Type 2 Diabetes Mellitus" for "Diabetes Mellitus, Type 2"."""
    if ", " not in name or _NOT_INVERTED.search(name):
        return name
    return " ".join(reversed(name.split(", ")))


def _link_trees(descriptors: list[Term]) -> None:
    owners = {number: term.id for term in descriptors for number in term.comment.split()}
    for term in descriptors:
        above = (owners.get(number.rpartition(".")[0]) for number in term.comment.split())
        term.parents = tuple(
            dict.fromkeys(parent for parent in above if parent and parent != term.id)
        )
