"""Train the ID tagger on the ontologies' names, before it sees the corpus."""

import random
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

import numpy as np
from spacy.language import Language
from spacy.util import minibatch, registry
from thinc.api import Adam

from ..components.id_tagger import IdTagger, reset_gates
from ..components.matcher import find_matcher
from ..components.span_tagger import SpanTagger
from ..corpora.examples import make_examples
from ..errors import InputError
from ..io.document import Document
from ..mentions import ID_TAGGER, MATCHER, Mention
from ..ontology.lexicon import Lexicon

BATCH_SIZE = 256


@registry.callbacks("spacy_parallel_cr.ontology_pretraining.v1")
def make_ontology_pretraining(
    learn_rate: float, epochs: int = 20, n_unseen: int = 1000
) -> Callable[[Language], Language]:
    """For `[initialize.after_init]`.

    Each head learns the names of its corpus's concepts, and of `n_unseen` further ones.
    """
    return partial(_pretrain, learn_rate=learn_rate, epochs=epochs, n_unseen=n_unseen)


def _pretrain(nlp: Language, *, learn_rate: float, epochs: int, n_unseen: int) -> Language:
    matcher = find_matcher(nlp)
    tagger = next((pipe for _, pipe in nlp.pipeline if isinstance(pipe, IdTagger)), None)
    if matcher is None or tagger is None or matcher.lexicons.keys().isdisjoint(tagger.labels):
        raise InputError(
            f"Ontology pretraining needs an {ID_TAGGER!r}, and an {MATCHER!r} with the ontology "
            "of one of its sets."
        )
    span_taggers = [name for name, pipe in nlp.pipeline if isinstance(pipe, SpanTagger)]
    # A shared encoder learns only when the last of its listeners does.
    if any(nlp.pipe_names.index(name) > nlp.pipe_names.index(tagger.name) for name in span_taggers):
        raise InputError(f"For ontology pretraining, put {tagger.name!r} after the span tagger.")
    labels, documents = dict(tagger.label_data), []
    for set_name in filter(matcher.lexicons.__contains__, tagger.labels):
        lexicon, seen = matcher.lexicons[set_name], labels[set_name]
        unseen = (pair for pair in _rank_concepts(lexicon, set_name) if pair[0] not in seen)
        labels[set_name] = dict(sorted([*seen.items(), *islice(unseen, n_unseen)]))
        documents += [
            Document(i, name, [Mention(((0, len(name)),), set_name, i)], [set_name])
            for i in labels[set_name]
            if (name := lexicon.name(i))
        ]
    examples = make_examples(nlp, documents, paragraphs=False)
    tagger.initialize(lambda: examples, nlp=nlp, labels=labels)
    optimizer, dropout = Adam(learn_rate), nlp.config.interpolate()["training"]["dropout"]
    for _ in range(epochs):
        for batch in minibatch(random.sample(examples, len(examples)), BATCH_SIZE):
            nlp.update(batch, drop=dropout, sgd=optimizer, exclude=span_taggers)
    # Names have no NIL token. Unlearning that on the corpus would wreck the encoder.
    reset_gates(tagger.model, tagger.model.get_ref("tok2vec").get_dim("nO"), len(labels))
    return nlp


def _rank_concepts(lexicon: Lexicon, set_name: str) -> Iterator[tuple[str, str]]:
    """The set's IDs and names, those with the most synonyms and children first."""
    numbers = np.flatnonzero(lexicon.in_set(set_name, np.arange(len(lexicon))))
    order = np.argsort(-lexicon.prominence(numbers).sum(0), kind="stable")
    return (lexicon.label(set_name, number) for number in numbers[order].tolist())
