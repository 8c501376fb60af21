"""The plain document that every format reads into and writes from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ..mentions import Attributes, Mention, carry_attributes

# The set of mentions that carry none, where one is needed.
UNTYPED = "CONCEPT"
# A mention with its attributes, as a reader finds them.
Described = tuple[Mention, dict[str, Any]]


class Passage(NamedTuple):
    type: str
    start: int
    end: int


@dataclass
class Document:
    id: str
    text: str = ""
    mentions: list[Mention] = field(default_factory=list)
    # The annotation sets that `mentions` covers, or None if that is not known.
    sets: list[str] | None = None
    meta: dict[str, Any] = field(default_factory=dict)
    passages: list[Passage] = field(default_factory=list)
    # A PubMed update file withdraws the record with this ID.
    deleted: bool = False
    attributes: Attributes = field(default_factory=dict)
    # A table has no text, but each mention's words.
    quoted: Sequence[str] = field(default=(), compare=False, repr=False)

    def with_mentions(self, described: list[Described]) -> "Document":
        attributes = {mention.key: own for mention, own in described if own}
        return replace(self, mentions=[mention for mention, _ in described], attributes=attributes)

    def name_sets(self, name: str = UNTYPED) -> "Document":
        """With this set for the mentions that carry none."""
        mentions = [mention._replace(set=mention.set or name) for mention in self.mentions]
        attributes = carry_attributes(self.attributes, zip(self.mentions, mentions))
        return replace(self, mentions=mentions, attributes=attributes)
