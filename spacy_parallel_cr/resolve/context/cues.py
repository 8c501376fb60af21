"""The words that give a mention its context, and the files that list them."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import cache
from itertools import product
from math import prod
from pathlib import Path
from typing import NamedTuple, Self, TypeVar

from ...errors import InputError
from ...ontology.packed import open_packed
from ...ontology.rows import read_table
from .words import split_words

MAX_WORDINGS = 1000
_HEADINGS = {
    "cue": "cues?|wordings?|phrases?|triggers?",
    "meaning": "meanings?|kind|type|category",
    "position": "position",
    "reach": "reach",
}
_Choice = TypeVar("_Choice", bound=StrEnum)


class Meaning(StrEnum):
    NEGATED = "negated"
    UNCERTAIN = "uncertain"
    FAMILY = "family"
    # Only looks like a cue, and hides the shorter cue in it.
    IGNORE = "ignore"
    # Ends the scope of other cues.
    STOP = "stop"


class Position(StrEnum):
    """Where the cue stands, seen from the mention."""

    EITHER = "either"
    BEFORE = "before"
    AFTER = "after"
    # Only as the whole value in a form: "Ataxia: unknown".
    VALUE = "value"


class Reach(StrEnum):
    """How much of what follows the cue it covers."""

    CLAUSE = "clause"
    ITEM = "item"
    WORD = "word"


class Cue(NamedTuple):
    # "a|b c" stands for "a c" and "b c".
    text: str
    meaning: Meaning
    position: Position
    reach: Reach

    @classmethod
    def parse(cls, place: object, text: str, meaning: str, position: str, reach: str) -> Self:
        choices = [word.split("|") for word in text.split()]
        if not choices or not all(split_words(word) for words in choices for word in words):
            raise InputError(f"{place}: expected the words of a cue, found {text!r}.")
        if prod(map(len, choices)) > MAX_WORDINGS:
            raise InputError(f"{place}: this cue has over {MAX_WORDINGS} wordings. Divide it.")
        return cls(
            text,
            _choose(Meaning, meaning, place),
            _choose(Position, position or Position.EITHER, place),
            _choose(Reach, reach or Reach.CLAUSE, place),
        )

    def list_wordings(self) -> Iterator[tuple[str, ...]]:
        choices = [[split_words(w) for w in word.split("|")] for word in self.text.split()]
        return (sum(parts, ()) for parts in product(*choices))


def _choose(kind: type[_Choice], cell: str, place: object) -> _Choice:
    try:
        return kind(cell.lower())
    except ValueError:
        raise InputError(
            f"{place}: the {kind.__name__.lower()} is {cell!r}. Choose from {', '.join(kind)}."
        ) from None


def read_cues(path: Path, encoding: str | None = None) -> list[Cue]:
    with open_packed(path, "cue") as (_, file):
        table = read_table(file, path, _HEADINGS, encoding)
        if not {"cue", "meaning"} <= set(table.columns):
            raise InputError(f"{path}: the file needs a header with the columns cue and meaning.")
        return [
            Cue.parse(row.place, *(next(iter(table.pick(row, name)), "") for name in _HEADINGS))
            for row in table.rows
        ]


@cache
def _read_own_cues() -> list[Cue]:
    return read_cues(Path(__file__).with_name("cues.tsv"))


class CueTable:
    """Our cues and a user's, by their words. The user's replace ours with the same words."""

    def __init__(self, added: Sequence[Cue] = ()) -> None:
        self.added = added
        cues = [*_read_own_cues(), *added]
        self.by_words = {words: cue for cue in cues for words in cue.list_wordings()}
        self.beginnings = {words[:n] for words in self.by_words for n in range(1, len(words) + 1)}
        self.first_words = {words[0] for words in self.by_words}
