"""Everything that is known about a batch of documents before their candidates are scored."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..ontology.lexicon import Lexicon
from ..ontology.phrasebook import Phrasebook
from ..ontology.sieve import Sieve, make_sieve
from ..text.abbreviations import Uses, find_uses
from ..text.batches import Batch
from .dictionary import Dictionary
from .evidence import NO_IDS, NO_SPANS, IdEvidence, RowFinder, SpanEvidence
from .memory import Memory
from .paraphrases import Paraphrases, find_paraphrases
from .senses import Content, Senses
from .spec import Spec
from .table import stack
from .usage import NO_USAGE, Habits, Usage


class Outcome(NamedTuple):
    """What became of some candidates, for `--explain`."""

    reason: str
    candidates: Array
    scores: Array | None = None
    # For each, the candidate that it lost to.
    winners: Array | None = None


class Opinions(NamedTuple):
    """The base scorer's shortlist, with its probabilities."""

    candidates: Array = stack([])
    scores: Array = np.zeros(0, np.float32)


@dataclass
class Reading:
    """Sets are referred to by their position in `sets`, in the taggers' evidence too."""

    tokens: Batch
    sets: Sequence[str]
    dictionary: Dictionary
    spec: Spec
    memory: Memory
    span_evidence: SpanEvidence | None
    id_evidence: IdEvidence | None
    # Training and the ablation turn these off.
    remembers: bool = True
    finds_abbreviations: bool = True
    skipped_routes: Collection[str] = ()
    # Training also shows a corpus that has conventions as if it had none.
    shows_conventions: bool = True
    # In training, the sets that this document's corpus marks by other guidelines.
    differing_sets: Collection[str] = ()
    # The base scorer's knowledge of words, for the routes and features that need it.
    usage: Usage = NO_USAGE
    # For an adapter, which starts from these.
    opinions: Opinions = Opinions()
    # If this is a list, each step of the engine adds what it has decided.
    outcomes: list[Outcome] | None = None

    def note(
        self, reason: str, candidates: Array, rows: Array, scores: Array | None = None
    ) -> None:
        if self.outcomes is not None:
            own_scores = None if scores is None else scores[rows]
            self.outcomes.append(Outcome(reason, candidates[rows], own_scores))

    @cached_property
    def lexicons(self) -> list[Lexicon]:
        return [self.dictionary.lexicons[name] for name in self.sets]

    @cached_property
    def sieve(self) -> Sieve:
        return make_sieve(self.lexicons)

    @cached_property
    def sieve_positions(self) -> Array:
        """For each set, the position of its lexicon in the sieve."""
        return np.array([self.sieve.lexicons.index(lexicon) for lexicon in self.lexicons])

    @cached_property
    def by_slot(self) -> tuple[Array, Array]:
        """For each concept of the memory, its set and its number there, or else -1."""
        sets, concepts = np.full((2, sum(map(len, self.memory.concepts.values()))), -1)
        for position in np.flatnonzero(self.remembered_sets >= 0).tolist():
            _, numbers, slots = self.memory.bind(self.sets[position], self.lexicons[position])
            sets[slots[:-1]], concepts[slots[:-1]] = position, numbers
        return sets, concepts

    @cached_property
    def remembered_sets(self) -> Array:
        """Each set's position in the memory, or -1."""
        known = list(self.memory.concepts) if self.remembers else []
        return np.array([known.index(name) if name in known else -1 for name in self.sets], int)

    @cached_property
    def is_free(self) -> Array:
        """For each set, whether no corpus's conventions apply to it."""
        return np.array([not lexicon.conventions for lexicon in self.lexicons], bool)

    @cached_property
    def is_strict(self) -> Array:
        """For each set, whether it learned from a corpus that gives no credit for near misses."""
        return np.array([name in self.memory.strict_sets for name in self.sets], bool)

    @cached_property
    def is_twinned(self) -> Array:
        return np.array([name in self.memory.twinned_sets for name in self.sets], bool)

    @cached_property
    def follows_twin(self) -> Array:
        """For each set, whether it learned from a twin's corpora and is to mark what those do."""
        return self.is_twinned & (self.is_free | (not self.shows_conventions))

    @cached_property
    def differs(self) -> Array:
        return np.array([name in self.differing_sets for name in self.sets], bool)

    @cached_property
    def uses(self) -> Uses:
        definitions = self.tokens.find_definitions() if self.finds_abbreviations else []
        return find_uses(self.tokens, definitions)

    @cached_property
    def content(self) -> Content:
        return Content(self.tokens, self.usage)

    @cached_property
    def habits(self) -> Habits:
        return self.usage.read_habits(self.tokens.keys)

    @cached_property
    def senses(self) -> dict[int, tuple[Phrasebook, Senses]]:
        """By position, for the sets that have a phrasebook."""
        books = (lexicon.phrasebook for lexicon in self.lexicons)
        return {i: (book, self.content.find_senses(book)) for i, book in enumerate(books) if book}

    @cached_property
    def paraphrases(self) -> dict[int, Paraphrases]:
        return {i: find_paraphrases(self.content, *own) for i, own in self.senses.items()}

    @cached_property
    def local_stems(self) -> Array:
        """The stem of each token with its section, sorted."""
        return np.sort(self.tokens.keys.localise(self.tokens.keys.word_stems))

    @cached_property
    def spans(self) -> SpanEvidence:
        evidence = self.span_evidence or NO_SPANS
        rows, heads = self._renumber(evidence)
        return evidence._replace(
            heads=heads, tokens=evidence.tokens[rows], tags=evidence.tags.take(rows, 0)
        )

    @cached_property
    def ids(self) -> IdEvidence:
        """Its concepts are numbers in the lexicons. One that they lack is -1."""
        evidence = self.id_evidence or NO_IDS
        rows, heads = self._renumber(evidence)
        is_heard = 1 - evidence.nil[rows] >= self.spec.caps.min_id_gate
        rows, heads = rows[is_heard], heads[is_heard]
        cells = evidence.concepts[rows] * len(self.sets) + heads[:, None]
        distinct, positions = np.unique(cells.ravel(), return_inverse=True)
        pairs = (divmod(cell, len(self.sets)) for cell in distinct.tolist())
        numbers = [self.lexicons[head].find_current(evidence.ids[i]) for i, head in pairs]
        return evidence._replace(
            heads=heads,
            tokens=evidence.tokens[rows],
            nil=evidence.nil[rows],
            concepts=np.array(numbers, np.int64)[positions].reshape(cells.shape),
            probabilities=evidence.probabilities[rows],
        )

    @cached_property
    def span_rows(self) -> RowFinder:
        return RowFinder(self.spans, len(self.sets), len(self.tokens))

    @cached_property
    def id_rows(self) -> RowFinder:
        return RowFinder(self.ids, len(self.sets), len(self.tokens))

    def has_head(self, evidence: SpanEvidence | IdEvidence) -> Array:
        return np.array([name in evidence.sets for name in self.sets], bool)

    def _renumber(self, evidence: SpanEvidence | IdEvidence) -> tuple[Array, Array]:
        positions = [self.sets.index(name) if name in self.sets else -1 for name in evidence.sets]
        heads = np.array(positions, np.int64)[evidence.heads]
        rows = np.argsort(heads, kind="stable")[np.count_nonzero(heads < 0) :]
        return rows, heads[rows]
