"""Compare harmonisation strategies on the same tagger output."""

from collections.abc import Iterable, Sequence

from spacy.language import Language

from ..components.harmoniser import Harmoniser
from ..errors import InputError
from ..io.spans import get_mentions
from ..mentions import Mention


def predict_by_strategy(
    nlp: Language, texts: Iterable[str], strategies: Sequence[str]
) -> dict[str, list[list[Mention]]]:
    """For each strategy, each text's mentions. The taggers read a text only once."""
    pipes = [pipe for _, pipe in nlp.pipeline]
    harmoniser = next((pipe for pipe in pipes if isinstance(pipe, Harmoniser)), None)
    if harmoniser is None:
        raise InputError("This pipeline has no strategies to compare. Add a 'harmoniser' to it.")
    position, own_strategy = pipes.index(harmoniser), harmoniser.strategy
    predictions: dict[str, list[list[Mention]]] = {strategy: [] for strategy in strategies}
    try:
        for text in texts:
            tagged = nlp(text, disable=nlp.pipe_names[position:])
            for strategy, mentions in predictions.items():
                harmoniser.strategy, doc = strategy, tagged
                harmoniser.check_settings()
                for pipe in pipes[position:]:
                    doc = pipe(doc)
                mentions.append(get_mentions(doc))
    finally:
        harmoniser.strategy = own_strategy
    return predictions
