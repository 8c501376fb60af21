"""What the span tagger and the ID tagger share: heads for many sets on one encoder."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
import srsly
from spacy import util
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.pipeline.tok2vec import Tok2VecListener
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from thinc.api import Model, Optimizer, set_dropout_rate

from ..arrays import Array, order_rows, running_total
from ..errors import InputError, check_format_version, check_sets
from ..io.spans import get_mentions, get_sets
from ..linking.evidence import MIN_PROBABILITY, join_stretches
from ..mentions import ENCODER
from ..models import encoding
from ..models.encoder import HASH_CNN, LISTENER_OR_HASH_CNN, is_hash_cnn
from ..models.listener import LISTENER, build_listener
from ..models.precision import cast_weights
from ..models.transformer import declare_requirements
from ..text.batches import group_by_size
from ..text.simplify import TokenSpan, Unification, Unnesting, simplify
from ..text.tokenizer import get_own_doc, get_tokens
from .batch_pipe import pipe_in_batches
from .saving import read_parts, seal
from .vectors import drop_vectors, find_offered, listening

FORMAT_VERSION = 1
# Each set's concepts, as {set: {ID: name}}.
Labels = dict[str, dict[str, str]]


class Tagger(TrainablePipe):
    """Subclasses say how their heads are sized, trained and read."""

    def __init__(
        self,
        nlp: Language,
        model: Model,
        name: str,
        *,
        sets: Sequence[str] | None,
        unification: Unification,
        unnesting: Unnesting,
        scorer: Callable | None,
    ) -> None:
        self.vocab = nlp.vocab
        self.model = _share_encoder(nlp, model)
        self._nlp = nlp
        self.name = name
        self.sets = sets
        self.unification = unification
        self.unnesting = unnesting
        self.scorer = scorer
        self.cfg: dict[str, Any] = {"format_version": FORMAT_VERSION, "labels": {}}

    @property
    def labels(self) -> tuple[str, ...]:
        """The annotation sets that have a head."""
        return tuple(self.cfg["labels"])

    @property
    def label_data(self) -> Labels:
        return self.cfg["labels"]

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: Labels | None = None,
    ) -> None:
        """Make a head for each set of the examples, or of `labels`."""
        validate_get_examples(get_examples, f"{type(self).__name__}.initialize")
        labels = labels or self._collect_labels(get_examples())
        if self.sets is not None:
            check_sets(self.sets, labels)
            labels = {name: labels[name] for name in self.sets}
        if not labels:
            raise InputError(
                f"{self.name!r} found no mention to learn from. Give it examples with spans in "
                'doc.spans["concepts"] or doc.ents: the set as label and the concept as kb_id.'
            )
        self._set_labels(labels)
        encoder = self.model.get_ref("tok2vec")
        encoder.initialize(X=[get_own_doc(eg.predicted) for eg in islice(get_examples(), 10)])
        if not encoder.has_dim("nO"):
            raise InputError(
                f"{self.name!r} listens to no encoder. Put the component that its listener's "
                "`upstream` names before it in the pipeline, and initialize them together."
            )
        self._reset_heads(encoder.get_dim("nO"))
        declare_requirements(encoder, nlp)
        if self._nlp.has_pipe(self.name):
            _settle_encoder(self._nlp.get_pipe_config(self.name).get("model", {}), encoder)

    def __call__(self, doc: Doc) -> Doc:
        tagged = super().__call__(doc)
        drop_vectors(doc, self.model.walk())
        return tagged

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        return pipe_in_batches(self, self._annotate, stream, batch_size)

    def _annotate(self, docs: Sequence[Doc]) -> None:
        self.set_annotations(docs, self.predict(docs))
        nodes = list(self.model.walk())
        for doc in docs:
            drop_vectors(doc, nodes)

    def predict(self, docs: Iterable[Doc]) -> list[Any]:
        check_trained(self.model, self.name)
        return self.read_vectors([self._encode(doc) for doc in docs])

    def read_vectors(
        self, texts: Sequence[Iterable[Any]], min_odds: float = MIN_PROBABILITY
    ) -> list[Any]:
        """Each text's evidence, from the vectors of its stretches.

        Only the tokens that have these odds of being in a mention get a row.
        """
        heads = [i for i, name in enumerate(self.labels) if self.sets is None or name in self.sets]
        stretches = ((number, vectors) for number, own in enumerate(texts) for vectors in own)
        parts: list[list[Any]] = [[] for _ in texts]
        for some in group_by_size(stretches, lambda stretch: len(stretch[1])):
            numbers, vectors = zip(*some)
            bounds = running_total(np.array(list(map(len, vectors))))
            found = self._predict(self.model.ops.xp.concatenate(vectors), heads, bounds, min_odds)
            for number, evidence in zip(numbers, found):
                parts[number].append(evidence)
        return [join_stretches(own, encoding.STRETCH_TOKENS) for own in parts]

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        validate_examples(examples, f"{type(self).__name__}.update")
        check_trained(self.model, self.name)
        docs = [eg.predicted for eg in examples]
        if not any(map(len, docs)):
            return losses
        set_dropout_rate(self.model, drop)
        with listening(self.model, self.name, docs, is_train=True) as own_docs:
            vectors, backprop = self.model.begin_update(own_docs)
        loss, d_vectors = self._learn(vectors, *self._read_gold(examples))
        backprop(d_vectors)
        if sgd:
            self.finish_update(sgd)
        losses[self.name] += loss
        return losses

    def _encode(self, doc: Doc) -> Iterable[Any]:
        """The vectors, a stretch at a time."""
        own, tokens = self.model.get_ref("tok2vec"), get_tokens(doc)
        if not len(tokens):
            return [self.model.ops.alloc2f(0, own.get_dim("nO"))]
        # An encoder offers its own model in the place of a long Doc's vectors.
        vectors = own if is_hash_cnn(own) else find_offered(doc, own)
        if isinstance(vectors, Model):
            return encoding.encode_stretches(vectors, [tokens])[0]
        if vectors is None:
            with listening(self.model, self.name, [doc], is_train=False) as own_docs:
                vectors = self.model.predict(own_docs)
        return [vectors[stretch] for stretch in encoding.list_stretches(tokens)]

    def _read_gold(self, examples: Iterable[Example]) -> tuple[list[tuple[int, TokenSpan]], Array]:
        """The batch's (head, span) pairs, and a mask of the heads that learn from each token."""
        heads = {name: i for i, name in enumerate(self.labels)}
        spans, masks, offset = [], [], 0
        for example in examples:
            gold = example.reference
            tokens = get_tokens(gold)
            if tokens.text != get_tokens(example.predicted).text:
                raise InputError("An example's predicted and reference Docs need the same text.")
            key = "simplified", self.unification, self.unnesting
            if key not in tokens.cache:
                tokens.cache[key] = simplify(get_mentions(gold), tokens, *key[1:])
            spans += [
                (heads[mention.set], TokenSpan(start + offset, end + offset, mention))
                for start, end, mention in tokens.cache[key]
                if mention.set in heads
            ]
            annotated = get_sets(gold)
            mask = [annotated is None or name in annotated for name in heads]
            masks.append(np.tile(np.array(mask, np.float32), (len(tokens), 1)))
            offset += len(tokens)
        return spans, np.concatenate(masks)

    def _collect_labels(self, examples: Iterable[Example]) -> Labels:
        labels: Labels = {}
        for example in examples:
            for mention in get_mentions(example.reference):
                concepts = labels.setdefault(mention.set, {})
                if mention.id:
                    concepts[mention.id] = mention.name
        return {name: dict(sorted(labels[name].items())) for name in sorted(labels)}

    def _set_labels(self, labels: Labels) -> None:
        raise NotImplementedError

    def _reset_heads(self, width: int) -> None:
        raise NotImplementedError

    def _predict(
        self, vectors: Any, heads: list[int], bounds: Array, min_odds: float
    ) -> Iterable[Any]:
        """The evidence for the tokens between each two bounds."""
        raise NotImplementedError

    def _learn(
        self, vectors: Any, spans: list[tuple[int, TokenSpan]], mask: Array
    ) -> tuple[float, Any]:
        """Accumulate the heads' gradients. Returns the loss and the vectors' gradient."""
        raise NotImplementedError

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        readers = {
            "cfg": lambda data: self._restore(srsly.json_loads(data), self.name),
            "vocab": lambda data: self.vocab.from_bytes(data, exclude=list(exclude)),
            "model": self.model.from_bytes,
        }
        util.from_bytes(bytes_data, readers, exclude)
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        super().to_disk(path, exclude=exclude)
        seal(Path(path), self.name, self.vocab)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        readers: dict[str, Any] = {
            "cfg": lambda file: self._restore(srsly.read_json(file), file),
            "vocab": lambda folder: self.vocab.from_disk(folder, exclude=list(exclude)),
            "model": self.model.from_disk,
        }
        read_parts(Path(path), self.name, readers, exclude)
        cast_weights(self.model, "float32")
        return self

    def _restore(self, cfg: Any, source: object) -> None:
        check_format_version(cfg.get("format_version"), FORMAT_VERSION, str(source))
        self._set_labels(cfg["labels"])


