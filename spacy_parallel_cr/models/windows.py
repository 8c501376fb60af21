"""Cuts text into windows of word pieces, and says which pieces make up each of our tokens."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array, expand_ranges
from ..errors import InputError
from ..text.tokenizer import Tokens

# How a token lies among the pieces. It may share both its first piece and its last.
SHARES_FIRST, SHARES_LAST, NO_PIECE = 1, 2, 4
N_ALIGNMENTS = 5
MIN_WINDOW = 8
_BLANK_LINES = re.compile(r"\n\s*\n")


class Window(NamedTuple):
    """The vector at `positions[i]` counts towards the token `rows[i]` with `weights[i]`."""

    ids: list[int]
    positions: Array
    rows: Array
    weights: Array


class Cutter:
    """Windows hold at most `size` pieces, the encoder's special ones included."""

    def __init__(self, tokenizer: Any, size: int) -> None:
        self.tokenizer = tokenizer
        probe = tokenizer("a", return_special_tokens_mask=True)
        own = np.flatnonzero(np.logical_not(probe["special_tokens_mask"]))
        self.opening: list[int] = probe["input_ids"][: own[0]]
        self.closing: list[int] = probe["input_ids"][own[-1] + 1 :]
        self.filler: int = probe["input_ids"][own[0]]
        self.room = size - len(self.opening) - len(self.closing)

    def cut(self, tokens: Tokens, first_row: int) -> tuple[list[Window], Array]:
        """The windows of a text whose tokens are numbered from `first_row`, and their alignment."""
        if not len(tokens):
            return [], np.zeros(0, np.int64)
        ids, offsets, bounds = self._tokenize(tokens.text)
        pieces, rows, weights, alignment = _align(tokens, offsets)
        windows = []
        for start, end, context in self._place(bounds):
            own = slice(*pieces.searchsorted([start, end]))
            windows.append(
                Window(
                    self.opening + ids[context] + self.closing,
                    pieces[own] - context.start + len(self.opening),
                    rows[own] + first_row,
                    weights[own],
                )
            )
        return windows, alignment

    def _tokenize(self, text: str) -> tuple[list[int], Array, list[int]]:
        """The pieces, their characters, and the pieces at which paragraphs start and end.

        The encoder gets the text as written, as in its pretraining, and not our finer tokens.
        """
        ids: list[int] = []
        offsets, bounds = [], [0]
        cuts = [found.end() for found in _BLANK_LINES.finditer(text)]
        for start, end in pairwise([0, *cuts, len(text)]):
            encoded = self.tokenizer(
                text[start:end],
                add_special_tokens=False,
                split_special_tokens=True,
                return_offsets_mapping=True,
                verbose=False,
            )
            ids += encoded["input_ids"]
            offsets.append(np.array(encoded["offset_mapping"], np.int64).reshape(-1, 2) + start)
            bounds.append(len(ids))
        if not ids:
            return [self.filler], np.zeros((1, 2), np.int64), [0, 1]
        return ids, np.concatenate(offsets), bounds

    def _place(self, bounds: list[int]) -> Iterator[tuple[int, int, slice]]:
        """Share out each paragraph's pieces evenly, and give each share context on both sides."""
        margin = self.room // 8
        for first, last in pairwise(bounds):
            if first == last:
                continue
            # The first share and the last need a margin on one side only.
            inner = last - first - 2 * margin
            n_windows = max(-(-inner // (self.room - 2 * margin)), 1)
            cuts = [first + margin + inner * i // n_windows for i in range(1, n_windows)]
            for start, end in pairwise([first, *cuts, last]):
                yield start, end, slice(max(start - margin, first), min(end + margin, last))


def _align(tokens: Tokens, offsets: Array) -> tuple[Array, Array, Array, Array]:
    """The (piece, token, weight) triples that average each token's pieces, in order of piece."""
    first = tokens.ends.searchsorted(offsets[:, 0], "right")
    pieces, rows = expand_ranges(first, tokens.starts.searchsorted(offsets[:, 1]))
    alignment = np.zeros(len(tokens), np.int64)
    shared = pieces[1:] == pieces[:-1]
    alignment[rows[1:][shared]] |= SHARES_FIRST
    alignment[rows[:-1][shared]] |= SHARES_LAST
    # Whitespace and control characters can be inside a mention, so they borrow the piece before.
    bare = np.flatnonzero(np.bincount(rows, minlength=len(tokens)) == 0)
    alignment[bare] = NO_PIECE
    borrowed = (offsets[:, 0].searchsorted(tokens.starts[bare]) - 1).clip(0)
    pieces, rows = np.append(pieces, borrowed), np.append(rows, bare)
    order = pieces.argsort(kind="stable")
    weights = (1 / np.bincount(rows)[rows]).astype(np.float32)
    return pieces[order], rows[order], weights[order], alignment


def check_window(size: int) -> None:
    if size < MIN_WINDOW:
        raise InputError(f"The window is {size} word pieces. Give at least {MIN_WINDOW}.")


def batch_windows(windows: Iterable[Window], max_pieces: int) -> Iterator[list[Window]]:
    """Batches of similar lengths, longest first, of at most `max_pieces` with their padding."""
    batch: list[Window] = []
    for window in sorted(windows, key=lambda window: -len(window.ids)):
        if batch and (len(batch) + 1) * len(batch[0].ids) > max_pieces:
            yield batch
            batch = []
        batch.append(window)
    if batch:
        yield batch
