"""The ways to read a string: as it is written, and without what adds nothing to it."""

import re
from collections.abc import Iterator
from enum import IntEnum

from .words import DENIALS

_FILLERS = re.compile(
    r"""(?ix)(?<![\w-])(
    n\.?o\.?s\.? | nec | not\ (otherwise\ specified|elsewhere\ classified) | unspecified | unspec\.?
    | uncomplicated | without\ (mention\ of\ )?complications?
    | samples? | specimens? | biops(y|ies) | tissues? | (tablet|capsule|injection)s?
    | ^(diagnosis|dx|history|hx)(\ of|:) | ^patients?\ with | patients?$
    | \d+([.,]\d+)?\ ?(mg|mcg|[uµμ]g|ml|iu)(/\w+)?
    )(?![\w-])"""
)
# SNOMED CT's tags, and an abbreviation beside its name.
_TAGS = re.compile(
    r" \((?:(?i:disorder|disease|finding|morphologic abnormality|substance|product|organism"
    r"|body structure|cell)|(?!NO\b|NEG\b)[A-Z][A-Z\d]{1,5}s?)\)$"
)
_DEFINED = re.compile(r"[A-Z][A-Z\d]{1,5}s? \(([^()]+ [^()]+)\)")
is_denied = re.compile(rf"(?i)\b({'|'.join(DENIALS.split())})\b").search
# In a set of genes or cell lines, where the species is given apart.
_KINDS = re.compile(r"(?i)[ -](genes?|proteins?|mrnas?|cells?|cell lines?)$")
# Any other remark, but not the brackets of "poly(A)".
_ASIDE = re.compile(r" [(\[]([^()\[\]]+)[)\]](?!\w)")
# What programs write for a missing value.
MISSING = {"NA", "N/A", "na", "nan", "NaN", "NAN", "ND", "null", "NULL", "None"}
# What a table has in the place of a value.
is_placeholder = re.compile(
    r"(?i)\W*(n/?a|nan|n\.[ad]\.?|nd|null|nil|none|no|yes|true|false|unknown|other|missing"
    r"|unspecified|not (applicable|available|known|reported|specified|provided|collected)"
    r"|\d+([.,]\d+)?)?\W*"
).fullmatch


class Trim(IntEnum):
    NOTHING = 0
    FILLERS = 1
    ASIDES = 2
    # What is left is the last aside: "metformin" of "Glucophage (metformin)".
    ALL_BUT_ASIDE = 3
    # Of a species, before a gene's symbol.
    PREFIX = 4


def list_readings(text: str, has_species: bool) -> dict[str, Trim]:
    readings: dict[str, Trim] = {text: Trim.NOTHING}
    for part, trim in _cut(text):
        part = " ".join(_FILLERS.sub(" ", part).split()).strip(" ,;:.")
        part = _KINDS.sub("", part) if has_species else part
        if not is_placeholder(part):
            readings.setdefault(part, trim)
    return readings


def _cut(text: str) -> Iterator[tuple[str, Trim]]:
    text = re.sub(r" [(\[] *[)\]]", "", _FILLERS.sub(" ", _TAGS.sub("", text))).strip()
    yield (found[1] if (found := _DEFINED.fullmatch(text)) else text), Trim.FILLERS
    if (asides := _ASIDE.findall(text)) and not any(map(is_denied, asides)):
        yield _ASIDE.sub("", text), Trim.ASIDES
        if not is_denied(text):
            yield asides[-1], Trim.ALL_BUT_ASIDE
