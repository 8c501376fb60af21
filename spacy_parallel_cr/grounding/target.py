"""One set as strings are grounded in it: its names, what training saw of it, and its species."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..linking.memory import Memory
from ..linking.species import HUMAN, Genes
from ..linking.usage import Usage
from ..ontology.branches import Branches
from ..ontology.lexicon import Lexicon
from .index import NameIndex

ANY_SPECIES = -1
KEYS_A_WORDING = 3


@dataclass
class Target:
    name: str
    lexicon: Lexicon
    index: NameIndex
    usage: Usage
    # Of a harmoniser that was trained on this set.
    memory: Memory | None = None
    branches: Branches | None = None

    @cached_property
    def _is_own(self) -> Array:
        return self.lexicon.has_concepts(self.name)

    def keeps(self, concepts: Array) -> Array:
        is_kept = self._is_own[concepts]
        if self.branches:
            is_kept[is_kept] = self.branches.keeps(concepts[is_kept])
        return is_kept

    @cached_property
    def n_wordings(self) -> Array:
        """For each concept, in about how many ways training saw it written."""
        if self.memory is None:
            return np.zeros(len(self.lexicon), np.float32)
        concepts = self.memory.bind(self.name, self.lexicon).numbers[self.memory.slots]
        n_keys = np.bincount(concepts[concepts >= 0], minlength=len(self.lexicon))
        return (n_keys / KEYS_A_WORDING).astype(np.float32)

    @cached_property
    def known_names(self) -> dict[str, list[tuple[str, int]]]:
        """By first letter, the names of the concepts that training saw, the commonest first."""
        known = np.flatnonzero(self.n_wordings).tolist()
        pairs = [(self.lexicon.concept(number).name.lower(), number) for number in known]
        by_letter = defaultdict(list)
        for name, number in sorted(pairs, key=lambda pair: -self.n_wordings[pair[1]]):
            by_letter[name[:1]].append((name, number))
        return by_letter

    @cached_property
    def genes(self) -> Genes | None:
        taxa, families = self.lexicon.taxa, self.lexicon.families
        return None if taxa is None or families is None else Genes(self.lexicon, taxa, families)

    @cached_property
    def prominence(self) -> Array:
        """From 0 to 1. It decides which of equally good names are looked at."""
        prominence = self.n_wordings / (self.n_wordings + 1)
        if self.genes:
            prominence += (self.genes.organisms == HUMAN) / 4 + self.genes.family_priors / 1024
        return prominence

    @cached_property
    def species_cues(self) -> tuple[dict[str, int], dict[str, int]]:
        """The words and the prefixes for the species of its genes, with the numbers of the taxa."""
        taxa = self.lexicon.meta.get("taxa", [])
        organisms = [o for o in self.lexicon.meta.get("organisms", ()) if o["taxon"] in taxa]
        words, prefixes = (
            {cue: taxa.index(own["taxon"]) for own in organisms for cue in own[kind].split()}
            for kind in ("words", "prefixes")
        )
        return words, prefixes

    def settle(self, concepts: Array, species: Array) -> tuple[Array, Array]:
        """Every (position, concept of the wanted species): itself, or else a gene's orthologue."""
        taxa, rows = self.lexicon.taxa, np.arange(len(concepts))
        if taxa is None:
            return rows, concepts
        is_right = (species == ANY_SPECIES) | (taxa[concepts] == species)
        if self.genes is None:
            return rows[is_right], concepts[is_right]
        positions, members = self.genes.list_family(concepts[~is_right])
        origins = rows[~is_right][positions]
        fits = (taxa[members] == species[origins]) & self.keeps(members)
        return np.append(rows[is_right], origins[fits]), np.append(
            concepts[is_right], members[fits]
        )
