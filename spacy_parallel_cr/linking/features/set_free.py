"""Features that mean the same for any ontology, so that what is learned on one carries over."""

from collections.abc import Callable, Iterator

import numpy as np

from ...arrays import Array, RangeSums, expand_ranges, find_sorted, renumber
from ...ontology.matching import Level, shapes
from ...ontology.paraphrasing import MAX_WORDS
from ...ontology.phrasebook import Phrasebook
from ...ontology.terms import Scope
from ...text.content import COPULAS, is_content, is_one_of, shorten
from ...text.keys import Kind
from ..paraphrases import ABSENT, Paraphrases
from ..routes import came_by
from ..routes.paraphrased import CONJUNCTIONS
from ..senses import Content, Kinship
from ..surfaces import Surfaces
from ..table import NO_LEVEL, count_characters
from .encoding import Columns, feature, one_hot, scaled_log, to_matrix
from .form import N_CASES

# The weight of a word that one concept of a large ontology has.
_HEAVY = 10
_SYMBOL_LENGTH = 4
_SHORT_LIST = 1_000
_LINKS = (*CONJUNCTIONS, *COPULAS, "of", "in", "on", "at", "to", "the", "a", "an", "both", "all")
_N_PARAPHRASE_COLUMNS = 34
_ADJECTIVE_ENDINGS = ("al", "ic", "ar", "ary", "ous", "ive", "oid", "ian")


@feature
def paraphrase(surfaces: Surfaces) -> Columns:
    """How a paraphrase differs from its name. All is zero for other routes."""
    rows, blocks = surfaces.candidates, []
    for position, own in enumerate(surfaces.set_rows):
        members = own.start + np.flatnonzero(came_by(rows[own], "paraphrased"))
        if len(members):
            found, numbers = surfaces.reading.paraphrases[position], rows["clue"][members]
            found = found._replace(
                alignments=found.alignments.take(numbers), votes=found.votes[numbers]
            )
            parts = _compare_words, _describe_absent, _describe_extra
            blocks.append((members, to_matrix(p(surfaces.reading.content, found) for p in parts)))
    columns = np.zeros((_N_PARAPHRASE_COLUMNS, len(rows)), np.float32)
    for members, block in blocks:
        columns[:, members] = block.T
    yield columns


def _compare_words(content: Content, found: Paraphrases) -> Columns:
    book, senses, alignments, votes = found
    chosen = alignments.senses
    is_present, kinships = chosen != ABSENT, senses.kinships[chosen]
    strengths = np.where(is_present, senses.strengths[chosen], 1)
    weights = book.weights[senses.words[chosen]] * is_present
    yield from (4 * (1 - alignments.coverage), scaled_log(votes - 1))
    yield from (1 - strengths.min(1), 1 - strengths[:, 0], (1 - strengths).sum(1))
    yield (weights * strengths).sum(1) / _HEAVY / 2
    yield (weights * (kinships == Kinship.SAME)).sum(1) / _HEAVY / 2
    for kinship in Kinship:
        yield ((kinships == kinship) & is_present).sum(1) / 2
    yield one_hot(book.scopes[alignments.names].clip(Scope.EXACT, Scope.NARROW) - 1, 3)[::2]
    # Each two words, as the name has them and as the text does.
    places = _pad(book, alignments.names, book.places)
    both = is_present[:, :, None] & is_present[:, None]
    is_earlier = both & (places[:, :, None] < places[:, None])
    positions = senses.positions[chosen]
    is_turned = is_earlier & (positions[:, :, None] > positions[:, None])
    yield is_turned.sum((1, 2)) / np.maximum(is_earlier.sum((1, 2)), 1)
    yield (is_earlier & (positions[:, :, None] == positions[:, None])).any((1, 2))


def _describe_absent(content: Content, found: Paraphrases) -> Columns:
    book, senses, alignments, _ = found
    lengths = book.lengths[alignments.names]
    is_absent = (alignments.senses == ABSENT) & (np.arange(MAX_WORDS) < lengths[:, None])
    has_absent, cells = is_absent.any(1), book.offsets[alignments.names] + is_absent.argmax(1)
    words, places = book.words[cells], book.places[cells]
    sections = content.keys.sections[content.tokens]
    said = np.sort((sections.astype(np.int64) << 32) + content.stems)
    wanted = (sections[alignments.firsts] << 32) + book.stems[words]
    for values in (
        1,
        book.weights[words] / _HEAVY,
        np.sqrt(book.optional[words]),
        np.sqrt(book.decisive[words]),
        places == lengths - 1,
        scaled_log(said.searchsorted(wanted, "right") - said.searchsorted(wanted)),
    ):
        yield values * has_absent


