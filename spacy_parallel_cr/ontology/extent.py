"""Which of a file's terms belong to a set, and which are imports or another set's."""

from collections.abc import Collection, Iterable

from .terms import Ontology

MIN_SHARE = 0.01


def restrict(ontology: Ontology, set_name: str, former_ids: Collection[str] = ()) -> Ontology:
    """Leave out what is not the set's. `former_ids` are its concepts in an earlier release."""
    if not ontology.has_imports:
        return ontology
    names = {i.partition(":")[0].lower() for i in former_ids if ":" in i}
    prefixes = {term.prefix for term in ontology.terms.values()}
    own = {p for p in prefixes if p.lower() in names}
    own = own or {p for p in prefixes if p.lower() == set_name.lower()} or prefixes
    ids = {i for i, term in ontology.terms.items() if term.prefix in own}
    live = Ontology({i: t for i, t in ontology.terms.items() if i in ids and not t.obsolete})
    if former := live.terms.keys() & former_ids:
        # Some ontologies use namespaces to mark a term's origin, and then branches cross them.
        ids -= _find_foreign(_group_by_namespace(live), former) - live.descendants(former)
        ids -= _find_foreign(_group_by_root(live), former)
    terms = {i: term for i, term in ontology.terms.items() if i in ids}
    return Ontology(terms, ontology.meta)


def keep_branches(ontology: Ontology, branches: Iterable[str]) -> list[str]:
    """Those of an earlier release's declared branches that this file has too."""
    return [i for i in branches if i in ontology.terms and not ontology.terms[i].obsolete]


def _find_foreign(groups: Iterable[set[str]], former: set[str]) -> set[str]:
    """The terms that are only in large groups where the set had next to none."""
    own: set[str] = set()
    foreign: set[str] = set()
    for group in groups:
        is_own = len(group & former) >= MIN_SHARE * min(len(group), len(former))
        is_small = len(group) < MIN_SHARE * len(former)
        (own if is_own or is_small else foreign).update(group)
    return foreign - own if own else set()


def _group_by_namespace(ontology: Ontology) -> Iterable[set[str]]:
    groups: dict[str, set[str]] = {}
    for term in ontology.terms.values():
        if term.namespace:
            groups.setdefault(term.namespace, set()).add(term.id)
    return groups.values()


def _group_by_root(ontology: Ontology) -> Iterable[set[str]]:
    """The branches that no namespace tells apart. A term that stands alone is no branch."""
    terms, children = ontology.terms, ontology.list_children()
    if len({term.namespace for term in terms.values()} - {""}) > 1:
        return []
    roots = (i for i in terms if i in children and not any(p in terms for p in terms[i].parents))
    return (ontology.descendants([root], children) for root in roots)
