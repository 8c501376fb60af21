"""What the ranker is told of a reading and a name.

The ranker's file lists the features that it was trained with, by name.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from ..arrays import Array, find_sorted, rank_in_runs
from ..linking.features.encoding import Columns, maximum, one_hot, scaled_log, share
from ..linking.species import HUMAN, MOUSE
from ..ontology.lexicon import MAX_SETS
from ..ontology.matching import Level
from ..ontology.terms import Scope
from ..text.content import shorten
from .kin import MISTYPED, RELATED, RESEMBLING, SAME
from .readings import Trim
from .remembered import Change
from .search import Pairs, Search
from .target import ANY_SPECIES
from .words import DENIALS, N_GRAMS, Vocabulary

# A word with less support than this counts as lacking.
MIN_SUPPORT = 0.3
MAX_CONCEPT_STEMS, MAX_PARENTS = 60, 3


class Comparison:
    """Candidates, with how well each word of the one side is supported by the other."""

    def __init__(self, search: Search, pairs: Pairs) -> None:
        self.search, self.kin, self.index = search, search.kin, search.index
        self.target, self.lexicon = search.target, search.target.lexicon
        self.readings, self.names, self.concepts = pairs
        # For each word of each name.
        self.owners, self.forms = self.index.name_forms.of(self.names)
        self.stems = self.index.form_stems[self.forms]
        self.cells = self.kin.find_cells(self.readings[self.owners], self.stems)
        self.name_support = self.kin.best[:, self.cells]
        # By layer, candidate and word of the reading.
        self.support = np.stack(
            [self.gather(self.owners, self.cells, len(self), n) for n in range(RELATED + 1)]
        )
        self.weights = self.kin.weights[self.readings]

    def __len__(self) -> int:
        return len(self.names)

    def gather(self, owners: Array, cells: Array, n_owners: int, layer: int = RELATED) -> Array:
        """The best support that each owner's cells give to each word of the reading."""
        owners, strengths = owners[cells > 0], self.kin.strengths[layer, cells[cells > 0]]
        rows, words = np.nonzero(strengths)
        width = strengths.shape[1]
        best = maximum(owners[rows] * width + words, strengths[rows, words], n_owners * width)
        return best.reshape(n_owners, width)

    def cover(self, support: Array) -> Array:
        return share((support * self.weights).sum(-1), self.weights.sum(1))

    def total(self, values: Array) -> Array:
        return np.bincount(self.owners, values, len(self))

    def most(self, values: Array) -> Array:
        return maximum(self.owners, values, len(self))

    def words(self, values: Array) -> Array:
        return self.kin.pad(values)[self.readings]

    def find(self, readings: Array, concepts: Array) -> Array:
        """Each candidate's row among these, or -1. A gene is found by the name that it has."""
        keys = readings << 32 | concepts
        order = np.argsort(keys, kind="stable")
        own = self.readings << 32 | self.index.concepts[self.names]
        return np.append(order, -1)[find_sorted(keys[order], own)]

    @cached_property
    def is_lacking(self) -> Array:
        return (self.support[RELATED] < MIN_SUPPORT) & (self.weights > 0)

    @cached_property
    def is_spare(self) -> Array:
        return self.name_support[RELATED] < MIN_SUPPORT

    @cached_property
    def equalities(self) -> Array:
        """Whether the name is the reading: exactly, but for case, in its letters, and its stems."""
        own, index, readings, names = self.kin.strings, self.index, self.readings, self.names
        same_letters = own.letters[readings] == index.letters[names]
        return np.stack(
            [
                same_letters & (own.cased[readings] == index.cased[names]),
                same_letters & (own.plain[readings] == index.plain[names]),
                same_letters,
                self.kin.bags[readings] == index.bags[names],
            ]
        )

    @cached_property
    def ordinariness(self) -> Array:
        """How often texts have a word of the reading in lower case. A symbol has 0."""
        return (
            self.words(self.kin.habits.is_lower).max(1) * ~self.kin.strings.is_symbol[self.readings]
        )

    @cached_property
    def key_levels(self) -> Array:
        """How closely the lexicon's keys match, or -1."""
        hits = self.search.hits
        return np.append(hits.levels, -1)[self.find(hits.starts, hits.concepts)]

    @cached_property
    def key_scopes(self) -> Array:
        hits = self.search.hits
        return np.append(hits.scopes, -1)[self.find(hits.starts, hits.concepts)]

    @cached_property
    def is_remembered(self) -> Array:
        """By `Change`."""
        readings, concepts, changes = self.search.recalled
        return np.stack(
            [self.find(readings[changes == c], concepts[changes == c]) >= 0 for c in Change]
        )


