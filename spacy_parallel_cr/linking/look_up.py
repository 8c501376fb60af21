"""Turn queries into candidates, by what the lexicons and the memory have for their keys."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Array
from ..ontology.lexicon import SPELLING_BITS, unpack_values
from ..ontology.matching import Level
from .reading import Reading
from .table import IN_LEXICON, IN_MEMORY

Proposals = Iterator[Array]


def search_lexicon(reading: Reading, position: int, queries: Array, entries: Array) -> Array:
    """`entries` has the lexicon's entry for each query."""
    lexicon = reading.lexicons[position]
    concepts, scopes, name_shapes = unpack_values(lexicon.values[entries])
    same_spelling = ((lexicon.keys[entries] ^ queries["spelling"]) & SPELLING_BITS) == 0
    found = queries.copy()
    found["set"], found["concept"] = position, concepts
    found["scope"], found["name_shape"] = scopes, name_shapes
    found["level"] = np.where(same_spelling, Level.SPELLING, Level.STEMS)
    found["support"] |= IN_LEXICON
    return found[lexicon.in_set(reading.sets[position], concepts)]


def search_memory(
    reading: Reading, queries: Array, hits: tuple[Array, Array, Array], own_set: bool = False
) -> Proposals:
    """`hits` is from `Memory.look_up`. With `own_set`, a query is for the set that it names."""
    rows, places, owners = hits
    for position in np.flatnonzero(reading.remembered_sets >= 0).tolist():
        binding = reading.memory.bind(reading.sets[position], reading.lexicons[position])
        concepts = binding.numbers[places]
        wanted = concepts >= 0
        if own_set:
            wanted &= queries["set"][rows] == position
        found = queries[rows[wanted]]
        found["set"], found["concept"], found["owner"] = position, concepts[wanted], owners[wanted]
        found["support"] |= IN_MEMORY
        yield found
