"""Find a set's concepts by parts of their names, for a person who is choosing one."""

import re
from bisect import bisect_right
from heapq import nsmallest
from itertools import accumulate

from .lexicon import Lexicon

# A letter or two is in most names, and more than these are not ranked.
_MAX_HITS = 50_000


class NameSearch:
    def __init__(self, set_name: str, lexicon: Lexicon) -> None:
        self._set, self._lexicon = set_name, lexicon
        is_own, self._concepts, lines = lexicon.has_concepts(set_name).tolist(), [], []
        for number, term in enumerate(lexicon.read_terms()):
            for name in (term.name, *(text for text, _ in term.synonyms)) if is_own[number] else ():
                self._concepts.append(number)
                lines.append(f" {' '.join(_split(name))} ")
        self._text, self._starts = "".join(lines), [0, *accumulate(map(len, lines))]

    def find(self, text: str, top: int) -> list[tuple[str, str]]:
        """IDs and names. Each word of the text starts a word of a name. Short names come first."""
        if not (words := [f" {word}" for word in _split(text)]):
            return []
        hits = re.finditer(re.escape(min(words, key=self._text.count)), self._text)
        lengths: dict[int, int] = {}
        for hit, _ in zip(hits, range(_MAX_HITS)):
            line = bisect_right(self._starts, hit.start()) - 1
            name, concept = self._text[slice(*self._starts[line : line + 2])], self._concepts[line]
            if all(word in name for word in words):
                lengths[concept] = min(len(name), lengths.get(concept, len(name)))
        best = nsmallest(top, lengths, key=lengths.__getitem__)
        return [self._lexicon.label(self._set, concept) for concept in best]


def _split(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())
