"""Wordings that an untrained set's ontology may lack, for a curator to look at."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..arrays import find_sorted
from ..mentions import Mention
from ..ontology.phrasebook import Phrasebook
from ..text.batches import make_batches
from ..text.content import is_one_of
from ..text.keys import Kind
from ..text.tokenizer import Tokens
from .dictionary import Dictionary
from .engine import score
from .reading import Reading
from .scorer import CandidateScorer
from .selection import make_mentions

MIN_SCORE = 0.08
MAX_MODIFIERS = 2
# A word that is commoner than this, as "showed" is, modifies only if a name of the ontology has it.
MAX_COMMONNESS = 0.45
# A word is a noun if a function word or a sign follows it this often.
MIN_ENDS_PHRASE = 0.4
_PRONOUNS = ("her", "his", "my", "your", "whose")


def suggest_wordings(
    tokens: Tokens, sets: Sequence[str], dictionary: Dictionary, base: CandidateScorer
) -> Iterator[Mention]:
    """Unlikely mentions, with their best ID. Then phrases that end as names do, with no ID."""
    for batch in make_batches([tokens]):
        known = sets, dictionary, base.spec, base.memory
        reading = Reading(batch, *known, None, None, usage=base.usage)
        yield from make_mentions(reading, score(reading, base), MIN_SCORE)[0]
        for position, (book, _) in reading.senses.items():
            for start, end in _find_phrases(reading, book):
                if batch.reporters[start] >= 0:
                    place = int(batch.starts[start]), int(batch.ends[end - 1])
                    yield Mention((place,), sets[position])


def _find_phrases(reading: Reading, book: Phrasebook) -> Iterator[tuple[int, int]]:
    """Ranges of tokens: "goat cheese", if a name is or ends in "cheese"."""
    keys, tokens, habits = reading.tokens.keys, reading.content.tokens, reading.habits
    words = find_sorted(book.stems, reading.content.stems)
    is_plain = (keys.is_kind(Kind.LOWER, Kind.TITLE) & ~is_one_of(keys, *_PRONOUNS))[tokens]
    steps = np.diff(tokens, prepend=-2)
    follows = (steps == 1) | (steps == 2) & (keys.kinds[tokens - 1] == Kind.DASH)
    may_modify = is_plain & ((words >= 0) | (habits.commonness[tokens] <= MAX_COMMONNESS))
    is_noun = (habits.commonness == 0) | (habits.ends_phrase >= MIN_ENDS_PHRASE)
    is_head = is_plain & is_noun[tokens] & np.isin(words, book.last_words)
    # In "cheese rind" the head is the later word.
    is_head[:-1] &= ~(follows & may_modify)[1:]
    for head in np.flatnonzero(is_head).tolist():
        first = head
        while head - first < MAX_MODIFIERS and follows[first] and may_modify[first - 1]:
            first -= 1
        if first < head:
            yield int(tokens[first]), int(tokens[head]) + 1
