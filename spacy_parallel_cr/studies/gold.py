"""Read the annotated documents that an analysis measures against, as `evaluate` reads them."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ..corpora.coverage import assign_sets
from ..errors import InputError
from ..evaluation.files import add_bundled, has_set, read_annotations, settle_missing_ids
from ..evaluation.metric import Hierarchy
from ..io.document import Document
from ..io.streams import name_source
from ..mentions import Mention
from ..ontology.lexicon import Lexicon
from ..ontology.terms import Ontology


class Gold(NamedTuple):
    path: Path
    documents: list[Document]
    sets: list[str]
    # Sets that have no IDs. Each is its own one concept.
    unlinked: set[str]

    def check_texts(self) -> None:
        for document in self.documents:
            place = f"{self.path}: document {document.id!r}"
            if document.mentions and not document.text:
                raise InputError(f"{place} comes without its text, which this analysis needs.")
            if (end := max((m.end for m in document.mentions), default=0)) > len(document.text):
                raise InputError(
                    f"{place} has a mention that ends at {end}, after its "
                    f"{len(document.text)} characters."
                )

    def keep_judged(self, document: Document, predicted: Sequence[Mention]) -> list[Mention]:
        """The predictions that a document's annotations say something about."""
        return [
            mention._replace(id=mention.set) if mention.set in self.unlinked else mention
            for mention in predicted
            if (mention.id or mention.set in self.unlinked)
            and (document.sets is None or mention.set in document.sets)
        ]


def read_gold(
    path: Path,
    sets: Sequence[str] | None,
    ontologies: Mapping[str, Ontology],
    format_name: str | None,
    warn: Callable[[str], None],
) -> Gold:
    """The documents with their mentions of `sets`, or by default of every set."""
    source = name_source(path)
    by_id = read_annotations(path, sets or ontologies, warn, format_name)
    documents = list(by_id.values())
    if forming := {name: o for name, o in ontologies.items() if not has_set(by_id, name, o)}:
        documents = assign_sets(documents, forming)[0]
    found = {mention.set for document in documents for mention in document.mentions}
    chosen = found.intersection(sets or found)
    if not chosen:
        wanted = f" of {', '.join(sets)}" if sets else ""
        others = f" Its mentions are in {', '.join(sorted(found))}." if found else ""
        raise InputError(f"{source}: there is no mention{wanted} in it.{others}")
    if absent := sorted({*(sets or ()), *ontologies} - found):
        warn(f"{source} has no mention of {', '.join(absent)}.")
    if unlinked := settle_missing_ids(documents, (), chosen, warn):
        warn(f"{source} has no concept IDs for {', '.join(sorted(unlinked))}: only spans count.")
    return Gold(source, documents, sorted(chosen), unlinked)


def find_hierarchies(
    gold: Gold, own: Mapping[str, Hierarchy], warn: Callable[[str], None]
) -> dict[str, Hierarchy]:
    """Each set's hierarchy from `own`, or else the bundled one."""
    known = add_bundled(own)
    hierarchies = {name: known[name] for name in gold.sets if name in known}
    if flat := [name for name in gold.sets if name not in {*known, *gold.unlinked}]:
        warn(f"No hierarchy for {', '.join(flat)}: only equal IDs match. Give --ontology.")
    return hierarchies


def list_stand_ins(hierarchies: Mapping[str, Hierarchy]) -> list[str]:
    """The sets whose ontology is not the release that CRAFT was annotated with."""
    return [
        name
        for name, hierarchy in hierarchies.items()
        if isinstance(hierarchy, Lexicon) and hierarchy.meta["source"].get("origin") == "stand-in"
    ]
