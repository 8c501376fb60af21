"""Strings whose concepts are known, from which the ranker learns and by which it is judged."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from random import Random
from typing import NamedTuple

import numpy as np

from ..grounding.target import ANY_SPECIES, Target
from ..grounding.words import Vocabulary, hash_bags, read_strings
from ..io.document import Document
from ..io.identifiers import tidy
from ..ontology.compiler import SetRules, compile_lexicon
from ..ontology.conventions import select_names
from ..ontology.lexicon import Lexicon
from ..ontology.terms import Ontology, Scope, Term
from .rewording import Reworder

# Of a set's own names: the shares that are asked for as they are, and that are denied too.
AS_WRITTEN, DENIED = 0.25, 0.12
# How often a narrow, broad or related synonym is taken to mean its concept.
INEXACT_SHARE = 0.85
# The wordings that people wrote are few beside those that are made up.
WORDING_WEIGHT, STRANGER_WEIGHT = 3, 1.5
# Sets of one kind may have the same things.
_KINDS = [
    {"Disease", "MONDO", "HP", "GO_BP"},
    {"Chemical", "CHEBI", "Gene", "PR", "SO"},
    {"UBERON", "CL", "GO_CC", "CellLine"},
    {"Species", "NCBITaxon"},
]
_PHRASE = re.compile(r"(?<= )[a-z]{3,}(?: [a-z]{3,}){0,2}(?=[ ,.])")
MAX_CHARACTERS = 5_000


class Question(NamedTuple):
    text: str
    # How often each ID is the right one. None is, for a string that means nothing in the set.
    answers: Mapping[str, float]
    species: int = ANY_SPECIES
    weight: float = 1


class Hidden(NamedTuple):
    lexicon: Lexicon
    # The synonyms that it lacks, and the names of the concepts that it lacks.
    synonyms: list[Question]
    concepts: list[Question]


def hide(name: str, ontology: Ontology, synonyms: float, concepts: float, seed: int = 0) -> Hidden:
    """Compile the ontology as a user's file is, without these shares of what it has."""
    random, terms, lost = Random(seed), {}, []
    answers: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for term in (t for t in ontology.terms.values() if t.name and t.searched and not t.obsolete):
        if random.random() < concepts:
            lost.append(random.choice(_list_names(term))[0])
            continue
        hidden = [pair for pair in term.synonyms if random.random() < synonyms]
        terms[term.id] = replace(term, synonyms=tuple(p for p in term.synonyms if p not in hidden))
        for text, _ in hidden:
            answers[text][term.id] = 1
    known = {text.lower() for term in terms.values() for text, _ in _list_names(term)}
    rest = replace(ontology, terms=terms)
    return Hidden(
        compile_lexicon(
            rest, {name: SetRules()}, replace(select_names(rest), has_phrasebook=False)
        ),
        [Question(text, own) for text, own in answers.items() if text.lower() not in known],
        [Question(text, {}) for text in lost if text.lower() not in known],
    )


def _list_names(term: Term) -> list[tuple[str, Scope]]:
    return [(term.name, Scope.NAME), *term.synonyms]


