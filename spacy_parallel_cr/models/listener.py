"""A listener that needs no width in the config."""

from typing import Any

from spacy.pipeline.tok2vec import Tok2VecListener
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model

LISTENER = "spacy_parallel_cr.Listener.v1"


@registry.architectures(LISTENER)
def build_listener(upstream: str = "concept_encoder") -> Model[list[Doc], list[Any]]:
    """spaCy's listener, whose width the `concept_encoder` named `upstream` fills in."""
    unknown: Any = None
    return Tok2VecListener(upstream, unknown)
