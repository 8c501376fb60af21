"""Some ontologies name nearly everything with one noun, as the Cell Ontology does with "cell"."""

from collections import Counter

from .selection import Selection
from .terms import Ontology

MIN_NAMES = 100
MIN_SHARE = 1 / 3


def select_names(ontology: Ontology) -> Selection:
    """Such a noun alone names no concept in particular, so it is not looked for."""
    names = [term.name for term in ontology.terms.values() if term.name and not term.obsolete]
    if len(names) < MIN_NAMES:
        return Selection()
    ((noun, count),) = Counter(name.split()[-1] for name in names).most_common(1)
    if count < MIN_SHARE * len(names) or not noun.isalpha():
        return Selection()
    return Selection(skip_names=f"^{noun}s?$")
