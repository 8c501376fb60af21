"""The CRAFT corpus: unpack and verify a release, and read its articles with their mentions."""

import hashlib
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import srsly

from ..errors import InputError
from ..io.archives import copy_member, is_plain
from ..io.document import Document
from ..io.formats.knowtator import read_knowtator
from ..io.members import DAMAGE, read_members

# The paper trains on the official training and development articles together.
SPLITS = {"train": ("train", "dev"), "test": ("test",)}
STAND_INS = "stand-ins"
# The name of its conventions.
CRAFT = "craft"
_NEEDED = ("articles/ids/", "articles/txt/", "concept-annotation/")


class Craft:
    """An unpacked release, described by the manifest assets/craft.yml."""

    def __init__(self, root: Path, manifest: Path) -> None:
        self.root = root
        self.manifest: Any = srsly.read_yaml(manifest)

    def unpack(self, folder: Path) -> None:
        """Unpack and verify the archive in `folder`, and copy any stand-in ontologies from it."""
        archive = folder / f"CRAFT-{self.manifest['version']}.tar.gz"
        if not archive.is_file():
            raise InputError(
                f"{archive} is missing. Run `spacy project assets`, or set PARALLEL_CR_DATA to "
                "a folder that holds it."
            )
        shutil.rmtree(self.root, ignore_errors=True)
        try:
            for path, contents in read_members(archive):
                name = "/".join(path.parts[1:])
                if name.startswith(_NEEDED) and is_plain(name):
                    copy_member(contents, self.root / name)
            digest = self.digest()
        except (InputError, OSError, *DAMAGE) as error:
            digest = f"unreadable ({str(error).splitlines()[0].rstrip(':')})"
        if digest != self.manifest["digest"]:
            shutil.rmtree(self.root, ignore_errors=True)
            raise InputError(
                f"{archive} is not CRAFT {self.manifest['version']}: its contents are {digest}, "
                f"expected {self.manifest['digest']}. Delete it and fetch it again."
            )
        (self.root / STAND_INS).mkdir()
        for name in {entry.get("stand_in") for entry in self.manifest["ontologies"].values()}:
            if name and (folder / "ontologies" / name).is_file():
                shutil.copyfile(folder / "ontologies" / name, self.root / STAND_INS / name)

    def digest(self) -> str:
        digest = hashlib.sha256()
        for split in SPLITS:
            for article in self.article_ids(split):
                for path in [self._text_file(article), *self._annotation_files(article).values()]:
                    digest.update(f"{split} {article}".encode() + path.read_bytes())
        return digest.hexdigest()

    def set_folders(self, ontology: str) -> dict[str, Path]:
        """The folder of each annotation set that uses an ontology."""
        base = self.root / "concept-annotation" / ontology
        if "annotations" in self.manifest["ontologies"][ontology]:
            return {ontology: base}
        return {ontology: base / ontology, f"{ontology}_EXT": base / f"{ontology}+extensions"}

    def article_ids(self, split: str) -> list[str]:
        files = [self.root / "articles" / "ids" / f"craft-ids-{part}.txt" for part in SPLITS[split]]
        return sorted(article for file in files for article in file.read_text("utf-8").split())

    def read(self, split: str) -> Iterator[Document]:
        """The split's articles with every set's mentions, exactly as they were annotated."""
        for article in self.article_ids(split):
            text = self._text_file(article).read_bytes().decode("utf-8")
            files = self._annotation_files(article)
            mentions = [m for name, path in files.items() for m in read_knowtator(path, name)]
            yield Document(article, text, sorted(set(mentions)), sorted(files))

    def _text_file(self, article: str) -> Path:
        return self.root / "articles" / "txt" / f"{article}.txt"

    def _annotation_files(self, article: str) -> dict[str, Path]:
        return {
            name: folder / entry["annotations"] / f"{article}.xml"
            if "annotations" in entry
            else folder / "knowtator" / f"{article}.txt.knowtator.xml"
            for ontology, entry in self.manifest["ontologies"].items()
            for name, folder in self.set_folders(ontology).items()
        }