FEATURES: dict[str, Callable[[Comparison], Columns]] = {}


def _feature(function: Callable[[Comparison], Columns]) -> Callable[[Comparison], Columns]:
    FEATURES[function.__name__] = function
    return function


@_feature
def coverage(pairs: Comparison) -> Columns:
    weights, totals = pairs.index.weights[pairs.stems], pairs.index.name_weights[pairs.names]
    of_name = np.stack([share(pairs.total(own * weights), totals) for own in pairs.name_support])
    of_reading = pairs.cover(pairs.support)
    yield from (of_name, of_reading, of_name * of_reading)
    forms = pairs.kin.pad(pairs.kin.known_forms, -1)[pairs.readings[pairs.owners]]
    yield share(pairs.total((forms == pairs.forms[:, None]).any(1) * weights), totals)
    yield scaled_log((pairs.support[RELATED] * pairs.weights).sum(1) / pairs.index.rarest_weight)


@_feature
def unmatched(pairs: Comparison) -> Columns:
    index, kin, stems = pairs.index, pairs.kin, pairs.stems
    yield from map(scaled_log, [pairs.is_lacking.sum(1), pairs.total(pairs.is_spare)])
    for layer in MISTYPED, RELATED:
        doubt = (1 - pairs.support[layer]) * (pairs.weights > 0)
        name_doubt = 1 - pairs.name_support[layer]
        yield from (doubt.max(1), pairs.most(name_doubt))
        yield (doubt * pairs.weights).max(1) / index.rarest_weight
        yield pairs.most(name_doubt * index.weights[stems]) / index.rarest_weight
    for rates in index.decisive, index.optional:
        yield (kin.read_stems(rates)[pairs.readings] * pairs.is_lacking).max(1)
        yield pairs.most(rates[stems] * pairs.is_spare)


@_feature
def unmatched_kinds(pairs: Comparison) -> Columns:
    """Numbers, single letters, short symbols and denials, which change a name's meaning."""
    kin, index, denials = pairs.kin, pairs.index, Vocabulary()
    denying = np.array([denials.stems[denials[word]] for word in DENIALS.split()])
    sides = (
        (kin.grams, kin.hashes, slice(None)),
        (index.grams, index.stems[pairs.stems], pairs.forms),
    )
    own, theirs = (
        [
            grams.is_number[forms],
            (grams.lengths[forms] == 1) & ~grams.is_number[forms],
            np.isin(grams.lengths[forms], [2, 3]) & ~grams.is_number[forms],
            np.isin(hashes, denying),
        ]
        for grams, hashes, forms in sides
    )
    yield from ((pairs.words(kind) & pairs.is_lacking).any(1) for kind in own)
    yield from (pairs.most(kind & pairs.is_spare) for kind in theirs)
    yield pairs.words(kin.grams.is_number).max(1)


@_feature
def trigrams(pairs: Comparison) -> Columns:
    kin, weights = pairs.kin, pairs.index.gram_weights**2
    words, grams = kin.grams.of(kin.strings.words)
    has = np.zeros((len(kin.bags), N_GRAMS), bool)
    has[kin.owners[words], grams] = True
    own = np.bincount(kin.owners[words], weights[grams], len(kin.bags))[pairs.readings]
    words, grams = pairs.index.grams.of(pairs.forms)
    owners = pairs.owners[words]
    theirs = np.bincount(owners, weights[grams], len(pairs))
    shared = np.bincount(owners, weights[grams] * has[pairs.readings[owners], grams], len(pairs))
    of_reading, of_name = share(shared, own).clip(0, 1), share(shared, theirs)
    yield from (of_reading, of_name, np.sqrt(of_reading * of_name))


@_feature
def word_order(pairs: Comparison) -> Columns:
    lengths, rows = pairs.kin.strings.lengths[pairs.readings], np.arange(len(pairs))
    support, name_support = pairs.support[RELATED], pairs.name_support[RELATED]
    places = rank_in_runs(pairs.owners)
    is_last = places == pairs.index.name_forms.sizes(pairs.names)[pairs.owners] - 1
    yield from (support[:, 0], support[rows, lengths - 1])
    yield from (pairs.most(name_support * (places == 0)), pairs.most(name_support * is_last))
    partners = pairs.kin.strengths[RELATED].argmax(1)[pairs.cells]
    yield pairs.most(name_support * (is_last & (partners == lengths[pairs.owners] - 1)))
    follows = (places > 0) & ~pairs.is_spare & ~np.roll(pairs.is_spare, 1)
    steps = partners - np.roll(partners, 1)
    yield from (pairs.total(follows & own) / lengths.clip(1) for own in (steps == 1, steps < 0))


