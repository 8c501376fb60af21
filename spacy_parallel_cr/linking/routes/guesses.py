"""Candidates that start from the taggers, for mentions whose wording nobody has listed."""

from functools import lru_cache

import numpy as np

from ...arrays import (
    Array,
    contains,
    expand_ranges,
    find_sorted,
    first_of_runs,
    join_sorted,
    rank_in_runs,
)
from ...ontology.lexicon import unpack_values
from ...text.hashing import combine
from ...text.keys import Kind, TextKeys, hash_stem
from ...text.normalise import fold, stem, uninflect
from ..table import cells, stack
from .look_up import fill_from_lexicons
from .search import NEARBY, Search, Step

_ENDINGS = ("", "a", "e", "on", "um", "us", "ation", "ion", "is")
_MAX_ENDING_LETTERS, _MIN_ROOT_LETTERS = 6, 4
# What another ending adds to the key of the stems, and a hash of the ending that it replaces.
_CHANGE = np.dtype([("difference", "u8"), ("clue", "u8")])


def take_tagged_ids(search: Search) -> Array:
    ids, spans = search.reading.ids, search.tagged_spans
    known = cells(ids.heads, ids.tokens)
    bounds = (known.searchsorted(cells(spans["set"], spans[edge])) for edge in ("start", "end"))
    span, rows = expand_ranges(*bounds)
    likely = (ids.probabilities[rows] > search.caps.min_id_probability) & (ids.concepts[rows] >= 0)
    pair, rank = np.nonzero(likely)
    found = spans.take(span[pair])
    found["concept"] = ids.concepts[rows[pair], rank]
    return found


def take_id_runs(search: Search) -> Array:
    runs = search.reading.ids.runs()
    found = search.make_spans(runs, search.reading.ids.concepts[runs.first_rows, 0])
    return found[found["concept"] >= 0]


def carry(search: Search) -> Array:
    """Spans that are one word of, or one word short of, a phrase that was found elsewhere."""
    spans, sections = search.unremembered_spans, search.keys.sections
    sources = search.found[Step.PHRASES]
    sources = sources.compress(sources["end"] - sources["start"] > 1)
    identities = combine(sources["set"], sources["concept"], sources["stems"])
    order = np.lexsort([sections[sources["start"]], identities])
    is_first = first_of_runs(identities[order], sections[sources["start"][order]])
    sources = sources.take(order[is_first])
    rows, words = _each_word(search.keys, sources)
    others = sources["stems"][rows] - words
    rows, parts, missing = np.tile(rows, 2), np.append(others, words), np.append(words, others)
    table = combine(parts, sources["set"][rows], sections[sources["start"][rows]])
    order = np.argsort(table, kind="stable")
    wanted = combine(spans["stems"], spans["set"], sections[spans["start"]])
    span, matches = join_sorted(table[order], wanted, 2 * search.caps.guesses)
    origins = sources.take(rows[order[matches]])
    carried = _change_stems(spans.take(span), origins["stems"], missing[order[matches]])
    for name in ("concept", "scope", "owner", "in_lexicon"):
        carried[name] = origins[name]
    return carried


def lengthen(search: Search) -> Array:
    """Names that have a seed's words, and one more of those that most names have."""
    reading, keys, seeds, tables = search.reading, search.keys, search.seeds, []
    seeds = seeds.compress(keys.count((Kind.LOWER, Kind.TITLE), seeds["start"], seeds["end"]) > 0)
    for position, lexicon in enumerate(reading.lexicons):
        own, added = seeds.compress(seeds["set"] == position), lexicon.common_stems
        rows, stems = _each_word(keys, own)
        # A word that the names lack rules out all of them.
        n_lacking = np.bincount(rows[~contains(added, stems)], minlength=len(own))
        own = own.compress((n_lacking == 0) | (own["clue"] != NEARBY))
        distinct, wording = np.unique(own["stems"], return_inverse=True)
        probe = (distinct[:, None] + added).ravel()
        found = reading.sieve.look_up(probe, reading.sieve_positions[position])
        rows, words = np.divmod(found.positions, max(len(added), 1))
        # Each section ranks the names for itself.
        _, firsts, local = np.unique(
            keys.localise(wording, own["start"]), return_index=True, return_inverse=True
        )
        rows, hits = join_sorted(rows, wording[firsts])
        words, found = words[hits], found.take(hits)
        concepts, _, _ = unpack_values(lexicon.values[found.entries])
        local_words = keys.localise(added[words], own["start"][firsts[rows]])
        is_absent = find_sorted(reading.local_stems, local_words) < 0
        # Words that the document uses come first, and then those that most names have.
        order = np.lexsort([concepts, words, is_absent, rows])
        order = order[first_of_runs(rows[order], concepts[order])]
        order = order[rank_in_runs(rows[order]) < search.caps.guesses]
        seed, matches = join_sorted(rows[order], local)
        clues = added[words[order[matches]]]
        wordings = _change_stems(own.take(seed), own["stems"][seed] + clues, clues)
        tables.append(fill_from_lexicons(reading, wordings, found.take(order[matches]), True))
    return stack(tables)


