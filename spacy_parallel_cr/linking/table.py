"""The table that holds queries and, once they have a set and a concept, candidates."""

from enum import IntEnum

import numpy as np

from ..arrays import Array
from ..mentions import Fragments
from ..ontology.matching import Level
from ..text.hashing import combine
from ..text.keys import Wordings
from ..text.tokenizer import TokenTable


class Route(IntEnum):
    """How a candidate was arrived at, most direct first."""

    PHRASE = 0  # the words as they stand
    PIECE = 1  # a part of a word: post|natal
    EXPANDED = 2  # with a short form spelt out: "ES cells"
    SPLIT = 3  # two fragments: "axial (and appendicular) skeleton"
    DEFINED = 4  # a short form with a candidate of its long form
    CARRIED = 5  # a part of a longer wording of the document: "streak"
    LENGTHENED = 6  # a tagged span with one word added
    SHORTENED = 7  # a tagged span less one word
    DERIVED = 8  # a tagged span with another ending
    REWORDED = 9  # a tagged span with a synonym for one word
    TAGGED = 10  # a tagged span with one of the ID tagger's concepts
    ID_RUN = 11  # a run of the ID tagger


# A candidate's `support` has a bit for each of its routes, and these for where it was found.
IN_LEXICON = 1 << len(Route)
IN_MEMORY = IN_LEXICON << 1
N_SUPPORT_BITS = len(Route) + 2
NO_LEVEL = len(Level)
NOBODY = -1

CANDIDATE = np.dtype(
    [
        # The keys that were looked up.
        ("stems", "u8"),
        ("spelling", "u8"),
        # What sets it apart within its route: the affix, the words skipped or added.
        ("clue", "u8"),
        # Tokens. A contiguous candidate's gap is empty, and at its end.
        ("start", "i4"),
        ("gap_start", "i4"),
        ("gap_end", "i4"),
        ("end", "i4"),
        # Its number in the set's lexicon.
        ("concept", "i4"),
        # In training, the one document whose annotations it is owed to.
        ("owner", "i4"),
        ("set", "i2"),
        ("support", "i2"),
        # Characters cut off the first and the last token.
        ("left_trim", "u1"),
        ("right_trim", "u1"),
        ("route", "u1"),
        # Of the closest name in the lexicon.
        ("level", "u1"),
        ("scope", "u1"),
        ("name_shape", "u1"),
    ],
    align=True,
)


def make_rows(
    route: Route,
    starts: Array,
    ends: Array,
    wordings: Wordings | None = None,
    **columns: Array | int,
) -> Array:
    rows = np.zeros(len(starts), CANDIDATE)
    rows["start"] = starts
    rows["gap_start"] = rows["gap_end"] = rows["end"] = ends
    rows["route"], rows["support"] = route, 1 << route
    rows["level"], rows["owner"] = NO_LEVEL, NOBODY
    if wordings:
        rows["stems"], rows["spelling"] = wordings.stems, wordings.spellings
    for name, values in columns.items():
        rows[name] = values
    return rows


def stack(tables: list[Array]) -> Array:
    # As plain bytes, which spares numpy a comparison of the fields of each table.
    parts = [table.view(np.uint8) for table in tables]
    return np.concatenate([np.zeros(0, np.uint8), *parts]).view(CANDIDATE)


def place_keys(rows: Array) -> Array:
    """Equal for rows of one set that have the same fragments."""
    names = "set", "start", "gap_start", "gap_end", "end", "left_trim", "right_trim"
    return combine(*(rows[name] for name in names))


def count_characters(tokens: TokenTable, rows: Array) -> Array:
    """The length of the fragments together."""
    second = tokens.ends[rows["end"] - 1] - tokens.starts.take(rows["gap_end"], mode="clip")
    first = tokens.ends[rows["gap_start"] - 1] - tokens.starts[rows["start"]]
    return first + second * (rows["gap_end"] < rows["end"]) - rows["left_trim"] - rows["right_trim"]


def to_fragments(tokens: TokenTable, rows: Array) -> list[Fragments]:
    starts = tokens.starts[rows["start"]] + rows["left_trim"]
    ends = tokens.ends[rows["end"] - 1] - rows["right_trim"]
    gap_starts = tokens.ends[rows["gap_start"] - 1]
    gap_ends = tokens.starts.take(rows["gap_end"], mode="clip")
    is_split = rows["gap_start"] < rows["end"]
    columns = (column.tolist() for column in (starts, gap_starts, gap_ends, ends, is_split))
    return [((a, b), (c, d)) if split else ((a, d),) for a, b, c, d, split in zip(*columns)]


def cells(sets: Array, tokens: Array) -> Array:
    """Numbers that sort by set, then by token."""
    return (sets.astype(np.int64) << 32) + tokens
