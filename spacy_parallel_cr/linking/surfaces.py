"""How the candidates of one batch are written, and where they stand."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from ..arrays import Array, find_sorted, first_of_runs
from ..ontology.lexicon import Lexicon
from ..ontology.matching import Level
from ..ontology.sieve import split_by_owner
from ..text.hashing import combine
from ..text.keys import Kind
from .evidence import IdEvidence, SpanEvidence
from .reading import Reading
from .routes import came_by
from .table import Ranges, cells, join_trims

_ANY_NUMBER = 1


class Surfaces:
    """What features are made of. The candidates are in the order in which `propose` gives them."""

    def __init__(self, reading: Reading, candidates: Array) -> None:
        self.reading = reading
        self.candidates = candidates
        names = "set", "start", "gap_start", "gap_end", "end"
        self.sets, self.starts, self.gap_starts, self.gap_ends, self.ends = (
            candidates[name].astype(np.int64) for name in names
        )
        self.is_split = self.gap_starts < self.ends
        self.keys = reading.tokens.keys
        self.sections = self.keys.sections[self.starts]

    def take(self, rows: Array) -> "Surfaces":
        """Those that lay inside a longer name still count as nested."""
        part = Surfaces(self.reading, self.candidates.take(rows))
        part.is_nested = self.is_nested[rows]
        return part

    @cached_property
    def new_place(self) -> Array:
        """A place is a set and some fragments. This marks the first candidate of each."""
        ranges = self.starts, self.gap_starts, self.gap_ends, self.ends
        return first_of_runs(self.sets, *ranges, self._trims)

    @cached_property
    def n_words(self) -> Array:
        return np.add(*self._read_fragments(self.keys.count_words))

    @cached_property
    def exact(self) -> Array:
        """A key of the text as it is written."""
        return combine(self._plain, *self._read_fragments(self.keys.cased), self._trims)

    @cached_property
    def spelling(self) -> Array:
        """A key of the text whatever its case, number and spacing."""
        first, second = self._read_fragments(self.keys.spelling)
        return combine(np.where(self.n_words > 0, first, self._plain), second, self._trims)

    @cached_property
    def _plain(self) -> Array:
        return np.add(*self._read_fragments(self.keys.plain))

    @cached_property
    def _trims(self) -> Array:
        return join_trims(self.candidates)

    def _read_fragments(self, read: Callable[[Array, Array], Array]) -> tuple[Array, Array]:
        """Few have a second one, and what is read of an empty range is zero."""
        first, split = read(self.starts, self.gap_starts), np.flatnonzero(self.is_split)
        second = np.zeros_like(first)
        second[split] = read(self.gap_ends[split], self.ends[split])
        return first, second

    @cached_property
    def is_nested(self) -> Array:
        """Whether a longer run of words that is a name or was annotated covers it."""
        rows = self.candidates
        is_solid = came_by(rows, "phrase") & ((rows["level"] <= Level.SPELLING) | rows["in_memory"])
        # Rows are sorted by start, and then longest first.
        ends = cells(self.sets, self.ends)
        reach = np.maximum.accumulate(np.append(-1, np.where(is_solid, ends, -1)))
        new_range = first_of_runs(self.sets, self.starts, self.ends)
        return reach[np.maximum.accumulate(np.arange(len(rows)) * new_range)] >= ends

    @cached_property
    def local_sets(self) -> Array:
        """Equal for candidates of one set in one section."""
        return cells(self.sets, self.sections)

    @cached_property
    def set_rows(self) -> list[slice]:
        return split_by_owner(self.sets, len(self.reading.sets))

    @cached_property
    def long_forms(self) -> Ranges:
        """For a defined short form, the range of its long form. For others, an empty one."""
        uses = self.reading.uses
        ranges, use = cells(uses.starts, uses.ends), np.full(len(self.starts), -1)
        order = np.argsort(ranges)
        rows = np.flatnonzero(np.bincount(uses.starts, minlength=len(self.keys.kinds))[self.starts])
        found = find_sorted(ranges[order], cells(self.starts[rows], self.ends[rows]))
        use[rows] = np.append(order, -1)[found]
        return Ranges(np.append(uses.long_starts, 0)[use], np.append(uses.long_ends, 0)[use])

    @cached_property
    def memory_sets(self) -> Array:
        """Each set's position in the memory, or -1 if training did not know it."""
        return np.append(self.reading.remembered_sets, -1)[self.heads]

    @cached_property
    def heads(self) -> Array:
        """Each one's set, or one past the last if training says nothing of its concept.

        The taggers and the counts have learned that a class that was left unmarked is no mention.
        """
        reading, heads = self.reading, self.sets.copy()
        for position, (name, lexicon) in enumerate(zip(reading.sets, reading.lexicons)):
            is_restoring = "conventions" in lexicon.meta and not lexicon.conventions
            if is_restoring and name not in reading.memory.twinned_sets:
                rows = np.flatnonzero(self.sets == position)
                is_restored = lexicon.is_restored(self.candidates["concept"][rows])
                heads[rows[is_restored]] = len(reading.sets)
        return heads

    def has_head(self, evidence: SpanEvidence | IdEvidence) -> Array:
        return np.append(self.reading.has_head(evidence), False)[self.heads]

    @cached_property
    def families(self) -> Array:
        """For a gene, the number that it shares with its orthologues. For other concepts, zero."""
        return self.read_facts(lambda lexicon: lexicon.families)

    def read_facts(self, pick: Callable[[Lexicon], Array | None]) -> Array:
        """Each concept's value in an array that its lexicon may have, or else zero."""
        values = np.zeros(len(self.sets), np.int64)
        for lexicon, rows in zip(self.reading.lexicons, self.set_rows):
            if (facts := pick(lexicon)) is not None:
                values[rows] = facts[self.candidates["concept"][rows]]
        return values

    @cached_property
    def slots(self) -> Array:
        """Each concept's slot in the memory, or -1 if training did not see it."""
        reading, slots = self.reading, np.full(len(self.sets), -1)
        for i in np.flatnonzero(reading.remembered_sets >= 0).tolist():
            rows = self.set_rows[i]
            numbers = self.candidates["concept"][rows]
            slots[rows] = reading.memory.find_slots(reading.sets[i], reading.lexicons[i], numbers)
        return slots

    @cached_property
    def spelt_concepts(self) -> Array:
        """Equal for candidates with one spelling, one remembered concept and the same nesting."""
        return combine(self.spelling, self.slots, self.is_nested)

    @cached_property
    def forms(self) -> Array:
        """For each token of the batch: a word's stem, or a sign. All numbers are alike."""
        stems = np.where(self.keys.is_word, self.keys.word_stems, 0)
        forms = np.where(self.keys.is_kind(Kind.NUMBER), _ANY_NUMBER, stems)
        return np.where(forms == 0, self.keys.word_plain, forms)

    @cached_property
    def left_forms(self) -> Array:
        return self._read_neighbour(-1)

    @cached_property
    def right_forms(self) -> Array:
        return self._read_neighbour(1)

    def _read_neighbour(self, step: int) -> Array:
        # Punctuation says more together with what follows it: "Cre-mediated".
        near, far = self.neighbour(self.forms, step), self.neighbour(self.forms, 2 * step)
        return np.where(self.neighbour(self.keys.is_word, step), near, near + far)

    def neighbour(self, values: Array, step: int) -> Array:
        """The value of the token `step` before the start, if negative, or else after the end."""
        positions = self.starts + step if step < 0 else self.ends - 1 + step
        inside = (positions >= self._section_range.starts) & (positions < self._section_range.ends)
        return values.take(positions, mode="clip") * inside

    @cached_property
    def _section_range(self) -> Ranges:
        bounds = np.array(self.reading.tokens.bounds)
        return Ranges(bounds[self.sections], bounds[self.sections + 1] - 1)
