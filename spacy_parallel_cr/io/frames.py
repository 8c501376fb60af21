"""Mentions as a pandas DataFrame."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from spacy.tokens import Doc

from ..errors import InputError, check_extra
from ..mentions import CONCEPTS
from .docbin import ID_KEY
from .formats.attributes import escape_name
from .formats.mention_table import COLUMNS
from .formats.table_attributes import spell_out_sentence
from .spans import get_attributes, get_mentions

if TYPE_CHECKING:
    from pandas import DataFrame


def to_dataframe(docs: Doc | Iterable[Doc | tuple[Doc, Any]], key: str = CONCEPTS) -> "DataFrame":
    """A row for each mention, with a column for each attribute.

    `document` has the ID that comes with a Doc, as from `nlp.pipe(pairs, as_tuples=True)`, or
    that it was saved with. Otherwise it has the Doc's position.
    """
    check_extra("pandas", "to_dataframe", "pandas")
    from pandas import DataFrame

    rows, names = [], dict.fromkeys(COLUMNS)
    for position, item in enumerate([docs] if isinstance(docs, Doc) else docs):
        doc, *given = item if isinstance(item, tuple) else [item]
        if not isinstance(doc, Doc):
            raise InputError(f"to_dataframe takes Docs, not {doc!r:.40}. Give it nlp.pipe(texts).")
        document = given[0] if given else doc.user_data.get(ID_KEY, position)
        text, attributes = doc.text, get_attributes(doc, key)
        for m in get_mentions(doc, key):
            cells = document, m.start, m.end, text[m.start : m.end], m.set, m.id, m.name, m.score
            row = dict(zip(COLUMNS, [*cells, ",".join(m.source), list(m.fragments)]))
            own = spell_out_sentence(attributes.get(m.key, {}), text)
            row |= {escape_name(name, name in COLUMNS): value for name, value in own.items()}
            names |= dict.fromkeys(row)
            rows.append(row)
    return DataFrame(rows, columns=list(names)).astype({"start": int, "end": int, "score": float})
