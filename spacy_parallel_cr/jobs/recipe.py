"""How a job's pipeline is loaded, in a form that can be sent to a worker."""

import threading
import warnings
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from spacy.language import Language

from ..components.annotating import Annotator, Choices
from ..components.loading import BUNDLED, load_pipeline
from ..errors import InputError
from ..mentions import Found
from ..processes import use_one_thread
from .identity import fingerprint

# A scheduler's workers may serve two jobs at a time.
MAX_LOADED = 2
_LOADED: dict[str, Annotator] = {}
# The threads of a worker share its pipeline, which reads one batch at a time.
_LOCK = threading.Lock()


@dataclass(frozen=True)
class Recipe:
    """The arguments of `load_pipeline`. With no model, each machine uses its own bundled one."""

    model: str | None
    sets: str | list[str] | None
    ontologies: dict[str, Path]
    synonyms: list[Path]
    block: list[Path]
    strategy: str | None
    threshold: float | None
    classes: bool
    conventions: str | None = None
    nested: bool = False
    under: list[str] = field(default_factory=list)
    not_under: list[str] = field(default_factory=list)
    context: bool = False
    cues: list[Path] = field(default_factory=list)
    encoding: str | None = None
    xrefs: list[str] = field(default_factory=list)

    def load(self) -> Language:
        settings = self.sets, self.ontologies, self.strategy, self.threshold
        options: dict[str, Any] = {"synonyms": self.synonyms, "block": self.block}
        options |= {"classes": self.classes, "conventions": self.conventions}
        options |= {"nested": self.nested, "under": self.under, "not_under": self.not_under}
        options |= {"context": self.context, "cues": self.cues, "encoding": self.encoding}
        return load_pipeline(self.model or BUNDLED, *settings, xrefs=self.xrefs, **options)

    def reload(self, expected: str) -> Language:
        """In a worker. `expected` is the fingerprint of what the command has loaded."""
        advice = "Each machine needs the same release, and the same files at the same paths."
        try:
            # The command has passed on the warnings.
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                nlp = self.load()
        except InputError as error:
            raise InputError(f"A worker cannot load the pipeline: {error} {advice}") from None
        if fingerprint(nlp) != expected:
            raise InputError(f"A worker has loaded another pipeline than this command. {advice}")
        use_one_thread()
        return nlp

    def anchor(self) -> "Recipe":
        """The same, for a process in another folder."""
        is_folder = self.model is not None and Path(self.model).exists()
        return replace(
            self,
            model=str(Path(self.model or "").absolute()) if is_folder else self.model,
            ontologies={name: path.absolute() for name, path in self.ontologies.items()},
            synonyms=[path.absolute() for path in self.synonyms],
            block=[path.absolute() for path in self.block],
            cues=[path.absolute() for path in self.cues],
        )


class Assignment:
    """A batch of texts for a worker, which loads the pipeline when it first needs it."""

    def __init__(
        self, recipe: Recipe, expected: str, texts: list[str], choices: Choices | None = None
    ) -> None:
        self.recipe, self.expected, self.texts, self.choices = recipe, expected, texts, choices

    def run(self) -> list[Found | str]:
        with _LOCK:
            if self.expected not in _LOADED:
                keep_loaded(self.expected, Annotator(self.recipe.reload(self.expected)))
            if self.choices is None:
                return _LOADED[self.expected].annotate(self.texts)
            # A client's choices are no matter for the service's terminal.
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                _LOADED[self.expected].choose(self.choices)
                return _LOADED[self.expected].annotate(self.texts)


def keep_loaded(key: str, annotator: Annotator) -> None:
    _LOADED[key] = annotator
    for old in list(_LOADED)[:-MAX_LOADED]:
        del _LOADED[old]
