"""The names that some strings may mean."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Array, find_sorted, first_of_runs, join_sorted
from ..linking.curation import tokenize_together
from ..linking.features.encoding import maximum
from ..ontology.matching import MAX_CONCEPTS, Hits, find_whole
from ..text.content import shorten
from .kin import RELATED, Kin, keep_best
from .readings import Trim, list_readings
from .remembered import Recalled, recall
from .target import ANY_SPECIES, Target

# For one reading: the names that are glanced at, and those that are compared with it.
MAX_GLANCED, MAX_NAMES = 650, 32
MAX_NAMES_OF_CONCEPT = 2
MIN_LIKENESS, MIN_SHARE_OF_BEST = 0.05, 0.25
_PREFIXED = re.compile(r"([A-Z]?[a-z]{1,2})-?([A-Z]\S+)")


class Pairs(NamedTuple):
    """The candidates, sorted by reading. A gene may have the name of its orthologue."""

    readings: Array
    names: Array
    concepts: Array


class Search:
    """A string has several readings, which are numbered throughout."""

    def __init__(self, texts: Sequence[str], target: Target, species: Sequence[int]) -> None:
        self.target, self.index = target, target.index
        readings = [
            (part, number, trim, wanted)
            for number, (text, given) in enumerate(zip(texts, species))
            for part, trim, wanted in self._read(text, given)
        ]
        self.texts, *columns = zip(*readings)
        # For each reading: its string's number, what was trimmed, and the number of a taxon.
        self.strings, self.trims, self.species = map(np.array, columns)
        self.kin = Kin(self.texts, self.index, target.usage)
        self._tokens, self._starts, self._ends = tokenize_together(self.texts)

    def _read(self, text: str, species: int) -> Iterator[tuple[str, Trim, int]]:
        """A gene's species may come first: "mouse Trp53", "hTERT". One that is given wins."""
        words, prefixes = self.target.species_cues
        first, _, rest = text.partition(" ")
        named = words.get(first.lower(), ANY_SPECIES) if rest else ANY_SPECIES
        wanted = named if species == ANY_SPECIES else species
        for part, trim in list_readings(text, self.target.lexicon.taxa is not None).items():
            yield part, trim, wanted
        if named != ANY_SPECIES:
            yield from (
                (p, max(t, Trim.FILLERS), wanted) for p, t in list_readings(rest, True).items()
            )
        elif (found := _PREFIXED.fullmatch(text)) and found[1] in prefixes:
            yield found[2], Trim.PREFIX, prefixes[found[1]] if species == ANY_SPECIES else species

    @cached_property
    def hits(self) -> Hits:
        """What the lexicon's keys find, as they do in text. `starts` has the readings."""
        hits = find_whole(self._tokens, self._starts, self._ends, self.target.lexicon)
        return hits._replace(starts=self._starts.searchsorted(hits.starts, "right") - 1)

    @cached_property
    def recalled(self) -> Recalled:
        return recall(self._tokens, self._starts, self._ends, self.target)

    def propose(self) -> Pairs:
        index = self.index
        readings, names = map(np.concatenate, zip(self._find_equal(), self._find_alike()))
        # A concept that was found by a hash is compared by its own name.
        named = np.sort(readings << 32 | index.concepts[names])
        for others, concepts in (self.hits.starts, self.hits.concepts), self.recalled[:2]:
            firsts, ends = index.first_names[[concepts, concepts + 1]]
            is_new = (find_sorted(named, others << 32 | concepts) < 0) & (firsts < ends)
            readings, names = np.append(readings, others[is_new]), np.append(names, firsts[is_new])
        readings, names = self._keep_wanted(readings, names)
        rows, concepts = self.target.settle(index.concepts[names], self.species[readings])
        order = np.argsort(rows, kind="stable")
        return Pairs(readings[rows[order]], names[rows[order]], concepts[order].astype(np.int64))

    def _keep_wanted(self, readings: Array, names: Array) -> tuple[Array, Array]:
        """Each pair once, in order."""
        pairs = np.sort(readings << 32 | names)
        pairs = pairs[first_of_runs(pairs)]
        pairs = pairs[self.target.keeps(self.index.concepts[pairs & 0xFFFFFFFF])]
        return pairs >> 32, pairs & 0xFFFFFFFF

    def _find_equal(self) -> tuple[Array, Array]:
        """Names with the same letters or stems, and those that a reading abbreviates."""
        strings, index = self.kin.strings, self.index
        rows, entries = join_sorted(index.keys, np.append(shorten(strings.letters), self.kin.bags))
        readings, names = self._keep_wanted(rows % len(self.texts), index.key_names[entries])
        scores = self.target.prominence[index.concepts[names]] - index.scopes[names] / 8
        scores += 2 * (strings.letters[readings] == index.letters[names])
        scores += 2 * (strings.cased[readings] == index.cased[names])
        kept = keep_best(readings, scores, MAX_CONCEPTS)
        return readings[kept], names[kept]

    def _find_alike(self) -> tuple[Array, Array]:
        """The names that share most with each reading."""
        kin, index = self.kin, self.index
        strengths = kin.best[RELATED]
        # What each cell is worth to its reading, and to a name.
        worth = np.append(0, (kin.strengths[RELATED, 1:] * kin.weights[kin.cell_strings]).max(1))
        name_worth = strengths * np.append(0, index.weights[kin.cell_stems])
        readings, names = self._keep_wanted(
            *self._glance((np.minimum(worth, name_worth) * strengths)[1:] ** 3)
        )
        owners, forms = index.name_forms.of(names)
        cells = kin.find_cells(readings[owners], index.form_stems[forms])
        of_reading = np.bincount(owners, worth[cells], len(names)) / kin.weights.sum(1)[readings]
        of_name = np.bincount(owners, name_worth[cells], len(names)) / index.name_weights[names]
        concepts = index.concepts[names]
        likeness = of_reading.clip(0, 1) * of_name**0.7
        likeness *= 1 + self.target.prominence[concepts] / 10
        least = maximum(readings, likeness, len(self.texts)) * MIN_SHARE_OF_BEST
        rows = np.flatnonzero(likeness >= least.clip(MIN_LIKENESS)[readings])
        groups = np.cumsum(first_of_runs(readings[rows], concepts[rows]))
        rows = rows[keep_best(groups, likeness[rows], MAX_NAMES_OF_CONCEPT)]
        rows = rows[keep_best(readings[rows], likeness[rows], MAX_NAMES)]
        return readings[rows], names[rows]

    def _glance(self, claims: Array) -> tuple[Array, Array]:
        """Each cell has a share of its reading's names. What rare words leave goes to others."""
        kin, names = self.kin, self.index.stem_names
        sizes, limits = names.sizes(kin.cell_stems), np.zeros(len(claims))
        for _ in range(2):
            claims = claims * (limits < sizes)
            left = MAX_GLANCED - np.bincount(kin.cell_strings, np.minimum(limits, sizes))
            shares = left / np.bincount(kin.cell_strings, claims).clip(1e-9)
            limits += claims * shares[kin.cell_strings]
        cells, found = names.of(kin.cell_stems, np.ceil(limits).astype(np.int64))
        return kin.cell_strings[cells], found
