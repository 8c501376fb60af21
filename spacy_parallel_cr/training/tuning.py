"""`train --base`: give a pipeline a tuning for each set that was reviewed, and score it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from spacy.language import Language

from ..components.annotating import Annotator
from ..components.harmoniser import Harmoniser
from ..components.loading import (
    find_working_pipeline,
    get_matcher,
    list_harmonisers,
    select_sets,
)
from ..components.tunings import Tunings
from ..errors import InputError
from ..evaluation.exact import score_exactly
from ..io.document import Document
from ..io.formats.terminal import render_table
from ..mentions import Mention, group_by_set
from ..text.batches import group_by_size
from ..text.tokenizer import TidyTokens, Tokens
from ..tuning.fitting import Case, fit_tuning
from ..tuning.model import Tuning
from ..tuning.options import is_spare
from .reviewed_corpus import Reviewed

N_FOLDS = 5
# With more text than this, one fold is enough to score by.
MAX_FOLDED_CHARACTERS = 300_000
_BATCH_CHARACTERS = 64_000
_MEASURES = "precision", "recall", "f1"
# By set: the number of right mentions, and each measure.
Scores = dict[str, dict[str, float]]


class Comparison(NamedTuple):
    n_documents: int
    before: Scores
    after: Scores


class _Recorder(Tunings):
    """Takes the place of the tunings, to see what they would be given."""

    def __init__(self, sets: Iterable[str]) -> None:
        super().__init__(map(Tuning, sets))
        self.drafts: dict[str, list[Mention]] = {}

    def correct(self, tokens: Tokens, draft: Iterable[Mention], *_: Any) -> list[Mention]:
        self.drafts[tokens.text] = list(draft)
        return []


def get_harmoniser(nlp: Language) -> Harmoniser:
    harmonisers = list_harmonisers(find_working_pipeline(nlp))
    if len(harmonisers) != 1 or not all(pipe.is_learned for pipe in list_harmonisers(nlp)):
        raise InputError("A base needs one harmoniser, whose strategy is `learned`.")
    return harmonisers[0]


class Tuner:
    """Learns for these sets. It takes the pipeline over, which is then not fit to be saved."""

    def __init__(self, nlp: Language, sets: Sequence[str]) -> None:
        self._sets, self._harmoniser = sets, get_harmoniser(nlp)
        self._lexicons, self._base = get_matcher(nlp).lexicons, self._harmoniser.tunings
        # What is learned must not depend on how the base was last asked to report.
        for pipe in {self._harmoniser, *list_harmonisers(nlp)}:
            pipe.under = pipe.not_under = pipe.threshold = None
            pipe.classes = pipe.nested = False
        for each in {nlp, find_working_pipeline(nlp)}:
            select_sets(each, sets)
        self._annotator = Annotator(nlp)
        self._recorder = _Recorder(sets)

    def annotate(self, texts: Iterable[str], tunings: Tunings | None = None) -> list[list[Mention]]:
        self._harmoniser.tunings = self._base if tunings is None else tunings
        found = []
        for some in group_by_size(texts, len, _BATCH_CHARACTERS):
            for result in self._annotator.annotate(some):
                if isinstance(result, str):
                    raise InputError(f"A document cannot be annotated: {result}")
                found.append(result.mentions)
        return found

    def fit(self, documents: Sequence[Reviewed]) -> Tunings:
        """The base's tunings, with what these documents teach."""
        tunings, usage = Tunings(self._base.values()), self._harmoniser.get_base().usage
        for name, cases in self._list_cases(documents).items():
            describer = self._base.get_describer(self._lexicons.get(name), usage)
            tunings[name] = fit_tuning(tunings.get(name, Tuning(name)), cases, describer)
        return tunings

    def _list_cases(self, documents: Sequence[Reviewed]) -> dict[str, list[Case]]:
        drafts = self._recorder.drafts
        self.annotate([own.text for own in documents if own.text not in drafts], self._recorder)
        cases: dict[str, list[Case]] = {}
        for document in documents:
            tokens, (right, wrong, complete) = TidyTokens(document.text), document.judged
            sides = list(map(group_by_set, (drafts[document.text], right, wrong)))
            for name in filter(document.teaches, self._sets):
                draft, own, others = (side[name] for side in sides)
                needs_ids = name in self._lexicons and name not in self._harmoniser.roles.open_sets
                own = list(_fill_ids(own, draft, needs_ids))
                case = Case(tokens, draft, own, others, name in (complete or ()))
                cases.setdefault(name, []).append(case)
        return cases

    def compare(
        self, splits: Iterable[tuple[Sequence[Reviewed], Sequence[Reviewed]]]
    ) -> Comparison:
        """Learn from the first documents of each split, and score on the others."""
        held_out: list[Reviewed] = []
        after: list[list[Mention]] = []
        for training, others in splits:
            held_out += others
            after += self.annotate([own.text for own in others], self.fit(training))
        before = self.annotate(own.text for own in held_out)
        return Comparison(len(held_out), self.score(held_out, before), self.score(held_out, after))

    def score(self, documents: Sequence[Reviewed], found: Sequence[list[Mention]]) -> Scores:
        pairs = chain.from_iterable(
            _pair(own, mentions, self._sets) for own, mentions in zip(documents, found)
        )
        return {name: own["spans and IDs"] for name, own in score_exactly(pairs).items()}


