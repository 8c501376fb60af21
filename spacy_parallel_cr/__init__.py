"""Biomedical concept recognition for spaCy: text in, entities with ontology IDs out."""

from collections.abc import Iterable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.vocab import Vocab

from .components import factories as _factories  # noqa: F401 (registers the components)
from .components.concepts import Concept, Concepts
from .components.loading import BUNDLED as _BUNDLED
from .components.loading import load_pipeline as _load_pipeline
from .errors import InputError
from .evaluation.metric import score_mentions
from .grounding.engine import Match
from .io.displacy import to_displacy
from .io.frames import to_dataframe
from .io.spans import get_attributes, get_mentions, realign_mentions, set_mentions
from .mentions import Mention

__all__ = [
    "Concept",
    "Concepts",
    "InputError",
    "Match",
    "Mention",
    "get_attributes",
    "get_mentions",
    "load",
    "realign_mentions",
    "score_mentions",
    "set_mentions",
    "to_dataframe",
    "to_displacy",
]
__version__ = version("spacy-parallel-cr")


def load(
    *,
    sets: str | Iterable[str] | None = None,
    ontologies: Mapping[str, str | Path] | None = None,
    synonyms: str | Path | Iterable[str | Path] | None = None,
    block: str | Path | Iterable[str | Path] | None = None,
    strategy: str | Mapping[str, str] | None = None,
    threshold: float | None = None,
    classes: bool = False,
    conventions: str | None = None,
    disable: str | Iterable[str] | None = None,
    enable: str | Iterable[str] | None = None,
    exclude: str | Iterable[str] | None = None,
    config: Mapping[str, Any] | None = None,
    vocab: Vocab | bool = True,
    nested: bool = False,
    under: str | Iterable[str] | None = None,
    not_under: str | Iterable[str] | None = None,
    context: bool = False,
    cues: str | Path | Iterable[str | Path] | None = None,
    encoding: str | None = None,
    xrefs: str | Iterable[str] | None = None,
    sentences: bool = False,
) -> Language:
    """Load the bundled pipeline.

    sets: The annotation sets to report, and the groups "default", "pubmed" and "all".
    ontologies: Ontology files by set name. Each is reported too.
    synonyms: Files of IDs with further wordings, which are always reported.
    block: Files of wordings and IDs that are never reported.
    strategy: The harmoniser's strategy, or strategies by set. By default, "learned".
    threshold: The lowest score to report. By default, mentions are chosen for the best F1.
    classes: Also report GeneProtein, Chemical and Variant, whose mentions have no ID.
    conventions: "craft" reports only the concepts that CRAFT's annotators could use.
    disable, enable, exclude, config, vocab: As in `spacy.load`.
    nested: Also report a name inside a longer mention of the same set.
    under, not_under: IDs of concepts to keep, or to drop, with all that is below them in their set.
    context: Also say whether each mention is negated, uncertain or said of a relative.
    cues: Files of further cues for that. They imply `context`.
    encoding: That of the files that are tables, if it is not UTF-8. A byte-order mark wins.
    xrefs: Prefixes such as "MESH". Each mention gets its concept's equivalent IDs with these.
    sentences: Also give each mention the offsets of its sentence, and its section.
    """
    for_spacy = {"disable": disable, "enable": enable, "exclude": exclude, "config": config}
    given: dict[str, Any] = {key: value for key, value in for_spacy.items() if value}
    given |= {"vocab": vocab, "synonyms": synonyms, "block": block, "classes": classes}
    given |= {"conventions": conventions, "nested": nested, "under": under, "not_under": not_under}
    given |= {"context": context, "cues": cues, "encoding": encoding}
    given |= {"xrefs": xrefs, "sentences": sentences}
    return _load_pipeline(_BUNDLED, sets, ontologies, strategy, threshold, **given)
