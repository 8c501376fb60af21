"""How well does an ontology work that comes with no annotations?"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import cast

import spacy
from spacy.language import Language
from spacy.vocab import Vocab

from ..components.harmoniser import Harmoniser
from ..components.matcher import OntologyMatcher
from ..io.docbin import to_doc
from ..io.document import Document
from ..mentions import HARMONISER, MATCHER
from ..ontology.lexicon import Lexicon
from ..text.tokenizer import Tokenizer
from .calibration import HeldOut
from .course import prepare_course
from .harmoniser import train_scorer


def train_without(
    documents: Sequence[Document], lexicons: Mapping[str, Lexicon], set_name: str, new: Lexicon
) -> Language:
    """A pipeline for one set with the lexicon `new`, trained on the sets of the other ontologies.

    It has no taggers, as a new ontology has no use for them, and their encoder saw every set.
    """
    matcher = OntologyMatcher()
    matcher.lexicons = {
        name: lexicon for name, lexicon in lexicons.items() if set_name not in lexicon.sets
    }
    vocab, articles = Vocab(), []
    for document in documents:
        gold = replace(
            document, mentions=[m for m in document.mentions if m.set in matcher.lexicons]
        )
        articles.append(HeldOut(gold, to_doc(replace(gold, mentions=[]), Tokenizer(vocab)), 0))
    tokenizer = {"@tokenizers": "spacy_parallel_cr.Tokenizer.v1"}
    nlp = spacy.blank("en", config={"nlp": {"tokenizer": tokenizer}})
    cast(OntologyMatcher, nlp.add_pipe(MATCHER)).lexicons = {set_name: new}
    learned = train_scorer(prepare_course(articles, matcher), set(range(len(articles))))
    cast(Harmoniser, nlp.add_pipe(HARMONISER)).learned = learned
    return nlp
