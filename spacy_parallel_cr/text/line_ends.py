"""Words that typesetting has broken, as in text copied from a PDF."""

import re

from .normalise import SOFT_HYPHEN

_BREAK = rf"[-\u2010{SOFT_HYPHEN}](?<=\S.) ?\r?\n {{0,8}}+"
_ANY_BREAK = re.compile(_BREAK)
_ODD_LINE_END = re.compile(r"\n(?<![\w.\n]\n)")
_BROKEN_WORD = re.compile(rf"(?<![^\W_])([^\W\d_]{{2,}}+)({_BREAK})(?=([^\W\d_]{{2,}}+))")
# The hyphen of "insulin-like" stays. So does the space of "pre- and postnatal".
_BROKEN_COMPOUND = re.compile(rf"{_BREAK}(?=[^\W_])(?!(?:and|or|to) )")
# These ligatures end no word, and are often copied with a space after them.
_LIGATURES = "\ufb01\ufb02\ufb03\ufb04"
_AFTER_LIGATURE = re.compile(rf"([{_LIGATURES}]) (?=[a-z])")
_WORD = re.compile(r"[^\W\d]+")

# Words that a hyphen of its own follows, and words that one comes before.
_HEADS = frozenset(
    """alpha beta delta double dose gamma half high kappa long low non self short single small
    well wild""".split()  # noqa: SIM905
)
_TAILS = frozenset(
    """acid activated activating associated based bearing binding bound cell cells chain coated
    conjugated containing controlled converting coupled deficient dependent depleted derived
    directed dose driven encoding enriched exposed expressing fed free gated independent induced
    inducible inducing infected injected interacting labeled labelled like linked loaded mediated
    mutant negative null onset positive producing protein reactive receptor refractory regulated
    related releasing resistant responsive rich secreting selective sensitive specific stimulated
    stimulating tagged targeted terminal transfected treated""".split()  # noqa: SIM905
)
# What makes one word even with those: "in|dependent", "immuno|deficient".
_PREFIX = re.compile(r"[a-z]{2}|dis|down|hyper|inter|over|pre|sub|under|.*o")


def mend_words(text: str) -> str:
    """The text with soft hyphens in the place of each break inside a word or a compound."""
    # A search for one character is many times as quick as a pattern's.
    if not text.isascii() and any(ligature in text for ligature in _LIGATURES):
        text = _AFTER_LIGATURE.sub(rf"\1{SOFT_HYPHEN}", text)
    if "\n" not in text or not (_ODD_LINE_END.search(text) and _ANY_BREAK.search(text)):
        return text
    # The parts of a broken word are no evidence of how the text writes it.
    unbroken = set(_WORD.findall(_ANY_BREAK.sub("_", text).lower()))

    def mend(found: re.Match[str]) -> str:
        head, gap, tail = found.groups()
        is_one_word = gap[0] == SOFT_HYPHEN or _is_one_word(head, tail, unbroken)
        return head + SOFT_HYPHEN * len(gap) if is_one_word else found[0]

    text = _BROKEN_WORD.sub(mend, text)
    return _BROKEN_COMPOUND.sub(lambda found: found[0][0].ljust(len(found[0]), SOFT_HYPHEN), text)


def _is_one_word(head: str, tail: str, unbroken: set[str]) -> bool:
    word = head + tail
    # Symbols keep their hyphens: "BCR-ABL", "Epstein-Barr", "DNA-binding".
    if not (word[1:].islower() or (word.isupper() and len(word) >= 8)):
        return False
    head, tail = head.lower(), tail.lower()
    if head + tail in unbroken:
        return True
    if tail in ("and", "or"):
        return head + tail == "ligand"
    is_compound = tail in _TAILS or {head, tail} <= unbroken
    return head not in _HEADS and (not is_compound or bool(_PREFIX.fullmatch(head)))
