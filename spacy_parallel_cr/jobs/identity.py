"""What a job's results depend on, so that results which differ are never mixed."""

import hashlib
import json
from typing import Any

import srsly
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
        if hasattr(pipe, "to_bytes"):
            data = pipe.to_bytes(exclude=["vocab"])
            digest.update(_as_first_released(data) if isinstance(pipe, Harmoniser) else data)
    return digest.hexdigest()


def _drop_later_defaults(settings: dict[str, Any]) -> dict[str, Any]:
    defaults = LATER_SETTINGS.items() if settings["factory"] == HARMONISER else ()
    return {key: value for key, value in settings.items() if (key, value) not in defaults}


def _as_first_released(harmoniser: bytes) -> bytes:
    """One that stands alone holds a pipeline, whose config and labels have grown since."""
    *own, inner = srsly.msgpack_loads(harmoniser)
    if not inner:
        return harmoniser
    config, parts = inner[0], srsly.msgpack_loads(inner[1])
    for key, default in LATER_SETTINGS.items():
        # The first is the harmoniser's own line. Its scorer's section comes later.
        config = config.replace(f"\n{key} = {json.dumps(default)}\n", "\n", 1)
    meta = json.loads(parts["meta.json"])
    meta["labels"][HARMONISER] = []
    parts |= {"meta.json": srsly.json_dumps(meta), "config.cfg": config.encode()}
    return srsly.msgpack_dumps([*own, [config, srsly.msgpack_dumps(parts)]])
