"""How well do PubTator's types work on a corpus that training has never seen?"""

from collections.abc import Collection, Mapping, Sequence

from ..corpora.linked import CORPUS
from ..corpora.sources import merge_sources
from ..io.atomic import write_file
from ..io.docbin import render_docbin
from ..io.document import Document
from ..io.spans import get_mentions
from ..mentions import Mention
from ..ontology.lexicon import Lexicon
from .bundle import PUBMED, add_pubmed
from .recipe import TrainingRecipe


def predict_left_out(
    recipe: TrainingRecipe,
    documents: Sequence[Document],
    left_out: Collection[str],
    lexicons: Mapping[str, Lexicon],
) -> list[tuple[Document, list[Mention]]]:
    """Train on the other linked corpora, which are written as the recipe's, and annotate these."""
    scored = [document for document in documents if document.meta[CORPUS] in left_out]
    training = [document for document in documents if document.meta[CORPUS] not in left_out]
    write_file(render_docbin(merge_sources([], training, lexicons, {})), recipe.final.corpus)
    add_pubmed(nlp := recipe.train_pipeline(), PUBMED)
    return list(zip(scored, map(get_mentions, nlp.pipe(document.text for document in scored))))
