"""Candidates that start from the taggers, for mentions whose wording nobody has listed."""

from functools import lru_cache

import numpy as np

from ..arrays import (
    Array,
    expand_ranges,
    find_sorted,
    first_of_runs,
    join_sorted,
    rank_in_runs,
    running_total,
)
from ..ontology.lexicon import Probe
from ..ontology.matching import Level
from ..text.hashing import combine
from ..text.keys import Kind, hash_stem
from ..text.normalise import fold, stem, uninflect
from .evidence import OUTSIDE
from .look_up import Proposals, search_lexicon, search_memory
from .queries import is_unbroken
from .reading import Reading
from .table import IN_LEXICON, IN_MEMORY, Route, cells, make_rows, place_keys, stack

# Each threshold gives its own division of the text into spans.
SPAN_THRESHOLDS = (0.5, 0.1)
MIN_ID_PROBABILITY = 0.05
MAX_SPAN_TOKENS = 16
MAX_NEARBY_WORDS = 4
MAX_GUESSES = 6
_ENDINGS = ("", "a", "e", "on", "um", "us", "ation", "ion", "is")
_CHANGE_SIZE = 2 * np.dtype(np.uint64).itemsize


def guess_from_taggers(reading: Reading, found: Array) -> Proposals:
    """`found` has the candidates so far."""
    spans = _tagged_spans(reading)
    yield _take_tagged_ids(reading, spans)
    yield _id_runs(reading)
    places, is_remembered = place_keys(found), found["support"] & IN_MEMORY != 0
    nearby = _nearby_phrases(reading)
    spans = spans[~np.isin(place_keys(spans), places[is_remembered])]
    yield _carry(reading, spans, found)
    explained = places[is_remembered | (found["level"] <= Level.SPELLING)]
    spans = spans[~np.isin(place_keys(spans), explained)]
    nearby = nearby[~np.isin(place_keys(nearby), np.append(explained, place_keys(spans)))]
    seeds = stack([spans, nearby])
    yield from _lengthen(reading, seeds)
    queries = stack([_shorten(reading, spans), _derive(reading, spans), _reword(reading, seeds)])
    for position, lexicon in enumerate(reading.lexicons):
        own = queries[queries["set"] == position]
        rows, entries = lexicon.look_up(Probe.of(own["stems"]))
        yield search_lexicon(reading, position, own[rows], entries)
    yield from search_memory(reading, queries, reading.memory.look_up(queries["stems"]), True)


def _make_spans(reading: Reading, route: Route, runs: tuple[Array, ...]) -> tuple[Array, Array]:
    """The runs as rows, and which of them can be mentions."""
    keys, (sets, starts, ends, *_) = reading.tokens.keys, runs
    is_blank = keys.is_kind(Kind.SPACE, Kind.BREAK)
    usable = (keys.enclosures[starts] == keys.enclosures[ends]) & (ends - starts <= MAX_SPAN_TOKENS)
    usable &= ~is_blank[starts] & ~is_blank[ends - 1]
    return make_rows(route, starts, ends, keys.wordings(starts, ends), set=sets), usable


def _tagged_spans(reading: Reading) -> Array:
    tables = (_make_spans(reading, Route.TAGGED, reading.spans.runs(p)) for p in SPAN_THRESHOLDS)
    spans = stack([rows[usable] for rows, usable in tables])
    return spans[np.sort(np.unique(place_keys(spans), return_index=True)[1])]


