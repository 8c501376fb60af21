"""Candidates for the short forms that the document defines."""

from operator import methodcaller

import numpy as np

from ...arrays import Array, expand_ranges
from ...text.hashing import combine
from ...text.keys import Kind
from ..table import make_rows, stack
from .search import Search
from .wordings import widen

MAX_WORDS_BEFORE, MAX_WORDS_AFTER = 2, 3
# A copy's `fit` is how many words its original has more than the long form, less MIN_SURPLUS.
MIN_SURPLUS, MAX_SURPLUS = -2, 1
N_FITS = MAX_SURPLUS - MIN_SURPLUS + 1
_N_RELEASED_ROUTES = 12


def expand_short_forms(search: Search) -> Array:
    """Each use of a short form, with a few words before and after it, spelt out."""
    keys, uses = search.keys, search.reading.uses
    use, starts, ends = widen(keys, uses.starts, uses.ends, MAX_WORDS_BEFORE, MAX_WORDS_AFTER)
    long_forms = keys.wordings(uses.long_starts, uses.long_ends).take(use)
    wordings = keys.wordings(starts, uses.starts[use]).then(long_forms)
    return make_rows(starts, ends, wordings.then(keys.wordings(uses.ends[use], ends)))


def copy_to_short_forms(search: Search) -> Array:
    """Give each use of a short form the candidates that make up most of its long form."""
    uses, count_words = search.reading.uses, search.keys.count_words
    ends_long_form = np.bincount(uses.long_ends, minlength=len(search.reading.tokens) + 1) > 0
    found = stack([rows.compress(ends_long_form[rows["end"]]) for rows in search.found.values()])
    found = found[(found["gap_start"] == found["end"]) & (found["right_trim"] == 0)]
    found = found[np.argsort(found["end"], kind="stable")]
    firsts = found["end"].searchsorted(uses.long_ends)
    use, rows = expand_ranges(firsts, found["end"].searchsorted(uses.long_ends, "right"))
    n_words = count_words(found["start"][rows], found["end"][rows])
    surplus = n_words - count_words(uses.long_starts[use], uses.long_ends[use])
    wanted = (surplus <= MAX_SURPLUS) & (n_words + surplus > 0) | (surplus == -1)
    if search.caps.copies_heads:
        starts, keys = found["start"][rows], search.keys
        is_participle = keys.test_words(methodcaller("endswith", ("ed", "ing")))
        wanted |= (surplus < 0) & is_participle[starts - 1] & (keys.kinds[starts - 2] == Kind.DASH)
    use, copies, surplus = use[wanted], found[rows[wanted]], surplus[wanted]
    copies["start"], copies["left_trim"] = uses.starts[use], 0
    copies["gap_start"] = copies["gap_end"] = copies["end"] = uses.ends[use]
    copies["fit"] = np.maximum(surplus - MIN_SURPLUS, 0)
    copies["clue"] = _number_pairs(copies["fit"].astype(np.uint64), copies["route"])
    return copies


def _number_pairs(fits: Array, routes: Array) -> Array:
    """A clue for each pair of a fit and the original's route. Saved memories count by these."""
    released = fits * np.uint64(_N_RELEASED_ROUTES) + routes
    return np.where(routes < _N_RELEASED_ROUTES, released, combine(fits, routes))
