"""The shared encoder: spaCy's `tok2vec`, run on our tokens whichever tokenizer the host has."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import srsly
from spacy.language import Language
from spacy.pipeline import Tok2Vec
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model

from ..models.encoder import is_hash_cnn
from ..models.encoding import encode_texts, is_long
from ..models.precision import cast_weights
from ..models.transformer import declare_requirements
from ..text.tokenizer import get_own_doc, get_tokens, share_tokens
from .batch_pipe import pipe_in_batches
from .saving import read_parts, seal
from .tagger import Tagger, check_trained
from .vectors import offer_vectors


class ConceptEncoder(Tok2Vec):
    """Encodes a text once for all the taggers that listen to it."""

    def __init__(self, vocab: Vocab, model: Model, name: str = "concept_encoder") -> None:
        super().__init__(vocab, model, name)
        self._taggers: set[str] = set()

    def find_listeners(self, component: Any) -> None:
        super().find_listeners(component)
        if isinstance(component, Tagger):
            self._taggers.add(component.name)
        self._size_listeners()

    def _size_listeners(self) -> None:
        for listener in self.listeners:
            if self.model.has_dim("nO") and not listener.has_dim("nO"):
                listener.set_dim("nO", self.model.get_dim("nO"))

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
        self._size_listeners()
        declare_requirements(self.model, nlp)

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        if not is_hash_cnn(self.model):
            # Their rounding would depend on the batch.
            return super().pipe(stream, batch_size=1)
        return pipe_in_batches(self, self._annotate, stream, batch_size)

    def _annotate(self, docs: Sequence[Doc]) -> None:
        self.set_annotations(docs, self.predict(docs))

    def predict(self, docs: Iterable[Doc]) -> Any:
        check_trained(self.model, self.name)
        if not is_hash_cnn(self.model) or len(self._list_ours()) < len(self.listeners):
            return super().predict([get_own_doc(doc) for doc in docs])
        texts = [get_tokens(doc) for doc in docs]
        short = iter(encode_texts(self.model, [own for own in texts if not is_long(own)]))
        # A long text's would take most of the memory, so each tagger has them made as it goes.
        return [self.model if is_long(own) else next(short) for own in texts]

    def _list_ours(self) -> list[Model]:
        return [node for name in self._taggers for node in self.listener_map.get(name, ())]

    def set_annotations(self, docs: Sequence[Doc], tokvecses: Any) -> None:
        ours = self._list_ours()
        for doc, vectors in zip(docs, tokvecses):
            offer_vectors(doc, vectors, ours)
        # Other components read doc.tensor.
        if len(ours) < len(self.listeners):
            super().set_annotations([get_own_doc(doc) for doc in docs], tokvecses)

    def update(self, examples: Iterable[Example], **options: Any) -> Any:
        return super().update([_with_own_doc(example) for example in examples], **options)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        super().to_disk(path, exclude=exclude)
        seal(Path(path), self.name, self.vocab)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        readers: dict[str, Any] = {
            "cfg": lambda file: self.cfg.update(srsly.read_json(file)),
            "vocab": lambda folder: self.vocab.from_disk(folder, exclude=list(exclude)),
            "model": self.model.from_disk,
        }
        read_parts(Path(path), self.name, readers, exclude)
        cast_weights(self.model, "float32")
        return self


def _with_own_doc(example: Example) -> Example:
    share_tokens(example.predicted, example.reference)
    own = get_own_doc(example.predicted)
    return example if own is example.predicted else Example(own, example.reference)
