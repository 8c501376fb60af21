"""Features of how a candidate is written, and of the tokens around it."""

from operator import methodcaller

import numpy as np

from ...arrays import contains, expand_ranges, number_distinct, running_total
from ...ontology.matching import Level, shapes
from ...text.keys import Kind
from ..routes.genera import find_initials
from ..surfaces import Surfaces
from ..table import cells, count_characters
from .encoding import Columns, feature, one_hot, scaled_log

N_CASES = Kind.MIXED + 1
# Numbers of words, and of characters, have a column each up to these.
_FEW_WORDS = _FEW_CHARACTERS = 4
# The kinds of token that are alike as a neighbour. The edge of the text counts as the first.
_NEIGHBOUR_GROUPS = [
    (Kind.LOWER, Kind.END),
    (Kind.TITLE,),
    (Kind.UPPER, Kind.MIXED),
    (Kind.FUNCTION,),
    (Kind.NUMBER,),
    (Kind.PLUS, Kind.OTHER),
    (Kind.DASH,),
    (Kind.SLASH,),
    (Kind.COMMA,),
    (Kind.PERIOD, Kind.BREAK, Kind.SPACE),
    (Kind.OPEN, Kind.CLOSE),
]
_GROUP_BY_KIND = np.array([[kind in group for group in _NEIGHBOUR_GROUPS] for kind in Kind])


@feature
def letter_case(surfaces: Surfaces) -> Columns:
    """Lower case, title case, capitals or mixed."""
    yield one_hot(shapes(surfaces.keys, surfaces.starts, surfaces.ends), N_CASES)


@feature
def size(surfaces: Surfaces) -> Columns:
    """Its numbers of words and of characters."""
    length = count_characters(surfaces.reading.tokens, surfaces.candidates)
    yield one_hot(np.minimum(surfaces.n_words, _FEW_WORDS), _FEW_WORDS + 1)
    yield scaled_log(length)
    yield one_hot(length - 1, _FEW_CHARACTERS)


@feature
def gap(surfaces: Surfaces) -> Columns:
    """How long the gap between two fragments is, and what is in it."""
    keys, starts, ends = surfaces.keys, surfaces.gap_starts, surfaces.gap_ends
    yield scaled_log(keys.count_words(starts, ends))
    yield surfaces.is_split & (ends > starts)
    for kinds in (Kind.FUNCTION,), (Kind.COMMA, Kind.SLASH), (Kind.CLOSE,):
        yield keys.count(kinds, starts, ends) > 0


@feature
def trimmed(surfaces: Surfaces) -> Columns:
    """Whether it starts, and whether it ends, inside a token."""
    yield surfaces.candidates["left_trim"] > 0
    yield surfaces.candidates["right_trim"] > 0


@feature
def token_kinds(surfaces: Surfaces) -> Columns:
    """Whether it has a number, a function word, a dash or other punctuation."""
    for kinds in (Kind.NUMBER,), (Kind.FUNCTION,), (Kind.DASH,), (Kind.SLASH, Kind.PERIOD):
        yield surfaces.keys.count(kinds, surfaces.starts, surfaces.ends) > 0


@feature
def edges(surfaces: Surfaces) -> Columns:
    """Whether letters or a space touch it on each side, and whether it ends in a number."""
    keys = surfaces.keys
    yield keys.joined[surfaces.starts]
    yield keys.joined[surfaces.ends]
    yield surfaces.neighbour(keys.space_after, -1)
    yield keys.space_after[surfaces.ends - 1]
    yield keys.kinds[surfaces.ends - 1] == Kind.NUMBER


@feature
def neighbour_kinds(surfaces: Surfaces) -> Columns:
    """The kind of the token before it, and of that after it."""
    for step in (-1, 1):
        yield _GROUP_BY_KIND.T.take(surfaces.neighbour(surfaces.keys.kinds, step), 1)


@feature
def latin_initial(surfaces: Surfaces) -> Columns:
    """Whether it is written like "P. aeruginosa", and a lexicon has it just so."""
    rows, initials = surfaces.candidates, find_initials(surfaces.reading.tokens)
    is_binomial = contains(initials, surfaces.starts) & (surfaces.n_words == 2)
    yield from (is_binomial, is_binomial & (rows["level"] <= Level.PUNCTUATION))


@feature
def plural(surfaces: Surfaces) -> Columns:
    """Whether it ends in "s"."""
    yield surfaces.keys.test_words(methodcaller("endswith", "s"))[surfaces.ends - 1]


@feature
def sentence_start(surfaces: Surfaces) -> Columns:
    """Whether it is at the start of a sentence, where a capital means little."""
    # Counted from one, since `neighbour` gives zero at the edge of the text.
    sentences = surfaces.keys.sentences + 1
    yield sentences[surfaces.starts] != surfaces.neighbour(sentences, -2)


@feature
def word_in_document(surfaces: Surfaces) -> Columns:
    """How often the document has its first word, and what share of that is in lower case."""
    keys = surfaces.keys
    local = keys.localise(keys.word_plain)
    tokens = np.flatnonzero(contains(local[surfaces.starts], local))
    _, words = number_distinct(local[tokens])
    is_lower = keys.is_kind(Kind.LOWER, Kind.FUNCTION)[tokens]
    totals, lower = np.bincount(words), np.bincount(words, is_lower)
    firsts = words[tokens.searchsorted(surfaces.starts)]
    yield np.stack([scaled_log(totals), lower / totals])[:, firsts]


@feature
def abbreviation(surfaces: Surfaces) -> Columns:
    """Whether it is a defined short form, or a long form, and how much of it is short forms."""
    uses, starts, ends = surfaces.reading.uses, surfaces.starts, surfaces.ends
    yield surfaces.long_forms.ends > 0
    yield contains(cells(uses.long_starts, uses.long_ends), cells(starts, ends))
    in_use = np.zeros(len(surfaces.reading.tokens), bool)
    in_use[expand_ranges(uses.starts, uses.ends)[1]] = True
    totals = running_total(in_use)
    yield (totals[ends] - totals[starts]) / (ends - starts)
