"""Features of a gene's species and fame. They are zero for all other concepts."""

from collections.abc import Callable, Iterable

import numpy as np

from ...arrays import Array
from ...ontology.lexicon import PRIOR_SCALE
from ...text.keys import Kind
from ..species import NO_ORGANISM, Genes, find_cues, list_gene_sets
from ..surfaces import Surfaces
from .encoding import Columns, feature, one_hot, scaled_log, share
from .topics import MAIN_ORGANISMS, weigh_topics

# In tokens, as in "mouse Shh" and "the human (h) ACE".
_ADJACENT = 3
# The binary logarithm of the most citations that a gene has, about.
_MAX_LOG_CITATIONS = 12


@feature
def species(surfaces: Surfaces) -> Columns:
    """The gene's species, and whether the text, the sentence or a prefix name it or another."""
    yield _for_genes(surfaces, _describe_species, n_columns=20)


@feature
def species_by_topic(surfaces: Surfaces) -> Columns:
    """How much all of the document's words speak for the gene's species, and for the best other."""
    yield _for_genes(surfaces, _describe_topic, n_columns=3)


@feature
def citations(surfaces: Surfaces) -> Columns:
    """How often the gene's family is cited, and how much less than the best of these words."""
    yield _for_genes(surfaces, _describe_citations, n_columns=3)


def _for_genes(
    surfaces: Surfaces,
    describe: Callable[[Surfaces, Genes, slice], Iterable[Array]],
    n_columns: int,
) -> Array:
    columns = np.zeros((n_columns, len(surfaces.sets)), np.float32)
    for position, genes in list_gene_sets(surfaces.reading):
        rows = surfaces.set_rows[position]
        if rows.start < rows.stop:
            columns[:, rows] = np.vstack(list(describe(surfaces, genes, rows)))
    return columns


def _describe_species(surfaces: Surfaces, genes: Genes, rows: slice) -> Columns:
    cues, keys = find_cues(surfaces.reading.tokens, genes), surfaces.keys
    organisms = genes.organisms[surfaces.candidates["concept"][rows]]
    starts, sections = surfaces.starts[rows], surfaces.sections[rows]
    yield one_hot(np.minimum(organisms, MAIN_ORGANISMS), MAIN_ORGANISMS + 1)
    yield surfaces.candidates["is_borrowed"][rows]
    own, totals = cues.counts[sections, organisms], cues.counts.sum(1)[sections]
    yield from (scaled_log(own), share(own, totals), totals == 0)
    yield (own > 0) & (own == cues.counts.max(1)[sections])

    # The last token stands in for a cue where there is none.
    positions = np.append(cues.positions, len(keys.kinds) - 1)
    named = np.append(cues.organisms, NO_ORGANISM)
    first = cues.positions.searchsorted(np.array(surfaces.reading.tokens.bounds)[sections])
    after = cues.positions.searchsorted(starts, "right")
    before = after - 1
    for cue in first, before:
        yield (named[cue] == organisms) & (keys.sections[positions[cue]] == sections)
    in_sentence = [keys.sentences[positions[c]] == keys.sentences[starts] for c in (before, after)]
    is_adjacent = in_sentence[0] & (starts - positions[before] <= _ADJACENT)
    for cue, applies in (before, in_sentence[0]), (after, in_sentence[1]), (before, is_adjacent):
        yield applies & (named[cue] == organisms)
        yield applies & (named[cue] != organisms)
    prefixed = cues.prefix_organisms[starts]
    yield from (prefixed == organisms, (prefixed != organisms) & (prefixed != NO_ORGANISM))
    # Rodents' genes are written "Shh", and others' "SHH".
    yield keys.kinds[starts] == Kind.TITLE


def _describe_topic(surfaces: Surfaces, genes: Genes, rows: slice) -> Columns:
    reading = surfaces.reading
    scores = weigh_topics(surfaces.keys, reading.memory.counts)[surfaces.sections[rows]]
    organisms = np.minimum(genes.organisms[surfaces.candidates["concept"][rows]], MAIN_ORGANISMS)
    is_own = organisms[:, None] == np.arange(MAIN_ORGANISMS + 1)
    own, other = scores[is_own], np.where(is_own, -np.inf, scores).max(1)
    yield from (np.tanh(own / 4), np.tanh((own - other) / 4), np.tanh(own - other))


def _describe_citations(surfaces: Surfaces, genes: Genes, rows: slice) -> Columns:
    priors = genes.family_priors[surfaces.candidates["concept"][rows]]
    priors = priors / np.float32(PRIOR_SCALE * _MAX_LOG_CITATIONS)
    is_first = surfaces.new_place[rows]
    best = np.maximum.reduceat(priors, np.flatnonzero(is_first))[np.cumsum(is_first) - 1]
    yield from (priors, 2 * (best - priors), priors == best)
