"""The part that a relative plays in a clause."""

from collections.abc import Container, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from .clauses import BRACKETS, Clause, Item
from .cues import Cue, Meaning, Position, Reach
from .grammar import (
    ARTICLES,
    AUXILIARIES,
    BE,
    CHILDREN,
    INFORMED,
    PATIENTS,
    POSSESSIVES,
    PREPOSITIONS,
    REPORTING,
    is_adverb,
)
from .matching import Word

_WINDOW = 8
_SIBLINGS = ("siblings", "sibs", "brothers", "sisters", "cousins", "family", "families")
_WELL = ("healthy", "unaffected", "consanguineous", "nonconsanguineous", "unrelated", "cousin")
_DESCRIBING = ("with", "'s", "affected", "having", "suffering", "diagnosed", "known", "that")
_BEARING = ("in", "among", "affected", "affects", "affecting")
_COMPARING = ("as", "like", "unlike", "similar", "than", "resembling", "resembled", "resembles")
_OWN = ("having", "own", "personal", "herself", "himself", "themselves", "similar")
_ACCOUNTS = ("report", "account", "concern", "concerns", "request", "description", "complaint")


class Role(Enum):
    # "Her father had ...", which holds until the patient is the subject again.
    SUBJECT = auto()
    # "... a father with ...", which holds for that phrase.
    DESCRIBED = auto()
    # "... in her father"
    BEARER = auto()
    # "Her father noticed ..."
    REPORTER = auto()
    # "She lives with her father"
    BYSTANDER = auto()


class Place(NamedTuple):
    """A word, and what surrounds it."""

    word: Word
    # The nearest words before it in its item, and after it in its clause.
    before: Sequence[Word]
    after: Sequence[Word]
    # Its item, with the one before it and the two after it where there are any.
    item: Item
    previous_item: Item | None
    next_items: Sequence[Item]
    follows_verb: bool

    @property
    def following(self) -> str:
        return self.after[0].text if self.after else ""


def list_places(clause: Clause) -> Iterator[Place]:
    words, items = clause.words, clause.items
    n_read, has_verb = 0, False
    for number, item in enumerate(items):
        previous, next_items = items[number - 1] if number else None, items[number + 1 : number + 3]
        for at, word in enumerate(item.words):
            n_read += 1
            before, after = item.words[max(0, at - _WINDOW) : at], words[n_read : n_read + _WINDOW]
            yield Place(word, before, after, item, previous, next_items, has_verb)
            has_verb |= word.is_verb


def ends_in_relative(clause: Clause) -> bool:
    """Whether a "who" after this clause would be a relative."""
    words = [word for word in clause.items[-1].words if word.text != BRACKETS]
    if not words or words[-1].meaning is not Meaning.FAMILY:
        return False
    return not (words[-1].text == "parents" and _has_any(words[-4:], _WELL))


def find_role(place: Place, cue: Cue, previous_role: Role | None) -> Role:
    lead, phrase = _split_phrase(place.before)
    # "Maternal uncle", "first-cousin parents"
    is_last = place.word is place.item.words[-1]
    if not is_last and place.after[0].meaning is Meaning.FAMILY:
        return Role.BYSTANDER
    if cue.position is Position.AFTER:
        return Role.BEARER
    if cue.position is Position.BEFORE:
        is_subject = cue.reach is Reach.CLAUSE and lead not in PREPOSITIONS
        return Role.SUBJECT if is_subject and not place.follows_verb else Role.DESCRIBED
    if _is_reporter(place):
        return Role.REPORTER
    if _are_patients(place, phrase) or _has_any(place.after[1:2], ("pregnancy",)):
        return Role.BYSTANDER
    if not lead:
        return _find_role_in_list(place, previous_role)
    if _opens_clause(place, lead, phrase):
        return Role.SUBJECT
    is_well = place.word.text == "parents" and any(each in _WELL for each in phrase)
    is_escort = lead == "by" or (lead == "with" and not ARTICLES.intersection(phrase))
    if place.following in _DESCRIBING and not (
        is_well or is_escort or _has_any(place.before, _COMPARING)
    ):
        return Role.DESCRIBED
    is_bearer = lead in _BEARING or place.word.text.endswith("side")
    # "The seizures of her father"
    owned = () if place.follows_verb else place.before[: -len(phrase) - 1][-1:]
    is_bearer |= lead == "of" and any(word.is_named and not word.cue for word in owned)
    return Role.BEARER if is_bearer and not _is_shared(place) else Role.BYSTANDER


