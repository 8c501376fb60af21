"""Merges what the three parallel components found into concept mentions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, cast

import srsly
from spacy.language import Language

from ..errors import InputError, check_sets
from ..linking.curation import give_way
from ..linking.dictionary import Dictionary
from ..linking.engine import Engine
from ..linking.evidence import Tagged
from ..linking.explanation import Verdict
from ..linking.nesting import find_nested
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
    HARMONISER,
    ID_TAGGER,
    MATCHER,
    SOURCES,
    SPAN_TAGGER,
    Attributes,
    Found,
    Mention,
    group_by_set,
    merge_attributes,
)
from ..ontology.branches import Branches, keep_wanted
from ..resolve.sentences import locate_mentions
from ..resolve.variants import VARIANT
from ..text.tokenizer import Tokens
from ..tuning.options import is_spare
from .batch_pipe import BatchPipe
from .cross_references import find_xrefs, parse_prefixes, warn_of_absent
from .evidence import Read
from .loading import (
    BUNDLED,
    expand_groups,
    list_classes,
    list_reported_sets,
    read_bundled_base,
    read_bundled_roles,
    read_bundled_scorer,
)
from .matcher import OntologyMatcher, find_matcher
from .narrowing import Ids, Narrowing, announce_files, narrow_ids
from .roles import Roles, find_taxa
from .span_tagger import list_spans
from .tunings import Tunings
from .unlinked import MIN_UNLINKED_SCORE, find_unlinked


class Merger(BatchPipe):
    """The harmoniser's settings and trained parts, and what they make of the others' findings."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        sets: Sequence[str] | None,
        strategy: str | Mapping[str, str],
        threshold: float | None,
        classes: bool,
        spans_key: str,
        conventions: str | None,
        nested: bool,
        under: Ids,
        not_under: Ids,
        xrefs: Ids,
        sentences: bool,
    ) -> None:
        self.nlp = nlp
        self.name = name
        self.sets = sets
        self.strategy = strategy
        self.threshold = threshold
        self.classes = classes
        self.spans_key = spans_key
        self.conventions = conventions
        self.nested = nested
        self.under, self.not_under = under, not_under
        self.xrefs, self.sentences = xrefs, sentences
        self._checked_prefixes: list[str] = []
        self._narrowing = Narrowing()
        self.check_settings()
        # Until these are trained, the bundled pipeline's are used.
        self._roles: Roles | None = None
        self.calibration: dict[str, str] | None = None
        self.learned: CandidateScorer | None = None
        self.base: CandidateScorer | None = None
        self.tunings = Tunings()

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
        parse_prefixes(self.xrefs)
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
    def is_learned(self) -> bool:
        return self.strategy == LEARNED

    def prepare(self) -> Mapping[str, Branches]:
        """Find the chosen branches by set, and tell the user once what their files hold."""
        branches: Mapping[str, Branches] = {}
        if self.nested or self.under or self.not_under:
            if (matcher := self._find_curator()) is None:
                raise InputError(
                    f"`nested`, `under` and `not_under` need an ontology. Put an {MATCHER!r} "
                    f"before {self.name!r}."
                )
            sets = list_reported_sets(self.nlp)
            branches = self._narrowing.choose(self.under, self.not_under, matcher, sets)
        if (prefixes := parse_prefixes(self.xrefs)) not in ([], self._checked_prefixes):
            self._checked_prefixes = prefixes
            lexicons = (self._find_curator() or OntologyMatcher()).lexicons
            sets = list_reported_sets(self.nlp)
            warn_of_absent(prefixes, (lexicons[name] for name in sets if name in lexicons))
        announce_files(self._find_curator(), branches)
        return branches

    def merge(
        self, texts: Sequence[Read], verdicts: list[Verdict] | None = None
    ) -> Iterator[Found]:
        """Each text's mentions and sets. All were read for the same sets."""
        matcher, curator = find_matcher(self.nlp) or OntologyMatcher(), self._find_curator()
        matched = texts[0].sets.get(MATCHER, [])
        linked, sets, classes = self._choose_sets(texts[0].sets)
        learned = [
            name
            for name in linked
            if self._get_strategy(name) == LEARNED and name in matched and name in matcher.labels
        ]
        others = [name for name in linked if name not in learned]
        branches = self.prepare()
        tuned = [
            s for s in sets + classes if s in self.tunings and self._get_strategy(s) == LEARNED
        ]
        by_text = self._link(texts, learned, tuned, matcher.dictionary.narrow(branches), verdicts)
        if verdicts:
            verdicts[:] = [verdict for verdict in verdicts if verdict.set in sets]
        roles, lexicons = self.roles, (curator or matcher).lexicons
        yielding = [name for name in roles.yielding_sets if name in sets + classes]
        # Without an ID, nothing says which branch a mention is in.
        open_sets = [name for name in roles.open_sets if name in sets and name not in branches]
        reads_variants, prefixes = bool(roles.list_needs(sets)), parse_prefixes(self.xrefs)
        curate = partial(self._curate, curator, branches)
        heard = [read.tagged for read in texts]
        variant_spans = list_spans(heard, [VARIANT]) if reads_variants else []
        sure_spans = list_spans(heard, open_sets, MIN_UNLINKED_SCORE) if open_sets else []
        inner = self._match_inner(texts, sets, branches)
        for number, (read, draft, matches) in enumerate(zip(texts, by_text, inner)):
            tokens = read.tagged.tokens
            mentions = [m for m in draft if not is_spare(m)] if tuned else draft
            tagged = read.list_mentions(SPAN_TAGGER, classes) if classes else []
            found = self._apply_rules(read, others, matcher, branches) if others else []
            mentions += self._keep_likely(found + tagged, tuned) if found or tagged else []
            attributes: Attributes = {}
            if reads_variants:
                # Genes are read untuned, so that a review of them changes no variant.
                around = curate(tokens, self._keep_likely(mentions), linked)
                variants, attributes = roles.read_variants(
                    read.tagged, variant_spans[number], around
                )
                mentions = [m for m in mentions if m.set in sets + classes]
                mentions += self._keep_likely(variants, tuned)
            for name, spans in group_by_set(sure_spans[number] if open_sets else ()).items():
                own = (m for m in mentions if m.set == name)
                mentions += self._keep_likely(find_unlinked(tokens, spans, own), tuned)
            if tuned:
                draft = [*(m for m in mentions if m.set in tuned), *filter(is_spare, draft)]
                known = matcher, self.get_base().usage, branches, self.threshold
                corrected = self.tunings.correct(tokens, draft, tuned, *known)
                mentions = [m for m in mentions if m.set not in tuned] + corrected
            mentions = curate(tokens, mentions, sets)
            if matches:
                mentions = mentions + self._keep_likely(find_nested(mentions, matches, lexicons))
            if mentions:
                attributes = merge_attributes(
                    attributes,
                    find_taxa(mentions, matcher.lexicons),
                    find_xrefs(mentions, lexicons, prefixes) if prefixes else {},
                    locate_mentions(tokens.text, mentions) if self.sentences else {},
                )
            yield Found(mentions, sets + classes, attributes, yielding)

    def _link(
        self,
        texts: Sequence[Read],
        sets: list[str],
        tuned: list[str],
        dictionary: Dictionary,
        verdicts: list[Verdict] | None,
    ) -> list[list[Mention]]:
        tagged = [name for key in (SPAN_TAGGER, ID_TAGGER) for name in texts[0].sets.get(key, ())]
        groups = defaultdict(list)
        for name in sets:
            groups[name not in tagged and self.is_untrained(name)].append(name)
        by_text: list[list[Mention]] = [[] for _ in texts]
        for is_untrained, names in sorted(groups.items()):
            scorer = self.get_base() if is_untrained else self.get_learned()
            base = self.get_base() if scorer.spec.is_adapter else None
            engine = Engine(scorer, dictionary, names, self.threshold, base, tuned)
            heard = [Tagged(own.tagged.tokens) if is_untrained else own.tagged for own in texts]
            for mentions, more in zip(by_text, engine.link(heard, verdicts)):
                mentions += more
        return by_text

    def is_untrained(self, set_name: str) -> bool:
        """Whether the base scorer serves it. A lexicon of the first release has no phrasebook."""
        lexicon = (find_matcher(self.nlp) or OntologyMatcher()).lexicons.get(set_name)
        has_phrasebook = lexicon is not None and lexicon.phrasebook is not None
        return has_phrasebook and set_name not in self.get_learned().memory.concepts

    def _keep_likely(self, mentions: Iterable[Mention], tuned: Sequence[str] = ()) -> list[Mention]:
        return [m for m in mentions if m.score >= (self.threshold or 0) or m.set in tuned]

    def _choose_sets(self, read: Mapping[str, list[str]]) -> tuple[list[str], list[str], list[str]]:
        """The sets to link, those to report with IDs, and the classes to report without."""
        if MATCHER not in read and ID_TAGGER not in read:
            raise InputError(
                "The span tagger finds spans, but nothing in this pipeline supplies IDs. Put an "
                f"{MATCHER!r} or an {ID_TAGGER!r} before {self.name!r}."
            )
        matcher = find_matcher(self.nlp) or OntologyMatcher()
        matcher.check_conventions()
        linkable = list(dict.fromkeys([*read.get(MATCHER, ()), *read.get(ID_TAGGER, ())]))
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
            check_sets(wanted, {*sets, *read.get(SPAN_TAGGER, ())})
            classes = [name for name in wanted if name not in sets]
            sets = [name for name in wanted if name in sets]
        if self.classes:
            classes += [name for name in list_classes(self.nlp) if name not in sets + classes]
        needed = dict.fromkeys([*sets, *self.roles.list_needs(sets)])
        return [name for name in needed if name in linkable], sets, classes

    def _curate(
        self,
        matcher: OntologyMatcher | None,
        branches: Mapping[str, Branches],
        tokens: Tokens,
        mentions: list[Mention],
        sets: list[str],
    ) -> list[Mention]:
        if matcher is None or not ((curation := matcher.curation).blocked or curation.synonyms):
            return mentions
        mentions = curation.drop_blocked(tokens.text, mentions, matcher.lexicons)
        synonyms = curation.find_synonyms(tokens, sets, matcher.lexicons)
        return give_way(mentions, keep_wanted(synonyms, branches), self.nested)

    def _match_inner(
        self, read: Sequence[Read], sets: list[str], branches: Mapping[str, Branches]
    ) -> list[list[Mention]]:
        """For each text, the matches that may be reported inside its mentions."""
        if not self.nested or (matcher := self._find_curator()) is None:
            return [[] for _ in read]
        texts = [own.tagged.tokens for own in read]
        listed = [name for name in sets if name in matcher.lexicons]
        found = matcher.dictionary.narrow(branches).match(texts, listed)
        return [
            matcher.curation.drop_blocked(tokens.text, matches, matcher.lexicons, promote=True)
            for tokens, matches in zip(texts, found)
        ]

    def _find_curator(self) -> OntologyMatcher | None:
        """The matcher that has the user's synonyms and blocked terms."""
        return find_matcher(self.nlp)

    def _apply_rules(
        self,
        read: Read,
        sets: list[str],
        matcher: OntologyMatcher,
        branches: Mapping[str, Branches],
    ) -> list[Mention]:
        tagged, matched = narrow_ids(read.tagged, branches), read.sets.get(MATCHER, ())
        matches = group_by_set(keep_wanted(read.list_mentions(MATCHER, sets), branches))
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

    def get_learned(self) -> CandidateScorer:
        if self.learned is None:
            self.learned = read_bundled_scorer(LEARNED)
        return self.learned

    def get_base(self) -> CandidateScorer:
        if self.base is None:
            self.base = read_bundled_base()
        return self.base
