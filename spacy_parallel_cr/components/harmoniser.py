"""Merges what the three parallel components found into concept mentions."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import dropwhile, groupby, takewhile
from pathlib import Path
from typing import Any, Self, cast

import srsly
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..errors import InputError, check_format_version, check_sets
from ..io.atomic import write_file
from ..io.spans import get_attributes, get_mentions, get_sets, get_yielding, report_mentions
from ..linking.curation import give_way
from ..linking.engine import Engine
from ..linking.explanation import Verdict, settle
from ..linking.scorer import CandidateScorer
from ..linking.strategies import (
    BEST_FIXED,
    LEARNED,
    STRATEGIES,
    UNCALIBRATED_STRATEGY,
    Votes,
    apply_strategy,
    follow_ontology,
)
from ..mentions import (
    CONCEPTS,
    HARMONISER,
    ID_TAGGER,
    MATCHER,
    SOURCES,
    SPAN_TAGGER,
    Attributes,
    Found,
    Mention,
    group_by_set,
)
from ..resolve.variants import VARIANT
from ..text.tokenizer import get_tokens
from .batch_pipe import BatchPipe
from .evidence import describe_layout, read_tagged
from .files import UserFiles
from .loading import (
    BUNDLED,
    add_files,
    expand_groups,
    list_classes,
    list_default_sets,
    load_pipeline,
    pipeline_from_bytes,
    read_bundled_roles,
    select_sets,
)
from .matcher import OntologyMatcher, find_matcher
from .roles import Roles, find_taxa, find_unlinked
from .tagger import Tagger
from .vectors import drop_vectors

FORMAT_VERSION = 1
# With roles, which a release that reads version 1 would ignore.
ROLES_VERSION = 2


class Harmoniser(BatchPipe):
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
    ) -> None:
        self.nlp = nlp
        self.name = name
        self.sets = files.extend_sets(sets) if files else sets
        self.strategy = strategy
        self.threshold = threshold
        self.classes = classes
        self.spans_key = spans_key
        self.overwrite = overwrite
        self.conventions = conventions
        self.scorer = scorer
        self.check_settings()
        # Until these are trained, the bundled pipeline's are used.
        self._roles: Roles | None = None
        self.calibration: dict[str, str] | None = None
        self.learned: CandidateScorer | None = None
        self._inner: Language | None = None
        # Standing alone, it keeps the files for the inner pipeline.
        self._files = files if self.stands_alone() else None
        if files and not self._files:
            add_files(nlp, files, files.can_wait(nlp))
        elif files and not files.can_wait(nlp):
            self.get_inner()

    def check_settings(self) -> None:
        """It also hands the conventions to the matcher."""
        known = [LEARNED, BEST_FIXED, *STRATEGIES]
        for chosen in [self.strategy] if isinstance(self.strategy, str) else self.strategy.values():
            if chosen not in known:
                raise InputError(f"Unknown strategy {chosen!r}. Choose from {', '.join(known)}.")
        if self.threshold is not None and not (
            isinstance(self.threshold, int | float) and 0 <= self.threshold <= 1
        ):
            raise InputError(f"The threshold is {self.threshold!r}. Give a number from 0 to 1.")
        if self.spans_key in ("", *SOURCES):
            raise InputError(f"The spans_key {self.spans_key!r} is not free. Choose another.")
        if self.conventions is not None and (matcher := find_matcher(self.nlp)):
            matcher.follow(self.conventions)

    @property
    def roles(self) -> Roles:
        """The bundled ones apply only beside all of the bundled sets."""
        if self._roles is not None:
            return self._roles
        bundled, matcher = read_bundled_roles(), find_matcher(self.nlp)
        named = {name for sets in bundled.groups.values() for name in sets} - {VARIANT}
        return bundled if matcher and named <= matcher.lexicons.keys() else Roles()

    @roles.setter
    def roles(self, roles: Roles) -> None:
        self._roles = roles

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
        return working.roles.list_attributes(expand_groups(working.nlp, sets), matcher.lexicons)

    def _get_working(self) -> "Harmoniser":
        if not self.stands_alone():
            return self
        return cast(Harmoniser, self.get_inner().get_pipe(HARMONISER))

    @property
    def is_learned(self) -> bool:
        return self.strategy == LEARNED

    def annotate(self, docs: Sequence[Doc]) -> None:
        if self._files and not self.stands_alone():
            raise InputError(
                f"{self.name!r} was given files before the pipeline had its other components. "
                "Add it last."
            )
        # A fixed strategy can work on span groups that were made elsewhere.
        reads_groups = not self.is_learned or not self.stands_alone()
        is_last = not any(isinstance(pipe, Tagger) for _, pipe in self._list_following())
        for groups, run in groupby(docs, _describe_groups):
            alike = list(run)
            results = self._harmonise(alike) if groups and reads_groups else self._run_inner(alike)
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
        (found,) = self._harmonise([doc], verdicts)
        return settle(verdicts, found.mentions)

    def _run_inner(self, docs: Sequence[Doc]) -> Iterator[Found]:
        self._check_order()
        inner = self.get_inner()
        self._configure(inner)
        for annotated in inner.pipe(get_tokens(doc).to_doc(inner.vocab) for doc in docs):
            readers = get_mentions, get_sets, get_attributes, get_yielding
            yield Found._make(read(annotated) for read in readers)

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

    def _harmonise(
        self, docs: Sequence[Doc], verdicts: list[Verdict] | None = None
    ) -> Iterator[Found]:
        """Each Doc's mentions and sets. All have span groups for the same sets."""
        matcher = find_matcher(self.nlp) or OntologyMatcher()
        matched, (linked, sets, classes) = _list_sets(docs[0], MATCHER), self._choose_sets(docs[0])
        learned = [
            name
            for name in linked
            if self._get_strategy(name) == LEARNED and name in matched and name in matcher.labels
        ]
        others = [name for name in linked if name not in learned]
        by_doc: list[list[Mention]] = [[] for _ in docs]
        if learned:
            engine = Engine(self._get_learned(), matcher.dictionary, learned, self.threshold)
            by_doc = engine.link([read_tagged(doc) for doc in docs], verdicts)
        if verdicts:
            verdicts[:] = [verdict for verdict in verdicts if verdict.set in sets]
        roles = self.roles
        yielding = [name for name in roles.yielding_sets if name in sets + classes]
        for doc, mentions in zip(docs, by_doc):
            tagged = get_mentions(doc, SPAN_TAGGER) if classes else []
            found = self._apply_rules(doc, others, matched, matcher) if others else []
            mentions += self._keep_likely([*found, *(m for m in tagged if m.set in classes)])
            attributes: Attributes = {}
            if roles.list_needs(sets):
                around = self._curate(doc, mentions, linked)
                variants, attributes = roles.read_variants(read_tagged(doc), doc.text, around)
                mentions = [m for m in mentions if m.set in sets + classes]
                mentions += self._keep_likely(variants)
            for name in filter(sets.__contains__, roles.open_sets):
                mentions += self._keep_likely(find_unlinked(read_tagged(doc), name, mentions))
            mentions = self._curate(doc, mentions, sets)
            attributes = {**attributes, **find_taxa(mentions, matcher.lexicons)}
            yield Found(mentions, sets + classes, attributes, yielding)

    def _keep_likely(self, mentions: Iterable[Mention]) -> list[Mention]:
        return [mention for mention in mentions if mention.score >= (self.threshold or 0)]

    def _choose_sets(self, doc: Doc) -> tuple[list[str], list[str], list[str]]:
        """The sets to link, those to report with IDs, and the classes to report without."""
        if MATCHER not in doc.spans and ID_TAGGER not in doc.spans:
            raise InputError(
                "The span tagger finds spans, but nothing in this pipeline supplies IDs. Put an "
                f"{MATCHER!r} or an {ID_TAGGER!r} before {self.name!r}."
            )
        matcher = find_matcher(self.nlp) or OntologyMatcher()
        matcher.check_conventions()
        linkable = list(dict.fromkeys([*_list_sets(doc, MATCHER), *_list_sets(doc, ID_TAGGER)]))
        sets = linkable + [VARIANT] * any(name in linkable for name in self.roles.variant_context)
        if not isinstance(self.strategy, str):
            check_sets(self.strategy, {*sets, *matcher.labels})
        classes = []
        if self.sets is not None:
            wanted = expand_groups(self.nlp, self.sets)
            # What the matcher does not look for may still be a class of the span tagger.
            known = {*sets, *list_classes(self.nlp)}
            if idle := [name for name in wanted if name in matcher.labels and name not in known]:
                raise InputError(
                    f"{self.name!r} is to report {', '.join(idle)}, which the components before it "
                    "do not look for. Add that to their `sets`, or to those of `load`."
                )
            check_sets(wanted, {*sets, *_list_sets(doc, SPAN_TAGGER)})
            classes = [name for name in wanted if name not in sets]
            sets = [name for name in wanted if name in sets]
        if self.classes:
            classes += [name for name in list_classes(self.nlp) if name not in sets + classes]
        needed = dict.fromkeys([*sets, *self.roles.list_needs(sets)])
        return [name for name in needed if name in linkable], sets, classes

    def _curate(self, doc: Doc, mentions: list[Mention], sets: list[str]) -> list[Mention]:
        matcher = find_matcher(self.nlp)
        if matcher is None and (self._files or self._inner):
            matcher = find_matcher(self.get_inner())
        if matcher is None:
            return mentions
        tokens, curation = get_tokens(doc), matcher.curation
        mentions = curation.drop_blocked(tokens.text, mentions, matcher.lexicons)
        return give_way(mentions, curation.find_synonyms(tokens, sets, matcher.lexicons))

    def _apply_rules(
        self, doc: Doc, sets: list[str], matched: list[str], matcher: OntologyMatcher
    ) -> list[Mention]:
        tagged, matches = read_tagged(doc), group_by_set(get_mentions(doc, MATCHER))
        mentions: list[Mention] = []
        for name in sets:
            strategy = self._get_strategy(name)
            if strategy not in STRATEGIES:
                strategy = self._get_calibration().get(name, UNCALIBRATED_STRATEGY)
            found = apply_strategy(Votes(name, tagged, matches[name]), strategy, name in matched)
            mentions += follow_ontology(found, matcher.lexicons.get(name))
        return mentions

    def _get_strategy(self, set_name: str) -> str:
        chosen = self.strategy
        return chosen if isinstance(chosen, str) else chosen.get(set_name, LEARNED)

    def _get_calibration(self) -> dict[str, str]:
        if self.calibration is None:
            self.calibration = cast(Any, srsly.read_json(BUNDLED / HARMONISER / "cfg"))[
                "calibration"
            ]
        return self.calibration or {}

    def _get_learned(self) -> CandidateScorer:
        if self.learned is None:
            self.learned = CandidateScorer.from_disk(BUNDLED / HARMONISER / LEARNED)
        return self.learned

    def get_inner(self) -> Language:
        if self._inner is None:
            inner = load_pipeline(BUNDLED)
            if self._files:
                add_files(inner, self._files)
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
                pipe.check_settings()

    def stands_alone(self) -> bool:
        pipes = (pipe for _, pipe in self.nlp.components)
        return not any(isinstance(pipe, Tagger | OntologyMatcher) for pipe in pipes)

    def _gather(self) -> tuple[dict[str, Any], CandidateScorer | None, Language | None]:
        """What to save: all that this harmoniser uses, the bundled pipeline's parts included."""
        inner = self.get_inner() if self.stands_alone() else self._inner
        if not self.stands_alone() and not any(self.strategy == name for name in STRATEGIES):
            self._get_calibration()
            self._get_learned()
        cfg = {"format_version": FORMAT_VERSION, "calibration": self.calibration}
        if self.roles != Roles():
            cfg |= {"format_version": ROLES_VERSION, "roles": asdict(self.roles)}
        return cfg, self.learned, inner

    def _restore(self, cfg: Any, source: object) -> None:
        check_format_version(cfg.get("format_version"), ROLES_VERSION, str(source))
        self.roles = Roles(**cfg.get("roles", {}))
        self.calibration = cfg["calibration"]

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        cfg, learned, inner = self._gather()
        saved = inner and [inner.config.to_str(), inner.to_bytes()]
        return srsly.msgpack_dumps([cfg, learned and learned.to_bytes(), saved])

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        cfg, learned, inner = srsly.msgpack_loads(bytes_data)
        self._restore(cfg, self.name)
        self._files = None
        self.learned = learned and CandidateScorer(learned)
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
        if inner:
            inner.to_disk(folder / "pipeline")

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        folder = Path(path)
        cfg: Any = srsly.read_json(folder / "cfg")
        self._restore(cfg, folder)
        self._files = None
        self.learned = CandidateScorer.from_disk(folder / LEARNED) if cfg[LEARNED] else None
        if cfg["pipeline"]:
            self._inner = load_pipeline(folder / "pipeline")
        return self


def _describe_groups(doc: Doc) -> list[object]:
    present = (key for key in SOURCES if key in doc.spans)
    return [(key, _list_sets(doc, key), describe_layout(doc, key)) for key in present]


def _list_sets(doc: Doc, key: str) -> list[str]:
    listed = get_sets(doc, key)
    return list(group_by_set(get_mentions(doc, key))) if listed is None else listed
