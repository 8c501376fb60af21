"""Features of a candidate among the others, once the first network has scored each."""

from collections.abc import Callable
from functools import cached_property
from itertools import pairwise

import numpy as np

from ...arrays import Array, RangeSums, find_sorted, first_of_runs, number_distinct, order_rows
from ...ontology.matching import Level
from ...ontology.terms import Scope
from ...text.hashing import combine
from ..network import Prediction
from ..overlaps import find_overlaps
from ..surfaces import Surfaces
from ..table import cells
from .encoding import Columns, log_odds, maximum, scaled_log, share

# In tokens, on each side.
_NEIGHBOURHOODS = (4, 40)


class Context(Surfaces):
    """The shortlisted candidates. Its groups are numbered, and lie within a set and a document."""

    def __init__(self, described: Surfaces, rows: Array, first: Prediction) -> None:
        super().__init__(described.reading, described.candidates.take(rows))
        self.probabilities, self.credits, self.hidden = first.take(rows)
        # The longer name may have been ruled out.
        self.is_nested = described.is_nested[rows]

    @cached_property
    def same_concept(self) -> Array:
        return _number(self.local_sets, self.candidates["concept"])

    @cached_property
    def same_wording(self) -> Array:
        return _number(self.local_sets, self.spelling)

    @cached_property
    def same_both(self) -> Array:
        return _number(self.same_concept, self.same_wording)

    @cached_property
    def same_first_word(self) -> Array:
        return _number(self.local_sets, self.keys.word_stems[self.starts])

    @cached_property
    def same_last_word(self) -> Array:
        return _number(self.local_sets, self.keys.word_stems[self.ends - 1])


ContextFeature = Callable[[Context], Columns]
CONTEXT_FEATURES: dict[str, ContextFeature] = {}


def context_feature(function: ContextFeature) -> ContextFeature:
    CONTEXT_FEATURES[function.__name__] = function
    return function


@context_feature
def first_probability(context: Context) -> Columns:
    """The first network's probability that it is exactly right."""
    yield from (context.probabilities, log_odds(context.probabilities))


@context_feature
def first_credit(context: Context) -> Columns:
    """The credit that the first network expects the metric to give it."""
    yield context.credits


@context_feature
def rivals(context: Context) -> Columns:
    """The best candidate that overlaps it in each way, and how strong its rivals are in all."""
    own, other, is_inside, is_around = find_overlaps(context.candidates)
    concepts, probabilities = context.candidates["concept"], context.probabilities
    same_concept, is_split = concepts[own] == concepts[other], context.is_split[other]
    same_tokens, is_within = is_inside & is_around, is_inside & ~is_around
    n_rows, strengths = len(probabilities), probabilities[other]
    for related in (
        same_tokens,
        is_within & ~is_split,
        is_around & ~is_inside,
        ~is_inside & ~is_around & ~is_split,
        is_within & is_split,
        ~is_inside & is_split,
        same_concept & is_inside,
        same_concept & ~is_inside,
        is_within & (context.ends[own] == context.ends[other]),
    ):
        yield maximum(own[related], strengths[related], n_rows)
    yield np.minimum(np.bincount(own, strengths * same_tokens, n_rows), 2)
    yield np.minimum(np.bincount(own, strengths, n_rows), 3)
    yield log_odds(probabilities) - log_odds(maximum(own, strengths, n_rows))


@context_feature
def repeats(context: Context) -> Columns:
    """How often, and how surely, the document has this wording, concept, first or last word."""
    edge_words = context.same_first_word, context.same_last_word
    for groups in context.same_both, context.same_concept, *edge_words:
        n_others = np.bincount(groups)[groups] - 1
        totals = np.bincount(groups, context.probabilities)[groups]
        total = np.maximum(totals - context.probabilities, 0)
        yield from (scaled_log(n_others), scaled_log(total), share(total, n_others))


@context_feature
def best_elsewhere(context: Context) -> Columns:
    """The best score of the concept in other words, and of the words as another concept."""
    concepts, wordings, both = context.same_concept, context.same_wording, context.same_both
    probabilities = context.probabilities
    in_other_words = _best_of_others(concepts, both, probabilities)
    yield _best_of_others(both, np.arange(len(both)), probabilities)
    yield in_other_words
    yield _best_of_others(wordings, both, probabilities)
    # A concept is surer where the document also spells it out.
    yield _best_of_others(concepts, both, probabilities * (context.n_words > 1))
    yield _best_of_others(wordings, both, in_other_words)
    for family in context.same_first_word, context.same_last_word:
        yield _best_of_others(family, _number(family, wordings), probabilities)


@context_feature
def best_in_family(context: Context) -> Columns:
    """For a gene: how sure its family is here and in other words, and its species elsewhere."""
    rows, columns = np.flatnonzero(context.families), np.zeros((3, len(context.sets)), np.float32)
    if len(rows):
        families, probabilities = context.families[rows], context.probabilities[rows]
        here = _number(np.cumsum(context.new_place)[rows], families)
        totals = np.minimum(np.bincount(here, probabilities)[here], 1)
        same_family = _number(context.local_sets[rows], families)
        elsewhere = _best_of_others(
            same_family, _number(same_family, context.spelling[rows]), totals
        )
        same_set = _number(context.local_sets[rows])
        same_taxon = _number(same_set, context.read_facts(lambda lexicon: lexicon.taxa)[rows])
        of_taxon, of_all = (np.bincount(g, probabilities)[g] for g in (same_taxon, same_set))
        columns[:, rows] = totals, elsewhere, share(of_taxon, of_all)
    yield columns


