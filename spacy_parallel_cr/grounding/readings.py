"""The ways to read a string: as it is written, and without what adds nothing to it."""

import re
from collections.abc import Iterator
from enum import IntEnum

_FILLERS = re.compile(
    r"""(?ix)(?<![\w-])(
    n\.?o\.?s\.? | nec | not\ (otherwise\ specified|elsewhere\ classified) | unspecified | unspec\.?
    | samples? | specimens? | biops(y|ies) | tissues? | (tablet|capsule|injection)s?
    | ^(diagnosis|dx|history|hx)(\ of|:) | ^patients?\ with | patients?$
    | \d+([.,]\d+)?\ ?(mg|mcg|[uµμ]g|ml|iu)(/\w+)?
    )(?![\w-])"""
)
# In a set of genes or cell lines, where the species is given apart.
_KINDS = re.compile(r"(?i)[ -](genes?|proteins?|mrnas?|cells?|cell lines?)$")
# "(disorder)" and "[NOS]", but not the brackets of "poly(A)".
_ASIDE = re.compile(r" [(\[]([^()\[\]]+)[)\]](?!\w)")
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
    # What is left is the last aside: "myocardial infarction" of "MI (myocardial infarction)".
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
    yield re.sub(r" [(\[] *[)\]]", "", _FILLERS.sub(" ", text)), Trim.FILLERS
    if asides := _ASIDE.findall(text):
        yield _ASIDE.sub("", text), Trim.ASIDES
        yield asides[-1], Trim.ALL_BUT_ASIDE
