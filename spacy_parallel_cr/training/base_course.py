"""The lessons of the base scorer: every corpus's sets, each read as if its ontology were new."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from ..arrays import Array, running_total
from ..io.document import Document
from ..linking.candidates import propose
from ..linking.dictionary import Dictionary
from ..linking.engine import describe, shortlist
from ..linking.network import Network
from ..linking.reading import Reading
from ..linking.routes import came_by
from ..linking.scorer import CandidateScorer
from ..linking.spec import BASE_SPEC
from ..linking.surfaces import Surfaces
from ..linking.usage import Usage
from ..ontology.lexicon import Lexicon
from ..text.batches import make_batches
from ..text.content import COPULAS, is_one_of
from ..text.hashing import combine
from ..text.tokenizer import TidyTokens
from .examples import Examples
from .memorising import memorise
from .networks import Layout, train_networks
from .planting import IS_PLANTED

# The start of a set's name, if it has only a short list of another set's concepts.
LISTED = "listed "
LAYOUT = Layout(second_widths=[96, 48])
# Users' texts are often short. For each so many characters, a document also gives an excerpt.
EXCERPT_SPACING, EXCERPT_SENTENCES = 2_500, (1, 1, 2, 4, 8)
# The credit of the right concept with other words, and of the right words with another concept.
CONCEPT_CREDIT, PLACE_CREDIT = 0.5, 0.25
# A wording that a corpus repeats is not that many independent examples.
REPEAT_DAMPING = 0.6
# A clause with less of a name than this is judged as any other candidate.
MIN_CLAUSE_COVERAGE = 0.85
_SENTENCE_START = re.compile(r"\A|(?<=[.?!])\s+(?=[A-Z])")
_KINDS, _BOUNDS = "kinds.npy", "bounds.npy"


@dataclass
class BaseCourse:
    documents: Sequence[Document]
    lexicons: Mapping[str, Lexicon]
    usage: Usage
    # By set, the concepts that its corpus left unmarked on purpose. They teach nothing.
    unmarked: Mapping[str, Collection[str]]

    def write(self, folder: Path) -> None:
        """A candidate's kind is its set's number, and a key of its wording and concept."""
        kinds, names = [], list(self.lexicons)
        for reading, documents in self._read():
            candidates = propose(reading)
            rows, features, _ = describe(reading, candidates)
            candidates = candidates[rows]
            Examples(candidates, features, *self._judge(reading, candidates, documents)).append_to(
                folder
            )
            sets = np.array(list(map(names.index, reading.sets)), np.uint64)[candidates["set"]]
            wordings = combine(Surfaces(reading, candidates).spelling, candidates["concept"], sets)
            kinds.append(np.column_stack([sets, wordings]))
        np.save(folder / _KINDS, np.concatenate(kinds))
        np.save(folder / _BOUNDS, running_total(np.array(list(map(len, kinds)))))

    def train(self, folder: Path, weights: Mapping[str, float], usage: Usage) -> CandidateScorer:
        """On the sets that have a weight, from what `write` left in the folder."""
        examples, bounds = Examples.open(folder), np.load(folder / _BOUNDS)
        sets, wordings = np.load(folder / _KINDS).T
        _, groups, sizes = np.unique(wordings, return_inverse=True, return_counts=True)
        sets, own = sets.astype(int), examples.weights * sizes[groups] ** -REPEAT_DAMPING
        shares = np.array([weights.get(name, 0) for name in self.lexicons])
        n_right = np.bincount(sets, own * examples.targets[:, 0], len(shares))
        examples = examples._replace(weights=own * (shares / np.maximum(n_right, 1))[sets])

        def list_likely(first: Network) -> Iterator[Examples]:
            for (reading, _), start, end in zip(self._read(), bounds, bounds[1:]):
                some = examples.take(start + np.flatnonzero(shares[sets[start:end]]))
                if len(some.weights):
                    features = some.features.astype(np.float32)
                    surfaces = Surfaces(reading, some.candidates)
                    rows, features, _ = shortlist(surfaces, features, first)
                    yield some.take(rows)._replace(features=features)

        rows = np.flatnonzero(examples.weights)
        networks = train_networks(examples, rows, list_likely, folder.parent, LAYOUT)
        return CandidateScorer.of(BASE_SPEC, memorise([], [], []), networks, usage)

    def _read(self) -> Iterator[tuple[Reading, list[Document]]]:
        """Batches of documents that have the same sets."""
        known = Dictionary(dict(self.lexicons)), BASE_SPEC, memorise([], [], [])
        for sets, documents in self._lessons.items():
            for batch in make_batches([TidyTokens(document.text) for document in documents]):
                yield Reading(batch, sets, *known, None, None, usage=self.usage), documents

    @cached_property
    def _lessons(self) -> dict[tuple[str, ...], list[Document]]:
        by_sets: defaultdict[tuple[str, ...], list[Document]] = defaultdict(list)
        random = np.random.default_rng(0)
        for document in self.documents:
            annotated = document.sets or ()
            if sets := tuple(n for n in self.lexicons if n.removeprefix(LISTED) in annotated):
                by_sets[sets] += [document, *_cut_excerpts(document, random)]
        return by_sets

    def _judge(
        self, reading: Reading, candidates: Array, documents: Sequence[Document]
    ) -> tuple[Array, Array]:
        """The targets, and a weight of zero where the corpus cannot say what a user would want.

        A mention counts by where it starts and ends, since corpora differ on what lies between.
        """
        tokens, first, last = reading.tokens, candidates["start"], candidates["end"] - 1
        starts, ends, numbers = tokens.starts[first], tokens.ends[last], tokens.reporters[first]
        credits, is_name = np.zeros(len(candidates), np.float32), came_by(candidates, "phrase")
        # No corpus here marks "the liver was enlarged". Only planted texts teach that.
        n_copulas = running_total(is_one_of(tokens.keys, *COPULAS, ":"))
        is_open, is_clause = numbers < 0, n_copulas[last] > n_copulas[first]
        for position, (name, lexicon) in enumerate(zip(reading.sets, reading.lexicons)):
            in_set = np.flatnonzero(candidates["set"] == position)
            unmarked = list(map(lexicon.find_current, self.unmarked.get(name, ())))
            is_open[in_set] |= np.isin(candidates["concept"][in_set], unmarked)
            if position in reading.paraphrases:
                own = in_set[came_by(candidates[in_set], "paraphrased")]
                coverage = reading.paraphrases[position].alignments.coverage
                is_clause[own] &= coverage[candidates["clue"][own]] >= MIN_CLAUSE_COVERAGE
            for number in set(numbers[in_set].tolist()) - {-1}:
                rows = in_set[numbers[in_set] == number]
                gold = [m for m in documents[number].mentions if m.set == name.removeprefix(LISTED)]
                table = [(m.start, m.end, lexicon.find_current(m.id) if m.id else -1) for m in gold]
                found = starts[rows], ends[rows], candidates["concept"][rows], is_name[rows]
                columns = np.array(table, int).reshape(-1, 3).T
                credits[rows], is_unsure, is_touching = _compare(found, columns)
                is_open[rows] |= is_unsure
                is_planted = documents[number].meta.get(IS_PLANTED)
                is_open[rows] |= ~is_touching if is_planted else is_clause[rows]
        return np.column_stack([credits == 1, credits]), ~is_open


def _compare(found: Sequence[Array], gold: Array) -> tuple[Array, Array, Array]:
    """Each candidate's credit, whether that is unsure, and whether it touches a gold mention."""
    (starts, ends, concepts, is_name), (gold_starts, gold_ends, gold_concepts) = found, gold
    own, other = np.nonzero((starts[:, None] < gold_ends) & (ends[:, None] > gold_starts))
    same_place = (starts[own] == gold_starts[other]) & (ends[own] == gold_ends[other])
    same_concept = concepts[own] == gold_concepts[other]
    values = np.select(
        [same_place & same_concept, same_concept, same_place], [1, CONCEPT_CREDIT, PLACE_CREDIT]
    )
    credits = np.zeros(len(starts), np.float32)
    np.maximum.at(credits, own, values)
    # A gold mention with no ID, or a list that is marked as one span.
    _, places, n_ids = np.unique(gold[:2], axis=1, return_inverse=True, return_counts=True)
    is_vague = (gold_concepts < 0) | (n_ids[places.ravel()] > 1)
    # A name inside a mention that cannot be found is the longest that there is.
    is_missed = np.bincount(other, same_place & same_concept, len(gold_starts)) == 0
    is_inside = (starts[own] >= gold_starts[other]) & (ends[own] <= gold_ends[other]) & ~same_place
    is_unsure = is_vague[other] | is_missed[other] & is_inside & is_name[own]
    is_open = (np.bincount(own, is_unsure, len(starts)) > 0) & (credits < 1)
    return credits, is_open, np.bincount(own, minlength=len(starts)) > 0


def _cut_excerpts(document: Document, random: np.random.Generator) -> Iterator[Document]:
    bounds = [found.end() for found in _SENTENCE_START.finditer(document.text)]
    bounds.append(len(document.text))
    for _ in range(-(-len(document.text) // EXCERPT_SPACING)):
        first = random.integers(len(bounds) - 1)
        last = min(first + random.choice(EXCERPT_SENTENCES), len(bounds) - 1)
        start, end = bounds[first], bounds[last]
        mentions = [
            m._replace(fragments=((m.start - start, m.end - start),))
            for m in document.mentions
            if start <= m.start and m.end <= end
        ]
        yield replace(document, text=document.text[start:end], mentions=mentions)
