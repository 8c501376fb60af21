"""In what way a string matches its concept, and how sure such a match can be."""

from enum import IntEnum

import numpy as np

from ..arrays import Array
from ..ontology.matching import Level
from ..ontology.terms import Scope
from .features import Comparison
from .kin import MISTYPED, MISTYPED_STRENGTH
from .readings import Trim
from .remembered import Change

# The highest scores of matches that rest on a guess. A slip may be another word, as "lactase" is
# beside "lactose". A remark may matter. An ordinary word is seldom meant as a symbol.
GUESS_SCORE, RECASED_SCORE = 0.8, 0.5


class Kind(IntEnum):
    """Closest first. Up to BROAD_SYNONYM, the string is written so but for its letter case."""

    NAME = 0
    SYNONYM = 1
    NARROW_SYNONYM = 2
    RELATED_SYNONYM = 3
    BROAD_SYNONYM = 4
    VARIANT = 5
    LEARNED = 6
    MISSPELT = 7
    APPROXIMATE = 8

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", " ")


_BY_SCOPE = {
    Scope.NAME: Kind.NAME,
    Scope.EXACT: Kind.SYNONYM,
    Scope.VARIANT: Kind.VARIANT,
    Scope.NARROW: Kind.NARROW_SYNONYM,
    Scope.RELATED: Kind.RELATED_SYNONYM,
    Scope.BROAD: Kind.BROAD_SYNONYM,
}
_KINDS = np.array([_BY_SCOPE[scope] for scope in Scope])


def find_kinds(pairs: Comparison) -> Array:
    _, is_equal, *is_alike = pairs.equalities
    is_equal = is_equal & ~_is_recased(pairs)
    is_whole = pairs.search.trims[pairs.readings] == Trim.NOTHING
    is_own = pairs.concepts == pairs.index.concepts[pairs.names]
    # An older lexicon has its synonyms only as keys.
    is_keyed = pairs.key_levels == Level.EXACT
    return np.select(
        [
            is_equal & is_whole & is_own,
            is_keyed & is_whole & is_own & (pairs.key_scopes > Scope.NAME),
            np.any(is_alike, 0) | (pairs.key_levels >= 0),
            pairs.is_remembered[: Change.EXCHANGED].any(0),
            _has_slip(pairs) & ~pairs.is_lacking.any(1),
        ],
        [
            _KINDS[pairs.index.scopes[pairs.names]],
            _KINDS[pairs.key_scopes],
            Kind.VARIANT,
            Kind.LEARNED,
            Kind.MISSPELT,
        ],
        Kind.APPROXIMATE,
    )


def find_ceilings(pairs: Comparison, kinds: Array) -> Array:
    is_guess = np.isin(pairs.search.trims[pairs.readings], [Trim.ASIDES, Trim.ALL_BUT_ASIDE])
    is_guess |= _has_slip(pairs) & (kinds > Kind.LEARNED)
    is_word = _is_recased(pairs) & (pairs.ordinariness > 0.5) & (kinds == Kind.VARIANT)
    is_word &= pairs.kin.strings.lengths[pairs.readings] == 1
    return np.select([is_word, is_guess], [RECASED_SCORE, GUESS_SCORE], 1).astype(np.float32)


def _is_recased(pairs: Comparison) -> Array:
    """As "male" for malE. A concept's own name may just be in capitals, unless it is a gene's."""
    is_symbol = pairs.index.is_symbol[pairs.names]
    is_symbol &= (pairs.index.scopes[pairs.names] > Scope.NAME) | (pairs.target.genes is not None)
    return is_symbol & ~pairs.kin.strings.is_symbol[pairs.readings] & ~pairs.equalities[0]


def _has_slip(pairs: Comparison) -> Array:
    return np.isclose(pairs.support[MISTYPED], MISTYPED_STRENGTH).max(1)
