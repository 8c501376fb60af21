"""In what way a string matches its concept."""

from enum import IntEnum

import numpy as np

from ..arrays import Array
from ..ontology.matching import Level
from ..ontology.terms import Scope
from .features import Comparison
from .readings import Trim
from .recall import Change


class Kind(IntEnum):
    """Closest first. Up to BROAD_SYNONYM, the string is written so but for its letter case."""

    NAME = 0
    SYNONYM = 1
    NARROW_SYNONYM = 2
    RELATED_SYNONYM = 3
    BROAD_SYNONYM = 4
    VARIANT = 5
    LEARNED = 6
    APPROXIMATE = 7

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
    is_cased, is_equal, *is_alike = pairs.equalities
    # "male" is only a variant of the symbol malE.
    is_recased = pairs.index.is_symbol[pairs.names] & ~pairs.kin.strings.is_symbol[pairs.readings]
    is_equal = is_cased | is_equal & ~is_recased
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
        ],
        [
            _KINDS[pairs.index.scopes[pairs.names]],
            _KINDS[pairs.key_scopes],
            Kind.VARIANT,
            Kind.LEARNED,
        ],
        Kind.APPROXIMATE,
    )
