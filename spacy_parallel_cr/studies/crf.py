"""The baseline of Galea et al. 2018: a linear-chain CRF with orthographic features."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pycrfsuite

from ..io.document import Document
from ..mentions import Mention
from ..text.simplify import simplify
from ..text.tokenizer import Tokens
from .word_features import find_features

SETTINGS = {"c1": 0.0, "c2": 0.1, "max_iterations": 60, "num_memories": 12}
AFFIX_LENGTHS = (2, 3, 4)
WINDOW = 4
_CACHED_WORDS = 1 << 16


class _Word(NamedTuple):
    """What a word adds to its own features, and to those of the tokens around it."""

    own: list[str]
    as_previous: list[str]
    as_next: list[str]
    in_left_window: str
    in_right_window: str
    shape: str


class _Model:
    def __init__(self, weights: bytes) -> None:
        # The tagger reads these bytes in place and does not keep them alive.
        self._weights = weights
        self.tagger = pycrfsuite.Tagger()
        self.tagger.open_inmemory(weights)


def train_crf(
    documents: Sequence[Document], classes: Sequence[str], seed: int
) -> Callable[[str], list[Mention]]:
    """A function from a text to its mentions of these classes, with one model for each class.

    L-BFGS draws no random numbers: `seed` is there so that all taggers are trained alike.
    """
    models = {name: model for name in classes if (model := _train_class(documents, name))}

    def predict(text: str) -> list[Mention]:
        tokens = Tokens(text)
        return [
            Mention((tokens.offsets(positions[first], positions[last] + 1),), name)
            for positions, features in _extract_sentences(tokens)
            for name, model in models.items()
            for first, last in _find_runs(model.tagger.tag(features))
        ]

    return predict


def _train_class(documents: Sequence[Document], name: str) -> _Model | None:
    annotating = [d for d in documents if d.sets is None or name in d.sets]
    if not any(mention.set == name for d in annotating for mention in d.mentions):
        return None
    trainer = pycrfsuite.Trainer("lbfgs", SETTINGS, verbose=False)
    for document in annotating:
        tokens = Tokens(document.text)
        tags = ["O"] * len(tokens)
        mentions = [mention for mention in document.mentions if mention.set == name]
        for start, end, _ in simplify(mentions, tokens, "full-span", "keep-longer"):
            tags[start:end] = ["B"] + ["I"] * (end - start - 1)
        for positions, features in _extract_sentences(tokens):
            trainer.append(features, [tags[position] for position in positions])
    with TemporaryDirectory() as folder:
        path = Path(folder) / "model"
        trainer.train(str(path))
        return _Model(path.read_bytes())


def _find_runs(tags: Sequence[str]) -> list[list[int]]:
    """The first and the last position of each mention."""
    runs: list[list[int]] = []
    for position, tag in enumerate(tags):
        if tag == "I" and runs and runs[-1][1] == position - 1:
            runs[-1][1] = position
        elif tag != "O":
            runs.append([position, position])
    return runs


def _extract_sentences(tokens: Tokens) -> Iterator[tuple[list[int], list[list[str]]]]:
    """Each sentence as the positions of its tokens and their features."""
    if not len(tokens):
        return
    # The mark that ends a sentence has the number of the next.
    sentences = [0, *tokens.keys.sentences.tolist()]
    spaces = tokens.keys.space_after.tolist()
    visible = (position for position, word in enumerate(tokens.words) if not word.isspace())
    for _, group in groupby(visible, sentences.__getitem__):
        positions = list(group)
        words = [tokens.words[position] for position in positions]
        yield positions, _extract_features(words, [spaces[position] for position in positions])


def _extract_features(words: list[str], spaces: list[bool]) -> list[list[str]]:
    described = [_describe(word) for word in ["", *words, ""]]
    left = [word.in_left_window for word in described]
    right = [word.in_right_window for word in described]
    joints = [" ", *(" " * space for space in spaces)]
    features = []
    for i, compound in enumerate(_find_compounds(words, spaces)):
        previous, word, following = described[i : i + 3]
        features.append(
            [
                *word.own,
                *previous.as_previous,
                *following.as_next,
                *left[max(i + 1 - WINDOW, 1) : i],
                *right[i + 3 : min(i + 2 + WINDOW, len(words) + 1)],
                f"shapes:{previous.shape}{joints[i]}{word.shape}{joints[i + 1]}{following.shape}",
                *compound,
            ]
        )
    return features


def _find_compounds(words: list[str], spaces: list[bool]) -> Iterator[list[str]]:
    """Our tokens cut up "IL-2", so each also gets features of all that lies between two spaces."""
    start = 0
    for end, space in enumerate([*spaces[:-1], True], 1):
        if space:
            compound = _describe_compound("".join(words[start:end])) if end > start + 1 else []
            yield from [compound] * (end - start)
            start = end


@lru_cache(_CACHED_WORDS)
def _describe_compound(compound: str) -> list[str]:
    core = compound.strip("()[].,;:")
    return [f"compound:{core.lower()}", f"compound shape:{_find_shape(core)}"]


@lru_cache(_CACHED_WORDS)
def _describe(word: str) -> _Word:
    """The empty word stands for the edge of the sentence."""
    lower, shape = word.lower(), _find_shape(word)
    own = [f"word:{lower}", f"shape:{shape}", *(find_features(word) if word else [])]
    for length in AFFIX_LENGTHS:
        if length < len(word):
            own += [f"prefix:{word[:length]}", f"suffix:{word[-length:]}"]
    return _Word(
        own=own,
        as_previous=[f"previous:{lower}", f"previous shape:{shape}"],
        as_next=[f"next:{lower}", f"next shape:{shape}"],
        in_left_window=f"left:{lower}",
        in_right_window=f"right:{lower}",
        shape=shape,
    )


def _find_shape(word: str) -> str:
    kinds = (
        "A" if c.isupper() else "a" if c.islower() else "0" if c.isdigit() else c for c in word
    )
    return re.sub(r"(.)\1{2,}", r"\1\1", "".join(kinds))
