"""What a job's results depend on, so that results which differ are never mixed."""

import hashlib
import json
from typing import Any

from spacy.language import Language

from ..components.factories import LATER_SETTINGS
from ..components.harmoniser import Harmoniser
from ..mentions import HARMONISER

# The latest release that changed what a given pipeline reports, or how a shard is written. One
# that only adds options leaves this as it is, and so resumes the jobs of those before it.
RESULTS_RELEASE = "0.1.0"


def fingerprint(nlp: Language) -> str:
    """Equal for pipelines with the same settings, weights, ontologies and tables."""
    components = {name: _drop_later_defaults(own) for name, own in nlp.config["components"].items()}
    settings = [RESULTS_RELEASE, nlp.config["nlp"], components]
    digest = hashlib.sha256(json.dumps(settings, sort_keys=True).encode())
    for _, pipe in nlp.pipeline:
        if isinstance(pipe, Harmoniser) and pipe.stands_alone():
            # Its bytes have its inner pipeline's config, which grows with each new setting.
            digest.update(fingerprint(pipe.get_inner()).encode())
        elif hasattr(pipe, "to_bytes"):
            digest.update(pipe.to_bytes(exclude=["vocab"]))
    return digest.hexdigest()


def _drop_later_defaults(settings: dict[str, Any]) -> dict[str, Any]:
    defaults = LATER_SETTINGS.items() if settings["factory"] == HARMONISER else ()
    return {key: value for key, value in settings.items() if (key, value) not in defaults}
