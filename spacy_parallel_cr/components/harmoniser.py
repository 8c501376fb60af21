"""Merges what the three parallel components found into concept mentions."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import dropwhile
from pathlib import Path
from typing import Any, Self

import srsly
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example

from ..errors import InputError, check_format_version, check_sets
from ..mentions import (
    ID_TAGGER,
    MATCHER,
    SPAN_TAGGER,
    Mention,
    get_mentions,
    get_sets,
    group_by_set,
    set_entities,
    set_mentions,
)
from ..text.tokenizer import get_tokens
from .evidence import read_id_evidence, read_span_evidence
from .loading import BUNDLED, load_pipeline, pipeline_from_bytes, select_sets
from .matcher import OntologyMatcher, find_matcher
from .strategies import STRATEGIES, Votes, harmonise, keep_best_hits
from .tagger import Tagger

FORMAT_VERSION = 1
DEFAULT_STRATEGY = "spans-first"
SOURCES = (MATCHER, SPAN_TAGGER, ID_TAGGER)


class Harmoniser(Pipe):
    """Writes every mention to `doc.spans["concepts"]`, and their flat view to `doc.ents`.

    On a Doc that none of the three components has seen, it runs the bundled pipeline.
    """

    def __init__(
        self,
        nlp: Language,
        name: str = "harmoniser",
        *,
        sets: Sequence[str] | None = None,
        strategy: str | Mapping[str, str] | None = None,
        scorer: Callable | None = None,
    ) -> None:
        self.nlp = nlp
        self.name = name
        self.sets = sets
        self.strategy = strategy
        self.scorer = scorer
        for chosen in [strategy] if isinstance(strategy, str) else (strategy or {}).values():
            if chosen not in STRATEGIES:
                raise InputError(f"Unknown strategy {chosen!r}. Choose from {list(STRATEGIES)}.")
        # Each set's best strategy. Until it is calibrated, the bundled pipeline's are used.
        self.calibration: dict[str, str] | None = None
        self._inner: Language | None = None

    def __call__(self, doc: Doc) -> Doc:
        if any(key in doc.spans for key in SOURCES):
            mentions, sets = self._harmonise(doc)
        else:
            self._check_order()
            inner = self._get_inner()
            annotated = inner(get_tokens(doc).to_doc(inner.vocab))
            mentions, sets = get_mentions(annotated), get_sets(annotated) or []
        set_mentions(doc, mentions, sets=sets)
        set_entities(doc)
        return doc

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        if self.scorer is None:
            return {}
        matcher = find_matcher(self._inner or self.nlp)
        return self.scorer(examples, hierarchies=matcher.lexicons if matcher else {})

    def _check_order(self) -> None:
        following = dropwhile(lambda entry: entry[1] is not self, self.nlp.pipeline)
        for name, pipe in following:
            if isinstance(pipe, Tagger | OntologyMatcher):
                raise InputError(f"Put {name!r} before {self.name!r} in the pipeline.")

    def _harmonise(self, doc: Doc) -> tuple[list[Mention], list[str]]:
        if MATCHER not in doc.spans and ID_TAGGER not in doc.spans:
            raise InputError(
                "The span tagger finds spans, but nothing in this pipeline supplies IDs. Put an "
                f"{MATCHER!r} or an {ID_TAGGER!r} before {self.name!r}."
            )
        spans, ids = read_span_evidence(doc), read_id_evidence(doc)
        matches = group_by_set(get_mentions(doc, MATCHER))
        matched_sets = get_sets(doc, MATCHER) or list(matches)
        sets = list(dict.fromkeys([*matched_sets, *(ids.sets if ids else ())]))
        if self.sets is not None:
            check_sets(self.sets, sets)
            sets = list(self.sets)
        mentions = []
        for name in sets:
            votes = Votes(name, get_tokens(doc), matches[name], spans, ids)
            has_spans, has_ids = (bool(tagger and name in tagger.sets) for tagger in (spans, ids))
            if has_spans and has_ids and name in matched_sets:
                mentions += harmonise(votes, self._choose_strategy(name))
            elif has_spans or has_ids:
                mentions += harmonise(votes, "ids-only" if has_ids else "spans-only")
            else:
                mentions += keep_best_hits(votes)
        return self._name_by_ontology(mentions), sets

    def _name_by_ontology(self, mentions: list[Mention]) -> list[Mention]:
        matcher = find_matcher(self.nlp)
        lexicons = matcher.lexicons if matcher else {}
        names = {
            (name, concept_id): lexicons[name].name(concept_id)
            for name, concept_id in {(m.set, m.id) for m in mentions}
            if name in lexicons
        }
        return [m._replace(name=names.get((m.set, m.id)) or m.name) for m in mentions]

    def _choose_strategy(self, set_name: str) -> str:
        if isinstance(self.strategy, str):
            return self.strategy
        chosen = (self.strategy or {}).get(set_name)
        return chosen or self._get_calibration().get(set_name, DEFAULT_STRATEGY)

    def _get_calibration(self) -> dict[str, str]:
        if self.calibration is None:
            self._restore(srsly.read_json(BUNDLED / "harmoniser" / "cfg"), BUNDLED)
        return self.calibration or {}

    def _get_inner(self) -> Language:
        if self._inner is None:
            self._adopt(load_pipeline(BUNDLED))
        return self._inner  # type: ignore[return-value]

    def _adopt(self, inner: Language) -> None:
        if self.sets is not None:
            select_sets(inner, self.sets)
        for _, pipe in inner.pipeline:
            if isinstance(pipe, Harmoniser):
                pipe.strategy = self.strategy
        self._inner = inner

    def _stands_alone(self) -> bool:
        return not any(
            isinstance(pipe, Tagger | OntologyMatcher) for _, pipe in self.nlp.components
        )

    def _describe(self) -> dict[str, Any]:
        calibration = (
            self.calibration if isinstance(self.strategy, str) else self._get_calibration()
        )
        return {"format_version": FORMAT_VERSION, "calibration": calibration}

    def _restore(self, cfg: Any, source: object) -> None:
        check_format_version(cfg.get("format_version"), FORMAT_VERSION, str(source))
        self.calibration = cfg["calibration"]

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        inner = self._get_inner() if self._stands_alone() else None
        saved = inner and [inner.config.to_str(), inner.to_bytes()]
        return srsly.msgpack_dumps([self._describe(), saved])

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        cfg, inner = srsly.msgpack_loads(bytes_data)
        self._restore(cfg, self.name)
        if inner:
            self._adopt(pipeline_from_bytes(*inner))
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        folder = Path(path)
        folder.mkdir(parents=True, exist_ok=True)
        srsly.write_json(folder / "cfg", self._describe())
        if self._stands_alone():
            self._get_inner().to_disk(folder / "pipeline")

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        folder = Path(path)
        self._restore(srsly.read_json(folder / "cfg"), folder)
        if (folder / "pipeline").exists():
            self._adopt(load_pipeline(folder / "pipeline"))
        return self
