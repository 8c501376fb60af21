"""What Furrer et al. 2020 report for CRAFT's sets."""

from functools import cache
from importlib.resources import files
from typing import Any

import srsly


@cache
def read_published() -> dict[str, Any]:
    """The tables of assets/furrer-2020.yml, and Table 3 under "scores"."""
    paper: Any
    craft: Any
    paper, craft = (
        srsly.yaml_loads((files("spacy_parallel_cr.assets") / name).read_text("utf-8"))
        for name in ("furrer-2020.yml", "craft.yml")
    )
    return {**paper, "scores": craft["published"]}
