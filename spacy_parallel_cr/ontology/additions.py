"""Concepts that a user's synonyms add to a set whose ontology lacks them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .lexicon import Lexicon

# The names of added concepts, by set and ID.
Added = dict[tuple[str, str], str]
_N_SAMPLES = 32


@dataclass
class SetChooser:
    """Finds the set for a new ID whose row names none."""

    lexicons: Mapping[str, Lexicon]
    # The sets whose ontologies the user gave, and those that are reported.
    given: Collection[str]
    reported: Collection[str]

    def choose(self, concept_id: str) -> str | None:
        prefix = _read_prefix(concept_id)
        reported = [name for name in self.lexicons if name in self.reported]
        pointed = [name for name, own in self._prefixes.items() if prefix in own]
        named = [name for name in pointed if name.lower() == prefix]
        for preferred in reported, self.given, named:
            pointed = [name for name in pointed if name in preferred] or pointed
        pools = pointed, list(self.given), reported
        return next((pool[0] for pool in pools if len(pool) == 1), None)

    @cached_property
    def _prefixes(self) -> dict[str, set[str]]:
        return {name: _sample_prefixes(name, lexicon) for name, lexicon in self.lexicons.items()}


def _sample_prefixes(set_name: str, lexicon: Lexicon) -> set[str]:
    """Those of the set's own concepts. A lexicon also has records of imports and other sets."""
    members = np.flatnonzero(lexicon.in_set(set_name, np.arange(len(lexicon))))
    sample = [*members[:: len(members) // _N_SAMPLES + 1].tolist(), *members[-1:].tolist()]
    return {_read_prefix(lexicon.label(set_name, number)[0]) for number in sample}


def _read_prefix(concept_id: str) -> str:
    prefix, colon, _ = concept_id.partition(":")
    return (prefix if colon else concept_id.rstrip("0123456789").partition("_")[0]).lower()