def _nearby_phrases(reading: Reading) -> Array:
    """Short phrases around a tagged word, whose other words the tagger may never have seen."""
    keys, evidence = reading.tokens.keys, reading.spans
    phrases = keys.phrases(MAX_NEARBY_WORDS)
    starts, ends = phrases.starts, phrases.ends
    is_content = keys.is_word & (keys.kinds != Kind.FUNCTION)
    wanted = is_content[starts] & is_content[ends - 1] & ~keys.joined[starts] & ~keys.joined[ends]
    wanted &= (ends - starts > 1) & is_unbroken(keys, starts, ends)
    starts, ends = starts[wanted], ends[wanted]
    likely = evidence.tags[:, OUTSIDE] < 1 - SPAN_THRESHOLDS[-1]
    tables = []
    for position in np.flatnonzero(reading.has_head(evidence)).tolist():
        # A head noun such as "cell" counts too, though it is no mention by itself.
        is_warm = np.isin(keys.word_stems, reading.lexicons[position].common_stems[:1])
        is_warm[evidence.tokens[likely & (evidence.heads == position)]] = True
        totals = running_total(is_warm)
        near = totals[ends] > totals[starts]
        wordings = keys.wordings(starts[near], ends[near])
        tables.append(
            make_rows(Route.TAGGED, starts[near], ends[near], wordings, set=position, clue=1)
        )
    return stack(tables)


def _reword(reading: Reading, spans: Array) -> Array:
    """Spans with one word exchanged as the ontology's synonyms do: "disorder" for "disease"."""
    rows, words = _each_word(reading, spans)
    tables = []
    for position, lexicon in enumerate(reading.lexicons):
        own, (originals, substitutes) = (
            np.flatnonzero(spans["set"][rows] == position),
            lexicon.substitutions,
        )
        matches, pairs = join_sorted(originals, words[own], MAX_GUESSES)
        found, changes = spans[rows[own[matches]]], substitutes[pairs] - originals[pairs]
        tables.append(_reroute(found, Route.REWORDED, found["stems"] + changes, changes))
    return stack(tables)


def _id_runs(reading: Reading) -> Array:
    runs = reading.ids.runs()
    found, usable = _make_spans(reading, Route.ID_RUN, runs)
    found["concept"] = reading.ids.concepts[runs[-1], 0]
    return found[usable & (found["concept"] >= 0)]


def _take_tagged_ids(reading: Reading, spans: Array) -> Array:
    ids = reading.ids
    known = cells(ids.heads, ids.tokens)
    bounds = (known.searchsorted(cells(spans["set"], spans[edge])) for edge in ("start", "end"))
    span, rows = expand_ranges(*bounds)
    likely = (ids.probabilities[rows] > MIN_ID_PROBABILITY) & (ids.concepts[rows] >= 0)
    pair, rank = np.nonzero(likely)
    found = spans[span[pair]]
    found["concept"] = ids.concepts[rows[pair], rank]
    return found


def _reroute(rows: Array, route: Route, stems: Array, clues: Array | int) -> Array:
    rows["route"], rows["support"] = route, 1 << route
    rows["stems"], rows["spelling"], rows["clue"] = stems, 0, clues
    return rows


def _each_word(reading: Reading, rows: Array) -> tuple[Array, Array]:
    """The rows that have several words, once for each: its position, and the word's stem."""
    keys = reading.tokens.keys
    firsts, ends = keys.words_before(rows["start"]), keys.words_before(rows["end"])
    row, words = expand_ranges(firsts, np.where(ends - firsts > 1, ends, 0))
    stems = keys.word_stems[keys.words[words]]
    return row[stems != 0], stems[stems != 0]


def _carry(reading: Reading, spans: Array, found: Array) -> Array:
    """Spans that are one word of, or one word short of, a wording that was found elsewhere."""
    sources = found[(found["route"] == Route.PHRASE) & (found["end"] - found["start"] > 1)]
    identities = combine(sources["set"], sources["concept"], sources["stems"])
    sections = reading.tokens.keys.sections
    order = np.lexsort([sections[sources["start"]], identities])
    sources = sources[order[first_of_runs(identities[order], sections[sources["start"][order]])]]
    rows, words = _each_word(reading, sources)
    whole = sources["stems"][rows]
    rows, parts, missing = (
        np.tile(rows, 2),
        np.append(whole - words, words),
        np.append(words, whole - words),
    )
    table = combine(parts, sources["set"][rows], sections[sources["start"][rows]])
    order = np.argsort(table, kind="stable")
    wanted = combine(spans["stems"], spans["set"], sections[spans["start"]])
    span, matches = join_sorted(table[order], wanted, 2 * MAX_GUESSES)
    origins = sources[rows[order[matches]]]
    carried = _reroute(spans[span], Route.CARRIED, origins["stems"], missing[order[matches]])
    for name in ("concept", "scope", "owner"):
        carried[name] = origins[name]
    carried["support"] |= origins["support"] & IN_LEXICON
    return carried


