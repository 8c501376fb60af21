"""The routes by which candidates are found, each under the name that a spec gives it.

Saved harmonisers depend on a route's name, code and results. To change what a route finds, add
it again with a new name and the next code, which must be below 32.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from ...arrays import Array
from . import (
    adapted,
    genera,
    guesses,
    paraphrased,
    phrases,
    short_forms,
    symbols,
    whole_spans,
    wordings,
)
from .search import Search, Step


class Route(NamedTuple):
    code: int
    step: Step
    find: Callable[[Search], Array]


# Within a step they run in this order, and of two rows that are as good the earlier is kept.
ROUTES = {
    # A name of the ontology, or a wording that was annotated in training, as it stands.
    "phrase": Route(0, Step.PHRASES, phrases.find_phrases),
    # A name's words or their kin, in any order, with others between: "the liver was enlarged".
    "paraphrased": Route(17, Step.PHRASES, paraphrased.take_paraphrases),
    # For an adapter: what the base scorer has shortlisted.
    "suggested": Route(18, Step.PHRASES, adapted.take_suggestions),
    # A phrase with its short form spelt out: "ES cells".
    "expanded": Route(2, Step.WORDINGS, short_forms.expand_short_forms),
    # A Latin name with a genus that the document spells out elsewhere: "S. aureus".
    "genus": Route(16, Step.WORDINGS, genera.spell_out_genera),
    # A part of a word: the "natal" of "postnatal".
    "piece": Route(1, Step.WORDINGS, wordings.cut_words),
    # Two fragments: "axial (and appendicular) skeleton".
    "split": Route(3, Step.WORDINGS, wordings.split_phrases),
    # A tagged span, with the ID tagger's likely concepts for its tokens.
    "tagged": Route(10, Step.GUESSES, guesses.take_tagged_ids),
    # A run of tokens to which the ID tagger gives one concept.
    "id_run": Route(11, Step.GUESSES, guesses.take_id_runs),
    # A tagged span that is part of a phrase of the document: "streak", after "primitive streak".
    "carried": Route(5, Step.GUESSES, guesses.carry),
    # A name that has one word more: "spiral ganglion neuron" for "spiral neuron".
    "lengthened": Route(6, Step.GUESSES, guesses.lengthen),
    # A gene's symbol after the prefix of a species: "hTERT".
    "prefixed": Route(12, Step.GUESSES, symbols.strip_prefixes),
    # A tagged span with a Greek letter or a numeral written another way: "TNF-a".
    "respelled": Route(13, Step.GUESSES, symbols.respell),
    # A tagged span, with the concept of a name in it: "basaloid carcinoma".
    "contained": Route(14, Step.GUESSES, whole_spans.take_contained),
    # A list as one span, with the concept of each member: "BRCA1/2".
    "coordinated": Route(15, Step.GUESSES, whole_spans.join_coordinated),
    # A tagged span, with the concepts whose names share most with it.
    "resembling": Route(19, Step.GUESSES, adapted.find_resembling),
    # A name with the words that modify it: "soft cheese".
    "modified": Route(20, Step.GUESSES, adapted.add_modifiers),
    # A tagged span less one word.
    "shortened": Route(7, Step.GUESSED_WORDINGS, guesses.shorten),
    # A tagged span with another ending: "diaphragm" for "diaphragmatic".
    "derived": Route(8, Step.GUESSED_WORDINGS, guesses.derive),
    # One word exchanged as the ontology's synonyms do: "disease" for "disorder".
    "reworded": Route(9, Step.GUESSED_WORDINGS, guesses.reword),
    # A short form, with the candidates of the long form that the document gives it.
    "defined": Route(4, Step.COPIES, short_forms.copy_to_short_forms),
}


def came_by(candidates: Array, *names: str) -> Array:
    """Whether each one's most direct route is one of these."""
    return _mark_codes(_to_bits(names)).take(candidates["route"])


def supported_by(candidates: Array, *names: str) -> Array:
    """Whether any of these routes found it."""
    return candidates["support"] & _to_bits(names) != 0


def _to_bits(names: tuple[str, ...]) -> np.uint32:
    return np.uint32(sum(1 << ROUTES[name].code for name in names))


@cache
def _mark_codes(bits: np.uint32) -> Array:
    return (bits >> np.arange(bits.nbytes * 8) & 1).astype(bool)
