"""The names that are looked for: each set's lexicon, less the stop words."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ..arrays import Array
from ..ontology.lexicon import Lexicon
from ..ontology.matching import Hits, find_hits
from ..text.keys import TextKeys
from ..text.tokenizer import Tokens, TokenTable


class Dictionary:
    def __init__(self, lexicons: dict[str, Lexicon], stop_words: Iterable[str] = ()) -> None:
        self.lexicons = lexicons
        self._stop_keys = np.array([_spelling_key(word) for word in stop_words], np.uint64)

    def find_hits(self, tokens: TokenTable, sets: Sequence[str]) -> Iterator[Hits]:
        """Each set's hits at every level, without the stop words."""
        lexicons = [self.lexicons[name] for name in sets]
        for name, lexicon, hits in zip(sets, lexicons, find_hits(tokens, lexicons)):
            stopped = self.is_stopped(tokens.keys, hits.starts, hits.ends)
            yield hits.take(lexicon.in_set(name, hits.concepts) & ~stopped)

    def is_stopped(self, keys: TextKeys, starts: Array, ends: Array) -> Array:
        if not len(self._stop_keys):
            return np.zeros(len(starts), bool)
        return np.isin(keys.spelling(starts, ends), self._stop_keys)


def _spelling_key(text: str) -> int:
    tokens = Tokens(text)
    return int(tokens.keys.spelling(np.array([0]), np.array([len(tokens)]))[0])