def _find_role_in_list(place: Place, previous_role: Role | None) -> Role:
    previous = place.previous_item
    if previous is None or place.item.joint not in ("and", "or"):
        return Role.SUBJECT
    last = previous.words[-1]
    # "The patient and her mother have ..."
    if not previous.verb and (last.text in PATIENTS or last.text in ("she", "he")):
        return Role.BYSTANDER
    # "... with her mother and father"
    is_second = last.meaning is Meaning.FAMILY and not place.item.verb
    return previous_role if previous_role and is_second else Role.SUBJECT


def _opens_clause(place: Place, lead: str, phrase: Sequence[str]) -> bool:
    """As in "In her father, ..." and "One of her brothers had ..."."""
    has_finding = any(word.is_named and not word.cue for word in place.before)
    is_known = "the" in phrase or any(word in POSSESSIVES for word in phrase)
    return (lead == "in" or (lead == "of" and is_known)) and not (place.follows_verb or has_finding)


def _is_reporter(place: Place) -> bool:
    if place.following == "'s":
        return _has_any(place.after[1:2], _ACCOUNTS)
    # "Her mother, a nurse, noticed ..."
    if place.word is place.item.words[-1] and [i.joint for i in place.next_items] == [",", ","]:
        aside, predicate = place.next_items
        return not any(word.is_named for word in aside.words) and reports(predicate.words)
    return reports(place.after)


def _split_phrase(before: Sequence[Word]) -> tuple[str, list[str]]:
    """The preposition or verb that governs the relative, if any, and the words between them."""
    phrase: list[str] = []
    for word in reversed(before):
        last = word.text.rpartition(" ")[2]
        if last in PREPOSITIONS or word.is_verb or last in _BEARING:
            return last, phrase
        is_determined = bool(phrase) and (phrase[-1] in ARTICLES or phrase[-1] in POSSESSIVES)
        if is_determined and word.text != "both":
            return (word.text if word.text.endswith("ed") else ""), phrase
        if word.text == "that":
            break
        phrase.append(word.text)
    return "", phrase


def _are_patients(place: Place, phrase: Sequence[str]) -> bool:
    """As in "We describe two sisters with ..." and "Ataxia in two siblings"."""
    if place.word.text not in _SIBLINGS or any(w in POSSESSIVES or w == "'s" for w in phrase):
        return False
    if _has_any(place.before, ("we",)):
        return True
    is_title = not place.follows_verb and not place.item.verb and _has_any(place.before, ("in",))
    return is_title and "the" not in phrase


def _is_shared(place: Place) -> bool:
    """As in "..., as seen in her mother" and "... in her mother and in the patient"."""
    if _has_any(place.before, _COMPARING) or place.item.words[0].text == "also":
        return True
    return _has_any(place.after[:3], PATIENTS) and not _has_any(place.after, ("of", "'s"))


def reports(after: Sequence[Word]) -> bool:
    """Whether these words, which follow a person, say that the person only tells of a finding."""
    is_passive = False
    for at, word in enumerate(after):
        if word.head in INFORMED or (word.head in REPORTING and not is_passive):
            return not _has_any(after[at + 1 : at + 4], _OWN)
        is_passive |= word.text in BE
        is_skipped = (
            word.text in AUXILIARIES or is_adverb(word.text) or word.text in (BRACKETS, "became")
        )
        if word.text.startswith("not ") and word.text.split()[-1] in REPORTING:
            return not is_passive
        if not is_skipped and word.meaning is not Meaning.FAMILY:
            return False
    return False


def names_patient(word: Word, lead: Sequence[str]) -> bool:
    """Not in "the father of the patient", or "as a child"."""
    if word.text in ("fetal", "foetal"):
        return True
    if any(each == "of" or each == "to" or each in _COMPARING for each in lead):
        return False
    is_definite = bool(lead) and lead[-1] in ("the", "this", "our")
    return word.text in PATIENTS or (word.text in CHILDREN and is_definite)


def _has_any(words: Sequence[Word], texts: Container[str]) -> bool:
    return any(word.text in texts for word in words)
