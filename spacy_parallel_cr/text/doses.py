"""Doses that are written with no space between them and the drug."""

import re

_UNIT = r"(?:[mnuµμ]g|mcg|m[lL]|mmol|mEq|IU|units?|M[GL]|MCG)"
_DOSE = re.compile(
    r"\d(?<![\d.,]\d)\d{0,5}+(?>(?:[.,/]\d{1,5}+){0,2})"
    rf"(?:(?P<unit>{_UNIT})| {_UNIT}\b(?!/[md]?[lL]\b)| ?[gU]\b|%)"
)
# Enough of a word to tell "aspirin81 mg" and "cefazolin1g" from "FGF2 ng" and "Cacna1g".
_DRUG = re.compile(r"[A-Za-z]{6}")


def find_missing_spaces(text: str) -> list[int]:
    """The offsets at which a dose touches a word: "metformin|500mg", "500mg|metformin"."""
    offsets = []
    for found in _DOSE.finditer(text):
        start, end = found.span()
        is_before_drug = found["unit"] and _DRUG.match(text, end)
        is_after_drug = (
            text[start - 1 : start].isalpha()
            if found["unit"]
            else _DRUG.fullmatch(text, max(start - 6, 0), start)
        )
        if is_after_drug and (is_before_drug or not text[end : end + 1].islower()):
            offsets.append(start)
        if is_before_drug:
            offsets.append(end)
    return offsets
