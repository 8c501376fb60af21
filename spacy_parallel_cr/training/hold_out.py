"""How well does an ontology work that comes with no annotations?"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

import spacy
from spacy.language import Language

from ..components.harmoniser import Harmoniser
from ..components.matcher import OntologyMatcher
from ..io.docbin import TOKENIZER
from ..io.document import Document
from ..linking.dictionary import Dictionary
from ..linking.evidence import Tagged
from ..linking.spec import CURRENT_SPEC
from ..mentions import HARMONISER, MATCHER
from ..ontology.lexicon import Lexicon
from ..text.tokenizer import TidyTokens
from .articles import Article
from .course import Course
from .networks import train_scorer


def train_without(
    documents: Sequence[Document], lexicons: Mapping[str, Lexicon], set_name: str, new: Lexicon
) -> Language:
    """A pipeline for one set with the lexicon `new`, trained on the sets of the other ontologies.

    It has no taggers, as a new ontology has no use for them, and their encoder saw every set.
    """
    others = {name: lexicon for name, lexicon in lexicons.items() if set_name not in lexicon.sets}
    articles = [
        Article(
            replace(d, mentions=[m for m in d.mentions if m.set in others]),
            Tagged(TidyTokens(d.text)),
        )
        for d in documents
    ]
    course = Course(articles, Dictionary(others), CURRENT_SPEC)
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        course.write(folder := Path(scratch))
        learned = train_scorer(course.open(folder), range(len(articles)), folder)
    nlp = spacy.blank("en", config={"nlp": {"tokenizer": {"@tokenizers": TOKENIZER}}})
    cast(OntologyMatcher, nlp.add_pipe(MATCHER)).lexicons = {set_name: new}
    cast(Harmoniser, nlp.add_pipe(HARMONISER)).learned = learned
    return nlp
