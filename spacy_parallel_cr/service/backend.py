"""The loaded pipeline, and the worker processes that annotate and ground with it."""

import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import cache, partial
from typing import Any, Self

from ..components.annotating import Choices, find_fault
from ..components.concepts import Concepts, describe_concept
from ..components.cross_references import list_xrefs
from ..components.loading import (
    ALL,
    expand_groups,
    find_working_pipeline,
    get_matcher,
    has_context,
    list_harmonisers,
    list_reported_sets,
)
from ..corpora.coverage import LexiconResolver
from ..errors import InputError
from ..grounding.engine import Match
from ..grounding.reports import Report, Row
from ..io.document import Document
from ..io.formats.html import find_entry_url
from ..jobs.identity import fingerprint
from ..jobs.recipe import Assignment, Recipe
from ..jobs.stream import BATCH_CHARACTERS, Item, annotate_batch
from ..jobs.workers import Processes
from ..processes import Pool
from ..text.batches import group_by_size
from .desk import Desk, Unavailable
from .searching import Search, run_search


class Backend:
    def __init__(self, recipe: Recipe, n_workers: int, sentences: bool) -> None:
        self._recipe, self.n_workers, self.sentences = recipe.anchor(), n_workers, sentences
        nlp = self._nlp = recipe.load()
        self._expected = fingerprint(nlp)
        self.sets, self.max_length = list_reported_sets(nlp), nlp.max_length
        self.context = has_context(nlp)
        self.nested = any(pipe.nested for pipe in list_harmonisers(nlp))
        self._get_concepts = cache(partial(Concepts, nlp))
        # The look-ups share caches, and the server runs each in a thread.
        self._looking_up = threading.Lock()
        self.annotations = Desk(self._annotate, n_workers)
        # A worker of its own, so that a curator's search does not wait for a long document.
        self._searches = Desk(self._ground, 1)

    def __enter__(self) -> Self:
        try:
            warm_up = Assignment(self._recipe, self._expected, ["Neurons of the mouse retina."])
            for future in [pool.submit(warm_up.run) for pool in self.annotations.pools]:
                future.result()
        except BaseException as error:
            self.abandon()
            if isinstance(error, BrokenProcessPool):
                raise InputError("A worker died as it started. Try fewer --workers.") from None
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.abandon()

    def abandon(self) -> None:
        self.annotations.close()
        self._searches.close()

    def choose_sets(self, names: Iterable[str] | None) -> tuple[str, ...] | None:
        """A request's sets and groups, as sets that are loaded."""
        if names is None or (names := list(names)) == [ALL]:
            return None
        sets = expand_groups(find_working_pipeline(self._nlp), names)
        if absent := [name for name in sets if name not in self.sets]:
            raise InputError(
                f"The set {absent[0]!r:.100} is not loaded. Choose from {', '.join(self.sets)}, or "
                "start the service with other --sets."
            )
        return tuple(sets)

    def annotate(self, documents: Sequence[Document], choices: Choices) -> Future[list[Item]]:
        for document in documents:
            if fault := find_fault(document, self.max_length):
                raise InputError(fault)
        return self.annotations.submit(choices, documents, sum(len(own.text) for own in documents))

    def _annotate(self, pool: Pool, choices: Choices, documents: list[Any]) -> list[Item]:
        assign = partial(Assignment, self._recipe, self._expected, choices=choices)
        batches = group_by_size(documents, lambda own: len(own.text), BATCH_CHARACTERS)
        return [own for some in batches for own in annotate_batch(some, Processes(pool, assign, 1))]

    def ground(self, names: Sequence[str], search: Search) -> Future[list[list[Match]]]:
        return self._searches.submit(search, names, sum(map(len, names)))

    def prepare_search(self) -> None:
        """A large set's names take seconds to index, which can pass while the curator reads."""
        self.ground([], Search())

    def _ground(self, pool: Pool, search: Search, names: list[str]) -> list[list[Match]]:
        try:
            return pool.submit(run_search, self._recipe, self._expected, names, search).result()
        except BrokenProcessPool:
            raise Unavailable("The worker died, perhaps for lack of memory. Try again.") from None

    def render_matches(
        self, names: Sequence[str], found: Sequence[list[Match]], xrefs: Sequence[str] | None
    ) -> Iterable[str]:
        """The lines of `ground --to jsonl`."""
        prefixes = self._recipe.xrefs if xrefs is None else xrefs
        lexicons = get_matcher(self._nlp).lexicons

        def find_xrefs(match: Match) -> list[str]:
            return list_xrefs(match.id, lexicons.get(match.set), prefixes)

        report = Report(["text"], 0, False, 1, find_xrefs if prefixes else None)
        return report.to_jsonl(Row([name], own) for name, own in zip(names, found))

    def describe(self, concept_id: str) -> dict[str, Any]:
        with self._looking_up:
            return describe_concept(self._get_concepts(), concept_id)

    def introduce(self, concept_id: str, with_parents: bool = True) -> dict[str, Any]:
        """What the page shows of a concept. A variant's ID has only a link."""
        entry = {"id": concept_id, "name": "", "set": "", "url": find_entry_url(concept_id)}
        with self._looking_up:
            if concept_id not in (concepts := self._get_concepts()):
                return entry | {"parents": []}
            found = concepts[concept_id]
        parents = [self.introduce(own, False) for own in found.parents if with_parents]
        return entry | {"name": found.name, "set": found.set, "parents": parents}

    def suggest(self, set_name: str, text: str, matches: list[Match]) -> list[dict[str, Any]]:
        """For the curator to choose from. What they typed may be an ID."""
        ids = [match.id for match in matches]
        with suppress(InputError):
            ids = [self.label(set_name, text)[1], *ids] if text else ids
        return list(map(self.introduce, dict.fromkeys(ids)))

    def label(self, set_name: str, concept_id: str) -> tuple[str, str, str]:
        """The set, ID and name of a concept that the curator chose."""
        matcher = get_matcher(self._nlp)
        if not concept_id or (lexicon := matcher.lexicons.get(set_name)) is None:
            return set_name, concept_id, ""
        if name := matcher.curation.added.get((set_name, concept_id)):
            return set_name, concept_id, name
        if not (found := LexiconResolver(set_name, lexicon).resolve(concept_id)[0]):
            raise InputError(f"The set {set_name} has no concept {concept_id!r:.100}.")
        return set_name, found, lexicon.name(found)

    def list_searchable(self) -> list[str]:
        return [name for name in self.sets if name in get_matcher(self._nlp).lexicons]
