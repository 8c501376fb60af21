"""How well does an ontology work that comes with no annotations?"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from ..evaluation.exact import Scores, score_exactly
from ..evaluation.look_up import look_up_plainly
from ..io.document import Document
from ..linking.dictionary import Dictionary
from ..linking.engine import Engine
from ..linking.evidence import Tagged
from ..linking.scorer import CandidateScorer
from ..mentions import Mention
from ..ontology.lexicon import Lexicon
from ..processes import run_tasks
from ..text.tokenizer import TidyTokens
from .base_recipe import BaseRecipe

LOOK_UP, SCORER = "plain look-up", "base scorer"


def score_held_out(recipe: BaseRecipe, gold: Sequence[Document]) -> dict[str, Scores]:
    """By system: each set's scores, from a base scorer that learned nothing of that set."""
    groups = recipe.vocabularies.manifest["base"]["hold_out"]
    recipe.write_course()
    scores: dict[str, Scores] = {LOOK_UP: {}, SCORER: {}}
    # A copy, so that what this one has loaded is not sent to the workers.
    for some in run_tasks(partial(_score_group, replace(recipe), gold), groups, recipe.workers):
        for system, own in some:
            scores[system] |= own
    return scores


def _score_group(
    recipe: BaseRecipe, gold: Sequence[Document], group: Mapping[str, Sequence[str]]
) -> list[tuple[str, Scores]]:
    scorer = recipe.train(group["hidden"])
    by_set = (
        compare_systems(scorer, name, recipe.lexicons[name], gold) for name in group["scored"]
    )
    return [pair for pairs in by_set for pair in pairs]


def select_gold(name: str, lexicon: Lexicon, gold: Sequence[Document]) -> list[Document]:
    """The documents that are annotated for a set, with its mentions by the lexicon's IDs."""

    def update(mention: Mention) -> Mention:
        """A concept that the file lacks stays, and is missed."""
        number = lexicon.find_current(mention.id) if mention.id else -1
        return mention._replace(id=lexicon.label(name, number)[0]) if number >= 0 else mention

    return [
        replace(
            document, sets=[name], mentions=[update(m) for m in document.mentions if m.set == name]
        )
        for document in gold
        if name in (document.sets or ())
    ]


def compare_systems(
    scorer: CandidateScorer, name: str, lexicon: Lexicon, gold: Sequence[Document]
) -> Iterator[tuple[str, Scores]]:
    documents = select_gold(name, lexicon, gold)
    texts = [document.text for document in documents]
    yield LOOK_UP, score_exactly(zip(documents, look_up_plainly(texts, name, lexicon)))
    engine = Engine(scorer, Dictionary({name: lexicon}), [name], None)
    found = engine.link([Tagged(TidyTokens(text)) for text in texts], None)
    yield SCORER, score_exactly(zip(documents, found))