def list_wordings(documents: Iterable[Document], name: str, lexicon: Lexicon) -> list[Question]:
    """Each distinct wording of a set's mentions that have one ID. A retired ID is updated."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for document in documents:
        own = [m for m in document.mentions if m.set == name and m.id and len(m.fragments) == 1]
        n_ids = Counter(mention.fragments for mention in own)
        pairs = {(document.text[m.start : m.end], m.id) for m in own if n_ids[m.fragments] == 1}
        for text, concept_id in sorted(pairs):
            number = lexicon.find_current(concept_id)
            counts[tidy(text)][concept_id if number < 0 else lexicon.label(name, number)[0]] += 1
    return [
        Question(
            text,
            {concept_id: n / own.total() for concept_id, n in own.items()},
            weight=WORDING_WEIGHT,
        )
        for text, own in counts.items()
    ]


def give_species(question: Question, lexicon: Lexicon) -> Question:
    """As a user would ask who knows the species of the first answer."""
    numbers = {i: n for i in question.answers if (n := lexicon.find_current(i)) >= 0}
    if lexicon.taxa is None or not numbers:
        return question
    taxa = {concept_id: int(lexicon.taxa[number]) for concept_id, number in numbers.items()}
    species = next(iter(taxa.values()))
    shares = {i: question.answers[i] for i, taxon in taxa.items() if taxon == species}
    scale = sum(question.answers.values()) / sum(shares.values())
    return question._replace(answers={i: s * scale for i, s in shares.items()}, species=species)


def reword_names(target: Target, number: int) -> Iterator[Question]:
    """The set's own names: as they are, reworded, and denied, when they mean nothing."""
    reworder = Reworder()
    random, terms = reworder.random, list(target.lexicon.read_terms())
    # People mostly write short names, of concepts that texts have.
    weights = np.array(
        [bool(t.name) * (len(t.synonyms[:4]) + 1) / (len(t.name) + 5) ** 2 for t in terms]
    )
    weights *= target.lexicon.has_concepts(target.name)
    if (is_known := target.n_wordings > 0).any():
        weights[is_known] *= weights.sum() / weights[is_known].sum()
    # The concepts that have each name, with its closest scope.
    owners: dict[str, dict[str, Scope]] = defaultdict(dict)
    for term in compress(terms, weights):
        for text, scope in reversed(_list_names(term)):
            owners[text.lower()][term.id] = scope
    for term in random.choices(terms, weights.tolist(), k=number):
        text = random.choice([term.name, random.choice(_list_names(term))[0]])
        scopes = owners[text.lower()]
        ids = [concept_id for concept_id, scope in scopes.items() if scope == min(scopes.values())]
        reworded = text if random.random() < AS_WRITTEN else reworder.reword(text)
        if reworded.lower() == text.lower() or reworded.lower() not in owners:
            share = 1 if scopes[ids[0]] <= Scope.EXACT else INEXACT_SHARE
            question = Question(reworded, dict.fromkeys(ids, share / len(ids)))
            # Only corpora show which species a gene is of when none is given.
            yield give_species(question, target.lexicon) if target.genes else question
        if random.random() < DENIED and (denial := reworder.deny(text)).lower() not in owners:
            yield Question(denial, {})


class Strangers:
    """Strings that mean nothing in a set: other kinds of thing, ordinary phrases and babble."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self._reworder, self._wordings = Reworder(), defaultdict(set)
        phrases = Counter[str]()
        for document in documents:
            for m in document.mentions:
                self._wordings[m.set].add(tidy(document.text[m.start : m.end]))
            phrases.update(_PHRASE.findall(document.text[:MAX_CHARACTERS]))
        marked = {text.lower() for own in self._wordings.values() for text in own}
        phrases = Counter({p: n for p, n in phrases.items() if marked.isdisjoint([p, *p.split()])})
        self._words = Counter(word for phrase in phrases.elements() for word in phrase.split())
        self._phrases = sorted(phrases)

    def draw(self, target: Target, number: int) -> list[Question]:
        random, own_kind = self._reworder.random, next(k for k in _KINDS if target.name in k)
        others = (self._wordings[name] for kind in _KINDS if kind != own_kind for name in kind)
        words, weights = list(self._words), [count**0.5 for count in self._words.values()]
        texts = random.choices(sorted(set().union(*others)), k=number * 4 // 10)
        texts += random.choices(self._phrases, k=number * 2 // 10)
        texts += random.choices(words, weights, k=number * 3 // 10)
        texts += (self._reworder.babble() for _ in range(number // 10))
        texts = [random.choice([text, text, text[0].upper() + text[1:]]) for text in texts]
        # An ordinary word is no symbol, but it is a name that has the same stems.
        strings, index = read_strings(texts, vocabulary := Vocabulary()), target.index
        bags = hash_bags(np.array(vocabulary.stems, np.uint32)[strings.words], strings.offsets)
        is_name = np.isin(bags, index.bags[~index.is_symbol])
        is_name |= strings.is_symbol & np.isin(bags, index.bags)
        return [Question(text, {}, weight=STRANGER_WEIGHT) for text in compress(texts, ~is_name)]
