"""Which orthographic features set a class's words apart (Galea et al. 2018, section 2.5)."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from scipy.special import gammaln
from scipy.stats import false_discovery_control

from ..arrays import Array
from ..corpora.aggregate import Corpus
from ..errors import InputError
from ..io.document import Document
from .records import fingerprint, read_records, write_records
from .word_features import FEATURES, find_features

PROFILES_FILE = "orthography.json"
SIGNIFICANCE = 0.05
# Our own tokens never mix letters and digits, which would leave half the features nothing to show.
_WORD = re.compile(r"\w(?:\S*\w)?|\S")


@dataclass
class Profile:
    """One class in one corpus. The lists follow `FEATURES`, and hold means over the samples."""

    class_name: str
    corpus: str
    seed: int
    is_quick: bool
    n_entity_words: int
    n_other_words: int
    n_samples: int
    entity_shares: list[float]
    other_shares: list[float]
    q_means: list[float]
    q_deviations: list[float]

    @property
    def differences(self) -> Array:
        return np.subtract(self.entity_shares, self.other_shares)

    @property
    def is_characteristic(self) -> Array:
        return (np.add(self.q_means, self.q_deviations) < SIGNIFICANCE) & (self.differences > 0)


def read_profiles(output: Path) -> list[Profile]:
    return read_records(output / PROFILES_FILE, Profile)


def analyse_orthography(
    corpora: Sequence[Corpus],
    output: Path,
    *,
    seed: int,
    is_quick: bool,
    warn: Callable[[str], None],
) -> None:
    profiles = []
    for name in dict.fromkeys(name for corpus in corpora for name in corpus.classes):
        for corpus in (corpus for corpus in corpora if name in corpus.classes):
            entity, other = count_words([*corpus.train, *corpus.test], name)
            if not entity or not other:
                place = "outside" if entity else "in"
                warn(f"{corpus.name} has no word {place} a mention of {name}, so none is compared.")
                continue
            generator = np.random.default_rng(int(fingerprint(seed, corpus.name, name), 16))
            sizes, statistics = _compare(_tabulate(entity), _tabulate(other), generator)
            profiles.append(Profile(name, corpus.name, seed, is_quick, *sizes, *statistics))
    if not profiles:
        raise InputError("No corpus has words both in and outside its mentions to compare.")
    write_records(profiles, output / PROFILES_FILE)


def count_words(documents: Iterable[Document], name: str) -> tuple[Counter[str], Counter[str]]:
    """The words in the mentions of a class, and the words outside them."""
    entity: Counter[str] = Counter()
    other: Counter[str] = Counter()
    for document in documents:
        position = 0
        fragments = [part for m in document.mentions if m.set == name for part in m.fragments]
        # Of nested mentions the outer comes first, so that an inner one cuts no word.
        for start, end in sorted(fragments, key=lambda part: (part[0], -part[1])):
            other.update(_WORD.findall(document.text, position, start))
            entity.update(_WORD.findall(document.text, max(position, start), end))
            position = max(position, end)
        other.update(_WORD.findall(document.text, position))
    return entity, other


def _tabulate(words: Counter[str]) -> Array:
    """A row of features for each occurrence of a word."""
    return np.repeat(np.array([_mark_features(word) for word in words]), list(words.values()), 0)


@lru_cache(1 << 17)
def _mark_features(word: str) -> Array:
    found = find_features(word)
    return np.array([feature in found for feature in FEATURES])


def _compare(
    entity: Array, other: Array, generator: np.random.Generator
) -> tuple[tuple[int, int, int], list[list[float]]]:
    size, larger_size = sorted([len(entity), len(other)])
    n_samples = round(larger_size / size)

    def count_in_samples(rows: Array) -> Array:
        samples = (generator.choice(len(rows), size, replace=False) for _ in range(n_samples))
        return np.array([rows[sample].sum(0) for sample in samples])

    in_entity, in_other = count_in_samples(entity), count_in_samples(other)
    q = find_q_values(in_entity, in_other, size)
    statistics = in_entity.mean(0) / size, in_other.mean(0) / size, q.mean(0), q.std(0)
    return (len(entity), len(other), n_samples), [values.tolist() for values in statistics]


def find_q_values(first: Array, second: Array, size: int) -> Array:
    """Fisher's two-sided exact test, with Benjamini-Hochberg correction along the last axis.

    `first` and `second` count the words that have a feature, in two groups of `size` words each.
    """
    log_choices = gammaln(size + 1) - gammaln(np.arange(size + 1) + 1)
    log_choices -= gammaln(size - np.arange(size + 1) + 1)

    def test(a: int, b: int) -> float:
        # Equal groups make the distribution symmetric, which is far quicker than fisher_exact.
        shares = np.arange(max(0, a + b - size), min(a + b, size) + 1)
        log_ways = log_choices[shares] + log_choices[a + b - shares]
        ways = np.exp(log_ways - log_ways.max())
        return min(1.0, 2 * ways[shares <= min(a, b)].sum() / ways.sum())

    return false_discovery_control(np.vectorize(test)(first, second), axis=-1, method="bh")
