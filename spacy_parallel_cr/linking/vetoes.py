"""Candidates that no network is asked about, since the text itself rules them out."""

import re

import numpy as np

from ..arrays import Array, contains, number_distinct, running_total
from ..ontology.matching import Level
from ..text.content import NORMAL, is_one_of
from ..text.hashing import combine, hash_string
from ..text.ions import ELEMENTS
from ..text.keys import Kind
from .evidence import OUTSIDE
from .features.counts import NEVER, count_spelling_and_concept
from .features.votes import mean_tag
from .reading import Reading
from .routes import came_by, supported_by
from .routes.genera import find_initials
from .surfaces import Surfaces
from .table import count_characters

# The months that are, or start, a gene's symbol.
_MONTHS = np.array([*map(hash_string, ["march", "april", "june"])], np.uint64)
_ELEMENTS = np.array([hash_string(symbol.lower()) for symbol in ELEMENTS], np.uint64)
# The charge that is read as part of a gene's symbol. "Cd3+" and "Cd4+" are T cells.
_TWO = np.uint64(hash_string("2"))
# The span tagger's belief that a long form is of the set: below the first it is surely not.
_UNLIKELY, _LIKELY = 0.1, 0.5
_MAX_UNLIKELY_LENGTH = 6
# The tokens at the start of a line, joined by spaces: a bullet, a number or a label.
_ITEM = re.compile(r"[-*•·–] |\d\d? [.)] |[A-Z][^\n.:]* :")
_MAX_LABEL_TOKENS = 6


def is_part_of_other_name(reading: Reading, found: Array) -> Array:
    """The "pylori" of "H. pylori", and a month, as in "April" and "March 1"."""
    keys, starts = reading.tokens.keys, found["start"]
    is_month = (keys.kinds == Kind.TITLE) & np.isin(keys.word_plain, _MONTHS) & ~keys.joined[1:]
    is_date = is_month[starts] & (keys.count((Kind.LOWER,), starts, found["end"]) == 0)
    return is_date | contains(find_initials(reading.tokens) + 2, starts)


def is_misread_note(reading: Reading, found: Array) -> Array:
    """It runs on into a form's next line or a list's next item, or its first word is denied.

    That is so in "non-fermented meat", and in "normal liver and enlarged spleen".
    """
    keys, words, starts = reading.tokens.keys, reading.tokens.words, found["start"]
    is_new_item = np.zeros(len(keys.kinds), bool)
    for space in np.flatnonzero(keys.kinds == Kind.SPACE).tolist():
        following = " ".join(words[space + 1 : space + 1 + _MAX_LABEL_TOKENS])
        is_new_item[space] = "\n" in words[space] and bool(_ITEM.match(following))
    n_items = running_total(is_new_item)
    is_denied = is_one_of(keys, "non")[starts - 2] & (keys.kinds[starts - 1] == Kind.DASH)
    is_denied &= keys.count_words(starts, found["end"]) > 1
    n_joints = running_total(is_one_of(keys, "and"))
    is_denied |= is_one_of(keys, *NORMAL)[starts - 1] & (n_joints[found["end"]] > n_joints[starts])
    return is_denied | (n_items[found["end"]] > n_items[starts])


def is_misread_symbol(reading: Reading, found: Array) -> Array:
    """Only for strict sets under no conventions: other corpora do mark the parts of symbols."""
    if not (applies := reading.is_strict & reading.is_free).any():
        return np.zeros(len(found), bool)
    surfaces = Surfaces(reading, found)
    is_misread = _is_lengthened_symbol(surfaces) | _is_ion_without_sign(surfaces)
    return is_misread & applies[surfaces.sets]


def _is_lengthened_symbol(surfaces: Surfaces) -> Array:
    """Nobody writes "SARS-CoV-2" for "SARS-CoV-2 vaccine". Genes do drop such words."""
    count, ranges = surfaces.keys.count, (surfaces.starts, surfaces.ends)
    is_symbol = (count((Kind.LOWER,), *ranges) == 0) & (count((Kind.UPPER,), *ranges) > 0)
    return is_symbol & came_by(surfaces.candidates, "lengthened") & (surfaces.families == 0)


