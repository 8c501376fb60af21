"""What a document's words say about the species of its genes, by naive Bayes.

"Littermates" and "HeLa" name no species, and yet tell which one is meant.
"""

import numpy as np

from ...arrays import Array
from ...text.hashing import combine
from ...text.keys import Kind, TextKeys
from ..memory import Counts

# Human, mouse and rat are told apart, and all others count as one.
MAIN_ORGANISMS = 3
# It is hashed into the saved keys, like a signature's.
_TOPIC_CODE = -2
# How many documents the overall share counts as, beside those that have the word.
_SMOOTHING = 6


def list_topic_words(keys: TextKeys) -> Array:
    """The first token of each word in each section. Its end stands for any document at all."""
    tokens = np.flatnonzero((keys.kinds < Kind.FUNCTION) | (keys.kinds == Kind.END))
    return tokens[np.unique(keys.localise(keys.word_plain[tokens], tokens), return_index=True)[1]]


def topic_keys(keys: TextKeys, tokens: Array) -> Array:
    """A row for each token, and a column for each organism."""
    organisms = range(MAIN_ORGANISMS + 1)
    return np.column_stack([combine(keys.word_plain[tokens], o, _TOPIC_CODE) for o in organisms])


def weigh_topics(keys: TextKeys, counts: Counts) -> Array:
    """For each section and organism, how much more its words speak for it than for the others."""
    tokens = list_topic_words(keys)
    found = counts.get(topic_keys(keys, tokens).ravel()).reshape(len(tokens), -1, 2)
    seen, right = found[..., 0], found[..., 1]
    overall = np.argmax(keys.kinds[tokens] == Kind.END)
    shares = (right[overall] + 1) / (seen[overall] + len(seen.T))
    evidence = np.log((right + _SMOOTHING * shares) / (seen + _SMOOTHING) / shares)
    sections = keys.sections[tokens]
    sums = np.column_stack([np.bincount(sections, column) for column in evidence.T])
    totals = sums / np.sqrt(np.bincount(sections))[:, None]
    return totals - totals.mean(1, keepdims=True)
