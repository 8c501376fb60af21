"""Rules that choose which of an ontology's names go into a lexicon."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from .terms import Ontology, Scope, Term

_BINOMIAL = re.compile(r"([A-Z])[a-z]+ ([a-z]+)")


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
    # Capitalised names are Latin: they do not inflect, and a genus can be cut to its initial.
    proper_names: bool = False
    # Leave out the records of concepts that have no selected name and none below them.
    compact: bool = False

    def apply(self, ontology: Ontology) -> Iterator[tuple[Term, list[tuple[str, Scope]]]]:
        """Each selected term with its selected names."""
        skipped = ontology.descendants(self.skip_branches)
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
            names += [
                (pattern.sub(new, text).strip(), max(scope, Scope.VARIANT))
                for text, scope in names
                for pattern, new in variants
                if pattern.search(text)
            ]
            if self.proper_names and _is_well_known(term, parents):
                binomial = _BINOMIAL.fullmatch(term.name)
                names += [(binomial.expand(r"\1. \2"), Scope.VARIANT)] if binomial else []
            yield term, [(text, scope) for text, scope in names if text and not skip_name(text)]


def _is_well_known(species: Term, parents: set[str]) -> bool:
    """Species that are written about have strains or a common name."""
    return species.id in parents or any(scope == Scope.EXACT for _, scope in species.synonyms)
