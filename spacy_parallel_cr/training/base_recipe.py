"""The way from corpora and ontologies' raw files to the base scorer.

Each stage is a folder: the lexicons and the planted texts (`lexicons`), what is known of words
(`usage`), the candidates and their features (`course`), and the networks (`scorer`).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from ..components.matcher import read_lexicons
from ..corpora.craft import Craft
from ..corpora.craft_ontologies import read_unused
from ..corpora.raw_lexicons import compile_raw_lexicon, compile_short_list, read_raw_ontology
from ..corpora.sources import merge_sources
from ..corpora.vocabularies import Vocabularies
from ..io import arrayfile
from ..io.atomic import write_file
from ..io.docbin import read_docbin, render_docbin
from ..io.document import Document
from ..linking.scorer import BASE, CandidateScorer
from ..linking.usage import Usage
from ..ontology.lexicon import SUFFIX, Lexicon
from ..ontology.terms import Ontology
from ..processes import pause_collection, run_tasks, use_one_thread
from .base_course import LISTED, BaseCourse
from .planting import Planter
from .stages import find_code, fingerprint, run_stage
from .word_usage import learn_usage

_LEXICON_CODE = (
    "corpora/*.py",
    "ontology/*.py",
    "text/*.py",
    "training/planting.py",
    "training/base_recipe.py",
)
_USAGE_CODE = "linking/usage.py", "training/word_usage.py"
_COURSE_CODE = (
    "arrays.py",
    "linking/**/*.py",
    "training/base_course.py",
    "training/examples.py",
    "training/memorising.py",
    "training/judging.py",
    "evaluation/metric.py",
)
_PLANTED = "planted "


@dataclass(frozen=True)
class BaseRecipe:
    craft: Craft
    vocabularies: Vocabularies
    # The training documents of CRAFT, and of the linked corpora.
    articles: Sequence[Document]
    linked: Sequence[Document]
    folder: Path
    workers: int

    def train(self, hidden: Sequence[str] = ()) -> CandidateScorer:
        """It learns nothing from the sets and sources that are `hidden`."""
        course, lessons = self.write_course(), self.folder / "course"

        def fill(folder: Path) -> None:
            with use_one_thread():
                scorer = course.train(lessons, self._weigh_sets(hidden), self.learn_words(hidden))
            (folder / BASE).write_bytes(scorer.to_bytes())

        code = find_code(*_USAGE_CODE, *_COURSE_CODE, "training/networks.py")
        folder = self._name_stage("scorer", hidden)
        run_stage(folder, fingerprint(self.inputs, self._settings, hidden, *code), fill)
        return CandidateScorer((folder / BASE).read_bytes())

    def write_course(self) -> BaseCourse:
        ontologies = self.craft.manifest["ontologies"].keys() & self.lexicons.keys()
        unmarked = {name: read_unused(self.craft, name) for name in ontologies}
        planted = map(read_docbin, sorted((self.folder / "lexicons").glob("*.spacy")))
        documents = merge_sources(self.articles, self.linked, self.lexicons, {})
        documents += [document for some in planted for document in some]
        course = BaseCourse(documents, self.lexicons, self.learn_words(()), unmarked)
        code = find_code(*_USAGE_CODE, *_COURSE_CODE)
        inputs = fingerprint(self.inputs, self._settings["synonyms"], *code)
        with use_one_thread():
            run_stage(self.folder / "course", inputs, course.write)
        return course

    @cached_property
    def lexicons(self) -> dict[str, Lexicon]:
        names = list(self._weigh_sets(()))

        def fill(folder: Path) -> None:
            compile_set = partial(BaseRecipe._compile, replace(self), folder)
            list(run_tasks(compile_set, names, self.workers))

        run_stage(self.folder / "lexicons", fingerprint(self.inputs, names), fill)
        return read_lexicons(self.folder / "lexicons")

    def _compile(self, folder: Path, name: str) -> None:
        with pause_collection():
            if name.startswith(_PLANTED):
                planter = Planter(name, self.read(name.removeprefix(_PLANTED)))
                planted = planter.plant_all(self.linked, self._settings["carrier"])
                write_file(render_docbin(planted), folder / f"{name}.spacy")
                lexicon = planter.lexicon
            elif name.startswith(LISTED):
                ids = {m.id for d in (*self.articles, *self.linked) for m in d.mentions}
                lexicon = compile_short_list(name, self.read(name.removeprefix(LISTED)), ids)
            else:
                lexicon = compile_raw_lexicon(self.craft, self.vocabularies, name)
        lexicon.to_disk(folder / f"{name}{SUFFIX}")

    def _weigh_sets(self, hidden: Sequence[str]) -> dict[str, float]:
        return {
            prefix + name: weight
            for kind, prefix in [("annotated", ""), ("listed", LISTED), ("planted", _PLANTED)]
            for name, weight in self._settings[kind].items()
            if name not in hidden
        }

    def learn_words(self, hidden: Sequence[str]) -> Usage:
        sources = [name for name in self._settings["synonyms"] if name not in hidden]

        def fill(folder: Path) -> None:
            texts = (document.text for document in (*self.articles, *self.linked))
            with pause_collection():
                usage = learn_usage(map(self.read, sources), texts)
            (folder / "usage").write_bytes(arrayfile.pack(*usage.describe()))

        folder = self._name_stage("usage", hidden)
        run_stage(folder, fingerprint(self.inputs, sources, *find_code(*_USAGE_CODE)), fill)
        return Usage.restore(*arrayfile.unpack((folder / "usage").read_bytes(), folder))

    def read(self, name: str) -> Ontology:
        """A source's whole file, or a set's part of one."""
        if name in self.vocabularies.manifest["sources"]:
            return self.vocabularies.read(name)
        return read_raw_ontology(self.craft, self.vocabularies, name)

    def _name_stage(self, stage: str, hidden: Sequence[str]) -> Path:
        return self.folder / ("-".join([stage, "without", *hidden]) if hidden else stage)

    @property
    def _settings(self) -> dict[str, Any]:
        return self.vocabularies.manifest["base"]

    @cached_property
    def inputs(self) -> str:
        manifest, code = self.vocabularies.manifest, find_code(*_LEXICON_CODE)
        files = [path for name in manifest["sources"] for path in self.vocabularies.find(name)]
        settings = manifest["sets"], manifest["untrained"], self._settings["carrier"]
        return fingerprint(self.articles, self.linked, self.craft.manifest, settings, *files, *code)
