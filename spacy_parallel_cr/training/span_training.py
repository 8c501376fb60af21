"""Train a span tagger by itself, from scratch, with the encoder and the settings of a config."""

import random
from collections.abc import Callable, Sequence
from itertools import chain, count, islice
from pathlib import Path
from typing import cast

import spacy
from spacy import util
from spacy.language import Language

from ..components.span_tagger import SpanTagger
from ..corpora.examples import balance_sets, count_tokens, make_examples
from ..io.document import Document
from ..io.spans import get_mentions
from ..mentions import SPAN_TAGGER, Mention
from ..text.tokenizer import share_tokens
from .runs import DEFAULT_CONFIG

N_EPOCHS = 7
MIN_STEPS = 300


def train_span_tagger(
    documents: Sequence[Document], classes: Sequence[str], seed: int
) -> Callable[[str], list[Mention]]:
    """A function from a text to its mentions of these classes."""
    nlp = _train(DEFAULT_CONFIG, documents, classes, N_EPOCHS, seed)
    return lambda text: get_mentions(nlp(text), SPAN_TAGGER)


def pretrain_encoder(config: Path, documents: Sequence[Document], epochs: int) -> bytes:
    """The weights of the config's encoder, after it has learned to find the documents' classes."""
    classes = sorted({mention.set for document in documents for mention in document.mentions})
    tagger = cast(SpanTagger, _train(config, documents, classes, epochs, 0).get_pipe(SPAN_TAGGER))
    return tagger.model.get_ref("tok2vec").to_bytes()


def _train(
    config_path: Path, documents: Sequence[Document], classes: Sequence[str], epochs: int, seed: int
) -> Language:
    util.fix_random_seed(seed)
    config = util.load_config(config_path)
    nlp = spacy.blank("en", config={"nlp": {"tokenizer": config["nlp"]["tokenizer"]}})
    examples = make_examples(nlp, documents, paragraphs=True)
    for example in examples:
        share_tokens(example.predicted, example.reference)
    examples = balance_sets(examples)
    steps = max(epochs * count_tokens(examples) // config["training"]["batcher"]["size"], MIN_STEPS)
    config["vars"]["steps"] = steps
    config = config.interpolate()
    encoder = config["components"]["concept_encoder"]["model"]
    tagger = cast(SpanTagger, nlp.add_pipe(SPAN_TAGGER, config={"model": {"tok2vec": encoder}}))
    tagger.initialize(lambda: examples, labels={name: {} for name in classes})
    training = config["training"]
    tools = util.registry.resolve({key: training[key] for key in ("batcher", "optimizer")})
    passes = (tools["batcher"](random.sample(examples, len(examples))) for _ in count())
    for batch in islice(chain.from_iterable(passes), steps if examples else 0):
        tagger.update(batch, drop=training["dropout"], sgd=tools["optimizer"])
        tools["optimizer"].step_schedules()
    return nlp
