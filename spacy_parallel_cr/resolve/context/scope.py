"""How far the cues of negation and of doubt reach."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

from .clauses import BRACKETS, Clause, Item, split_clauses
from .cues import Cue, Meaning, Position, Reach
from .grammar import (
    AFFIRMING,
    AUXILIARIES,
    CIRCUMSTANCES,
    FOUND,
    FUNCTION_WORDS,
    PEOPLE,
    POSSESSIVES,
    SEPARATORS,
    is_adverb,
)
from .matching import HYPHENS, Word
from .statements import Gap, Statement

CODES = {Meaning.NEGATED: 1, Meaning.UNCERTAIN: 2}
# A subject with one of these negates what is said of it: "no patient had ataxia".
_QUANTIFIERS = ("no", "none", "neither", "nobody")
_OPINIONS = ("believe", "think", "feel", "suspect")
_LINKING = (
    "associated",
    "consistent",
    "compatible",
    "diagnosed",
    "affected",
    "problems",
    "trouble",
)
_TIMES = ("after", "during", "before", "since", "following")
# "The cause of her ataxia was not found" does not deny the ataxia.
_ABOUT = ("cause", "causes", "reason", "etiology", "aetiology", "explanation", "treatment", "onset")
_WINDOW = 6


@dataclass(slots=True)
class Scope:
    """The reach of a cue that stands before its mentions."""

    cue: Cue
    passes_verb: bool = False
    n_items: int = 1
    has_object: bool = False
    # After "or", only a further "or" carries the list on.
    is_closed: bool = False
    # Until the next item or verb.
    is_paused: bool = False

    def enter(self, item: Item) -> bool:
        """Go on to the next item of a list, if that belongs to the cue."""
        if not item.is_alternative and not self._takes(item):
            return False
        self.n_items += 1
        self.is_closed |= item.joint == "or"
        self.is_paused = False
        return True

    def _takes(self, item: Item) -> bool:
        if self.cue.reach is not Reach.CLAUSE or self.is_closed or self.is_paused:
            return False
        if item.words[0].text in AFFIRMING and self.cue.meaning is Meaning.NEGATED:
            return False
        if "and" not in item.joint:
            return not item.verb
        if item.joint == ", and" and self.n_items == 1:
            return False
        return not item.verb or item.has_plural_verb or item.verb in FOUND

    def passes(self, before: str, word: Word, following: str) -> bool:
        """Go on to the next word of an item, unless the scope ends there."""
        if self.cue.meaning is Meaning.UNCERTAIN and self.cue.reach is Reach.CLAUSE:
            return True
        self.passes_verb |= word.text == "that"
        if not self.has_object:
            is_filler = word.text in FUNCTION_WORDS or word.is_verb or is_adverb(word.text)
            self.has_object = not is_filler
            return True
        # "No fever was noted with the seizures", but "no lesion was seen to suggest a tumour".
        if word.text in FOUND and before in AUXILIARIES and following not in ("to", "for"):
            return False
        if word.is_verb and before.rpartition(" ")[2] != "to":
            self.is_paused = False
            return self.passes_verb
        self.is_paused |= not word.is_named and _presupposes(before, word.text)
        return True


def _presupposes(before: str, word: str) -> bool:
    """What follows is known to exist: "no cause for her seizures", "no child with ataxia"."""
    return (
        word in POSSESSIVES
        or word in _TIMES
        or (before, word) == ("for", "the")
        or (word == "with" and before not in _LINKING)
    )


class ScopeMarker:
    """Gives each character the code of the cue that covers it. Feed it statements in order."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.codes = bytearray(len(text))
        # From a line such as "Denies:", for the list below it.
        self._list_cue: Cue | None = None
        self._has_bullets = False
        # From a line such as "Seizures:", for a value below it.
        self._label: Sequence[Word] = ()

    def read(self, statement: Statement) -> None:
        words, label = statement.words, self._label
        has_colon = any(word.text == ":" for word in words)
        is_line = statement.gap is Gap.LINE and not self._has_bullets and not has_colon
        if not statement.is_listed and (not is_line or any(word.is_verb for word in words)):
            self._list_cue = None
        self._has_bullets = statement.is_listed
        self._label = words if words[-1].text == ":" else ()
        if self._list_cue or any(word.meaning in CODES for word in words):
            inherited = None if has_colon else self._list_cue
            leading = self._read_clauses(split_clauses(words), label, inherited)
            if words[-1].text == ":":
                self._list_cue = leading

    def _read_clauses(
        self, clauses: Sequence[Clause], label: Sequence[Word], leading: Cue | None
    ) -> Cue | None:
        """Returns the cue that leads up to a final colon."""
        for clause in clauses:
            leading = self._read_clause(clause, label, leading)
            label = ()
            if clause.closer in SEPARATORS:
                # In "Ptosis: yes, ataxia: no", one clause holds a value and the next name.
                label = clause.items[-1].words if clause.opener in SEPARATORS else clause.words
        return leading

    def _read_clause(
        self, clause: Clause, label: Sequence[Word], leading: Cue | None
    ) -> Cue | None:
        scope = Scope(leading._replace(reach=Reach.CLAUSE)) if leading else None
        # What a cue that looks back would speak of.
        subject: list[Word] = []
        has_finding = False
        for number, item in enumerate(clause.items):
            if number and scope and not scope.enter(item):
                scope = None
            if number and not _extends_subject(clause.items[number - 1], item, number):
                subject = []
            for at, word in enumerate(item.words):
                if not word.cue or word.meaning not in CODES or _is_denied(word, scope, at):
                    scope = self._extend(scope, item.words, at)
                    subject.append(word)
                    if word.text == "that":
                        subject = []
                    continue
                if self._looks_back(word.cue, clause, item, at, subject):
                    is_value = label and not number and not _has_mention(subject)
                    self._mark_back(word, word.cue, label if is_value else subject)
                    scope = None
                else:
                    scope = self._open(word.cue, item.words, at, has_finding)
                subject, label = [], ()
            has_finding |= any(word.is_named and not self.codes[word.start] for word in item.words)
        return _find_leading(clause, scope)

    def _open(self, cue: Cue, words: Sequence[Word], at: int, has_finding: bool) -> Scope | None:
        word = words[at]
        if cue.reach is Reach.WORD:
            self._mark(words[at + 1 : at + 2], cue)
            return None
        # "Ptosis, no seizures, and ataxia" is not a list of what is absent.
        if has_finding and word.head in ("no", "without"):
            cue = cue._replace(reach=Reach.ITEM)
        is_quantifier = word.head in _QUANTIFIERS and not at
        return Scope(cue, passes_verb=is_quantifier or word.text.endswith(_OPINIONS))

    def _extend(self, scope: Scope | None, words: Sequence[Word], at: int) -> Scope | None:
        """Mark the word if the scope covers it. Returns the scope unless it has ended."""
        word = words[at]
        before = words[at - 1].text if at else ""
        following = words[at + 1].text if at + 1 < len(words) else ""
        if scope and not scope.passes(before, word, following):
            scope = None
        covering = scope.cue if scope and not scope.is_paused else None
        if word.text == BRACKETS:
            self._read_brackets(word, words[max(0, at - _WINDOW) : at], covering)
        elif covering:
            self._mark([word], covering)
        return scope

    def _read_brackets(self, word: Word, label: Sequence[Word], covering: Cue | None) -> None:
        if any(each.meaning in (*CODES, Meaning.STOP) or each.is_verb for each in word.inner):
            self._read_clauses(split_clauses(word.inner), label, None)
        elif covering:
            self._mark([word], covering)

    def _looks_back(
        self, cue: Cue, clause: Clause, item: Item, at: int, subject: Sequence[Word]
    ) -> bool:
        if cue.position is not Position.EITHER:
            return cue.position is not Position.BEFORE
        word, rest = item.words[at], item.words[at + 1 : at + 1 + _WINDOW]
        if self._is_suffix(word):
            return True
        if clause.closer == ":" and item is clause.items[-1] and not rest:
            return _has_mention(subject)
        return _has_no_object(word, rest, self.text)

    def _is_suffix(self, word: Word) -> bool:
        return self.text.endswith(HYPHENS, 0, word.start) and self.text[word.start - 2].isalnum()

    def _mark_back(self, word: Word, cue: Cue, subject: Sequence[Word]) -> None:
        if cue.reach is Reach.WORD and (cue.position is Position.AFTER or self._is_suffix(word)):
            subject = subject[-1:]
        # "The scan showed a cyst not seen before."
        elif word.text == "not" and subject and subject[-1].is_named:
            subject = () if any(each.is_verb for each in subject) else subject
        self._mark(takewhile(lambda each: each.text not in _ABOUT, _drop_people(subject)), cue)

    def _mark(self, words: Iterable[Word], cue: Cue) -> None:
        for word in words:
            self.codes[word.start : word.end] = bytes([CODES[cue.meaning]]) * (
                word.end - word.start
            )


