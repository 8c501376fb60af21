"""Which words are said of a relative, and not of the patient."""

from collections.abc import Iterable, Sequence

from .clauses import Clause, split_clauses
from .cues import Cue, Meaning, Reach
from .grammar import FEMALE, MALE, POSSESSIVES, RELATIVE_PRONOUNS, SEPARATORS
from .matching import Word
from .roles import Place, Role, ends_in_relative, find_role, list_places, names_patient, reports
from .sections import FamilySection
from .statements import Gap, Statement

_SEXES = dict.fromkeys(FEMALE, "female") | dict.fromkeys(MALE, "male")
_OFFSPRING = ("son", "daughter", "sons", "daughters")
_VISIT = ("examination", "exam", "admission", "presentation")
_CONTRASTS = ("but", "whereas", "while", "however")
_SUBORDINATING = ("when", "because", "until", "before", "after", "since")


class RelativeMarker:
    """Gives each character 1 if it is said of a relative. Feed it statements in order."""

    def __init__(self, text: str) -> None:
        self.codes = bytearray(len(text))
        self._section = FamilySection()
        self._is_family = False
        self._has_reporter = False
        self._patient_sex = ""
        # Of the relative who was the subject last, while a pronoun can still mean them.
        self._relative_sex = ""

    def read(self, statement: Statement) -> None:
        if not self._is_family or statement.gap is Gap.PARAGRAPH:
            self._relative_sex = ""
        words = statement.words
        has_relative = any(word.meaning is Meaning.FAMILY for word in words)
        if has_relative or self._section.is_open:
            self._section.read(statement)
        self._is_family, self._has_reporter = self._section.is_open, False
        if has_relative or self._is_family or self._relative_sex:
            self._read_clauses(split_clauses(words), ())
        else:
            sexes = (_SEXES[word.text] for word in words if word.text in _SEXES)
            self._patient_sex = next(sexes, self._patient_sex)

    def _read_clauses(self, clauses: Sequence[Clause], label: Sequence[Word]) -> None:
        main_subject = None
        antecedent = False
        for clause in clauses:
            first = clause.items[0]
            if clause.opener in RELATIVE_PRONOUNS:
                main_subject = self._is_family
                self._is_family |= antecedent and not reports(first.words)
            elif main_subject is not None and clause.opener == ",":
                self._is_family, main_subject = main_subject, None
            elif clause.opener == ";" or (clause.opener in _CONTRASTS and not first.has_no_subject):
                # "Her father had gout; ataxia was seen at birth."
                self._is_family &= self._section.is_open or not first.verb
            self._read_clause(clause, label)
            antecedent = ends_in_relative(clause)
            label = clause.items[-1].words if clause.closer in SEPARATORS else ()

    def _read_clause(self, clause: Clause, label: Sequence[Word]) -> None:
        words = clause.words
        # As in "Epilepsy: her father".
        label = () if any(word.is_named and not word.cue for word in words) else label
        role: Role | None = None
        described: Reach | None = None
        has_patient = False
        after_relative = item_start = 0
        for at, place in enumerate(list_places(clause)):
            word, item = place.word, place.item
            if word is item.words[0]:
                item_start = at
                if described is not Reach.CLAUSE or item.has_no_subject:
                    described = None
            if word.cue and word.meaning is Meaning.FAMILY:
                role = self._meet_relative(place, word.cue, role)
                if role is Role.BEARER:
                    self._mark(words[max(after_relative, item_start * has_patient) : at])
                if role in (Role.SUBJECT, Role.BEARER):
                    self._mark(label)
                    label = ()
                if role is not Role.BYSTANDER:
                    after_relative = at + 1
                described = word.cue.reach if role is Role.DESCRIBED else None
                continue
            if self._follow_subject(word, place.before, clause, role):
                has_patient, described = not reports(place.after), None
            elif word.is_verb and at and words[at - 1].text != "that":
                described = None
            self._mark_word(place, is_described=described is not None)

    def _meet_relative(self, place: Place, cue: Cue, previous_role: Role | None) -> Role:
        # "The mother says that her son has ..."
        if self._has_reporter and place.word.text in _OFFSPRING:
            return Role.BYSTANDER
        role = find_role(place, cue, previous_role)
        self._has_reporter |= role is Role.REPORTER
        if role is Role.SUBJECT:
            self._take_subject(place.word, place.before)
        return role

    def _mark_word(self, place: Place, *, is_described: bool) -> None:
        word, outside = place.word, self._is_family
        if any(each.meaning is Meaning.FAMILY for each in word.inner):
            self._read_clauses(split_clauses(word.inner), place.before)
            self._is_family = outside
        elif outside or is_described:
            self._mark([word])

    def _take_subject(self, relative: Word, before: Sequence[Word]) -> None:
        owner = next((word.text for word in reversed(before) if word.text in ("his", "her")), "")
        if owner and not self._relative_sex:
            self._patient_sex = _SEXES[owner]
        self._is_family, self._relative_sex = True, _SEXES.get(relative.text, "")

    def _follow_subject(
        self, word: Word, before: Sequence[Word], clause: Clause, role: Role | None
    ) -> bool:
        """Returns whether the word stands for the patient."""
        lead = [each.text for each in before[-2:]]
        is_first = word is clause.items[0].words[0]
        if word.text in ("she", "he") or (word.text in ("her", "his") and is_first):
            if self._is_relative(_SEXES[word.text], clause, lead):
                self._is_family = True
                return False
            self._patient_sex = _SEXES[word.text]
            if word.text in POSSESSIVES and self._section.is_open:
                return False
        elif word.text in _VISIT:
            if role or (self._relative_sex and POSSESSIVES.intersection(lead)):
                return False
        elif not names_patient(word, lead):
            return False
        self._is_family = self._section.is_open = False
        self._relative_sex = ""
        return True

    def _is_relative(self, sex: str, clause: Clause, lead: Sequence[str]) -> bool:
        """A pronoun that fits the patient and the relative alike is the patient's."""
        if sex != self._relative_sex:
            return False
        is_subordinate = (lead[-1] if lead else clause.opener) in _SUBORDINATING
        is_listed = self._section.is_open and not self._section.is_inline
        return self._patient_sex != sex or is_listed or is_subordinate

    def _mark(self, words: Iterable[Word]) -> None:
        for word in words:
            self.codes[word.start : word.end] = b"\1" * (word.end - word.start)