def shorten(search: Search) -> Array:
    spans = search.unexplained_spans
    rows, words = _each_word(search.keys, spans)
    return _change_stems(spans.take(rows), spans["stems"][rows] - words, words)


def derive(search: Search) -> Array:
    """Spans with another ending to their first or their last word."""
    spans = search.unexplained_spans
    starts, lasts = spans["start"], spans["end"] - 1
    rows, is_last = np.nonzero(np.column_stack([np.ones(len(spans), bool), lasts > starts]))
    tokens = np.where(is_last, lasts[rows], starts[rows]).tolist()
    packed = [_change_ending(search.reading.tokens.words[token]) for token in tokens]
    spans = spans.take(np.repeat(rows, [len(some) // _CHANGE.itemsize for some in packed]))
    changes = np.frombuffer(b"".join(packed), _CHANGE)
    return _change_stems(spans, spans["stems"] + changes["difference"], changes["clue"])


def reword(search: Search) -> Array:
    seeds, tables = search.seeds, []
    rows, words = _each_word(search.keys, seeds)
    for position, lexicon in enumerate(search.reading.lexicons):
        originals, substitutes = lexicon.substitutions
        own = np.flatnonzero(seeds["set"][rows] == position)
        matches, pairs = join_sorted(originals, words[own], search.caps.guesses)
        found, changes = seeds.take(rows[own[matches]]), substitutes[pairs] - originals[pairs]
        tables.append(_change_stems(found, found["stems"] + changes, changes))
    return stack(tables)


def _change_stems(rows: Array, stems: Array, clues: Array) -> Array:
    rows["stems"], rows["spelling"], rows["clue"] = stems, 0, clues
    return rows


def _each_word(keys: TextKeys, rows: Array) -> tuple[Array, Array]:
    """The rows that have several words, once for each: its position, and the word's stem."""
    firsts, ends = keys.words_before(rows["start"]), keys.words_before(rows["end"])
    row, words = expand_ranges(firsts, np.where(ends - firsts > 1, ends, 0))
    stems = keys.word_stems[keys.words[words]]
    return row[stems != 0], stems[stems != 0]


@lru_cache(maxsize=10_000)
def _change_ending(token: str) -> bytes:
    """Rows of _CHANGE, as bytes since those are quickest to join."""
    word = fold(token).lower()
    if not word.isalpha():
        return b""
    cuts = {stem(word, uninflect(word)): len(word)}
    shortest = max(len(word) - _MAX_ENDING_LETTERS, _MIN_ROOT_LETTERS)
    for cut in reversed(range(shortest, len(word) + 1)):
        for form in _list_stems(word[:cut]):
            cuts.setdefault(form, cut)
    pairs = [(hash_stem(form), hash_stem(f"-{word[cut:]}")) for form, cut in cuts.items()]
    changes = np.array(pairs, _CHANGE)
    changes["difference"] -= changes["difference"][0]
    return changes[1:].tobytes()


@lru_cache(maxsize=5_000)
def _list_stems(root: str) -> tuple[str, ...]:
    """Of the root with each ending. Related words share most of their roots."""
    forms = (root + ending for ending in _ENDINGS)
    return tuple(dict.fromkeys(stem(form, uninflect(form)) for form in forms))
