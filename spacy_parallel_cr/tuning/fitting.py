"""Learn a tuning from documents that were reviewed in whole or in part."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..io.review import quote
from ..linking.nesting import lies_inside
from ..mentions import Mention
from ..text.tokenizer import Tokens
from . import extent
from .choice import find_prior
from .model import Remembered, Tuning
from .options import Option, Origin, split_draft
from .regression import Example, regress
from .traits import CONTEXT_KINDS, NARROW_KINDS, Describer, Trait, Words, get_wording

MAX_REMEMBERED_WORDS = 12
# A mention that the curator has passed over is held to be at least this likely.
_PASSED_OVER = 0.7
# Its weight against a decision on the same wording, from a curator who never accepts.
_SAME_WORDING_WEIGHT = 0.2
# From this diligence, a mention that is undecided has probably not been looked at.
_MIN_DILIGENCE = 0.2
# Fewer mentions inside others may be slips.
_MIN_NESTED, _NESTED_SHARE = 2, 0.05
# A diligent curator accepts at least this share of what the scores promise.
_ACCEPTED_SHARE = 0.5


class Case(NamedTuple):
    """One set in one document."""

    tokens: Tokens
    # The engine's mentions and spares.
    draft: list[Mention]
    right: list[Mention]
    wrong: list[Mention]
    # Whether all that is not in `right` is wrong.
    is_complete: bool


def fit_tuning(start: Tuning, cases: Sequence[Case], describer: Describer) -> Tuning:
    """`start` has what earlier documents taught, or nothing."""
    remembered = [*start.remembered, *(own for case in cases for own in _remember(case))]
    tuning = Tuning(start.set, remembered, nests=start.nests or _has_nesting(cases))
    diligence = _measure_diligence(cases)
    examples, passed_over = [], []
    for case in cases:
        words = describer.read(case.tokens)
        judged, others = _list_examples(case, tuning, describer, words, diligence)
        examples += [*judged, *_list_reaches(case, words, diligence)]
        passed_over += others
    examples += list(_anchor(passed_over, examples, diligence))
    tuning.weights = start.weights | regress(examples, start.weights)
    return tuning


def _remember(case: Case) -> Iterator[Remembered]:
    for mention in case.right:
        wording = quote(case.tokens.text, mention)
        is_fit = len(wording) > 1 and len(wording.split()) <= MAX_REMEMBERED_WORDS
        if len(mention.fragments) == 1 and is_fit:
            yield Remembered(wording, mention.id, mention.name)


def _has_nesting(cases: Sequence[Case]) -> bool:
    n_inner = 0
    for case in cases:
        covering = _list_covering(case.right)
        n_inner += sum(lies_inside(mention, covering[mention.start]) for mention in case.right)
    return n_inner >= max(_MIN_NESTED, _NESTED_SHARE * sum(len(case.right) for case in cases))


def _measure_diligence(cases: Sequence[Case]) -> float:
    """From 0 to 1: how far the decisions in unfinished documents are a fair sample.

    Those of a curator who only corrects would teach that everything is wrong.
    """
    n_accepted, n_promised = 0, 0.0
    for case in (case for case in cases if not case.is_complete):
        right, wrong = ({mention.key for mention in own} for own in (case.right, case.wrong))
        judged = [m for m in split_draft(case.draft)[0] if m.key in right or m.key in wrong]
        n_accepted += sum(mention.key in right for mention in judged)
        n_promised += sum(mention.score for mention in judged)
    return min(n_accepted / (_ACCEPTED_SHARE * n_promised + 1), 1)


def _list_examples(
    case: Case, tuning: Tuning, describer: Describer, words: Words, diligence: float
) -> tuple[list[Example], list[Example]]:
    """The options that are known to be right or wrong, and the mentions that were passed over."""
    options = tuning.list_options(case.tokens, case.draft)
    described, targets = list(describer.describe(words, options)), list(_judge(case, options))
    repeats = Counter((get_wording(traits), target) for traits, target in zip(described, targets))
    covering, judged, passed_over = _list_covering(case.right), [], []
    for option, traits, target in zip(options, described, targets):
        mention, prior = option.mention, find_prior(option)
        is_reported = option.origin == Origin.REPORTED
        if target is None:
            if is_reported:
                passed_over.append(Example(prior, traits, max(mention.score, _PASSED_OVER)))
            continue
        # A text's repeats of a wording are not as many separate pieces of evidence.
        weight, whole = repeats[get_wording(traits), target] ** -0.5, covering.get(mention.start)
        # "cheese" is not wrong for being marked as a part of "soft cheese".
        if is_reported and not target and whole and lies_inside(mention, whole):
            target = whole.id == mention.id
            traits = [
                trait for trait in traits if target or tuning.nests or trait.kind in CONTEXT_KINDS
            ]
        # A wording is remembered because it was right, and in an unfinished document nobody has
        # looked at the spares that are wrong. Neither tells of other words.
        fairness = (
            option.origin != Origin.REMEMBERED if case.is_complete else is_reported * diligence
        )
        judged.append(Example(prior, _weaken(traits, fairness), float(target), weight))
    return judged, passed_over


def _list_reaches(case: Case, words: Words, diligence: float) -> Iterator[Example]:
    covering = _list_covering(case.right)
    right, wrong = ({mention.key for mention in own} for own in (case.right, case.wrong))
    for core in (own for own in split_draft(case.draft)[0] if len(own.fragments) == 1):
        whole, weight = core if core.key in right else covering.get(core.start), 1.0
        # A curator who only corrects has let the edges of the other mentions stand.
        if whole is None and not case.is_complete and core.key not in wrong:
            whole, weight = core, max(1 - diligence / _MIN_DILIGENCE, 0)
        if whole and len(whole.fragments) == 1 and whole.id == core.id and whole.end >= core.end:
            for step, is_taken in extent.judge_steps(words, core, whole) if weight else ():
                yield Example(extent.PRIOR, step.traits, float(is_taken), weight)


def _weaken(traits: Iterable[Trait], fairness: float) -> list[Trait]:
    return [
        own if own.kind in NARROW_KINDS else Trait(own.kind, own.value, own.strength * fairness)
        for own in traits
        if fairness or own.kind in NARROW_KINDS
    ]


def _anchor(
    passed_over: Iterable[Example], examples: Sequence[Example], diligence: float
) -> Iterator[Example]:
    """What was not reviewed holds the tuning to what the base believed of it."""
    judged, anchored = {get_wording(example.traits) for example in examples}, set()
    for example in passed_over:
        if (wording := get_wording(example.traits)) in judged:
            narrow = [trait for trait in example.traits if trait.kind in NARROW_KINDS]
            yield example._replace(traits=narrow, weight=_SAME_WORDING_WEIGHT * (1 - diligence))
        elif wording not in anchored:
            anchored.add(wording)
            yield example._replace(traits=[t for t in example.traits if t.kind not in NARROW_KINDS])


def _list_covering(mentions: Sequence[Mention]) -> dict[int, Mention]:
    """For each character, the longest mention that has it."""
    ordered = sorted(mentions, key=lambda mention: mention.length)
    return {i: mention for mention in ordered for i in range(mention.start, mention.end)}


def _is_part(mention: Mention, whole: Mention | None) -> bool:
    return whole is not None and whole.id == mention.id and lies_inside(mention, whole)


def _judge(case: Case, options: Sequence[Option]) -> Iterator[bool | None]:
    """Whether each option is right, or None if nobody has said."""
    right, wrong = ({mention.key for mention in own} for own in (case.right, case.wrong))
    settled = {mention.fragments for mention in case.right}
    covering, rejected = _list_covering(case.right), _list_covering(case.wrong)
    # Corpora differ in which words within a mention they leave out.
    outlines = {(mention.start, mention.end, mention.id) for mention in case.right}
    for mention, origin, *_ in options:
        if mention.key in right or (
            (mention.start, mention.end, mention.id) in outlines and mention.key not in wrong
        ):
            yield True
        elif mention.key in wrong or case.is_complete:
            yield False
        elif (
            origin == Origin.REPORTED
            and mention.start not in covering
            and _is_part(mention, rejected.get(mention.start))
        ):
            # An earlier tuning had widened it to what was rejected.
            yield False
        else:
            # Another concept for the same words is no answer to a mention that is still shown.
            yield False if mention.fragments in settled and origin != Origin.REPORTED else None
