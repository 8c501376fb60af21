"""Turn wordings into candidates, by what the lexicons and the memory have for their keys."""

import numpy as np

from ...arrays import Array
from ...ontology.lexicon import SPELLING_BITS, unpack_values
from ...ontology.matching import Level
from ...ontology.sieve import Entries, split_by_owner
from ..memory import Recalled
from ..reading import Reading
from ..table import stack


def look_up_everywhere(reading: Reading, wordings: Array, named: Array) -> Array:
    """By stems and by spelling, in every set. The lexicons are asked only for the rows `named`."""
    return _look_up(reading, wordings, named, ["stems", "spelling"], keeps_set=False)


def look_up_in_own_set(reading: Reading, wordings: Array, by_spelling: bool = False) -> Array:
    """By stems, in the set that each one names."""
    columns = ["stems", *["spelling"] * by_spelling]
    return _look_up(reading, wordings, np.arange(len(wordings)), columns, keeps_set=True)


def _look_up(
    reading: Reading, wordings: Array, named: Array, columns: list[str], keeps_set: bool
) -> Array:
    if not len(wordings):
        return wordings
    keys, rows = np.stack([wordings[name] for name in columns]), np.tile(named, len(columns))
    owners = reading.sieve_positions[wordings["set"][rows]] if keeps_set else None
    found = reading.sieve.look_up(keys.take(named, 1).ravel(), owners)
    hits = fill_from_lexicons(reading, wordings.take(rows[found.positions]), found, keeps_set)
    recalled = reading.memory.look_up(keys.ravel())
    recalled = recalled._replace(positions=recalled.positions % len(wordings))
    return stack([hits, fill_from_memory(reading, wordings, recalled, keeps_set)])


def fill_from_lexicons(reading: Reading, wordings: Array, found: Entries, keeps_set: bool) -> Array:
    """`found` has an entry for each of the wordings."""
    concepts, scopes, name_shapes = unpack_values(found.read(lambda lexicon: lexicon.values))
    differences = found.read(lambda lexicon: lexicon.keys) ^ wordings["spelling"]
    parts, pairs = split_by_owner(found.owners, len(found.lexicons)), []
    for position, (name, lexicon) in enumerate(zip(reading.sets, reading.lexicons)):
        part = parts[reading.sieve_positions[position]]
        rows = part.start + np.flatnonzero(lexicon.in_set(name, concepts[part]))
        pairs.append((np.full(len(rows), position), rows))
    sets, rows = map(np.concatenate, zip(*pairs))
    if keeps_set:
        is_own = wordings["set"][rows] == sets
        sets, rows = sets[is_own], rows[is_own]
    filled = wordings.take(rows)
    filled["set"], filled["concept"], filled["in_lexicon"] = sets, concepts[rows], True
    filled["scope"], filled["name_shape"] = scopes[rows], name_shapes[rows]
    filled["level"] = np.where(differences[rows] & SPELLING_BITS, Level.STEMS, Level.SPELLING)
    return filled


def fill_from_memory(
    reading: Reading, wordings: Array, recalled: Recalled, keeps_set: bool = False
) -> Array:
    """The positions of `recalled` are rows of `wordings`."""
    sets, concepts = (column[recalled.slots] for column in reading.by_slot)
    is_wanted = wordings["set"][recalled.positions] == sets if keeps_set else sets >= 0
    rows = np.flatnonzero(is_wanted)
    found = wordings.take(recalled.positions[rows])
    found["set"], found["concept"], found["in_memory"] = sets[rows], concepts[rows], True
    found["owner"] = recalled.owners[rows]
    return found
