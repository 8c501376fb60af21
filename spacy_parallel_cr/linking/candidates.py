"""Propose candidates: pairs of fragments and a concept, of which few will be mentions."""

import numpy as np

from ..arrays import Array, expand_ranges, first_of_runs, rank_in_runs
from ..ontology.lexicon import Probe
from ..ontology.matching import shapes, sift, take_in_brackets
from ..ontology.terms import Scope
from ..text.keys import Kind
from .guesses import guess_from_taggers
from .look_up import Proposals, search_lexicon, search_memory
from .queries import cut_words, expand_short_forms, split_phrases
from .reading import Reading
from .surfaces import Surfaces
from .table import (
    IN_LEXICON,
    IN_MEMORY,
    NOBODY,
    Route,
    count_characters,
    make_rows,
    place_keys,
    stack,
)

MAX_REMEMBERED_WORDS = 8
MAX_CONCEPTS_A_PLACE = 12
MAX_AMBIGUOUS_LENGTH = 4


def propose(reading: Reading) -> Array:
    """The candidates of all sets, each once, sorted by set and place."""
    if len(reading.tokens) == len(reading.tokens.sections):
        return stack([])
    found = stack([*_match_phrases(reading), *_recall_phrases(reading), *_ask_queries(reading)])
    found = found[~_is_too_short(reading, found) & ~_is_recased_acronym(reading, found)]
    found = stack([found, *guess_from_taggers(reading, found)])
    found = stack([found, _copy_to_short_forms(reading, found)])
    keys = reading.tokens.keys
    wanted = ~reading.dictionary.is_stopped(keys, found["start"], found["end"])
    found = _merge(found[wanted])
    return found[~_is_vetoed(reading, found)]


def _is_too_short(reading: Reading, found: Array) -> Array:
    """Nearly every letter, and pair of letters, is somebody's name for a gene or a chemical."""
    keys, lengths = reading.tokens.keys, count_characters(reading.tokens, found)
    is_piece, is_lower = found["route"] == Route.PIECE, keys.kinds[found["start"]] == Kind.LOWER
    is_joined = keys.joined[found["start"]] | keys.joined[found["end"]]
    unseen = (lengths == 1) | (lengths == 2) & (is_piece | is_lower)
    return np.where(found["support"] & IN_MEMORY, (lengths == 1) & is_joined & ~is_piece, unseen)


def _match_phrases(reading: Reading) -> Proposals:
    tokens, keys = reading.tokens, reading.tokens.keys
    for position, hits in enumerate(reading.dictionary.find_hits(tokens, reading.sets)):
        # These would be too short, and are most of the hits in some texts.
        hits = hits.take(tokens.ends[hits.ends - 1] - tokens.starts[hits.starts] > 1)
        yield make_rows(
            Route.PHRASE,
            hits.starts,
            hits.ends,
            keys.wordings(hits.starts, hits.ends),
            set=position,
            concept=hits.concepts,
            level=hits.levels,
            scope=hits.scopes,
            name_shape=hits.name_shapes,
            support=1 << Route.PHRASE | IN_LEXICON,
        )


def _recall_phrases(reading: Reading) -> Proposals:
    """Runs of words, and single signs, that were annotated in training."""
    keys = reading.tokens.keys
    phrases = keys.phrases(MAX_REMEMBERED_WORDS)
    starts, ends = take_in_brackets(keys, phrases.starts, phrases.ends)
    signs = np.flatnonzero(keys.is_kind(Kind.DASH, Kind.OTHER))
    starts, ends = np.append(starts, signs), np.append(ends, signs + 1)
    probe = np.concatenate([keys.plain(starts, ends), phrases.stems, phrases.spellings])
    positions, places, owners = reading.memory.look_up(probe)
    as_written = positions < len(starts)
    rows = np.where(as_written, positions, (positions - len(starts)) % max(len(phrases.starts), 1))
    starts, ends = starts[rows], ends[rows]
    is_function = keys.kinds == Kind.FUNCTION
    is_tidy = (
        ~is_function[starts] & ~is_function[ends - 1] & (keys.pauses[starts] == keys.pauses[ends])
    )
    wanted = (as_written | is_tidy) & (keys.enclosures[starts] == keys.enclosures[ends])
    starts, ends = starts[wanted], ends[wanted]
    queries = make_rows(Route.PHRASE, starts, ends, keys.wordings(starts, ends))
    yield from search_memory(
        reading, queries, (np.arange(len(starts)), places[wanted], owners[wanted])
    )


def _ask_queries(reading: Reading) -> Proposals:
    tokens = reading.tokens
    tables = [
        expand_short_forms(tokens.keys, reading.uses),
        cut_words(tokens, reading.memory.affixes),
    ]
    if reading.finds_discontinuous:
        tables.append(split_phrases(tokens.keys))
    queries = stack(tables)
    keys = np.concatenate([queries["stems"], queries["spelling"]])
    passed = np.flatnonzero(sift(keys, reading.lexicons))
    probe = Probe.of(keys[passed])
    for lexicon in dict.fromkeys(reading.lexicons):
        positions, entries = lexicon.look_up(probe)
        hits = queries[passed[positions] % max(len(queries), 1)]
        for position, own in enumerate(reading.lexicons):
            if own is lexicon:
                yield search_lexicon(reading, position, hits, entries)
    positions, places, owners = reading.memory.look_up(keys)
    yield from search_memory(reading, queries, (positions % max(len(queries), 1), places, owners))