def _share_encoder(nlp: Language, model: Model) -> Model:
    """Have the default model listen to the encoder that the pipeline has so far."""
    encoders = [n for n in nlp.component_names if nlp.get_pipe_meta(n).factory == ENCODER]
    own = model.get_ref("tok2vec")
    if encoders and own.name == LISTENER_OR_HASH_CNN:
        model.replace_node(own, build_listener(encoders[-1]))
    return model


def _settle_encoder(config: dict[str, Any], encoder: Model) -> None:
    """Say in the config which encoder was trained, whatever the pipeline has when it is loaded."""
    if config.get("tok2vec", {}).get("@architectures") == LISTENER_OR_HASH_CNN:
        if isinstance(encoder, Tok2VecListener):
            config["tok2vec"] = {"@architectures": LISTENER, "upstream": encoder.upstream_name}
        else:
            config["tok2vec"] = config["tok2vec"] | {"@architectures": HASH_CNN}


def check_trained(model: Model, name: str) -> None:
    if not all(node.has_param(param) for node in model.walk() for param in node.param_names):
        raise InputError(
            f"The component {name!r} is not trained. Train it with `spacy train`, or use the "
            "trained pipeline: spacy_parallel_cr.load()."
        )


def split_rows(
    bounds: Array, heads: Array, tokens: Array, *columns: Array
) -> Iterator[list[Array]]:
    """A table of evidence for the tokens between each two bounds, sorted by head and token."""
    texts = bounds.searchsorted(tokens, "right") - 1
    order = order_rows(texts, heads, tokens)
    places = heads.astype(np.int32), (tokens - bounds[texts]).astype(np.int32)
    table = [column.take(order, 0) for column in (*places, *columns)]
    edges = running_total(np.bincount(texts, minlength=len(bounds) - 1)).tolist()
    return ([column[start:end] for column in table] for start, end in pairwise(edges))


def softmax(logits: Any, axis: int = -1) -> Any:
    exponentials = np.exp(logits - logits.max(axis, keepdims=True))
    return exponentials / exponentials.sum(axis, keepdims=True)
