"""Run a pipeline over plain texts, for their concepts alone."""

import re
import warnings
from collections.abc import Sequence
from contextlib import ExitStack
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ..errors import InputError
from ..io.document import Document
from ..io.spans import get_attributes, get_mentions, get_sets
from ..mentions import CONCEPTS, Found
from ..text.tokenizer import TidyTokens
from .direct import annotate_directly, needs_no_doc
from .loading import (
    find_pipes,
    find_working_pipeline,
    has_context,
    list_harmonisers,
    select_sets,
    switch_context,
)

MAX_NEW_WORDS = 20_000
_SURROGATE = re.compile("[\ud800-\udfff]")
_SETTINGS = "threshold", "nested", "under", "not_under", "xrefs"
_CHOSEN = "sets", "classes", *_SETTINGS


class Choices(NamedTuple):
    """What can be changed without loading anything. The sets are among those that it reports."""

    sets: tuple[str, ...] | None = None
    threshold: float | None = None
    nested: bool | None = None
    under: tuple[str, ...] | None = None
    not_under: tuple[str, ...] | None = None
    xrefs: tuple[str, ...] | None = None
    context: bool | None = None


class Annotator:
    """It takes the pipeline over: Docs that are made with it elsewhere may lose their words."""

    def __init__(self, nlp: Language) -> None:
        self.nlp = nlp
        self._pipelines = {nlp, find_working_pipeline(nlp)}
        self._keys = dict.fromkeys([pipe.spans_key for pipe in list_harmonisers(nlp)] or [CONCEPTS])
        self._zone = ExitStack()
        self._max_words = -1
        self._choices: Choices | None = Choices()
        self._has_context = has_context(nlp)
        self._as_loaded = [
            (pipe, {key: own for key, own in vars(pipe).items() if key in _CHOSEN})
            for pipeline in self._pipelines
            for pipe in find_pipes(pipeline).values()
        ]

    def choose(self, choices: Choices) -> None:
        """For the texts that follow. What is not chosen is as the pipeline was loaded."""
        if choices == self._choices:
            return
        self._choices = None
        for pipe, settings in self._as_loaded:
            vars(pipe).update(settings)
        switch_context(self.nlp, self._has_context if choices.context is None else choices.context)
        given = {key: getattr(choices, key) for key in _SETTINGS}
        if choices.sets is not None:
            select_sets(self.nlp, choices.sets)
            given["classes"] = False
        for pipe in list_harmonisers(self.nlp):
            vars(pipe).update({key: value for key, value in given.items() if value is not None})
            pipe.check_settings()
        self._choices = choices

    def annotate(self, texts: Sequence[str]) -> list[Found | str]:
        """For each text, what was found or else what went wrong."""
        try:
            if needs_no_doc(self.nlp):
                return list(annotate_directly(self.nlp, list(map(TidyTokens, texts))))
            self._bound_vocabulary()
            return [self._read(doc) for doc in self.nlp.pipe(texts, batch_size=len(texts) or 1)]
        except Exception as error:
            if len(texts) > 1:
                results = [result for text in texts for result in self.annotate([text])]
                if all(isinstance(result, Found) for result in results):
                    warnings.warn(
                        f"A batch failed with {error!r}, but none of its texts did alone.",
                        stacklevel=1,
                    )
                return results
            # A pipeline that cannot work at all says so itself.
            if isinstance(error, InputError):
                raise
            return [f"{type(error).__name__}: {error}"]

    def _bound_vocabulary(self) -> None:
        # A memory zone for each batch would have spaCy describe the common words again each time.
        if len(self.nlp.vocab) > self._max_words:
            self._zone.close()
            for pipeline in self._pipelines:
                self._zone.enter_context(pipeline.memory_zone())
            self._max_words = len(self.nlp.vocab) + MAX_NEW_WORDS

    def _read(self, doc: Doc) -> Found:
        keys = [key for key in self._keys if key in doc.spans]
        if not keys:
            raise InputError("This pipeline reports no concepts. Add a 'harmoniser' to it.")
        attributes = dict(item for key in keys for item in get_attributes(doc, key).items())
        if len(keys) == 1:
            return Found(get_mentions(doc, *keys), get_sets(doc, *keys), attributes)
        mentions = sorted(mention for key in keys for mention in get_mentions(doc, key))
        sets = [name for key in keys for name in get_sets(doc, key) or ()]
        return Found(mentions, sets, attributes)


def list_attribute_names(nlp: Language) -> list[str]:
    """The attributes that the components say they may give, which a table needs for its header."""
    names = (name for _, pipe in nlp.pipeline for name in getattr(pipe, "attribute_names", ()))
    return list(dict.fromkeys(names))


def find_fault(document: Document, max_length: int) -> str | None:
    """Why a pipeline would refuse the document."""
    if len(document.text) > max_length:
        return (
            f"Document {document.id!r} has {len(document.text):,} characters, and the "
            f"pipeline takes {max_length:,}. Split it."
        )
    if found := _SURROGATE.search(document.text):
        return f"Document {document.id!r} has {found[0]!r}, no character, at {found.start()}."
    return None
