"""Which ontology names does the text contain?"""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
import srsly
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example

from ..arrays import Array, first_of_runs
from ..errors import InputError, check_format_version, check_sets
from ..mentions import MATCHER, Mention, set_mentions
from ..ontology.compiler import load_lexicon
from ..ontology.lexicon import SUFFIX, Lexicon
from ..ontology.matching import Hits, Level, find_hits
from ..text.keys import TextKeys
from ..text.tokenizer import Tokens, get_tokens

FORMAT_VERSION = 1


class OntologyMatcher(Pipe):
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
    ) -> None:
        self.name = name
        self.sets = sets
        self.scorer = scorer
        self.lexicons: dict[str, Lexicon] = {}
        self._stop_keys = np.array([_spelling_key(word) for word in stop_words], np.uint64)

    @property
    def labels(self) -> tuple[str, ...]:
        """The annotation sets that have an ontology."""
        return tuple(self.lexicons)

    def add_ontology(self, set_name: str, path: str | Path) -> None:
        """Compile an ontology file as the set `set_name`, in place of any that has that name."""
        self.lexicons[set_name] = load_lexicon(set_name, Path(path))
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
        for set_name, path in (ontologies or {}).items():
            self.lexicons[set_name] = load_lexicon(set_name, Path(path))
        self._check_ontologies()
        check_sets(self.sets or (), self.lexicons)

    def __call__(self, doc: Doc) -> Doc:
        self._check_ontologies()
        tokens = get_tokens(doc)
        sets = [name for name in self.lexicons if self.sets is None or name in self.sets]
        mentions = [mention for name in sets for mention in self._match(tokens, name)]
        set_mentions(doc, mentions, MATCHER, sets=sets)
        return doc

    def find_hits(self, tokens: Tokens, set_name: str) -> Hits:
        """The set's hits at every level, without the stop words."""
        lexicon = self.lexicons[set_name]
        hits = find_hits(tokens, lexicon)
        stopped = self.is_stopped(tokens.keys, hits.starts, hits.ends)
        return hits.take(lexicon.in_set(set_name, hits.concepts) & ~stopped)

    def is_stopped(self, keys: TextKeys, starts: Array, ends: Array) -> Array:
        if not len(self._stop_keys):
            return np.zeros(len(starts), bool)
        return np.isin(keys.spelling(starts, ends), self._stop_keys)

    def _match(self, tokens: Tokens, set_name: str) -> Iterator[Mention]:
        lexicon = self.lexicons[set_name]
        hits = self.find_hits(tokens, set_name)
        hits = hits.take(hits.levels <= Level.SPELLING)
        hits = hits.take(np.lexsort([-hits.scores, hits.ends, hits.starts]))
        concepts, scores = hits.concepts.tolist(), hits.scores.astype(float).round(4).tolist()
        labels = {concept: lexicon.label(set_name, concept) for concept in sorted(set(concepts))}
        firsts = np.flatnonzero(first_of_runs(hits.starts, hits.ends))
        starts, ends = tokens.starts[hits.starts[firsts]], tokens.ends[hits.ends[firsts] - 1]
        bounds = pairwise([*firsts.tolist(), len(concepts)])
        for fragment, (first, end) in zip(zip(starts.tolist(), ends.tolist()), bounds):
            others = tuple([(labels[concepts[i]][0], scores[i]) for i in range(first + 1, end)])
            concept_id, name = labels[concepts[first]]
            yield Mention(
                (fragment,), set_name, concept_id, name, scores[first], (MATCHER,), others
            )

    def _check_ontologies(self) -> None:
        if not self.lexicons:
            raise InputError(
                f"{self.name!r} has no ontology. Call its add_ontology(NAME, FILE), or set "
                f"`ontologies` under [initialize.components.{self.name}] in the config."
            )

    def _split(self) -> tuple[dict[str, Any], list[Lexicon]]:
        """Sets can share a lexicon, which is saved once."""
        distinct = list(dict.fromkeys(self.lexicons.values()))
        numbers = {name: distinct.index(lexicon) for name, lexicon in self.lexicons.items()}
        return {"format_version": FORMAT_VERSION, "lexicons": numbers}, distinct

    def _join(self, cfg: Mapping[str, Any], read: Callable[[int], Lexicon], source: object) -> Self:
        check_format_version(cfg.get("format_version"), FORMAT_VERSION, str(source))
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

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        folder = Path(path)
        cfg = srsly.read_json(folder / "cfg")
        return self._join(cfg, lambda n: Lexicon.from_disk(folder / f"{n}{SUFFIX}"), folder)


def read_lexicons(folder: Path) -> dict[str, Lexicon]:
    """The compiled lexicons of a folder, by set."""
    lexicons = [Lexicon.from_disk(path) for path in sorted(folder.glob(f"*{SUFFIX}"))]
    if not lexicons:
        raise InputError(f"{folder}: no *{SUFFIX} file. `spacy project run lexicons` makes them.")
    return {name: lexicon for lexicon in lexicons for name in lexicon.sets}


def find_matcher(nlp: Language) -> OntologyMatcher | None:
    """The pipeline's matcher, enabled or not."""
    return next((pipe for _, pipe in nlp.components if isinstance(pipe, OntologyMatcher)), None)


def _spelling_key(text: str) -> int:
    tokens = Tokens(text)
    return int(tokens.keys.spelling(np.array([0]), np.array([len(tokens)]))[0])
