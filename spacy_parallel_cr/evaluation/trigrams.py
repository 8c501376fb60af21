"""The baseline of grounding: the name that is closest by TF-IDF on character trigrams.

That is the method of scispaCy's linker. Here the search is exact, and no trigram is too rare.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

import numpy as np

from ..ontology.lexicon import Lexicon

_BATCH = 50


def find_closest(texts: Sequence[str], set_name: str, lexicon: Lexicon) -> list[str]:
    """An ID for each text. Of equal names, a concept's own wins over a synonym."""
    from scipy import sparse

    terms = enumerate(zip(lexicon.read_terms(), lexicon.has_concepts(set_name)))
    entries = [
        (scope, number, text)
        for number, (term, is_own) in terms
        if is_own
        for text, scope in [(term.name, 0), *term.synonyms]
    ]
    _, concepts, names = zip(*sorted(entries))
    columns: defaultdict[str, int] = defaultdict(count().__next__)
    rows = [[columns[gram] for gram in _list_trigrams(text)] for text in [*names, *texts]]
    bounds, cells = np.cumsum([0, *map(len, rows)]), np.concatenate(rows)
    counts: Any = sparse.csr_matrix((np.ones(len(cells), np.float32), cells, bounds))
    counts.sum_duplicates()
    frequencies = counts[: len(names)].getnnz(0)
    weighted = counts @ sparse.diags(np.log((1 + len(names)) / (1 + frequencies)) + 1)
    norms = np.sqrt(weighted.power(2).sum(1)).A1.clip(1e-9)
    known = (sparse.diags(1 / norms) @ weighted)[: len(names)].T.tocsr()
    starts = range(len(names), len(rows), _BATCH)
    cosines = ((weighted[start : start + _BATCH] @ known).toarray().round(6) for start in starts)
    closest = (row for batch in cosines for row in batch.argmax(1).tolist())
    return [lexicon.label(set_name, concepts[row])[0] for row in closest]


def _list_trigrams(text: str) -> Iterator[str]:
    for word in text.lower().split():
        yield from (f" {word} "[start : start + 3] for start in range(len(word)))
