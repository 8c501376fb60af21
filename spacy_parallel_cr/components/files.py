"""The ontology, synonym and block files that a user gives a pipeline."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language

from ..errors import InputError
from ..io.decoding import find_encoding

Paths = str | Path | Iterable[str | Path] | None


class UserFiles(NamedTuple):
    ontologies: Mapping[str, Path]
    synonyms: Sequence[Path]
    block: Sequence[Path]
    # Of those that are tables.
    encoding: str | None = None

    @classmethod
    def of(
        cls,
        ontologies: Mapping[str, str | Path] | None,
        synonyms: Paths,
        block: Paths,
        encoding: str | None = None,
    ) -> "UserFiles | None":
        if ontologies and not isinstance(ontologies, Mapping):
            raise InputError('Give the ontologies by set name, as in {"HP": "hp.obo"}.')
        by_set = {name: Path(path).expanduser() for name, path in (ontologies or {}).items()}
        find_encoding(encoding)
        files = cls(by_set, list_paths(synonyms), list_paths(block), encoding)
        return files if files.ontologies or files.synonyms or files.block else None

    def extend_sets(self, sets: Sequence[str] | None) -> list[str] | None:
        """An ontology that is given is also reported."""
        return None if sets is None else list(dict.fromkeys([*sets, *self.ontologies]))

    def can_wait(self, nlp: Language) -> bool:
        """Whether this may be the config of a saved pipeline, whose data will take their place.

        spaCy makes a component from its config before it loads the component's data.
        """
        saved = nlp.meta.get("ontologies", {})
        is_saved = bool(saved) and all(
            saved.get(name, {}).get("file") == path.name for name, path in self.ontologies.items()
        )
        paths = [*self.ontologies.values(), *self.synonyms, *self.block]
        return is_saved or not all(path.exists() for path in paths)


def list_paths(paths: Paths) -> list[Path]:
    listed = [paths] if isinstance(paths, str | PathLike) else paths or ()
    return [Path(path).expanduser() for path in listed]
