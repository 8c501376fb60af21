"""What makes the recipe's result the bundled pipeline: its lexicons, groups, roles and credits."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from spacy.language import Language

from ..components.loading import ALL, get_matcher, list_harmonisers, select_sets
from ..components.roles import Roles
from ..corpora.craft import Craft
from ..corpora.craft_ontologies import compile_craft_lexicon
from ..corpora.linked import Linked
from ..corpora.manifest import Manifest
from ..corpora.pubmed_lexicons import compile_pubmed_lexicon
from ..corpora.raw_lexicons import compile_raw_lexicon
from ..corpora.vocabularies import Vocabularies
from ..io.document import Document
from ..mentions import Mention
from ..ontology.lexicon import SUFFIX, Lexicon
from ..processes import pause_collection, run_tasks
from ..resolve.variants import VARIANT
from .base_recipe import BaseRecipe
from .stages import report

PUBMED = ["Gene", "Disease", "Chemical", "Species", "CellLine", VARIANT]


@dataclass
class LexiconTask:
    name: str
    craft: Craft
    # Without these, CRAFT's ontology is compiled as CRAFT has it.
    vocabularies: Vocabularies | None
    # The concepts that training needs a record of, by ID, with their names.
    annotated: Mapping[str, str]
    folder: Path

    def run(self) -> str:
        with pause_collection():
            if self.vocabularies and self.name in self.vocabularies.manifest["sets"]:
                lexicon = compile_pubmed_lexicon(self.vocabularies, self.name, self.annotated)
            else:
                own = self.craft, self.name, self.annotated, self.vocabularies
                lexicon = compile_craft_lexicon(*own)
        lexicon.to_disk(self.folder / f"{self.name}{SUFFIX}")
        origin = lexicon.meta["source"]["origin"]
        return f"{self.name} ({origin}): {len(lexicon):,} concepts, {len(lexicon.keys):,} keys"


def write_lexicons(
    craft: Craft,
    vocabularies: Vocabularies | None,
    training: Iterable[Document],
    folder: Path,
    workers: int,
) -> None:
    """One for each of CRAFT's ontologies, and for each set of the vocabularies."""
    ontologies = craft.manifest["ontologies"]
    names = [*(vocabularies.manifest["sets"] if vocabularies else ()), *ontologies]
    owners = {other: name for name, entry in ontologies.items() for other in entry.get("also", ())}
    annotated: dict[str, dict[str, str]] = {name: {} for name in names}
    for mention in _list_linked(training):
        name = owners.get(mention.set, mention.set.removesuffix("_EXT"))
        annotated.get(name, {}).setdefault(mention.id, mention.name)
    tasks = [LexiconTask(name, craft, vocabularies, annotated[name], folder) for name in names]
    for line in run_tasks(LexiconTask.run, tasks, workers):
        report(line)


def _list_linked(documents: Iterable[Document]) -> Iterator[Mention]:
    return (mention for document in documents for mention in document.mentions if mention.id)


def add_pubmed(nlp: Language, default_sets: Sequence[str]) -> None:
    every_set = [*get_matcher(nlp).lexicons, VARIANT]
    for harmoniser in list_harmonisers(nlp):
        harmoniser.roles = Roles(
            groups={"default": list(default_sets), "pubmed": PUBMED, ALL: every_set},
            open_sets=["Chemical"],
            yielding_sets=PUBMED,
            variant_context=["Gene", "CellLine"],
        )
    select_sets(nlp, default_sets)


def renew_lexicons(
    nlp: Language, trained: Mapping[str, Lexicon], craft: Craft, vocabularies: Vocabularies
) -> None:
    """Give the pipeline these lexicons, and new ones for the sets that no corpus teaches."""
    lexicons = dict(trained)
    for name, entry in vocabularies.manifest["untrained"].items():
        lexicons[name] = compile_raw_lexicon(craft, vocabularies, name)
        version = lexicons[name].meta["source"]["version"]
        nlp.meta["vocabularies"][entry["source"]] = vocabularies.describe(entry["source"], version)
    get_matcher(nlp).lexicons |= lexicons
    nlp.meta["ontologies"] |= {name: lexicon.meta["source"] for name, lexicon in lexicons.items()}


def add_untrained(nlp: Language, recipe: BaseRecipe) -> None:
    """Give the pipeline the base scorer, and the sets that it alone serves."""
    untrained = recipe.vocabularies.manifest["untrained"]
    renew_lexicons(nlp, {}, recipe.craft, recipe.vocabularies)
    for harmoniser in list_harmonisers(nlp):
        harmoniser.base, roles = recipe.train(), harmoniser.roles
        harmoniser.roles = replace(
            roles,
            groups={**roles.groups, ALL: list(dict.fromkeys([*roles.groups[ALL], *untrained]))},
            yielding_sets=list(dict.fromkeys([*roles.yielding_sets, *untrained])),
        )


def credit_sources(
    craft: Craft, aggregate: Manifest, linked: Linked, vocabularies: Vocabularies
) -> dict[str, Any]:
    """For the pipeline's meta."""
    own = craft.manifest
    corpora = [(f"{own['credit']}, v{own['version']}", own["url"], own["license"])]
    others: list[Any] = [entry for entry in aggregate.entries if entry.bundle]
    others += [source for source in linked.sources if source.train]
    corpora += dict.fromkeys((entry.credit, entry.home, entry.license) for entry in others)
    present = filter(vocabularies.find, vocabularies.manifest["sources"])
    return own["meta"] | {
        "sources": [dict(zip(("name", "url", "license"), corpus)) for corpus in corpora],
        "vocabularies": {name: vocabularies.describe(name) for name in present},
    }