def _fill_ids(
    right: Iterable[Mention], draft: Sequence[Mention], needs_ids: bool
) -> Iterator[Mention]:
    """Of a mention with no ID only the place is known, so the engine's concept for it stands."""
    ranked = sorted(draft, key=lambda mention: (not is_spare(mention), mention.score))
    likeliest = {mention.fragments: mention for mention in ranked}
    for mention in right:
        if not mention.id and mention.fragments in likeliest:
            yield Mention(*likeliest[mention.fragments][:4])
        elif mention.id or not needs_ids:
            yield mention


def _pair(
    document: Reviewed, found: Sequence[Mention], sets: Sequence[str]
) -> Iterator[tuple[Document, list[Mention]]]:
    """In an unfinished document, a mention counts only if the curator has looked at its place."""
    right, wrong, complete = document.judged
    for name in filter(document.teaches, sets):
        gold = [m._replace(id=m.id or name) for m in right if m.set == name]
        places, unlinked = {m.fragments for m in gold}, {m.fragments for m in gold if m.id == name}
        rejected = {mention.key for mention in wrong}
        counted = [
            m._replace(id=name) if m.fragments in unlinked or not m.id else m
            for m in found
            if m.set == name
            and (name in (complete or ()) or m.fragments in places or m.key in rejected)
        ]
        yield Document("", mentions=gold, sets=[name]), counted


def list_folds(documents: Sequence[Reviewed]) -> Iterator[tuple[list[Reviewed], list[Reviewed]]]:
    """Each document is held out once, with any that has the same text."""
    texts = list(dict.fromkeys(document.text for document in documents))
    n_folds = min(N_FOLDS, len(texts))
    folds = {text: number % n_folds for number, text in enumerate(texts)}
    is_large = sum(map(len, texts)) > MAX_FOLDED_CHARACTERS
    for fold in range(1 if is_large else n_folds) if n_folds > 1 else ():
        training = [own for own in documents if folds[own.text] != fold]
        yield training, [own for own in documents if folds[own.text] == fold]


def render_lessons(documents: Sequence[Reviewed], sets: Sequence[str]) -> str:
    rows = [["Set", "Complete documents", "Partly reviewed", "Right mentions", "Rejected"]]
    for name in sets:
        own = [document.judged for document in documents if document.teaches(name)]
        n_complete = sum(name in (judged.complete or ()) for judged in own)
        n_right = sum(m.set == name for judged in own for m in judged.right)
        n_wrong = sum(m.set == name for judged in own for m in judged.wrong)
        rows.append([name, *map(str, (n_complete, len(own) - n_complete, n_right, n_wrong))])
    return render_table(rows, right_aligned=range(1, len(rows[0])))


def render_comparison(before: Mapping[str, Any], after: Mapping[str, Any]) -> str:
    names = (f"{name} {time}" for name in ("P", "R", "F1") for time in ("before", "after"))
    rows = [["Set", "Mentions", *names]]
    for name in after:
        cells = (f"{side[name][key]:.3f}" for key in _MEASURES for side in (before, after))
        rows.append([name, str(after[name]["gold"]), *cells])
    return render_table(rows, right_aligned=range(1, len(rows[0])))