def _is_ion_without_sign(surfaces: Surfaces) -> Array:
    """The gene "Cd2" in "Cd2+", though not in the genotype "Cd2+/-"."""
    keys, starts, ends = surfaces.keys, surfaces.starts, surfaces.ends
    is_ion = (ends - starts == 2) & (keys.kinds[starts] == Kind.TITLE)
    is_ion &= contains(_ELEMENTS, keys.word_plain[starts]) & (keys.word_plain[ends - 1] == _TWO)
    is_ion &= (keys.kinds[ends] == Kind.PLUS) & ~keys.space_after[ends - 1]
    return is_ion & (keys.kinds.take(ends + 1, mode="clip") != Kind.SLASH)


def is_overruled(reading: Reading, found: Array) -> Array:
    """A short form is not the concept that it is a synonym of, if its definition says otherwise."""
    is_short_form = Surfaces(reading, found).long_forms.ends > 0
    rows = np.flatnonzero(is_short_form & ~supported_by(found, "defined", "expanded"))
    overruled = np.zeros(len(found), bool)
    overruled[rows] = _contradicts_long_form(Surfaces(reading, found.take(rows)))
    return overruled


def _contradicts_long_form(surfaces: Surfaces) -> Array:
    reading, found, caps = surfaces.reading, surfaces.candidates, surfaces.reading.spec.caps
    keys, (long_starts, long_ends) = surfaces.keys, surfaces.long_forms
    lengths = count_characters(reading.tokens, found)
    is_ambiguous = lengths <= caps.ambiguous_length
    is_acronym = keys.count((Kind.LOWER, Kind.TITLE), long_starts, long_ends) == lengths
    is_acronym &= ~found["in_memory"]
    if caps.reads_warily:
        belief = mean_tag(surfaces, OUTSIDE, long_starts, long_ends)
        is_unlikely = surfaces.has_head(reading.spans) & (belief < _UNLIKELY)
        is_acronym |= is_unlikely
        is_ambiguous |= is_unlikely & (lengths <= _MAX_UNLIKELY_LENGTH)
        # A gene's name is its symbol, so only the tagger can say that the long form is a gene's.
        is_ambiguous &= (belief < _LIKELY) | (surfaces.families == 0)
    # Symbols such as CD4 and Ptdsr mean one thing, however they are explained.
    is_ambiguous &= keys.count((Kind.NUMBER,), surfaces.starts, surfaces.ends) == 0
    # A name that has the short form says little against it.
    short_ends = np.where(is_acronym, surfaces.starts, surfaces.ends)
    # A shared last word, such as "disease", says little for it.
    ranges = surfaces.starts, short_ends, long_starts, np.maximum(long_ends - 1, long_starts + 1)
    rows, stems = np.flatnonzero(is_ambiguous), keys.word_stems.data
    # A short form's uses get one answer.
    cases = combine(surfaces.sets, found["concept"], keys.stems(*ranges[:2]), *ranges[2:])
    samples, numbers = number_distinct(cases[rows])
    columns = (own[rows[samples]].tolist() for own in (surfaces.sets, found["concept"], *ranges))
    answers = [
        reading.lexicons[position].name_stems(concept).isdisjoint([*stems[a:b], *stems[c:d]])
        for position, concept, a, b, c, d in zip(*columns)
    ]
    is_ambiguous[rows] = np.array(answers, bool)[numbers]
    return is_ambiguous


def is_far_fetched(surfaces: Surfaces) -> Array:
    """A word that has only its stem in common with a name, as "nurses" has with "nursing".

    It stays if it was annotated so, if the span tagger believes in it, or under conventions.
    """
    reading, found = surfaces.reading, surfaces.candidates
    is_loose = came_by(found, "phrase") & (found["level"] >= Level.STEMS) & (surfaces.n_words == 1)
    is_loose &= reading.is_free[surfaces.sets] & surfaces.has_head(reading.spans)
    loose = surfaces.take(rows := np.flatnonzero(is_loose))
    _, right = reading.memory.counts.get(count_spelling_and_concept.apply(loose).keys).T
    is_doubted = mean_tag(loose, OUTSIDE, loose.starts, loose.ends) < _LIKELY
    is_loose[rows] = is_doubted & (right < NEVER)
    return is_loose
