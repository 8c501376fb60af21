"""Put CRAFT and the linked corpora together as the one corpus that the bundle learns from."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..io.document import Document
from ..mentions import Mention
from ..ontology.lexicon import Lexicon
from .craft import CRAFT
from .linked import CORPUS
from .twins import add_twin, look_up_names

# Keys of a document's meta: whose conventions it follows, and whether near misses are of no use.
CONVENTIONS, IS_STRICT = "conventions", "is_strict"
_SUPPLEMENT = "MESH:C"
_MAX_SHORT_FORM = 5


def merge_sources(
    craft: Sequence[Document],
    linked: Sequence[Document],
    lexicons: Mapping[str, Lexicon],
    twins: Mapping[str, str],
) -> list[Document]:
    """CRAFT's articles come first, so that their folds do not depend on the others."""
    successors = _find_successors(linked, lexicons)
    others = [
        replace(
            document,
            mentions=sorted(
                {_update(mention, lexicons, successors) for mention in document.mentions}
            ),
            meta=document.meta | {IS_STRICT: True},
        )
        for document in linked
    ]
    for target, source in twins.items():
        others = add_twin(others, lexicons, source, target, craft)
    return [replace(d, meta={CORPUS: CRAFT, CONVENTIONS: CRAFT}) for d in craft] + others


def _find_successors(
    documents: Sequence[Document], lexicons: Mapping[str, Lexicon]
) -> dict[str, str]:
    """MeSH makes descriptors of supplementary records, and keeps their names but not their IDs."""
    lost: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for document in documents:
        for m in document.mentions:
            if m.id.startswith(_SUPPLEMENT) and lexicons[m.set].find_current(m.id) < 0:
                lost[m.set][document.text[m.start : m.end].lower()] = m.id
    return {
        old_ids[text]: concept_id
        for name, old_ids in lost.items()
        for text, found in look_up_names(old_ids, name, lexicons[name]).items()
        for concept_id in found
        if lexicons[name].name(concept_id).lower().startswith(text) and len(text) > _MAX_SHORT_FORM
    }


def _update(
    mention: Mention, lexicons: Mapping[str, Lexicon], successors: Mapping[str, str]
) -> Mention:
    """With today's ID, or with none if the vocabulary lacks its concept."""
    lexicon = lexicons.get(mention.set)
    concept_id = successors.get(mention.id, mention.id)
    if lexicon is None or (number := lexicon.find_current(concept_id)) < 0:
        return mention._replace(id="")
    return Mention(mention.fragments, mention.set, *lexicon.label(mention.set, number))