@_feature
def equality(pairs: Comparison) -> Columns:
    yield pairs.equalities
    initials = pairs.index.initials[pairs.names]
    yield initials == shorten(pairs.kin.strings.letters)[pairs.readings]
    yield one_hot(pairs.key_levels, len(Level))
    yield from (pairs.key_scopes == Scope.NAME, pairs.key_scopes > Scope.VARIANT)
    yield one_hot(pairs.index.scopes[pairs.names], len(Scope))


@_feature
def shape(pairs: Comparison) -> Columns:
    kin, index, readings = pairs.kin, pairs.index, pairs.readings
    yield scaled_log(kin.strings.lengths)[readings]
    yield scaled_log(index.name_forms.sizes(pairs.names))
    letters = kin.pad(kin.grams.lengths).sum(1)
    yield from (scaled_log(letters)[readings], one_hot(letters[readings] // 2, 3))
    yield from (kin.strings.is_symbol[readings], index.is_symbol[pairs.names])
    yield np.array([text.islower() for text in pairs.search.texts])[readings]
    yield one_hot(pairs.search.trims[readings], len(Trim))
    yield pairs.cover(pairs.words(kin.stems < 0))
    # An ordinary word is no typing error, and seldom a symbol.
    commonness = pairs.words(kin.commonness)
    yield from (commonness.max(1), (commonness * pairs.is_lacking).max(1))
    yield (commonness * (pairs.support[RESEMBLING] - pairs.support[SAME])).max(1)
    yield from (pairs.ordinariness, pairs.ordinariness * index.is_symbol[pairs.names])
    is_corrected = pairs.support[MISTYPED] > pairs.support[SAME]
    yield (is_corrected * 4 / pairs.words(kin.grams.lengths).clip(4)).max(1)


@_feature
def other_names(pairs: Comparison) -> Columns:
    """How much of the reading all the concept's names have, and those of its parents."""
    index = pairs.index
    keys, groups = np.unique(pairs.readings << 32 | pairs.concepts, return_inverse=True)
    readings, concepts = keys >> 32, keys & 0xFFFFFFFF

    def support(owners: Array, others: Array) -> Array:
        rows, stems = index.concept_stems.of(others, MAX_CONCEPT_STEMS)
        cells = pairs.kin.find_cells(readings[owners[rows]], stems)
        best = pairs.gather(owners[rows], cells, len(keys))[groups]
        return np.maximum(best, pairs.support[RELATED])

    own = support(np.arange(len(keys)), concepts)
    inherited = np.maximum(own, support(*index.parents.of(concepts, MAX_PARENTS)))
    for best in own, inherited:
        yield from (pairs.cover(best), ((1 - best) * (pairs.weights > 0)).max(1))


@_feature
def prominence(pairs: Comparison) -> Columns:
    lexicon, concepts, firsts = pairs.lexicon, pairs.concepts, pairs.index.first_names
    yield scaled_log(firsts[concepts + 1] - firsts[concepts])
    yield (lexicon.concept_sets[concepts] >> MAX_SETS) / 4
    yield np.full(len(pairs), np.log10(len(lexicon)).clip(2.5, 5) - 4)


@_feature
def training(pairs: Comparison) -> Columns:
    yield np.full(len(pairs), pairs.target.memory is not None)
    n_wordings = pairs.target.n_wordings[pairs.concepts]
    yield from (n_wordings > 0, scaled_log(n_wordings), pairs.is_remembered)
    readings, _, changes = pairs.search.recalled
    for is_counted in changes == Change.SPELLING, changes > Change.STEMS:
        yield scaled_log(np.bincount(readings, is_counted, len(pairs.kin.bags)))[pairs.readings]


@_feature
def species(pairs: Comparison) -> Columns:
    genes, concepts = pairs.target.genes, pairs.concepts
    if genes is None:
        yield np.zeros((7, len(pairs)))
        return
    is_open = pairs.search.species[pairs.readings] == ANY_SPECIES
    yield from (is_open, ~is_open, concepts != pairs.index.concepts[pairs.names])
    yield from (is_open & (genes.organisms[concepts] == own) for own in (HUMAN, MOUSE))
    yield from (genes.family_priors[concepts] / 64, genes.family_priors[concepts] == 0)
