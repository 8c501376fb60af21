"""Which species a text names where, and so which of the genes that share a name it may mean."""

from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import Array, find_sorted, join_sorted
from ..ontology.lexicon import Lexicon
from ..ontology.matching import Level
from ..ontology.organisms import Organism
from ..text.batches import Batch
from ..text.hashing import combine, hash_string
from ..text.keys import Kind
from .reading import Reading
from .table import place_keys, stack

HUMAN, MOUSE, NO_ORGANISM = 0, 1, -1


class Genes:
    """A lexicon of genes. Organisms are numbered as it lists them, with one more for any other."""

    def __init__(self, lexicon: Lexicon, taxa: Array, families: Array) -> None:
        organisms = [Organism(**saved) for saved in lexicon.meta["organisms"]]
        numbers = {organism.taxon: number for number, organism in enumerate(organisms)}
        self.n_organisms = len(organisms) + 1
        self.organisms = np.array([numbers.get(t, len(numbers)) for t in lexicon.meta["taxa"]])[
            taxa
        ]
        self.families = families
        self.prefixes = {p: n for n, own in enumerate(organisms) for p in own.prefixes.split()}
        words = [(hash_string(w), n) for n, own in enumerate(organisms) for w in own.words.split()]
        self.words, self.word_organisms = np.array(sorted(words), np.uint64).T
        self._priors = (
            np.zeros(len(lexicon), np.uint8) if lexicon.priors is None else lexicon.priors
        )
        self._by_family = np.argsort(families, kind="stable")
        self._sorted_families = families[self._by_family]

    def list_family(self, concepts: Array) -> tuple[Array, Array]:
        """Every (position in `concepts`, gene of its family)."""
        positions, members = join_sorted(self._sorted_families, self.families[concepts])
        return positions, self._by_family[members]

    @cached_property
    def family_priors(self) -> Array:
        """For each gene, the prior of its family's most cited."""
        _, groups = np.unique(self.families, return_inverse=True)
        best = np.zeros(len(groups), np.uint8)
        np.maximum.at(best, groups, self._priors)
        return best[groups]


_GENES: WeakKeyDictionary[Lexicon, Genes] = WeakKeyDictionary()


def list_gene_sets(reading: Reading) -> list[tuple[int, Genes]]:
    """The sets whose concepts are genes of some species, by position."""
    for lexicon in reading.lexicons:
        if lexicon.families is not None and lexicon.taxa is not None and lexicon not in _GENES:
            _GENES[lexicon] = Genes(lexicon, lexicon.taxa, lexicon.families)
    return [(i, _GENES[lexicon]) for i, lexicon in enumerate(reading.lexicons) if lexicon in _GENES]


class Cues:
    """The words of a batch that name an organism."""

    def __init__(self, tokens: Batch, genes: Genes) -> None:
        keys = tokens.keys
        words = find_sorted(genes.words, keys.word_plain)
        self.positions = np.flatnonzero((words >= 0) & ~keys.joined[:-1] & ~keys.joined[1:])
        self.organisms = genes.word_organisms[words[self.positions]].astype(np.int64)
        # For each section and organism.
        self.counts = np.zeros((len(tokens.sections), genes.n_organisms), np.float32)
        np.add.at(self.counts, (keys.sections[self.positions], self.organisms), 1)
        # For each token that starts a symbol with an organism's prefix: its length and organism.
        self.prefix_lengths = np.zeros(len(tokens), np.int64)
        self.prefix_organisms = np.full(len(tokens), NO_ORGANISM)
        is_mixed = keys.kinds == Kind.MIXED
        has_rest = keys.joined[1:] & (np.roll(keys.kinds, -1) != Kind.NUMBER)
        may_start = is_mixed | has_rest & (keys.kinds != Kind.UPPER)
        for token in np.flatnonzero(may_start & ~keys.joined[:-1]).tolist():
            prefix = tokens.words[token][: 1 if is_mixed[token] else None]
            if prefix in genes.prefixes:
                self.prefix_lengths[token] = len(prefix)
                self.prefix_organisms[token] = genes.prefixes[prefix]


def find_cues(tokens: Batch, genes: Genes) -> Cues:
    if genes not in tokens.cache:
        tokens.cache[genes] = Cues(tokens, genes)
    return tokens.cache[genes]


def settle_species(reading: Reading, found: Array, is_prefixed: Array) -> Array:
    """Exchange each gene for those of its family in the species that the text may be about."""
    for position, genes in list_gene_sets(reading):
        is_gene = found["set"] == position
        settled = _settle(reading, position, genes, found.compress(is_gene), is_prefixed[is_gene])
        found = stack([found.compress(~is_gene), settled])
        is_prefixed = np.append(is_prefixed[~is_gene], np.zeros(len(settled), bool))
    return found


def _settle(
    reading: Reading, position: int, genes: Genes, found: Array, is_prefixed: Array
) -> Array:
    cues = find_cues(reading.tokens, genes)
    origins, members = genes.list_family(found["concept"])
    starts, organisms = found["start"][origins], genes.organisms[members]
    sections = reading.tokens.keys.sections[starts]
    is_own = members == found["concept"][origins]
    is_likely = np.isin(organisms, [HUMAN, MOUSE]) | (cues.counts[sections, organisms] > 0)
    is_likely |= cues.prefix_organisms[starts] == organisms
    is_likely &= is_own | reading.lexicons[position].in_set(reading.sets[position], members)
    # A symbol just as another species writes it speaks for that species, if nothing else does.
    places = np.unique(place_keys(found), return_inverse=True)[1][origins]
    is_telling = (found["level"] <= Level.PUNCTUATION) & (found["name_shape"] != Kind.LOWER)
    is_open = (cues.counts.sum(1)[sections] == 0) | (np.bincount(places, is_likely)[places] == 0)
    # "hTERT" is human in any text. Other prefixes are less sure, as "mTOR" shows.
    kept = np.flatnonzero(is_likely | is_own & is_open & is_telling[origins])
    kin, is_human = combine(places[kept], genes.families[members[kept]]), organisms[kept] == HUMAN
    is_prefixed = is_prefixed[origins[kept]] & (cues.prefix_organisms[starts[kept]] == HUMAN)
    kept = kept[is_human | ~np.isin(kin, kin[is_prefixed & is_human])]
    settled = found.take(origins[kept])
    settled["concept"], settled["is_borrowed"] = members[kept], ~is_own[kept]
    return settled
