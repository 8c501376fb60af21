"""What an ontology's names say about its words, for looking up names that a text paraphrases."""

from collections import Counter

import numpy as np

from ..arrays import Array, expand_ranges, first_of_runs, join_sorted
from ..text.hashing import combine
from ..text.keys import Kind, TextKeys

N_COMMON_STEMS = 1500
N_SUBSTITUTIONS = 2000
MAX_ALTERNATIVES = 8


class Vocabulary:
    def __init__(self) -> None:
        self._stems: Counter[int] = Counter()
        self._substitutions: Counter[tuple[int, int]] = Counter()

    def add_names(self, keys: TextKeys, starts: Array, ends: Array, concepts: Array) -> None:
        """Two names of a concept that differ in one word show that these words mean the same."""
        names, tokens = expand_ranges(starts, ends)
        is_plain = keys.is_kind(Kind.LOWER, Kind.TITLE)[tokens]
        names, stems = names[is_plain], keys.word_stems[tokens[is_plain]]
        self._stems.update(stems.tolist())
        rests = keys.stems(starts, ends)[names] - stems
        frames, stems = combine(rests, concepts[names])[rests != 0], stems[rests != 0]
        order = np.lexsort([stems, frames])
        order = order[first_of_runs(frames[order], stems[order])]
        pairs = join_sorted(frames[order], frames[order], MAX_ALTERNATIVES)
        first, second = (stems[order[rows]] for rows in pairs)
        self._substitutions.update(
            zip(first[first != second].tolist(), second[first != second].tolist())
        )

    def to_arrays(self) -> dict[str, Array]:
        pairs = [
            pair for pair, count in self._substitutions.most_common(N_SUBSTITUTIONS) if count > 1
        ]
        table = np.array(pairs, np.uint64).reshape(-1, 2)
        return {
            "common_stems": np.array(
                [s for s, _ in self._stems.most_common(N_COMMON_STEMS)], np.uint64
            ),
            "substitutions": table[np.argsort(table[:, 0], kind="stable")].T,
        }
