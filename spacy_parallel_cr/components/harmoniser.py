"""The component that reports mentions: how it runs, alone or after the others, and is saved."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import dropwhile, groupby, takewhile
from pathlib import Path
from typing import Any, Self, cast

import srsly
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..errors import InputError, check_format_version, naming_damage
from ..io.atomic import write_file
from ..io.spans import (
    get_attributes,
    get_mentions,
    get_sets,
    get_yielding,
    register_extensions,
    report_mentions,
)
from ..linking.explanation import Verdict, settle
from ..linking.scorer import BASE, CandidateScorer
from ..linking.strategies import (
    LEARNED,
    STRATEGIES,
)
from ..mentions import (
    CONCEPTS,
    HARMONISER,
    SECTION,
    SENTENCE,
    SOURCES,
    XREFS,
    Found,
)
from ..text.tokenizer import get_tokens
from .direct import annotate_directly, needs_no_doc
from .evidence import Read, describe_layout, list_group_sets
from .files import UserFiles
from .loading import (
    BUNDLED,
    add_files,
    expand_groups,
    list_classes,
    list_default_sets,
    load_pipeline,
    pipeline_from_bytes,
    select_sets,
)
from .matcher import OntologyMatcher, find_matcher
from .merger import Merger
from .narrowing import Ids
from .roles import Roles
from .saving import check_seal, seal
from .tagger import Tagger
from .tunings import Tunings
from .vectors import drop_vectors

FORMAT_VERSION = 1
# With roles, which a release that reads version 1 would ignore.
ROLES_VERSION = 2
# With a base scorer.
BASE_VERSION = 3
# With what `train --base` has learned.
TUNED_VERSION = 4


class Harmoniser(Merger):
    """Writes every mention to `doc.spans[spans_key]`, and their flat view to `doc.ents`.

    Without the three components, it runs the bundled pipeline.
    """

    def __init__(
        self,
        nlp: Language,
        name: str = HARMONISER,
        *,
        sets: Sequence[str] | None = None,
        strategy: str | Mapping[str, str] = LEARNED,
        threshold: float | None = None,
        classes: bool = False,
        spans_key: str = CONCEPTS,
        overwrite: bool = False,
        conventions: str | None = None,
        scorer: Callable | None = None,
        files: UserFiles | None = None,
        nested: bool = False,
        under: Ids = None,
        not_under: Ids = None,
        xrefs: Ids = None,
        sentences: bool = False,
    ) -> None:
        super().__init__(
            nlp,
            name,
            sets=files.extend_sets(sets) if files else sets,
            strategy=strategy,
            threshold=threshold,
            classes=classes,
            spans_key=spans_key,
            conventions=conventions,
            nested=nested,
            under=under,
            not_under=not_under,
            xrefs=xrefs,
            sentences=sentences,
        )
        self.overwrite = overwrite
        self.scorer = scorer
        self._inner: Language | None = None
        # Standing alone, it keeps the files for the inner pipeline.
        self._files = files if self.stands_alone() else None
        if files and not self._files:
            add_files(nlp, files, files.can_wait(nlp), sets=self.sets)
        elif files and not files.can_wait(nlp):
            self.get_inner()

    @property
    def labels(self) -> tuple[str, ...]:
        """The annotation sets that it reports."""
        working = self._inner if self.stands_alone() else self.nlp
        sets = (
            list_default_sets(working) if self.sets is None else expand_groups(working, self.sets)
        )
        waiting = self._files.ontologies if self._files else ()
        classes = list_classes(working) if self.classes else ()
        return tuple(dict.fromkeys([*sets, *waiting, *classes]))

    @property
    def attribute_names(self) -> list[str]:
        """The attributes that its mentions may have."""
        working = self._get_working()
        matcher = find_matcher(working.nlp) or OntologyMatcher()
        sets = list_default_sets(working.nlp) if self.sets is None else self.sets
        names = working.roles.list_attributes(expand_groups(working.nlp, sets), matcher.lexicons)
        return names + [XREFS] * bool(self.xrefs) + [SENTENCE, SECTION] * self.sentences

    def _get_working(self) -> "Harmoniser":
        if not self.stands_alone():
            return self
        return cast(Harmoniser, self.get_inner().get_pipe(HARMONISER))

    def annotate(self, docs: Sequence[Doc]) -> None:
        if self._files and not self.stands_alone():
            raise InputError(
                f"{self.name!r} was given files before the pipeline had its other components. "
                "Add it last."
            )
        # A fixed strategy can work on span groups that were made elsewhere.
        reads_groups = not self.is_learned or not self.stands_alone()
        is_last = not any(isinstance(pipe, Tagger) for _, pipe in self._list_following())
        register_extensions()
        for groups, run in groupby(docs, _describe_groups):
            alike = list(run)
            results = (
                self.merge(list(map(Read.of, alike)))
                if groups and reads_groups
                else self._run_inner(alike)
            )
            for doc, found in zip(alike, results):
                report_mentions(doc, found, self.spans_key, self.name, overwrite=self.overwrite)
                # A disabled tagger leaves its vectors unread.
                if is_last:
                    drop_vectors(doc)

    def explain(self, doc: Doc) -> list[Verdict]:
        """What became of each candidate, in a Doc that the pipeline has annotated."""
        if self.stands_alone():
            self._configure(inner := self.get_inner())
            return self._get_working().explain(inner(doc.text))
        verdicts: list[Verdict] = []
        (found,) = self.merge([Read.of(doc)], verdicts)
        return settle(verdicts, found.mentions, self.tunings if self.is_learned else ())

    def _run_inner(self, docs: Sequence[Doc]) -> Iterator[Found]:
        self._check_order()
        inner = self.get_inner()
        self._configure(inner)
        texts = list(map(get_tokens, docs))
        if needs_no_doc(inner):
            return annotate_directly(inner, texts)
        annotated = inner.pipe(tokens.to_doc(inner.vocab) for tokens in texts)
        readers = get_mentions, get_sets, get_attributes, get_yielding
        return (Found._make(read(doc) for read in readers) for doc in annotated)

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        if self.scorer is None:
            return {}
        matcher = find_matcher(self._inner or self.nlp)
        settings: dict[str, Any] = {"hierarchies": matcher.lexicons if matcher else {}}
        if self.spans_key != CONCEPTS:
            settings["spans_key"] = self.spans_key
        scores = self.scorer(examples, **settings)
        if any(isinstance(pipe, Harmoniser) for _, pipe in self._list_preceding()):
            return scores
        # The first harmoniser has the names that training weighs, and `spacy evaluate` prints.
        renamed = {f"{self.spans_key}_": f"{CONCEPTS}_"}
        metas = map(self.nlp.get_pipe_meta, self.nlp.pipe_names)
        if not any("ents_f" in (meta.default_score_weights or ()) for meta in metas):
            renamed[f"spans_{self.spans_key}_"] = "ents_"
        for old, new in renamed.items():
            scores |= {new + k.removeprefix(old): v for k, v in scores.items() if k.startswith(old)}
        return scores

    def _list_preceding(self) -> Iterable[tuple[str, Any]]:
        return takewhile(lambda entry: entry[1] is not self, self.nlp.pipeline)

    def _list_following(self) -> Iterable[tuple[str, Any]]:
        return dropwhile(lambda entry: entry[1] is not self, self.nlp.pipeline)

    def _check_order(self) -> None:
        for name, pipe in self._list_following():
            if isinstance(pipe, Tagger | OntologyMatcher):
                raise InputError(f"Put {name!r} before {self.name!r} in the pipeline.")

    def _find_curator(self) -> OntologyMatcher | None:
        matcher = find_matcher(self.nlp)
        settings = self.nested, self.under, self.not_under, self.xrefs
        needs_ontologies = any(settings) and self.stands_alone()
        if matcher is None and (self._files or self._inner or needs_ontologies):
            return find_matcher(self.get_inner())
        return matcher

    def get_inner(self) -> Language:
        if self._inner is None:
            inner = load_pipeline(BUNDLED)
            if self._files:
                add_files(inner, self._files, sets=self.sets)
                self.nlp.meta["ontologies"] = inner.meta["ontologies"]
            self._inner = inner
        return self._inner

    def _configure(self, inner: Language) -> None:
        if self.sets is not None:
            select_sets(inner, self.sets)
        for _, pipe in inner.pipeline:
            if isinstance(pipe, Harmoniser):
                pipe.strategy, pipe.threshold = self.strategy, self.threshold
                pipe.classes, pipe.conventions = self.classes, self.conventions
                pipe.nested, pipe.under, pipe.not_under = self.nested, self.under, self.not_under
                pipe.xrefs, pipe.sentences = self.xrefs, self.sentences
                pipe.check_settings()

    def stands_alone(self) -> bool:
        pipes = (pipe for _, pipe in self.nlp.components)
        return not any(isinstance(pipe, Tagger | OntologyMatcher) for pipe in pipes)

    def _gather(self) -> tuple[dict[str, Any], CandidateScorer | None, Language | None]:
        """What to save: all that this harmoniser uses, the bundled pipeline's parts included."""
        inner = self.get_inner() if self.stands_alone() else self._inner
        if not self.stands_alone() and not any(self.strategy == name for name in STRATEGIES):
            self._get_calibration()
            matcher = find_matcher(self.nlp) or OntologyMatcher()
            is_adapted = self.get_learned().spec.is_adapter or self.tunings
            if is_adapted or any(map(self.is_untrained, matcher.labels)):
                self.get_base()
        cfg = {"format_version": FORMAT_VERSION, "calibration": self.calibration}
        if self.roles != Roles():
            cfg |= {"format_version": ROLES_VERSION, "roles": asdict(self.roles)}
        if self.base:
            cfg |= {"format_version": BASE_VERSION, BASE: True}
        if self.tunings:
            cfg |= {"format_version": TUNED_VERSION, "tunings": self.tunings.describe()}
        return cfg, self.learned, inner

    def _restore(self, cfg: Any, source: object) -> None:
        check_format_version(cfg.get("format_version"), TUNED_VERSION, str(source))
        self.tunings = Tunings.restore(cfg.get("tunings", {}))
        self.roles = Roles(**cfg.get("roles", {}))
        self.calibration = cfg["calibration"]

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        cfg, learned, inner = self._gather()
        saved = inner and [inner.config.to_str(), inner.to_bytes()]
        base = [self.base.to_bytes()] if self.base else []
        return srsly.msgpack_dumps([cfg, learned and learned.to_bytes(), *base, saved])

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        cfg, learned, *base, inner = srsly.msgpack_loads(bytes_data)
        self._restore(cfg, self.name)
        self._files = None
        self.learned = learned and CandidateScorer(learned)
        self.base = CandidateScorer(*base) if base else None
        if inner:
            self._inner = pipeline_from_bytes(*inner)
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        folder = Path(path)
        folder.mkdir(parents=True, exist_ok=True)
        cfg, learned, inner = self._gather()
        srsly.write_json(folder / "cfg", cfg | {LEARNED: bool(learned), "pipeline": bool(inner)})
        if learned:
            write_file([learned.to_bytes()], folder / LEARNED)
        if self.base:
            write_file([self.base.to_bytes()], folder / BASE)
        if inner:
            inner.to_disk(folder / "pipeline")
        seal(folder, self.name, self.nlp.vocab)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        folder = Path(path)
        check_seal(folder, self.name)
        with naming_damage(file := folder / "cfg"):
            cfg: Any = srsly.read_json(file)
            self._restore(cfg, file)
            has_learned, has_inner = cfg[LEARNED], cfg["pipeline"]
        self._files = None
        self.learned = CandidateScorer.from_disk(folder / LEARNED) if has_learned else None
        self.base = CandidateScorer.from_disk(folder / BASE) if cfg.get(BASE) else None
        if has_inner:
            self._inner = load_pipeline(folder / "pipeline")
        return self


def _describe_groups(doc: Doc) -> list[object]:
    present = (key for key in SOURCES if key in doc.spans)
    return [(key, list_group_sets(doc, key), describe_layout(doc, key)) for key in present]
