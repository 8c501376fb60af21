"""Features of a candidate among the others, once each has a first probability."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Array, RangeSums, expand_ranges, find_sorted, first_of_runs
from ..text.hashing import combine
from .encoding import Features, log_odds, scaled_log, to_matrix
from .surfaces import Surfaces
from .table import cells

NEIGHBOURHOODS = (4, 40)


class Overlaps(NamedTuple):
    """Each two candidates of one set that share a token, in both orders."""

    own: Array
    other: Array
    is_inside: Array  # every token of `own` is one of `other`
    is_around: Array


def find_overlaps(candidates: Array) -> Overlaps:
    sets = candidates["set"]
    starts, ends = cells(sets, candidates["start"]), cells(sets, candidates["end"])
    first, second = expand_ranges(np.arange(len(sets)) + 1, starts.searchsorted(ends))
    fragments = [
        (candidates["start"], candidates["gap_start"]),
        (candidates["gap_end"], candidates["end"]),
    ]
    shared = sum(
        np.maximum(np.minimum(a_end[first], b_end[second]) - np.maximum(a[first], b[second]), 0)
        for a, a_end in fragments
        for b, b_end in fragments
    )
    # The two parts of one word do not overlap.
    apart = np.zeros(len(first), bool)
    for left, right in (first, second), (second, first):
        meet = candidates["end"][left] - 1 == candidates["start"][right]
        apart |= meet & (candidates["right_trim"][left] > 0) & (candidates["left_trim"][right] > 0)
    rows = np.flatnonzero((shared > 0) & ~apart)
    own, other = np.append(first[rows], second[rows]), np.append(second[rows], first[rows])
    shared, sizes = (
        np.tile(np.asarray(shared)[rows], 2),
        sum(end - start for start, end in fragments),
    )
    return Overlaps(
        own, other, shared == np.asarray(sizes)[own], shared == np.asarray(sizes)[other]
    )


def describe_context(surfaces: Surfaces, probabilities: Array, hidden: Array) -> Array:
    """`hidden` is the first network's last hidden layer."""
    groups = _rivals, _document, _definitions, _names, _neighbours
    features = (feature for group in groups for feature in group(surfaces, probabilities))
    own = probabilities, log_odds(probabilities)
    return np.column_stack([*own, to_matrix(features), _pool(surfaces, hidden)])


def _pool(surfaces: Surfaces, hidden: Array) -> Array:
    """The mean over all places where the same wording is proposed for the same concept."""
    readings = combine(surfaces.local_sets, surfaces.candidates["concept"], surfaces.spelling)
    order = np.argsort(readings, kind="stable")
    is_first = first_of_runs(readings[order])
    firsts, groups = np.flatnonzero(is_first), np.cumsum(is_first) - 1
    means = np.add.reduceat(hidden[order], firsts) / np.bincount(groups).astype(np.float32)[:, None]
    pooled = np.empty_like(hidden)
    pooled[order] = means[groups]
    return pooled


def _maximum(groups: Array, values: Array, n_groups: int) -> Array:
    best = np.zeros(n_groups, np.float32)
    np.maximum.at(best, groups, values.astype(np.float32))
    return best


def _rivals(surfaces: Surfaces, probabilities: Array) -> Features:
    own, other, is_inside, is_around = find_overlaps(surfaces.candidates)
    concepts, n = surfaces.candidates["concept"], len(probabilities)
    same_concept, is_split = concepts[own] == concepts[other], surfaces.is_split[other]
    relations = [
        is_inside & is_around,
        is_inside & ~is_around & ~is_split,
        is_around & ~is_inside,
        ~is_inside & ~is_around & ~is_split,
        is_split & is_inside & ~is_around,
        is_split & ~is_inside,
        same_concept & is_inside,
        same_concept & ~is_inside,
        is_inside & ~is_around & (surfaces.ends[own] == surfaces.ends[other]),
    ]
    for related in relations:
        yield _maximum(own[related], probabilities[other[related]], n)
    yield np.minimum(np.bincount(own, probabilities[other] * relations[0], n), 2)
    yield np.minimum(np.bincount(own, probabilities[other], n), 3)
    yield log_odds(probabilities) - log_odds(_maximum(own, probabilities[other], n))


def _number(*columns: Array) -> Array:
    return np.unique(combine(*columns), return_inverse=True)[1]


def _best_of_others(groups: Array, members: Array, values: Array) -> Array:
    """The highest value in each row's group, among the rows of its other members."""
    best = _maximum(members, values, len(values))[members]
    order = np.lexsort([members, -best, groups])
    leaders = np.zeros(len(values), np.int64)
    firsts = order[first_of_runs(groups[order])]
    leaders[groups[firsts]] = members[firsts]
    leads = leaders[groups] == members
    second = _maximum(groups[~leads], values[~leads], len(values))
    return np.where(leads, second[groups], _maximum(groups, values, len(values))[groups])


