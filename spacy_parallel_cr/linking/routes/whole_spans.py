"""Candidates for a whole span that have the concepts of its parts."""

import numpy as np

from ...arrays import Array, expand_ranges
from ...text.hashing import combine
from ..table import cells, stack
from .search import Search
from .wordings import is_part_of_list

# The most words that a clue tells apart.
_MANY_WORDS = 3


def take_contained(search: Search) -> Array:
    """Give a tagged span that is no name the concepts of the names in it."""
    spans, parts = search.unexplained_spans, search.literal
    span, part = find_inside(spans, parts)
    found, parts = spans.take(span), parts.take(part)
    n_words = search.keys.count_words
    n_kept = n_words(parts["start"], parts["gap_start"]) + n_words(parts["gap_end"], parts["end"])
    n_dropped = n_words(found["start"], found["end"]) - n_kept
    for name in ("concept", "scope", "owner", "in_lexicon"):
        found[name] = parts[name]
    sizes = np.minimum([n_kept, n_dropped], _MANY_WORDS)
    found["clue"] = combine(parts["start"] == found["start"], parts["end"] == found["end"], *sizes)
    # The longest part first, which is then the one that is kept for its concept.
    order = np.argsort(n_dropped, kind="stable")
    return found.take(order[n_dropped[order] > 0])


def join_coordinated(search: Search) -> Array:
    """Give all of "breast and ovarian cancer" each member's concept, if the set is marked so."""
    reading, rows = search.reading, search.literal
    joining = [i for i, name in enumerate(reading.sets) if name in reading.memory.joining_sets]
    if not joining:
        return stack([])
    rows = rows.compress(np.isin(rows["set"], joining))
    lists = rows.compress(rows["gap_start"] < rows["end"])
    lists = lists.compress(is_part_of_list(search.keys, lists["gap_start"], lists["gap_end"]))
    whole, member = find_inside(lists, rows)
    starts, ends = rows["start"][member], rows["end"][member]
    gap_starts, gap_ends = lists["gap_start"][whole], lists["gap_end"][whole]
    shares_end = (ends == lists["end"][whole]) & (gap_starts < starts) & (starts < gap_ends)
    shares_start = (starts == lists["start"][whole]) & (gap_starts < ends) & (ends < gap_ends)
    wanted = (shares_end | shares_start) & (rows["concept"][member] != lists["concept"][whole])
    whole, member = whole[wanted], member[wanted]
    # A gene is listed once for each species, so most pairs repeat a list or a member.
    extents = combine(member, lists["start"][whole], lists["end"][whole])
    firsts = np.sort(np.unique(extents, return_index=True)[1])
    distinct = np.unique(whole)
    found = stack([lists.take(distinct), rows.take(member[firsts])])
    lists = lists.take(np.append(distinct, whole[firsts]))
    found["start"], found["clue"] = lists["start"], lists["clue"]
    found["gap_start"] = found["gap_end"] = found["end"] = lists["end"]
    found["left_trim"] = found["right_trim"] = 0
    return found


def find_inside(outer: Array, inner: Array) -> tuple[Array, Array]:
    """Every two rows of one set of which the second lies within the first."""
    starts = cells(inner["set"], inner["start"])
    order = np.argsort(starts, kind="stable")
    bounds = (starts[order].searchsorted(cells(outer["set"], outer[e])) for e in ("start", "end"))
    outers, inners = expand_ranges(*bounds)
    fits = inner["end"][order[inners]] <= outer["end"][outers]
    return outers[fits], order[inners[fits]]
