"""Build the index of a lexicon's names, or take it from the cache."""

from array import array
from collections.abc import Iterator

import numpy as np
from spacy.util import minibatch

from ..arrays import Array, find_sorted
from ..ontology.cache import open_derived
from ..ontology.lexicon import Lexicon
from ..ontology.paraphrasing import MAX_WORDS, Names, find_swaps, rate_words
from ..ontology.phrasebook import BYTE_SCALE, weigh_words
from ..ontology.selection import restore_acronyms
from ..ontology.terms import Scope
from ..processes import pause_collection
from ..text.content import shorten
from ..text.hashing import hash_string
from .index import MIN_RESEMBLING_LETTERS, Lists, NameIndex
from .slips import hash_words
from .words import N_GRAMS, Grams, Strings, Vocabulary, hash_bags, read_strings

# Raise it when an index would be built otherwise, so that those in caches are not used.
_REVISION = 1
# Which words mean the same is learned from about this many, which bounds the memory.
MAX_STUDIED_WORDS = 300_000
_CHUNK = 20_000

Arrays = dict[str, Array]


def open_index(lexicon: Lexicon) -> NameIndex:
    inputs = [lexicon.digest(), _REVISION]
    return NameIndex(open_derived(inputs, ".names", lambda: build_index(lexicon)))


def build_index(lexicon: Lexicon) -> Arrays:
    with pause_collection():
        builder = _Builder(lexicon)
    arrays = builder.describe_words() | builder.index_grams()
    arrays |= builder.study_words()
    return arrays | builder.describe_names() | builder.index_stems(arrays["optional"])


