"""Plain look-up, the baseline that an ontology with no training must beat."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..linking.dictionary import Dictionary
from ..mentions import Mention
from ..ontology.lexicon import Lexicon
from ..ontology.matching import Level, shapes
from ..text.batches import Batch
from ..text.keys import Kind
from ..text.tokenizer import TidyTokens

MIN_LENGTH = 3


def look_up_plainly(texts: Sequence[str], name: str, lexicon: Lexicon) -> Iterator[list[Mention]]:
    """The longest names and synonyms, as whole words in any case and number.

    An acronym matches only capitals.
    """
    dictionary = Dictionary({name: lexicon})
    for text in texts:
        batch = Batch.of(TidyTokens(text))
        _, hits = dictionary.find_hits(batch, [name])
        is_whole = ~batch.keys.joined[hits.starts] & ~batch.keys.joined[hits.ends]
        in_capitals = shapes(batch.keys, hits.starts, hits.ends) >= Kind.UPPER
        is_recased = (hits.name_shapes >= Kind.UPPER) & ~in_capitals
        hits = hits.take(is_whole & (hits.levels <= Level.SPELLING) & ~is_recased)
        hits = hits.take(np.lexsort([-hits.scores, -hits.ends, hits.starts]))
        mentions: list[Mention] = []
        starts, ends = batch.starts[hits.starts].tolist(), batch.ends[hits.ends - 1].tolist()
        for start, end, concept in zip(starts, ends, hits.concepts.tolist()):
            if end - start >= MIN_LENGTH and (not mentions or mentions[-1].end <= start):
                mentions.append(Mention(((start, end),), name, *lexicon.label(name, concept)))
        yield mentions
