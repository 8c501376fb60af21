"""The taggers that the learning curves can be drawn for."""

from collections.abc import Callable, Sequence
from importlib.metadata import version
from typing import NamedTuple

from ..io.document import Document
from ..mentions import Mention
from ..training.runs import DEFAULT_CONFIG, TAGGER_CODE
from ..training.span_training import train_span_tagger
from ..training.stages import find_code, fingerprint
from .crf import train_crf
from .names import TaggerName


class Tagger(NamedTuple):
    train: Callable[[Sequence[Document], Sequence[str], int], Callable[[str], list[Mention]]]
    library: str
    # The files that hold its method.
    code: Sequence[str]

    def fingerprint(self) -> str:
        """Changes with the tagger, so that results of an earlier one are not taken for its own."""
        return fingerprint(version(self.library), DEFAULT_CONFIG, *find_code(*self.code))


_SPAN_CODE = "training/span_training.py", "linking/decoding.py"
TAGGERS: dict[str, Tagger] = {
    TaggerName.CRF: Tagger(
        train_crf, "python-crfsuite", ["text/*.py", "studies/crf.py", "studies/word_features.py"]
    ),
    TaggerName.SPAN_TAGGER: Tagger(train_span_tagger, "thinc", [*TAGGER_CODE, *_SPAN_CODE]),
}
