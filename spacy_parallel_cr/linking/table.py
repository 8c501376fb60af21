"""The table of candidates. A row that has no concept yet is a wording to be looked up."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array, number_distinct, pack_columns
from ..mentions import Fragments
from ..ontology.matching import Level
from ..text.hashing import combine
from ..text.keys import Wordings
from ..text.tokenizer import TokenTable

NO_LEVEL = len(Level)
NO_FIT = -1
NOBODY = -1

# On many rows, `take` and `compress` are four times as fast as an index in brackets.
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
        # A bit for the code of each route that found it.
        ("support", "u4"),
        ("set", "i2"),
        # The code of the most direct of them.
        ("route", "u1"),
        # Where its wording was found.
        ("in_lexicon", "?"),
        ("in_memory", "?"),
        # The wording is that of the same gene in another species.
        ("is_borrowed", "?"),
        # Characters cut off the first and the last token.
        ("left_trim", "u1"),
        ("right_trim", "u1"),
        # Of the closest name in the lexicon.
        ("level", "u1"),
        ("scope", "u1"),
        ("name_shape", "u1"),
        # For a short form, how well the candidate that it copies fits its long form.
        ("fit", "i1"),
    ],
    align=True,
)


class Ranges(NamedTuple):
    """Ranges of tokens."""

    starts: Array
    ends: Array


def make_rows(
    starts: Array, ends: Array, wordings: Wordings, **columns: Array | int | bool
) -> Array:
    rows = np.zeros(len(starts), CANDIDATE)
    rows["start"] = starts
    rows["gap_start"] = rows["gap_end"] = rows["end"] = ends
    rows["level"], rows["owner"], rows["fit"] = NO_LEVEL, NOBODY, NO_FIT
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
    first, second = cells(rows["start"], rows["gap_start"]), cells(rows["gap_end"], rows["end"])
    return combine(first, second, cells(rows["set"], join_trims(rows)))


def join_trims(rows: Array) -> Array:
    return rows["left_trim"].astype(np.int64) << 8 | rows["right_trim"]


def number_places(rows: Array) -> Array:
    """Numbers that sort by set and start, and then longest first. Each place has its own."""
    starts = rows["start"]
    inner = rows["gap_start"] - starts, rows["gap_end"] - starts
    columns = rows["set"], starts, starts - rows["end"], *inner, join_trims(rows)
    return number_distinct(pack_columns(*columns))[1]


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
    return [
        ((start, gap_start), (gap_end, end)) if split else ((start, end),)
        for start, gap_start, gap_end, end, split in zip(*columns)
    ]


def cells(sets: Array, tokens: Array) -> Array:
    """Numbers that sort by set, then by token."""
    return (sets.astype(np.int64) << 32) + tokens
