"""An adapter's candidates: the base scorer's, and spans that say more or other than a name."""

import numpy as np

from ...arrays import Array, expand_ranges, first_of_runs, rank_in_runs
from ...ontology.phrasebook import Phrasebook
from ...text.hashing import combine
from ..resemblance import compare
from ..senses import Content, Senses
from ..table import make_rows, stack
from .search import Search
from .wordings import widen

# The shortest names of each word that a span is compared with.
NAMES_A_WORD = 50
MAX_MODIFIERS_BEFORE, MAX_MODIFIERS_AFTER = 3, 2
MIN_MODIFIED_SCORE = 0.1


def take_suggestions(search: Search) -> Array:
    rows = search.reading.opinions.candidates.copy()
    rows["clue"] = rows["route"]
    return rows


def add_modifiers(search: Search) -> Array:
    """A likely name or a remembered wording with the words around it, as one span."""
    keys, opinions = search.keys, search.reading.opinions
    known = search.literal.compress(search.literal["in_memory"])
    cores = stack([opinions.candidates.compress(opinions.scores >= MIN_MODIFIED_SCORE), known])
    cores = cores.compress(cores["gap_start"] == cores["end"])
    limits = MAX_MODIFIERS_BEFORE, MAX_MODIFIERS_AFTER
    origins, starts, ends = widen(keys, cores["start"], cores["end"], *limits)
    cores = cores.take(origins)
    sides = (starts, cores["start"]), (cores["end"], ends)
    n_before, n_after = (keys.count_words(*side) for side in sides)
    n_content = sum(
        np.diff(search.reading.content.tokens.searchsorted(s), axis=0)[0] for s in sides
    )
    wanted = (n_content > 0) & (n_content == n_before + n_after)
    columns = {name: cores[name] for name in ("set", "concept", "scope", "owner", "in_lexicon")}
    rows = make_rows(starts, ends, keys.wordings(starts, ends), **columns)
    rows["clue"] = combine(n_before, n_after)
    return rows.compress(wanted & ~keys.joined[starts] & ~keys.joined[ends])


def find_resembling(search: Search) -> Array:
    """Give a tagged span that is no name the concepts whose names are most like it."""
    reading, tables = search.reading, []
    for position, (book, senses) in reading.senses.items():
        spans = search.unexplained_spans.compress(search.unexplained_spans["set"] == position)
        rows, names = _list_names(reading.content, book, senses, spans)
        ranges = spans["start"][rows], spans["end"][rows]
        scores = compare(reading.content, book, senses, *ranges, names).overall
        concepts = book.concepts[names]
        order = np.lexsort([-scores, concepts, rows])
        order = order[first_of_runs(rows[order], concepts[order])]
        order = order[np.lexsort([-scores[order], rows[order]])]
        order = order[rank_in_runs(rows[order]) < search.caps.guesses]
        found = spans.take(rows[order])
        found["concept"], found["scope"] = concepts[order], book.scopes[names[order]]
        found["in_lexicon"] = True
        tables.append(found)
    return stack(tables)


def _list_names(
    content: Content, book: Phrasebook, senses: Senses, spans: Array
) -> tuple[Array, Array]:
    """Each span with each name that has one of its words."""
    order = np.argsort(senses.positions, kind="stable")
    bounds = content.tokens.searchsorted([spans["start"], spans["end"]])
    rows, own = expand_ranges(*senses.positions[order].searchsorted(bounds))
    words, (firsts, names) = senses.words[order[own]], book.names_by_word
    limits = np.minimum(firsts[words + 1], firsts[words] + NAMES_A_WORD)
    pairs, entries = expand_ranges(firsts[words], limits)
    return np.divmod(np.unique((rows[pairs] << 32) + names[entries]), 1 << 32)
