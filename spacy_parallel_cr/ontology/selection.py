"""Rules that choose which of an ontology's names go into a lexicon."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from .terms import Ontology, Scope, Term

_BINOMIAL = re.compile(r"([A-Z])[a-z]+ ([a-z]+)")
_INITIAL = re.compile(r"(?<![\w'])\w")
CAPITALISED = re.compile(r"\b[A-Z][a-z]{2,}\b|\b(?:Of|In|To|By|On|Or)\b")


@dataclass(frozen=True)
class Selection:
    """By default, every name of every live term. Patterns are searched for anywhere."""

    # A pattern for the IDs to use; the file's other terms are imports.
    ids: str = ""
    # OBO namespaces whose terms are left out.
    skip_namespaces: Sequence[str] = ()
    # Concepts that are left out with everything below them.
    skip_branches: Sequence[str] = ()
    # A pattern for terms to leave out, searched in "<name> ! <comment>".
    skip_terms: str = ""
    # A pattern for single names to leave out.
    skip_names: str = ""
    # Substitutions that derive further names, as {pattern: replacement}.
    variants: Mapping[str, str] = field(default_factory=dict)
    max_words: int = 20
    # A pattern for the cross-references to keep.
    xrefs: str = ""
    # Capitalised names are Latin: they do not inflect, and a genus can be cut to its initial.
    proper_names: bool = False
    # Look for capitalised words as if they were in lower case. Symbols stay as they are.
    folds_capitals: bool = False
    # Look for a synonym that is the initials of another name as if it were in capitals.
    restores_acronyms: bool = False
    # Leave out the records of concepts that have no selected name and none below them.
    compact: bool = False
    # If there are any, only these concepts and those below them are looked for.
    branches: Sequence[str] = ()
    # Also keep the names as bags of words, in which the base scorer finds paraphrases.
    has_phrasebook: bool = False

    def apply(self, ontology: Ontology) -> Iterator[tuple[Term, list[tuple[str, Scope]]]]:
        """Each selected term with its selected names."""
        skipped = ontology.descendants(self.skip_branches)
        if self.branches:
            skipped |= ontology.terms.keys() - ontology.descendants(self.branches)
        parents = {parent for term in ontology.terms.values() for parent in term.parents}
        wanted_id = re.compile(self.ids).search
        skip_term = re.compile(self.skip_terms or "(?!)").search
        skip_name = re.compile(self.skip_names or "(?!)").search
        variants = [(re.compile(pattern), new) for pattern, new in self.variants.items()]
        for term in ontology.terms.values():
            if (
                term.obsolete
                or not term.searched
                or term.id in skipped
                or term.namespace in self.skip_namespaces
                or not wanted_id(term.id)
                or skip_term(f"{term.name} ! {term.comment}")
            ):
                continue
            names = [(term.name, Scope.NAME), *term.synonyms]
            if self.folds_capitals:
                names = [(CAPITALISED.sub(_lower, text), scope) for text, scope in names]
            if self.restores_acronyms and term.synonyms:
                names = restore_acronyms(names)
            names += [
                (pattern.sub(new, text).strip(), max(scope, Scope.VARIANT))
                for text, scope in names
                for pattern, new in variants
                if pattern.search(text)
            ]
            if self.proper_names:
                names = _taxon_names(term, names, term.id in parents)
            yield term, [(text, scope) for text, scope in names if text and not skip_name(text)]

    def keep_synonyms(self, term: Term) -> list[tuple[str, Scope]]:
        """Those to keep as text. Only a compact lexicon leaves any out."""
        if not self.compact or not self.skip_names:
            return list(term.synonyms)
        return [pair for pair in term.synonyms if not re.search(self.skip_names, pair[0])]


def _lower(found: re.Match[str]) -> str:
    return found[0].lower()


def restore_acronyms(names: list[tuple[str, Scope]]) -> list[tuple[str, Scope]]:
    """MONDO has "cold" for chronic obstructive lung disease."""
    words = {text for text, _ in names[1:] if len(text) > 1 and text.isalpha() and text.islower()}
    acronyms = words and words & {"".join(_INITIAL.findall(text)).lower() for text, _ in names}
    return [(text.upper() if text in acronyms else text, scope) for text, scope in names]


def _taxon_names(
    taxon: Term, names: list[tuple[str, Scope]], has_children: bool
) -> list[tuple[str, Scope]]:
    """Taxa that are written about have strains or a common name. The others keep one name."""
    binomial = _BINOMIAL.fullmatch(taxon.name)
    if not has_children and all(scope != Scope.EXACT for _, scope in taxon.synonyms):
        return names[:1] if binomial else names
    return [*names, (binomial.expand(r"\1. \2"), Scope.VARIANT)] if binomial else names
