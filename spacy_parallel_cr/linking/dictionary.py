"""The names that are looked for: each set's lexicon, less the stop words and unwanted branches."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from itertools import pairwise, repeat

import numpy as np

from ..arrays import Array, first_of_runs
from ..mentions import MATCHER, Mention
from ..ontology.branches import Branches
from ..ontology.lexicon import Lexicon
from ..ontology.matching import Hits, Level, find_hits
from ..text.batches import Batch, make_batches
from ..text.keys import TextKeys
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

    def find_hits(self, tokens: TokenTable, sets: Sequence[str]) -> Iterator[Hits]:
        """Each set's hits at every level, without the stop words and unwanted branches."""
        lexicons = [self.lexicons[name] for name in sets]
        for name, lexicon, hits in zip(sets, lexicons, find_hits(tokens, lexicons)):
            stopped = self.is_stopped(tokens.keys, hits.starts, hits.ends)
            own = hits.take(lexicon.in_set(name, hits.concepts) & ~stopped)
            yield (
                own.take(self.branches[name].keeps(own.concepts)) if name in self.branches else own
            )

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
        by_set = [
            hits.take((hits.levels <= Level.SPELLING) & (batch.reporters[hits.starts] >= 0))
            for hits in self.find_hits(batch, sets)
        ]
        hits = Hits(*map(np.concatenate, zip(*by_set)))
        positions = np.repeat(np.arange(len(sets)), [len(some.starts) for some in by_set])
        order = np.lexsort([-hits.scores, positions, hits.ends, hits.starts])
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
