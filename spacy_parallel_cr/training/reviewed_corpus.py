"""Sort reviewed documents, or a small corpus, into the sets of the pipeline that is to learn."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from spacy.language import Language

from ..components.loading import (
    find_working_pipeline,
    get_matcher,
    list_classes,
    list_harmonisers,
    list_reported_sets,
)
from ..corpora.coverage import LexiconResolver, assign_sets
from ..errors import InputError
from ..io.document import Document
from ..io.reviewed import Judged, has_record, has_review, is_unfinished, read_judged
from ..mentions import HARMONISER, SOURCES, Mention
from ..ontology.rules import Rule
from ..ontology.terms import Term
from ..resolve.variants import VARIANT
from .own_corpus import compile_set, list_concepts

_VARIANT_PREFIXES = ("HGVS:", "dbSNP:")
_BIORED_TYPES = {
    "GeneOrGeneProduct": "Gene",
    "DiseaseOrPhenotypicFeature": "Disease",
    "ChemicalEntity": "Chemical",
    "OrganismTaxon": "Species",
    "SequenceVariant": VARIANT,
}


class Reviewed(NamedTuple):
    text: str
    # A right mention whose ID the set does not have is left with none.
    judged: Judged

    def teaches(self, name: str) -> bool:
        right, wrong, complete = self.judged
        return name in (complete or ()) or any(m.set == name for m in (*right, *wrong))


class Sorter:
    """It has the pipeline's lexicons, and those that it makes for a corpus's own concepts."""

    def __init__(self, nlp: Language, given: Collection[str], warn: Callable[[str], None]) -> None:
        """`given` are the sets of the user's ontology files."""
        matcher, working = get_matcher(nlp), find_working_pipeline(nlp)
        preferred = [*given, *list_reported_sets(nlp), *matcher.lexicons]
        self.lexicons = {s: matcher.lexicons[s] for s in preferred if s in matcher.lexicons}
        self._given, self._curation, self._warn = given, matcher.curation, warn
        has_variants = any(pipe.roles.variant_context for pipe in list_harmonisers(working))
        self._unlinked = list_classes(working) + [VARIANT] * has_variants

    def sort(self, documents: Sequence[Document], is_partial: bool, adds: bool) -> list[Reviewed]:
        """With `adds`, a type that no set covers becomes a new one."""
        judged = self._read(documents)
        sides = [
            Document(
                own.id, own.text, some, None if complete is None else list(complete)
            ).name_sets()
            for own, (right, wrong, complete) in zip(documents, judged)
            for some in (right, wrong)
        ]
        sides = self._assign(sides)
        rights, wrongs = sides[::2], sides[1::2]
        if adds:
            self._add_sets(rights, wrongs)
        self._check_ids(sides)
        marked = sorted({m.set for document in rights for m in document.mentions})
        return [
            Reviewed(
                own.text,
                Judged(
                    list(map(self._label, own.mentions)),
                    other.mentions,
                    () if is_partial else marked if own.sets is None else own.sets,
                ),
            )
            for own, other in zip(rights, wrongs)
        ]

    def _read(self, documents: Sequence[Document]) -> list[Judged]:
        judged = list(map(read_judged, documents))
        if any(is_unfinished(own) and not has_record(own) for own in documents):
            self._warn(
                "This export of a review has lost the rejections, and which documents are "
                "finished. Only the accepted and added mentions are learned. Give the .decisions "
                "file instead."
            )
            return [
                own if has_record(document) else own._replace(complete=())
                for document, own in zip(documents, judged)
            ]
        unreviewed = (m for own in documents if not has_review(own) for m in own.mentions)
        if any(m.source and m.source[-1] in (*SOURCES, HARMONISER) for m in unreviewed):
            self._warn(
                "These documents have a pipeline's mentions and no sign of a review, so all of "
                "those are taken for right. If you have reviewed them, give the .decisions file."
            )
        return judged

    def _assign(self, documents: list[Document]) -> list[Document]:
        resolvers = {name: LexiconResolver(name, own) for name, own in self.lexicons.items()}
        if self._given:
            documents = assign_sets(documents, {name: resolvers[name] for name in self._given})[0]
        known = {*self.lexicons, *self._unlinked}
        names = {
            old: new for old, new in _BIORED_TYPES.items() if new in known and old not in known
        }
        resolve = cache(lambda name, i: resolvers[name].resolve(i)[0] if name in resolvers else "")
        for document in documents:
            renamed = (m._replace(set=names.get(m.set, m.set)) for m in document.mentions)
            document.mentions = [m._replace(id=resolve(m.set, m.id) or m.id) for m in renamed]
            document.sets = document.sets and [names.get(name, name) for name in document.sets]
        # A corpus may have a type Chemical whose IDs are ChEBI's.
        labels = {m[1:3] for document in documents for m in document.mentions if m.id}
        foreign = {name for name, _ in labels} - {label[0] for label in labels if resolve(*label)}
        # Nearly every number is some gene's and some taxon's, so it tells nothing of the set.
        others = {
            name: LexiconResolver(name, lexicon, takes_numbers=False)
            for name, lexicon in self.lexicons.items()
            if name not in foreign
        }
        return assign_sets(documents, others)[0]

    def _add_sets(self, documents: Sequence[Document], wrongs: Sequence[Document]) -> None:
        known = {*self.lexicons, *self._unlinked}
        found = {m.set for document in documents for m in document.mentions if m.source}
        if lost := found.union(m.set for own in wrongs for m in own.mentions) - known:
            raise InputError(
                f"The documents were annotated with a set {min(lost)}, which the base lacks. Give "
                f"that pipeline as --base, or the set's file as --ontology {min(lost)}=FILE."
            )
        linked = {m.set for document in documents for m in document.mentions if m.id}
        # One that an earlier corpus made has no names, and takes this one's concepts too.
        known -= {name for name, own in self.lexicons.items() if not len(own.plain_checks)}
        new = [
            replace(
                document,
                mentions=[
                    m if m.set in linked else m._replace(id=m.set, name=m.set)
                    for m in document.mentions
                    if m.set not in known
                ],
            )
            for document in documents
        ]
        for name, ontology in list_concepts(new).items():
            for term in self.lexicons[name].read_terms() if name in self.lexicons else ():
                ontology.terms[term.id] = Term(term.id, term.name, searched=False)
            self.lexicons[name] = compile_set(name, ontology)
            self._warn(
                f"The base has no ontology for {name}, so it will find only the wordings that are "
                f"marked. If there is an ontology, give --ontology {name}=FILE."
            )

    def _check_ids(self, documents: Sequence[Document]) -> None:
        """Or the set would learn that all that it finds is wrong."""
        for name in self.lexicons:
            own = [m for d in documents for m in d.mentions if m.set == name and m.id]
            if not (unknown := [mention.id for mention in own if not self._label(mention).id]):
                continue
            examples = ", ".join(sorted(set(unknown))[:3])
            if len(unknown) == len(own):
                raise InputError(
                    f"The set {name} has none of the IDs that the documents give it, such as "
                    f"{examples}. Give their ontology with --ontology {name}=FILE."
                )
            self._warn(
                f"{len(unknown):,} mention(s) have an ID that {name} lacks, such as {examples}. "
                "Only their places are learned."
            )

    def _label(self, mention: Mention) -> Mention:
        fragments, name = mention[:2]
        if name == VARIANT and mention.id.startswith(_VARIANT_PREFIXES):
            return Mention(fragments, name, mention.id, mention.name)
        lexicon = self.lexicons.get(name)
        # A type that never has an ID is its own one concept.
        rule = Rule(name, mention.id or name, "")
        label = None if lexicon is None else self._curation.label(rule, lexicon)
        return Mention(fragments, name, *label) if label else Mention(fragments, name)
