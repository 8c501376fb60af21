"""Put the trained taggers, the lexicons and the calibrated harmoniser together."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, cast

from spacy import util
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from thinc.api import Model

from ..components.harmoniser import Harmoniser
from ..components.loading import select_sets
from ..components.matcher import OntologyMatcher
from ..io.atomic import replacing
from ..linking.strategies import LEARNED
from ..mentions import MATCHER
from ..models.encoder import is_hash_cnn
from ..models.precision import cast_weights, round_model
from ..models.transformer import declare_requirements
from ..ontology.lexicon import Lexicon

SPACY_VERSIONS = ">=3.8.0,<3.9.0"


def assemble_pipeline(
    trained: Path, lexicons: Mapping[str, Lexicon], default_sets: Sequence[str] | None
) -> tuple[Language, Harmoniser]:
    """The trained pipeline with an uncalibrated harmoniser, and no word of its corpus."""
    config = util.load_config(trained / "config.cfg")
    config["paths"] = dict.fromkeys(config["paths"])
    config["components"]["harmoniser"]["strategy"] = LEARNED
    nlp = util.load_model_from_config(config)
    for name, pipe in nlp.pipeline:
        if name not in (MATCHER, "harmoniser"):
            cast(Any, pipe).from_disk(trained / name, exclude=["vocab"])
    if any(is_hash_cnn(node) for model in _list_models(nlp) for node in model.walk()):
        for model in _list_models(nlp):
            round_model(model)
    cast(OntologyMatcher, nlp.get_pipe(MATCHER)).lexicons = dict(lexicons)
    select_sets(nlp, default_sets)
    nlp.meta["version"] = version("spacy-parallel-cr")
    nlp.meta["ontologies"] = {name: lexicon.meta["source"] for name, lexicon in lexicons.items()}
    return nlp, cast(Harmoniser, nlp.get_pipe("harmoniser"))


def save_pipeline(nlp: Language, folder: Path, precision: str = "float16") -> None:
    """Save the pipeline with weights of this precision, to which its own are rounded too."""
    models = _list_models(nlp)
    # spaCy would ask for the very patch release that is installed here, and warn under any before.
    nlp.meta["spacy_version"] = SPACY_VERSIONS
    for model in models:
        declare_requirements(model, nlp)
        cast_weights(model, precision)
    with replacing(folder) as partial:
        nlp.to_disk(partial)
    for model in models:
        cast_weights(model, "float32")


def _list_models(nlp: Language) -> list[Model]:
    return [pipe.model for _, pipe in nlp.components if isinstance(pipe, TrainablePipe)]
