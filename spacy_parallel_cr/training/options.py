"""The project's variables and the paper's options, written into a copy of a config."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import srsly
from spacy import util

from ..components.expansion import EXPANDER, RESTORER
from ..components.saving import seal
from ..errors import InputError
from ..mentions import HARMONISER, ID_TAGGER, MATCHER, SPAN_TAGGER


class Options(NamedTuple):
    ontology_pretraining: bool = False
    abbreviation_expansion: bool = False

    @property
    def name(self) -> str:
        chosen = [field.replace("_", "-") for field in self._fields if getattr(self, field)]
        return "+".join(chosen) or "plain"


def write_config(
    source: Path,
    target: Path,
    encoder: str = "",
    sets: Sequence[str] | None = None,
    options: Options = Options(),  # noqa: B008
) -> Path:
    """`encoder` names a pretrained transformer in place of the config's."""
    if not source.is_file():
        raise InputError(f"{source}: no such config. The folder configs/ has some.")
    config = util.load_config(source)
    if encoder:
        if "encoder" not in config["vars"]:
            raise InputError(
                f"{source} has no pretrained encoder for {encoder!r} to replace. Add "
                "--vars.config configs/transformer.cfg."
            )
        config["vars"]["encoder"] = encoder
    if sets is not None:
        for name in (SPAN_TAGGER, ID_TAGGER, MATCHER, HARMONISER):
            config["components"][name]["sets"] = list(sets)
    if options.ontology_pretraining:
        schedule = config["training"]["optimizer"]["learn_rate"]
        config["initialize"]["after_init"] = {
            "@callbacks": "spacy_parallel_cr.ontology_pretraining.v1",
            "learn_rate": schedule.get("max_rate") or schedule["initial_rate"],
        }
    if options.abbreviation_expansion:
        config["nlp"]["pipeline"] = [EXPANDER, *config["nlp"]["pipeline"], RESTORER]
        config["components"] |= {name: {"factory": name} for name in (EXPANDER, RESTORER)}
        config["corpora"]["train"]["expand_abbreviations"] = True
    target.parent.mkdir(parents=True, exist_ok=True)
    config.to_disk(target, interpolate=False)
    return target


def set_strategy(pipeline: Path, set_name: str, strategy: str) -> None:
    """Make it a saved pipeline's own strategy, and its `best-fixed`. Training does not use it."""
    config = util.load_config(pipeline / "config.cfg")
    config["components"][HARMONISER]["strategy"] = strategy
    config.to_disk(pipeline / "config.cfg", interpolate=False)
    path = pipeline / HARMONISER / "cfg"
    srsly.write_json(path, {**srsly.read_json(path), "calibration": {set_name: strategy}})
    seal(path.parent, HARMONISER, None)
