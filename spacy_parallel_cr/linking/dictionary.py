"""The names that are looked for: each set's lexicon, less the stop words and unwanted branches."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from itertools import pairwise, repeat

import numpy as np

from ..arrays import Array, first_of_runs, order_rows
from ..mentions import MATCHER, Mention
from ..ontology.branches import Branches
from ..ontology.lexicon import Lexicon
from ..ontology.matching import Hits, Level, find_matches
from ..text.batches import Batch, make_batches
from ..text.keys import Phrases, TextKeys
from ..text.tokenizer import Tokens, TokenTable


class Dictionary:
    def __init__(self, lexicons: dict[str, Lexicon], stop_words: Iterable[str] = ()) -> None:
        self.lexicons = lexicons
        self._stop_keys = np.array([_spelling_key(word) for word in stop_words], np.uint64)
        # For the sets of which only a part is wanted.
        self.branches: Mapping[str, Branches] = {}

    def narrow(self, branches: Mapping[str, Branches]) -> "Dictionary":
        """A view that keeps to these branches. Harmonisers that share a matcher may differ."""
        view = copy(self)
        view.branches = branches
        return view

    def follow(self, conventions: str | None) -> None:
        """Have each lexicon that knows these conventions follow them, and the others none."""
        views = {lexicon: lexicon.follow(conventions) for lexicon in self.lexicons.values()}
        self.lexicons = {name: views[lexicon] for name, lexicon in self.lexicons.items()}

    def find_hits(
        self,
        tokens: TokenTable,
        sets: Sequence[str],
        phrases: Phrases | None = None,
        is_unwanted: Callable[[Array, Hits], Array] | None = None,
    ) -> tuple[Array, Hits]:
        """The hits at every level, in text order, without the stop words and unwanted branches.

        Each comes with its set's position. By default, any run of words may be one. `is_unwanted`
        is asked about one place of each wording, and answers for all.
        """
        lexicons = [self.lexicons[name] for name in sets]
        phrases = phrases or tokens.keys.phrases(max(lexicon.max_words for lexicon in lexicons))
        matches, parts = find_matches(tokens, phrases, lexicons), []
        for position, (name, lexicon) in enumerate(zip(sets, lexicons)):
            numbers, hits = matches.by_lexicon[lexicon]
            rows = np.flatnonzero(lexicon.in_set(name, hits.concepts))
            if name in self.branches:
                rows = rows[self.branches[name].keeps(hits.concepts[rows])]
            parts.append((np.full(len(rows), position), numbers[rows], *hits.take(rows)))
        positions, numbers, *columns = map(np.concatenate, zip(*parts))
        hits = Hits(*columns)
        is_dropped = self.is_stopped(tokens.keys, hits.starts, hits.ends)
        kept = np.flatnonzero(
            ~(is_dropped | (is_unwanted(positions, hits) if is_unwanted else False))
        )
        rows, hits = matches.spread(numbers[kept], hits.take(kept))
        return positions[kept[rows]], hits

    def is_stopped(self, keys: TextKeys, starts: Array, ends: Array) -> Array:
        if not len(self._stop_keys):
            return np.zeros(len(starts), bool)
        return np.isin(keys.spelling(starts, ends), self._stop_keys)

    def match(self, texts: Sequence[Tokens], sets: Sequence[str]) -> list[list[Mention]]:
        """Each text's close matches, overlapping ones too, each with all of its concepts."""
        found: list[list[Mention]] = [[] for _ in texts]
        for batch in make_batches(texts) if sets else ():
            for number, mentions in self._match(batch, sorted(sets)):
                found[number] += mentions
        return found

    def _match(self, batch: Batch, sets: list[str]) -> Iterator[tuple[int, list[Mention]]]:
        """Each text's number and its mentions, in order. They are many, and so made in bulk."""
        positions, hits = self.find_hits(batch, sets)
        kept = np.flatnonzero((hits.levels <= Level.SPELLING) & (batch.reporters[hits.starts] >= 0))
        columns = hits.starts, hits.ends, positions, -hits.scores
        order = kept[order_rows(*(column[kept] for column in columns))]
        hits, positions = hits.take(order), positions[order]
        cells, rows = np.unique(hits.concepts * len(sets) + positions, return_inverse=True)
        labels = [
            (sets[position], *self.lexicons[sets[position]].label(sets[position], concept))
            for concept, position in zip(*(c.tolist() for c in np.divmod(cells, len(sets))))
        ]
        set_names, ids, names = np.array(labels, object).reshape(-1, 3)[rows].T
        scores = hits.scores.astype(float).round(4)
        ranked = tuple(zip(ids.tolist(), scores.tolist()))
        firsts = np.flatnonzero(first_of_runs(hits.starts, hits.ends, positions))
        starts, ends = batch.starts[hits.starts[firsts]], batch.ends[hits.ends[firsts] - 1]
        others = map(slice, (firsts + 1).tolist(), [*firsts[1:].tolist(), len(ranked)])
        records = zip(
            zip(zip(starts.tolist(), ends.tolist())),
            *(column[firsts].tolist() for column in (set_names, ids, names, scores)),
            repeat((MATCHER,)),
            map(ranked.__getitem__, others),
        )
        mentions = list(map(Mention._make, records))
        bounds = hits.starts[firsts].searchsorted(batch.bounds).tolist()
        for section, (first, end) in zip(batch.sections, pairwise(bounds)):
            yield section.text_number, mentions[first:end]


def _spelling_key(text: str) -> int:
    tokens = Tokens(text)
    return int(tokens.keys.spelling(np.array([0]), np.array([len(tokens)]))[0])
