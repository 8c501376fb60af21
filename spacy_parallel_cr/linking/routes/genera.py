"""Wordings for a Latin name whose genus is cut to its initial."""

from collections import defaultdict

import numpy as np

from ...arrays import Array
from ...text.batches import Batch
from ...text.keys import Kind
from ..table import make_rows, stack
from .search import Search
from .wordings import widen

# As in "S. aureus infection".
_MAX_WORDS_AFTER = 2
# The capitalised words that are tried for one initial.
_MAX_GENERA = 30
_MAX_INITIAL_LETTERS = 2


def find_initials(tokens: Batch) -> Array:
    """The first token of each "H. pylori". Its epithet is two tokens on."""
    if find_initials not in tokens.cache:
        tokens.cache[find_initials] = _find_initials(tokens)
    return tokens.cache[find_initials]


def _find_initials(tokens: Batch) -> Array:
    keys = tokens.keys
    is_initial = keys.is_kind(Kind.UPPER, Kind.TITLE)[:-2] & ~keys.joined[:-3]
    is_initial &= (tokens.ends - tokens.starts)[:-2] <= _MAX_INITIAL_LETTERS
    is_initial &= (keys.kinds[1:-1] == Kind.PERIOD) & (keys.kinds[2:] == Kind.LOWER)
    is_initial &= ~keys.joined[3:]
    return np.array([i for i in np.flatnonzero(is_initial) if tokens.words[i].istitle()], int)


def spell_out_genera(search: Search) -> Array:
    """With each of the document's words that start so: "Chromera" for "Ch. velia"."""
    tokens, keys = search.reading.tokens, search.keys
    if not len(initials := find_initials(tokens)):
        return stack([])
    genera: defaultdict[tuple[int, str], dict[str, int]] = defaultdict(dict)
    is_capitalised = (keys.kinds == Kind.TITLE) & np.isin(keys.sections, keys.sections[initials])
    for i in np.flatnonzero(is_capitalised).tolist():
        genera[keys.sections[i], tokens.words[i][0]].setdefault(tokens.words[i], i)
    pairs = [
        (initial, genus)
        for initial in initials.tolist()
        for word, genus in [*genera[keys.sections[initial], tokens.words[initial][0]].items()][
            :_MAX_GENERA
        ]
        if word.startswith(tokens.words[initial])
    ]
    initials, firsts = np.array(pairs, int).reshape(-1, 2).T
    pair, epithets, ends = widen(keys, initials + 2, initials + 3, 0, _MAX_WORDS_AFTER)
    wordings = keys.wordings(firsts, firsts + 1).take(pair).then(keys.wordings(epithets, ends))
    return make_rows(initials[pair], ends, wordings)
