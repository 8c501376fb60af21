"""Learn how words are used from texts, and which mean the same from ontologies' synonyms."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import permutations
from os.path import commonprefix

import numpy as np

from ..arrays import Array, first_of_runs, rank_in_runs
from ..linking.usage import MAX_ENDING_LETTERS, MIN_ROOT_LETTERS, Usage, stem_word
from ..ontology.compiler import SetRules, compile_lexicon
from ..ontology.conventions import select_names
from ..ontology.phrasebook import BYTE_SCALE, Swaps
from ..ontology.terms import Ontology
from ..text.batches import make_batches
from ..text.content import is_content, shorten
from ..text.keys import Kind, hash_stem
from ..text.tokenizer import TidyTokens

# What another ontology says of a word is less sure than what a set's own does.
FOREIGN_SHARE = 0.9
MIN_STRENGTH, MAX_SWAPS = 0.3, 6
# Words that so few concepts have are names, which another ontology has no use for.
MIN_CONCEPTS = 3
MIN_ROOTS, MIN_ENDING_STRENGTH = 3, 0.25
MIN_TEXTS = 4
# Habits are counted by passage, so that a long article does not count as one abstract does.
_PASSAGE = re.compile(r"(?s).{1,1500}\S*")


def learn_usage(ontologies: Iterable[Ontology], texts: Iterable[str]) -> Usage:
    parts, forms = [], set[str]()
    for ontology in ontologies:
        parts.append(_read_swaps(ontology))
        names = (n for t in ontology.terms.values() for n, _ in [(t.name, 0), *t.synonyms])
        words = {word for name in names for word in re.findall(r"[a-z]{4,}", name.lower())}
        forms.update(map(stem_word, words))
    pairs, are_shared = zip(*parts)
    swaps = Swaps(*map(np.concatenate, zip(*pairs)))
    endings = _find_endings(swaps, {hash_stem(form) >> 32: form for form in sorted(forms)})
    shared = Swaps(*(column[np.concatenate(are_shared)] for column in swaps))
    return Usage(_keep_strongest(shared), endings, *_count_habits(texts))


def _read_swaps(ontology: Ontology) -> tuple[Swaps, Array]:
    """By the hashes of stems, with whether each is of use to other ontologies."""
    book = compile_lexicon(ontology, {"": SetRules()}, select_names(ontology)).phrasebook
    if book is None:
        return Swaps(*np.zeros((3, 0), np.uint32)), np.zeros(0, bool)
    words, others, strengths = book.swaps
    is_shared = np.minimum(book.frequencies[words], book.frequencies[others]) >= MIN_CONCEPTS
    return Swaps(book.stems[words], book.stems[others], strengths), is_shared


def _keep_strongest(swaps: Swaps) -> Swaps:
    words, others, strengths = swaps.words, swaps.others, swaps.strengths * FOREIGN_SHARE
    rows = np.lexsort([-strengths, others, words])
    rows = rows[first_of_runs(words[rows], others[rows])]
    rows = rows[strengths[rows] >= MIN_STRENGTH * BYTE_SCALE]
    rows = rows[np.lexsort([-strengths[rows], words[rows]])]
    rows = rows[rank_in_runs(words[rows]) < MAX_SWAPS]
    return Swaps(words[rows], others[rows], strengths[rows].astype(np.uint8))


def _find_endings(swaps: Swaps, forms: Mapping[int, str]) -> list[tuple[str, str, float]]:
    """Of all the stems that differ by two endings, how many do synonyms show to mean the same?"""
    alike = set(zip(swaps.words.tolist(), swaps.others.tolist()))
    by_root = defaultdict(list)
    for key, form in forms.items():
        for cut in range(max(len(form) - MAX_ENDING_LETTERS, MIN_ROOT_LETTERS), len(form) + 1):
            by_root[form[:cut]].append((key, form[cut:]))
    possible, shown = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for members in by_root.values():
        for (key, ending), (other_key, other) in permutations(members, 2):
            if not commonprefix([ending, other]):
                possible[ending, other] += 1
                shown[ending, other] += (key, other_key) in alike
    # Most words that mean the same are never shown to, hence the root.
    strengths = {
        pair: (n / (possible[pair] + 3)) ** 0.5 for pair, n in shown.items() if n >= MIN_ROOTS
    }
    return sorted((*pair, round(s, 2)) for pair, s in strengths.items() if s >= MIN_ENDING_STRENGTH)


def _count_habits(texts: Iterable[str]) -> tuple[Array, Array]:
    passages = [TidyTokens(passage) for text in texts for passage in _PASSAGE.findall(text)]
    rows: list[Sequence[Array]] = []
    for batch in make_batches(passages):
        keys = batch.keys
        is_known = is_content(keys)
        tokens = np.flatnonzero(is_known & (keys.kinds != Kind.NUMBER))
        is_edge = ~is_known & (keys.kinds != Kind.DASH)
        is_first = np.zeros(len(tokens), bool)
        is_first[np.unique(keys.localise(keys.word_plain)[tokens], return_index=True)[1]] = True
        marks = is_edge[tokens + 1], is_edge[tokens - 1], keys.kinds[tokens] == Kind.LOWER
        rows.append((shorten(keys.word_plain[tokens]), is_first, *marks))
    hashes, are_first, *marked = map(np.concatenate, zip(*rows))
    words, groups, counts = np.unique(hashes, return_inverse=True, return_counts=True)
    n_texts = np.bincount(groups, are_first)
    commonness = np.log(n_texts / (MIN_TEXTS - 1)) / np.log(max(len(passages), MIN_TEXTS))
    shares = ((np.bincount(groups, own) + 0.5) / (counts + 1) for own in marked)
    kept = n_texts >= MIN_TEXTS
    habits = np.column_stack([commonness, *shares])[kept]
    return words[kept], (np.pad(habits, [(0, 1), (0, 0)]) * BYTE_SCALE).round().astype(np.uint8)
