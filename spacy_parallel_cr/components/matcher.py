"""Which ontology names does the text contain?"""

import warnings
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import starmap
from pathlib import Path
from typing import Any, Self

import srsly
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..errors import InputError, check_format_version, check_sets, naming_damage
from ..io.spans import register_extensions, write_group
from ..linking.curation import Curation
from ..linking.dictionary import Dictionary
from ..mentions import MATCHER, Mention
from ..ontology.additions import SetChooser
from ..ontology.compiler import load_lexicon
from ..ontology.lexicon import SUFFIX, Lexicon
from ..ontology.rules import Rule, read_blocked, read_synonyms
from ..text.tokenizer import Tokens, get_tokens
from .batch_pipe import BatchPipe
from .files import UserFiles
from .saving import check_seal, seal

FORMAT_VERSION = 1
# With synonyms or blocked terms, which a release that reads version 1 would ignore.
CURATED_VERSION = 2
# With concepts that synonyms have added.
ADDED_VERSION = 3


class OntologyMatcher(BatchPipe):
    """Writes every match to `doc.spans["ontology_matcher"]`, overlapping ones too.

    A span has its closest concept as `kb_id_`, and all of them in `._.kb_ents`.
    """

    def __init__(
        self,
        name: str = MATCHER,
        *,
        sets: Sequence[str] | None = None,
        stop_words: Iterable[str] = (),
        scorer: Callable | None = None,
        nlp: Language | None = None,
        files: UserFiles | None = None,
    ) -> None:
        self.name = name
        self.sets = files.extend_sets(sets) if files else sets
        self.scorer = scorer
        self.dictionary = Dictionary({}, stop_words)
        self.curation = Curation()
        self.conventions: str | None = None
        self._nlp = nlp
        self._unread: list[tuple[UserFiles, Collection[str] | None]] = []
        # The sets that were given a file, and those of them whose survey the user has not heard.
        self._given: set[str] = set()
        self.unannounced: list[str] = []
        if files and nlp:
            self.add_files(files, files.can_wait(nlp))

    @property
    def lexicons(self) -> dict[str, Lexicon]:
        return self.dictionary.lexicons

    @lexicons.setter
    def lexicons(self, lexicons: dict[str, Lexicon]) -> None:
        self.dictionary.lexicons = lexicons
        self.dictionary.follow(self.conventions)

    def follow(self, conventions: str | None) -> None:
        """Look for the concepts that the corpus of this name could use, or with None for all."""
        self.conventions = conventions
        self.dictionary.follow(conventions)

    def check_conventions(self) -> None:
        known = {x.meta["conventions"] for x in self.lexicons.values() if "conventions" in x.meta}
        if self.conventions not in (None, *known):
            choice = (
                f"Choose from {', '.join(sorted(known))}" if known else "This pipeline has none"
            )
            raise InputError(f"Unknown conventions {self.conventions!r}. {choice}.")

    @property
    def labels(self) -> tuple[str, ...]:
        """The annotation sets that have an ontology."""
        unread = (name for files, _ in self._unread for name in files.ontologies)
        return tuple(dict.fromkeys([*self.lexicons, *unread]))

    def add_files(
        self, files: UserFiles, can_wait: bool = False, reported: Collection[str] | None = None
    ) -> None:
        """Files that can wait, or lack an ontology yet, are read when first needed.

        `reported` has the sets that the user asked for, by default the matcher's own.
        """
        self._unread.append((files, reported))
        if not can_wait and self.labels:
            self.read_files()

    def read_files(self) -> None:
        while self._unread:
            self._add_files(*self._unread[0])
            del self._unread[0]

    def _add_files(self, files: UserFiles, reported: Collection[str] | None = None) -> None:
        for set_name, path in files.ontologies.items():
            lexicon = load_lexicon(set_name, path, self.lexicons.get(set_name), files.encoding)
            self.lexicons[set_name] = lexicon
            self._given.add(set_name)
            self.unannounced.append(set_name)
            if self._nlp is not None:
                self._nlp.meta.setdefault("ontologies", {})[set_name] = lexicon.meta["source"]
        chooser = SetChooser(self.lexicons, self._given, reported or self.sets or self.lexicons)
        synonyms, blocked = list(self.curation.synonyms), list(self.curation.blocked)
        added = self.curation.added
        for path in files.synonyms:
            rules, added = read_synonyms(path, chooser, added, files.encoding)
            synonyms += rules
        for path in files.block:
            added_ids = {concept_id for _, concept_id in added}
            blocked += read_blocked(path, self.lexicons, added_ids, files.encoding)
        self.curation = Curation(synonyms, blocked, added)

    def add_ontology(self, set_name: str, path: str | Path) -> None:
        """Compile an ontology file as the set `set_name`, in place of any that has that name."""
        self._add_files(UserFiles({set_name: Path(path)}, (), ()))
        if self.sets is not None and set_name not in self.sets:
            warnings.warn(
                f"{set_name!r} is not among this pipeline's `sets`, and will not be reported. "
                "To add it to the bundled pipeline, use load(ontologies=...).",
                stacklevel=2,
            )

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        ontologies: dict[str, Path] | None = None,
        lexicons: Path | None = None,
    ) -> None:
        """Add ontology files by set name, and every compiled lexicon of the folder `lexicons`."""
        if lexicons is not None:
            self.lexicons.update(read_lexicons(Path(lexicons)))
        if files := UserFiles.of(ontologies, None, None):
            self._add_files(files)
        self._check_ontologies()
        check_sets(self.sets or (), self.lexicons)

    def list_sets(self) -> list[str]:
        """Those that it looks for."""
        self._check_ontologies()
        return [name for name in self.lexicons if self.sets is None or name in self.sets]

    def annotate(self, docs: Sequence[Doc]) -> None:
        sets, texts = self.list_sets(), [get_tokens(doc) for doc in docs]
        found = self.dictionary.match(texts, sets)
        register_extensions()
        for doc, tokens, mentions in zip(docs, texts, found):
            write_group(doc, self._curate(tokens, mentions, sets), MATCHER, sets)

    def _curate(self, tokens: Tokens, mentions: list[Mention], sets: list[str]) -> list[Mention]:
        mentions = self.curation.drop_blocked(tokens.text, mentions, self.lexicons, promote=True)
        if synonyms := self.curation.find_synonyms(tokens, sets, self.lexicons):
            taken = {(mention.fragments, mention.set) for mention in synonyms}
            return synonyms + [m for m in mentions if (m.fragments, m.set) not in taken]
        return mentions

    def _check_ontologies(self) -> None:
        self.read_files()
        if not self.lexicons:
            raise InputError(
                f"{self.name!r} has no ontology. Call its add_ontology(NAME, FILE), or set "
                "`ontologies` in its config."
            )

    def _split(self) -> tuple[dict[str, Any], list[Lexicon]]:
        """Sets can share a lexicon, which is saved once."""
        self.read_files()
        distinct = list(dict.fromkeys(self.lexicons.values()))
        numbers = {name: distinct.index(lexicon) for name, lexicon in self.lexicons.items()}
        cfg: dict[str, Any] = {"format_version": FORMAT_VERSION, "lexicons": numbers}
        rules = {"synonyms": self.curation.synonyms, "blocked": self.curation.blocked}
        if any(rules.values()):
            cfg |= {key: [*map(list, some)] for key, some in rules.items()}
            cfg["format_version"] = CURATED_VERSION
        if self.curation.added:
            cfg["added"] = [[*key, name] for key, name in self.curation.added.items()]
            cfg["format_version"] = ADDED_VERSION
        return cfg, distinct

    def _join(self, cfg: Mapping[str, Any], read: Callable[[int], Lexicon], source: object) -> Self:
        check_format_version(cfg.get("format_version"), ADDED_VERSION, str(source))
        synonyms, blocked = (starmap(Rule, cfg.get(key, ())) for key in ("synonyms", "blocked"))
        added = {(set_name, i): name for set_name, i, name in cfg.get("added", ())}
        self.curation, self._unread, self.unannounced = Curation(synonyms, blocked, added), [], []
        distinct = {number: read(number) for number in set(cfg["lexicons"].values())}
        self.lexicons = {name: distinct[number] for name, number in cfg["lexicons"].items()}
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        cfg, lexicons = self._split()
        return srsly.msgpack_dumps([cfg, [lexicon.to_bytes() for lexicon in lexicons]])

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        cfg, lexicons = srsly.msgpack_loads(bytes_data)
        return self._join(cfg, lambda number: Lexicon(lexicons[number]), self.name)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        folder = Path(path)
        folder.mkdir(parents=True, exist_ok=True)
        cfg, lexicons = self._split()
        for number, lexicon in enumerate(lexicons):
            lexicon.to_disk(folder / f"{number}{SUFFIX}")
        srsly.write_json(folder / "cfg", cfg)
        seal(folder, self.name, self._nlp.vocab if self._nlp else None)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        folder = Path(path)
        check_seal(folder, self.name)
        with naming_damage(file := folder / "cfg"):
            cfg = srsly.read_json(file)
            return self._join(cfg, lambda n: Lexicon.from_disk(folder / f"{n}{SUFFIX}"), file)


def read_lexicons(folder: Path) -> dict[str, Lexicon]:
    """The compiled lexicons of a folder, by set."""
    lexicons = [Lexicon.from_disk(path) for path in sorted(folder.glob(f"*{SUFFIX}"))]
    if not lexicons:
        raise InputError(f"{folder}: no *{SUFFIX} file. `spacy project run lexicons` makes them.")
    return {name: lexicon for lexicon in lexicons for name in lexicon.sets}


def find_matcher(nlp: Language) -> OntologyMatcher | None:
    """The pipeline's matcher, enabled or not."""
    return next((pipe for _, pipe in nlp.components if isinstance(pipe, OntologyMatcher)), None)
