"""Candidates that have a name's words or their kin, in any order, with others between."""

import numpy as np

from ...arrays import Array, running_total
from ...text.content import COPULAS, NEGATIONS, is_one_of
from ...text.keys import Kind, TextKeys
from ..paraphrases import ABSENT, Paraphrases
from ..senses import Content
from ..table import make_rows, stack
from .search import Search

CONJUNCTIONS = ("and", "or", "nor", "but")


def take_paraphrases(search: Search) -> Array:
    """A row's clue is the number of its alignment, from which the features read."""
    reading, keys, tables = search.reading, search.keys, []
    for position, found in reading.paraphrases.items():
        alignments, content = found.alignments, reading.content
        starts, ends = content.tokens[alignments.firsts], content.tokens[alignments.lasts] + 1
        concepts = found.book.concepts[alignments.names]
        rows = make_rows(starts, ends, keys.wordings(starts, ends), set=position, concept=concepts)
        rows["clue"], rows["scope"] = np.arange(len(rows)), found.book.scopes[alignments.names]
        rows["in_lexicon"] = True
        split, gap_starts, gap_ends = _find_gaps(content, found)
        rows["gap_start"][split], rows["gap_end"][split] = gap_starts, gap_ends
        enclosures = keys.enclosures
        is_whole = enclosures[starts] == enclosures[rows["gap_start"]]
        is_whole &= enclosures[rows["gap_end"]] == enclosures[ends]
        is_whole[split] &= _is_cleanly_cut(content, gap_starts, gap_ends)
        is_whole &= ~_joins_statements(content, found)
        is_whole &= reading.lexicons[position].in_set(reading.sets[position], concepts)
        tables.append(rows.compress(is_whole & ~keys.joined[starts] & ~keys.joined[ends]))
    return stack(tables)


def _joins_statements(content: Content, found: Paraphrases) -> Array:
    """As "liver ... enlarged" would in "the liver was normal and the spleen was enlarged"."""
    keys, firsts, lasts = content.keys, found.alignments.firsts, found.alignments.lasts
    starts, ends = content.tokens[firsts], content.tokens[lasts] + 1
    n_copulas = running_total(is_one_of(keys, *COPULAS, ":"))
    n_contrasts = running_total(is_one_of(keys, "but", "whereas", "while"))
    is_joined = n_copulas[ends + 1] - n_copulas[starts] > 1
    is_joined |= n_contrasts[ends] > n_contrasts[starts]
    # "Normal" within it, unless the name has that word.
    chosen, n_normal = found.alignments.senses, running_total(content.is_normal)
    n_named = (content.is_normal[found.senses.positions[chosen]] & (chosen != ABSENT)).sum(1)
    return is_joined | (n_normal[lasts + 1] - n_normal[firsts] > n_named)


def _find_gaps(content: Content, found: Paraphrases) -> tuple[Array, Array, Array]:
    """Words in between belong to the mention, unless they are in a list, brackets or a clause.

    There they may negate it or cast doubt on it, which is read only outside a mention.
    """
    rows = np.flatnonzero(found.alignments.n_extra > 0)
    chosen = found.alignments.senses[rows]
    chosen = np.where(chosen == ABSENT, chosen[:, :1], chosen)
    used = np.sort(np.hstack([found.senses.positions[chosen], found.senses.find_lasts(chosen)]), 1)
    starts, ends = content.tokens[used[:, :-1]] + 1, content.tokens[used[:, 1:]]
    totals = running_total(_is_foreign(content.keys))
    sizes = (np.diff(used) - 1) * (totals[ends] > totals[starts])
    widest = np.arange(len(rows)), sizes.argmax(1)
    is_split = sizes[widest] > 0
    return rows[is_split], starts[widest][is_split], ends[widest][is_split]


def _is_cleanly_cut(content: Content, starts: Array, ends: Array) -> Array:
    """Whether a gap starts or ends at a joint, as in "short [and broad] thumbs".

    In "renal [cysts and cardiac] defects", each fragment belongs to another phrase.
    """
    totals = running_total(_is_foreign(content.keys))
    firsts, limits = content.tokens.searchsorted([starts, ends])
    is_first = totals[content.tokens[firsts] + 1] > totals[starts]
    return is_first | (totals[ends] > totals[content.tokens[limits - 1]])


def _is_foreign(keys: TextKeys) -> Array:
    is_sign = keys.is_kind(Kind.COMMA, Kind.SLASH, Kind.OPEN, Kind.CLOSE)
    return is_sign | is_one_of(keys, *CONJUNCTIONS, *NEGATIONS, *COPULAS, "never", "neither", ":")
