"""What a route is given: the reading, earlier candidates, and where the taggers see mentions."""

from collections.abc import Callable
from enum import Enum, auto
from functools import cached_property

import numpy as np

from ...arrays import Array, contains, expand_ranges, find_run_ends, running_total
from ...ontology.matching import Level
from ...text.content import is_one_of
from ...text.keys import Kind, Phrases, TextKeys
from ..evidence import ODDS_SCALE, OUTSIDE, Runs
from ..reading import Reading
from ..table import make_rows, place_keys, stack

# The clue of a seed that is no tagged span, but a phrase around a tagged word.
NEARBY = 1
# As in "in vitro fertilisation" and "very low density lipoprotein".
_OPENING_WORDS = "in", "very"
_MAX_TIDY_WORDS = 10


class Step(Enum):
    """When a route runs, and what its rows are."""

    PHRASES = auto()  # candidates, each with its set and concept
    WORDINGS = auto()  # wordings, which are then looked up in every set
    GUESSES = auto()  # candidates, for places that the first two steps do not explain
    GUESSED_WORDINGS = auto()  # wordings, whose stems are then looked up in their own set
    COPIES = auto()  # candidates, made from those of all earlier steps


class Search:
    def __init__(self, reading: Reading, is_idle: Callable[[Array], Array]) -> None:
        """`is_idle` marks rows whose wording would be dropped at once, wherever it stands."""
        self.is_idle = is_idle
        self.reading, self.keys, self.caps = reading, reading.tokens.keys, reading.spec.caps
        self.found: dict[Step, Array] = {}

    def list_phrases(self, max_words: int) -> Phrases:
        """The runs of words that are looked up."""
        if not self.caps.keeps_tidy:
            return self.keys.phrases(max_words)
        rows = self.keys.count_words(*self._tidy_phrases[:2]) <= max_words
        return Phrases(*(column[rows] for column in self._tidy_phrases))

    @cached_property
    def _tidy_phrases(self) -> Phrases:
        """A third of all runs of words, which has nearly all names."""
        keys, words = self.keys, self.keys.words
        is_function = keys.kinds == Kind.FUNCTION
        can_start = ~(is_function & keys.space_after) | is_one_of(keys, *_OPENING_WORDS)
        can_end = ~(is_function & np.roll(keys.space_after, 1))[words]
        firsts, n_lasts = np.flatnonzero(can_start[words]), running_total(can_end)
        limits = np.minimum(find_run_ends(keys.sentences[words])[firsts], firsts + _MAX_TIDY_WORDS)
        rows, lasts = expand_ranges(n_lasts[firsts], n_lasts[limits])
        return keys.make_phrases(words[firsts[rows]], words[can_end][lasts] + 1)

    @cached_property
    def may_cut(self) -> Array:
        """For each set and token. The tagger does not know the symbol in "Atrxnull"."""
        if (odds := self.caps.min_cut_odds) is None:
            return self._find_warm(None)
        is_warm = self._find_warm(odds) | (self.keys.kinds != Kind.LOWER)
        return is_warm & self._marks_parts[:, None]

    @cached_property
    def may_split(self) -> Array:
        """For each set and token, whether a first fragment may end there."""
        if (odds := self.caps.min_split_odds) is None:
            return self._find_warm(None)
        # A list as one span is made from its members' fragments.
        is_joining = np.isin(self.reading.sets, self.reading.memory.joining_sets)
        return self._find_warm(odds) & (self._marks_parts | is_joining)[:, None]

    @cached_property
    def _marks_parts(self) -> Array:
        """For each set. The strictly scored corpora have no fragments and no parts of words."""
        return ~self.reading.is_strict | self.reading.is_twinned

    def _find_warm(self, min_odds: float | None) -> Array:
        """Whether the span tagger gives each token these odds in each set, or has no say."""
        evidence, sets = self.reading.spans, self.reading.sets
        is_warm = np.ones((len(sets), len(self.keys.kinds)), bool)
        for position, name in enumerate(sets):
            if min_odds is not None and name in evidence.all_sets and name in evidence.sets:
                odds = evidence.odds[:, evidence.all_sets.index(name)]
                is_warm[position, : len(odds)] = odds >= round(min_odds * ODDS_SCALE)
        return is_warm

    def make_spans(self, runs: Runs, concepts: Array | int = 0) -> Array:
        """The runs that can be mentions, as rows."""
        keys, starts, ends = self.keys, runs.starts, runs.ends
        is_blank = keys.is_kind(Kind.SPACE, Kind.BREAK)
        usable = keys.enclosures[starts] == keys.enclosures[ends]
        usable &= (ends - starts <= self.caps.span_tokens) & ~is_blank[starts] & ~is_blank[ends - 1]
        rows = make_rows(
            starts, ends, keys.wordings(starts, ends), set=runs.heads, concept=concepts
        )
        return rows.compress(usable)

    @cached_property
    def tagged_spans(self) -> Array:
        runs = map(self.reading.spans.runs, self.caps.span_thresholds)
        spans = stack([self.make_spans(some) for some in runs])
        return spans.take(np.sort(np.unique(place_keys(spans), return_index=True)[1]))

    @cached_property
    def unremembered_spans(self) -> Array:
        """The tagged spans whose wording was not annotated in training."""
        return _leave_out(self.tagged_spans, self.literal.compress(self.literal["in_memory"]))

    @cached_property
    def unexplained_spans(self) -> Array:
        """Those that are no name of the ontology either."""
        return _leave_out(self.unremembered_spans, self._explained)

    @cached_property
    def seeds(self) -> Array:
        """The unexplained spans, and other unexplained phrases around a tagged word."""
        spans = self.unexplained_spans
        if not self.caps.nearby_words:
            return spans
        return stack([spans, _leave_out(self._find_nearby(), stack([self._explained, spans]))])

    @cached_property
    def literal(self) -> Array:
        """The candidates that owe nothing to the taggers."""
        return stack([self.found[Step.PHRASES], self.found[Step.WORDINGS]])

    @cached_property
    def _explained(self) -> Array:
        literal = self.literal
        return literal.compress(literal["in_memory"] | (literal["level"] <= Level.SPELLING))

    def _find_nearby(self) -> Array:
        """The tagger may never have seen the other words of such a phrase."""
        reading, keys, evidence = self.reading, self.keys, self.reading.spans
        phrases = keys.phrases(self.caps.nearby_words)
        starts, ends = phrases.starts, phrases.ends
        is_content = keys.is_word & (keys.kinds != Kind.FUNCTION)
        wanted = (
            is_content[starts] & is_content[ends - 1] & ~keys.joined[starts] & ~keys.joined[ends]
        )
        wanted &= (ends - starts > 1) & is_unbroken(keys, starts, ends)
        starts, ends = starts[wanted], ends[wanted]
        likely = evidence.tags[:, OUTSIDE] < 1 - min(self.caps.span_thresholds)
        tables = []
        for position in np.flatnonzero(reading.has_head(evidence)).tolist():
            # A head noun such as "cell" counts too, though it is no mention by itself.
            is_warm = np.isin(keys.word_stems, reading.lexicons[position].common_stems[:1])
            is_warm[evidence.tokens[likely & (evidence.heads == position)]] = True
            totals = running_total(is_warm)
            is_near = totals[ends] > totals[starts]
            near = starts[is_near], ends[is_near]
            tables.append(make_rows(*near, keys.wordings(*near), set=position, clue=NEARBY))
        return stack(tables)


def _leave_out(rows: Array, others: Array) -> Array:
    return rows.compress(~contains(place_keys(others), place_keys(rows)))


def is_unbroken(keys: TextKeys, starts: Array, ends: Array) -> Array:
    return (
        (keys.sentences[starts] == keys.sentences[ends - 1])
        & (keys.pauses[starts] == keys.pauses[ends])
        & (keys.enclosures[starts] == keys.enclosures[ends])
    )
