"""Read an ontology's naming conventions off its names."""

import re
from collections import Counter

from .selection import CAPITALISED, Selection
from .terms import Ontology

MIN_NAMES = 100
MIN_HEAD_SHARE = 1 / 3
MAX_GENUS_SHARE = 0.3
_BINOMIAL = re.compile(r"[A-Z][a-z]+ [a-z]")


def select_names(ontology: Ontology) -> Selection:
    names = [term.name for term in ontology.terms.values() if term.name and not term.obsolete]
    noun = _find_head_noun(names)
    return Selection(
        skip_names=f"(?i)^{noun}s?$" if noun else "",
        folds_capitals=_is_capitalised(names) and not _is_latin(names),
        restores_acronyms=True,
        has_phrasebook=True,
    )


def _find_head_noun(names: list[str]) -> str:
    """A noun that ends most names, as "cell" in the Cell Ontology, is no concept in particular."""
    if len(names) < MIN_NAMES:
        return ""
    ((noun, count),) = Counter(name.split()[-1] for name in names).most_common(1)
    return noun if count >= MIN_HEAD_SHARE * len(names) and noun.isalpha() else ""


def _is_capitalised(names: list[str]) -> bool:
    """As in HPO and MeSH, where a capital does not mark a proper name."""
    return sum(bool(CAPITALISED.match(name)) for name in names) >= len(names) / 2


def _is_latin(names: list[str]) -> bool:
    """A taxonomy's names start with a genus, which seldom occurs later in any name."""
    firsts = [name.split()[0].lower() for name in names if _BINOMIAL.match(name)]
    if len(firsts) < max(len(names) / 2, 10 * MIN_NAMES):
        return False
    later = {word for name in names for word in name.split()[1:]}
    return sum(word in later for word in firsts) < MAX_GENUS_SHARE * len(firsts)
