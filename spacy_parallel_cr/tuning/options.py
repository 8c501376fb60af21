"""What a tuning chooses from: the engine's mentions and spares, and remembered wordings."""

from collections import defaultdict
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from ..linking.selection import SPARE
from ..mentions import Mention
from ..text.abbreviations import find_definitions, find_uses
from ..text.tokenizer import Tokens

# The source of a mention that only the reviewed documents suggested.
REVIEWED = "reviewed"
Span = tuple[int, int]


class Origin(StrEnum):
    """Saved traits have these values in their names."""

    REPORTED = "reported"
    REMEMBERED = "remembered"
    SPARE = "spare"


class Option(NamedTuple):
    mention: Mention
    origin: Origin
    # Whether the engine reported a longer mention around it.
    is_inner: bool = False
    # Whether it reported another concept for these words.
    is_contested: bool = False
    # For a short form that the text defines.
    long_form: Span | None = None
    # From 0 to 1, once it is weighed.
    strength: float = 0.0


def list_options(
    tokens: Tokens, draft: Iterable[Mention], remembered: Iterable[Mention]
) -> list[Option]:
    """Of one set. A span with a concept is listed once, by the first origin that has it."""
    reported, spares = split_draft(draft)
    # The engine's score is worth knowing for a remembered wording too.
    scored = {mention.key: mention for mention in spares}
    long_forms, remembered = _find_long_forms(tokens), list(remembered)
    remembered += _copy_to_short_forms(remembered, long_forms)
    known = [scored.get(mention.key, mention) for mention in remembered]
    options = [Option(mention, Origin.REPORTED) for mention in reported]
    options += (Option(mention, Origin.REMEMBERED) for mention in known)
    options += (Option(mention, Origin.SPARE) for mention in spares)
    distinct = {option.mention.key: option for option in reversed(options)}
    return _add_surroundings(list(distinct.values()), long_forms)


def _find_long_forms(tokens: Tokens) -> dict[Span, Span]:
    """For each place at which a defined short form stands."""
    uses = zip(*(column.tolist() for column in find_uses(tokens, find_definitions(tokens))))
    return {tokens.offsets(*use[:2]): tokens.offsets(*use[2:]) for use in uses}


def _copy_to_short_forms(
    mentions: Iterable[Mention], long_forms: dict[Span, Span]
) -> list[Mention]:
    by_place = defaultdict(list)
    for mention in mentions:
        by_place[mention.start, mention.end].append(mention)
    pairs = long_forms.items()
    return [own._replace(fragments=(short,)) for short, long in pairs for own in by_place[long]]


def is_spare(mention: Mention) -> bool:
    return mention.source[-1:] == (SPARE,)


def split_draft(draft: Iterable[Mention]) -> tuple[list[Mention], list[Mention]]:
    """The engine's mentions, and its spares."""
    reported, spares = [], []
    for mention in draft:
        if is_spare(mention):
            spares.append(mention._replace(source=mention.source[:-1]))
        else:
            reported.append(mention)
    return reported, spares


def _add_surroundings(options: list[Option], long_forms: dict[Span, Span]) -> list[Option]:
    options.sort(key=lambda own: (own.mention.start, -own.mention.end, own.mention.key))
    taken = {own.mention.fragments for own in options if own.origin == Origin.REPORTED}
    marked: list[Option] = []
    around: list[Mention] = []
    for option in options:
        mention = option.mention
        around = [outer for outer in around if outer.end > mention.start]
        is_inner = any(own.end >= mention.end and own.length > mention.length for own in around)
        long_form = long_forms.get((mention.start, mention.end))
        is_contested = option.origin != Origin.REPORTED and mention.fragments in taken
        marked.append(Option(mention, option.origin, is_inner, is_contested, long_form))
        if option.origin == Origin.REPORTED:
            around.append(mention)
    return marked