def _lengthen(reading: Reading, spans: Array) -> Proposals:
    """Names that have a span's words and one more: "spiral neuron" for "spiral ganglion neuron"."""
    keys = reading.tokens.keys
    spans = spans[keys.count((Kind.LOWER, Kind.TITLE), spans["start"], spans["end"]) > 0]
    for position, lexicon in enumerate(reading.lexicons):
        own = spans[spans["set"] == position]
        rows, stems = _each_word(reading, own)
        # A word that the names lack rules out all of them.
        own = np.delete(own, rows[~np.isin(stems, lexicon.common_stems) & (own["clue"][rows] == 1)])
        distinct, wording = np.unique(own["stems"], return_inverse=True)
        added = lexicon.common_stems
        positions, entries = lexicon.look_up(Probe.of((distinct[:, None] + added).ravel()))
        rows, words = np.divmod(positions, max(len(added), 1))
        # Each section ranks the names for itself.
        _, firsts, local = np.unique(
            keys.localise(wording, own["start"]), return_index=True, return_inverse=True
        )
        rows, hits = join_sorted(rows, wording[firsts])
        words, entries = words[hits], entries[hits]
        concepts = lexicon.values[entries] >> 5
        local_words = keys.localise(added[words], own["start"][firsts[rows]])
        is_absent = find_sorted(reading.local_stems, local_words) < 0
        # Words that the document uses come first, and then those that most names have.
        order = np.lexsort([concepts, words, is_absent, rows])
        order = order[first_of_runs(rows[order], concepts[order])]
        order = order[rank_in_runs(rows[order]) < MAX_GUESSES]
        span, matches = join_sorted(rows[order], local)
        clues = added[words[order[matches]]]
        queries = _reroute(own[span], Route.LENGTHENED, own["stems"][span] + clues, clues)
        yield search_lexicon(reading, position, queries, entries[order[matches]])


def _shorten(reading: Reading, spans: Array) -> Array:
    rows, words = _each_word(reading, spans)
    return _reroute(spans[rows], Route.SHORTENED, spans["stems"][rows] - words, words)


def _derive(reading: Reading, spans: Array) -> Array:
    """Spans with another ending to their first or last word: "diaphragm" for "diaphragmatic"."""
    starts, lasts = spans["start"], spans["end"] - 1
    rows, is_last = np.nonzero(np.column_stack([np.ones(len(spans), bool), lasts > starts]))
    tokens = np.where(is_last, lasts[rows], starts[rows]).tolist()
    changes = [_change_ending(reading.tokens.words[token]) for token in tokens]
    rows = np.repeat(rows, [len(packed) // _CHANGE_SIZE for packed in changes])
    differences, clues = np.frombuffer(b"".join(changes), np.uint64).reshape(-1, 2).T
    return _reroute(spans[rows], Route.DERIVED, spans["stems"][rows] + differences, clues)


@lru_cache(maxsize=10_000)
def _change_ending(token: str) -> bytes:
    """What each change adds to the key of the stems, with a hash of the ending that it removes."""
    word = fold(token).lower()
    if not word.isalpha():
        return b""
    cuts = {stem(word, uninflect(word)): len(word)}
    for cut in range(len(word), max(len(word) - 7, 3), -1):
        for form in (word[:cut] + ending for ending in _ENDINGS):
            cuts.setdefault(stem(form, uninflect(form)), cut)
    pairs = [(hash_stem(form), hash_stem(f"-{word[cut:]}")) for form, cut in cuts.items()]
    changes = np.array(pairs, np.uint64)
    changes[:, 0] -= changes[0, 0]
    return changes[1:].tobytes()
