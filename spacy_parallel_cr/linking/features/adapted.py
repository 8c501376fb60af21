"""Features with which an adapter weighs the base scorer's opinions, and spans that are no name."""

import numpy as np

from ...arrays import Array, expand_ranges
from ..resemblance import Resemblance, compare, find_heads
from ..routes.whole_spans import find_inside
from ..surfaces import Surfaces
from .encoding import Columns, feature, log_odds, maximum

# The most names of a concept that a span is compared with, shortest first.
NAMES_A_CONCEPT = 12


@feature
def base_opinion(surfaces: Surfaces) -> Columns:
    """The base scorer's best scores: for these words, for words within them and around them."""
    rows, (others, scores) = surfaces.candidates, surfaces.reading.opinions
    content, n_rows = surfaces.reading.content, len(rows)
    own, inner = find_inside(rows, others)
    starts, ends = others["start"][inner], others["end"][inner]
    same_start, same_end = starts == surfaces.starts[own], ends == surfaces.ends[own]
    same_place, same_concept = (
        same_start & same_end,
        others["concept"][inner] == rows["concept"][own],
    )
    heads = np.append(content.tokens, -1)[find_heads(content, surfaces.starts, surfaces.ends)][own]
    has_head = (starts <= heads) & (heads < ends)
    shares = surfaces.keys.count_words(starts, ends) / np.maximum(surfaces.n_words[own], 1)

    def find_best(values: Array) -> Array:
        return maximum(own, values, n_rows)

    exact = find_best(scores[inner] * same_place * same_concept)
    yield from (exact, log_odds(exact))
    for concept in same_concept, ~same_concept:
        for place in has_head & ~same_place, ~has_head, shares:
            yield find_best(scores[inner] * concept * place)
    yield find_best(scores[inner] * same_place * ~same_concept)
    outer, own = find_inside(others, rows)
    is_longer = (
        others["end"][outer] - others["start"][outer] > (surfaces.ends - surfaces.starts)[own]
    )
    yield find_best(scores[outer] * is_longer)


@feature
def resemblance(surfaces: Surfaces) -> Columns:
    """How much it resembles the concept's closest name, and how far behind the place's best."""
    reading = surfaces.reading
    columns = np.zeros((len(Resemblance._fields) + 1, len(surfaces.sets)), np.float32)
    for position, (book, senses) in reading.senses.items():
        own, (firsts, names) = surfaces.set_rows[position], book.names_by_concept
        concepts = surfaces.candidates["concept"][own]
        limits = np.minimum(firsts[concepts + 1], firsts[concepts] + NAMES_A_CONCEPT)
        rows, entries = expand_ranges(firsts[concepts], limits)
        rows += own.start
        ranges = surfaces.starts[rows], surfaces.ends[rows]
        found = compare(reading.content, book, senses, *ranges, names[entries])
        order = np.lexsort([-found.overall, rows])
        best = order[np.unique(rows[order], return_index=True)[1]]
        columns[:, rows[best]] = [values[best] for values in (*found, found.overall)]
    places, overall = np.cumsum(surfaces.new_place) - 1, columns[-1]
    yield from (columns, maximum(places, overall, len(places))[places] - overall)
