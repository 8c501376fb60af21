"""The words that carry a name's meaning. Saved phrasebooks depend on this choice."""

import numpy as np

from ..arrays import Array
from .hashing import hash_string
from .keys import Kind, TextKeys

NEGATIONS = ("no", "not", "without")
COPULAS = ("is", "are", "was", "were")
# These deny what most names say.
NORMAL = ("normal", "normally")
# Function words that a name cannot do without: "more teeth than normal", "throwing up".
_TELLING = (*NEGATIONS, "more", "than", "up", "out")
# These follow a number or an apostrophe: "5th", "Crohn's".
_ENDINGS = ("st", "nd", "rd", "th", "s")


def is_one_of(keys: TextKeys, *words: str) -> Array:
    """For each token, whether it is one of these in any letter case."""
    is_listed = np.zeros(len(keys.kinds), bool)
    for word in words:
        is_listed |= keys.word_plain == np.uint64(hash_string(word))
    return is_listed


def is_content(keys: TextKeys) -> Array:
    is_ending = is_one_of(keys, *_ENDINGS) & ~np.roll(keys.space_after, 1)
    is_ending &= np.roll(keys.is_kind(Kind.NUMBER, Kind.OTHER), 1)
    is_function = (keys.kinds == Kind.FUNCTION) & ~is_one_of(keys, *_TELLING)
    return keys.is_word & ~is_function & ~is_ending & (keys.word_stems != 0)


def shorten(hashes: Array) -> Array:
    """Half of a hash is enough to tell the words of a language apart."""
    return (hashes >> np.uint64(32)).astype(np.uint32)