def _has_mention(words: Iterable[Word]) -> bool:
    return any(word.is_named for word in words)


def _drop_people(subject: Sequence[Word]) -> Sequence[Word]:
    """In "patients with ataxia were excluded", the cue speaks of the patients."""
    pairs = enumerate(pairwise(subject))
    return subject[
        : next((n for n, (a, b) in pairs if a.text in PEOPLE and b.text == "with"), None)
    ]


def _is_denied(word: Word, scope: Scope | None, at: int) -> bool:
    """Doubt within a denial is denied too: "no findings suggestive of pneumonia"."""
    is_negating = scope is not None and scope.cue.meaning is Meaning.NEGATED
    is_inside = at > 0 and not word.is_verb and word.head not in ("whether", "if")
    return is_negating and is_inside and word.meaning is Meaning.UNCERTAIN


def _extends_subject(previous: Item, item: Item, number: int) -> bool:
    """Whether a cue after this item also speaks of the one before: "A, B and C were absent"."""
    is_fronted = number == 1 and previous.words[0].text in CIRCUMSTANCES and "," in item.joint
    if is_fronted or previous.verb:
        return False
    has_cue = any(word.meaning in CODES for word in item.words)
    return item.joint != "," or not has_cue or item.has_plural_verb


def _has_no_object(cue_word: Word, rest: Sequence[Word], text: str) -> bool:
    """There is none in "was not seen on the scan", and one in "has not seen any fits"."""
    is_complete = cue_word.text not in ("no", "not", "never")
    for word in rest:
        if word.is_named and word.text != BRACKETS:
            return False
        if word.text in CIRCUMSTANCES:
            # What was not seen until later is there now.
            return is_complete and word.text != "until" and not text.startswith(HYPHENS, word.end)
        is_complete |= word.text in FOUND
        is_filler = word.text in FOUND or word.text in AUXILIARIES or is_adverb(word.text)
        if not is_filler and word.text[0].isalnum():
            return False
    return True


def _find_leading(clause: Clause, scope: Scope | None) -> Cue | None:
    """The cue of "Negative for:" or "None of the following were seen:"."""
    if clause.closer != ":":
        return None
    words = clause.words
    if any(word.text == "following" for word in words):
        return next((word.cue for word in words if word.meaning in CODES), None)
    if words[-1].text in ("include", "includes", "included", "including", "of", "for", "as"):
        return scope.cue if scope else None
    return scope.cue if scope and words[-1].cue is scope.cue else None
