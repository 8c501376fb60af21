"""The shared encoder: spaCy's `tok2vec`, run on our tokens whichever tokenizer the host has."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.pipeline import Tok2Vec
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model

from ..errors import InputError
from ..models.precision import cast_weights
from ..text.tokenizer import get_own_doc, share_tokens


class ConceptEncoder(Tok2Vec):
    """Encodes a text once for all the taggers that listen to it."""

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        weights: Path | None = None,
    ) -> None:
        """`weights` is the file `model` of a saved encoder of the same architecture."""
        super().initialize(get_examples, nlp=nlp)
        if weights is not None:
            attrs = dict(self.model.attrs)
            self.model.from_disk(weights).attrs.update(attrs)
            cast_weights(self.model, "float32")

    def predict(self, docs: Iterable[Doc]) -> Any:
        check_trained(self.model, self.name)
        return super().predict([get_own_doc(doc) for doc in docs])

    def set_annotations(self, docs: Sequence[Doc], tokvecses: Any) -> None:
        super().set_annotations([get_own_doc(doc) for doc in docs], tokvecses)

    def update(self, examples: Iterable[Example], **options: Any) -> Any:
        return super().update([_with_own_doc(example) for example in examples], **options)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        super().from_disk(path, exclude=exclude)
        cast_weights(self.model, "float32")
        return self


def _with_own_doc(example: Example) -> Example:
    share_tokens(example.predicted, example.reference)
    own = get_own_doc(example.predicted)
    return example if own is example.predicted else Example(own, example.reference)


def check_trained(model: Model, name: str) -> None:
    if not all(node.has_param(param) for node in model.walk() for param in node.param_names):
        raise InputError(
            f"The component {name!r} is not trained. Train it with `spacy train`, or use the "
            "trained pipeline: spacy_parallel_cr.load()."
        )