def _describe_extra(content: Content, found: Paraphrases) -> Columns:
    book, senses, alignments, _ = found
    keys, n_rows = content.keys, len(alignments.names)
    owners, positions = expand_ranges(alignments.firsts, alignments.lasts + 1)
    chosen = alignments.senses[owners]
    is_used = (senses.positions[chosen] <= positions[:, None]) & (chosen != ABSENT)
    is_extra = ~(is_used & (positions[:, None] <= senses.find_lasts(chosen))).any(1)
    owners, words = owners[is_extra], find_sorted(book.stems, content.stems[positions[is_extra]])
    yield from (alignments.n_extra / 2, alignments.n_extra > 0)
    for values in words < 0, np.sqrt(book.optional[words]), np.sqrt(book.decisive[words]):
        known = values if values.dtype == bool else values * (words >= 0)
        yield np.bincount(owners, known, n_rows) / np.maximum(alignments.n_extra, 1)
    starts, ends = content.tokens[alignments.firsts], content.tokens[alignments.lasts] + 1
    for is_marked in (
        is_one_of(keys, *CONJUNCTIONS),
        keys.kinds == Kind.COMMA,
        is_one_of(keys, *COPULAS, ":"),
        is_one_of(keys, "not"),
        is_one_of(keys, "of"),
        is_one_of(keys, "in", "on", "at", "to"),
        keys.is_kind(Kind.FUNCTION) & ~is_one_of(keys, *_LINKS),
        keys.is_kind(Kind.OPEN, Kind.CLOSE, Kind.OTHER, Kind.PERIOD) & ~is_one_of(keys, ":"),
    ):
        yield np.minimum(RangeSums(is_marked.astype(float)).between(starts, ends), 2)


def _pad(book: Phrasebook, names: Array, values: Array) -> Array:
    """A column for each word of a name. Those past its end hold anything."""
    return values.take(book.offsets[names][:, None] + np.arange(MAX_WORDS), mode="clip")


def _read_books(surfaces: Surfaces, n_columns: int, read: Callable[..., Iterator[Array]]) -> Array:
    """What `read` makes of each set's phrasebook and rows. Zero for a set that has none."""
    columns = np.zeros((n_columns, len(surfaces.sets)), np.float32)
    for lexicon, rows in zip(surfaces.reading.lexicons, surfaces.set_rows):
        if lexicon.phrasebook and rows.stop > rows.start:
            columns[:, rows] = list(read(lexicon.phrasebook, rows))
    return columns


@feature
def name_likeness(surfaces: Surfaces) -> Columns:
    """As `name_match`, but a capital at the start of a longer name says nothing: "Glucose"."""
    rows, shape = surfaces.candidates, shapes(surfaces.keys, surfaces.starts, surfaces.ends)
    is_long = count_characters(surfaces.reading.tokens, rows) > _SYMBOL_LENGTH
    is_wordy = (rows["name_shape"] <= Kind.TITLE) & (shape <= Kind.TITLE) & is_long
    is_named = rows["level"] != NO_LEVEL
    yield one_hot(np.where(is_wordy & (rows["level"] == Level.CASE), 0, rows["level"]), NO_LEVEL)
    yield one_hot(rows["scope"].clip(Scope.EXACT) - 1, Scope.BROAD) & is_named
    yield (rows["scope"] == Scope.NAME) & is_named
    yield one_hot(rows["name_shape"] * ~is_wordy, N_CASES) & is_named


@feature
def generality(surfaces: Surfaces) -> Columns:
    """How many concepts are below it."""

    def read(book: Phrasebook, rows: slice) -> Iterator[Array]:
        yield book.generality[surfaces.candidates["concept"][rows]] / 6

    yield _read_books(surfaces, 1, read)


@feature
def short_list(surfaces: Surfaces) -> Columns:
    """Whether its ontology is so small that someone chose each name to be looked for."""
    sizes = np.array(list(map(len, surfaces.reading.lexicons)))
    yield (sizes <= _SHORT_LIST)[surfaces.sets]


@feature
def words_in_ontology(surfaces: Surfaces) -> Columns:
    """How many concepts have its first and last words, and what the words beside it are to them."""
    keys, is_known = surfaces.keys, is_content(surfaces.keys)
    stems = np.where(is_known, shorten(keys.word_stems), 0)
    neighbours = [_look_past_dash(surfaces, stems, step) for step in (-1, 1)]

    def read(book: Phrasebook, rows: slice) -> Iterator[Array]:
        for own in stems[surfaces.starts], stems[surfaces.ends - 1], *neighbours:
            words = find_sorted(book.stems, own[rows])
            yield scaled_log(book.frequencies[words] * (words >= 0)) / 2
            yield from (np.sqrt(s[words]) * (words >= 0) for s in (book.optional, book.decisive))

    yield _read_books(surfaces, 12, read)


@feature
def word_habits(surfaces: Surfaces) -> Columns:
    """How its first and last words and those beside it are used in general, and its rarest word."""
    habits = surfaces.reading.habits
    for values in habits:
        yield from (values[surfaces.starts], values[surfaces.ends - 1])
    is_known = is_content(surfaces.keys)
    for values in habits.commonness, habits.ends_phrase, habits.starts_phrase:
        yield from (_look_past_dash(surfaces, values * is_known, step) for step in (-1, 1))
    owners, tokens = expand_ranges(surfaces.starts, surfaces.ends)
    rarest = np.ones(len(surfaces.starts), np.float32)
    np.minimum.at(rarest, owners, np.where(is_known, habits.commonness, 1)[tokens])
    yield rarest


@feature
def word_class(surfaces: Surfaces) -> Columns:
    """Whether it ends as an adjective, a participle or an adverb does."""
    samples, numbers = renumber(surfaces.keys.word_numbers[surfaces.ends - 1])
    lasts = [surfaces.reading.tokens.words[end - 1] for end in surfaces.ends[samples].tolist()]
    for endings in _ADJECTIVE_ENDINGS, "ed", "ing", "ly":
        yield np.array([word.endswith(endings) for word in lasts])[numbers]


def _look_past_dash(surfaces: Surfaces, values: Array, step: int) -> Array:
    is_dash = surfaces.neighbour(surfaces.keys.kinds == Kind.DASH, step)
    return np.where(is_dash, surfaces.neighbour(values, 2 * step), surfaces.neighbour(values, step))
