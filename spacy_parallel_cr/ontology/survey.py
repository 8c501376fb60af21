"""What a user may not expect of an ontology file: others' terms, and branches of another kind."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from .terms import Ontology

# A smaller file can be taken in at a glance.
MIN_TERMS = 100
MIN_BRANCH_TERMS = 10
# A branch with this share of the terms is what the ontology is about.
MAIN_SHARE = 0.8
# Branches are of different kinds if no more than this share of one's terms is in another too.
MAX_OVERLAP = 0.05
MAX_LISTED = 5


def survey_file(whole: Ontology, kept: Ontology) -> dict[str, Any]:
    """For a lexicon's meta, since one from the cache must tell the same. `kept` is the set's."""
    live = Ontology({i: t for i, t in kept.terms.items() if t.searched and not t.obsolete})
    survey: dict[str, Any] = {"kinds": _find_kinds(live)}
    if whole.has_imports:
        prefixes = _count_prefixes(live)
        survey["prefixes"] = prefixes.most_common() if len(prefixes) > 1 else []
        survey["left_out"] = [
            p for p in _count_prefixes(whole).most_common() if p[0] not in prefixes
        ]
    return {key: found for key, found in survey.items() if found}


def _count_prefixes(ontology: Ontology) -> Counter[str]:
    terms = ontology.terms.values()
    return Counter(t.prefix for t in terms if t.name and ":" in t.id and not t.obsolete)


def _find_kinds(ontology: Ontology) -> list[tuple[str, str, int]]:
    """The ID, name and size of the top branches, if they seem to hold different kinds of thing."""
    terms, children = ontology.terms, ontology.list_children()
    if len(terms) < MIN_TERMS:
        return []
    tops = [i for i, term in terms.items() if not any(p in terms for p in term.parents)]
    branches = _measure(ontology, tops, children)
    if len(branches) == 1:
        branches = _measure(ontology, children[next(iter(branches))], children)
        # Branches of like size below one root are the parts of one kind.
        if max(map(len, branches.values()), default=0) < MAIN_SHARE * len(terms):
            return []
    main, *others = branches.items() or [("", set())]
    apart = [(i, below) for i, below in others if len(below & main[1]) <= MAX_OVERLAP * len(below)]
    return [(i, terms[i].name, len(below)) for i, below in [main, *apart]] if apart else []


def _measure(
    ontology: Ontology, tops: list[str], children: Mapping[str, list[str]]
) -> dict[str, set[str]]:
    """The branches that are large enough to matter, largest first."""
    branches = ((top, ontology.descendants([top], children)) for top in tops if top in children)
    large = [(top, below) for top, below in branches if len(below) >= MIN_BRANCH_TERMS]
    return dict(sorted(large, key=lambda branch: -len(branch[1])))