class _Builder:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, vocabulary = lexicon, Vocabulary()
        # Hashes of each concept's ID, and of each parent's beside the number of its child.
        self._ids, self._children, self._parents = array("Q"), array("Q"), array("Q")
        parts, labels = [read_strings([], vocabulary)], [np.zeros((2, 0), np.int32)]
        for chunk in minibatch(self._read_names(), _CHUNK):
            texts, *numbers = zip(*chunk)
            parts.append(read_strings(texts, vocabulary))
            labels.append(np.array(numbers, np.int32))
        self.names = Strings(*map(np.concatenate, zip(*parts)))
        self.concepts, self.scopes = np.hstack(labels)
        self.forms = list(vocabulary.forms)
        self.tokens = {t: n for t, n in vocabulary.items() if n >= 0 and t not in vocabulary.forms}
        self.stems, positions = np.unique(np.array(vocabulary.stems, "u4"), return_inverse=True)
        self.form_stems = positions.astype(np.int32)
        # For each word of each name.
        self.owners = np.repeat(np.arange(len(self.concepts), dtype=np.int32), self.names.lengths)
        self.word_stems = self.form_stems[self.names.words]

    def _read_names(self) -> Iterator[tuple[str, int, int]]:
        """Of every set, with conventions or without, so that one index serves them all."""
        lexicon = self.lexicon
        views = lexicon.follow(None), lexicon.follow(lexicon.meta.get("conventions"))
        is_wanted = np.any([view.has_concepts(s) for view in views for s in lexicon.sets], 0)
        for number, (term, is_own) in enumerate(zip(lexicon.read_terms(), is_wanted.tolist())):
            self._ids.append(hash_string(term.id))
            for parent in term.parents:
                self._children.append(number)
                self._parents.append(hash_string(parent))
            if is_own:
                yield term.name, number, Scope.NAME
                names = [(term.name, Scope.NAME), *term.synonyms]
                for text, scope in restore_acronyms(names)[1:] if term.synonyms else ():
                    yield text, number, scope

    def describe_words(self) -> Arrays:
        chunks: list[list[str]] = [[], *minibatch([*self.forms, *self.tokens], _CHUNK)]
        hashes = np.concatenate(list(map(hash_words, chunks)))
        token_forms, order = np.fromiter(self.tokens.values(), np.int32), np.argsort(hashes)
        return {
            "forms": np.frombuffer(" ".join(self.forms).encode(), np.uint8),
            "tokens": np.frombuffer(" ".join(self.tokens).encode(), np.uint8),
            "token_forms": token_forms,
            "stems": self.stems,
            "form_stems": self.form_stems,
            "spellings": hashes[order],
            "spelt_stems": np.append(self.form_stems, self.form_stems[token_forms])[order],
        }

    def index_grams(self) -> Arrays:
        grams, n_uses = Grams(self.forms), np.bincount(self.names.words)
        forms, codes = grams.list_all()
        counts = np.bincount(codes, n_uses.astype("f4")[forms], N_GRAMS)
        weights = np.log((len(self.concepts) + 1) / (counts + 1)).clip(0) + 1
        is_long = (grams.lengths >= MIN_RESEMBLING_LETTERS)[forms]
        forms, codes = forms[is_long], codes[is_long]
        # Where a list is cut short, it keeps the common words.
        ranks = (BYTE_SCALE // n_uses).astype("u1")[forms]
        gram_forms = Lists.gather(codes, forms, N_GRAMS, ranks)
        return {"gram_weights": weights.astype("f4"), **gram_forms.to_arrays("gram_forms")}

    def study_words(self) -> Arrays:
        step = len(self.owners) // MAX_STUDIED_WORDS + 1
        is_studied = (self.concepts % step == 0) & (self.names.lengths <= MAX_WORDS)
        rates = np.zeros((2, len(self.stems)), np.float32)
        words, others, strengths = np.zeros((3, 0), np.int64)
        if len(rows := np.flatnonzero(is_studied[self.owners])):
            labels = self.concepts.astype(np.int64), self.scopes
            names = Names(self.owners[rows], self.word_stems[rows], *labels)
            rates[:, names.stems] = np.array(list(rate_words(names))) / BYTE_SCALE
            words, others, strengths = find_swaps(names)
            words, others = names.stems[words], names.stems[others]
        swaps = Lists(words.searchsorted(np.arange(len(self.stems) + 1)), others)
        arrays = dict(zip(("optional", "decisive"), rates)) | swaps.to_arrays("swaps")
        return arrays | {"swap_strengths": (strengths / BYTE_SCALE).astype("f4")}

    def describe_names(self) -> Arrays:
        names = self.names
        bags = hash_bags(self.stems[self.word_stems], names.offsets)
        worded, long = (np.flatnonzero(names.lengths > least) for least in (0, 1))
        keys = np.concatenate([shorten(names.letters)[worded], bags[worded], names.initials[long]])
        order = np.argsort(keys, kind="stable")
        fields = "cased", "plain", "letters", "initials", "is_symbol"
        return {field: getattr(names, field) for field in fields} | {
            "concepts": self.concepts,
            "scopes": self.scopes.astype("u1"),
            "bags": bags,
            "keys": keys[order],
            "key_names": np.concatenate([worded, worded, long], dtype="i4")[order],
            "first_names": self.concepts.searchsorted(np.arange(len(self._ids) + 1)).astype("i4"),
            **Lists(names.offsets.astype("i4"), names.words).to_arrays("name_forms"),
            **self._list_parents().to_arrays("parents"),
        }

    def _list_parents(self) -> Lists:
        ids, children, parents = map(np.array, (self._ids, self._children, self._parents))
        order = np.argsort(ids)
        rows = find_sorted(ids[order], parents)
        return Lists.gather(children[rows >= 0], order[rows[rows >= 0]], len(ids))

    def index_stems(self, optional: Array) -> Arrays:
        n_concepts, n_stems = len(self._ids), len(self.stems)
        concept_stems = Lists.gather(self.concepts[self.owners], self.word_stems, n_concepts)
        frequencies = np.bincount(concept_stems.values, minlength=n_stems)
        weights = weigh_words(frequencies, optional, n_concepts)
        totals = np.bincount(self.owners, weights[self.word_stems], len(self.concepts)).astype("f4")
        ranks = BYTE_SCALE * (1 - weights[self.word_stems] / totals[self.owners])
        stem_names = Lists.gather(self.word_stems, self.owners, n_stems, ranks.astype("u1"))
        arrays = concept_stems.to_arrays("concept_stems") | stem_names.to_arrays("stem_names")
        return arrays | {"weights": weights, "name_weights": totals}
