"""Two components, between which the others read a text with its abbreviations written out."""

from itertools import dropwhile
from weakref import WeakKeyDictionary

from spacy.language import Language
from spacy.tokens import Doc

from ..errors import InputError
from ..io.spans import get_attributes, get_mentions, get_sets, set_entities, set_mentions
from ..mentions import SOURCES, carry_attributes
from ..text.expansion import Expansion
from ..text.tokenizer import Tokenizer, get_tokens

EXPANDER = "abbreviation_expander"
RESTORER = "abbreviation_restorer"

_ORIGINALS: WeakKeyDictionary[Doc, tuple[Doc, Expansion]] = WeakKeyDictionary()


class AbbreviationExpander:
    """Passes on a new Doc, in which the short forms that the text defines are written out."""

    def __init__(self, nlp: Language, name: str) -> None:
        self.nlp = nlp
        self.name = name

    def __call__(self, doc: Doc) -> Doc:
        following = dropwhile(lambda entry: entry[1] is not self, self.nlp.pipeline)
        if not any(isinstance(pipe, AbbreviationRestorer) for _, pipe in following):
            raise InputError(f"{self.name!r} alters the text. Add an {RESTORER!r} after it.")
        expansion = Expansion(get_tokens(doc))
        expanded = Tokenizer(doc.vocab)(expansion.text)
        _ORIGINALS[expanded] = doc, expansion
        return expanded


class AbbreviationRestorer:
    """Passes on the original Doc again, with the mentions that were found in the expanded one."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __call__(self, expanded: Doc) -> Doc:
        if expanded not in _ORIGINALS:
            raise InputError(f"{self.name!r} has nothing to restore. Add an {EXPANDER!r} first.")
        doc, expansion = _ORIGINALS[expanded]
        for key in expanded.spans:
            if (sets := get_sets(expanded, key)) is not None:
                mentions = get_mentions(expanded, key)
                moves = [(old, new) for old in mentions for new in expansion.restore([old])]
                attributes = carry_attributes(get_attributes(expanded, key), moves)
                set_mentions(doc, [new for _, new in moves], key, sets=sets, attributes=attributes)
                if key not in SOURCES:
                    set_entities(doc, key)
        return doc
