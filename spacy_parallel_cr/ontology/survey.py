"""What a user may not expect of an ontology file: others' terms, and branches of another kind."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from .lexicon import Lexicon
from .terms import Ontology

# A smaller file can be taken in at a glance.
MIN_TERMS = 100
MIN_BRANCH_TERMS = 10
# A branch with this share of the terms is what the ontology is about.
MAIN_SHARE = 0.75
# Branches are of different kinds if no more than this share of one's terms is in another too.
MAX_OVERLAP = 0.05
# More roots than this are the chapters of one list.
MAX_KINDS = 8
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


def describe_survey(set_name: str, lexicon: Lexicon, under: bool, not_under: bool) -> str:
    """What to tell the user, if anything. The flags say which options they gave for this set."""
    survey, notes = lexicon.meta.get("survey", {}), []
    is_narrowed = under or bool(lexicon.declared_branches)
    if left_out := survey.get("left_out"):
        listed = _join([f"{prefix} ({size:,})" for prefix, size in left_out])
        notes.append(f"{set_name} leaves out the terms that its file imports: {listed}.")
    if not is_narrowed and (prefixes := survey.get("prefixes")):
        listed = _join([f"{prefix} ({size:,})" for prefix, size in prefixes])
        notes.append(
            f"{set_name} reports the terms of several ontologies: {listed}. To keep one, name the "
            f"set after its prefix, as in --ontology {prefixes[0][0]}=FILE, or use --under ID."
        )
    if not is_narrowed and not not_under and (kinds := survey.get("kinds")):
        listed = _join([f"{name} ({root}, {size:,} terms)" for root, name, size in kinds])
        notes.append(
            f"{set_name} reports branches of different kinds: {listed}. Choose with --under ID or "
            f"--not-under ID, as in --under {kinds[0][0]}."
        )
    return f"{lexicon.meta['source'].get('file')}: {' '.join(notes)}" if notes else ""


def _join(entries: Sequence[str]) -> str:
    n_more = len(entries) - MAX_LISTED
    return ", ".join(entries[:MAX_LISTED]) + (f" and {n_more} more" if n_more > 0 else "")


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
    has_few_roots = 1 < len(branches) <= MAX_KINDS
    if len(branches) == 1:
        branches = _measure(ontology, children[next(iter(branches))], children)
    if len(branches) < 2:
        return []
    main, *others = branches.items()
    has_namespaces = len({terms[top].namespace for top in branches} - {""}) == len(branches)
    # Otherwise, branches of like size are the parts of one kind.
    if not (has_few_roots or has_namespaces or len(main[1]) >= MAIN_SHARE * len(terms)):
        return []
    apart = [(i, below) for i, below in others if len(below & main[1]) <= MAX_OVERLAP * len(below)]
    return [(i, terms[i].name, len(below)) for i, below in [main, *apart]] if apart else []


def _measure(
    ontology: Ontology, tops: list[str], children: Mapping[str, list[str]]
) -> dict[str, set[str]]:
    """The branches that are large enough to matter, largest first."""
    branches = ((top, ontology.descendants([top], children)) for top in tops if top in children)
    large = [(top, below) for top, below in branches if len(below) >= MIN_BRANCH_TERMS]
    return dict(sorted(large, key=lambda branch: -len(branch[1])))