@context_feature
def definition(context: Context) -> Columns:
    """For a short form, what its long form is taken for: this concept, or another."""
    (long_starts, long_ends), concepts = context.long_forms, context.candidates["concept"]
    rows = np.flatnonzero(np.isin(context.ends, long_ends))
    for own, long in [
        ((context.starts, context.ends, concepts), (long_starts, long_ends, concepts)),
        ((context.starts, context.ends), (long_starts, long_ends)),
        ((context.ends, concepts), (long_ends, concepts)),
        ((context.ends,), (long_ends,)),
    ]:
        places, groups = np.unique(combine(context.sets, *own)[rows], return_inverse=True)
        best = maximum(groups, context.probabilities[rows], len(places) + 1)
        yield best[find_sorted(places, combine(context.sets, *long))]


@context_feature
def name_words(context: Context) -> Columns:
    """How much of the concept's name the mention has, the document has and its long form has."""
    return _compare_with_names(context, np.arange(len(context.sets)))


@context_feature
def other_name_words(context: Context) -> Columns:
    """The same, but a gene, or a mention that is its concept's name, is taken to have all of it."""
    rows = context.candidates
    is_name = (rows["level"] <= Level.SPELLING) & (rows["scope"] == Scope.NAME)
    is_name &= context.long_forms.ends == 0
    return _compare_with_names(context, np.flatnonzero(~is_name & (context.families == 0)))


def _compare_with_names(context: Context, compared: Array) -> Columns:
    lexicons, (long_starts, long_ends) = context.reading.lexicons, context.long_forms
    concepts, stems = context.candidates["concept"], context.keys.word_stems.data
    identities = combine(context.local_sets, concepts, context.spelling, long_starts)
    _, firsts, groups = np.unique(identities[compared], return_index=True, return_inverse=True)
    rows = compared[firsts]
    in_text = [set(stems[start:end]) for start, end in pairwise(context.reading.tokens.bounds)]
    counts = []
    ranges = context.starts, context.ends, long_starts, long_ends
    columns = (c[rows].tolist() for c in (context.sections, context.sets, concepts, *ranges))
    for section, position, concept, start, end, long_start, long_end in zip(*columns):
        name = lexicons[position].name_stems(concept)
        unsaid = name.difference(stems[start:end])
        in_long_form = name.intersection(stems[long_start:long_end])
        counts.append((len(name), len(unsaid), len(unsaid - in_text[section]), len(in_long_form)))
    sizes, n_unsaid, n_absent, n_in_long_form = table = np.zeros((4, len(concepts)), np.float32)
    table[:, compared] = np.reshape(counts, (-1, len(table)))[groups].T
    yield from (scaled_log(n_unsaid), scaled_log(n_absent))
    yield from (share(n_unsaid, sizes), share(n_absent, n_unsaid), share(n_in_long_form, sizes))
    places, present = np.cumsum(context.new_place) - 1, 1 - share(n_absent, sizes)
    yield present - maximum(places, present, len(places))[places]


@context_feature
def neighbourhood(context: Context) -> Columns:
    """How much of the set is found near by, as in a list."""
    starts, sums = (
        cells(context.sets, context.starts),
        RangeSums(context.probabilities.astype(float)),
    )
    bounds = np.array(context.reading.tokens.bounds)
    first, end = bounds[context.sections], bounds[context.sections + 1]

    def find(tokens: Array) -> Array:
        return starts.searchsorted(cells(context.sets, tokens.clip(first, end)))

    before, after = find(context.starts), find(context.ends)
    for reach in _NEIGHBOURHOODS:
        yield scaled_log(sums.between(find(context.starts - reach), before))
        yield scaled_log(sums.between(after, find(context.ends + reach)))


@context_feature
def pooled_hidden(context: Context) -> Columns:
    """The first network's last hidden layer, averaged over the wording and concept's places."""
    groups = context.same_both
    order = order_rows(groups)
    sums = np.add.reduceat(context.hidden[order], np.flatnonzero(first_of_runs(groups[order])))
    yield (sums / np.bincount(groups).astype(np.float32)[:, None])[groups].T


def _number(*columns: Array) -> Array:
    return number_distinct(combine(*columns))[1]


def _best_of_others(groups: Array, members: Array, values: Array) -> Array:
    """The highest value in each row's group, among the rows of its other members."""
    n_rows, best = len(values), maximum(groups, values, len(values))[groups]
    # Where two members tie, either may lead.
    leaders, is_best = np.zeros(n_rows, np.int64), values.astype(np.float32) == best
    leaders[groups[is_best]] = members[is_best]
    leads = leaders[groups] == members
    return np.where(leads, maximum(groups, values * ~leads, n_rows)[groups], best)
