"""What is known of each candidate by itself, as the rows of a matrix.

A trained scorer depends on these features and their order: a change needs a new format version.
"""

import numpy as np

from ..arrays import Array, expand_ranges, rank_in_runs, running_total
from ..ontology.matching import shapes
from ..ontology.terms import Scope
from ..text.keys import Kind
from .encoding import Features, one_hot, scaled_log, to_matrix
from .signatures import make_signatures, word_signatures
from .surfaces import Surfaces
from .table import N_SUPPORT_BITS, NO_LEVEL, Route, cells, count_characters
from .votes import id_votes, other_heads, span_votes


def describe(surfaces: Surfaces) -> Array:
    groups = _origin, _form, _counts, span_votes, other_heads, id_votes, _abbreviations
    return to_matrix(feature for group in groups for feature in group(surfaces))


def _origin(surfaces: Surfaces) -> Features:
    rows, reading = surfaces.candidates, surfaces.reading
    yield one_hot(reading.remembered_sets[surfaces.sets], len(reading.memory.concepts))
    yield reading.remembered_sets[surfaces.sets] < 0
    yield one_hot(rows["route"], len(Route))
    yield rows["support"] >> np.arange(N_SUPPORT_BITS)[:, None] & 1
    is_named = rows["level"] != NO_LEVEL
    yield one_hot(rows["level"], NO_LEVEL)
    yield one_hot(rows["scope"], len(Scope)) & is_named
    yield one_hot(rows["name_shape"], 4) & is_named
    # A copy's clue tells how well it fits the long form.
    yield one_hot(np.where(rows["route"] == Route.DEFINED, rows["clue"] // len(Route), 9), 4)
    places = np.cumsum(surfaces.new_place) - 1
    yield scaled_log(np.bincount(places)[places])
    yield scaled_log(np.bincount(places, is_named & (rows["route"] <= Route.SPLIT))[places])
    yield scaled_log(rank_in_runs(places))
    yield surfaces.is_nested
    # How often the document has the word that a guess adds or drops.
    keys, found = reading.tokens.keys, np.zeros(len(rows))
    guesses = np.flatnonzero((rows["route"] >= Route.CARRIED) & (rows["clue"] != 0))
    clues = keys.localise(rows["clue"][guesses], surfaces.starts[guesses])
    stems = reading.local_stems
    found[guesses] = stems.searchsorted(clues, "right") - stems.searchsorted(clues)
    yield scaled_log(found)
    yield surfaces.places >= 0
    parts = zip(reading.lexicons, surfaces.set_rows)
    yield np.hstack([lexicon.prominence(rows["concept"][own]) for lexicon, own in parts]) / 4


def _form(surfaces: Surfaces) -> Features:
    tokens, rows = surfaces.reading.tokens, surfaces.candidates
    keys, starts, ends = tokens.keys, surfaces.starts, surfaces.ends
    yield one_hot(shapes(keys, starts, ends), 4)
    yield one_hot(np.minimum(surfaces.n_words, 4), 5)
    length = count_characters(tokens, rows)
    yield scaled_log(length)
    yield one_hot(length - 1, 4)
    yield scaled_log(keys.count_words(surfaces.gap_starts, surfaces.gap_ends))
    yield surfaces.is_split & (surfaces.gap_ends > surfaces.gap_starts)
    for kinds in (Kind.FUNCTION,), (Kind.COMMA, Kind.SLASH), (Kind.CLOSE,):
        yield keys.count(kinds, surfaces.gap_starts, surfaces.gap_ends) > 0
    yield np.stack([rows["left_trim"] > 0, rows["right_trim"] > 0])
    for kinds in (Kind.NUMBER,), (Kind.FUNCTION,), (Kind.DASH,), (Kind.SLASH, Kind.PERIOD):
        yield keys.count(kinds, starts, ends) > 0
    yield np.stack([keys.joined[starts], keys.joined[ends]])
    yield np.stack([surfaces.neighbour(keys.space_after, -1), keys.space_after[ends - 1]])
    yield keys.kinds[ends - 1] == Kind.NUMBER
    groups = np.array([0, 1, 2, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 9, 9, 5, 0], np.int8)[keys.kinds]
    for step in (-1, 1):
        yield one_hot(surfaces.neighbour(groups, step), 11)
    last_letters = np.array([word[-1:] == "s" for word in tokens.words])
    yield last_letters[ends - 1]
    yield keys.sentences[starts] != surfaces.neighbour(keys.sentences + 1, -2) - 1
    # How often the document has the first word, and how often in lower case.
    words = np.unique(keys.localise(keys.word_plain), return_inverse=True)[1]
    totals, lower = np.bincount(words), np.bincount(words, keys.is_kind(Kind.LOWER, Kind.FUNCTION))
    yield np.stack([scaled_log(totals), lower / totals])[:, words[starts]]


def _counts(surfaces: Surfaces) -> Features:
    counts, keys = surfaces.reading.memory.counts, surfaces.reading.tokens.keys
    for signature in make_signatures(surfaces):
        seen, right = np.zeros((2, len(surfaces.sets)), np.float32)
        seen[signature.applies], right[signature.applies] = counts.get(
            signature.keys[signature.applies]
        ).T
        yield scaled_log(right)
        yield scaled_log(np.maximum(seen - right, 0))
        yield (2 * right - seen) / (seen + 0.5)
        yield np.log((right + 0.2) / (np.maximum(seen - right, 0) + 0.2)) / 3
    for positions in surfaces.starts, surfaces.ends - 1:
        yield scaled_log(counts.get(word_signatures(keys, positions))[:, 0])


def _abbreviations(surfaces: Surfaces) -> Features:
    uses, n_tokens = surfaces.reading.uses, len(surfaces.reading.tokens)
    ranges = cells(surfaces.starts, surfaces.ends)
    yield surfaces.long_forms[1] > 0
    yield np.isin(ranges, cells(uses.long_starts, uses.long_ends))
    in_use = np.zeros(n_tokens, bool)
    in_use[expand_ranges(uses.starts, uses.ends)[1]] = True
    totals = running_total(in_use)
    yield (totals[surfaces.ends] - totals[surfaces.starts]) / (surfaces.ends - surfaces.starts)
