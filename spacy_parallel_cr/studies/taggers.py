"""The taggers that the learning curves can be drawn for."""

from collections.abc import Callable, Sequence
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from .. import __version__
from ..io.document import Document
from ..mentions import Mention
from ..training.span_training import train_span_tagger
from ..training.taggers import DEFAULT_CONFIG
from .crf import train_crf
from .names import TaggerName

_PACKAGE = Path(__file__).parent.parent


class Tagger(NamedTuple):
    train: Callable[[Sequence[Document], Sequence[str], int], Callable[[str], list[Mention]]]
    library: str
    # The files that hold its settings and its method.
    sources: Sequence[Path]

    def fingerprint(self) -> str:
        """Changes with the tagger, so that results of an earlier one are not taken for its own."""
        digest = sha256(f"{__version__} {version(self.library)}".encode())
        for source in self.sources:
            digest.update(source.read_bytes())
        return digest.hexdigest()


def _locate(*patterns: str) -> list[Path]:
    return [path for pattern in ("text/*.py", *patterns) for path in sorted(_PACKAGE.glob(pattern))]


TAGGERS: dict[str, Tagger] = {
    TaggerName.CRF: Tagger(
        train_crf, "python-crfsuite", _locate("studies/crf.py", "studies/word_features.py")
    ),
    TaggerName.SPAN_TAGGER: Tagger(
        train_span_tagger,
        "thinc",
        [
            DEFAULT_CONFIG,
            *_locate("training/span_training.py", "components/span_tagger.py"),
            *_locate("linking/decoding.py", "linking/evidence.py", "corpora/examples.py"),
            *_locate("components/tagger.py", "models/*.py"),
        ],
    ),
}
