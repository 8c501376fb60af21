"""The components' factories. spaCy imports this module whenever it makes any pipeline."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from thinc.api import Model

from ..io.spans import realign_mentions
from ..mentions import CONCEPTS
from ..models.encoder import DEFAULTS, HASH_CNN, LISTENER_OR_HASH_CNN
from ..text.simplify import Unification, Unnesting
from . import context  # noqa: F401 (registers its factory)
from .encoder import ConceptEncoder
from .expansion import EXPANDER, RESTORER, AbbreviationExpander, AbbreviationRestorer
from .files import UserFiles
from .harmoniser import Harmoniser
from .id_tagger import IdTagger
from .matcher import OntologyMatcher
from .span_tagger import SpanTagger

DEFAULT_ENCODER_MODEL = {"@architectures": HASH_CNN, **DEFAULTS}
# A job's fingerprint leaves these out while they have their defaults, so that older jobs resume.
LATER_SETTINGS = {
    "classes": False,
    "spans_key": CONCEPTS,
    "overwrite": False,
    "conventions": None,
    "nested": False,
    "under": None,
    "not_under": None,
    "encoding": None,
    "xrefs": None,
    "sentences": False,
}
_NO_FILES = {"ontologies": None, "synonyms": None, "block": None}


def _tagger_config(architecture: str, scorer: dict[str, str]) -> dict[str, Any]:
    return {
        "model": {
            "@architectures": architecture,
            "tok2vec": DEFAULT_ENCODER_MODEL | {"@architectures": LISTENER_OR_HASH_CNN},
        },
        "sets": None,
        "unification": "first-span",
        "unnesting": "keep-longer",
        "scorer": scorer,
    }


def _concept_scorer(spans_key: str) -> dict[str, str]:
    return {"@scorers": "spacy_parallel_cr.concept_scorer.v1", "spans_key": spans_key}


@Language.factory(
    "concept_encoder", assigns=["doc.tensor"], default_config={"model": DEFAULT_ENCODER_MODEL}
)
def make_concept_encoder(nlp: Language, name: str, model: Model) -> ConceptEncoder:
    return ConceptEncoder(nlp.vocab, model, name)


@Language.factory(
    "span_tagger",
    assigns=["doc.spans"],
    default_config=_tagger_config(
        "spacy_parallel_cr.SpanTagger.v1", {"@scorers": "spacy_parallel_cr.span_scorer.v1"}
    ),
    default_score_weights={"span_tagger_f1": 1.0},
)
def make_span_tagger(
    nlp: Language,
    name: str,
    model: Model,
    sets: list[str] | None,
    unification: Unification,
    unnesting: Unnesting,
    scorer: Callable | None,
) -> SpanTagger:
    return SpanTagger(
        nlp, model, name, sets=sets, unification=unification, unnesting=unnesting, scorer=scorer
    )


@Language.factory(
    "id_tagger",
    assigns=["doc.spans"],
    default_config=_tagger_config("spacy_parallel_cr.IdTagger.v1", _concept_scorer("id_tagger")),
    default_score_weights={"id_tagger_f1": 1.0},
)
def make_id_tagger(
    nlp: Language,
    name: str,
    model: Model,
    sets: list[str] | None,
    unification: Unification,
    unnesting: Unnesting,
    scorer: Callable | None,
) -> IdTagger:
    return IdTagger(
        nlp, model, name, sets=sets, unification=unification, unnesting=unnesting, scorer=scorer
    )


@Language.factory(
    "ontology_matcher",
    assigns=["doc.spans"],
    default_config={"sets": None, "stop_words": [], "scorer": None, **_NO_FILES},
)
def make_ontology_matcher(
    nlp: Language,
    name: str,
    sets: list[str] | None,
    stop_words: list[str],
    scorer: Callable | None,
    ontologies: dict[str, str] | None,
    synonyms: str | list[str] | None,
    block: str | list[str] | None,
) -> OntologyMatcher:
    files = UserFiles.of(ontologies, synonyms, block)
    return OntologyMatcher(
        name, sets=sets, stop_words=stop_words, scorer=scorer, nlp=nlp, files=files
    )


@Language.factory(
    "harmoniser",
    assigns=["doc.spans", "doc.ents", "token.ent_iob", "token.ent_type", "token.ent_kb_id"],
    default_config={
        "sets": None,
        "strategy": "learned",
        "threshold": None,
        **LATER_SETTINGS,
        "scorer": _concept_scorer("concepts"),
        **_NO_FILES,
    },
    default_score_weights={"concepts_f1": 1.0, "concepts_ser": 0.0},
)
def make_harmoniser(
    nlp: Language,
    name: str,
    sets: list[str] | None,
    strategy: str | dict[str, str],
    threshold: float | None,
    classes: bool,
    spans_key: str,
    overwrite: bool,
    conventions: str | None,
    scorer: Callable | None,
    ontologies: dict[str, str] | None,
    synonyms: str | list[str] | None,
    block: str | list[str] | None,
    nested: bool,
    under: str | list[str] | None,
    not_under: str | list[str] | None,
    encoding: str | None = None,
    xrefs: str | list[str] | None = None,
    sentences: bool = False,
) -> Harmoniser:
    files = UserFiles.of(ontologies, synonyms, block, encoding)
    return Harmoniser(
        nlp,
        name,
        sets=sets,
        strategy=strategy,
        threshold=threshold,
        classes=classes,
        spans_key=spans_key,
        overwrite=overwrite,
        conventions=conventions,
        scorer=scorer,
        files=files,
        nested=nested,
        under=under,
        not_under=not_under,
        xrefs=xrefs,
        sentences=sentences,
    )


@Language.factory(EXPANDER)
def make_abbreviation_expander(nlp: Language, name: str) -> AbbreviationExpander:
    return AbbreviationExpander(nlp, name)


@Language.factory(RESTORER, assigns=["doc.spans", "doc.ents"])
def make_abbreviation_restorer(nlp: Language, name: str) -> AbbreviationRestorer:
    return AbbreviationRestorer(name)


Language.component("realign_mentions", assigns=["doc.spans"], func=realign_mentions)
