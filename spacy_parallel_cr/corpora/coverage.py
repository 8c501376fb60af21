"""Sort a corpus's mentions into annotation sets, by the ontologies that have their IDs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property

from ..arrays import Array
from ..io.document import Document
from ..io.identifiers import complete_id
from ..mentions import Mention
from ..ontology.hierarchy import Hierarchy
from ..ontology.lexicon import Lexicon
from ..ontology.terms import Ontology

KEPT, COMPLETED, UPDATED = "ID as given", "Prefix changed", "ID replaced"
UNKNOWN, MISSING, SHARED = "ID not in ontology", "No ID", "Several IDs"
OUTCOMES = (KEPT, COMPLETED, UPDATED, UNKNOWN, MISSING, SHARED)
# For each set, how many of its mentions had each outcome.
Report = dict[str, Counter[str]]


class _Resolver:
    """Finds an ontology's live term for an ID as a corpus writes it."""

    def __init__(self, ontology: Ontology) -> None:
        self._terms = ontology.terms
        self._main_ids = {alt: term.id for term in self._terms.values() for alt in term.alt_ids}
        self._main_ids |= {concept_id: concept_id for concept_id in self._terms}
        self._prefixes = Counter(_split(concept_id)[0] for concept_id in self._main_ids)
        self._by_parts = {_split(concept_id): concept_id for concept_id in self._main_ids}

    def resolve(self, written: str) -> tuple[str, str]:
        """The live ID, or "" if there is none, and the outcome."""
        prefix, local = _split(written)
        # A bare number belongs to the ontology's own prefix, and not to that of an import.
        others = [""] if prefix else [self._prefixes.most_common(1)[0][0]]
        keys = ((some, local) for some in (prefix, *others))
        spelt = written if written in self._main_ids else None
        spelt = spelt or next((self._by_parts[key] for key in keys if key in self._by_parts), "")
        current, seen = self._main_ids.get(spelt, ""), set()
        while current and self._terms[current].obsolete:
            seen.add(current)
            current = self._main_ids.get(self._terms[current].replaced_by, "")
            current = "" if current in seen else current
        if not current:
            return "", UNKNOWN
        return current, UPDATED if current != spelt else KEPT if spelt == written else COMPLETED


class LexiconResolver:
    """As `_Resolver`, for a set of a pipeline."""

    def __init__(self, set_name: str, lexicon: Lexicon, takes_numbers: bool = True) -> None:
        self._set, self._hierarchy = set_name, Hierarchy(lexicon)
        self._takes_numbers = takes_numbers

    def resolve(self, written: str) -> tuple[str, str]:
        if not written or (written.isdecimal() and not self._takes_numbers):
            return "", UNKNOWN
        lexicon, spelt = self._hierarchy.lexicon, complete_id(self._set, written)
        if spelt.isdecimal() and len(prefixes := lexicon.sample_prefixes()) == 1:
            spelt = ":".join(filter(None, [*prefixes, spelt]))
        number = self._hierarchy.find_current(spelt)
        # A lexicon also has records of what its sets import, and may serve several sets.
        if number < 0 or (len(lexicon.plain_checks) and not self._has_concepts[number]):
            return "", UNKNOWN
        concept_id = lexicon.label(self._set, number)[0]
        return concept_id, KEPT if concept_id == written else COMPLETED

    @cached_property
    def _has_concepts(self) -> Array:
        return self._hierarchy.lexicon.has_concepts(self._set)


def _split(concept_id: str) -> tuple[str, str]:
    """The prefix in lower case, and the rest."""
    prefix, _, local = concept_id.rpartition(":")
    return prefix.lower(), local


def assign_sets(
    documents: Iterable[Document], ontologies: Mapping[str, Ontology | LexiconResolver]
) -> tuple[list[Document], Report]:
    """Give each mention that an ontology covers that ontology's set and its spelling of the ID.

    A mention that none covers goes with most others of its type, and keeps its ID as written.
    If most are not covered, they stay a set of their own.
    """
    documents = list(documents)
    resolvers = {
        name: _Resolver(own) if isinstance(own, Ontology) else own
        for name, own in ontologies.items()
    }
    labels = Counter((m.set, m.id) for document in documents for m in document.mentions)
    covered: dict[tuple[str, str], tuple[str, str, str]] = {}
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for kind, written in labels:
        for name in [kind] if kind in resolvers else resolvers:
            concept_id, outcome = resolvers[name].resolve(written)
            if concept_id:
                covered[kind, written] = name, concept_id, outcome
                break
    # A gene's number can be a taxon's too, so numbers count only if most of the type's are known.
    numbers = [label for label in labels if label[1].isdecimal()]
    balance: Counter[str] = Counter()
    for kind, written in numbers:
        balance[kind] += 1 if (kind, written) in covered else -1
    for kind, written in numbers:
        if balance[kind] <= 0 and kind not in resolvers:
            covered.pop((kind, written), None)
    for (kind, written), count in labels.items():
        if written:
            votes[kind][covered.get((kind, written), (kind,))[0]] += count
    report: Report = defaultdict(Counter)

    def choose_set(kind: str) -> str:
        return max(votes[kind], key=lambda name: (votes[kind][name], name != kind), default=kind)

    def assign(mention: Mention) -> Mention:
        name = choose_set(mention.set)
        outcome = MISSING if not mention.id else UNKNOWN if name in ontologies else KEPT
        name, concept_id, outcome = covered.get(mention[1:3], (name, mention.id, outcome))
        report[name][outcome] += 1
        return mention._replace(set=name, id=concept_id)

    assigned = []
    for document in documents:
        mentions = [assign(mention) for mention in document.mentions]
        for (_, name), count in Counter(m[:2] for m in {m[:3] for m in mentions}).items():
            report[name][SHARED] += count > 1
        sets = (
            None
            if document.sets is None
            else sorted({name for kind in document.sets for name in votes[kind] or [kind]})
        )
        assigned.append(replace(document, mentions=mentions, sets=sets))
    return assigned, dict(report)