def _copy_to_short_forms(reading: Reading, found: Array) -> Array:
    """Give each use of a short form the candidates that make up most of its long form."""
    uses = reading.uses
    found = found[(found["gap_start"] == found["end"]) & (found["right_trim"] == 0)]
    found = found[np.argsort(found["end"], kind="stable")]
    firsts = found["end"].searchsorted(uses.long_ends)
    use, rows = expand_ranges(firsts, found["end"].searchsorted(uses.long_ends, "right"))
    count_words = reading.tokens.keys.count_words
    n_words = count_words(found["start"][rows], found["end"][rows])
    surplus = n_words - count_words(uses.long_starts[use], uses.long_ends[use])
    wanted = (surplus <= 1) & (n_words + surplus > 0) | (surplus == -1)
    use, copies, surplus = use[wanted], found[rows[wanted]], surplus[wanted]
    copies["start"] = uses.starts[use]
    copies["gap_start"] = copies["gap_end"] = copies["end"] = uses.ends[use]
    copies["left_trim"] = 0
    copies["clue"] = (surplus.clip(-2, 1) + 2) * len(Route) + copies["route"]
    copies["route"] = Route.DEFINED
    copies["support"] = copies["support"] & (IN_LEXICON | IN_MEMORY) | 1 << Route.DEFINED
    return copies


def _is_vetoed(reading: Reading, found: Array) -> Array:
    """A short form is not the concept that it is a synonym of, if its definition says otherwise."""
    keys, (long_starts, long_ends) = reading.tokens.keys, Surfaces(reading, found).long_forms
    lengths = count_characters(reading.tokens, found)
    # Symbols such as CD4 and Ptdsr mean one thing, however they are explained.
    is_ambiguous = (lengths <= MAX_AMBIGUOUS_LENGTH) & (long_ends > 0)
    is_ambiguous &= keys.count((Kind.NUMBER,), found["start"], found["end"]) == 0
    is_spelt_out = found["support"] & (1 << Route.DEFINED | 1 << Route.EXPANDED) != 0
    is_acronym = keys.count((Kind.LOWER, Kind.TITLE), long_starts, long_ends) == lengths
    is_acronym &= found["support"] & IN_MEMORY == 0
    vetoed = np.zeros(len(found), bool)
    for row in np.flatnonzero(is_ambiguous & ~is_spelt_out).tolist():
        position, concept, start, end = found[row][["set", "concept", "start", "end"]].item()
        lexicon = reading.lexicons[position]
        # A name that has the short form says little against it.
        short = [] if is_acronym[row] else keys.word_stems[start:end].tolist()
        # A shared last word, such as "disease", says little for it.
        long = keys.word_stems[long_starts[row] : max(long_ends[row] - 1, long_starts[row] + 1)]
        vetoed[row] = lexicon.name_stems(concept).isdisjoint(short + long.tolist())
    return vetoed


def _is_recased_acronym(reading: Reading, found: Array) -> Array:
    """With no annotations to say otherwise, "cold" is not the synonym COLD, nor "Rb" RB."""
    is_acronym = (found["name_shape"] == Kind.UPPER) & (found["scope"] != Scope.NAME)
    is_recased = shapes(reading.tokens.keys, found["start"], found["end"]) <= Kind.TITLE
    return is_acronym & is_recased & (reading.remembered_sets[found["set"]] < 0)


def _merge(found: Array) -> Array:
    """Of the rows for one place and concept, keep the most direct, with the support of all."""
    if not len(found):
        return found
    places = place_keys(found)
    closeness = (found["route"].astype(np.int64) * 8 + found["level"]) * 8 + found["scope"]
    order = np.lexsort([closeness, found["concept"], places])
    found, places, closeness = found[order], places[order], closeness[order]
    firsts = np.flatnonzero(first_of_runs(places, found["concept"]))
    merged, places = found[firsts], places[firsts]
    merged["support"] = np.bitwise_or.reduceat(found["support"], firsts)
    owners = np.minimum.reduceat(found["owner"], firsts)
    merged["owner"] = np.where(
        owners == np.maximum.reduceat(found["owner"], firsts), owners, NOBODY
    )
    is_vouched = (merged["support"] & (IN_MEMORY | 1 << Route.TAGGED | 1 << Route.ID_RUN)) != 0
    columns = [merged[name] for name in ("right_trim", "left_trim", "gap_end", "gap_start")]
    position = (merged["set"].astype(np.int64) << 48) + (merged["start"].astype(np.int64) << 16)
    position += merged["start"] - merged["end"]
    order = np.lexsort([closeness[firsts], ~is_vouched, *columns, position])
    return merged[order[rank_in_runs(places[order]) < MAX_CONCEPTS_A_PLACE]]
