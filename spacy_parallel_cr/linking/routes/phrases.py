"""Candidates whose words stand in the text as a lexicon or the memory has them."""

import numpy as np

from ...arrays import Array, first_of_runs, order_rows
from ...ontology.matching import Hits, take_in_brackets
from ...text.batches import Batch
from ...text.keys import Kind
from ..memory import Recalled
from ..table import make_rows, stack
from .look_up import fill_from_memory
from .search import Search


def find_phrases(search: Search) -> Array:
    return stack([_match_names(search), _recall_wordings(search)])


def _match_names(search: Search) -> Array:
    reading, tokens = search.reading, search.reading.tokens
    phrases = search.list_phrases(max(lexicon.max_words for lexicon in reading.lexicons))

    def is_idle(sets: Array, hits: Hits) -> Array:
        return search.is_idle(_make_rows(tokens, sets, hits))

    sets, hits = reading.dictionary.find_hits(tokens, reading.sets, phrases, is_idle)
    # Single letters would be dropped as too short, and are most of the hits in some texts.
    rows = np.flatnonzero(tokens.ends[hits.ends - 1] - tokens.starts[hits.starts] > 1)
    return _make_rows(tokens, sets[rows], hits.take(rows))


def _make_rows(tokens: Batch, sets: Array, hits: Hits) -> Array:
    return make_rows(
        hits.starts,
        hits.ends,
        tokens.keys.wordings(hits.starts, hits.ends),
        set=sets,
        concept=hits.concepts,
        level=hits.levels,
        scope=hits.scopes,
        name_shape=hits.name_shapes,
        in_lexicon=True,
    )


def _recall_wordings(search: Search) -> Array:
    """Runs of words, and single signs, that were annotated in training."""
    keys = search.keys
    phrases = search.list_phrases(search.caps.remembered_words)
    starts, ends = take_in_brackets(keys, phrases.starts, phrases.ends)
    signs = np.flatnonzero(keys.is_kind(Kind.DASH, Kind.OTHER))
    starts, ends = np.append(starts, signs), np.append(ends, signs + 1)
    probe = np.concatenate([keys.plain(starts, ends), phrases.stems, phrases.spellings])
    positions, slots, owners = search.reading.memory.look_up(probe)
    rows = np.flatnonzero(search.reading.by_slot[0][slots] >= 0)
    positions, slots, owners = positions[rows], slots[rows], owners[rows]
    as_written = positions < len(starts)
    rows = np.where(as_written, positions, (positions - len(starts)) % max(len(phrases.starts), 1))
    starts, ends = starts[rows], ends[rows]
    is_function = keys.kinds == Kind.FUNCTION
    is_tidy = ~is_function[starts] & ~is_function[ends - 1]
    is_tidy &= keys.pauses[starts] == keys.pauses[ends]
    wanted = (as_written | is_tidy) & (keys.enclosures[starts] == keys.enclosures[ends])
    wanted = np.flatnonzero(wanted)
    # Most are found by all three of their keys.
    wanted = wanted[order_rows(rows[wanted], slots[wanted])]
    wanted = wanted[first_of_runs(rows[wanted], slots[wanted], owners[wanted])]
    starts, ends = starts[wanted], ends[wanted]
    wordings = make_rows(starts, ends, keys.wordings(starts, ends))
    recalled = Recalled(np.arange(len(starts)), slots[wanted], owners[wanted])
    return fill_from_memory(search.reading, wordings, recalled)
