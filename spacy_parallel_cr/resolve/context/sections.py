"""Which statements stand under a heading such as "Family history"."""

from .cues import Meaning
from .grammar import SEPARATORS
from .statements import Gap, Statement

_MAX_HEADING = 6


class FamilySection:
    """Feed it statements in order."""

    def __init__(self) -> None:
        self.is_open = False
        # Whether the heading shares its line with what it heads.
        self.is_inline = False
        self._is_empty = False

    def read(self, statement: Statement) -> None:
        words = statement.words
        colon = next((n for n, word in enumerate(words) if word.text in SEPARATORS), len(words))
        name, value = words[:colon], words[colon + 1 :]
        is_heading = (
            len(name) <= _MAX_HEADING
            and (colon < len(words) or (statement.gap >= Gap.LINE and words[-1].text != "."))
            and not any(w.is_verb or (w.is_named and not w.cue) for w in name)
        )
        is_family = any(word.meaning is Meaning.FAMILY for word in name)
        if self.is_open and not self._goes_on(statement):
            self.is_open = False
        self._is_empty = False
        if not is_heading or any(word.meaning is Meaning.NEGATED for word in name):
            return
        if is_family and not self.is_open:
            self.is_open, self.is_inline, self._is_empty = True, bool(value), not value
        elif not is_family and not statement.is_listed:
            # "Cancer: none" and "Gout: her uncle" are entries, not headings.
            self.is_open &= any(word.meaning is Meaning.FAMILY for word in value[:3]) or (
                len(value) in (1, 2) and (value[0].cue is not None or value[0].text == "yes")
            )

    def _goes_on(self, statement: Statement) -> bool:
        if statement.gap is Gap.PARAGRAPH:
            return self._is_empty
        if not self.is_inline:
            return True
        if statement.gap is Gap.LINE:
            return False
        return not any(word.is_verb for word in statement.words)
