"""Turn wordings into candidates, by what the lexicons and the memory have for their keys."""

from collections.abc import Collection

import numpy as np

from ...arrays import Array
from ...ontology.lexicon import SPELLING_BITS, Probe, unpack_values
from ...ontology.matching import Level, sift
from ..memory import Recalled
from ..reading import Reading
from ..table import stack


def look_up_everywhere(reading: Reading, wordings: Array, only: Collection[int] = ()) -> Array:
    """By stems and by spelling, in every set, or `only` in those at these positions."""
    wanted = {position: reading.lexicons[position] for position in only or range(len(reading.sets))}
    keys = np.concatenate([wordings["stems"], wordings["spelling"]])
    key_rows = np.tile(np.arange(len(wordings)), 2)
    passed = np.flatnonzero(sift(keys, reading.lexicons))
    probe, tables = Probe.of(keys[passed]), []
    for lexicon in dict.fromkeys(wanted.values()):
        positions, entries = lexicon.look_up(probe)
        hits = wordings.take(key_rows[passed[positions]])
        sets = (position for position, own in wanted.items() if own is lexicon)
        tables += [fill_from_lexicon(reading, position, hits, entries) for position in sets]
    recalled = reading.memory.look_up(keys)
    recalled = recalled._replace(positions=key_rows[recalled.positions])
    return stack([*tables, fill_from_memory(reading, wordings, recalled, only=only)])


def look_up_in_own_set(reading: Reading, wordings: Array) -> Array:
    """By stems, in the set that each one names."""
    tables = []
    for position, lexicon in enumerate(reading.lexicons):
        own = wordings.compress(wordings["set"] == position)
        rows, entries = lexicon.look_up(Probe.of(own["stems"]))
        tables.append(fill_from_lexicon(reading, position, own.take(rows), entries))
    recalled = reading.memory.look_up(wordings["stems"])
    return stack([*tables, fill_from_memory(reading, wordings, recalled, keeps_set=True)])


def fill_from_lexicon(reading: Reading, position: int, wordings: Array, entries: Array) -> Array:
    """`entries` has the entry of each wording in the lexicon of the set at `position`."""
    lexicon = reading.lexicons[position]
    concepts, scopes, name_shapes = unpack_values(lexicon.values[entries])
    same_spelling = ((lexicon.keys[entries] ^ wordings["spelling"]) & SPELLING_BITS) == 0
    found = wordings.copy()
    found["set"], found["concept"], found["in_lexicon"] = position, concepts, True
    found["scope"], found["name_shape"] = scopes, name_shapes
    found["level"] = np.where(same_spelling, Level.SPELLING, Level.STEMS)
    return found.compress(lexicon.in_set(reading.sets[position], concepts))


def fill_from_memory(
    reading: Reading,
    wordings: Array,
    recalled: Recalled,
    *,
    keeps_set: bool = False,
    only: Collection[int] = (),
) -> Array:
    """The positions of `recalled` are rows of `wordings`."""
    tables = []
    for position in np.flatnonzero(reading.remembered_sets >= 0).tolist():
        if only and position not in only:
            continue
        binding = reading.memory.bind(reading.sets[position], reading.lexicons[position])
        concepts = binding.numbers[recalled.slots]
        wanted = concepts >= 0
        if keeps_set:
            wanted &= wordings["set"][recalled.positions] == position
        found = wordings.take(recalled.positions[wanted])
        found["set"], found["concept"], found["in_memory"] = position, concepts[wanted], True
        found["owner"] = recalled.owners[wanted]
        tables.append(found)
    return stack(tables)
