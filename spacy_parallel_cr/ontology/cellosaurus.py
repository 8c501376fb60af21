"""A reader for Cellosaurus in its text format, cellosaurus.txt."""

import io
import re
from collections import defaultdict
from pathlib import Path
from typing import IO

from ..errors import InputError
from ..io.identifiers import tidy
from .terms import Ontology, Scope, Term
from .xrefs import XrefCollector

# Two capitals and three spaces start a field. The lines of the preamble are indented.
_FIELD = re.compile(r"([A-Z]{2})   (.*)")
_VERSION = re.compile(r"\s*Version: (\S+)")


def parse_cellosaurus(file: IO[bytes], path: Path) -> Ontology:
    ontology = Ontology({}, {"file": path.name}, has_imports=False)
    fields: defaultdict[str, list[str]] = defaultdict(list)
    xrefs = XrefCollector()
    for number, line in enumerate(io.TextIOWrapper(file, encoding="utf-8-sig"), 1):
        if field := _FIELD.match(line):
            fields[field[1]].append(tidy(field[2]))
        elif line.rstrip() == "//":
            if len(fields["ID"]) != 1 or len(fields["AC"]) != 1:
                raise InputError(
                    f"{path}, line {number}: this entry needs one ID line and one AC line."
                )
            term = _make_term(fields, xrefs)
            ontology.terms[term.id] = term
            fields.clear()
        elif version := _VERSION.match(line):
            ontology.meta.setdefault("version", version[1])
    if fields or not ontology.terms:
        raise InputError(f"{path}: no entry, or no // after the last. Is the file cut short?")
    xrefs.assign(ontology.terms)
    return ontology


def _make_term(fields: defaultdict[str, list[str]], xrefs: XrefCollector) -> Term:
    term = Term(fields["AC"][0], fields["ID"][0])
    term.alt_ids = tuple(i for line in fields["AS"] for i in line.split("; "))
    # As in the OBO edition, whose synonyms are all RELATED.
    term.add_synonyms((name, Scope.RELATED) for line in fields["SY"] for name in line.split("; "))
    species = [line.partition(";")[0].replace("=", ":") for line in fields["OX"]]
    others = [line.replace("; ", ":", 1) for line in fields["DR"]]
    for target in species + others:
        xrefs.add(term.id, target)
    return term
