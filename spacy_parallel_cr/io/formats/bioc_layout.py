"""Repair a BioC record whose passages overlap, or are not where its annotations take them to be."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from copy import deepcopy
from typing import NamedTuple

from .bioc_fields import Record, get_count, get_list, get_text, list_locations, list_text_holders


class _Moved(NamedTuple):
    text: str
    stated: int
    start: int
    n_before: int


# What a tool may have counted from, as the shift from its offsets to ours.
_ORIGINS: list[Callable[[_Moved], int]] = [
    # The passage's stated offset.
    lambda stretch: stretch.start - stretch.stated,
    # The document's start, with one character between passages, or with none.
    lambda stretch: 0,
    lambda stretch: stretch.n_before,
    # The passage's start.
    lambda stretch: stretch.start,
]


def lay_end_to_end(record: Record) -> tuple[Record, list[Record]]:
    """A copy with one character between passages, and the annotations that fit nowhere in it."""
    record, position = deepcopy(record), 0
    everywhere: list[_Moved] = []
    homes: list[tuple[Record, list[_Moved]]] = [(record, everywhere)]
    for passage in sorted(get_list(record, "passages"), key=_get_start):
        first = len(everywhere)
        for holder in list_text_holders(passage):
            text = get_text(holder)
            everywhere.append(_Moved(text, get_count(holder, "offset"), position, len(everywhere)))
            holder["offset"] = position
            position += len(text) + bool(text)
            if holder is not passage:
                homes.append((holder, everywhere[-1:]))
        own = everywhere[first:]
        homes.append((passage, own))
        if list_text_holders(passage) == [passage]:
            homes += [(sentence, own) for sentence in get_list(passage, "sentences")]
    placings = [
        (holder, annotation, dict(_list_placings(annotation, stretches)))
        for holder, stretches in homes
        for annotation in get_list(holder, "annotations")
    ]
    # A word may be at several of the places. The whole document shows which is meant.
    votes = Counter(origin for _, _, shifts in placings for origin in shifts)
    for holder, _ in homes:
        holder["annotations"] = []
    misplaced = []
    for holder, annotation, shifts in placings:
        if locations := list_locations(annotation):
            if not shifts:
                misplaced.append(annotation)
                continue
            shift = shifts[max(shifts, key=lambda origin: (votes[origin], -origin))]
            annotation["locations"] = [{"offset": a + shift, "length": b - a} for a, b in locations]
        holder["annotations"].append(annotation)
    return record, misplaced


def _get_start(passage: Record) -> int:
    return get_count(list_text_holders(passage)[0], "offset")


def _list_placings(annotation: Record, stretches: list[_Moved]) -> Iterator[tuple[int, int]]:
    """The origins under which its words are at its offsets, each with its shift."""
    locations = list_locations(annotation)
    for stretch in stretches if locations else ():
        for number, origin in enumerate(_ORIGINS):
            shift = origin(stretch) - stretch.start
            is_inside = locations[0][0] + shift >= 0 and locations[-1][1] + shift <= len(
                stretch.text
            )
            found = [stretch.text[start + shift : end + shift] for start, end in locations]
            if is_inside and agrees(get_text(annotation), found):
                yield number, origin(stretch)


def agrees(stated: str, fragments: list[str]) -> bool:
    said, *seen = (re.sub(r"\s", " ", words) for words in (stated, *fragments))
    # Tools join fragments in many ways: with " ", "..." or "[...]", or with the text between.
    return not said or (said == seen[0] if len(seen) == 1 else all(words in said for words in seen))
