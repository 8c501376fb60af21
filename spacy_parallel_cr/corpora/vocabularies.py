"""The current vocabularies of assets/vocabularies.yml: find their files, and credit them."""

import hashlib
from datetime import date
from pathlib import Path
from typing import Any

import srsly

from ..errors import InputError
from ..ontology.readers import read_ontology
from ..ontology.terms import Ontology

FOLDER = "vocabularies"


class Vocabularies:
    def __init__(self, manifest: Path, data: Path) -> None:
        self.manifest: Any = srsly.read_yaml(manifest)
        self._folder = data / FOLDER

    def find(self, name: str) -> list[Path]:
        entry = self.manifest["sources"][name]
        for pattern in entry["files"]:
            if found := sorted(self._folder.glob(pattern)):
                return found if entry.get("each") else found[-1:]
        if entry.get("optional"):
            return []
        raise InputError(
            f"{self._folder} has no file like {entry['files'][0]}. Run `spacy project assets`, or "
            f"set PARALLEL_CR_DATA to a folder that holds it in {FOLDER}/."
        )

    def read(self, name: str) -> Ontology:
        ontology, *others = map(read_ontology, self.find(name))
        for other in others:
            ontology.terms |= other.terms
        ontology.meta |= self.describe(name, ontology.meta.get("version", ""))
        return ontology

    def describe(self, name: str, version: str = "") -> dict[str, str]:
        """A file that states no version is dated by when it was last changed."""
        entry, files, digest = self.manifest["sources"][name], self.find(name), hashlib.sha256()
        for path in files:
            with path.open("rb") as file:
                hashlib.file_digest(file, lambda: digest)
        stand_in = entry.get("stand_in", {})
        if is_stand_in := digest.hexdigest().startswith(stand_in.get("digest", "-")):
            version = stand_in["version"]
        return {
            "file": files[0].name if len(files) == 1 else entry["files"][0],
            "version": version or str(date.fromtimestamp(files[0].stat().st_mtime)),
            "origin": "stand-in" if is_stand_in else "official",
            "credit": entry["credit"],
            "license": entry["license"],
        }
