"""Divide a statement into clauses, and a clause into the items of its lists."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from .cues import Meaning
from .grammar import (
    ARTICLES,
    JOINTS,
    PLURAL_VERBS,
    POSSESSIVES,
    PREPOSITIONS,
    PRONOUNS,
    RELATIVE_PRONOUNS,
    SEPARATORS,
    STATES,
    is_adverb,
)
from .matching import Word

BRACKETS = "()"
_END = ""
_BOUNDARIES = SEPARATORS | RELATIVE_PRONOUNS | {";", _END}
_AFTER_VERB = ARTICLES | POSSESSIVES | PREPOSITIONS


@dataclass(slots=True)
class Item:
    # What joins it to the item before: "", ",", "and", ", and" or "or".
    joint: str
    words: list[Word] = field(default_factory=list)
    verb: str = ""
    # Whether "or" joins it, or a later item of its list.
    is_alternative: bool = False

    @property
    def has_no_subject(self) -> bool:
        first = next((word for word in self.words if not is_adverb(word.text)), None)
        return first is not None and first.text == self.verb

    @property
    def has_plural_verb(self) -> bool:
        return self.verb.partition(" ")[0] in PLURAL_VERBS


@dataclass(slots=True)
class Clause:
    # The words or signs that divide it from the clause before, and from the one after.
    opener: str
    items: list[Item]
    closer: str = ""

    @property
    def words(self) -> list[Word]:
        return [word for item in self.items for word in item.words]


def split_clauses(words: Sequence[Word]) -> list[Clause]:
    clauses: list[Clause] = []
    opener, items = "", [Item("")]
    for word in [*_fold_brackets(words), Word(_END, 0, 0)]:
        if _is_boundary(word):
            if filled := [item for item in items if item.words]:
                _find_verbs(filled)
                clauses += _divide_at_verbs(opener, filled)
                clauses[-1].closer = word.text
            opener, items = word.text, [Item("")]
        elif word.text in JOINTS and not word.is_named and not word.cue:
            if items[-1].words:
                items.append(Item(""))
            items[-1].joint = _join(items[-1].joint, word.text)
        elif word.text not in (".", "!") and (items[-1].words or word.text != "/"):
            items[-1].words.append(word)
    return clauses


def _is_boundary(word: Word) -> bool:
    if word.cue or word.is_named:
        return word.meaning is Meaning.STOP
    return word.text in _BOUNDARIES


def _join(joint: str, word: str) -> str:
    if word in ("or", "nor"):
        return "or"
    return ", and" if (joint, word) == (",", "and") else word


def _fold_brackets(words: Sequence[Word]) -> Iterator[Word]:
    """Brackets within brackets, and those that are never closed, stay as they are."""
    held: list[Word] = []
    depth = 0
    for word in words:
        depth += word.text in ("(", "[")
        if not depth:
            yield word
            continue
        held.append(word)
        depth -= word.text in (")", "]")
        if not depth:
            inner = [each for each in held if each.text not in ("(", "[", ")", "]")]
            is_named = any(each.is_named for each in inner)
            yield Word(BRACKETS, held[0].start, word.end, is_named, inner=inner)
            held = []
    yield from held


def _find_verbs(items: Sequence[Item]) -> None:
    is_ahead = False
    for item in reversed(items):
        item.verb = _find_verb(item.words)
        item.is_alternative = item.joint == "or" or (is_ahead and not item.verb)
        if not item.verb and not item.is_alternative:
            item.verb = _guess_verb(item.words)
        is_ahead = item.is_alternative and item.words[0].meaning is not Meaning.NEGATED


def _find_verb(words: Sequence[Word]) -> str:
    for before, word in zip([None, *words], words):
        if word.text == "that" and before:
            break
        if word.is_verb and not (before and before.text == "to"):
            return word.text
    return ""


def _guess_verb(words: Sequence[Word]) -> str:
    """A word that says something of its item: "ataxia worsened", "ptosis present"."""
    for word, following in zip(words, [*words[1:], None]):
        is_predicate = word.text.endswith("ed") or word.text in STATES
        is_last = following is None and len(words) > 1
        if is_predicate and not word.is_named and (is_last or _is_object(following)):
            return word.text
    return ""


def _is_object(word: Word | None) -> bool:
    return word is not None and word.text in _AFTER_VERB


def _divide_at_verbs(opener: str, items: list[Item]) -> Iterator[Clause]:
    start, last_verb = 0, None
    for at, item in enumerate(items):
        has_pronoun = item.words[0].text in PRONOUNS
        if item.verb and at and (has_pronoun or last_verb is not None) and item.joint != "or":
            first = at if last_verb is None else _find_subject(items, last_verb, at)
            yield Clause(opener, items[start:first], items[first].joint)
            opener, start = items[first].joint, first
        if item.verb:
            last_verb = at
    yield Clause(opener, items[start:])


def _find_subject(items: Sequence[Item], last_verb: int, at: int) -> int:
    """The first item of the subject: "She had ptosis, and fever and rash were absent"."""
    item = items[at]
    if item.has_no_subject or item.words[0].text in PRONOUNS or not item.has_plural_verb:
        return at
    between = range(last_verb + 1, at + 1)
    joined = [n for n in between if items[n].joint == ", and"]
    if joined:
        return joined[0] if joined[0] == between[0] else joined[-1]
    return between[0] if item.joint == "and" and items[between[0]].joint == "," else at
