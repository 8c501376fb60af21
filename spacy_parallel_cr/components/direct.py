"""Run a pipeline of our components with no Doc, doing only what its mentions depend on."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import repeat
from typing import Any

from spacy.language import Language

from ..linking.evidence import MIN_PROBABILITY, Tagged
from ..mentions import (
    ENCODER,
    HARMONISER,
    ID_TAGGER,
    MATCHER,
    SPAN_TAGGER,
    Found,
    Mention,
    merge_attributes,
)
from ..models.encoder import is_hash_cnn
from ..models.encoding import encode_stretches
from ..text.tokenizer import Tokenizer, Tokens
from .context import CONTEXT, ConceptContext
from .evidence import Read
from .span_tagger import list_spans

_ORDER = [ENCODER, SPAN_TAGGER, ID_TAGGER, MATCHER, HARMONISER, CONTEXT]


def needs_no_doc(nlp: Language) -> bool:
    """Whether it is built like the bundled pipeline, and has the strategy `learned`."""
    pipes = _get_pipes(nlp)
    is_in_order = [*pipes] == [factory for factory in _ORDER if factory in pipes]
    if not is_in_order or len(pipes) < len(nlp.pipeline) or {MATCHER, HARMONISER} - pipes.keys():
        return False
    encoder, taggers = (
        pipes.get(ENCODER),
        [pipes[n] for n in (SPAN_TAGGER, ID_TAGGER) if n in pipes],
    )
    listeners = encoder.listeners if encoder and is_hash_cnn(encoder.model) else ()
    return (
        isinstance(nlp.tokenizer, Tokenizer)
        and pipes[HARMONISER].is_learned
        and all(tagger.model.get_ref("tok2vec") in listeners for tagger in taggers)
        and (ID_TAGGER not in pipes or {*pipes[ID_TAGGER].labels} <= {*pipes[MATCHER].labels})
    )


def annotate_directly(nlp: Language, texts: Sequence[Tokens]) -> Iterator[Found]:
    """What `nlp.pipe` would report, for a pipeline that needs no Doc."""
    if not texts:
        return
    pipes = _get_pipes(nlp)
    for tokens, found in zip(texts, pipes[HARMONISER].merge(_read(pipes, texts))):
        found.mentions.sort()
        yield _add_context(pipes[CONTEXT], tokens.text, found) if CONTEXT in pipes else found


def _get_pipes(nlp: Language) -> dict[str, Any]:
    """The enabled components, by their factories."""
    return {nlp.get_pipe_meta(name).factory: pipe for name, pipe in nlp.pipeline}


def _read(pipes: dict[str, Any], texts: Sequence[Tokens]) -> list[Read]:
    harmoniser, sets = pipes[HARMONISER], {MATCHER: pipes[MATCHER].list_sets()}
    taggers = {name: pipes[name] for name in (SPAN_TAGGER, ID_TAGGER) if name in pipes}
    wanted = {*harmoniser.labels, *harmoniser.roles.list_needs(harmoniser.labels)}
    evidence: dict[str, Any] = dict.fromkeys([SPAN_TAGGER, ID_TAGGER], repeat(None))
    if any(wanted.intersection(tagger.labels) for tagger in taggers.values()):
        spec, vectors = harmoniser.get_learned().spec, encode_stretches(pipes[ENCODER].model, texts)
        if not spec.hears_id_tagger:
            taggers.pop(ID_TAGGER, None)
        for name, tagger in taggers.items():
            gate = spec.caps.min_id_gate if name == ID_TAGGER else 0
            evidence[name] = tagger.read_vectors(vectors, max(MIN_PROBABILITY, gate))
            sets[name] = evidence[name][0].sets
    tagged = map(Tagged, texts, *evidence.values())
    return [Read(own, sets, partial(_list_classes, own)) for own in tagged]


def _list_classes(tagged: Tagged, _: str, classes: Collection[str]) -> list[Mention]:
    """The strategy `learned` asks for the mentions of no other component than the span tagger."""
    return sorted(*list_spans([tagged], classes))


def _add_context(context: ConceptContext, text: str, found: Found) -> Found:
    places = sorted({mention.fragments for mention in found.mentions})
    by_place = dict(zip(places, context.describe(text, places))) if places else {}
    added = {mention.key: by_place[mention.fragments] for mention in found.mentions}
    return found._replace(attributes=merge_attributes(found.attributes, added))