def _document(surfaces: Surfaces, probabilities: Array) -> Features:
    keys, sets = surfaces.reading.tokens.keys, surfaces.local_sets
    concepts = _number(sets, surfaces.candidates["concept"])
    wordings = _number(sets, surfaces.spelling)
    readings = _number(concepts, wordings)
    # What the same wording, or its first or last word, is taken for elsewhere.
    families = [
        _number(sets, keys.word_stems[edge]) for edge in (surfaces.starts, surfaces.ends - 1)
    ]
    for groups in readings, concepts, *families:
        n_others = np.bincount(groups)[groups] - 1
        total = np.maximum(np.bincount(groups, probabilities)[groups] - probabilities, 0)
        yield np.stack([scaled_log(n_others), scaled_log(total), total / (n_others + 0.1)])
    yield _best_of_others(readings, np.arange(len(sets)), probabilities)
    yield _best_of_others(concepts, readings, probabilities)
    yield _best_of_others(wordings, readings, probabilities)
    # A concept is surer where the document also spells it out.
    spelt_out = _best_of_others(concepts, readings, probabilities * (surfaces.n_words > 1))
    yield spelt_out
    yield _best_of_others(wordings, readings, _best_of_others(concepts, readings, probabilities))
    for family in families:
        yield _best_of_others(family, _number(family, wordings), probabilities)


def _definitions(surfaces: Surfaces, probabilities: Array) -> Features:
    """For a short form, what its long form is taken for: this concept, or another."""
    sets, (long_starts, long_ends) = surfaces.sets, surfaces.long_forms
    concepts = surfaces.candidates["concept"]
    for own, long in [
        ((surfaces.starts, surfaces.ends, concepts), (long_starts, long_ends, concepts)),
        ((surfaces.starts, surfaces.ends), (long_starts, long_ends)),
        ((surfaces.ends, concepts), (long_ends, concepts)),
        ((surfaces.ends,), (long_ends,)),
    ]:
        places, groups = np.unique(combine(sets, *own), return_inverse=True)
        best = _maximum(groups, probabilities, len(places) + 1)
        yield best[find_sorted(places, combine(sets, *long))]


def _names(surfaces: Surfaces, probabilities: Array) -> Features:
    """How much of the concept's name the document has, the mention has and its long form has."""
    keys, lexicons = surfaces.reading.tokens.keys, surfaces.reading.lexicons
    long_starts, long_ends = surfaces.long_forms
    concepts, stems = surfaces.candidates["concept"], keys.word_stems.tolist()
    identities = combine(surfaces.local_sets, concepts, surfaces.spelling, long_starts)
    _, rows, groups = np.unique(identities, return_index=True, return_inverse=True)
    in_text = [set(stems[start:end]) for start, end in pairwise(surfaces.reading.tokens.bounds)]
    shares = []
    ranges = surfaces.starts, surfaces.ends, long_starts, long_ends
    columns = (c[rows].tolist() for c in (surfaces.sections, surfaces.sets, concepts, *ranges))
    for section, position, concept, start, end, *long in zip(*columns):
        name = lexicons[position].name_stems(concept)
        unsaid = name.difference(stems[start:end])
        in_long_form = name.intersection(stems[slice(*long)])
        shares.append((len(name), len(unsaid), len(unsaid - in_text[section]), len(in_long_form)))
    sizes, unsaid, absent, in_long_form = np.array(shares, np.float32)[groups].T
    yield np.stack(
        [scaled_log(unsaid), scaled_log(absent), unsaid / (sizes + 0.1), absent / (unsaid + 0.1)]
    )
    yield in_long_form / (sizes + 0.1)
    places = np.cumsum(surfaces.new_place) - 1
    present = 1 - absent / (sizes + 0.1)
    yield present - _maximum(places, present, len(places))[places]


def _neighbours(surfaces: Surfaces, probabilities: Array) -> Features:
    """How much of the set is found near by, as in a list."""
    starts, sums = cells(surfaces.sets, surfaces.starts), RangeSums(probabilities.astype(float))
    bounds = np.array(surfaces.reading.tokens.bounds)
    first, end = bounds[surfaces.sections], bounds[surfaces.sections + 1]

    def find(tokens: Array) -> Array:
        return starts.searchsorted(cells(surfaces.sets, tokens.clip(first, end)))

    before, after = find(surfaces.starts), find(surfaces.ends)
    for reach in NEIGHBOURHOODS:
        yield scaled_log(sums.between(find(surfaces.starts - reach), before))
        yield scaled_log(sums.between(after, find(surfaces.ends + reach)))
