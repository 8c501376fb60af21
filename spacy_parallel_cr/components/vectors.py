"""Hands an encoder's vectors to the taggers that listen to it.

They are kept beside the Doc and not on it, so that they are never serialised, and are freed as
soon as each tagger has read them. spaCy's listeners read zeros where vectors are missing, and
say nothing: here that is an error.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from weakref import WeakKeyDictionary

from spacy.pipeline.tok2vec import Tok2VecListener
from spacy.tokens import Doc
from thinc.api import Model

from ..errors import InputError
from ..text.tokenizer import get_own_doc

# For each Doc, the vectors that wait for each listener.
_UNREAD: WeakKeyDictionary[Doc, dict[Model, Any]] = WeakKeyDictionary()
# By name, since its class would import torch.
_TRANSFORMER_LISTENER = "transformer-listener"


def offer_vectors(doc: Doc, vectors: Any, listeners: Iterable[Model]) -> None:
    _UNREAD.setdefault(doc, {}).update(dict.fromkeys(listeners, vectors))


def find_offered(doc: Doc, listener: Model) -> Any:
    """The vectors, or None. For a long Doc, an encoder offers its own model in their place."""
    return _UNREAD.get(doc, {}).get(listener)


def drop_vectors(doc: Doc, listeners: Iterable[Model] | None = None) -> None:
    """Free what waits for these listeners, or for any."""
    unread = _UNREAD.get(doc, {})
    for node in list(unread) if listeners is None else listeners:
        unread.pop(node, None)


@contextmanager
def listening(model: Model, name: str, docs: Sequence[Doc], is_train: bool) -> Iterator[list[Doc]]:
    """The Docs to give the model of the component `name`, with what its listeners will read."""
    own_docs = [get_own_doc(doc) for doc in docs]
    tensors = [own.tensor for own in own_docs]
    nodes: list[Any] = list(model.walk())
    listeners = [node for node in nodes if isinstance(node, Tok2VecListener)]
    try:
        for listener in listeners:
            # In training the encoder sends its output itself, unless it is frozen.
            if not is_train or listener._batch_id is None:
                for doc, own in zip(docs, own_docs):
                    own.tensor = _get_unread(doc, listener, name)
        for node in nodes:
            if node.name == _TRANSFORMER_LISTENER:
                _check_word_pieces(node, name, docs, own_docs, is_train)
        yield own_docs
    finally:
        for own, tensor in zip(own_docs, tensors):
            own.tensor = tensor
        # A batch that is left there would be taken for the next one's, were the encoder frozen.
        for listener in listeners if is_train else ():
            listener._batch_id = listener._outputs = listener._backprop = None


def _get_unread(doc: Doc, listener: Tok2VecListener, name: str) -> Any:
    if (offered := find_offered(doc, listener)) is None:
        raise _missing_vectors(name, listener.upstream_name, "concept_encoder")
    return offered.predict([doc])[0] if isinstance(offered, Model) else offered


def _missing_vectors(name: str, upstream: str, factory: str) -> InputError:
    return InputError(
        f"{name!r} needs the vectors of {upstream!r}. Put that component, a `{factory}`, before "
        "it in the pipeline, and enable it. In training, list it in `annotating_components` if "
        f"it is frozen or if {name!r} is listed there."
    )


def _check_word_pieces(
    listener: Any, name: str, docs: Sequence[Doc], own_docs: Sequence[Doc], is_train: bool
) -> None:
    """Check the output of spacy-transformers' own component, which knows nothing of our tokens."""
    advice = "spacy_parallel_cr.Transformer.v1 in a `concept_encoder`"
    if any(doc is not own for doc, own in zip(docs, own_docs)):
        raise InputError(
            f"{name!r} works on other tokens than {listener.upstream_name!r} does. Use the "
            f"tokenizer spacy_parallel_cr.Tokenizer.v1 and no `tok2vec` before it, or use {advice}."
        )
    is_sent = is_train and listener._batch_id is not None
    for doc, data in zip(docs, listener._outputs if is_sent else [d._.trf_data for d in docs]):
        if data is None:
            raise _missing_vectors(name, listener.upstream_name, "transformer")
        counts = data.align.lengths.tolist()
        if lost := [token for token, n in zip(doc, counts) if not n and token.text.isalnum()]:
            raise InputError(
                f"{listener.upstream_name!r} gave {name!r} no vector for {len(lost)} tokens, the "
                f"first at character {lost[0].idx}. Make its spans shorter, or use {advice}."
            )
